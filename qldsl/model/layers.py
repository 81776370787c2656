"""A layer is all that a state holds besides its place: items, variables' values and, perhaps, a goal."""

from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple, TypeVar

import numpy as np

from qldsl.model.rows import Ints

Layer = TypeVar("Layer", int, Ints)


class Item(NamedTuple):
    name: str
    place: int


class Variable(NamedTuple):
    name: str
    values: list[str]
    starts: list[int]


@dataclass(eq=False, repr=False)
class Layers:
    """Numbers layers in mixed radix: a bit for each item, then a digit for each variable, then the goal."""

    items: list[Item] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    goals: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    """The places that `goal any` ranges over, ascending; otherwise empty."""

    def stride(self, variable: int) -> int:
        return prod(len(v.values) for v in self.variables[:variable]) << len(self.items)

    @property
    def per_goal(self) -> int:
        return self.stride(len(self.variables))

    @property
    def count(self) -> int:
        return self.per_goal * max(len(self.goals), 1)

    def value(self, layer: Layer, variable: int) -> Layer:
        return layer // self.stride(variable) % len(self.variables[variable].values)

    def goal(self, layer: int) -> int | None:
        return int(self.goals[layer // self.per_goal]) if len(self.goals) else None

    def starting(self) -> Ints:
        """The layers with empty hands and starting values, goal by goal, and first values first."""
        layers = np.arange(0, self.count, self.per_goal)
        for index, variable in enumerate(self.variables):
            layers = (layers[:, None] + np.array(variable.starts) * self.stride(index)).ravel()
        return layers

    def items_at(self, places: Ints) -> Ints:
        """The bits of the items that lie at each place."""
        bits = np.zeros(len(places), np.int32)
        for bit, item in enumerate(self.items):
            bits[places == item.place] |= 1 << bit
        return bits

    def holdings(self, layer: int) -> list[str]:
        held = [item.name for bit, item in enumerate(self.items) if layer >> bit & 1]
        return held + [f"{v.name}={v.values[self.value(layer, i)]}" for i, v in enumerate(self.variables)]
