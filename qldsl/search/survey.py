"""What a world allows, before any reward is looked at."""

from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Ints, Mask, Rows
from qldsl.search.reach import UNREACHED, Backward

_FEW = 0.02
"""The share of states, such as a map's walled-in cells, whose order is not worth a search."""


class Survey(NamedTuple):
    usable: Mask
    """The pairs that have a value: the live ones, less, at discount 1, those that risk never finishing."""
    valued: Mask
    """The states that have such a pair."""
    order: Ints
    """Those states, goal outward."""
    depth: Ints
    """How far out each state of `order` is. It never falls."""
    reaches_goal: Mask
    reaches_end: Mask


def survey(rows: Rows, goals: Mask) -> Survey:
    backward = Backward.over(rows, rows.live)
    to_goal, nearest = backward.search(goals)
    to_end, nearest_end = (to_goal, nearest) if (goals == rows.ends).all() else backward.search(rows.ends)
    reaches_end = to_end != UNREACHED
    usable = backward.certain() if rows.discount == 1 and not reaches_end.all() else rows.live
    valued = rows.over_pairs(np.logical_or, usable)

    waves = [(to_goal, nearest), (to_end, nearest_end)]
    if (aimless := valued & ~reaches_end & (to_goal == UNREACHED)).any():
        if np.count_nonzero(aimless) > _FEW * rows.n_states:  # with no end, value spreads from the best reward
            reward = rows.over_pairs(np.maximum, rows.expected_reward)
            waves.append(backward.search(aimless & (reward == reward[aimless].max())))
        waves.append((np.zeros(rows.n_states, np.int32), np.arange(rows.n_states, dtype=np.int32)))
    waiting, order, depth, deepest = valued.copy(), [], [], 0
    for steps, states in waves:
        states = states[waiting[states]]
        waiting[states] = False
        order.append(states)
        depth.append(steps[states] + np.int32(deepest))
        deepest = int(depth[-1].max(initial=deepest))
    return Survey(usable, valued, np.concatenate(order), np.concatenate(depth), to_goal != UNREACHED, reaches_end)
