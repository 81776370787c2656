"""A policy's linear equations, written in differences: r − leak × V(s) + Σ weight × (V(next) − V(s)) = 0.

No chance is then taken from 1, so a tiny chance of leaving keeps all its digits.
"""

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows, offsets, sums, unsigned
from qldsl.support.tiers import Flat, Kernel, word


class Equations:
    """One for each of `states`, in compressed rows. All other states are worth 0.

    A row has `room` for so many outcomes, so that a change of policy rewrites only its own rows. What is
    left over leads back to the row's own state, which in differences is nothing.
    """

    def __init__(self, rows: Rows, states: Ints, room: Ints) -> None:
        self._rows, self.size = rows, len(states)
        self._number = np.full(rows.n_states, -1, np.int32)
        self._number[states] = np.arange(self.size, dtype=np.int32)
        self._taken = np.full(self.size, -1, np.int32)
        self.first = unsigned(offsets(room))
        self.target, self.weight = np.empty(self.first[-1], np.uint32), np.empty(self.first[-1])
        self.leak, self.reward, self.magnitude = np.empty((3, self.size))
        self.work = len(self.target) + self.size

    def take(self, pairs: Ints) -> "Equations":
        rows = self._rows
        world = unsigned(rows.first_outcome), unsigned(rows.next_state), rows.chance, rows.reward
        own = self.first, self.target, self.weight, self.leak, self.reward, self.magnitude
        _take(2 * self.work, world, rows.discount, rows.leak, self._number, pairs.astype(np.int32), self._taken, own)
        return self

    def residual(self, values: Floats, reward: Floats) -> Floats:
        left = np.empty(self.size)
        _residual(self.work, self.first, self.target, self.weight, self.leak, reward, values, left)
        return left

    def edges(self) -> tuple[Ints, Ints, Floats]:
        """The source, target and weight of each step to another state."""
        source = np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.first).astype(np.intp))
        target = self.target.view(np.int32)
        moves: Mask = source != target
        return source[moves], target[moves], self.weight[moves]

    def diagonal(self) -> Floats:
        source, _, weight = self.edges()
        return self.leak + sums(source, weight, self.size)


@Kernel
def _take(world: Flat, discount: float, least_leak: float, number: Flat, pairs: Flat, taken: Flat, own: Flat) -> None:
    first_outcome, next_state, chance, reward = world
    first, target, weight, leak, mean, magnitude = own
    for here in range(len(pairs)):
        if pairs[here] == taken[here]:
            continue
        taken[here] = pair = pairs[here]
        slot = word(first[here])
        paid = size = ending = 0.0
        for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
            paid += chance[outcome] * reward[outcome]
            size += chance[outcome] * abs(reward[outcome])
            landing = number[next_state[outcome]]
            if landing < 0:
                ending += chance[outcome]
            else:
                target[slot], weight[slot] = landing, discount * chance[outcome]
                slot += word(1)
        for spare in range(slot, word(first[here + 1])):
            target[spare], weight[spare] = here, 0.0
        leak[here], mean[here], magnitude[here] = least_leak + discount * ending, paid, size


@Kernel
def _residual(first: Flat, target: Flat, weight: Flat, leak: Flat, reward: Flat, values: Flat, left: Flat) -> None:
    for here in range(len(left)):
        value, rise = values[here], 0.0
        for slot in range(first[here], first[here + 1]):
            rise += weight[slot] * (values[target[slot]] - value)
        left[here] = reward[here] - leak[here] * value + rise
