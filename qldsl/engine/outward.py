"""The run that needs no settings: Q-learning in sweeps, goal outward."""

import numpy as np

from qldsl.engine import kernels
from qldsl.engine.sampler import Sampler, stream, unsigned
from qldsl.engine.training import RATE_KINDS, WORK
from qldsl.model.rows import Floats
from qldsl.settings import Learner

_SWEEPS_UNKNOWN = 200
"""After this many, a state whose way to an end is too unlikely to be sampled is treated as having none."""


class OutwardSweeps:
    """It takes the order of its sweeps from the world's shape, and every value from sampled steps."""

    def __init__(self, sampler: Sampler, learner: Learner) -> None:
        model, survey = sampler.model, sampler.survey
        self.learner = learner
        self.sweep = int(np.count_nonzero(survey.usable))
        self.settled = not self.sweep
        self.tally = np.zeros(model.n_outcomes, np.int64)
        self._sampler = sampler
        self._world = (*sampler.arrays, survey.usable, unsigned(survey.order), model.discount)
        rate = learner.settings["rate"]
        self._plan = (stream(learner), rate.first, RATE_KINDS.get(rate.kind, kernels.SCHEDULED), model.has_chance)
        self._cursor, self._moves = np.zeros(7, np.int64), np.zeros(2)
        self.forget()

    @property
    def updates(self) -> int:
        return int(self._cursor[kernels.UPDATES])

    @property
    def q(self) -> Floats:
        return np.where(self._q == -np.inf, np.nan, self._q)

    def forget(self) -> None:
        """Begin again from nothing, with fresh random numbers."""
        model, survey = self._sampler.model, self._sampler.survey
        self._q = np.where(model.ends[model.pair_state], 0.0, -np.inf)
        if "initial" in self.learner.settings:
            self._q[survey.usable] = self._sampler.initial_table(self.learner)[survey.usable]
        self._best = model.over_pairs(np.maximum, self._q)
        self._assume_worst(~survey.reaches_end)
        self._visits = np.zeros(model.n_pairs, np.int64)
        self._patience = self.updates + _SWEEPS_UNKNOWN * self.sweep
        self._cursor[kernels.POSITION] = 0
        self.tally[:] = 0

    def advance(self, until: int) -> None:
        """Sweep until about this many updates in all, or until a world without chance has settled."""
        if self.updates < self._patience <= until:
            self._sweep(self._patience)
            self._assume_worst(self._sampler.survey.valued)
        self._sweep(until)

    def _sweep(self, until: int) -> None:
        if not self.settled and until > self.updates:
            table = self._q, self._best, self.tally, self._visits
            arguments = self._world, table, self._plan, kernels.FALLING_RATES, self._cursor, self._moves
            self.settled = kernels.sweep_outward(WORK * (until - self.updates), *arguments, until)

    def _assume_worst(self, states: np.ndarray) -> None:
        """Give those of these states that are still unknown the lowest value that the rewards allow."""
        model = self._sampler.model
        unknown = states & (self._best == -np.inf)
        if model.discount < 1 and unknown.any():
            self._best[unknown] = model.reward.min(initial=0.0) / (1 - model.discount)
