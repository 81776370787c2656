"""SVG pictures, parsed as XML."""

import io
import math
import subprocess
import sys
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest

import qldsl
from qldsl.render import render
from qldsl.render.picture import palette, placement
from qldsl.support.budget import OverBudget, budget
from tests.render.pictures import AWKWARD, SVG, awkward_world, needs_dot, needs_layout, texts, without
from tests.support import GALLERY, HOUSE, ROOT, cli, gallery, process, world


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(SVG + tag))


def corners(polygon):
    return np.array([point.split(",") for point in polygon.get("points").split()], float)


def arrows(svg):
    """The directions of the arrows in each cell of a picture with one panel."""
    (board,) = [group for group in elements(svg, "g") if group.find(f"{SVG}g/{SVG}rect[@data-state]") is not None]
    found = {}
    for shape in map(corners, board.iter(f"{SVG}polygon")):
        if len(shape) == 7:
            direction = np.sign((shape[3] - (shape[0] + shape[6]) / 2).round(1))
            found.setdefault(tuple((shape[3] // 60).astype(int).tolist()), set()).add(tuple(direction.tolist()))
    return found


def pixels(svg):
    (image,) = elements(svg, "image")
    data = b64decode(image.get("href").removeprefix("data:image/png;base64,"))
    return pytest.importorskip("PIL.Image").open(io.BytesIO(data)).convert("RGB")


def rgb(colour):
    return tuple(bytes.fromhex(colour[1:]))


def luminance(colour):
    channels = np.array(rgb(colour)) / 255
    return np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4) @ (
        0.2126,
        0.7152,
        0.0722,
    )


@needs_layout
@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_a_picture_can_share_a_page_and_has_a_text_alternative(path):
    result = qldsl.load(path).solve()
    svg = result.render("svg", "policy,values,q,path")
    root = ElementTree.fromstring(svg)
    assert svg.startswith("<svg ")
    assert not [e for e in root.iter() if {"id", "class"} & set(e.attrib) or e.tag in (f"{SVG}style", f"{SVG}script")]
    assert root.get("role") == "img"
    assert root.findtext(f"{SVG}title") == result.world.title
    assert result.path().states[0].split(" ")[0] in root.findtext(f"{SVG}desc")
    assert root.find(f"{SVG}rect").get("fill") == palette.PAPER


@needs_layout
def test_another_process_gives_the_same_bytes():
    assert process("run", HOUSE, "--format", "svg").stdout == cli("run", HOUSE, "--format", "svg").stdout


def test_arrows_show_every_tie():
    found = arrows(world("grid 2x2; goal (1,1)").solve().render("svg", "policy"))
    assert found == {(0, 0): {(1, 0), (0, 1)}, (1, 0): {(0, 1)}, (0, 1): {(1, 0)}}


def test_up_is_up_the_page_whatever_the_origin():
    found = arrows(world("grid 1x2; origin bottom-left; goal (0,1)").solve().render("svg", "policy"))
    assert found == {(0, 1): {(0, -1)}}


@pytest.mark.parametrize(
    ("show", "present", "absent"),
    [
        ("policy", {"best action"}, {"-7", "-21", "path"}),
        ("values", {"-7", "-14", "value: -14"}, {"best action", "-21", "path"}),
        ("q", {"-21", "Q: -21"}, {"best action", "value: -14", "path"}),
        ("path", {"path"}, {"best action", "-7"}),
    ],
)
def test_show_picks_what_is_drawn(show, present, absent):
    found = set(texts(world("grid 3x1; start (0,0); goal (2,0); reward -7 per step").solve().render("svg", show)))
    assert present <= found
    assert not absent & found


@pytest.mark.parametrize(("reward", "way"), [("", -1), (" reward 1", 1)])
def test_a_value_farther_from_zero_is_darker(reward, way):
    svg = world("grid 5x1; goal (4,0)" + reward).solve().render("svg", "values")
    shades = [luminance(cell.get("fill")) for cell in elements(svg, "rect") if cell.get("data-state")][:4]
    assert (way * np.diff(shades) < 0).all()


def test_ink_reads_on_every_fill():
    for fill in [*palette.SHADES, palette.GOAL, palette.TRAP, palette.START, palette.TRAIL, palette.BLANK]:
        assert (luminance(fill) + 0.05) / (luminance(palette.INK) + 0.05) > 4.5


def test_each_move_has_a_wedge_on_its_own_side():
    svg = world("grid 2x1; goal (1,0)").solve().render("svg", "q")
    wedges = {tuple(corners(w).mean(axis=0)): w.get("fill") for w in elements(svg, "polygon") if len(corners(w)) == 3}
    low, high = palette.SHADES[0], palette.SHADES[palette.ZERO]
    assert wedges == {(30, 10): low, (50, 30): high, (30, 50): low, (10, 30): low}


def test_the_path_joins_the_cells_that_it_visits():
    svg = world("grid 2x2; start (0,0); goal (1,1); obstacle (1,0)").solve().render("svg", "path")
    assert "M30,30L30,90L90,90" in [path.get("d") for path in elements(svg, "path")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("four-by-three", {"start", "goal", "trap", "obstacle"}),
        ("thin-walls", {"wall", "tied", "cannot finish"}),
        ("cliff", {"portal", "→ (0,3)"}),
        ("windy", {"wind, and its mean strength"}),
        ("robot", {"closed one way"}),
        ("jumps", {"jump"}),
        ("key-and-coins", {"item", "lock", "empty-handed", "with key", "with key, coin1, coin2"}),
        ("taxi", {"pickup", "dropoff", "with rider=aboard, bound=G"}),
    ],
)
def test_features_are_drawn_and_keyed(name, expected):
    assert expected <= set(texts(gallery(name).solve().render("svg")))


def test_what_is_not_learned_differs_from_what_cannot_finish():
    assert "not learned" not in texts(gallery("thin-walls").solve().render("svg", "q"))
    found = texts(gallery("cliff").learn(steps=3).render("svg"))
    assert "not learned" in found
    assert any(text.startswith("Verdict: not optimal") for text in found)


@needs_layout
@pytest.mark.parametrize("bundled", [True, pytest.param(False, marks=needs_dot)])
def test_each_door_points_at_its_room(bundled, monkeypatch):
    if not bundled:
        monkeypatch.setitem(sys.modules, "pygraphviz", None)
    svg = gallery("house").solve().render("svg")
    rooms = {
        group.findtext(f"{SVG}text"): [float(group.find(f"{SVG}text").get(axis)) for axis in "xy"]
        for group in elements(svg, "g")
        if group.get("data-state")
    }

    def nearest(point):
        return min(rooms, key=lambda room: math.dist(rooms[room], point))

    curves = [path for path in elements(svg, "path") if "C" in path.get("d")]
    tails = [nearest([float(n) for n in curve.get("d")[1:].split("C")[0].split(",")]) for curve in curves]
    heads = [nearest(corners(head)[0]) for head in elements(svg, "polygon") if len(corners(head)) == 3]
    doors = {tail + head: curve.get("stroke") for tail, head, curve in zip(tails, heads, curves, strict=True)}
    assert set(doors) == {"04", "13", "15", "23", "31", "32", "34", "40", "43", "45"}
    assert {door for door, colour in doors.items() if colour == palette.INK} == {"04", "15", "23", "31", "34", "45"}
    assert "r 0, Q 51.2" in texts(svg)


@needs_layout
def test_many_rooms_lose_their_labels_and_say_so():
    found = texts(world("rooms 0..89; door 0 <-> 1..89; goal 5").solve().render("svg", "q"))
    assert set(map(str, range(90))) <= set(found)
    assert any("too many doors to label" in text for text in found)


def test_without_graphviz_rooms_name_the_extra_and_grids_need_none(monkeypatch):
    without(monkeypatch, "pygraphviz")
    assert 'pip install ".[graphviz]"' in cli("solve", HOUSE, "--format", "svg", status=2).stderr
    assert "done" in texts(world("grid 2 x 1; rooms done; door (1, 0) -> done; goal done").solve().render("svg"))


def test_layout_is_announced_before_it_runs(monkeypatch):
    result = world("rooms 0..11; door 0..11 -> 0..11; goal 3").solve()
    report = result.report("svg")
    monkeypatch.setattr(placement, "_run", lambda *_: pytest.fail("Graphviz ran"))
    with pytest.raises(OverBudget), budget(10_000_000):
        render(report, "svg")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("rooms 0..10000; door 0 <-> 1..10000; goal 5", "10,001 rooms, past the limit of 200"),
        ("rooms 0..99; door 0..99 -> 0..99; goal 5", "9,900 doors, past the limit of 1,000"),
    ],
)
def test_a_huge_graph_is_refused(lines, message):
    with pytest.raises(qldsl.UsageError, match=message):
        world(lines).solve().render("svg")


def test_a_large_map_is_a_small_bitmap():
    rows = np.where(np.random.default_rng(0).random((512, 512)) < 0.2, "#", ".")
    rows[0], rows[:, -1] = ".", "."
    rows[0, 0], rows[-1, -1] = "S", "G"
    svg = qldsl.loads("map {\n" + "\n".join(map("".join, rows)) + "\n}").solve().render("svg")
    assert len(svg.encode()) < 2_000_000
    image = np.array(pixels(svg))
    assert ((image == rgb(palette.OBSTACLE)).all(axis=2) == (rows == "#")).all()
    assert tuple(image[-1, -1]) == rgb(palette.GOAL)


def test_a_bitmap_keeps_thin_walls():
    image = pixels(world("grid 60x2; goal (0,0); wall right of (9,0)").solve().render("svg"))
    assert np.argwhere((np.array(image) == rgb(palette.INK)).all(axis=2)).tolist() == [[y, 39] for y in range(4)]


def test_layers_past_the_limit_are_counted():
    steps = "; ".join(f"action go at (0,0) needs n = {n} -> here sets n = {n + 1}" for n in range(29))
    found = world(f"grid 2x1; start (0,0); var n = {', '.join(map(str, range(30)))}; {steps}; goal (1,0) needs n = 29")
    assert "The path goes on through 6 more layers." in texts(found.solve().render("svg"))


@needs_layout
@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(name):
    found, shown = awkward_world(name)
    assert texts(found.solve().render("svg")).count(shown) == 3


def test_text_loads_nothing_that_pictures_need():
    script = f"import sys, qldsl; qldsl.load({str(HOUSE)!r}).learn().render(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "qldsl.render.text" in loaded
    assert not {"matplotlib", "pygraphviz", "graphviz", "scipy", "numba", "qldsl.render.picture.svg"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "show"),
    [("cliff", None), ("four-by-three", "policy,values,q"), ("key-and-coins", None), ("gambler", None)],
)
def test_the_manual_shows_what_is_drawn_today(name, show):
    """The commands in docs/pictures.md make these files."""
    assert (ROOT / "docs" / "images" / f"{name}.svg").read_text("utf-8") == gallery(name).solve().render("svg", show)
