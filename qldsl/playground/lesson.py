"""A learner's run, as the visitor steps, plays or walks it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

import numpy as np

from qldsl.api.result import Learned
from qldsl.api.world import World
from qldsl.experiment.run import Run
from qldsl.experiment.tracing import read_log
from qldsl.learn.agent import LOG_FIELDS, Q, V
from qldsl.methods import Learner
from qldsl.model.rows import Floats
from qldsl.playground.steering import Steered
from qldsl.report import Update
from qldsl.support.budget import OverBudget
from qldsl.support.errors import UsageError

MOST_UPDATES = 20_000_000
_RECENT = 5
_COPY, _ACTION, _OLD = map(LOG_FIELDS.index, ("copy", "action", "old"))
_NO_ROWS = np.zeros((0, len(LOG_FIELDS)))


class Lesson:
    """A step may make many updates. Stepping shows them one by one, and holds the rest back from the table."""

    def __init__(self, world: World, learner: Learner) -> None:
        self.world, self.run = world, Run(world.course(learner))
        self.steered = None if learner.is_batch else Steered(self.run.course, self.run.seed)
        self.run.engine = self.steered or self.run.engine
        self.errors: list[tuple[int, float]] = []
        """Updates, and the RMS error after them."""
        self.is_quiet = False
        """The last step made no update."""
        self._rows: Floats = _NO_ROWS
        """The end of the log, of which the last `_hidden` are yet to be shown."""
        self._hidden, self._model = 0, self.run.model

    @property
    def finished(self) -> bool:
        return self.run.engine.finished and not self._hidden

    @property
    def updates(self) -> int:
        return self.run.engine.updates - self._hidden

    @property
    def steps(self) -> int:
        return self.steered.steps if self.steered else self.run.engine.clock

    def step(self) -> None:
        """One update, or a step that makes none."""
        if self._hidden:
            self._hidden -= 1
            return
        before = self.run.engine.updates
        self.play(1)
        self._hidden = max(min(self.run.engine.updates - before, len(self._rows)) - 1, 0)

    def play(self, steps: float = inf, seconds: float = inf, to_episodes_end: bool = False) -> bool:
        """Says whether it got there within about so many seconds. Where it pauses changes nothing."""
        engine, deadline, size = self.run.engine, time.monotonic() + seconds, 1.0
        last_step, episodes = self.steps + steps, self._episodes
        self._hidden = 0
        while not (engine.finished or self.steps >= last_step or (to_episodes_end and self._episodes > episodes)):
            if (began := time.monotonic()) > deadline:
                return False
            if engine.clock > MOST_UPDATES and self.steered:
                raise OverBudget
            before = engine.updates
            if self.steered:
                # The last step goes alone, to show where it led; and early slices are short, for the curve's sake.
                self.steered.go(int(max(min(size, last_step - self.steps - 1, self.steps / 8), 1)))
            else:
                engine.advance(engine.clock + 1)
            self._take_log(before)
            size = size * 2 if time.monotonic() - began < 0.02 and not to_episodes_end else max(size / 2, 1)
        return True

    def walk(self, action: str) -> None:
        assert self.steered
        self.steered.change_if_due()
        model, before = self.steered.model, self.steered.updates
        offered = {model.pair_name(pair): pair for pair in model.pairs(self.steered.state)}
        if action not in offered or self.steered.finished:
            raise UsageError(f"the agent cannot take `{action}` at {model.name(self.steered.state)}")
        self.steered.take(offered[action])
        self.run.was_forced, self._hidden = True, 0
        self._take_log(before)

    def recent(self) -> tuple[list[Update], list[float], tuple[int, int] | None]:
        """The last updates that were shown, their discounts, and the last one's state and pair."""
        rows = self._rows[: len(self._rows) - self._hidden]
        if not self.steered or not len(rows):
            return [], [], None
        pair, model = int(rows[-1, _ACTION]), self.steered.model
        return *read_log(self.steered, [(model, self._recent(rows))]), (int(model.pair_state[pair]), pair)

    @contextmanager
    def result(self) -> Iterator[Learned]:
        """Without the updates that are yet to be shown."""
        if not self._hidden:
            yield self.world.result_of(self.run)
            return
        q, model = self.run.engine.q, self.run.model
        whole = q.copy()
        for copy, pair, old in self._rows[: -self._hidden - 1 : -1, [_COPY, _ACTION, _OLD]].tolist():
            if copy in (Q, V):
                q[model.pair_state[int(pair)] if copy == V else int(pair)] = old
        try:
            yield self.world.result_of(self.run)
        finally:
            q[:] = whole

    @property
    def _episodes(self) -> int:
        """Or sweeps."""
        sweep = len(self.run.stage.itinerary)
        return self.steps // sweep if sweep else self.run.engine.episodes_done

    def _recent(self, rows: Floats) -> Floats:
        """With traces, a step's first update explains its others."""
        has_traces = len(rows) and self.run.learner.variant == "lambda"
        return rows[rows[:, 0] >= rows[-_RECENT:][0, 0]] if has_traces else rows[-_RECENT:]

    def _take_log(self, updates_before: int) -> None:
        engine = self.run.engine
        self.is_quiet = engine.updates == updates_before
        if engine.updates > (self.errors[-1][0] * 1.02 if self.errors else 0):
            self.errors.append((engine.updates, self.run.rms_error()))
        if self.steered:
            log, self.steered.log = self.steered.log, []
            kept = self._recent(self._rows) if self._model is engine.model else _NO_ROWS
            self._rows = np.concatenate([kept, *(rows for model, rows in log if model is engine.model)])
            self._model = engine.model
