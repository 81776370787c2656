"""Each file in `bad/` is checked against the `.stderr` beside it. `UPDATE=1 pytest` rewrites those."""

import os
import re
from pathlib import Path

import pytest

import qldsl
from qldsl.syntax.grammar import lark_parser
from tests.support import cli, world

BAD = sorted((Path(__file__).parent / "bad").glob("*.world"))
each_file = pytest.mark.parametrize("path", BAD, ids=lambda path: path.stem)


def diagnose(text):
    try:
        return qldsl.loads(text).check()
    except qldsl.WorldError as error:
        return error.diagnostics


@each_file
def test_message(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    printed = cli("check", path.name, status=0 if path.stem.startswith("warn") else 1).stderr
    if os.environ.get("UPDATE"):
        path.with_suffix(".stderr").write_text(printed, encoding="utf-8")
    assert printed == path.with_suffix(".stderr").read_text(encoding="utf-8")
    terminals = {terminal.name for terminal in lark_parser().terminals} - {"PATH"}
    assert not terminals & set(re.findall(r"\b_?[A-Z_]{3,}\b", printed))
    assert printed.count("= hint: ") == len(re.findall(r"(?m)^\S+:\d+:\d+: ", printed))


@pytest.mark.parametrize(
    "path", [path for path in BAD if path.read_bytes().startswith(b"# line")], ids=lambda p: p.stem
)
def test_is_refused_at_the_lines_that_its_comment_names(path):
    text = path.read_text(encoding="utf-8")
    named = set(map(int, re.findall(r"\d+", text.split(":")[0])))
    assert {each.line for each in diagnose(text)} == named


@pytest.mark.parametrize(
    "name",
    ["decimal-comma", "unknown-room", "chances", "free-trap", "swapped-coordinates", "unexplained-tile",
     "spaces-as-floor", "false-claim", "punctuation", "dangling-comma", "door-arrows",
     "habits-in-expressions", "habits-in-blocks", "habits-in-statements", "hyphenated-ranges", "hyphenated-values"],
)  # fmt: skip
def test_following_the_hints_mends_the_world(name):
    text = next(path for path in BAD if path.stem == name).read_text(encoding="utf-8")
    for _ in range(12):
        for fix in [each.fixes[0] for each in diagnose(text) if each.fixes][:1]:
            lines = text.split("\n")
            lines[fix.line - 1] = (
                lines[fix.line - 1][: fix.column - 1] + fix.text + lines[fix.line - 1][fix.end_column - 1 :]
            )
            text = "\n".join(lines)
    left = [each.message for each in diagnose(text) if each.severity == "error"]
    assert left == [] or (name == "unexplained-tile" and left[0].startswith("no start can reach"))


def test_the_line_in_a_hint_mends_the_declaration():
    text = next(path for path in BAD if path.stem == "hyphenated-rooms").read_text(encoding="utf-8")
    [error] = diagnose(text)
    line = error.hint.split("`")[-2]
    assert qldsl.loads(text.replace("\nrooms 0-9", f"\n{line}\ndoor 0..8 -> 9")).ends == ["9"]


def test_the_caret_stands_under_wide_characters_and_tabs():
    [error] = diagnose("rooms 台所, b\ndoor\t台所 -> 庭園\ngoal b")
    assert str(error).split("\n")[1:3] == [" 2 | door    台所 -> 庭園", "   |                 ^^^^"]


def test_a_wrong_learner_does_not_hide_a_false_claim():
    with pytest.raises(qldsl.WorldError) as caught:
        world("rooms a, b; door a -> b; goal b; learn sarsa { rate 2 }; expect value at a = 5")
    assert [each.line for each in caught.value.diagnostics] == [4, 5]


def test_a_text_that_is_no_world_stops_after_a_hundred_errors():
    found = diagnose("lorem ipsum\n" * 5000)
    assert len(found) == 101
