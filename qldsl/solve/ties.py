"""From values to a policy: ties, and the rule that breaks them without looping."""

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows
from qldsl.search.reach import UNREACHED, Backward
from qldsl.solve.linear import UNDERFLOW
from qldsl.support.tiers import Flat, Kernel, helper

ROUNDING = 4e-15
"""What a few operations on doubles may lose, as a share of their size."""


def ties(rows: Rows, q: Floats, share: float = 16 * ROUNDING) -> tuple[Floats, Mask]:
    """Each state's best value, and the pairs within this share of it. A NaN is never best."""
    values = rows.over_pairs(np.fmax, q)
    return values, (q >= rows.for_pairs(values - share * np.abs(values) - UNDERFLOW)) & rows.live


def ties_by_size(rows: Rows, q: Floats, sizes: Floats, share: Floats) -> Mask:
    """The pairs that may be best, if each Q may be off by its state's share of the |rewards| that it can expect."""
    tied, (least, most) = np.zeros(rows.n_pairs, bool), rows.reward_range
    largest = max(most, -least) + float(np.fmax.reduce(sizes, initial=0.0))
    world = *rows.links, rows.chance, rows.reward
    _tie(rows.n_pairs + rows.n_outcomes, world, rows.ends, rows.discount, q, sizes, share, largest, tied)
    return tied


def choose(rows: Rows, goals: Mask, tied: Mask, frequency: Floats) -> tuple[Ints, Mask]:
    """One tied pair for each state, or -1; and the states from which tied pairs lead anywhere.

    Count each state's fewest steps over tied pairs to a goal, or failing that to any end; take the pair
    likeliest to lower that count, then the first. `frequency` weighs the outcomes: a learner passes what
    it has sampled, and so uses no step that it has not seen.
    """
    if rows.discount == 1:  # a goal that goes on is no way to finish
        goals = goals & rows.ends
    steps, chosen = _steps(rows, goals, tied, frequency), np.empty(rows.n_states, np.int32)
    _choose(rows.n_outcomes, *rows.links, frequency, tied, steps, chosen)
    return chosen, steps != UNREACHED


def _steps(rows: Rows, goals: Mask, tied: Mask, frequency: Floats) -> Ints:
    if not (goals.any() or rows.ends.any()):
        return np.full(rows.n_states, UNREACHED, np.int32)
    backward = Backward(rows, rows.for_outcomes(tied) & (frequency > 0))
    steps = backward.steps(goals)
    if (rows.ends & ~goals).any() and (aimless := steps == UNREACHED).any():
        to_end = backward.steps(rows.ends)
        # Past every count to a goal, so that a step to a trap never looks like a step closer.
        steps = np.where(aimless & (to_end != UNREACHED), to_end + np.int32(rows.n_states), steps)
    return steps


def finishing(rows: Rows, usable: Mask, preferred: Mask) -> Ints:
    """A policy that takes preferred pairs, and other usable ones where it must in order to finish."""
    chosen, finishes = choose(rows, rows.ends, preferred, rows.chance)
    if rows.discount == 1 and not finishes[rows.over_pairs(np.logical_or, usable)].all():
        return np.where(finishes, chosen, choose(rows, rows.ends, usable, rows.chance)[0])
    return chosen


def as_mask(rows: Rows, chosen: Ints) -> Mask:
    """The chosen pairs."""
    mask = np.zeros(rows.n_pairs, bool)
    mask[chosen[chosen >= 0]] = True
    return mask


@Kernel
def _choose(
    first_pair: Flat, first_outcome: Flat, next_state: Flat, frequency: Flat, tied: Flat, steps: Flat, chosen: Flat
) -> None:
    for state in range(len(chosen)):
        chosen[state], likeliest = -1, -1.0
        for pair in range(first_pair[state], first_pair[state + 1]):
            if tied[pair] and chosen[state] < 0 and steps[state] == UNREACHED:
                chosen[state] = pair
            elif tied[pair] and steps[state] != UNREACHED:
                lowers = total = 0.0
                for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
                    total += frequency[outcome]
                    if steps[next_state[outcome]] < steps[state]:
                        lowers += frequency[outcome]
                share = lowers / total if total else 0.0
                if share > likeliest * (1 + 1e-12):
                    chosen[state], likeliest = pair, share


@helper
def _size(world: Flat, discount: float, sizes: Flat, pair: int) -> float:
    _, first_outcome, next_state, chance, reward = world
    size = 0.0
    for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
        size += chance[outcome] * (abs(reward[outcome]) + discount * sizes[next_state[outcome]])
    return size


@Kernel
def _tie(
    world: Flat, ends: Flat, discount: float, q: Flat, sizes: Flat, share: Flat, largest: float, tied: Flat
) -> None:
    """No size is over `largest`, so that of a pair is needed only where two are within its share of that."""
    first_pair = world[0]
    for state in range(len(ends)):
        if ends[state]:
            continue
        top = surely = -np.inf
        for pair in range(first_pair[state], first_pair[state + 1]):
            if q[pair] > top:
                top = q[pair]
        near, rivals = top - 2 * share[state] * largest - UNDERFLOW, 0
        for pair in range(first_pair[state], first_pair[state + 1]):
            tied[pair] = q[pair] >= near
            rivals += tied[pair]
        if rivals > 1:
            for pair in range(first_pair[state], first_pair[state + 1]):
                if tied[pair]:
                    surely = max(surely, q[pair] - share[state] * _size(world, discount, sizes, pair))
            for pair in range(first_pair[state], first_pair[state + 1]):
                if tied[pair] and q[pair] < surely:
                    tied[pair] = q[pair] + share[state] * _size(world, discount, sizes, pair) + UNDERFLOW >= surely
