"""Gauss-Seidel value iteration over states renumbered goal outward.

A front moves out from the goal, a step for each pass. Behind it, only blocks of states whose successors
have moved are swept again. So the work follows the value as it spreads, and stays in the cache.
"""

from collections.abc import Iterator

import numpy as np

from qldsl.model.rows import Floats, Rows, unsigned
from qldsl.search.survey import Survey
from qldsl.solve.linear import UNDERFLOW
from qldsl.support.tiers import Flat, Kernel, word

_BLOCK = 16
_SLICE = 20_000_000
"""Outcomes between returns to Python, which is where Ctrl-C is heard."""


class Sweeps:
    """Sweeps until no state moves by more than `precision` of its own value. If it `may_stop`, none is below 0."""

    def __init__(self, rows: Rows, survey: Survey, precision: float, may_stop: bool = False) -> None:
        self._floor = 0.0 if may_stop else -np.inf
        self._order = survey.order
        self._precision = precision
        size = len(survey.order)
        number = np.full(rows.n_states, size, np.uint32)  # every end shares one last slot, worth 0
        number[survey.order] = np.arange(size)
        first_pair, first_outcome = np.zeros(size + 1, np.uint32), np.zeros(rows.n_pairs + 1, np.uint32)
        successor, weight, gain = (
            np.empty(rows.n_outcomes, np.uint32),
            np.empty(rows.n_outcomes),
            np.empty(rows.n_pairs),
        )
        self._rows = first_pair, first_outcome, successor, weight, gain
        original = *rows.links, rows.chance, rows.reward
        self._sweep_work = rows.n_outcomes + rows.n_pairs
        given = original, rows.discount, rows.leak, survey.usable, number, self._rows
        outcomes_before = np.zeros(size + 1, np.uint32)
        _renumber(self._sweep_work, *given, outcomes_before, False)
        np.cumsum(first_pair, out=first_pair)
        np.cumsum(outcomes_before, out=outcomes_before)
        self.least_best = _renumber(self._sweep_work, *given, outcomes_before, True)
        blocks = -(-size // _BLOCK)
        first, stamp = np.zeros(blocks + 2, np.uint32), np.full(blocks, -1, np.int32)
        _link_blocks(rows.n_outcomes, self._rows, first, stamp[:0], stamp)
        readers = np.empty(first[-1], np.int32)
        _link_blocks(rows.n_outcomes, self._rows, first, readers, np.full(blocks, -1, np.int32))
        self._links = first, readers, np.ascontiguousarray(survey.depth[::_BLOCK])
        self._values = np.zeros(size + 1)
        self._dirty, self._drift = np.ones(blocks, bool), np.zeros(blocks)
        self._front = 0

    @property
    def is_settled(self) -> bool:
        return not self._dirty.any()

    def read_into(self, values: Floats) -> Floats:
        """`values`, with those of the states swept; NaN for those that the front has not come to."""
        values[self._order] = self._values[:-1]
        values[self._order[self._front * _BLOCK :]] = np.nan
        return values

    def settle(self, values: Floats, sweeps: int) -> Iterator[int]:
        """From these values, work for at most about so many whole sweeps. Yields the updates of each slice."""
        self._values[:-1] = values[self._order]
        self._dirty[:] = True
        state, done = (self._values, self._dirty, self._drift), 0
        while (done < sweeps * self._sweep_work or self._front < len(self._dirty)) and not self.is_settled:
            work = min(1 + done // 3, max(_SLICE, self._sweep_work))
            self._front, updates, spent = _settle(
                work, self._rows, self._links, state, self._precision, self._floor, self._front, work
            )
            done += spent
            yield updates


def backup(rows: Rows, values: Floats) -> Floats:
    """Q(s, a) = Σ chance × (reward + γ × V(next)), and 0 at an end."""
    q = np.empty(rows.n_pairs)
    arrays = unsigned(rows.first_outcome), unsigned(rows.next_state), rows.chance, rows.reward
    _backup(rows.n_outcomes, *arrays, rows.live, rows.discount, values, q)
    return q


@Kernel
def _settle(
    rows: Flat, links: Flat, state: Flat, precision: float, floor: float, front: int, work: int
) -> tuple[int, int, int]:
    first_pair, first_outcome, successor, weight, gain = rows
    first_reader, readers, depth = links
    values, dirty, drift = state
    size, blocks, lowest = len(values) - 1, len(dirty), 0
    updates = spent = 0
    while lowest < blocks and spent < work:
        if front < blocks:
            reach = depth[front]
            while front < blocks and depth[front] == reach:
                front += 1
        start, lowest = lowest, front
        spent += 1 + (front - start) // 8
        for block in range(start, front):
            if not dirty[block]:
                continue
            dirty[block] = False
            begin, end = word(block * _BLOCK), word(min(block * _BLOCK + _BLOCK, size))
            moved = 0.0
            for here in range(begin, end):
                best = floor
                for pair in range(first_pair[here], first_pair[word(here + 1)]):
                    value = gain[pair]
                    for outcome in range(first_outcome[pair], first_outcome[word(pair + 1)]):
                        value += weight[outcome] * values[successor[outcome]]
                    best = max(best, value)
                moved = max(moved, abs(best - values[here]) / (abs(best) + UNDERFLOW / precision))
                values[here] = best
            updates += int(first_pair[end]) - int(first_pair[begin])
            spent += _BLOCK + int(first_outcome[first_pair[end]]) - int(first_outcome[first_pair[begin]])
            drift[block] += moved
            if drift[block] > precision:
                drift[block] = 0.0
                for index in range(first_reader[block], first_reader[block + 1]):
                    dirty[readers[index]] = True
                    lowest = min(lowest, readers[index])
    return front, updates, spent


@Kernel
def _renumber(
    original: Flat,
    discount: float,
    leak: float,
    usable: Flat,
    number: Flat,
    rows: Flat,
    outcomes_before: Flat,
    is_counted: bool,
) -> float:
    """Copy the usable rows to their new places, with each self-loop solved: Q = (r + γ Σ p V) / (1 − γ p_self).

    A self-loop keeps its slot, at weight 0, since the processor runs rows of one length faster.
    The first call only counts each state's pairs and outcomes. The second returns the least of the states'
    best rewards. Both read in the old order, since scattered writes are quicker than scattered reads.
    """
    old_pair, old_outcome, next_state, chance, reward = original
    first_pair, first_outcome, successor, weight, gain = rows
    least_best = 0.0
    for state in range(len(number)):
        here, best = number[state], -np.inf
        if here == len(first_pair) - 1:
            continue
        pairs, outcomes = (word(first_pair[here]), word(outcomes_before[here])) if is_counted else (word(0), word(0))
        for pair in range(old_pair[state], old_pair[state + 1]):
            if not usable[pair]:
                continue
            begin, end = old_outcome[pair], old_outcome[word(pair + 1)]
            if is_counted:
                reward_now = leaving = 0.0
                for outcome in range(begin, end):
                    reward_now += chance[outcome] * reward[outcome]
                    leaving += chance[outcome] if next_state[outcome] != state else 0.0
                kept, slot = leak + discount * leaving, outcomes
                paid = reward_now / kept if kept else -np.inf  # staying for ever, undiscounted, is no way to finish
                for outcome in range(begin, end):
                    share = discount * chance[outcome] / kept if next_state[outcome] != state else 0.0
                    successor[slot], weight[slot] = number[next_state[outcome]], share
                    slot += word(1)
                gain[pairs], first_outcome[word(pairs + word(1))], best = paid, slot, max(best, reward_now)
            pairs, outcomes = pairs + word(1), outcomes + word(end - begin)
        if is_counted:
            least_best = min(least_best, best)
        else:
            first_pair[here + 1], outcomes_before[here + 1] = pairs, outcomes
    return least_best


@Kernel
def _link_blocks(rows: Flat, first: Flat, readers: Flat, stamp: Flat) -> None:
    """List the blocks that read each block. With no room in `readers`, only count them."""
    first_pair, first_outcome, successor, _, _ = rows
    size = len(first_pair) - 1
    for reader in range(len(stamp)):
        begin, end = reader * _BLOCK, min(reader * _BLOCK + _BLOCK, size)
        for outcome in range(first_outcome[first_pair[begin]], first_outcome[first_pair[end]]):
            block = successor[outcome] // _BLOCK
            if successor[outcome] < size and stamp[block] != reader:
                stamp[block] = reader
                if len(readers):
                    readers[first[block + 1]] = reader
                    first[block + 1] += 1
                else:
                    first[block + 2] += 1
    if not len(readers):
        for block in range(2, len(first)):
            first[block] += first[block - 1]


@Kernel
def _backup(
    first_outcome: Flat,
    next_state: Flat,
    chance: Flat,
    reward: Flat,
    live: Flat,
    discount: float,
    values: Flat,
    q: Flat,
) -> None:
    for pair in range(len(q)):
        total = 0.0
        if live[pair]:
            for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
                total += chance[outcome] * (reward[outcome] + discount * values[next_state[outcome]])
        q[pair] = total
