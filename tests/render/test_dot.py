"""DOT, as Graphviz itself reads it."""

import json
import subprocess
from itertools import pairwise

import pytest

import qldsl
from qldsl.render.picture import palette
from tests.render.pictures import AWKWARD, awkward_world, needs_dot, texts
from tests.support import HOUSE, LIGHT, cli, gallery, world

pytestmark = needs_dot


def graphviz(source, format, program="dot"):
    done = subprocess.run([program, f"-T{format}"], input=source, capture_output=True, encoding="utf-8", check=True)
    assert not done.stderr
    return done.stdout


def read(source, program="dot"):
    """Nodes by the first line of their label, and edges as (tail, head, attributes)."""
    graph = json.loads(graphviz(source, "json0", program))
    nodes = {node["_gvid"]: node for node in graph["objects"] if "pos" in node}
    names = {index: node["label"].split("\\n")[0] or node["name"] for index, node in nodes.items()}
    edges = [(names[edge["tail"]], names[edge["head"]], edge) for edge in graph.get("edges", [])]
    return {names[index]: node for index, node in nodes.items()}, edges


def position(node):
    return tuple(map(float, node["pos"].split(",")))


def coloured(edges, colour):
    return {(tail, head) for tail, head, edge in edges if edge["color"] == colour}


@pytest.mark.parametrize("program", ["dot", "neato"])
@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_graphviz_draws_the_gallery_without_a_warning(path, program):
    found = qldsl.load(path)
    assert found.title in texts(graphviz(found.solve().render("dot"), "svg", program))


def test_doors_carry_reward_and_q_and_the_policy_stands_out():
    nodes, edges = read(cli("run", HOUSE, "--format", "dot").stdout)
    door = {(tail, head): edge for tail, head, edge in edges}
    assert door["1", "5"]["label"] == "r 100, Q 100"
    assert door["3", "2"]["label"] == "r 0, Q 51.2"
    assert coloured(edges, palette.BEST) == {("0", "4"), ("1", "5"), ("2", "3"), ("3", "1"), ("3", "4"), ("4", "5")}
    assert [door["3", room].get("style") for room in "142"] == ["bold", None, None]
    assert door["3", "2"]["color"] == palette.REST
    assert nodes["5"]["shape"] == "doublecircle"


def test_rooms_read_from_left_to_right_towards_the_goal():
    nodes, _ = read(gallery("house").solve().render("dot"))
    x = {name: position(node)[0] for name, node in nodes.items()}
    assert x["2"] < x["3"] == x["0"] < x["1"] == x["4"] < x["5"]


def test_from_marks_the_start_and_the_path():
    nodes, edges = read(cli("solve", HOUSE, "--from", 2, "--format", "dot").stdout)
    assert nodes["2"]["shape"] == "house"
    assert coloured(edges, palette.PATH) == set(pairwise("2315"))


def test_chance_fans_out_from_a_point():
    nodes, edges = read(gallery("recycling-robot").solve().render("dot"))
    (point,) = [head for tail, head, edge in edges if tail == "high" and edge["label"].startswith("search")]
    assert nodes[point]["shape"] == "point"
    assert {head: edge["label"] for tail, head, edge in edges if tail == point} == {
        "high": "80%, r 2",
        "low": "20%, r 2",
    }


@pytest.mark.parametrize("program", ["dot", "neato"])
def test_a_grid_stays_a_grid(program):
    nodes, _ = read(gallery("four-by-three").solve().render("dot"), program)
    left, bottom = position(nodes["(1,1)"])
    pitch = position(nodes["(2,1)"])[0] - left
    assert pitch > 50
    for x, y in [(4, 1), (3, 2), (1, 3), (4, 3)]:
        expected = left + (x - 1) * pitch, bottom + (y - 1) * pitch
        assert position(nodes[f"({x},{y})"]) == pytest.approx(expected, abs=0.1)
    assert [nodes[cell]["shape"] for cell in ("(1,1)", "(4,2)", "(4,3)")] == ["house", "octagon", "doublecircle"]


def test_only_the_layers_on_the_path_are_drawn():
    nodes, edges = read(gallery("key-and-coins").solve().render("dot"))
    captions = [name for name, node in nodes.items() if node["shape"] == "plain"]
    assert captions == ["empty-handed", "with key", "with key, coin2", "with key, coin1, coin2"]
    assert ("(0,1)", "key") in coloured(edges, palette.PATH)


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(name):
    found, shown = awkward_world(name)
    assert texts(graphviz(found.solve().render("dot"), "svg")).count(shown) == 3


def test_a_large_world_is_pointed_to_svg():
    with pytest.raises(qldsl.UsageError, match=r"2,601 states.*--format svg"):
        world("grid 51x51; goal (0,0)").solve().render("dot")


def test_a_dense_world_is_refused():
    with pytest.raises(qldsl.UsageError, match="249,500 edges"):
        world("rooms 0..499; door 0..499 -> 0..499; goal 0").solve().render("dot")
