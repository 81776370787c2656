"""The exact optimum: V(s) = max_a Σ chance × (reward + γ V(next)), each state right on its own scale.

Sweeps, or modified policy iteration, go on until only rounding is left. Where they are slow, or where
what rounding hides could add up over a long episode, exact policy iteration takes over. At discount 1
only policies that finish for certain count, a state with none is NaN, and the answer is the least solution.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows
from qldsl.report import Table
from qldsl.search.survey import Survey
from qldsl.settings import TOLERANCE
from qldsl.solve.inverses import DENSE, SMALL
from qldsl.solve.linear import UNDERFLOW, evaluate_policy
from qldsl.solve.policy_iteration import Round, advantages, needs_care, policy_iteration
from qldsl.solve.sweeps import Sweeps, backup
from qldsl.solve.ties import ROUNDING, as_mask, choose, finishing, ties, ties_by_size
from qldsl.support.progress import stage

_LONG = 1e4
"""Over more steps than this, errors of a few roundings each could add up to the tolerance."""


class Solver:
    """`work()` solves a slice at a time, so that batch Q-learning can be watched, and stopped."""

    def __init__(self, rows: Rows, survey: Survey, tolerance: float = TOLERANCE) -> None:
        self.rows, self.survey = rows, survey
        self._slack = tolerance if tolerance > TOLERANCE else 0.0
        self._values = np.where(rows.ends, 0.0, np.nan)
        self._sweeps: Sweeps | None = None
        self._precision = max(self._slack * rows.leak, ROUNDING / 4)
        self._last_round: Round | None = None
        self._sizes: Floats | None = None
        self.updates = 0
        """How often an entry was worked out from those after it."""

    @property
    def values(self) -> Floats:
        """As they stand. NaN where there is none yet."""
        return self._sweeps.read_into(self._values) if self._sweeps else self._values

    def finish(self) -> "Solver":
        with stage("solving", unit="updates") as advance:
            told = 0
            for _ in self.work():
                advance(self.updates - told)
                told = self.updates
        return self

    def work(self) -> Iterator[None]:
        rows, states = self.rows, self.survey.order
        if not len(states):
            return
        chosen = yield from self._first_method()
        for each in () if chosen is None else policy_iteration(rows, self.survey.usable, chosen):
            self._sizes = each.evaluation.sizes
            self._last_round = each
            self._values[states] = each.evaluation.values[states]
            self.updates += int(np.count_nonzero(self.survey.usable))
            yield

    def table(self, goals: Mask) -> tuple[Table, Floats]:
        """The solution, and each state's size: the |rewards| that its policy can expect."""
        rows, survey, values = self.rows, self.survey, self.values + 0.0
        q, (least, most) = backup(rows, values), rows.reward_range
        sizes = self._mixed_sizes(q) if least < 0 < most else np.abs(values)
        share = np.zeros(rows.n_states)
        share[survey.order] = np.maximum(ROUNDING / 2 * (1 + np.sqrt(survey.depth)), 5 * self._slack)
        best = ties_by_size(rows, q, sizes, share)
        chosen = choose(rows, goals, best, rows.chance)[0]
        if self._last_round and not self._slack:
            best, chosen = self._without_costly_ties(self._last_round, goals, best, chosen)
        return Table(q, values, best, chosen, np.zeros(rows.n_states, bool)), sizes

    def _first_method(self) -> Generator[None, None, Ints | None]:
        """Sweeps suit a map, or any world whose ends are soon reached. Policies suit a tangle or a chain."""
        rows, size, deepest = self.rows, len(self.survey.order), int(self.survey.depth[-1])
        is_small = rows.n_states <= DENSE and rows.n_outcomes < SMALL
        if is_small or rows.n_outcomes < 1.2 * rows.n_pairs:
            return self._by_sweeps()
        is_tangled, is_chain = deepest <= 2 * np.log2(size), size * rows.n_pairs <= 2 * deepest * rows.n_outcomes
        if rows.discount < 1 and (not self.survey.reaches_end.any() or rows.n_outcomes > 32 * size):
            return self._by_policies() if is_tangled or is_chain else self._by_sweeps()
        return self._by_sweeps(trial=10 + 3 * deepest if is_tangled else 0)

    def _by_policies(self) -> Generator[None, None, Ints | None]:
        """Like `_by_sweeps`, it returns the policy to go on from, or None if the values are right."""
        from qldsl.solve.modified import ModifiedPolicyIteration

        rounds = ModifiedPolicyIteration(self.rows, self._precision)
        self._values = rounds.values
        for updates in rounds.work():
            self.updates += updates
            yield
        if rounds.is_settled and self.rows.discount <= 1 - 1 / _LONG:
            self._sizes = rounds.sizes
            return None
        return rounds.chosen if rounds.is_stable else (yield from self._by_sweeps())

    def _by_sweeps(self, trial: int = 0) -> Generator[None, None, Ints | None]:
        """A tangle gets a short `trial`. If so many sweeps are not enough, they will never be."""
        rows, states = self.rows, self.survey.order
        self._sweeps = sweeps = Sweeps(rows, self.survey, self._precision)
        self._values[states], is_bound = self._pessimistic(sweeps)
        tried: Ints
        allowed, tried = trial or (30 if len(states) <= DENSE else 150), np.zeros(0, np.int32)
        while True:
            for updates in sweeps.settle(self._values, allowed):
                self.updates += updates
                yield
            values = self.values
            if sweeps.is_settled and self._can_trust_sweeps(needed_help=bool(len(tried))):
                self._sweeps = None
                return None
            if trial and rows.discount < 1 and not sweeps.is_settled:
                self._sweeps = None
                return (yield from self._by_policies())
            chosen = finishing(rows, self.survey.usable, ties(rows, backup(rows, values), ROUNDING)[1])
            if sweeps.is_settled or np.array_equal(chosen, tried) or allowed > 3000:
                self._sweeps = None
                return chosen
            greedy = evaluate_policy(rows, states, chosen[states]).values[states]
            values[states] = np.maximum(values[states], greedy) if is_bound else greedy
            is_bound, allowed, tried = True, allowed + allowed // 4, chosen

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
        return not (needs_care(rows) or needed_help) and rows.chance.min() * _LONG >= 1

    def _mixed_sizes(self, q: Floats) -> Floats:
        """Where rewards have both signs, and so may cancel. A few sweeps give all the digits that a scale needs."""
        if self._sizes is not None:
            return self._sizes
        magnitudes = replace(self.rows, reward=np.abs(self.rows.reward))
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
