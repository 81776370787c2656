"""A policy's values, success and steps: each is the exact value of a world with one action a state."""

from dataclasses import replace

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows, offsets, runs
from qldsl.report import Table
from qldsl.search.reach import leads_to, reachable
from qldsl.search.survey import survey
from qldsl.solve.exact import Solver
from qldsl.solve.inverses import DENSE
from qldsl.solve.linear import evaluate_policy
from qldsl.solve.optimum import Optimum
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import choose, ties


def normalised(rows: Rows, weights: Floats | Mask) -> Floats:
    """Each pair's chance, in proportion to its weight. A mask splits each state's choice evenly."""
    totals = rows.over_pairs(np.add, weights.astype(float))
    return weights / rows.for_pairs(np.where(totals > 0, totals, 1))


def policy_table(optimum: Optimum, weights: Floats | Mask, values: Floats | None = None) -> Table:
    """A policy with its own exact values, which are worked out unless they are given."""
    model = optimum.model
    chances = normalised(model, weights)
    if values is None:
        values = Chain(model, model.goals, chances, np.arange(model.n_states)).values()
    unknown = optimum.survey.valued & ~model.over_pairs(np.logical_or, chances > 0)
    chosen = choose(model, model.goals, ties(model, chances)[1] & (chances > 0), model.chance)[0]
    return Table(backup(model, values), np.where(unknown, np.nan, values), chances > 0, chosen, unknown, chances)


class Chain:
    """The states that a policy reaches from `sources`, with each state's weighted pairs merged into one.

    Where there is no policy, the agent is taken to be stuck, on the world's lowest reward.
    """

    def __init__(self, rows: Rows, goals: Mask, weights: Floats, sources: Ints) -> None:
        taken = (weights > 0) & rows.live
        reached = reachable(rows, sources, taken)
        self.states = np.flatnonzero(reached)
        number = np.cumsum(reached, dtype=np.int32) - 1
        self.sources, self.goals = number[sources], goals[reached]
        idle = reached & ~rows.over_pairs(np.logical_or, taken)
        taken &= rows.for_pairs(reached)
        taken[rows.first_pair[:-1][idle]] = True
        pairs = np.flatnonzero(taken)
        owners = rows.pair_state[pairs]
        counts = np.where(idle[owners], 1, rows.first_outcome[pairs + 1] - rows.first_outcome[pairs])
        outcomes = runs(rows.first_outcome[pairs], counts)
        first_outcome = offsets(np.bincount(number[owners], counts).astype(np.int32))
        next_state, reward = number[rows.next_state[outcomes]], rows.reward[outcomes]
        chance = rows.chance[outcomes] * np.repeat(weights[pairs], counts)
        stuck = first_outcome[number[idle]]
        next_state[stuck], chance[stuck] = number[idle], 1.0
        if (idle & ~rows.ends).any():
            reward[stuck] = rows.expected_reward.min(initial=0.0)
        first_pair = np.arange(len(self.states) + 1, dtype=np.int32)
        self.rows = Rows(first_pair, first_outcome, next_state, chance, reward, rows.ends[reached], rows.discount)

    def values(self) -> Floats:
        """At the sources. At discount 1, NaN where the policy may never finish."""
        return self._solve(self.rows)

    def steps(self) -> Floats:
        """The mean steps until a goal or the end; NaN if that may never come."""
        costs = np.full(self.rows.n_outcomes, -1.0)
        return 0.0 - self._solve(replace(self.rows, reward=costs, ends=self.rows.ends | self.goals, discount=1.0))

    def success(self) -> Floats:
        """The chance of reaching a goal."""
        rows = self.rows
        hopeless = ~leads_to(rows, self.goals, rows.live)
        if not hopeless.any():
            return np.ones(len(self.sources))
        arrivals = self.goals[rows.next_state].astype(float)
        chance = self._solve(replace(rows, reward=arrivals, ends=hopeless | self.goals, discount=1.0))
        return np.where(self.goals[self.sources], 1.0, np.clip(chance, 0, 1))

    def _solve(self, rows: Rows) -> Floats:
        if rows.discount < 1 and rows.n_states <= DENSE:  # nothing to survey, and `compare` does this for every run
            live = np.flatnonzero(~rows.ends)
            return evaluate_policy(rows, live, live).values[self.sources]
        found = survey(rows, self.goals)
        if len(found.order) > DENSE:
            return Solver(rows, found).finish().values[self.sources] + 0.0
        values = evaluate_policy(rows, found.order, found.order).values
        return np.where(found.valued | rows.ends, values, np.nan)[self.sources]
