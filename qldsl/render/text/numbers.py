"""Values or a policy against one or two number variables, where a row for each state would be too long."""

import numpy as np

from qldsl.model.model import Model
from qldsl.render.digits import writer
from qldsl.render.slices import ranks_of, sliced
from qldsl.render.tables import numerals
from qldsl.render.text.columns import aligned
from qldsl.render.text.maps import end_mark
from qldsl.report import Report
from qldsl.support.words import figure

_MOST_POINTS, _MOST_ACROSS, _IN_A_ROW = 300, 30, 10


def grid(report: Report, parts: Model, name: str) -> list[str]:
    """Empty if this too would be too large."""
    model, table = report.model, report.table
    states, axes, caption, is_sampled = sliced(parts, _MOST_POINTS, _MOST_ACROSS)
    if is_sampled:
        return []
    title, notes = name.capitalize(), []
    texts = numerals(table.values[states], writer(table.values[states], 3, report.style.digits), "×")
    if name == "policy":
        ranks, family = ranks_of(model, np.flatnonzero(model.live))
        title += f": the index of {family}" * bool(family)
        others = model.over_pairs(np.add, table.best.astype(int))[states] > 1
        texts = [
            "×"
            if pair < 0
            else (figure(ranks[model.pair_action[pair]]) if family else model.pair_name(pair)) + "*" * more
            for pair, more in zip(table.chosen[states].tolist(), others.tolist())
        ]
        notes += [f"* {'one of several, by chance' if table.is_mixed else 'tied with others'}"] * bool(others.any())
    texts = [
        end_mark(model, state) if model.ends[state] else "?" if table.unknown[state] else text
        for state, text in zip(states.tolist(), texts)
    ]
    notes += [f"{mark} {meaning}" for mark, meaning in (("?", "not learned"), ("×", "cannot finish")) if mark in texts]
    notes += [f"with {caption}; `--from` picks other values"] * bool(caption)
    if len(axes) == 2:
        rows, columns = (axis.numbers.searchsorted(axis.of_state[states]) for axis in axes)
        corner, sides, heads = f"{axes[0].name} \\ {axes[1].name}", *([*map(figure, axis.numbers)] for axis in axes)
    else:
        tens, columns = np.divmod(axes[0].numbers.astype(np.int64), _IN_A_ROW)
        (firsts, rows), corner = np.unique(tens, return_inverse=True), axes[0].name
        sides, heads = [str(_IN_A_ROW * first) for first in firsts.tolist()], [f"+{each}" for each in range(_IN_A_ROW)]
    cells = np.full((len(heads), len(sides)), "", object)
    cells[columns, rows] = texts
    lines = aligned([[corner, *sides], *([head, *own] for head, own in zip(heads, cells.tolist()))], left=0, gap=" ")
    return [title, *lines, f"({'; '.join([*notes, f'`--show {name}` lists every state'])})"]
