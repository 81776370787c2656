"""How a run went."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from qldsl.experiment.run import Run
from qldsl.learn.renaming import Renaming
from qldsl.learn.training import Training
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import Snapshot
from qldsl.support.errors import UsageError
from qldsl.support.extras import require

_CHECKS, _PROBES = 40, 100


class History:
    """`loss` has an entry for each of `updates`, `step_reward` one for each step, and the rest one for each episode."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.reward: Floats = np.zeros(0)
        """Undiscounted."""
        self.steps: Ints = np.zeros(0, np.int64)
        self._openings: Ints = np.zeros(0, np.int64)
        engine = run.engine
        if isinstance(engine, Training) and engine.episodes_done > engine.most_kept:
            *_, again = self._paused(np.array([engine.clock]))
            engine = again.engine
        if isinstance(engine, Training):
            self.reward, self.steps, self._openings = engine.episodes()

    def __len__(self) -> int:
        return len(self.reward)

    @cached_property
    def first_action(self) -> list[str]:
        return self._run.course.action_names(self._openings)

    @cached_property
    def first_optimal(self) -> Mask:
        """Whether the first action was a best one, in the world as it then was."""
        stages = self._run.course.stages[: self._run.engine.stage_number + 1]
        return np.concatenate([stage.optimum.table.best for stage in stages])[self._openings]

    @cached_property
    def step_reward(self) -> Floats:
        if not isinstance(engine := self._run.engine, Training):
            return np.zeros(0)
        if engine.step_rewards is None:
            engine = self._again()
            engine.step_rewards = []
            engine.advance(self._run.engine.clock)
        return np.concatenate([np.zeros(0), *engine.step_rewards])

    @cached_property
    def rms_error(self) -> Floats:
        """Of a prediction's V, or else of Q, as each episode ends. An entry counts even before it is learned."""
        if not isinstance(engine := self._run.engine, Training) or not len(self):
            return np.zeros(0)
        errors = engine.readings()[1]
        if len(errors) < engine.episodes_done:
            again = self._again()
            again.measure_at(np.arange(1, engine.episodes_done + 1))
            again.advance(engine.clock)
            errors = again.readings()[1]
        return np.append(errors, self._run.rms_error())[: len(self)]

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each episode. A prediction's has its `rms_error` too."""
        pandas = require("pandas", "pandas", "`to_frame`")
        names = ["reward", "steps", "first_action"] + ["rms_error"] * (
            self._run.engine.predicts and not self._run.was_forced
        )
        return pandas.DataFrame({"episode": np.arange(1, len(self) + 1), **{n: getattr(self, n) for n in names}})

    @property
    def updates(self) -> Ints:
        return self._losses[0]

    @property
    def loss(self) -> Floats:
        """NaN where the policy might never finish, and for a prediction, which has no policy of its own."""
        return self._losses[1]

    def replay(self, pauses: int = _CHECKS) -> Iterator[Run]:
        """The same run again, paused at widening intervals: first before any update, last at its end.

        A run is fixed by its seed, so training never has to stop for a record that nobody may want.
        """
        return self._paused(np.geomspace(1, max(self._run.engine.clock, 1), pauses))

    def snapshots(self, pauses: int = _CHECKS) -> Iterator[Snapshot]:
        """The table before any update, and then at intervals that widen from when it first changes to the end."""
        total = self._run.engine.clock
        least = max(min(self._run.model.n_pairs, total) // 16, 1)  # fewer updates show too little to be worth a pause
        quiet = self._quiet_updates(least)
        rest = max(total - quiet, 1)
        for run in self._paused(quiet + np.geomspace(rest, min(max(least, quiet // 20), rest), pauses)):
            table, is_earlier = run.engine.table(), run.stage is not self._run.stage
            if is_earlier:
                table = Renaming(run.model, self._run.model).table(table)
            yield Snapshot(run.engine.updates, run.engine.episodes_done, table, is_earlier)

    def _fresh(self) -> Run:
        if self._run.was_forced:
            raise UsageError("a run along forced routes cannot be replayed, so it has no figures at intervals")
        return Run(self._run.course, self._run.seed)

    def _again(self) -> Training:
        engine = self._fresh().engine
        assert isinstance(engine, Training)
        return engine

    def _paused(self, counts: Floats) -> Iterator[Run]:
        run = self._fresh()
        yield run
        for until in np.unique(counts.round().astype(np.int64)).tolist():
            if run.engine.clock < until and not run.engine.finished:
                run.engine.advance(until)
                yield run

    def _quiet_updates(self, least: int) -> int:
        """About how long the table stayed as it began, as it does until a learner first finds a reward."""
        total = max(self._run.engine.clock, 1)
        runs = self._paused(np.geomspace(least, total, _PROBES))
        first, quiet = next(runs).engine.q.copy(), 0
        for run in runs:
            if not np.array_equal(run.engine.q, first, equal_nan=True):
                return quiet
            quiet = run.engine.clock
        return 0

    @cached_property
    def _losses(self) -> tuple[Ints, Floats]:
        points = ((run.engine.updates, None if run.engine.predicts else run.grade().loss) for run in self.replay())
        updates, losses = zip(*points)
        return np.array(updates), np.array(losses, float)
