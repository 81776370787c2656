"""Modified policy iteration (Puterman and Shin, 1978): each policy is evaluated only as well as the next needs.

Sweeps crawl at the discount's rate where no end is near. This does not, and it skips each action that
cannot have caught up with the best since it was last worked out.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from qldsl.model.rows import Floats, Ints, Rows
from qldsl.solve.equations import Equations
from qldsl.solve.inverses import Inverse, inverses, sweep_and_shift
from qldsl.solve.linear import UNDERFLOW
from qldsl.support.tiers import Flat, Kernel

_ROUNDS = 60
"""A world that needs more is one in which value spreads a step at a time, which sweeps do better."""
_ROUGHLY = 0.03
"""What share of its error is left, while the policy is still changing."""


class ModifiedPolicyIteration:
    """For a discount below 1. It is settled when no state is out by over `precision` of its own size in one step."""

    def __init__(self, rows: Rows, precision: float) -> None:
        self._rows, self._precision = rows, precision
        self._states = np.flatnonzero(~rows.ends)
        widest = rows.over_pairs(np.maximum, np.diff(rows.first_outcome))
        self._equations = Equations(rows, self._states, widest[self._states])
        self._inverses: Iterator[Inverse] = iter(())
        self._inverse: Inverse | None = None
        self._mixes = True
        self._ceiling = rows.expected_reward.copy()
        """No pair's Q is higher."""
        self.values, self.sizes = np.zeros((2, rows.n_states))
        self.chosen = np.full(rows.n_states, -1, np.int32)
        self.is_stable = self.is_settled = False

    def work(self) -> Iterator[int]:
        """Yields the updates of each round."""
        equations, states = self._equations, self._states if self._rows.ends.any() else slice(None)
        values, bar = np.zeros(equations.size), np.where(self._rows.ends, np.inf, -np.inf)
        changed, _ = self._improve(bar, None)
        for _ in range(_ROUNDS):
            before, is_right = values, False
            sizes: Floats | float
            if changed:
                self._take(self.chosen[states])
                sizes = _largest(values) + equations.magnitude.max()
                values, left, _ = self._refined(equations.reward, values, self._precision, sizes, _ROUGHLY)
            else:
                sizes, are_known = self._sizes()
                values, left, is_right = self._refined(equations.reward, values, self._precision, sizes)
                self.sizes[states] = sizes = np.maximum(sizes, np.abs(values))
                if not (is_right and are_known):
                    self.is_stable = True
                    return
            self.values[states], bar[states] = values, left + (2 * self._precision * sizes + UNDERFLOW)
            rise = (values - before).max(initial=0.0 if len(values) < len(bar) else -np.inf)
            changed, updates = self._improve(bar, rise + 1e-14 * (abs(rise) + _largest(values)))
            yield equations.size + updates
            if is_right and not changed:
                self.is_stable = self.is_settled = True
                return

    def _improve(self, bar: Floats, rise: float | None) -> tuple[int, int]:
        rows = self._rows
        world = *rows.links, rows.chance
        own = self.values, bar, self._ceiling, self.chosen
        lift = 0.0 if rise is None else float(rows.discount * rise)
        return _improve(
            rows.n_outcomes, world, rows.expected_reward, rows.discount, rows.leak, own, lift, rise is not None
        )

    def _take(self, pairs: Ints) -> None:
        equations = self._equations.take(pairs)
        self._inverses = chain([sweep_and_shift(equations)] * self._mixes, inverses(equations, _ROUGHLY / 3))
        self._inverse = None

    def _sizes(self) -> tuple[Floats | float, bool]:
        """Where rewards cannot cancel, each value is its own size, and 0 stands for that."""
        reward, magnitude = self._equations.reward, self._equations.magnitude
        if (reward == magnitude).all() or (reward == -magnitude).all():
            return 0.0, True
        return self._refined(magnitude, magnitude, self._rows.leak / 100, 0.0)[::2]

    def _refined(
        self, reward: Floats, values: Floats, precision: float, sizes: Floats | float, share: float = 0.0
    ) -> tuple[Floats, Floats, bool]:
        """Better values, what they leave over, and whether that is within the precision, or `share` of its start."""
        left = self._equations.residual(values, reward)
        errors, enough = [_largest(left)], max(share * np.ptp(left), precision * np.min(sizes))
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, RuntimeError, StopIteration):
            while errors[-1] > enough:
                is_near = errors[-1] <= precision * max(_largest(values), np.max(sizes))
                if is_near and (np.abs(left) <= precision * np.maximum(np.abs(values), sizes) + UNDERFLOW).all():
                    break
                if len(errors) > 5 and not errors[-1] < errors[-5] / 2:
                    if is_near:  # only small states are left, and the large ones' rounding drowns them
                        return values, left, False
                    self._inverse, self._mixes, errors = None, False, errors[-1:]
                self._inverse = self._inverse or next(self._inverses)
                if np.isfinite((correction := self._inverse(left)).sum()):
                    left = self._equations.residual(values := values + correction, reward)
                    errors.append(_largest(left))
                else:
                    self._inverse = None
            return values, left, True
        return values, left, False


def _largest(figures: Floats) -> float:
    return max(figures.max(), -figures.min())


@Kernel
def _improve(
    world: Flat, reward: Flat, discount: float, leak: float, own: Flat, lift: float, has_moved: bool
) -> tuple[int, int]:
    """Give each state its best pair, if that one's Q − V is over the bar. Returns the changes and the updates."""
    first_pair, first_outcome, next_state, chance = world
    values, bar, ceiling, chosen = own
    changed = updates = 0
    for state in range(len(chosen)):
        value, best, taken = values[state], bar[state], chosen[state]
        for pair in range(first_pair[state], first_pair[state + 1]):
            ceiling[pair] += lift
            advantage = ceiling[pair] - value
            if advantage > best and pair != taken:
                if has_moved:
                    rise = 0.0
                    for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
                        rise += chance[outcome] * (values[next_state[outcome]] - value)
                    advantage = reward[pair] - leak * value + discount * rise
                    ceiling[pair] = value + advantage
                    updates += 1
                if advantage > best:
                    best, chosen[state] = advantage, pair
        if chosen[state] != taken:
            changed += 1
            if taken >= 0:
                ceiling[taken] = value + best
    return changed, updates
