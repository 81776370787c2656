"""A world without places, against its numbers: one as a line, and two as a heat map."""

import math

import numpy as np

from qldsl.model.model import Model
from qldsl.render.picture import palette, shapes
from qldsl.render.picture.axes import Axes, padded, round_ticks
from qldsl.render.picture.scene import Scene, value_text
from qldsl.render.picture.shapes import Panel, add, label, points, shortened, text_width
from qldsl.render.slices import ranks_of, sliced
from qldsl.report import Table
from qldsl.support.words import figure

_MOST_POINTS, _MOST_ACROSS, _MOST_NAMED = 1_200, 60, 12
_WIDTH, _HEIGHT, _MAP, _TEXT = 360, 220, 380, 11
_KINDS = ("#cfe5f5", "#fbe3b3", "#cdeee0", "#f3dcea", "#f9f5b8", "#dcdcf0", "#f7d3c0")
"""For a few actions that have no order."""


class NumberChart:
    def __init__(self, scene: Scene, parts: Model) -> None:
        self.scene, self.model = scene, scene.model
        self.states, self.axes, self.caption, self.is_sampled = sliced(parts, _MOST_POINTS, _MOST_ACROSS)

    def panels(self, table: Table) -> list[Panel]:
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

    def _heat_map(self, table: Table, is_policy: bool) -> Panel:
        model, states, (down, across) = self.model, self.states, self.axes
        side = min(_MAP / max(len(down.numbers), len(across.numbers)), 46)
        ranks, family = self._ranks()
        title = f"Policy: {family}".removesuffix(": ") if is_policy else "Value"
        frame = Axes(title, across.name, side * len(across.numbers), side * len(down.numbers), down.name)
        ticks = [
            list(enumerate(map(figure, axis.numbers)))[:: math.ceil(least / side)]
            for axis, least in ((across, 26), (down, 14))
        ]
        frame.rule(
            ticks[0], ticks[1], (-0.5, len(across.numbers) - 0.5), (-0.5, len(down.numbers) - 0.5), is_ruled=False
        )
        xs, ys = (
            scale(axis.numbers.searchsorted(axis.of_state[states]))
            for scale, axis in ((frame.x, across), (frame.y, down))
        )
        fills, marks = self.scene.value_scale.colours(table.values[states]), set[str]()
        scale = palette.Scale.spanning(np.array([*ranks.values()]))
        for state, x, y, fill in zip(states.tolist(), xs.tolist(), ys.tolist(), fills):
            words = "" if model.ends[state] else value_text(table, state)
            if model.ends[state]:
                fill = shapes.FILLS.get(model.role(state), palette.BLANK)
                marks.add(model.role(state))
            elif is_policy and (pair := int(table.chosen[state])) >= 0:
                rank, others = ranks[int(model.pair_action[pair])], table.best[model.pairs(state)].sum() > 1
                fill = scale.colours(np.array([rank]))[0] if family else _KINDS[int(rank) % len(_KINDS)]
                words = (figure(rank) if family else model.pair_name(pair)) + "*" * bool(others)
                marks |= {"*"} if others else set()
                if not family:  # a name that does not fit has a number, since colours alone are too few
                    number = "" if text_width(words, 9) <= side - 3 else f"{rank + 1:.0f}"
                    frame.key[f"{number} {model.pair_name(pair)}".lstrip()] = fill
                    words = number + "*" * bool(others) if number else words
            box = {"x": x - side / 2, "y": y - side / 2, "width": side, "height": side}
            add(frame.board, "rect", fill=fill, stroke=palette.PAPER, stroke_width=0.5, data_state=state, **box)
            if model.role(state) in shapes.FILLS and side >= 14:
                shapes.mark(frame.board, model.role(state), x, y, side / 4)
            elif words and (size := min(_TEXT, (side - 3) / text_width(words, 1))) >= 9:
                label(frame.board, words, x, y, size, text_anchor="middle", pointer_events="none")
                marks.add(words)
        if is_policy and family and side < 17:
            frame.key |= {f"{family}({figure(end)})": scale.colours(np.array([end]))[0] for end in scale}
        return frame.panel(marks)
