"""Runs a learner to its end: a budget's, or for batch Q-learning, the point at which it is right."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from qldsl.experiment.grading import Grade, is_within_leeway
from qldsl.learn.batch import BatchQ
from qldsl.learn.course import Course, Stage
from qldsl.learn.simulator import is_chancy
from qldsl.learn.training import Training
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.report import Table
from qldsl.settings import Value
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import as_mask
from qldsl.support.words import counted, listed

Progress = Callable[[int, int | None, str], None]
"""Told how much is done, out of how much if that is known, and of what."""

MOST_KEPT = 5_000_000
"""A longer run's episodes would fill the memory, and are replayed if anyone asks for them."""
_PATIENT_SAMPLES = 2**24
"""From so many samples of each action on, a policy within 1% will do."""
FIRST_SLICE, SLICE = 1000, 4_000_000
"""Updates between returns to Python, which is where Ctrl-C is heard."""


class Run:
    """One learner in one world. The same seed gives the same run, however it is paused."""

    def __init__(self, course: Course, seed: int | None = None, logged: bool = False) -> None:
        self.course, self.seed = course, course.learner.whole("seed") if seed is None else seed
        self.was_forced = False
        """A trace chose its steps, so its seed no longer fixes it."""
        self.engine: Training | BatchQ
        if course.learner.is_batch:
            optimum = course.stages[0].optimum
            self.engine = BatchQ(optimum.model, optimum.survey, self.seed, partial(_is_right, optimum))
        else:
            self.engine = Training(course, self.seed, logged)

    @property
    def learner(self) -> Learner:
        """With every setting that it uses."""
        return self.course.learner._replace(settings={**self.course.learner.settings, "seed": Value.of(self.seed)})

    @property
    def stage(self) -> Stage:
        """The world as it is by now."""
        return self.course.stages[self.engine.stage_number]

    @property
    def optimum(self) -> Optimum:
        return self.stage.optimum

    @property
    def model(self) -> Model:
        return self.stage.model

    def grade(self) -> Grade:
        return Grade(self.optimum, as_mask(self.model, self.engine.table().chosen))

    def rms_error(self) -> float:
        """Of a prediction's V, or else of Q, where a start can reach. An entry with no value counts as 0."""
        truth = self.stage.v_truth if self.engine.predicts else self.stage.q_truth
        misses = np.nan_to_num(self.engine.q[truth.entries]) - truth.exact
        return math.sqrt(misses @ misses / len(misses)) if len(misses) else math.nan

    def finish(self, progress: Progress | None = None) -> None:
        if isinstance(self.engine, Training):
            self.engine.most_kept = MOST_KEPT
        for _ in self.slices():
            if progress:
                progress(*self.engine.progress)

    def slices(self) -> Iterator[None]:
        """Run to the end, yielding on the way. Small jobs stay interpreted, and a sure large one compiles at once."""
        engine = self.engine
        size = max(engine.least_clock if isinstance(engine, Training) else 0, FIRST_SLICE)
        while not engine.finished:
            engine.advance(engine.clock + min(size, SLICE))
            size += size // 2
            yield

    def method(self) -> list[str]:
        """The settings really used."""
        if isinstance(engine := self.engine, Training):
            passed = self.course.stages[1 : engine.stage_number + 1]
            changes = listed([f"{stage.steps:,}" for stage in passed])
            note = f"The world changed after {changes} steps, and is shown and graded as it ended up."
            return [str(self.learner), *[note] * bool(passed)]
        role = "grades and stops" if is_chancy(self.model) else "grades"
        samples, updates = counted(engine.n, "sample"), counted(engine.updates, "update")
        return [
            f"{self.learner}; {samples} of each action, replayed in {updates}",
            f"The learner sees only sampled steps; the exact solution only {role} the run.",
        ]


def _is_right(optimum: Optimum, table: Table, samples: int) -> bool:
    if not is_within_leeway(optimum, table.q, optimum.model.live):
        return False
    grade = Grade(optimum, as_mask(optimum.model, table.chosen))
    return grade.optimal or ((samples >= _PATIENT_SAMPLES or not is_chancy(optimum.model)) and grade.close)
