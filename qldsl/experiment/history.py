"""How a run went."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qldsl.experiment.run import Run
from qldsl.learn.training import Training
from qldsl.model.rows import Floats, Ints
from qldsl.report import Snapshot
from qldsl.support.errors import UsageError

_CHECKS, _PROBES = 40, 100


class History:
    """`reward`, `steps` and `first_action` have an entry for each episode; `loss` one for each of `updates`."""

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
        return self._run.model.pair_names(self._openings)

    @property
    def updates(self) -> Ints:
        return self._losses[0]

    @property
    def loss(self) -> Floats:
        """NaN where the policy might never finish."""
        return self._losses[1]

    def replay(self, pauses: int = _CHECKS) -> Iterator[Run]:
        """The same run again, paused at widening intervals: first before any update, last at its end.

        A run is fixed by its seed, so training never has to stop for a record that nobody may want.
        """
        if self._run.was_forced:
            raise UsageError("a run along forced routes cannot be replayed, so it has no losses at intervals")
        return self._paused(np.geomspace(1, max(self._run.engine.clock, 1), pauses))

    def snapshots(self, pauses: int = _CHECKS) -> Iterator[Snapshot]:
        """The table before any update, and then at intervals that widen from when it first changes to the end."""
        total = self._run.engine.clock
        least = max(min(self._run.model.n_pairs, total) // 16, 1)  # fewer updates show too little to be worth a pause
        quiet = self._quiet_updates(least)
        rest = max(total - quiet, 1)
        for run in self._paused(quiet + np.geomspace(rest, min(max(least, quiet // 20), rest), pauses)):
            yield Snapshot(run.engine.updates, run.engine.episodes_done, run.engine.table())

    def _paused(self, counts: Floats) -> Iterator[Run]:
        run = Run(self._run.optimum, self._run.learner)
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
        updates, losses = zip(*((run.engine.updates, run.grade().loss) for run in self.replay()))
        return np.array(updates), np.array(losses, float)
