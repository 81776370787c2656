"""Runs a learner while looking at its table at widening intervals, between episodes."""

from collections.abc import Iterator

from qldsl.experiment.run import SLICE, Run
from qldsl.learn import watching
from qldsl.learn.training import Training
from qldsl.learn.watching import ALWAYS, DUE, HAS_STOPPED, NEEDS_TRYING, NO_YARDSTICK, STOPS, TAKEN, Yardstick
from qldsl.model.rows import Floats
from qldsl.support.tiers import Flat, Kernel, renamed_for

_LEAST_SLICE, _EPISODE_TAIL = 2000, 50
_LOOK = 200
"""What it costs to enter a kernel that is interpreted."""


class Watcher:
    """Unless it `measures`, its looks are only pauses. The last look is at the end of the run."""

    def __init__(self, run: Run, measures: bool) -> None:
        self._run, self._stage, self._measures = run, run.stage, measures
        self._log = watching.new_log(max(len(self._yardstick.route), 1))
        self.first_of_stage = 0
        """How many looks came before the world last changed."""

    @property
    def looks(self) -> Floats:
        return watching.looks_in(self._log)

    def pauses(self) -> Iterator[bool]:
        """Run to the end, yielding on the way: True at each look."""
        while not self._run.engine.finished:
            yield self.advance(ALWAYS)

    def advance(self, stops: int) -> bool:
        """Go some of the way, and no further than a look of the kind that `stops`. Returns whether it met one."""
        run, engine, log = self._run, self._run.engine, self._log
        log[STOPS], log[HAS_STOPPED] = stops, False
        log[NEEDS_TRYING] = run.course.warm is None and not engine.stage_number
        clock, due, is_between = engine.clock, int(log[DUE]), True
        if isinstance(engine, Training):
            size = max(due - clock, clock // 16) + _EPISODE_TAIL if stops == ALWAYS else max(clock, _LEAST_SLICE)
            engine.take_slice(min(size, SLICE), self._yardstick, log)
            is_between = engine.is_between_episodes
        else:
            engine.advance(min(due, clock + SLICE))
        if run.stage is not self._stage:
            self._stage, self.first_of_stage, log[NEEDS_TRYING] = run.stage, int(log[TAKEN]), False
        if engine.finished or (is_between and engine.clock >= int(log[DUE])):
            truth = self._yardstick
            _look(_LOOK + len(truth.exact), truth, log, engine.q, engine.tally, engine.clock, engine.updates)
        return bool(log[HAS_STOPPED])

    @property
    def _yardstick(self) -> Yardstick:
        return self._stage.yardstick if self._measures else NO_YARDSTICK


@Kernel
@renamed_for(watching.__file__)
def _look(truth: Yardstick, log: Flat, q: Flat, tally: Flat, clock: int, updates: int) -> None:
    watching.look(truth, log, q, tally, clock, updates)
