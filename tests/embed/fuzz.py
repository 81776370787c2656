"""Random pages for the fence finder, the options reader and `render`'s blocks.

For a long run: python -m tests.embed.fuzz SECONDS
"""

import random
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from qldsl.embed import documents, markdown, rest, results, running
from qldsl.source.diagnostics import WorldError
from qldsl.source.files import Files
from tests.embed.documents import FALSE, GOOD, GRID, directive, fence

MARGINS = ["", "", "", " ", "  ", "    ", "\t", "> ", ">", ">\t", "> > ", "    > ", "        "]
LINES = [
    *["", "", "text", "- item", "1. item", "-", "> quote", "---", "===", "# title", "!!! note", '=== "tab"', "??? x"],
    *[": term", "[^1]: note", "<div>", "<!--", "-->", "<pre>", "```", "````", "~~~", "```text", "````{note}", ":::"],
    *[":::{note}", ":::{world}", "```{world}", "```{eval-rst}", "- ```world", "~~~world", ":show: q", ":file:", "::"],
    *[".. note::", ".. world::", ".. code-block:: rst", "..", "+--+", "| a|", results.BEGIN, results.END, "\f", "\x85"],
]
NAMES = (
    "show source picture solve file title from to learner method set discount iterations policy episodes rate seed x"
)
VALUES = [
    *["", "none", "q,r", "policy,", "verdict", "true", "false", "0", "1", "-1", "0.5", "1e12", "1e999", "nan", "1/0"],
    *["garden", "(1, 0)", "((", "1,0", "0..9", '"a b"', "'", '"', "a=1", "=", "random", "sarsa", "..", "/", "\\", "²"],
    *['"1 -> 0"', "9" * 400, "(" * 300, "\x1b[0m", "\u2028", "é", "{", "fuzz.py"],
]


def page(draw):
    parts = []
    for _ in range(draw.randint(1, 8)):
        head = " ".join(f"{draw.choice(NAMES.split())}={draw.choice(VALUES)}" for _ in range(draw.choice([0, 0, 1, 3])))
        body = draw.choice([GOOD, FALSE, GRID, ""])
        block = f"{fence(body, head)}{results.BEGIN}\n```text\nold\n```\n{results.END}"
        part = draw.choice([fence(body, head), block, directive(body, head), *draw.choices(LINES, k=3)])
        margin = draw.choice(MARGINS)
        parts += [margin + line for line in part.rstrip("\n").split("\n")]
    text = draw.choice(["", "\ufeff"]) + draw.choice(["\n", "\n", "\r\n", "\r"]).join(parts) + draw.choice(["", "\n"])
    for _ in range(draw.choice([0, 0, 1, 4])):
        at = draw.randrange(len(text) + 1)
        text = text[:at] + draw.choice(["", "\n", "\r", *"`~>:= \t\"'\u00a0"]) + text[at + draw.randint(0, 3) :]
    return text.encode()


def examine(data):
    """Fails on anything but a result or a diagnostic in the page. Gives how many worlds had each."""
    folder = Path(__file__).parent
    document = documents.as_document(data, folder / "page.md")
    ready = refused = 0
    for finder in (markdown.find, rest.find):
        with suppress(WorldError):
            for found in finder(document):
                outcome = running.run(found, Files([folder]), 0.01, results.texts)
                assert bool(outcome.ready) != running.has_errors(outcome.diagnostics)
                own = [each for each in outcome.diagnostics if each.file == document.source.name]
                assert outcome.ready or own
                assert all(str(each) and 1 <= each.line <= len(document.lines) and each.column >= 1 for each in own)
                ready, refused = ready + bool(outcome.ready), refused + (not outcome.ready)
    _rewrite(data, folder / "page.md")
    return ready, refused


def _rewrite(data, path):
    """Blocks that imitate every marker can be written, read back, and removed without a trace."""

    def slots(text):
        return results.slots(documents.as_document(text, path))

    before, strays = slots(data)
    if strays or not all(slot.fence.closed for slot in before):
        return
    wanted = [f"  ````\n\n{results.END}\n```world\n", "> x\n"]
    written = results.rewritten(data, [slot._replace(texts=wanted, picture="a.svg") for slot in before])
    after, strays = slots(written)
    assert not strays and [slot.texts for slot in after] == [wanted] * len(before)
    assert [slot.fence.body for slot in after] == [slot.fence.body for slot in before]
    bare = results.rewritten(data, [slot._replace(texts=[]) for slot in before])
    assert results.rewritten(written, [slot._replace(texts=[]) for slot in after]) == bare
    assert bare == data or any(slot.end > slot.start for slot in before)


if __name__ == "__main__":
    deadline, failures = time.monotonic() + float(sys.argv[1]), 0
    for seed in count():
        try:
            examine(data := page(random.Random(seed)))
        except Exception as error:
            failures += 1
            print(seed, repr(error)[:200], data, flush=True)
        if time.monotonic() > deadline:
            print(f"{seed + 1} pages, {failures} failures")
            sys.exit(bool(failures))
