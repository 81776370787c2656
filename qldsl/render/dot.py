"""A report as a Graphviz graph."""

import graphviz
import numpy as np

from qldsl import limits
from qldsl.diagnostics import UsageError
from qldsl.model.layout import MOVES, STEPS
from qldsl.model.model import FIRST_DOOR
from qldsl.report import Report
from qldsl.words import figure, printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_BEST, _PATH, _REST, _INK = "#0072b2", "#d55e00", "#9a9a9a", "#222222"
_GOAL, _TRAP, _START, _PLAIN, _OBSTACLE = "#bfe8d9", "#f5c9ae", "#fbf3b8", "#ffffff", "#555555"
_PITCH = 1.35
"""Inches from one cell to the next."""


def report(report: Report) -> str:
    return _Picture(report).graph.source


def _label(*lines: str) -> str:
    """Graphviz reads backslashes, entities and angle brackets in a label; users' text has none of that."""
    return graphviz.nohtml("\\n".join(graphviz.escape(printable(line).replace("&", "&amp;")) for line in lines))


class _Picture:
    def __init__(self, report: Report) -> None:
        self.model = model = report.model
        self.table = report.table
        self.layers = report.path_layers
        states = np.concatenate([np.array(model.layer_states(layer)) for layer in self.layers])
        if len(states) > limits.DOT_STATES:
            raise UsageError(
                f"DOT would draw {len(states):,} states, past the limit of {limits.DOT_STATES:,}; use `--format svg`"
            )
        self.drawn = set(states.tolist())
        self.on_grid = bool(model.layout.n_cells)
        path = report.paths[0]
        self.path = dict(zip(path.pairs, path.state_numbers[1:])) if report.highlight else {}
        self.starts = {path.state_numbers[0]} if report.highlight else set()
        if len(model.starts) < np.count_nonzero(~model.ends & ~model.goals) and len(model.layers.goals) <= 1:
            self.starts |= set(model.starts.tolist())
        key = "Each cell shows its value." if self.on_grid else "Each edge shows its reward r and its Q."
        font = {"fontname": "Helvetica", "fontcolor": _INK}
        self.graph = graphviz.Digraph(
            graph_attr={
                "label": _label(model.title, f"Discount {figure(model.discount, 15)}. {key}"),
                "labelloc": "t",
                "pad": "0.2",
                **font,
            },
            node_attr={"style": "filled", "fillcolor": _PLAIN, "color": _INK, **font},
            edge_attr={"fontsize": "11", "arrowsize": "0.8", **font},
        )
        if self.on_grid:  # `layout` makes `dot` itself keep the pinned positions
            self.graph.attr(layout="neato", splines="line" if len(states) > 150 else "true", outputorder="edgesfirst")
            self.graph.node_attr.update(shape="box", width="0.72", height="0.6", fixedsize="true", fontsize="11")
            for layer in self.layers:
                self._scenery(layer)
        else:
            self.graph.attr(rankdir="LR", nodesep="0.35", ranksep="0.5")
            self.graph.node_attr.update(shape="ellipse", width="0.6", height="0.6", fontsize="16")
        for state in states.tolist():
            self._node(state)
        for state in states[~model.ends[states]].tolist():
            for pair in model.pairs(state):
                self._action(state, pair)

    def _position(self, place: int, layer: int, right: float = 0, down: float = 0) -> str:
        layout = self.model.layout
        grid, panel = layout.grid, self.layers.index(layer)
        room_columns = -(-layout.rooms.count // grid.height)
        if place < layout.rooms.count:
            column, row = divmod(place, grid.height)
            column += grid.width
        else:
            row, column = layout.row_and_column(place)
        across = max(round((len(self.layers) * (grid.height + 1) / (grid.width + 1)) ** 0.5), 1)
        x = column + right + panel % across * (grid.width + room_columns + 0.5)
        y = row + down + panel // across * (grid.height + 0.8)
        return f"{x * _PITCH:.3f},{0.0 - y * _PITCH:.3f}!"

    def _scenery(self, layer: int) -> None:
        """The layer's caption, and the cells that are no states in it."""
        model, layout = self.model, self.model.layout
        first = layout.rooms.count
        if caption := model.layer_name(layer).strip() or ("empty-handed" if len(self.layers) > 1 else ""):
            position = self._position(first, layer, (layout.grid.width - 1) / 2, -0.55)
            self.graph.node(
                f"l{layer}", _label(caption), pos=position, shape="plain", style="", fixedsize="false", fontsize="14"
            )
        if layout.n_cells > 4 * limits.DOT_STATES:
            return
        for place in np.setdiff1d(
            np.arange(first, layout.n_places), model.state_place[model.layer_states(layer)]
        ).tolist():
            position = self._position(place, layer)
            if layout.obstacles[place]:
                self.graph.node(f"o{layer}_{place}", "", pos=position, fillcolor=_OBSTACLE, color=_OBSTACLE)
            else:
                tile = chr(layout.tiles[place - first]) if len(layout.tiles) else ""
                self.graph.node(f"o{layer}_{place}", _label(tile.strip(".")), pos=position, style="dashed", color=_REST)

    def _node(self, state: int) -> None:
        model, style = self.model, {}
        place, layer = int(model.state_place[state]), int(model.state_layer[state])
        if model.goals[state]:
            style = {"shape": "doublecircle", "fillcolor": _GOAL}
        elif model.ends[state]:
            style = {"shape": "octagon", "fillcolor": _TRAP}
        elif state in self.starts:
            style = {"shape": "house", "fillcolor": _START}
        lines = [model.layout.name(place)]
        if self.on_grid:
            value = self.table.values[state]
            lines.append("?" if self.table.unknown[state] else "×" if np.isnan(value) else figure(value, 3))
            style["pos"] = self._position(place, layer)
            if place < model.layout.rooms.count:
                style = {"shape": "ellipse", "fixedsize": "false", **style}
        elif tail := model.layer_name(layer).strip():
            lines += [] if len(self.layers) == 1 and not model.layers.holdings(layer) else [tail]
        self.graph.node(f"s{state}", _label(*lines), **style)

    def _action(self, state: int, pair: int) -> None:
        model, table = self.model, self.table
        action = int(model.pair_action[pair])
        landings = {s: odds for s, odds in model.landings(pair).items() if s in self.drawn}
        is_move = self.on_grid and action < len(MOVES)
        is_chance = len(model.landings(pair)) > 1
        is_idle = list(landings) == [state]
        if not landings or (self.on_grid and not table.best[pair] and (is_chance or is_idle)):
            return
        colour = _PATH if pair in self.path else _BEST if table.best[pair] else _REST
        style = {"color": colour, "fontcolor": colour if table.best[pair] else "#6b6b6b"}
        if table.chosen[state] == pair:
            style |= {"style": "bold", "penwidth": "2.6"}
        q = "?" if np.isnan(table.q[pair]) else figure(table.q[pair], 4)
        lines = [f"r {figure(model.expected_reward[pair], 4)}, Q {q}"]
        if not FIRST_DOOR <= action < FIRST_DOOR + model.layout.n_places:
            lines.insert(0, model.pair_name(pair))
        style["tooltip"] = _label(*lines)
        if not is_move and (table.best[pair] or not self.on_grid):
            style["label"] = _label(*lines)
        if not is_chance:
            self.graph.edge(f"s{state}", f"s{next(iter(landings))}", **style)
            return
        point = {"shape": "point", "width": "0.08", "height": "0.08", "color": colour, "fillcolor": colour}
        if self.on_grid:
            right, down = STEPS[action] if is_move and any(STEPS[action]) else (0.8, -0.8)
            where = int(model.state_place[state]), int(model.state_layer[state])
            point["pos"] = self._position(*where, 0.44 * right - 0.08 * down, 0.44 * down + 0.08 * right)
        self.graph.node(f"p{pair}", "", **point)
        self.graph.edge(f"s{state}", f"p{pair}", arrowhead="normal" if is_move else "none", **style)
        for landing, (chance, reward) in landings.items():
            text = _label(f"{figure(100 * chance, 3)}%, r {figure(reward, 4)}")
            fan = (
                {"tooltip": text, "penwidth": f"{0.3 + chance:.2f}", "arrowsize": "0.5"} if is_move else {"label": text}
            )
            self.graph.edge(
                f"p{pair}", f"s{landing}", style="dashed", color=colour, fontcolor=style["fontcolor"], **fan
            )
