"""Which states lead where, and in how few steps."""

import numpy as np

from qldsl.model.rows import Ints, Mask, Rows, unsigned
from qldsl.support.tiers import Flat, Kernel

UNREACHED = np.iinfo(np.int32).max


def reachable(rows: Rows, sources: Ints, pairs: Mask) -> Mask:
    """The states that can be reached from `sources` by taking only `pairs`."""
    seen = np.zeros(rows.n_states, bool)
    seen[sources] = True
    first = np.flatnonzero(seen)
    queue = np.empty(rows.n_states, np.int32)
    queue[: len(first)] = first
    _spread(rows.n_outcomes, *rows.links, pairs, seen, queue, len(first))
    return seen


class Backward:
    """Searches against the direction of the chosen outcomes."""

    def __init__(self, rows: Rows, outcomes: Mask) -> None:
        self.rows = rows
        self._first = np.zeros(rows.n_states + 2, np.uint32)
        self._pairs = np.empty(np.count_nonzero(outcomes), np.uint32)
        world = unsigned(rows.first_outcome), unsigned(rows.next_state)
        _invert(2 * rows.n_outcomes, *world, outcomes, self._first, self._pairs)

    @classmethod
    def over(cls, rows: Rows, pairs: Mask) -> "Backward":
        return cls(rows, rows.for_outcomes(pairs))

    def search(self, targets: Mask, pairs: Mask | None = None) -> tuple[Ints, Ints]:
        """Each state's fewest steps to a target, or UNREACHED; and those that reach one, nearest first."""
        rows = self.rows
        steps = np.where(targets, np.int32(0), np.int32(UNREACHED))
        first = np.flatnonzero(targets)
        queue = np.empty(rows.n_states, np.int32)
        queue[: len(first)] = first
        allowed = rows.live if pairs is None else pairs
        work = len(self._pairs) + rows.n_states
        found = _count(
            work, self._first, self._pairs, unsigned(rows.pair_state), allowed, steps, unsigned(queue), len(first)
        )
        return steps, queue[:found]

    def steps(self, targets: Mask) -> Ints:
        return self.search(targets)[0]

    def certain(self) -> Mask:
        """The pairs after which some policy ends the episode for certain. This must be over all live pairs."""
        rows = self.rows
        usable, doomed = rows.live.copy(), np.zeros(rows.n_states, bool)
        queue = np.empty(rows.n_states, np.int32)
        while len(lost := np.flatnonzero((self.search(rows.ends, usable)[0] == UNREACHED) & ~doomed)):
            leaves = rows.over_outcomes(np.logical_or, rows.next_state != rows.for_outcomes(rows.pair_state))
            ways_out = rows.over_pairs(np.add, (usable & leaves).astype(np.int32)).astype(np.int32)
            doomed[lost] = True
            queue[: len(lost)] = lost
            arrays = self._first, self._pairs, rows.pair_state
            _doom(len(self._pairs), *arrays, usable, ways_out, doomed, queue, len(lost))
        return usable & rows.for_pairs(~doomed)


def leads_to(rows: Rows, targets: Mask, pairs: Mask) -> Mask:
    """The states from which `pairs` can reach a target."""
    return Backward.over(rows, pairs).steps(targets) != UNREACHED


@Kernel
def _spread(
    first_pair: Flat, first_outcome: Flat, next_state: Flat, pairs: Flat, seen: Flat, queue: Flat, tail: int
) -> None:
    head = 0
    while head < tail:
        state = queue[head]
        head += 1
        for pair in range(first_pair[state], first_pair[state + 1]):
            if pairs[pair]:
                for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
                    landing = next_state[outcome]
                    if not seen[landing]:
                        seen[landing] = True
                        queue[tail] = landing
                        tail += 1


@Kernel
def _invert(first_outcome: Flat, next_state: Flat, outcomes: Flat, first: Flat, pairs: Flat) -> None:
    """A counting sort: afterwards pairs[first[s]:first[s + 1]] are the pairs that can land on s."""
    for outcome in range(len(next_state)):
        if outcomes[outcome]:
            first[next_state[outcome] + 2] += 1
    for state in range(2, len(first)):
        first[state] += first[state - 1]
    for pair in range(len(first_outcome) - 1):
        for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
            if outcomes[outcome]:
                slot = next_state[outcome] + 1
                pairs[first[slot]] = pair
                first[slot] += 1


@Kernel
def _count(first: Flat, pairs: Flat, pair_state: Flat, allowed: Flat, steps: Flat, queue: Flat, tail: int) -> int:
    head = 0
    while head < tail:
        state = queue[head]
        head += 1
        further = steps[state] + 1
        for index in range(first[state], first[state + 1]):
            before = pair_state[pairs[index]]
            if steps[before] == UNREACHED and allowed[pairs[index]]:
                steps[before] = further
                queue[tail] = before
                tail += 1
    return tail


@Kernel
def _doom(
    first: Flat, pairs: Flat, pair_state: Flat, usable: Flat, ways_out: Flat, doomed: Flat, queue: Flat, tail: int
) -> None:
    """Strike out each pair that risks a doomed state, and doom each state left with no way out."""
    head = 0
    while head < tail:
        state = queue[head]
        head += 1
        for index in range(first[state], first[state + 1]):
            pair = pairs[index]
            before = pair_state[pair]
            if usable[pair] and not doomed[before]:
                usable[pair] = False
                ways_out[before] -= 1
                if ways_out[before] == 0:
                    doomed[before] = True
                    queue[tail] = before
                    tail += 1
