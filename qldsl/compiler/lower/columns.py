"""The Model's arrays while they are being filled, and the pruning of states that never arise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qldsl.compiler.lower.steps import Steps
from qldsl.compiler.lower.table import OutcomeTable
from qldsl.model.rows import Ints, Mask, Rows, offsets

_PART = 1 << 18


class Column:
    """An array that is filled from its start. While it holds only zeros, it takes no memory."""

    def __init__(self, kind: type, expected: float) -> None:
        self._kind, self._expected, self._size = kind, int(expected), 0
        self._array: NDArray[Any] | None = None

    @property
    def is_zero(self) -> bool:
        return self._array is None or not self.whole.any()

    @property
    def whole(self) -> NDArray[Any]:
        return np.zeros(self._size, self._kind) if self._array is None else self._array[: self._size]

    def extend(self, more: NDArray[Any]) -> None:
        end = self._size + len(more)
        if more.any() if self._array is None else end > len(self._array):
            before, self._array = (
                self.whole,
                np.empty(end + end // 2 if end > self._expected else self._expected, self._kind),
            )
            self._array[: self._size] = before
        if self._array is not None:
            self._array[self._size : end] = more
        self._size = end

    def keep(self, is_kept: Mask, renumbered: Ints | None = None) -> None:
        """In place, and a part at a time, so that no second copy is held."""
        if self._array is not None or renumbered is not None:
            size, self._array = 0, self.whole
            for first in range(0, self._size, _PART):
                kept = self.whole[first : first + _PART][is_kept[first : first + _PART]]
                self._array[size : size + len(kept)] = kept if renumbered is None else renumbered[kept]
                size += len(kept)
            if size < self._size // 2:
                self._array = self._array[:size].copy()
        self._size = int(np.count_nonzero(is_kept))


class Columns:
    def __init__(self, ends: Mask, outcomes: float) -> None:
        """`outcomes` is about how many there will be."""
        self.ends, self.states = ends, np.arange(len(ends), dtype=np.int32)
        self.pairs = Column(np.int32, len(ends))
        """How many each state has."""
        self.action, self.size = Column(np.int32, outcomes), Column(np.int32, outcomes)
        self.next_state, self.fault = Column(np.int32, outcomes), Column(np.int32, outcomes)
        self.chance, self.reward, self.noise = (Column(np.float64, outcomes) for _ in range(3))
        self.picks, self.gains = Column(np.bool_, outcomes), Column(np.bool_, outcomes)

    def extend(self, pairs: Ints, table: OutcomeTable, steps: Steps) -> None:
        """Add the next states, which have so many pairs each."""
        self.pairs.extend(pairs)
        self.action.extend(table.action)
        self.size.extend(table.size)
        self.chance.extend(table.effects["chance"].take(table.effect))
        variance = table.effects["variance"]
        self.noise.extend(np.sqrt(variance).take(table.effect) if variance.any() else np.zeros(len(table.effect), bool))
        for column, more in zip((self.next_state, self.reward, self.picks, self.gains, self.fault), steps):
            column.extend(more)

    def rows(self) -> Rows:
        firsts = offsets(self.pairs.whole), offsets(self.size.whole)
        return Rows(*firsts, self.next_state.whole, self.chance.whole, self.reward.whole, self.ends, 1.0)

    def prune(self, keep: Mask) -> None:
        pairs = np.repeat(keep, self.pairs.whole)
        outcomes = np.repeat(pairs, self.size.whole)
        self.ends, self.states = self.ends[keep], self.states[keep]
        self.pairs.keep(keep)
        for column in (self.action, self.size):
            column.keep(pairs)
        for column in (self.fault, self.chance, self.reward, self.noise, self.picks, self.gains):
            column.keep(outcomes)
        self.next_state.keep(outcomes, np.where(keep, np.cumsum(keep, dtype=np.int32) - 1, -1))
        # An end's doors are only shown, and may lead to states that never arise.
        if len(lost := np.flatnonzero(self.next_state.whole < 0).astype(np.int32)):
            pair = offsets(self.size.whole).searchsorted(lost, "right") - 1
            self.next_state.whole[lost] = offsets(self.pairs.whole).searchsorted(pair, "right") - 1
