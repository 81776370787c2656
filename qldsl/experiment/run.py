"""Runs a learner to its end: a budget's, or for an automatic run, the point at which it is right."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from qldsl.experiment.grading import Grade, learned_table
from qldsl.learn.defaults import complete, is_automatic
from qldsl.learn.outward import OutwardSweeps
from qldsl.learn.training import Training
from qldsl.report import Table
from qldsl.search.reach import leads_to
from qldsl.settings import Learner
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import as_mask

Progress = Callable[[int, int | None, str], None]
"""Told how much is done, out of how much if that is known, and of what."""

PATIENT_UPDATES = 20_000_000
MOST_UPDATES = 2_000_000_000
MOST_KEPT = 5_000_000
"""A longer run's episodes would fill the memory, and are replayed if anyone asks for them."""
_FIRST_CHECK = 20_000
_SLICE = 4_000_000
"""Updates between returns to Python, which is where Ctrl-C is heard."""


class Run:
    """One learner in one world. The same seed gives the same run, however it is paused."""

    def __init__(self, optimum: Optimum, learner: Learner) -> None:
        self.optimum, self.model = optimum, optimum.model
        self.given = learner
        self.learner = complete(self.model, learner)
        self.engine: Training | OutwardSweeps
        self.restarts = 0
        self.gave_up = False
        self.was_forced = False
        """A trace chose its steps, so its seed no longer fixes it."""
        self._stopped = self._summed = False
        if is_automatic(learner):
            self.engine = OutwardSweeps(optimum.sampler, self.learner)
            self._born = 0
            sweep = self.engine.sweep
            if self.model.has_chance:
                self._next_check = min(max(_FIRST_CHECK, self.engine.first_pass + 3 * sweep), MOST_UPDATES)
            else:
                self._next_check = min(max(min(PATIENT_UPDATES, 5000 * sweep), 500 * sweep, 1), MOST_UPDATES)
            self._patience = max(10 * _FIRST_CHECK, self.engine.first_pass + 200 * self.engine.sweep)
        else:
            self.engine = Training(optimum.sampler, self.learner)

    @property
    def finished(self) -> bool:
        return self.engine.finished if isinstance(self.engine, Training) else self._stopped

    def table(self) -> Table:
        initial = self.learner.settings.get("initial")
        return learned_table(self.optimum, self.engine.q.copy(), self.engine.tally, initial and initial.first)

    def grade(self) -> Grade:
        return Grade(self.optimum, as_mask(self.model, self.table().chosen))

    def finish(self, progress: Progress | None = None) -> None:
        engine = self.engine
        if isinstance(engine, Training):
            engine.most_kept = MOST_KEPT
        # Slices start small so that a small job stays interpreted, and a sure large one compiles at once.
        size = max(engine.least_updates if isinstance(engine, Training) else 3 * engine.first_pass, 1000)
        while not self.finished:
            self.advance(engine.updates + min(size, _SLICE))
            size += size // 2
            if progress:
                progress(*(engine.progress if isinstance(engine, Training) else (engine.updates, None, "updates")))

    def checkpoints(self, growth: float, first: int = 1) -> Iterator[int]:
        """Run to the end, pausing whenever the count of updates has grown by this factor, between episodes."""
        target = float(first)
        while not self.finished:
            while self.engine.updates < int(target) and not self.finished:
                self.advance(min(int(target), self.engine.updates + _SLICE))
            if isinstance(self.engine, Training):
                self.engine.end_episode()
            yield self.engine.updates
            target = max(target * growth, self.engine.updates + 1)

    def advance(self, until: int) -> None:
        engine = self.engine
        if isinstance(engine, Training):
            engine.advance(until)
            return
        while engine.updates < until and not self._stopped:
            engine.advance(min(until, self._next_check))
            if engine.settled or engine.updates >= self._next_check:
                self._check(engine)

    def _check(self, engine: OutwardSweeps) -> None:
        updates = engine.updates
        is_own = bool({"rate", "initial"} & set(self.given.settings))
        if engine.settled:
            self._stopped = True
            self.gave_up = is_own and not self.grade().close  # only those can settle on the wrong values
        elif self.model.has_chance and (
            (grade := self.grade()).optimal or (updates >= PATIENT_UPDATES and grade.close)
        ):
            self._stopped = True
        elif updates >= MOST_UPDATES:
            self._stopped = self.gave_up = True
        elif not self.model.has_chance:
            if self.model.discount < 1 and not is_own:
                engine.sum_loops()
                self._summed = True
        elif updates - self._born >= self._patience and self._is_trapped(grade):
            engine.forget()
            self._born, self._patience, self.restarts = updates, 2 * self._patience, self.restarts + 1
        stops = [PATIENT_UPDATES, MOST_UPDATES, updates + max((updates - self._born) // 4, _FIRST_CHECK, engine.sweep)]
        self._next_check = min((stop for stop in stops if stop > updates), default=updates)

    def _is_trapped(self, grade: Grade) -> bool:
        """At discount 1 a lucky overestimate can keep itself alive in a loop that pays nothing."""
        model = self.model
        return self._has_free_steps and not leads_to(model, model.ends, grade.taken)[grade.reached].all()

    @cached_property
    def _has_free_steps(self) -> bool:
        model = self.model
        goes_on = ~model.over_outcomes(np.logical_or, model.ends[model.next_state])
        return model.discount == 1 and bool((model.live & goes_on & (model.expected_reward >= 0)).any())

    def method(self) -> list[str]:
        """The settings really used."""
        if isinstance(self.engine, Training):
            return [str(self.learner)]
        again = f"; it began again {self.restarts} time{'s' * (self.restarts > 1)}" if self.restarts else ""
        again += "; it summed its endless loops at once" * self._summed
        role = "grades and stops" if self.model.has_chance else "grades"
        return [
            f"{self.learner}, in sweeps from the goal outward{again}",
            f"The learner sees only sampled steps; the exact solution only {role} the run.",
        ]
