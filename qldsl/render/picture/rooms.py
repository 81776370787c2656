"""Rooms as a panel: a graph that is laid out once, and painted for any table."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from qldsl.model.rows import Ints
from qldsl.render.picture import palette, shapes
from qldsl.render.picture.numerals import brief
from qldsl.render.picture.placement import Edge, Route, Size, in_two_columns, place
from qldsl.render.picture.scene import Scene, q_text, value_text
from qldsl.render.picture.shapes import Panel, add, label, points, shortened, text_width
from qldsl.report import Table
from qldsl.support.errors import UsageError
from qldsl.support.words import figure

MOST_ROOMS, MOST_DOORS = 200, 1_000
_MOST_INTO_ENDS = 12
_NAME, _SMALL, _LINE, _MARGIN = 15, 11, 13, 6


class _Link(NamedTuple):
    """An edge. Its ends are states, or `~pair` for the point from which that pair's chance fans out."""

    pair: int
    tail: int
    head: int
    odds: str = ""
    """The label of an edge that fans out."""


def drawn_rooms(scene: Scene) -> Ints:
    """The scene's states that are rooms. Beside a grid, an end is not drawn again for layers that do not enter it."""
    model = scene.model
    rooms = scene.states[model.state_place[scene.states] < model.layout.rooms.count]
    if not (model.layout.n_cells and len(rooms) and model.ends[rooms].all()):
        return rooms
    entered = np.intersect1d(rooms, [end for pair in _ways_in(scene, True).tolist() for end in model.landings(pair)])
    if scene.is_question:  # its rules name the others
        return entered.astype(int)
    others = rooms[~np.isin(model.state_place[rooms], model.state_place[entered.astype(int)])]
    return np.union1d(entered, others[np.unique(model.state_place[others], return_index=True)[1]]).astype(int)


def _ways_in(scene: Scene, is_only_ends: bool) -> Ints:
    """The pairs that may lead to a room. Of very many into mere ends, only the path's."""
    model, pairs = scene.model, scene.pairs_of(scene.states)
    enters = model.over_outcomes(np.logical_or, model.state_place[model.next_state] < model.layout.rooms.count)
    pairs = pairs[enters[pairs]]
    if is_only_ends and scene.count_outcomes(pairs) > _MOST_INTO_ENDS:
        return np.intersect1d(pairs, scene.path.pairs if scene.path else []).astype(int)
    return pairs


class RoomGraph:
    """The scene's rooms, and the cells that their doors join."""

    def __init__(self, scene: Scene, rooms: Ints) -> None:
        self.scene, self.model = scene, scene.model
        _refuse_past(len(rooms), MOST_ROOMS, "rooms")
        self._is_only_ends = bool(self.model.layout.n_cells) and not len(scene.pairs_of(rooms))
        self.links = self._links(rooms)
        self._pairs = np.array([link.pair for link in self.links], int)
        self._write_for(scene.report.table)
        joined = (end for link in self.links for end in (link.tail, link.head))
        self.nodes = list(dict.fromkeys([*rooms.tolist(), *joined]))
        _refuse_past(len(self.nodes), MOST_ROOMS, "rooms, cells and points of chance")
        self.sizes = [self._node_size(node) for node in self.nodes]
        index = {node: index for index, node in enumerate(self.nodes)}
        owner = {node: node if node >= 0 else int(self.model.pair_state[~node]) for node in self.nodes}
        to_go = scene.steps_to_go((owner[link.tail], link.head) for link in self.links if link.head >= 0)
        # Farthest from a goal first; with no goal, as declared. A point of chance comes just after its state.
        order = {node: (-to_go.get(state, 0), state, node < 0) for node, state in owner.items()}
        edges = [
            Edge(index[link.tail], index[link.head], self._label_size(link), order[link.tail] > order[link.head])
            for link in self.links
        ]
        self.placement = (in_two_columns if self._is_only_ends else place)(self.sizes, edges)
        self.is_unlabelled = bool(edges) and not any(route.label for route in self.placement.routes)

    def _write_for(self, table: Table) -> None:
        self._value, self._q = self.scene.value_numerals(table), self.scene.numerals(table.q[self._pairs])

    def _links(self, rooms: Ints) -> list[_Link]:
        scene, model = self.scene, self.model
        pairs = scene.pairs_of(rooms)
        if model.layout.n_cells:
            pairs = np.union1d(pairs, _ways_in(scene, self._is_only_ends))
        _refuse_past(scene.count_outcomes(pairs), MOST_DOORS, "doors")
        links = []
        for pair, state in zip(pairs.tolist(), model.pair_state[pairs].tolist()):
            landings = model.landings(pair)
            drawn = [landing for landing in landings if scene.drawn[landing]]
            if len(landings) == 1:
                links += [_Link(pair, state, landing) for landing in drawn]
            elif self._is_only_ends:  # the grid shows where else it may lead
                for landing in np.intersect1d(drawn, rooms).astype(int).tolist():
                    chance, reward = landings[landing]
                    odds = f"{shortened(model.pair_name(pair))}: {figure(100 * chance, 3)}%, r {brief(reward)}"
                    links.append(_Link(pair, state, landing, odds))
            elif drawn:
                links.append(_Link(pair, state, ~pair))
                for landing in drawn:
                    chance, reward = landings[landing]
                    odds = f"{figure(100 * chance, 3)}%" + (f", r {brief(reward)}" if scene.shows("r") else "")
                    links.append(_Link(pair, ~pair, landing, odds))
        return links

    def _node_lines(self, state: int, table: Table) -> list[str]:
        model = self.model
        lines = [model.layout.name(model.state_place[state])]
        if len(self.scene.layers) > 1 and self.links:
            lines.append(model.layer_name(int(model.state_layer[state])).strip())
        if self.scene.is_question:
            lines += self.scene.features(state)
        if self.scene.shows("values"):
            lines.append(value_text(table, state, self._value) if not model.ends[state] else "")
        return [shortened(line) for line in lines[:1] + [line for line in lines[1:] if line]]

    def _node_size(self, node: int) -> Size:
        if node < 0:
            return 7, 7
        name, *rest = self._node_lines(node, self.scene.report.table)
        height = 38 + 10 * len(rest) + (8 if self.scene.role(node) in ("goal", "start") else 0)
        widest = max(text_width(name, _NAME), *(text_width(line, _SMALL) for line in ["", *rest]))
        return max(height, widest + (26 if self.scene.role(node) == "goal" else 20)), height

    def _link_lines(self, link: _Link, table: Table) -> list[str]:
        if link.odds:
            return [link.odds]
        scene, pair = self.scene, link.pair
        is_paid = scene.shows("r") or bool(link.head >= 0 and self.model.ends[link.head])
        figures = [f"r {brief(self.model.expected_reward[pair])}"] if is_paid and link.head >= 0 else []
        figures += [f"Q {q_text(self.model, table, pair, self._q)}"] if scene.shows("q") else []
        name = "" if scene.is_door(pair) else shortened(self.model.pair_name(pair))
        return [line for line in (name, ", ".join(figures)) if line]

    def _label_size(self, link: _Link) -> Size | None:
        lines = self._link_lines(link, self.scene.report.table)
        return (max(text_width(line, _SMALL) for line in lines) + 8, _LINE * len(lines) + 4) if lines else None

    def panel(self, table: Table, *, with_path: bool) -> Panel:
        scene, placement = self.scene, self.placement
        self._write_for(table)
        group = Element("g", {"text-anchor": "middle"})
        board = shapes.moved(group, _MARGIN, _MARGIN)
        beneath, marks = add(board, "g"), set[str]()
        path = scene.path if with_path else None
        steps = dict(zip(path.pairs, path.state_numbers[1:])) if path else {}
        for link, route in zip(self.links, placement.routes):
            shape = f"M{points(route.curve[:1])}C{points(route.curve[1:])}"
            if link.pair in steps and link.head in (steps[link.pair], ~link.pair):
                marks.add("path")
                shapes.trail(beneath, f"{shape}L{points([route.tip])}", 10)
            marks |= self._draw_link(board, link, route, shape, table)
        for node, (x, y), (width, height) in zip(self.nodes, placement.nodes, self.sizes):
            if node < 0:
                add(board, "circle", cx=x, cy=y, r=width / 2)
                continue
            role = scene.role(node)
            fill = shapes.FILLS.get(role or "", palette.PAPER)
            if scene.shows("values") and not role:
                fill = scene.value_scale.colours(table.values[[node]])[0]
            own = add(board, "g", data_state=node)
            shapes.outline(own, role, x, y, width / 2, height / 2, fill)
            name, *rest = self._node_lines(node, table)
            top = y - _LINE * len(rest) / 2 + (3 if role == "start" else 0)
            label(own, name, x, top - bool(rest), _NAME, font_weight="bold")
            for index, line in enumerate(rest, 1):
                label(own, line, x, top + _LINE * index + 1, _SMALL)
            marks |= {role or "", *rest[-1:]} & {*shapes.FILLS, "?", "×"}
        return Panel(group, placement.width + 2 * _MARGIN, placement.height + 2 * _MARGIN, frozenset(marks))

    def _draw_link(self, board: Element, link: _Link, route: Route, shape: str, table: Table) -> set[str]:
        """Returns the marks that it used."""
        is_best = self.scene.shows("policy") and bool(table.best[link.pair])
        role = table.role(int(self.model.pair_state[link.pair]), link.pair)
        is_chosen = is_best and role in ("best", "taken")
        colour = palette.INK if is_best else palette.REST
        thickness = 2.8 if is_chosen and not link.odds else 1.3 if is_best else 1
        dashes = {"stroke_dasharray": "4 3"} if link.odds else {}
        add(board, "path", d=shape, fill="none", stroke=colour, stroke_width=thickness, **dashes)
        shapes.arrowhead(board, route.curve[-1], route.tip, 2.3 + thickness, colour)
        if route.label:
            (x, y), lines = route.label, self._link_lines(link, table)
            for index, line in enumerate(lines):
                at = y + _LINE * (index - (len(lines) - 1) / 2)
                label(board, line, x, at, _SMALL, fill=palette.INK if is_best else palette.FAINT)
        marks = {"chance"} if link.odds else {role} if is_best else set()
        is_paid = route.label and any(re.search(r"(^|, )r -?\d", line) for line in self._link_lines(link, table))
        return marks | ({"r"} if is_paid else set())


def _refuse_past(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise UsageError(
            f"a picture would hold {count:,} {things}, past the limit of {limit:,}; "
            "the text and `--format json` have the whole result"
        )
