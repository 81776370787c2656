"""A textbook run on a budget, which can be paused at any update."""

import math
from typing import Any, NamedTuple

import numpy as np

from qldsl.learn import kernels
from qldsl.learn.sampler import Sampler, stream, unsigned
from qldsl.model.rows import Floats, Ints, offsets
from qldsl.settings import METHODS, Learner, Value

RATE_KINDS = {"average": kernels.AVERAGE, "falling": kernels.FALLING}
WORK = 12
"""An update, in the loop turns that `Kernel` counts."""
_EPISODES_A_CALL = 1 << 16
_NONE = np.zeros(0, np.uint32)


class Episodes(NamedTuple):
    reward: Floats
    steps: Ints
    opening: Ints
    """The first pair of each."""


class Training:
    """The learner must be complete. With `logged`, `log` gains a row of LOG_FIELDS for each update."""

    def __init__(self, sampler: Sampler, learner: Learner, logged: bool = False) -> None:
        model, settings = sampler.model, learner.settings
        method = METHODS.index(learner.method)
        self.learner = learner
        self.tally = np.zeros(model.n_outcomes, np.int64)
        self.log: list[Floats] = []
        self.episodes_done = 0
        self.most_kept = math.inf
        """Past so many episodes, no more are recorded."""
        self._logged = logged
        self._episodes: list[Episodes] = [Episodes(np.zeros(0), np.zeros(0, np.int64), _NONE)]
        self._per_step = 1 + learner.whole("planning")

        starts = np.arange(model.n_states) if "starts" in settings else model.starts
        starts = starts[~model.ends[starts]]
        self._itinerary = unsigned(np.flatnonzero(model.live)) if learner.budget == "sweeps" else _NONE
        self._episode_budget = learner.whole("episodes")
        steps = learner.whole("steps") + learner.whole("sweeps") * len(self._itinerary)
        self._update_budget = steps * self._per_step
        if not len(starts) and not len(self._itinerary):  # every episode is over before it begins
            self._episode_budget = self._update_budget = 0
        tables = 3 if method == kernels.DOUBLE_Q else 1
        first_pair = unsigned(offsets(np.tile(np.diff(model.first_pair), tables)))
        self._world = (
            first_pair,
            *sampler.arrays[1:],
            model.ends,
            unsigned(model.pair_state),
            unsigned(starts),
            model.discount,
        )

        rate, explore = settings["rate"], settings.get("explore", Value.of(0))
        steady = rate.kind == explore.kind == "number" and not logged and not len(self._itinerary)
        self._loop = kernels.training_loop(method, steady, model.n_outcomes > model.n_pairs)
        entries = np.tile(sampler.initial_table(learner), tables)
        self.q = entries[: model.n_pairs]
        best, rival = np.empty((2, tables * model.n_states))
        greedy = np.empty(len(best), np.uint32)
        kernels.rank_rows(len(entries), first_pair, entries, best, greedy, rival)
        visits = np.zeros(0 if steady else len(entries), np.int64)
        tried = np.zeros(2 * model.n_pairs if method == kernels.DYNA_Q else 0, np.uint32)  # a list, then flags
        self._table = entries, best, greedy, rival, self.tally, visits, tried
        self._schedule = (
            *(self._per_step - 1, rate.first, rate.last, RATE_KINDS.get(rate.kind, kernels.SCHEDULED)),
            *(explore.first, explore.last, explore.kind == "softmax"),
            *(bool(self._episode_budget), max((self._episode_budget or steps) - 1, 1)),
        )
        self._key = stream(learner)
        self._cursor, self._running = np.zeros(7, np.int64), np.zeros(1)
        if len(starts):
            self._cursor[kernels.STATE] = starts[kernels.below(kernels.mix(self._key + 1), len(starts))]

    @property
    def updates(self) -> int:
        return int(self._cursor[kernels.UPDATES])

    @property
    def finished(self) -> bool:
        return self.updates >= self._update_budget and self.episodes_done >= self._episode_budget

    @property
    def progress(self) -> tuple[int, int | None, str]:
        if self._episode_budget:
            return self.episodes_done, self._episode_budget, "episodes"
        return self.updates, self._update_budget, "updates"

    @property
    def least_updates(self) -> int:
        """How many updates the run is sure to make."""
        return self._update_budget or self._episode_budget * self._per_step

    def episodes(self) -> Episodes:
        return Episodes(*map(np.concatenate, zip(*self._episodes)))

    def advance(self, until: int) -> None:
        """Train until this many updates in all, or to the end of that step's planning, or of the budget."""
        until = -(-until // self._per_step) * self._per_step
        until = min(until, self._update_budget) if self._update_budget else until
        while self.updates < until and not self.finished:
            room = min(until - self.updates, _EPISODES_A_CALL)
            if self._episode_budget:
                room = min(room, self._episode_budget - self.episodes_done)
            self._run(until, room, self.learner.whole("limit"), self._itinerary, _NONE)

    def end_episode(self) -> None:
        """On a budget of episodes, train on to the end of the one in hand."""
        piece = 50 * self._per_step
        while self._episode_budget and self._cursor[kernels.CLOCK]:
            self._run(self.updates + piece, 1, self.learner.whole("limit"), _NONE, _NONE)
            piece = min(2 * piece, self._per_step * (1 + _EPISODES_A_CALL // self._per_step))

    def follow(self, pairs: Ints, outcomes: Ints) -> None:
        """One episode whose actions and outcomes are given. The run must be logged."""
        until = self.updates + len(pairs) * self._per_step
        self._run(until, 1, len(pairs), unsigned(pairs), unsigned(outcomes))

    def _run(self, until: int, room: int, limit: int, itinerary: Ints, forced: Ints) -> None:
        before = self.updates
        log = np.empty((until - before) * len(kernels.LOG_FIELDS) * self._logged)
        episodes: tuple[Any, ...] = np.empty(room), np.empty(room, np.int64), np.empty(room, np.uint32)
        recorded = self._loop(
            WORK * (until - before),
            self._world,
            self._table,
            (self._key, limit, *self._schedule),
            (kernels.FALLING_RATES, itinerary, forced, log),
            (*episodes, self._running),
            self._cursor,
            self.episodes_done,
            until,
        )
        self.episodes_done += recorded
        if recorded and self.episodes_done <= self.most_kept:
            self._episodes.append(Episodes(*(column[:recorded].copy() for column in episodes)))
        if self._logged:
            self.log.append(log.reshape(-1, len(kernels.LOG_FIELDS))[: self.updates - before])
