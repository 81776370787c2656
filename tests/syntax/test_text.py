"""A file as people really type or save it gives the clean file's result."""

import re
import unicodedata

import lark
import pytest

import qldsl
from tests.support import LIGHT, ROOT, WORLDS, world


def outside_maps(change):
    return lambda text: "".join(p if p.startswith("map {") else change(p) for p in re.split(r"(map \{[^}]*\})", text))


HABITS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "tabs": outside_maps(lambda text: re.sub(r'("[^"]*")| ', lambda m: m[1] or "\t", text)),
    "indented": lambda text: "".join(f"\t{line}  \n\n" for line in text.splitlines()),
    "no-break spaces": lambda text: re.sub(r'("[^" ][^"]*"|" ")| ', lambda m: m[1] or "\u00a0", text),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "capitals": lambda text: re.sub(
        r"(?m)^ {0,2}[a-z]{3,}(?= )(?<!home)|(?<= )(reward|per step|at)(?= )", lambda m: m[0].upper(), text
    ),
    "word processor": lambda text: (
        re.sub(r'"([^"\n]*)"', r"“\1”", re.sub(r"-(?=\d)", "−", text))
        .replace("<->", "↔")
        .replace("->", "→")
        .replace(" x ", " × ")
        .replace(" * ", " × ")
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_the_gallery_reads_the_same(habit, monkeypatch):
    monkeypatch.chdir(WORLDS)
    for path in LIGHT:
        text = path.read_text(encoding="utf-8")
        clean, changed = qldsl.loads(text), qldsl.loads(HABITS[habit](text))
        assert changed.solve().render("json") == clean.solve().render("json"), path.stem
        assert changed.compiled.learners == clean.compiled.learners


def test_the_grammar_has_only_the_conflict_that_it_declares(caplog):
    caplog.set_level("DEBUG", logger="lark")
    grammar = (ROOT / "grammars" / "world.lark").read_text(encoding="utf-8")
    parser = lark.Lark(grammar, parser="lalr", debug=True, start=["start", "places", "value"])
    assert re.findall(r".*conflict.*\n.*(<.*>)", caplog.text) == ["<condition : _logic>"]
    assert not [terminal.name for terminal in parser.terminals if terminal.name.startswith("__")]


@pytest.mark.parametrize(
    "name",
    ["रसोई", "ห้องครัว", "مطبخ", "台所", "doorstep", "living-room", "007", "goal", "reward", "at", "or", "x", "any-room"],
)
def test_any_script_and_any_keyword_can_name_a_room(name):
    w = world(f"rooms a, {name}; door a <-> {name} reward -2; goal {name}; expect best at a = {name}")
    assert (w.states, w.check()) == (["a", name], [])


def test_any_and_here_are_quoted_only_where_they_are_keywords():
    w = world(r'rooms here, any, "a \"b\" \\ #"; action go at here -> "here" or any; goal "any"; start here')
    assert w.states == ["here", "any", 'a "b" \\ #']
    assert w.solve().value("here") == pytest.approx(-2)


def test_a_line_breaks_after_a_comma_or_an_or():
    w = qldsl.loads("rooms a,  # first\n\n  b\naction go at a -> a or # else\n b\ngoal b")
    assert w.solve().value("a") == pytest.approx(-2)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 - 2 - 3", -4), ("2 + 3 * 4", 14), ("-(2 + 3) / 4 / 5", -0.25), ("20% * n", 0.6), ("n-1", 2), (".5e1", 5),
     ("2 × - -3", 6), ("(" * 100 + "1" + ")" * 100, 1), pytest.param(" + ".join(["1"] * 50_000), 50_000, id="long")],
)  # fmt: skip
def test_arithmetic(text, value):
    assert world(f"rooms a, b; door a -> b reward {text}; goal b; param n = m + 1; param m = 2").R[
        0, 1
    ] == pytest.approx(value)


@pytest.mark.parametrize("size", ["4x3", "4 X 3", "4×3", "n + 1 × n", "2 * 2 x n"])
def test_a_grids_size(size):
    assert world(f"param n = 3; grid {size}").states[-1] == "(3,2)"


def test_a_plain_decimal_allows_half_its_last_digit():
    def holds(claim):
        return not world(f"rooms a, b; door a -> b reward 0.7054; goal b; expect value at a = {claim}").check()

    assert [holds(claim) for claim in ("0.705", "0.7", "0.7050", "1", "1 within 0.3", "705/1000")] == [1, 1, 0, 0, 1, 0]


def test_a_vast_nest_of_brackets_is_refused_unless_it_is_only_text():
    nest = "(" * 1_000_000
    with pytest.raises(qldsl.WorldError, match="1,000,000 deep"):
        qldsl.loads(f"rooms a\ndiscount {nest}")
    assert qldsl.loads(f"rooms a # {nest}").states == ["a"]
