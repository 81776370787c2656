import numpy as np
import pytest

import qldsl
from tests.lsp.editor import Refusal
from tests.support import HOUSE, WORLDS


@pytest.mark.parametrize(
    ("text", "line", "declaration"),
    [
        ("door a -> ‸b; rooms a, b", 1, "b"),
        ("rooms 0..5; goal ‸3", 0, "0..5"),
        ("rooms slip; param slip = 1; discount ‸slip", 1, "slip"),
        ("map {; S.; cc; }; item coin at c; lock S needs ‸coin2", 4, "coin"),
        ("map {; S.; .X; }; obstacle ‸X", 2, "X"),
        ("var a = off, on; var b = off, on; start b = ‸on", 1, "on"),
        ("rooms hall; door ‸hall ->", 0, "hall"),
    ],
)
def test_definition(opened, text, line, declaration):
    file = opened(text)
    found = file.at_cursor("definition")["range"]
    assert (found["start"]["line"], file.within(found)) == (line, declaration)


def test_a_map_file_is_its_own_definition(opened, tmp_path):
    (tmp_path / "maze.txt").write_text("SG")
    assert opened('map "ma‸ze.txt"').at_cursor("definition")["uri"] == (tmp_path / "maze.txt").resolve().as_uri()


@pytest.mark.parametrize(("with_declaration", "lines"), [(True, [0, 2, 3]), (False, [2, 3])])
def test_references_pass_over_namesakes_and_comments(opened, with_declaration, lines):
    file = opened('rooms key, b; item key at b # key; door "key" -> b needs key; goal ‸key')
    found = file.at_cursor("references", context={"includeDeclaration": with_declaration})
    assert [each["range"]["start"]["line"] for each in found] == lines


def renamed(file, name):
    file.at_cursor("prepareRename")
    return file.after(file.at_cursor("rename", newName=name)["changes"][file.uri])


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("rooms ‸a, b; door a -> b # a", "back yard", 'rooms "back yard", b; door "back yard" -> b # a'),
        ("rooms ‸a; goal a", "any", 'rooms "any"; goal "any"'),
        ("param ‸p = 1; rooms p; discount 1-p", "q", "param q = 1; rooms p; discount 1-q"),
        ("map {; S‸XX; }; floor X", "~", 'map {; S~~; }; floor "~"'),
        ("rooms a, b; item ‸c at a, b; goal b needs c2", "d e", 'rooms a, b; item "d e" at a, b; goal b needs "d e2"'),
    ],
)
def test_rename(opened, text, name, expected):
    assert renamed(opened(text), name) == expected.replace("; ", "\n")


def test_renaming_a_place_carries_the_values_that_stand_for_it(opened):
    taxi = (WORLDS / "taxi.world").read_text(encoding="utf-8")
    text = renamed(opened(taxi.replace("dropoff at Y", "dropoff at ‸Y")), "Q")
    assert "Y" not in text
    np.testing.assert_array_equal(qldsl.loads(text).solve().V, qldsl.loads(taxi).solve().V)


@pytest.mark.parametrize(
    ("text", "name", "why"),
    [
        ("rooms ‸a, b", "b", "already has that name"),
        ("rooms 0..5; goal ‸3", "x", "part of the range"),
        ("map {; ‸SG; }", "A", "no `start` line"),
        ("map {; S‸X; }; floor X", "ice", "one character"),
        ("grid 2 x 2; rooms ‸a", "up", "is a move"),
        ("param ‸p = 1", "a b", "letters, digits"),
        ("rooms ‸a; door a ->", "b", "Line 2"),
        ("rooms ‸a; var v = a, held; action go at v -> here", "held", "already means something else"),
        ("ro‸oms a", "b", "no declared name"),
    ],
)
def test_a_rename_that_would_change_the_world_is_refused(opened, text, name, why):
    with pytest.raises(Refusal, match=why):
        renamed(opened(text), name)


def test_outline(opened):
    file = opened(HOUSE.read_text() + "door ?")
    outline = file.ask("documentSymbol")
    assert [each["name"] for each in outline[:5]] == ["House", "0..5", "goal 5 reward 100", "replace", "blend"]
    assert [each["name"] for each in outline[3]["children"]] == ["episodes", "explore", "rate"]
    assert file.within(outline[3]["range"]).endswith("rate 1\n}")


def test_an_included_name_is_defined_in_its_own_file_and_its_errors_show_on_the_include(opened, tmp_path):
    (tmp_path / "plan.world").write_text("# the plan\nrooms hall, lab\ndoor hall -> lub")
    file = opened('discount 0.9; include "plan.world"; goal ‸lab')
    found = file.at_cursor("definition")
    assert (found["uri"], found["range"]["start"]) == (
        (tmp_path / "plan.world").resolve().as_uri(),
        {"line": 1, "character": 12},
    )
    [error] = file.diagnostics()
    assert error["range"]["start"]["line"] == 1 and "plan.world:3:14: there is no room `lub`" in error["message"]
    with pytest.raises(Refusal, match="stands in"):
        renamed(file, "office")
