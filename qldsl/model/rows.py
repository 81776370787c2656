"""Compressed rows: state → its actions → their outcomes."""

from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def offsets(counts: Ints) -> Ints:
    """Where each row starts, and then where the last ends."""
    firsts = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=firsts[1:])
    return firsts


def runs(firsts: Ints, counts: Ints) -> Ints:
    """The ranges `first, first + 1, …` of the given lengths, end to end."""
    starts = offsets(counts)
    indices = np.repeat((firsts - starts[:-1]).astype(np.int32), counts)
    indices += np.arange(starts[-1], dtype=np.int32)
    return indices


def entries_of(firsts: Ints, rows: Ints) -> Ints:
    """The indices of the entries of some compressed rows."""
    return runs(firsts[rows], firsts[rows + 1] - firsts[rows])


def members(firsts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Which of `rows` each of their entries is in, and those entries."""
    return np.repeat(np.arange(len(rows)), firsts[rows + 1] - firsts[rows]), entries_of(firsts, rows)


def sums(groups: Ints, amounts: Floats, size: int = 0) -> Floats:
    return np.asarray(np.bincount(groups, amounts, size), np.float64)


def unsigned(indices: Ints) -> Ints:
    """Compiled code checks a signed index for wrapping round, on every use."""
    return np.ascontiguousarray(indices, np.int32).view(np.uint32)


def marked(size: int, indices: Ints) -> Mask:
    mask = np.zeros(size, bool)
    mask[indices] = True
    return mask


@dataclass(eq=False, repr=False)
class Rows:
    """A finite decision process. A *pair* is a state and one of its actions.

    Every state has a pair and every pair an outcome; a missing action is absent, never a sentinel.
    Outcomes of one pair may share their next state. The pairs of an end are kept only to be shown.
    """

    first_pair: Ints
    first_outcome: Ints
    next_state: Ints
    chance: Floats
    reward: Floats
    ends: Mask
    discount: float

    @property
    def n_states(self) -> int:
        return len(self.first_pair) - 1

    @property
    def n_pairs(self) -> int:
        return len(self.first_outcome) - 1

    @property
    def n_outcomes(self) -> int:
        return len(self.next_state)

    @property
    def links(self) -> tuple[Ints, Ints, Ints]:
        """`first_pair`, `first_outcome` and `next_state`, as a kernel takes them."""
        return unsigned(self.first_pair), unsigned(self.first_outcome), unsigned(self.next_state)

    def pairs(self, state: int) -> range:
        return range(self.first_pair[state], self.first_pair[state + 1])

    def outcomes(self, pair: int) -> range:
        return range(self.first_outcome[pair], self.first_outcome[pair + 1])

    @cached_property
    def leak(self) -> float:
        """1 − discount, from the decimal that was written: as a double, 0.999999999 leaves only seven digits of it."""
        return float(Context().subtract(1, Decimal(repr(float(self.discount)))))

    @cached_property
    def pair_state(self) -> Ints:
        return self.for_pairs(np.arange(self.n_states, dtype=np.int32))

    @cached_property
    def live(self) -> Mask:
        """The pairs that can be taken: those whose state is no end."""
        return self.for_pairs(~self.ends)

    @cached_property
    def expected_reward(self) -> Floats:
        return self.average(self.reward)

    @cached_property
    def reward_range(self) -> tuple[float, float]:
        return float(self.reward.min()), float(self.reward.max())

    @cached_property
    def has_chance(self) -> bool:
        if self.n_outcomes == self.n_pairs:
            return False
        differs = (self.next_state[1:] != self.next_state[:-1]) | (self.reward[1:] != self.reward[:-1])
        differs[self.first_outcome[1:-1] - 1] = False
        return bool((differs & self.for_outcomes(self.live)[1:]).any())

    def for_pairs(self, by_state: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_state, np.diff(self.first_pair))

    def for_outcomes(self, by_pair: NDArray[Any]) -> NDArray[Any]:
        return by_pair if self.n_outcomes == self.n_pairs else np.repeat(by_pair, np.diff(self.first_outcome))

    def over_pairs(self, reduce: np.ufunc, by_pair: NDArray[Any]) -> NDArray[Any]:
        """One figure for each state, such as `np.fmax` of its Q row."""
        return reduce.reduceat(by_pair, self.first_pair[:-1])

    def over_outcomes(self, reduce: np.ufunc, by_outcome: NDArray[Any]) -> NDArray[Any]:
        if self.n_outcomes == self.n_pairs:
            return by_outcome
        return reduce.reduceat(by_outcome, self.first_outcome[:-1])

    def average(self, by_outcome: Floats) -> Floats:
        return self.over_outcomes(np.add, self.chance * by_outcome)

    def landings(self, pair: int) -> dict[int, tuple[float, float]]:
        """Each next state of a pair once, with its chance and mean reward."""
        merged: dict[int, tuple[float, float]] = {}
        for outcome in self.outcomes(pair):
            state, chance, reward = int(self.next_state[outcome]), self.chance[outcome], self.reward[outcome]
            before, mean = merged.get(state, (0.0, reward))
            merged[state] = float(before + chance), float(mean + (reward - mean) * chance / (before + chance))
        return merged

    def merged(self) -> tuple[Ints, Ints, Floats, Floats]:
        """`landings` for every pair at once: the pair, next state, chance and mean reward of each."""
        pair = self.for_outcomes(np.arange(self.n_pairs, dtype=np.int64))
        _, first, which = np.unique(pair * self.n_states + self.next_state, return_index=True, return_inverse=True)
        chance, reward = sums(which, self.chance), self.reward[first]
        reward = reward + sums(which, self.chance * (self.reward - reward[which])) / chance
        return pair[first].astype(np.intp), self.next_state[first].astype(np.intp), chance, reward
