"""How a run went."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qldsl.analysis.learning import Run
from qldsl.engine.training import Training
from qldsl.model.rows import Floats, Ints
from qldsl.report import Snapshot

_CHECKS = 40


class History:
    """`reward`, `steps` and `first_action` have an entry for each episode; `loss` one for each of `updates`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.reward: Floats = np.zeros(0)
        """Undiscounted."""
        self.steps: Ints = np.zeros(0, np.int64)
        self._openings: Ints = np.zeros(0, np.int64)
        if isinstance(run.engine, Training):
            self.reward, self.steps, self._openings = run.engine.episodes()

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

    def replay(self, pauses: int = _CHECKS, first: int = 1) -> Iterator[Run]:
        """The same run again, paused at widening intervals: before any update, after `first`, and last at its end.

        A run is fixed by its seed, so training never has to stop for a record that nobody may want.
        """
        total, run = self._run.engine.updates, Run(self._run.optimum, self._run.given)
        yield run
        for until in np.unique(
            np.geomspace(max(total, 1), min(max(first, 1), max(total, 1)), pauses).round().astype(np.int64)
        ).tolist():
            if run.engine.updates < until and not run.finished:
                run.advance(until)
                yield run

    def snapshots(self, pauses: int = _CHECKS) -> Iterator[Snapshot]:
        """The table at each pause of a `replay`. The very first updates show too little to be worth one."""
        first = min(self._run.model.n_pairs, self._run.engine.updates) // 16
        for run in self.replay(pauses, first):
            episodes = run.engine.episodes_done if isinstance(run.engine, Training) else 0
            yield Snapshot(int(run.engine.updates), int(episodes), run.table())

    @cached_property
    def _losses(self) -> tuple[Ints, Floats]:
        updates, losses = zip(*((run.engine.updates, run.grade().loss) for run in self.replay()))
        return np.array(updates), np.array(losses, float)
