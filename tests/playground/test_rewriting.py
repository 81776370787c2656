"""What sliders and clicks do to the text."""

import random

import pytest

import qldsl
from qldsl.playground.sliders import DISCOUNT
from tests.playground.asking import Asker, example, page
from tests.support import LIGHT


def lines(text):
    return text.replace("; ", "\n") + "\n"


@pytest.mark.parametrize(
    ("before", "name", "value", "after"),
    [
        ("param p = 1/3  # 😀 why; grid 2 x 2; slip p", "p", 0.25, "param p = 0.25  # 😀 why; grid 2 x 2; slip p"),
        ("param p = 20%; grid 2 x 2; slip p", "p", 0.07, "param p = 7%; grid 2 x 2; slip p"),
        ("discount  0.9 # γ; grid 2 x 2", DISCOUNT, 0.5, "discount  0.5 # γ; grid 2 x 2"),
        ("map {; SG; }; ; learn sarsa", DISCOUNT, 0.5, "map {; SG; }; discount 0.5; ; learn sarsa"),
        ('include "gusts.world"', "height", 9, 'include "gusts.world"; param height = 9'),
    ],
)
def test_a_slider_changes_only_its_number(before, name, value, after):
    assert Asker()("slide", page=page(lines(before)), name=name, value=value) == lines(after)


def test_a_sliders_range_suits_its_use_and_stays_put():
    asker, text = Asker(), "param p = 0\nparam n = {}\nparam c = -0.04\ngrid n x 2\nslip p\nreward c per step"
    ranges = [
        [(s["low"], s["high"], s["step"]) for s in asker("check", page=page(text.format(n)))["sliders"]] for n in (4, 7)
    ]
    assert ranges[0] == ranges[1] == [(0, 1, 0.01), (0, 8, 1), (-1, 1, 0.01), (0, 1, 0.01)]


@pytest.mark.parametrize(
    ("before", "tool", "place", "after"),
    [
        ("map { # m;   S . .;   . . G; }", "toggle", 1, "map { # m;   S # .;   . . G; }"),
        ("map {; S#.; ; ..G; }", "toggle", 1, "map {; S..; ; ..G; }"),
        ("map {; S#.; ..G; }", "start", 1, "map {; .S.; ..G; }"),
        ("map {; SFF; FFG; }; floor F; goal G reward 1", "goal", 3, "map {; SFF; GFF; }; floor F; goal G reward 1"),
        ('map {;  wS w;  w; }; floor " "; obstacle w', "toggle", 7, 'map {;  wS w;  w  w; }; floor " "; obstacle w'),
        ("map {; ...; }; goal (0, 0) reward 2", "goal", 2, "map {; ...; }; goal (2, 0) reward 2"),
        ("grid 3 x 2 # g; goal (0, 0)", "toggle", 4, "grid 3 x 2 # g; obstacle (1, 1); goal (0, 0)"),
        ("grid 3 x 2; obstacle (1, 1) # o", "toggle", 2, "grid 3 x 2; obstacle (1, 1), (2, 0) # o"),
        ("grid 3 x 2; obstacle (1, 1) # o", "toggle", 4, "grid 3 x 2; # o"),
        ("grid 3 x 2; obstacle (1, 1), (2, 0), (1,1)", "toggle", 4, "grid 3 x 2; obstacle (2, 0)"),
        ("grid 3 x 2; obstacle (1, 1), # a;  (2, 0) # b", "toggle", 2, "grid 3 x 2; obstacle (1, 1) # a # b"),
        ("grid 3 x 2; obstacle (1, 1), # a;  (2, 0)", "toggle", 4, "grid 3 x 2; # a; obstacle (2, 0)"),
        ("grid 5 x 1; obstacle (0..2 * 2, 0)", "floor", 2, "grid 5 x 1; obstacle (0..1, 0), (3..2 * 2, 0)"),
        ("grid 2 x 2; origin bottom-left (1, 1)", "start", 0, "grid 2 x 2; origin bottom-left (1, 1); start (1, 2)"),
        ("grid 2 x 2; start (0,0) chance 0.5 or (1,0) # s", "start", 3, "grid 2 x 2; start (1, 1) # s"),
        ('rooms any, b; door b -> any; goal b reward 3', "goal", 0, 'rooms any, b; door b -> any; goal "any" reward 3'),
        ('include "dyna-maze.world"', "goal", 0, 'include "dyna-maze.world"; goal (0, 0) reward 1'),
    ],
)  # fmt: skip
def test_a_click(before, tool, place, after):
    answer = Asker()("paint", page=page(lines(before)), tool=tool, places=[place])
    assert (answer["text"], answer["note"]) == (lines(after), "")


@pytest.mark.parametrize(
    ("text", "tool", "place", "why"),
    [
        ("map {; S.G; }", "toggle", 2, "the map's only `G`"),
        ("grid 3 x 1; goal (2, 0)", "toggle", 2, "would make the world wrong"),
        ("grid 3 x 1; area a = (1, 0); obstacle a", "toggle", 1, "through an area"),
        ("grid 3 x 1; goal any", "goal", 1, "no one place"),
        ("grid 3 x", "wall", 1, "mend the errors"),
    ],
)
def test_a_click_that_cannot_be_obeyed_changes_nothing(text, tool, place, why):
    answer = Asker()("paint", page=page(lines(text)), tool=tool, places=[place])
    assert answer["text"] == lines(text) and why in answer["note"]


@pytest.mark.parametrize(
    "path",
    [each for each in LIGHT if "grid " in each.read_text("utf-8") or "map {" in each.read_text("utf-8")],
    ids=lambda path: path.stem,
)
def test_random_clicks_change_one_cell_and_keep_comments(path):
    asker, now, dice = Asker(), example(path.stem), random.Random(1)
    comments = [line for line in now["text"].split("\n") if line.startswith("# ")]

    def plan(page):
        return asker.session._read(page).document.resolved.plan

    done = 0
    for tool in dice.choices(["toggle", "toggle", "start", "goal"], k=16):
        before = plan(now).layout
        place = dice.randrange(before.rooms.count, before.n_places)
        answer = asker("paint", page=now, tool=tool, places=[place])
        after = plan(now := now | {"text": answer["text"]})
        wanted = before.obstacles.copy()
        if not answer["note"]:
            done, wanted[place] = done + 1, tool == "toggle" and not wanted[place]
            where = {"start": [after.starts], "goal": after.ends.goals}.get(tool)
            assert not where or [each.places.tolist() for each in where] == [[place]]
        assert (after.layout.obstacles == wanted).all()
    assert done > 3 and all(line in now["text"] for line in comments)


def test_a_wall_that_shuts_the_goal_off_is_shown_and_can_be_taken_back():
    asker = Asker()
    shut = page(asker("paint", page=page("map {\nS.G\n}"), tool="toggle", places=[1])["text"])
    assert asker.open(shut)["walls"] == [1]
    assert qldsl.loads(asker("paint", page=shut, tool="toggle", places=[1])["text"]).solve().value("S") == -2
