"""At discount 1, a loop that can be kept up for ever and pays more than 0 on average.

The search is policy iteration on the world in which one may stop anywhere. From a policy that stops, a
strict improvement can only close a loop if that loop gains.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qldsl.model.rows import Ints, Mask, Rows
from qldsl.search.loops import closed_loops, staying_pairs
from qldsl.search.reach import UNREACHED, Backward
from qldsl.search.survey import Survey
from qldsl.solve.linear import evaluate_policy
from qldsl.solve.policy_iteration import policy_iteration
from qldsl.solve.sweeps import Sweeps, backup
from qldsl.solve.ties import ROUNDING, as_mask, choose, ties

_SWEEPS = 100


def gaining_loop(rows: Rows) -> Ints:
    """Its pairs, or none."""
    return next((loop for loop in _suspects(rows) if _gains(rows, loop)), np.zeros(0, np.int32))


def _suspects(rows: Rows) -> Iterator[Ints]:
    if rows.reward_range[1] <= 0:
        return
    inner = rows.live & ~rows.over_outcomes(np.logical_or, rows.ends[rows.next_state])
    if not (inner & (rows.expected_reward > 0)).any():
        return
    inner = staying_pairs(rows, inner)[0]
    chosen, stops = _swept_policy(rows, inner)
    yield from closed_loops(rows, as_mask(rows, chosen))
    for each in policy_iteration(rows, inner, np.where(stops, chosen, -1)):
        yield from each.loops


def _swept_policy(rows: Rows, inner: Mask) -> tuple[Ints, Mask]:
    """A head start, and where it can stop. By itself, policy iteration would spread a reward one step a round."""
    paying = rows.over_pairs(np.logical_or, inner & (rows.expected_reward > 0))
    steps, order = Backward.over(rows, inner).search(paying)
    values, hopeful = np.zeros(rows.n_states), steps != UNREACHED
    if len(order):
        sweeps = Sweeps(rows, Survey(inner, hopeful, order, steps[order], hopeful, hopeful), ROUNDING, may_stop=True)
        for _ in sweeps.settle(values, _SWEEPS):
            pass
        sweeps.read_into(values)
    stopping = replace(rows, ends=values <= 0)
    best = ties(stopping, np.where(inner, backup(rows, values), np.nan))[1]
    return choose(stopping, stopping.ends, best, rows.chance)


def _gains(rows: Rows, loop: Ints) -> bool:
    """Whether a turn of the loop pays more than the rounding of its own rewards could explain."""
    first, rest = loop[0], loop[1:]
    values, _, sizes = evaluate_policy(rows, rows.pair_state[rest], rest)
    own = slice(*rows.first_outcome[first : first + 2])
    chance, reward, landing = rows.chance[own], rows.reward[own], rows.next_state[own]
    return bool(chance @ (reward + values[landing]) > ROUNDING * chance @ (np.abs(reward) + sizes[landing]))
