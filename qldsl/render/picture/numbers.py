"""A world without places, against its numbers: one as a line, and two as a heat map."""

import math
from typing import NamedTuple

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import marked
from qldsl.render.picture import palette, shapes
from qldsl.render.picture.axes import Axes, padded, round_ticks
from qldsl.render.picture.scene import Scene, value_text
from qldsl.render.picture.shapes import Panel, add, label, points, shortened, text_width
from qldsl.render.slices import ranks_of, sliced
from qldsl.report import Table
from qldsl.support.words import figure

_MOST_POINTS, _MOST_ACROSS, _MOST_NAMED = 1_200, 60, 12
_WIDTH, _HEIGHT, _MAP, _TEXT = 360, 220, 380, 11
_MOST_NUMBERED, _SMALLEST = 30, 9
"""A heat map with more cells along a side has no numbers; any other widens to hold them at this size."""
_KINDS = ("#cfe5f5", "#fbe3b3", "#cdeee0", "#f3dcea", "#f9f5b8", "#dcdcf0", "#f7d3c0")
"""For a few actions that have no order."""


class _Tile(NamedTuple):
    fill: str
    words: str
    role: str


class NumberChart:
    def __init__(self, scene: Scene, parts: Model) -> None:
        self.scene, self.model = scene, scene.model
        self.states, self.axes, self.caption, self.is_sampled = sliced(parts, _MOST_POINTS, _MOST_ACROSS)
        self.has_numbers = len(self.axes) == 1 or max(len(axis.numbers) for axis in self.axes) <= _MOST_NUMBERED

    def panels(self, table: Table) -> list[Panel]:
        if self.scene.is_question:
            return [self._states()]
        draw = self._line if len(self.axes) == 1 else self._heat_map
        wanted = [name for name in ("values", "policy") if self.scene.shows(name)] or ["values"]
        return [draw(table, name == "policy") for name in wanted]

    def _ranks(self) -> tuple[dict[int, float], str]:
        return ranks_of(self.model, self.scene.pairs_of(self.states))

    def _line(self, table: Table, is_policy: bool) -> Panel:
        model, axis, states = self.model, self.axes[0], self.states[~self.model.ends[self.states]]
        ranks, family = self._ranks()
        if is_policy:
            low, high = min(ranks.values(), default=0), max(ranks.values(), default=0)
            named = list(ranks.items())[:: math.ceil(len(ranks) / _MOST_NAMED) or 1]
            ticks = (
                round_ticks(low, high, True)
                if family
                else [(rank, shortened(model.action_name(a), 14)) for a, rank in named]
            )
        else:
            low, high = self.scene.value_scale
            ticks = round_ticks(low, high, False)
        frame = Axes(f"Policy: {family}".removesuffix(": ") if is_policy else "Value", axis.name, _WIDTH, _HEIGHT)
        first, last = axis.numbers[[0, -1]]
        frame.rule(round_ticks(first, last, True), ticks, padded(first, last), padded(low, high), is_ruled=True)
        radius, marks = min(max(150 / len(axis.numbers), 1.2), 4), set[str]()
        xs = frame.x(axis.of_state[states])
        if is_policy:
            for state, x in zip(states.tolist(), xs.tolist()):
                for pair in (pair for pair in model.pairs(state) if table.best[pair]):
                    is_bold = table.role(state, pair) in ("best", "taken")
                    style = {
                        "fill": palette.BEST if is_bold else palette.PAPER,
                        "stroke": palette.BEST if is_bold else palette.FAINT,
                    }
                    y = frame.y(ranks[int(model.pair_action[pair])])
                    add(frame.board, "circle", cx=x, cy=y, r=radius, stroke_width=0.8, data_state=state, **style)
                    marks |= set() if is_bold else {"hollow"}
            return frame.panel(marks)
        is_known = ~np.isnan(table.values[states])
        ys = frame.y(table.values[states].clip(low, high))
        for run in np.split(np.arange(len(states)), np.flatnonzero(~is_known)):
            line = points(zip(xs[run[is_known[run]]], ys[run[is_known[run]]]))
            add(frame.board, "polyline", points=line, fill="none", stroke=palette.BEST, stroke_width=1.5)
        for state, x, y in zip(states[is_known].tolist(), xs[is_known].tolist(), ys[is_known].tolist()):
            add(frame.board, "circle", cx=x, cy=y, r=radius, fill=palette.BEST, data_state=state)
        return frame.panel(marks)

    def _states(self) -> Panel:
        """The question: which states there are, and which of them are starts, goals and traps."""
        is_start = marked(self.model.n_states, self.model.starts)
        roles = [self.model.role(state) or "start" * bool(is_start[state]) for state in self.states.tolist()]
        tiles = [_Tile(shapes.FILLS.get(role, _KINDS[0]), "", role) for role in roles]
        key = {"other state": _KINDS[0]} if set(roles) - shapes.FILLS.keys() else {}
        return self._tiled("States", tiles, key)

    def _heat_map(self, table: Table, is_policy: bool) -> Panel:
        model, states, written = self.model, self.states, self.scene.value_numerals(table)
        ranks, family = self._ranks()
        scale, named, tiles = palette.Scale.spanning(np.array([*ranks.values()])), {}, []
        for state, fill in zip(states.tolist(), self.scene.value_scale.colours(table.values[states])):
            role, words = model.role(state), value_text(table, state, written)
            if model.ends[state]:
                fill, words = shapes.FILLS.get(role, palette.BLANK), ""
            elif is_policy and (pair := int(table.chosen[state])) >= 0:
                rank, star = ranks[int(model.pair_action[pair])], "*" * bool(table.best[model.pairs(state)].sum() > 1)
                fill = scale.colours(np.array([rank]))[0] if family else _KINDS[int(rank) % len(_KINDS)]
                words = figure(rank) if family else model.pair_name(pair)
                if not family:  # a name that does not fit has a number, since colours alone are too few
                    number = "" if text_width(words + star, _SMALLEST) <= self._side - 3 else f"{rank + 1:.0f}"
                    named[rank] = f"{number} {words}".lstrip(), fill
                    words = number or words
                words += star
            tiles.append(_Tile(fill, words, role))
        key = dict(named[rank] for rank in sorted(named))
        if is_policy and family and not self.has_numbers:
            key = {f"{family}({figure(end)})": scale.colours(np.array([end]))[0] for end in scale}
        return self._tiled(f"Policy: {family}".removesuffix(": ") if is_policy else "Value", tiles, key)

    @property
    def _side(self) -> float:
        return min(_MAP / max(len(axis.numbers) for axis in self.axes), 46)

    def _tiled(self, title: str, tiles: list[_Tile], key: dict[str, str]) -> Panel:
        """A tile for each state, against one number or two."""
        across, down = self.axes[-1], self.axes[0] if len(self.axes) > 1 else None
        longest = max(text_width(tile.words, 1) for tile in tiles) if self.has_numbers else 0
        wide, high = max(self._side, _SMALLEST * longest + 3 if longest else 0), self._side if down else 30
        columns, rows = len(across.numbers), len(down.numbers) if down else 1
        frame = Axes(title, across.name, wide * columns, high * rows, down.name if down else "")
        frame.key = key
        x_ticks = list(enumerate(map(figure, across.numbers)))[:: math.ceil(26 / wide)]
        y_ticks = list(enumerate(map(figure, down.numbers)))[:: math.ceil(14 / high)] if down else []
        frame.rule(x_ticks, y_ticks, (-0.5, columns - 0.5), (-0.5, rows - 0.5), is_ruled=False)
        xs = frame.x(across.numbers.searchsorted(across.of_state[self.states]))
        ys = frame.y(down.numbers.searchsorted(down.of_state[self.states]) if down else np.zeros(len(xs)))
        size, marks = min(_TEXT, high - 3, (wide - 3) / (longest or 1)), set[str]()
        for state, x, y, (fill, words, role) in zip(self.states.tolist(), xs.tolist(), ys.tolist(), tiles):
            box = {"x": x - wide / 2, "y": y - high / 2, "width": wide, "height": high}
            edge = min(0.5, wide / 8)
            add(frame.board, "rect", fill=fill, stroke=palette.PAPER, stroke_width=edge, data_state=state, **box)
            marks.add(role)
            if role in shapes.FILLS and self._side >= 14:
                shapes.mark(frame.board, role, x, y, self._side / 4)
            elif words and longest:
                label(frame.board, words, x, y, size, text_anchor="middle", pointer_events="none")
                marks |= {words, words[-1]} & {"?", "×", "*"}
        return frame.panel(marks)
