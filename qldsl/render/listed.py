"""A report with its states as readers are shown them."""

from dataclasses import replace
from typing import Any

import numpy as np

from qldsl.model.layers import Layers
from qldsl.model.layout import Grid, Layout, RoomNames
from qldsl.model.model import FIRST_DOOR, Model
from qldsl.render.adjusted import with_tables
from qldsl.report import Report, Table


def as_listed(report: Report, keeps_parts: bool = False) -> Report:
    """Without the ends that `on exit` adds; and where there are no places, with each state a room."""
    whole = report.model
    if not whole.added_ends and not whole.layout.is_placeless:
        return report
    parts = _without_added_ends(whole) if whole.added_ends else whole
    model = _as_rooms(parts) if whole.layout.is_placeless and not keeps_parts else parts
    listed = replace(report, model=model, parts=None if model is parts else parts)
    return with_tables(listed, lambda table: cut(model, table))


def cut(model: Model, table: Table) -> Table:
    """The part of a table that is about the states of a listed model."""
    pairs, states = slice(model.n_pairs), slice(model.n_states)
    return Table(*(_part(column, rows) for column, rows in zip(table, (pairs, states, pairs, states, states, pairs))))


def _as_rooms(model: Model) -> Model:
    rooms, size = RoomNames(), model.n_states
    for name in model.state_names:
        rooms.add(name)
    return replace(
        model,
        layout=Layout(rooms, Grid(), model.layout.tiles, np.zeros(size, bool)),
        layers=Layers(),
        state_place=np.arange(size, dtype=np.int32),
        state_layer=np.zeros(size, np.int32),
        pair_action=np.where(model.pair_action < FIRST_DOOR, model.pair_action, model.pair_action + size - 1),
    )


def _without_added_ends(model: Model) -> Model:
    """Each has one pair with one outcome. An exit is left leading to itself."""
    kept, outcomes = slice(-len(model.added_ends)), model.for_outcomes(model.pair_state)
    names = (
        "first_pair", "first_outcome", "chance", "reward", "noise", "ends", "goals", "state_place", "state_layer",
        "pair_action", "out_of_time", "exits",
    )  # fmt: skip
    next_state = np.where(model.next_state < model.n_listed, model.next_state, outcomes)[kept]
    return replace(
        model, **{name: _part(getattr(model, name), kept) for name in names}, next_state=next_state, added_ends=()
    )


def _part(column: Any, rows: slice) -> Any:
    return None if column is None else column[rows]
