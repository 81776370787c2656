"""Which fences a document has, and where their mistakes are said to be."""

import random
from pathlib import Path

import pytest

from qldsl.embed import markdown, rest
from qldsl.embed.fence import HostPage
from qldsl.source.diagnostics import Source, WorldError
from tests.embed import fuzz
from tests.embed.documents import FALSE, GOOD, NESTED, directive, fence, line_of, nested, outcome

MYST = {
    "directive": f"````{{note}}\n{fence(GOOD)}````\n",
    "colons": f"::::{{tab-set}}\n:::{{tab-item}} One\n:sync: a\n\n{fence(GOOD)}:::\n::::\n",
    "braces": f"```{{world}}\n{GOOD}```\n",
    "colon world": f":::{{world}}\n{GOOD}:::\n",
    "eval-rst": f"text\n\n```{{eval-rst}}\n.. world::\n   {GOOD.strip().replace(chr(10), chr(10) + '   ')}\n```\n",
    "tildes": f"~~~World\n{GOOD}~~~\n",
    "after mkdocstrings": f"::: package.module\n\n{fence(GOOD)}",
}
SHOWN = {
    "longer fence": f"````markdown\n{fence(FALSE)}````\n",
    "tilde fence": f"~~~\n{fence(FALSE)}~~~\n",
    "longer fence in a tab": f'=== "One"\n\n    ````\n{fence(FALSE, margin="    ")}    ````\n',
    "code directive": f"````{{code-block}} md\n{fence(FALSE)}````\n",
    "indented code": f"text\n\n{fence(FALSE, margin='    ')}",
    "comment": f"<!--\n\n{fence(FALSE)}\n-->\n",
    "another language": "```worldly\nx\n```\n",
}


def found(text, finder=markdown):
    return finder.find(HostPage(Source(text, "page"), Path()))


@pytest.mark.parametrize("place", NESTED)
def test_a_mistake_has_the_documents_line_and_column(place, here):
    text = "# Title\n\n" + nested(place, GOOD.replace("-> garden", "-> gardn"))
    [error] = outcome(text, here).diagnostics
    line = text.split("\n")[error.line - 1]
    assert (error.file, error.source_line) == ("page.md", line)
    assert line[error.column - 1 : error.end_column - 1] == "gardn"
    assert error.hint.startswith("did you mean `garden`?")


@pytest.mark.parametrize("name", MYST)
def test_other_ways_to_write_a_fence(name):
    [only] = found(MYST[name])
    assert only.body == GOOD.splitlines()
    assert only.line + 1 == line_of(MYST[name], "rooms")


@pytest.mark.parametrize("name", SHOWN)
def test_a_fence_that_is_only_shown_is_left_alone(name):
    assert found(SHOWN[name]) == []


def test_a_line_that_a_message_mentions_is_the_documents(here):
    text = "text\n" * 10 + fence(GOOD + "discount 0.5\ndiscount 0.6\n")
    [error] = outcome(text, here).diagnostics
    assert error.line == 17
    assert "line 16" in str(error)


def test_an_unclosed_fence_is_an_error(here):
    [error] = outcome(f"> ```world\n> rooms a\n\n{GOOD}", here).diagnostics
    assert (error.line, error.message) == (1, "this fence is never closed")


def test_rest_directives_are_found_in_any_markup_but_not_in_code():
    inner = "".join(f"   {line}\n" for line in directive(GOOD, "from=garden").splitlines())
    openers = [".. note::", ".. only:: html", ".. code-block:: rst", "Write::", ".. a comment", "-  item"]
    text = "".join(f"{opener}\n\n{inner}\n" for opener in openers)
    before = [text.split("\n")[each.line - 3] for each in found(text, rest)]
    assert before == [".. note::", ".. only:: html", "-  item"]


@pytest.mark.parametrize(
    ("text", "finder"),
    [
        (":::{note}\n" * 200 + fence(GOOD), markdown),
        ("".join(" " * depth + "text\n\n" for depth in range(400)) + directive(GOOD), rest),
    ],
    ids=["MyST", "reST"],
)
def test_endless_nesting_is_an_error(text, finder):
    with pytest.raises(WorldError, match="nested"):
        found(text, finder)


def test_random_pages_give_only_results_and_diagnostics():
    ready, refused = map(sum, zip(*(fuzz.examine(fuzz.page(random.Random(seed))) for seed in range(300))))
    assert ready > 20 and refused > 20
