"""Asks Graphviz where nodes and edges go. It is told only sizes, never names, so no font sways the result."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any, NamedTuple

import graphviz

from qldsl.render.picture.shapes import Point
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.extras import require

Size = tuple[float, float]
LayOut = Callable[[str, str], str | bytes]
"""From DOT text and an engine's name to Graphviz's `json0`."""

_POINTS_AN_INCH = 72
_RANKED_NODES, _RANKED_EDGES = 80, 160
"""Past either, `dot` grows slow and its picture tangled, so `neato` draws straight edges with no labels."""
_lay_out: ContextVar[LayOut | None] = ContextVar("lay_out", default=None)


class Edge(NamedTuple):
    tail: int
    head: int
    label: Size | None
    backward: bool
    """It runs against the flow from left to right."""


class Route(NamedTuple):
    curve: list[Point]
    """A start, then three points for each cubic Bézier segment."""
    tip: Point
    label: Point | None


class Placement(NamedTuple):
    width: float
    height: float
    nodes: list[Point]
    routes: list[Route]


@contextmanager
def laid_out_by(lay_out: LayOut | None) -> Iterator[None]:
    """For a host that has a Graphviz of its own, as a browser must."""
    token = _lay_out.set(lay_out)
    try:
        yield
    finally:
        _lay_out.reset(token)


def place(nodes: Sequence[Size], edges: Sequence[Edge]) -> Placement:
    if not edges:
        return _in_rows(nodes)
    is_ranked = len(nodes) <= _RANKED_NODES and len(edges) <= _RANKED_EDGES
    spend(prices.LAYOUT + prices.LAID_OUT_PAIR * len(edges if is_ranked else nodes) ** 2)
    spend(prices.LAID_OUT_EDGE * len(edges))
    graph = graphviz.Digraph(
        node_attr={"label": "", "fixedsize": "true", "shape": "ellipse"}, edge_attr={"arrowsize": "0.9"}
    )
    if is_ranked:
        graph.attr(rankdir="LR", nodesep="0.25", ranksep="0.3", nslimit="5", mclimit="0.5")
    else:
        graph.attr(overlap="false", sep="+8", maxiter="100", packmode="array")
    for index, (width, height) in enumerate(nodes):
        graph.node(str(index), width=f"{width / _POINTS_AN_INCH:.3f}", height=f"{height / _POINTS_AN_INCH:.3f}")
    for index, edge in enumerate(edges):
        ends, style = (edge.tail, edge.head), {"id": str(index)}
        if edge.backward:
            ends, style["dir"] = (edge.head, edge.tail), "back"
        if edge.label and is_ranked:
            size = 'WIDTH="{:.0f}" HEIGHT="{:.0f}"'.format(*edge.label)
            style["label"] = f'<<TABLE BORDER="0" FIXEDSIZE="TRUE" {size}><TR><TD></TD></TR></TABLE>>'
        graph.edge(*map(str, ends), **style)
    return _read(json.loads(_run(graph, "dot" if is_ranked else "neato")))


def in_two_columns(nodes: Sequence[Size], edges: Sequence[Edge]) -> Placement:
    """For edges whose heads are no tails, which need no Graphviz. Each passes under its label, in a row of its own."""
    if not edges:
        return _in_rows(nodes)
    tails = {edge.tail for edge in edges}
    columns = sorted(tails), [node for node in range(len(nodes)) if node not in tails]
    left, right = (max(nodes[node][0] for node in column) for column in columns)
    between, row = (max((edge.label or (0, 0))[axis] for edge in edges) + more for axis, more in enumerate((60, 10)))
    height = max(2 * row + row * (len(edges) - 1), max(map(len, columns)) * (max(size[1] for size in nodes) + 10))
    at = {
        node: (x, (index + 0.5) * height / len(column))
        for column, x in zip(columns, (left / 2, left + between + right / 2))
        for index, node in enumerate(column)
    }
    routes, middle = [], left + between / 2
    for index, edge in enumerate(edges):
        y = height / 2 + (index - (len(edges) - 1) / 2) * row
        tail = at[edge.tail][0] + nodes[edge.tail][0] / 2, at[edge.tail][1]
        tip = at[edge.head][0] - nodes[edge.head][0] / 2, at[edge.head][1]
        near, far = left + 15, left + between - 25
        curve = [tail, (near, tail[1]), (near, y), (middle, y), (far, y), (far, tip[1]), (tip[0] - 9, tip[1])]
        routes.append(Route(curve, tip, (middle, y - edge.label[1] / 2 - 3) if edge.label else None))
    return Placement(left + between + right, height, [at[node] for node in range(len(nodes))], routes)


def _in_rows(nodes: Sequence[Size]) -> Placement:
    width, height = (max(sides) + 10 for sides in zip(*nodes))
    across = min(len(nodes), max(int(800 // width), 1))
    centres = [((index % across + 0.5) * width, (index // across + 0.5) * height) for index in range(len(nodes))]
    return Placement(across * width, centres[-1][1] + height / 2, centres, [])


def _run(graph: graphviz.Digraph, engine: str) -> str | bytes:
    if lay_out := _lay_out.get():
        return lay_out(graph.source, engine)
    if not find_spec("pygraphviz") and shutil.which("dot"):
        try:
            return graph.pipe("json0", engine=engine, quiet=True)
        except (graphviz.CalledProcessError, OSError) as error:
            raise UsageError(f"Graphviz's `dot` could not lay out the rooms: {error}") from None
    bundled = require("pygraphviz", "graphviz", "with no `dot` on the PATH, a picture of rooms")
    return bundled.AGraph(string=graph.source).draw(format="json0", prog=engine)


def _read(layout: dict[str, Any]) -> Placement:
    left, bottom, right, top = map(float, layout["bb"].split(","))

    def point(text: str) -> Point:
        x, y = text.split(",")[-2:]
        return float(x) - left, top - float(y)

    routes = []
    for edge in sorted(layout["edges"], key=lambda edge: int(edge["id"])):
        if "pos" not in edge:
            raise UsageError("Graphviz could not route every door; `--format dot` gives the graph to lay out by hand")
        tip, *curve = map(point, edge["pos"].split())
        is_backward = edge["pos"].startswith("s")
        routes.append(Route(curve[::-1] if is_backward else curve, tip, point(edge["lp"]) if "lp" in edge else None))
    nodes = [point(node["pos"]) for node in sorted(layout["objects"], key=lambda node: int(node["name"]))]
    return Placement(right - left, top - bottom, nodes, routes)
