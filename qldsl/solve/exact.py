"""The exact optimum: V(s) = max_a Σ chance × (reward + γ V(next)), each state right on its own scale.

Sweeps rise from below until only rounding is left. Where they are slow, or where what rounding hides
could add up over a long episode, policy iteration takes over. At discount 1 only policies that finish
for certain count, a state with none is NaN, and the answer is the least solution.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows
from qldsl.report import Table
from qldsl.search.survey import Survey
from qldsl.settings import TOLERANCE
from qldsl.solve.linear import DENSE, UNDERFLOW, evaluate_policy
from qldsl.solve.policy_iteration import Round, advantages, policy_iteration
from qldsl.solve.sweeps import Sweeps, backup
from qldsl.solve.ties import ROUNDING, as_mask, choose, finishing, ties, ties_within

_LONG = 1e4
"""Over more steps than this, errors of a few roundings each could add up to the tolerance."""


class Solver:
    """`work()` solves a slice at a time, so that batch Q-learning can be watched, and stopped."""

    def __init__(self, rows: Rows, survey: Survey, tolerance: float = TOLERANCE) -> None:
        self.rows, self.survey = rows, survey
        self._slack = tolerance if tolerance > TOLERANCE else 0.0
        self._values = np.where(rows.ends, 0.0, np.nan)
        self._sweeps: Sweeps | None = None
        self._last_round: Round | None = None
        self.updates = 0
        """How often an entry was worked out from those after it."""

    @property
    def values(self) -> Floats:
        """As they stand. NaN where there is none yet."""
        return self._sweeps.read_into(self._values) if self._sweeps else self._values

    def finish(self) -> "Solver":
        for _ in self.work():
            pass
        return self

    def work(self) -> Iterator[None]:
        rows, states = self.rows, self.survey.order
        if not len(states):
            return
        self._sweeps = sweeps = Sweeps(rows, self.survey, max(self._slack * rows.leak, ROUNDING / 4))
        self._values[states], is_bound = self._pessimistic(sweeps)
        tried: Ints
        allowed, tried = 30 if len(states) <= DENSE else 150, np.zeros(0, np.int32)
        while True:
            for updates in sweeps.settle(self._values, allowed):
                self.updates += updates
                yield
            values = self.values
            if sweeps.is_settled and self._can_trust_sweeps(needed_help=bool(len(tried))):
                self._sweeps = None
                return
            chosen = finishing(rows, self.survey.usable, ties(rows, backup(rows, values), ROUNDING)[1])
            if sweeps.is_settled or np.array_equal(chosen, tried) or allowed > 3000:
                break
            greedy = evaluate_policy(rows, states, chosen[states]).values[states]
            values[states] = np.maximum(values[states], greedy) if is_bound else greedy
            is_bound, allowed, tried = True, allowed + allowed // 4, chosen
        self._sweeps = None
        del sweeps
        for each in policy_iteration(rows, self.survey.usable, chosen):
            self._last_round = each
            self._values[states] = each.evaluation.values[states]
            self.updates += int(np.count_nonzero(self.survey.usable))
            yield

    def table(self, goals: Mask) -> tuple[Table, Floats]:
        """The solution, and each state's size: the |rewards| that its policy can expect."""
        rows, survey, values = self.rows, self.survey, self.values + 0.0
        q = backup(rows, values)
        magnitudes = replace(rows, reward=np.abs(rows.reward)) if rows.reward.min() < 0 < rows.reward.max() else None
        sizes = np.abs(values) if magnitudes is None else self._sizes(magnitudes, q)
        share = np.zeros(rows.n_states)
        share[survey.order] = np.maximum(ROUNDING * (1 + np.sqrt(survey.depth)), 10 * self._slack)
        best = ties_within(
            rows, q, rows.for_pairs(share / 2) * (np.abs(q) if magnitudes is None else backup(magnitudes, sizes))
        )
        chosen = choose(rows, goals, best, rows.chance)[0]
        if self._last_round and not self._slack:
            best, chosen = self._without_costly_ties(self._last_round, goals, best, chosen)
        return Table(q, values, best, chosen, np.zeros(rows.n_states, bool)), sizes

    def _pessimistic(self, sweeps: Sweeps) -> tuple[Floats | float, bool]:
        """Values to start from, and whether they are certainly no higher than the optimum."""
        rows, survey = self.rows, self.survey
        if rows.discount < 1:
            return sweeps.least_best / rows.leak, True
        usable = rows.for_outcomes(survey.usable)
        going_on = usable & ~rows.ends[rows.next_state]
        worst = rows.reward.min(where=usable, initial=0.0)
        if rows.reward.min(where=going_on, initial=0.0) == 0:
            return worst, True
        if rows.reward.max(where=going_on, initial=-1.0) < 0:  # every loop costs, so any start will do
            return 10 * worst * (1 + int(survey.depth[-1])), False
        chosen = finishing(rows, survey.usable, survey.usable)[survey.order]
        return evaluate_policy(rows, survey.order, chosen).values[survey.order], True

    def _can_trust_sweeps(self, needed_help: bool) -> bool:
        """Whether episodes are short. A large world that sweeps settle by themselves has shown that they are."""
        rows = self.rows
        if rows.discount <= 1 - 1 / _LONG:
            return True
        if rows.discount == 1 and not rows.has_chance:  # exact, unless a loop's rewards cancel and its rounding gains
            return rows.n_states > DENSE or rows.reward.max(where=~rows.ends[rows.next_state], initial=0.0) == 0
        return rows.n_states > DENSE and not needed_help and rows.chance.min() * _LONG >= 1

    def _sizes(self, magnitudes: Rows, q: Floats) -> Floats:
        """Where rewards have both signs, and so may cancel. A few sweeps give all the digits that a scale needs."""
        if self._last_round:
            return self._last_round.evaluation.sizes
        greedy = as_mask(self.rows, finishing(self.rows, self.survey.usable, ties(self.rows, q, ROUNDING)[1]))
        sweeps = Sweeps(magnitudes, self.survey._replace(usable=greedy), 1e-4)
        sizes = np.abs(self._values)
        for _ in sweeps.settle(sizes, 100):
            pass
        return np.fmax(sweeps.read_into(sizes), np.abs(self._values))

    def _without_costly_ties(self, last: Round, goals: Mask, best: Mask, chosen: Ints) -> tuple[Mask, Ints]:
        """A difference as small as rounding is no tie if the policy that the tie rule picks would earn less."""
        rows, states, (values, _, sizes) = self.rows, self.survey.order, last.evaluation
        best = best | as_mask(rows, last.chosen)
        if (chosen == last.chosen).all():
            return best, chosen
        chosen = choose(rows, goals, best, rows.chance)[0]
        earned = evaluate_policy(rows, states, chosen[states]).values
        if (short := earned < values - TOLERANCE / 10 * sizes - UNDERFLOW).any():
            advantage, rounding = advantages(rows, last.evaluation)
            best &= (advantage >= -rounding) | rows.for_pairs(~short) | as_mask(rows, last.chosen)
            chosen = np.where(short, last.chosen, chosen)
        return best, chosen
