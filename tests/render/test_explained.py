"""A picture explains itself: its rewards, colours, key, path and numbers."""

import re

import numpy as np
import pytest

from qldsl.render.picture import palette
from qldsl.render.picture.numerals import cell_writer
from qldsl.render.picture.routes import entrance
from qldsl.render.picture.scene import Scene
from tests.render.pictures import needs_layout, texts, without
from tests.render.test_svg import elements, rgb
from tests.support import gallery, world


def trails(svg):
    return [path.get("d") for path in elements(svg, "path") if path.get("stroke") == palette.TRAIL]


@pytest.mark.parametrize(
    ("lines", "tag", "meaning"),
    [
        ("goal (2,0) reward 7; reward 2 entering (2,0)", "+9", "reward for entering"),
        ("goal (2,0); trap (0,0) reward -30", "-30", "reward for entering"),
        ("goal (2,0) reward 7 on exit", "+7", "reward for leaving"),
        ("goal (2,0); reward -4 leaving (1,0)", "-4", "reward for leaving"),
        ("goal (2,0) reward x + 1", "varies", "reward for entering"),
        ("goal when x = 2 reward 3", "+3", "reward for entering"),
    ],
)
def test_rewards_are_posted(lines, tag, meaning):
    assert {tag, meaning} <= set(texts(world(f"grid 3x1; {lines}").solve().render("svg", "policy")))


def test_the_cliff_shows_its_cost():
    result = gallery("cliff").solve()
    assert texts(result.render("svg")).count("-100") == result.render("dot").count("r -100") == 10


def test_small_cells_list_their_rewards():
    assert "Rewards: +5 at a goal." in texts(world("grid 60x2; goal (0,0) reward 5").solve().render("svg"))


@pytest.mark.parametrize("ends", [(-1, 0), (0, 1), (-1, 5), (-5, 1)])
def test_colours_diverge_from_zero(ends):
    low, zero, high = map(rgb, palette.Scale(*ends).colours(np.array([ends[0], 0, ends[1]], float)))
    assert zero == rgb(palette.SHADES[palette.ZERO])
    assert (low[0] > low[2], high[2] > high[0]) == (ends[0] < 0, ends[1] > 0)


def test_the_q_panel_has_a_title_and_its_marks_are_in_the_key():
    found = set(texts(gallery("four-by-three").solve().render("svg", "policy,values,q")))
    assert {"Policy and values", "Q", "Q of the move towards that side", "best Q in the cell"} <= found


def test_a_taken_item_loses_its_letter():
    found = texts(gallery("key-and-coins").solve().render("svg"))
    assert (found.count("k"), found.count("c")) == (found.count("key"), found.count("coin1") + found.count("coin2"))
    assert "letter on the map" in found


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("portal (1,0) -> (3,0)", "M30,30L90,30M210,30L270,30"),
        ("door (1,0) -> (3,0)", "M30,30L90,30L90,30M210,30L270,30"),
    ],
)
def test_the_path_breaks_where_the_agent_is_carried_off(way, expected):
    found = world(f"grid 5x1; obstacle (2,0); start (0,0); goal (4,0); {way}")
    assert trails(found.solve().render("svg"))[0] == expected


@pytest.mark.parametrize(
    ("rules", "move", "landing", "portal"),
    [
        ("slip 0.6; portal (2,0) -> (1,0)", "right", "(1,0)", None),  # a slip, past a portal that no move can enter
        ("slip 0.6; portal (1,0) -> (2,2)", "right", "(2,2)", "(1,0)"),
        ("slip 0.6; portal (1,0) -> (1,1)", "right", "(1,1)", "(1,0)"),
        ("slip 0.6; portal (2,1) -> (1,0)", "up", "(1,0)", None),
        ("portal (2,1) -> (1,1); wall right of (1,1)", "right", "(1,1)", None),  # a bump
        ("moves 8; portal (2,0) -> (1,1); obstacle (1,0)", "up-right", "(1,1)", None),
        ("moves 8; portal (2,0) -> (1,1)", "up-right", "(1,1)", "(2,0)"),
        ("wind up 1 in (1,1); portal (2,0) -> (0,2)", "right", "(0,2)", "(2,0)"),
    ],
)
def test_a_step_is_drawn_through_a_portal_only_if_it_can_enter_it(rules, move, landing, portal):
    report = world(f"grid 4x3; start (1,1); goal (3,2); {rules}").solve().report("svg")
    model = report.model
    pair = next(pair for pair in model.pairs(model.find("(1,1)")) if model.pair_name(pair) == move)
    assert model.find(landing) in model.landings(pair)
    assert entrance(Scene(report), pair, model.layout.find(landing)) == (portal and model.layout.find(portal))


def test_every_number_on_a_heat_map_of_actions_is_in_its_key():
    actions = "; ".join(f"action a-long-name-{n} needs y = {n} -> here reward 1" for n in range(15))
    numbers = "var x = 0..14; var y = 0..14; start x = 0..14; start y = 0..14"
    found = texts(world(f"{numbers}; {actions}").solve().render("svg"))
    assert [text for text in found if "long" in text] == [f"{n + 1} a-long-name-{n}" for n in range(15)]


def test_a_bitmap_breaks_its_path_too():
    svg = world("grid 60x1; obstacle (2,0); start (0,0); goal (59,0); portal (1,0) -> (30,0)").solve().render("svg")
    assert [path.get("d").count("M") for path in elements(svg, "path") if path.get("stroke") == palette.PATH] == [2]


@pytest.mark.parametrize(("name", "steps"), [("taxi", 18), ("robot", 6), ("warehouse", 6)])
def test_the_trip_that_is_shown_is_a_long_one(name, steps):
    assert len(gallery(name).solve().path().actions) == steps


def test_the_taxi_drives_to_its_end_without_graphviz(monkeypatch):
    without(monkeypatch, "pygraphviz")
    found = texts(svg := gallery("taxi").solve().render("svg"))
    assert len(trails(svg)) == 4  # two panels, the last step and the key
    assert (found.count("done"), found.count("r 20")) == (1, 1)


def test_an_end_that_is_entered_by_chance_gives_the_chance():
    found = world("grid 2x1; rooms out; goal out; action dig at (1,0) -> out chance 0.25 reward 8 or here")
    assert "dig: 25%, r 8" in texts(found.solve().render("svg"))


@pytest.mark.parametrize("format", ["svg", "dot"])
def test_states_that_are_left_out_are_counted(format):
    assert "This shows 16 of 256 states" in gallery("robot").solve().render(format)
    assert "This shows" not in gallery("cliff").solve().render(format)


@pytest.mark.parametrize("format", ["svg", "dot"])
def test_the_caption_can_go(format):
    drawn = gallery("cliff").solve().render(format, caption=False)
    shown = " ".join(texts(drawn)) if format == "svg" else drawn
    assert not re.search("Cliff walking|Discount|exact optimum", shown)


@pytest.mark.parametrize(
    ("numbers", "digits", "expected"),
    [
        ([100, 51.2, 80], None, ["100", "51.2", "80"]),
        ([421.414, 636.99], None, ["421", "637"]),
        ([-13, -1], None, ["-13", "-1"]),
        ([0.74531, 0.7, 0], None, ["0.745", "0.700", "0"]),
        ([0.74531, 0.7, -1.3e-7], None, ["0.745", "0.7", "-1.3e-7"]),
        ([123.456, 0.0123], None, ["123", "0.012"]),
        ([-0.001, 2], 2, ["0.00", "2.00"]),
        ([2e-7, 1e-5], None, ["2.0e-7", "1.0e-5"]),
    ],
)
def test_numbers_share_their_digits(numbers, digits, expected):
    assert list(map(cell_writer(np.array(numbers, float), digits), numbers)) == expected


@needs_layout
@pytest.mark.parametrize("format", ["svg", "dot"])
def test_digits_reach_values_and_q(format):
    assert "0.74531" in gallery("four-by-three").solve().render(format, "values,q", digits=5)
    assert "Q 51.200" in gallery("house").solve().render(format, digits=3)


def test_a_heat_map_widens_for_long_numbers():
    found = world("var a = 0..20; var b = 0..20; start a = 0..20; start b = 0..20; action rest { reward 1000 + a + b }")
    numbers = texts(found.solve().render("svg", "values", digits=3))
    assert sum(bool(re.fullmatch(r"\d{5}\.\d{3}", text)) for text in numbers) == 21 * 21 + 1  # and the key's highest
