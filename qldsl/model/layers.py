"""A layer is all that a state holds besides its place: items, variables' values and, perhaps, a goal."""

from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import NamedTuple, TypeVar

import numpy as np

from qldsl.model.rows import Floats, Ints
from qldsl.support.words import listed

Layer = TypeVar("Layer", int, Ints)


class Item(NamedTuple):
    name: str
    place: int


@dataclass(eq=False)
class Variable:
    name: str
    values: list[str]
    starts: list[int]
    codes: Floats
    """What each value is in an expression: its number, or else one that stands for its name."""
    is_number: bool

    def index_of(self, codes: Floats) -> Ints:
        """Each one's index among the values, or -1. Arithmetic may have missed a whole number by rounding."""
        whole, size = np.rint(codes), len(self.codes)
        if self.is_range:
            index = np.nan_to_num(whole - self.codes[0], nan=-1).clip(-1, size).astype(np.int32) % (size + 1) % size
        else:
            order = np.argsort(self.codes)
            index = order[self.codes[order].searchsorted(whole) % size]
        return np.where(np.abs(self.codes[index] - codes) <= 1e-9, index, -1)

    def listed(self) -> str:
        return f"{self.values[0]}..{self.values[-1]}" if self.is_number and self.is_range else listed(self.values)

    @cached_property
    def is_range(self) -> bool:
        return len(self.codes) > 2 and bool((np.diff(self.codes) == 1).all())


class Holdings(NamedTuple):
    """Some of what a state holds."""

    items: int
    values: dict[int, int]
    """By variable."""


EMPTY_HANDS = Holdings(0, {})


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

    def starting(self, held: Holdings = EMPTY_HANDS) -> Ints:
        """The layers of the first goal that hold this, and otherwise starting values, first values first."""
        layers = np.array([held.items])
        for index, variable in enumerate(self.variables):
            values = [held.values[index]] if index in held.values else variable.starts
            layers = (layers[:, None] + np.array(values) * self.stride(index)).ravel()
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
