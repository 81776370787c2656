"""A state as an observation of its parts."""

from typing import Any

import numpy as np
from gymnasium import spaces

from qldsl.model.model import Model
from qldsl.model.parts import Axis, axes_of
from qldsl.model.rows import Ints


class Parts:
    """With both cells and rooms, a cell's `room` is one past the last, and a room's `x` and `y` are the lowest."""

    def __init__(self, model: Model) -> None:
        axes = axes_of(model)
        roles = [axis.role for axis in axes]
        self._columns: dict[str, Ints] = {}
        ranges = []
        for index, axis in enumerate(axes):
            first = axis.values.start if isinstance(axis.values, range) else 0
            may_lack = {"room": "x", "goal": "goal_x"}.get(axis.role) in roles
            self._columns[axis.name] = _indices(model, axis, index - roles.index(axis.role)) + np.int64(first)
            ranges.append((axis.name, spaces.Discrete(axis.size + may_lack, start=first)))
        self.space: spaces.Space[Any] = spaces.Dict(ranges)

    def of(self, state: int) -> dict[str, int]:
        return {name: column.item(state) for name, column in self._columns.items()}

    def of_each(self, states: Ints) -> dict[str, Ints]:
        return {name: column.take(states) for name, column in self._columns.items()}


def _indices(model: Model, axis: Axis, number: int) -> Ints:
    """Of every state along the axis, which is that `number` among those of its role."""
    layers, layout, layer = model.layers, model.layout, model.state_layer
    if axis.role == "item":
        return layer >> number & 1
    if axis.role == "variable":
        return layers.value(layer, number)
    place = layers.goals[layer // layers.per_goal] if axis.role.startswith("goal") else model.state_place
    if axis.role in ("room", "goal"):
        return np.minimum(place, layout.rooms.count)
    row, column = layout.row_and_column(place)  # type: ignore[arg-type]
    along = column if axis.role.endswith("x") else layout.grid.y(row) - layout.grid.first_y
    return np.where(place < layout.rooms.count, 0, along)
