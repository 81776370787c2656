"""Worlds and pages that these tests share."""

from textwrap import indent

from qldsl.embed import markdown, running
from qldsl.embed.fence import HostPage
from qldsl.source.diagnostics import Source
from qldsl.source.files import Files

GOOD = 'rooms "<b>hall", garden\ndoor "<b>hall" -> garden\ngoal garden reward 1\nexpect value at "<b>hall" = 1\n'
FALSE = GOOD.replace("= 1\n", "= 2\n")
"""Its fourth line is false."""
GRID = "map {\n  S.#\n  ..G\n}\nexpect steps from S = 3\n"
SECRET = "hunter2 is the password"


def fence(body="", head="", margin=""):
    return indent(f"```world {head}".rstrip() + f"\n{body}```\n", margin, lambda line: True)


def directive(body="", head="", fields=""):
    return f".. world:: {head}".rstrip() + "\n" + indent(f"{fields}\n{body}", "   ") + "\n"


NESTED = {
    "top": "{}",
    "list": "- item\n\n{4}\n- next\n",
    "tight list": "1. item\n{3}2. next\n",
    "quote": "> said\n>\n{>}",
    "quote in a list": "- item\n\n{4>}",
    "admonition": '!!! note "Title"\n\n{4}',
    "tight admonition": "!!!note\n{4}",
    "footnote": "text[^1]\n\n[^1]:\n{4}",
    "folded admonition": "???+ note\n{4}",
    "tab": '=== "One"\n\n    text\n\n=== "Two"\n\n{4}',
    "tab in an admonition": '!!! note\n\n    === "One"\n\n{8}',
    "definition": "term\n:   meaning\n\n{4}",
    "div": "<div markdown>\n{}</div>\n",
}
OPENINGS = ["{ .world }", '{.world title="x"}', "{ #id .world .wide show=q }", ".world", "qldsl", "world { show=q }"]
_MARGINS = {"{}": "", "{3}": "   ", "{4}": "    ", "{8}": " " * 8, "{>}": "> ", "{4>}": "    > "}


def nested(place, body, head=""):
    mark = next(mark for mark in _MARGINS if mark in NESTED[place])
    return NESTED[place].replace(mark, fence(body, head, _MARGINS[mark]))


SNIPPETS = {"a.world": GOOD, "part.md": fence(GOOD)}
_WAYS = [
    *(nested(place, GOOD) for place in NESTED),
    *(f"```{opening}\n{GOOD}```\n" for opening in OPENINGS),
    fence('--8<-- "a.world"\n'),
    '--8<-- "part.md"\n',
]
EVERY_FENCE, FENCES = "\n\ntext\n\n".join(_WAYS), len(_WAYS)


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def outcome(text, folder, **keywords):
    """What becomes of the one fence in this text, on a page in `folder`."""
    [found] = markdown.find(HostPage(Source(text, "page.md"), folder))
    return running.run(found, Files([folder]), **keywords)
