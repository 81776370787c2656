"""Which states a section of values or of policy shows: cells as a map for each layer, and rooms as one table."""

from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Ints, runs
from qldsl.report import Report
from qldsl.support.words import counted


class Shown(NamedTuple):
    maps: list[tuple[str, Ints]]
    """Each one's title, and its states."""
    rooms: Ints
    notes: list[str]
    """Says so, if layers are left out."""


def shown_states(report: Report, section: str, most_layers: int | None = None) -> Shown:
    """Every layer if the section was asked for by name, and otherwise the first few that the path passes through."""
    model = report.model
    every, firsts, sizes = np.unique(model.state_layer, return_index=True, return_counts=True)
    picked = np.arange(len(every)) if report.whole else every.searchsorted(report.path_layers[:most_layers])
    states = runs(firsts[picked], sizes[picked])
    is_room = model.state_place[states] < model.layout.rooms.count
    cells = states[~is_room]
    maps = np.split(cells, np.flatnonzero(np.diff(model.state_layer[cells])) + 1) if len(cells) else []
    hidden = len(every) - len(picked)
    return Shown(
        [(section.capitalize() + model.layer_name(int(model.state_layer[own[0]])), own) for own in maps],
        states[is_room],
        [f"({counted(hidden, 'more layer')}; `--show {section}` prints them all)"] * bool(hidden),
    )
