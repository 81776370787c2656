"""The exact optimum."""

import numpy as np

from qldsl.model.rows import Floats, Mask, Rows
from qldsl.report import Table
from qldsl.search.survey import Survey
from qldsl.solve.linear import DENSE, solve_linear
from qldsl.solve.sweeps import Settling, backup
from qldsl.solve.ties import choose, ties
from qldsl.support.budget import spend

_ROUNDING = 4e-15


def optimal_values(rows: Rows, survey: Survey, tolerance: float) -> Floats:
    """The solution of V(s) = max_a Σ chance × (reward + γ V(next)), to `tolerance` × the largest |V|.

    Sweeps rise from below until every residual is under tolerance × (1 − γ), which bounds the error by
    the tolerance; at discount 1, until only rounding is left. There, only policies that finish for
    certain count, a state with none is NaN, and the answer is the least solution, which is the one that
    a rise from below finds. There is no cap on iterations: where sweeps are slow, the current policy's
    equations are solved outright, which is a step of policy iteration, and the sweeps go on from there.
    """
    values = np.where(rows.ends, 0.0, np.nan)
    states = survey.order
    if not len(states):
        return values
    if rows.n_pairs == rows.n_states and len(states) <= DENSE:
        values[states] = solve_linear(rows, states, states)
        return values
    settling = Settling(rows, survey, max(tolerance * (1 - rows.discount), _ROUNDING))
    values[states], is_bound = _pessimistic(rows, survey, settling)
    sweeps = 30 if len(states) <= DENSE else 150
    while True:
        settling.restart(values)
        is_settled = settling.settle(sweeps)
        settling.read_into(values)
        if is_settled:
            return values + 0.0
        greedy = _policy_values(rows, survey, ties(rows, backup(rows, values), _ROUNDING)[1])
        values[states] = np.maximum(values[states], greedy) if is_bound else greedy
        is_bound, sweeps = True, sweeps + sweeps // 4


def table_of(rows: Rows, goals: Mask, q: Floats, tolerance: float) -> Table:
    """The table that these Q values give, with ties broken by the world's true chances."""
    values, best = ties(rows, q, tolerance)
    return Table(q, values, best, choose(rows, goals, best, rows.chance)[0], np.zeros(rows.n_states, bool))


def iterate(rows: Rows, rounds: int) -> Floats:
    """Q after so many rounds of plain, synchronous value iteration from zero."""
    q, values = np.zeros(rows.n_pairs), np.zeros(rows.n_states)
    for _ in range(rounds):
        spend(20_000)  # a round costs this much however small the world
        q = backup(rows, values)
        values, before = rows.over_pairs(np.maximum, q), values
        if (values == before).all():
            break
    return q


def _pessimistic(rows: Rows, survey: Survey, settling: Settling) -> tuple[Floats | float, bool]:
    """Values to start from, and whether they are certainly no higher than the optimum."""
    if rows.discount < 1:
        return settling.least_best / (1 - rows.discount), True
    usable = rows.for_outcomes(survey.usable)
    going_on = usable & ~rows.ends[rows.next_state]
    worst = rows.reward.min(where=usable, initial=0.0)
    if rows.reward.min(where=going_on, initial=0.0) == 0:
        return worst, True
    if rows.reward.max(where=going_on, initial=-1.0) < 0:  # every loop costs, so any start will do
        return 10 * worst * (1 + int(survey.depth[-1])), False
    return _policy_values(rows, survey, survey.usable), True


def _policy_values(rows: Rows, survey: Survey, preferred: Mask) -> Floats:
    """The values of a policy that takes preferred pairs, and others where it must in order to finish."""
    chosen, finishes = choose(rows, rows.ends, preferred, rows.chance)
    if rows.discount == 1 and not finishes[survey.order].all():
        chosen = np.where(finishes, chosen, choose(rows, rows.ends, survey.usable, rows.chance)[0])
    return solve_linear(rows, survey.order, chosen[survey.order])
