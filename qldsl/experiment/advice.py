"""What to change in a run that fell short. A change is advised only once it has been tried, and has worked."""

from collections.abc import Mapping

from qldsl.experiment.run import Run
from qldsl.learn.course import Course
from qldsl.learn.defaults import usual_episodes
from qldsl.methods import BATCH_Q
from qldsl.settings import Value

USE_BATCH = f"use `--method {BATCH_Q}` with no other setting"
_TRIED_UPDATES = 400_000
"""In all, for one verdict."""

Change = Mapping[str, Value | str]
"""New settings, and perhaps a new `method`."""


class Adviser:
    def __init__(self, run: Run) -> None:
        self._run, self._left = run, _TRIED_UPDATES
        self._results: dict[str, bool] = {}
        budget = run.learner.budget or "episodes"
        usual = {"episodes": 1, "steps": 20, "sweeps": 0}[budget] * usual_episodes(run.model)
        self.longer: Change = {budget: Value.of(max(10 * run.learner.whole(budget), usual))}
        """Ten times the budget, and no less than is usual for a world of this size."""
        self.wider: Change = {} if budget == "sweeps" else {"starts": Value("anywhere"), "explore": Value.of(0.5)}

    def advise(self, remedy: str, *changes: Change) -> str:
        """The first of these changes that mends the run, or else the method that always does."""
        for change in changes:
            options = " ".join(f'--{name} "{v}"' if " " in str(v) else f"--{name} {v}" for name, v in change.items())
            if options not in self._results:
                self._results[options] = self._mends(change)
            if self._results[options]:
                return f"{remedy}, with `{options}`"
        return f"{USE_BATCH}; or " * self._run.course.suits_batch + f"{remedy}, which may be enough"

    def _mends(self, change: Change) -> bool:
        run, settings = self._run, {name: value for name, value in change.items() if isinstance(value, Value)}
        course, given = run.course, run.course.given
        method = str(change.get("method", given.method))
        learner = given._replace(method=method, settings={**given.settings, **settings}).without_ignored()
        work = max(run.engine.clock, run.engine.updates) * (10 if change.keys() & self.longer.keys() else 1)
        if run.was_forced or given.own or work > self._left:  # a user's code is not run behind their back
            return False
        again = Run(Course(learner, course.phases, None if "initial" in change else course.warm), run.seed)
        while not again.engine.finished and max(again.engine.clock, again.engine.updates) < self._left:
            again.engine.advance(min(2 * again.engine.clock + 5000, self._left))
        self._left -= max(again.engine.clock, again.engine.updates)
        return again.engine.finished and again.grade().close
