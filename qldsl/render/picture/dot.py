"""A report as a Graphviz graph."""

from itertools import groupby

import graphviz
import numpy as np

from qldsl.model.layout import MOVES, STAY, STEPS
from qldsl.render.picture import palette
from qldsl.render.picture.dot_text import heading, label
from qldsl.render.picture.numerals import brief
from qldsl.render.picture.routes import entrance
from qldsl.render.picture.scene import Scene, q_text, value_text
from qldsl.render.picture.shapes import FILLS
from qldsl.report import Report
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.words import figure

_SHAPES = {"goal": "doublecircle", "trap": "octagon", "start": "house"}
_LOOSE = {"fixedsize": "shape", "fontsize": "11"}
"""For a cell whose words may not fit it."""
_PITCH = 1.35
"""Inches from one cell to the next."""
_MOST_OUTCOMES, _MOST_THINNED = 200_000, 1_000
_MOST_CURVED = 250
"""Past so many nodes and edges, routing edges round the nodes takes neato too long."""


def report(report: Report) -> str:
    return _Picture(report).graph.source


class _Picture:
    def __init__(self, report: Report) -> None:
        self.scene = scene = Scene(report)
        self.model = model = report.model
        self.table, states = scene.report.table, scene.states
        if len(states) > limits.DOT_STATES:
            raise UsageError(
                f"DOT would draw {len(states):,} states, past the limit of {limits.DOT_STATES:,}; use `--format svg`"
            )
        self.on_grid = bool(model.layout.n_cells)
        self.panels = {layer: panel for panel, layer in enumerate(scene.layers)}
        self.path = set(scene.path.pairs) if scene.path else set()
        pairs = scene.pairs_of(states)
        self.is_thinned = bool(report.parts) and scene.count_outcomes(pairs) > _MOST_CURVED
        if self.is_thinned:  # a family joins each state to most others, and Graphviz would take hours over that
            pairs = pairs[np.isin(pairs, self.table.chosen)]
        if (outcomes := scene.count_outcomes(pairs)) > (most := _MOST_THINNED if self.is_thinned else _MOST_OUTCOMES):
            other = "svg" if self.is_thinned else "json"
            raise UsageError(f"DOT would draw {outcomes:,} edges, past the limit of {most:,}; use `--format {other}`")
        spend(prices.DOT_EDGE * outcomes)
        self.landings = {pair: model.landings(pair) for pair in pairs.tolist()}
        self.value, self.q = scene.value_numerals(self.table), scene.numerals(self.table.q[pairs])
        font = {"fontname": "Helvetica", "fontcolor": palette.INK}
        self.graph = graphviz.Digraph(
            graph_attr={"label": heading(scene, is_thinned=self.is_thinned), "labelloc": "t", "pad": "0.25", **font},
            node_attr={"style": "filled", "fillcolor": palette.PAPER, "color": palette.INK, **font},
            edge_attr={"fontsize": "12", "arrowsize": "0.8", **font},
        )
        self.items: set[tuple[int, int]] = set()
        """The layer and place of each item that has a node."""
        self.drawn: set[tuple[int, int]] = set()
        """Likewise for every cell that is no state."""
        if self.on_grid:  # `layout` makes `dot` itself keep the pinned positions
            self.graph.attr(layout="neato", outputorder="edgesfirst")
            self.graph.node_attr.update(shape="box", width="0.74", height="0.66", fixedsize="true", fontsize="12")
            for layer in scene.layers:
                self._scenery(layer)
        else:  # `overlap` and `len` are for neato
            self.graph.attr(rankdir="LR", nodesep="0.45", ranksep="0.55", overlap="scale")
            self.graph.node_attr.update(shape="ellipse", width="0.7", height="0.7", fontsize="18", penwidth="1.3")
            self.graph.edge_attr.update(len="2.8")
            self._rank()
        for state in states.tolist():
            self._node(state)
        for pair in self.landings:
            self._action(pair)
        if len(self.graph.body) <= _MOST_CURVED:
            self.graph.attr(splines="true")

    def _letter(self, place: int) -> str:
        """The question's rules name cells by their letters."""
        layout = self.model.layout
        cell = place - layout.rooms.count
        tile = chr(layout.tiles[cell]) if self.scene.is_question and 0 <= cell < len(layout.tiles) else "."
        return f" {tile}" * (tile not in ". ")

    def _tags(self, place: int, layer: int, state: int | None) -> list[str]:
        tags = self.scene.tags(place, layer, state)
        return [f"r {text}" + " leaving" * (kind == "leaving") for kind, text in tags.items()]

    def _position(self, place: int, layer: int, right: float = 0, down: float = 0) -> str:
        layout = self.model.layout
        grid, panel = layout.grid, self.panels[layer]
        room_columns = -(-layout.rooms.count // grid.height)
        x: float
        if place < layout.rooms.count:  # beside the grid, and far enough from it for a door's label
            column, row = divmod(place, grid.height)
            x = grid.width + 0.8 + 1.8 * column
        else:
            row, x = layout.row_and_column(place)
        across = max(round((len(self.panels) * (grid.height + 1) / (grid.width + 1)) ** 0.5), 1)
        x += right + panel % across * (grid.width + 1.8 * room_columns + 0.5)
        y = row + down + panel // across * (grid.height + 0.8)
        return f"{x * _PITCH:.3f},{0.0 - y * _PITCH:.3f}!"

    def _scenery(self, layer: int) -> None:
        """The layer's caption, and the cells that are no states in it."""
        scene, model, layout = self.scene, self.model, self.model.layout
        first = layout.rooms.count
        if caption := scene.caption(layer):
            position = self._position(first, layer, (layout.grid.width - 1) / 2, -0.6)
            self.graph.node(
                f"l{layer}", label(caption), pos=position, shape="plain", style="", fixedsize="false", fontsize="16"
            )
        if layout.n_cells * len(self.panels) > 4 * limits.DOT_STATES:
            return
        items = scene.waiting_items(layer)
        others = np.setdiff1d(np.arange(first, layout.n_places), model.state_place[scene.layer_states(layer)])
        for place in others.tolist():
            words, style = "", {"fillcolor": palette.BLANK, "color": palette.BLANK}
            if layout.obstacles[place]:
                style = {"fillcolor": palette.OBSTACLE, "color": palette.OBSTACLE}
            elif place in scene.portals:
                words, style = scene.portals[place], {"fillcolor": palette.PORTAL, "color": palette.PORTAL}
            elif place in items:
                self.items.add((layer, place))
                words, style = items[place], {"fillcolor": palette.ITEM, "shape": "diamond", "width": "0.9"}
            elif place in scene.locks:
                words = "locked"
            lines = [words + self._letter(place), *self._tags(place, layer, None)] if words else [words]
            style |= _LOOSE if words else {}
            self.drawn.add((layer, place))
            self.graph.node(f"o{layer}_{place}", label(*lines), pos=self._position(place, layer), **style)

    def _node(self, state: int) -> None:
        scene, model, style = self.scene, self.model, {}
        place, layer = int(model.state_place[state]), int(model.state_layer[state])
        lines = [model.layout.name(place)]
        if role := scene.role(state):
            style = {"shape": _SHAPES[role], "fillcolor": FILLS[role]}
        if scene.is_question:
            lines[0] += self._letter(place)
            lines += [each.replace(", on a condition", " if…") for each in scene.features(state)]
        elif (self.on_grid or scene.report.predicts) and not model.ends[state]:
            lines.append(value_text(self.table, state, self.value))
        if self.on_grid:
            lines += self._tags(place, layer, state)
            lines += [scene.portals[place]] if place in scene.portals and not scene.is_question else []
            if not scene.is_question:
                style = {"fillcolor": scene.value_scale.colours(self.table.values[[state]])[0], **style}
            if len(lines) > 2 or role or scene.is_question:
                style |= _LOOSE
            style["pos"] = self._position(place, layer)
            if role == "start":
                style |= {"width": "0.85", "height": "0.85"}
            if place < model.layout.rooms.count:
                style = {"shape": "ellipse", "fixedsize": "false", **style}
        elif len(scene.layers) > 1 or model.layers.holdings(layer):
            lines += filter(None, [model.layer_name(layer).strip()])
            style["fontsize"] = "14"
        self.graph.node(f"s{state}", label(*lines), **style)

    def _action(self, pair: int) -> None:
        model, table = self.model, self.table
        state, action = int(model.pair_state[pair]), int(model.pair_action[pair])
        is_move = self.on_grid and action < len(MOVES)
        landings = self.landings[pair]
        heads = {head: odds for landing, odds in landings.items() if (head := self._head(pair, landing, is_move))}
        is_chance = len(landings) > 1
        is_cell = model.state_place[state] >= model.layout.rooms.count
        if self.scene.is_question and is_move:
            self._step(pair)
            return
        # In a grid, a poor action is worth its ink only if it shows which neighbours are joined.
        is_cell = is_cell and not (self.scene.is_question and any(head != f"s{state}" for head in heads))
        if not heads or (is_cell and not table.best[pair] and (is_chance or not self._joins(pair, *landings))):
            return
        colour = palette.PATH if pair in self.path else palette.BEST if table.best[pair] else palette.REST
        style = {"color": colour, "fontcolor": colour if table.best[pair] else palette.FAINT}
        if table.best[pair] and table.role(state, pair) in ("best", "taken"):
            style |= {"style": "bold", "penwidth": "2.6"}
        lines = [f"r {brief(model.expected_reward[pair], 4)}"]
        if not (self.scene.report.predicts or self.scene.is_question):
            lines[0] += f", Q {q_text(model, table, pair, self.q)}"
        if not self.scene.is_door(pair):
            lines.insert(0, model.pair_name(pair))
        style["tooltip" if is_move else "label"] = label(*lines)
        if is_chance:
            self._fan(pair, heads, style, is_move)
        else:
            self.graph.edge(f"s{state}", *heads, **style)

    def _step(self, pair: int) -> None:
        """In the question, a move is one edge to where it most likely leads, unless that is where it began."""
        landings, state = self.landings[pair], int(self.model.pair_state[pair])
        landing = max(landings, key=lambda each: landings[each][0])
        if landing != state and (head := self._head(pair, landing, True)):
            odds = [f"{figure(100 * p, 3)}% {self.model.name(to)}, r {brief(r)}" for to, (p, r) in landings.items()]
            self.graph.edge(f"s{state}", head, color=palette.REST, tooltip=label(self.model.pair_name(pair), *odds))

    def _joins(self, pair: int, landing: int) -> bool:
        """Whether a sure action is a door, or a plain step to the next cell."""
        model, layout, action = self.model, self.model.layout, int(self.model.pair_action[pair])
        if self.scene.is_door(pair) or model.state_place[landing] < layout.rooms.count:
            return True
        here, there = map(layout.row_and_column, model.state_place[[int(model.pair_state[pair]), landing]].tolist())
        return action < STAY and (there[1] - here[1], there[0] - here[0]) == STEPS[action]

    def _head(self, pair: int, landing: int, is_move: bool) -> str | None:
        """The node that an edge ends at. A move that picks up an item points to it, not across to the next panel."""
        model = self.model
        layer, place = int(model.state_layer[model.pair_state[pair]]), int(model.state_place[landing])
        if is_move and (portal := entrance(self.scene, pair, place)) is not None:  # its label says where it leads
            if (layer, portal) in self.drawn:
                return f"o{layer}_{portal}"
            if (state := model.state_at(portal, layer)) is not None:
                return f"s{state}"
        if is_move and (layer, place) in self.items:
            return f"o{layer}_{place}"
        return f"s{landing}" if self.scene.drawn[landing] else None

    def _rank(self) -> None:
        """Set rooms in columns by their steps to a goal, unless an edge within a column would spoil them."""
        edges = [(int(self.model.pair_state[pair]), head) for pair, heads in self.landings.items() for head in heads]
        to_go = self.scene.steps_to_go(edge for edge in edges if self.scene.drawn[edge[1]])
        is_flat = any(tail != head and to_go.get(tail) == to_go.get(head) for tail, head in edges)
        if not is_flat and len(edges) == len(self.landings):
            for _, states in groupby(sorted(to_go, key=lambda state: (-to_go[state], state)), to_go.get):
                with self.graph.subgraph(graph_attr={"rank": "same"}) as column:
                    for state in states:
                        column.node(f"s{state}")

    def _fan(self, pair: int, heads: dict[str, tuple[float, float]], style: dict[str, str], is_move: bool) -> None:
        model, colour = self.model, style["color"]
        state, action = int(model.pair_state[pair]), int(model.pair_action[pair])
        point = {"shape": "point", "width": "0.09", "height": "0.09", "color": colour, "fillcolor": colour}
        if self.on_grid:
            right, down = STEPS[action] if is_move and any(STEPS[action]) else (0.8, -0.8)
            where = int(model.state_place[state]), int(model.state_layer[state])
            point["pos"] = self._position(*where, 0.52 * right - 0.1 * down, 0.52 * down + 0.1 * right)
        self.graph.node(f"p{pair}", "", **point)
        self.graph.edge(f"s{state}", f"p{pair}", arrowhead="normal" if is_move else "none", **style)
        for head, (chance, reward) in heads.items():
            text = label(f"{figure(100 * chance, 3)}%, r {brief(reward)}")
            fan = {"label": text, "color": colour, "fontcolor": style["fontcolor"]}
            if is_move:  # every cell has one, so they stay faint, and their width gives the chance
                fan = {"tooltip": text, "color": palette.REST, "penwidth": f"{0.4 + chance:.2f}", "arrowsize": "0.5"}
            self.graph.edge(f"p{pair}", head, style="dashed", **fan)
