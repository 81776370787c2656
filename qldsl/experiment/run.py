"""Runs a learner to its end: a budget's, or for batch Q-learning, the point at which it is right."""

from collections.abc import Callable, Iterator
from functools import partial

from qldsl.experiment.grading import Grade, is_within_leeway
from qldsl.learn.batch import BatchQ
from qldsl.learn.defaults import complete
from qldsl.learn.training import Training
from qldsl.methods import BATCH_Q, Learner
from qldsl.report import Table
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import as_mask
from qldsl.support.words import counted

Progress = Callable[[int, int | None, str], None]
"""Told how much is done, out of how much if that is known, and of what."""

MOST_KEPT = 5_000_000
"""A longer run's episodes would fill the memory, and are replayed if anyone asks for them."""
_PATIENT_SAMPLES = 2**24
"""From so many samples of each action on, a policy within 1% will do."""
_SLICE = 4_000_000
"""Updates between returns to Python, which is where Ctrl-C is heard."""


class Run:
    """One learner in one world. The same seed gives the same run, however it is paused."""

    def __init__(self, optimum: Optimum, learner: Learner, logged: bool = False) -> None:
        self.optimum, self.model = optimum, optimum.model
        self.given = learner
        self.learner = learner = complete(self.model, learner)
        self.was_forced = False
        """A trace chose its steps, so its seed no longer fixes it."""
        self.engine: Training | BatchQ
        if learner.method == BATCH_Q:
            self.engine = BatchQ(self.model, optimum.survey, learner.whole("seed"), partial(_is_right, optimum))
        else:
            self.engine = Training(self.model, optimum.survey.valued, learner, logged)

    def grade(self) -> Grade:
        return Grade(self.optimum, as_mask(self.model, self.engine.table().chosen))

    def finish(self, progress: Progress | None = None) -> None:
        engine, size = self.engine, 1000
        if isinstance(engine, Training):
            # Slices start small so that a small job stays interpreted, and a sure large one compiles at once.
            engine.most_kept, size = MOST_KEPT, max(engine.least_clock, size)
        while not engine.finished:
            engine.advance(engine.clock + min(size, _SLICE))
            size += size // 2
            if progress:
                progress(*engine.progress)

    def checkpoints(self, growth: float, first: int = 1) -> Iterator[int]:
        """Run to the end, pausing whenever the clock has grown by this factor, between episodes. Yields the updates."""
        engine, target = self.engine, float(first)
        while not engine.finished:
            while engine.clock < int(target) and not engine.finished:
                engine.advance(min(int(target), engine.clock + _SLICE))
            if isinstance(engine, Training):
                engine.end_episode()
            yield engine.updates
            target = max(target * growth, engine.clock + 1)

    def method(self) -> list[str]:
        """The settings really used."""
        if isinstance(engine := self.engine, Training):
            return [str(self.learner)]
        role = "grades and stops" if self.model.has_chance else "grades"
        samples, updates = counted(engine.n, "sample"), counted(engine.updates, "update")
        return [
            f"{self.learner}; {samples} of each action, replayed in {updates}",
            f"The learner sees only sampled steps; the exact solution only {role} the run.",
        ]


def _is_right(optimum: Optimum, table: Table, samples: int) -> bool:
    if not is_within_leeway(optimum, table.q, optimum.model.live):
        return False
    grade = Grade(optimum, as_mask(optimum.model, table.chosen))
    return grade.optimal or ((samples >= _PATIENT_SAMPLES or not optimum.model.has_chance) and grade.close)
