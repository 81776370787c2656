"""Many states side by side, as the formulas read them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from qldsl.compiler.formulas import Formula, Read, evaluate, read_state
from qldsl.compiler.plan import Needs
from qldsl.model.layers import Layers
from qldsl.model.layout import Layout
from qldsl.model.rows import Floats, Ints, Mask


def layers_with(layers: Layers, items: int, pinned: Collection[int]) -> Ints:
    """Those that hold the items, with each pinned variable at its first value. They are in rising order."""
    free: Ints = np.arange(0, layers.count, layers.per_goal) + items
    for index, variable in reversed(list(enumerate(layers.variables))):
        if index not in pinned:
            free = (free[:, None] + np.arange(len(variable.values)) * layers.stride(index)).ravel()
    for bit in reversed(range(len(layers.items))):
        if not items >> bit & 1:
            free = (free[:, None] + np.array([0, 1 << bit])).ravel()
    return free.astype(np.int32)


def layers_meeting(layers: Layers, needs: Needs) -> Ints:
    """Those that have what a condition asks outright."""
    offset = sum(value * layers.stride(variable) for variable, value in needs.values)
    return layers_with(layers, needs.items, dict(needs.values)) + offset


class States:
    """A state may stand in many rows, and a row may hold more: a family's indices, or its rule's constants."""

    def __init__(self, layout: Layout, layers: Layers, place: Ints, layer: Ints) -> None:
        self.layout, self.layers, self.place, self.layer = layout, layers, place, layer
        self.given: dict[Read, Any] = {}
        self._read: dict[Read, Floats] = {}
        self._causes: list[tuple[Mask, str, int]] = []
        self.step = 0
        """Of the script that is being run over them."""

    def __len__(self) -> int:
        return len(self.place)

    def take(self, rows: Ints | Mask | slice) -> "States":
        some = States(self.layout, self.layers, self.place[rows], self.layer[rows])
        some.given = {part: values[rows] if np.ndim(values) else values for part, values in self.given.items()}
        return some

    def read(self, part: Read) -> Any:
        if part not in self.given and part not in self._read:
            self._read[part] = read_state(self.layout, self.layers, self.place, self.layer, part, self.faulted)
        return self.given[part] if part in self.given else self._read[part]

    def value(self, formula: Formula) -> Floats:
        return np.broadcast_to(evaluate(formula, self.read, self.faulted), len(self))

    def holds(self, needs: Needs) -> Floats:
        """1 or 0, or NaN for a fault."""
        met = self.layer & needs.items == needs.items
        for variable, value in needs.values:
            met &= self.layers.value(self.layer, variable) == value
        return np.where(met, self.value(needs.rest), 0.0) if needs.rest else met.astype(float)

    def faulted(self, rows: Any, why: str) -> None:
        if np.any(rows):
            self._causes.append((np.broadcast_to(rows, len(self)), why, self.step))

    def cause(self, row: int) -> tuple[str, int]:
        """Why a value in this row was NaN, and at which step."""
        return next((why, step) for rows, why, step in self._causes if rows[row])
