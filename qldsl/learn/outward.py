"""The run that needs no settings: Q-learning in sweeps, goal outward."""

import numpy as np

from qldsl.learn import kernels
from qldsl.learn.sampler import Sampler, stream
from qldsl.learn.training import RATE_KINDS, WORK
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.settings import Learner
from qldsl.solve.linear import solve_linear
from qldsl.solve.ties import choose, ties

_DEEP, _WINDOW = 32, 4
"""With chance, a world more than _DEEP steps deep is first swept _WINDOW levels at a time.

A falling rate carries a correction only a few steps, so errors made in a first whole sweep would stay
for good. Dwelling on a window lets each level settle before the next builds on it.
"""
_SWEEPS_UNKNOWN = 200
"""After this many, a state whose way to an end is too unlikely to be sampled is treated as having none."""


class OutwardSweeps:
    """It takes the order of its sweeps from the world's shape, and every value from sampled steps."""

    def __init__(self, sampler: Sampler, learner: Learner) -> None:
        model, survey = sampler.model, sampler.survey
        self.learner = learner
        self._sampler, self._rows = sampler, sampler.outward
        self.sweep = len(self._rows.pairs)
        self.settled = not self.sweep
        levels = np.append(np.flatnonzero(np.diff(survey.depth, prepend=-1)), len(survey.order))
        dwell = _dwell(max(self.sweep, 1))
        is_deep = model.has_chance and len(levels) > _DEEP
        self.first_pass = self.sweep * (dwell * _WINDOW if is_deep else 1)
        """The updates that it takes to reach every state."""
        self._world = (*self._rows.arrays, levels if is_deep else levels[[0, -1]], model.discount)
        rate = learner.settings["rate"]
        rate_kind = RATE_KINDS.get(rate.kind, kernels.SCHEDULED)
        self._plan = stream(learner), rate.first, rate_kind, model.has_chance, dwell, _WINDOW
        self._cursor, self._moves = np.zeros(7, np.int64), np.zeros(2)
        self.forget()

    @property
    def updates(self) -> int:
        return int(self._cursor[kernels.UPDATES])

    @property
    def q(self) -> Floats:
        q = np.where(self._sampler.model.live, np.nan, 0.0)
        q[self._rows.pairs] = np.where(self._q == -np.inf, np.nan, self._q)
        return q

    @property
    def tally(self) -> Ints:
        tally = np.zeros(self._sampler.model.n_outcomes, np.uint32)
        tally[self._rows.outcomes] = self._tally
        return tally

    def forget(self) -> None:
        """Begin again from nothing, with fresh random numbers."""
        survey, first_pair = self._sampler.survey, self._rows.arrays[0]
        if "initial" in self.learner.settings:
            self._q = self._sampler.initial_table(self.learner)[self._rows.pairs]
        else:
            self._q = np.full(self.sweep, -np.inf)
        self._best = np.append(np.maximum.reduceat(self._q, first_pair[:-1]), 0.0)
        self._assume_worst(~survey.reaches_end)
        self._visits, self._tally = np.zeros(self.sweep, np.uint32), np.zeros(len(self._rows.outcomes), np.uint32)
        self._patience = self.updates + self.first_pass + _SWEEPS_UNKNOWN * self.sweep
        self._cursor[[kernels.POSITION, kernels.CLOCK]] = 0

    def advance(self, until: int) -> None:
        """Sweep until about this many updates in all, or until a world without chance has settled."""
        if self.updates < self._patience <= until:
            self._sweep(self._patience)
            self._assume_worst(self._sampler.survey.valued)
        self._sweep(until)

    def sum_loops(self) -> None:
        """Raise each state to what its greedy steps earn if repeated for ever.

        Sweeps gain only one turn of a loop at a time, which near discount 1 takes millions. This is for a
        discounted world without chance, where every step that it sums has been sampled and is certain.
        """
        model, order = self._sampler.model, self._sampler.survey.order
        chosen = choose(model, model.goals, ties(model, self.q, 0)[1], self.tally.astype(float))[0]
        self._best[:-1] = np.maximum(self._best[:-1], solve_linear(model, order, chosen[order]))

    def _sweep(self, until: int) -> None:
        if not self.settled and until > self.updates:
            table = self._q, self._best, self._tally, self._visits
            arguments = self._world, table, self._plan, kernels.FALLING_RATES, self._cursor, self._moves
            self.settled = kernels.sweep_outward(WORK * (until - self.updates), *arguments, until)

    def _assume_worst(self, states: Mask) -> None:
        """Give those of these states that are still unknown the lowest value that the rewards allow."""
        model, best = self._sampler.model, self._best[:-1]
        unknown = states[self._sampler.survey.order] & (best == -np.inf)
        if model.discount < 1 and unknown.any():
            best[unknown] = model.reward.min(initial=0.0) / (1 - model.discount)


def _dwell(sweep: int) -> int:
    """Sweeps for each level. 48 gives about 1% loss; a middling world can afford more, and a vast one less."""
    wanted = max(48, min(sweep // 100, 20_000_000 // (_WINDOW * sweep)))
    return max(min(wanted, 1_000_000_000 // (_WINDOW * sweep)), 1)
