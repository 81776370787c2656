"""Every state that a floor plan may have, before those that never arise are pruned; and what goes wrong in them."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from qldsl.compiler.plan import FloorPlan, Needs
from qldsl.compiler.states import States
from qldsl.model.layers import Layers
from qldsl.model.rows import Ints, Mask
from qldsl.source.diagnostics import Problems, Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend

FEWER = "make the world smaller"
GUARD = "guard it with `needs` or `if`"
GUARD_CONDITION = "put a test before it, joined by `and`"


class Fault(NamedTuple):
    span: Span
    what: str
    hint: str = GUARD


class Space:
    """State `layer * len(places) + i` is at `places[i]`."""

    def __init__(self, plan: FloorPlan, layers: Layers, standable: Mask, problems: Problems) -> None:
        self.plan, self.layers, self.standable, self.problems = plan, layers, standable, problems
        self.places = np.flatnonzero(standable).astype(np.int32)
        self.index = np.zeros(len(standable), np.int32)
        self.index[self.places] = np.arange(len(self.places))
        self.count = layers.count * len(self.places)
        changes = [len(each.values) > 1 for each in layers.variables]
        self.bits = [own << before for own, before in zip(changes, accumulate(changes, initial=0))]
        """Each variable's, in an effect's `sets`. There are too few states for 32 that have more than one value."""
        self.state_faults: list[tuple[Ints, Ints]] = []
        """States, and the codes of faults that belong to no action."""
        self._firsts = [1]
        self._faults: list[tuple[Ints, Callable[[int], Fault]]] = []

    def number(self, place: Ints, layer: Ints) -> Ints:
        return layer * np.int32(len(self.places)) + self.index[place]

    def place_of(self, numbers: Ints) -> Ints:
        return self.places[numbers % len(self.places)]

    def states(self, numbers: Ints) -> States:
        layer, index = np.divmod(numbers, np.int32(len(self.places)))
        return States(self.plan.layout, self.layers, self.places[index], layer)

    def representatives(self, reads_cell: bool) -> tuple[Ints, int]:
        """Every state; or if the place does not matter, one of each layer. And how many states each stands for."""
        stride = 1 if reads_cell else len(self.places)
        return np.arange(0, self.count, stride, dtype=np.int32), stride

    def holds(self, needs: Needs, numbers: Ints, stride: int = 1) -> Mask:
        """A fault counts as failing, and is noted against its states."""
        spend(prices.STATE * len(numbers))
        states = self.states(numbers)
        met = states.holds(needs)
        if (is_faulty := np.isnan(met)).any():
            codes = self.faults(is_faulty, lambda row: Fault(needs.span, states.cause(row)[0], GUARD_CONDITION))
            faulty = (numbers[is_faulty, None] + np.arange(stride)).ravel()
            self.state_faults.append((faulty, codes[is_faulty].repeat(stride)))
        return met == 1

    def faults(self, is_faulty: Mask, explain: Callable[[int], Fault]) -> Ints:
        """A code for each faulty row, and 0 for the rest. Whether one matters is known only once states are pruned."""
        codes, rows = np.zeros(len(is_faulty), np.int32), np.flatnonzero(is_faulty)
        if len(rows):
            codes[rows] = self._firsts[-1] + np.arange(len(rows))
            self._firsts.append(self._firsts[-1] + len(rows))
            self._faults.append((rows, explain))
        return codes

    def kinds(self, codes: Ints) -> Ints:
        """Faults of one kind came from one call of `faults`."""
        return np.searchsorted(self._firsts, codes, "right")

    def explain(self, code: int) -> Fault:
        kind = bisect_right(self._firsts, code) - 1
        rows, explain = self._faults[kind]
        return explain(int(rows[code - self._firsts[kind]]))

    def check_outcomes(self, count: float, span: Span, hint: str = FEWER, roughly: str = "") -> None:
        """Call this before making them."""
        if count > limits.OUTCOMES:
            size = f"{count:,.0f}" if count < 1e18 else f"{count:.0e}"
            self.problems.too_large(span, f"this makes {roughly}{size} outcomes", limits.OUTCOMES, hint)
