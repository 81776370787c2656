"""Batch Q-learning (Sutton and Barto, section 6.3).

Take each action n times, and remember what happened. Replaying all of it with the Q-learning update
settles on the exact Q of the world in which chances are the frequencies seen, so the solver does the
replaying. If the table is not yet right, take more samples.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from qldsl.learn.simulator import has_noise, is_chancy
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Rows, offsets
from qldsl.report import Table
from qldsl.search.survey import Survey, survey
from qldsl.solve.exact import Solver
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import choose, ties
from qldsl.support import prices
from qldsl.support.budget import spend

SAMPLES = (2**8, 2**16, 2**24, 2**32, 2**40, 2**48, 2**56, 2**62)
"""Of each action, round by round. A draw takes the same time however many it counts."""


class BatchQ:
    """`is_right` is told each settled table and its n, and says whether to stop. No exact value reaches the table."""

    episodes_done = stage_number = 0
    predicts = False

    def __init__(self, model: Model, shape: Survey, seed: int, is_right: Callable[[Table, int], bool]) -> None:
        self.model, self._shape = model, shape
        self.tally = np.zeros(model.n_outcomes, np.int64)
        self._noise = np.zeros(model.n_outcomes) if has_noise(model) else None
        """For each outcome, the sum of its samples' normal draws."""
        self.n = self.updates = 0
        self.finished = self.gave_up = False
        self._solver: Solver | None = None
        self._settled: Table | None = None
        draws = model.n_outcomes > model.n_pairs or self._noise is not None
        self._slices = self._work(np.random.default_rng(seed) if draws else None, is_right)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_slices": iter(())}

    @property
    def clock(self) -> int:
        """It moves with each update, and once more when the run ends."""
        return self.updates + self.finished

    @property
    def samples(self) -> int:
        return self.n * int(np.count_nonzero(self.model.live))

    @property
    def visits(self) -> Ints:
        return self.model.live * np.int64(self.n)

    @property
    def q(self) -> Floats:
        if self._settled:
            return self._settled.q
        return backup(self._solver.rows, self._solver.values) if self._solver else np.where(self.model.live, np.nan, 0)

    @property
    def progress(self) -> tuple[int, int | None, str]:
        return self.updates, None, "updates"

    def table(self) -> Table:
        """The last that settled; until there is one, the first as it stands."""
        if self._settled:
            return self._settled
        values, best = ties(self.model, q := self.q)
        chosen = choose(self.model, self.model.goals, best, self.tally.astype(float))[0]
        return Table(q, values, best, chosen, np.isnan(values) & self._shape.valued)

    def advance(self, until: int) -> None:
        while self.clock < until and not self.finished:
            next(self._slices)

    def _work(self, rng: Any, is_right: Callable[[Table, int], bool]) -> Iterator[None]:
        model = self.model
        for n in SAMPLES if is_chancy(model) else (1,):
            self.tally += (counts := _draw(model, n - self.n, rng))
            if self._noise is not None:  # a sum of normal draws is one draw
                spend(prices.DRAWN_OUTCOME * len(counts))
                self._noise += np.sqrt(counts) * model.noise * rng.standard_normal(len(counts))
            seen, self.n, before = self._remembered(n), n, self.updates
            # Which steps are possible is the same, if each of them has been seen.
            shape = self._shape if seen.n_outcomes == model.n_outcomes else survey(seen, model.goals)
            self._solver = solver = Solver(seen, shape)
            for _ in solver.work():
                self.updates = before + solver.updates
                yield
            self._settled = solver.table(model.goals)[0]._replace(unknown=self._shape.valued & ~shape.valued)
            self._solver = None
            del seen, solver
            if is_right(self._settled, n):
                break
        else:
            self.gave_up = True
        self.finished = True
        yield

    def _remembered(self, n: int) -> Rows:
        """The world of the steps seen, by their frequencies."""
        model, seen = self.model, self.tally > 0
        reward = model.reward if self._noise is None else model.reward + self._noise / np.maximum(self.tally, 1)
        if seen.all():
            return replace(model, chance=self.tally / n, reward=reward)
        first_outcome = offsets(model.over_outcomes(np.add, seen.astype(np.int32)))
        columns = model.next_state[seen], self.tally[seen] / n, reward[seen]
        return Rows(model.first_pair, first_outcome, *columns, model.ends, model.discount)


def _draw(rows: Rows, n: int, rng: Any) -> Ints:
    """How often each outcome comes when each action is taken n times: one multinomial draw for each."""
    counts, widths = np.full(rows.n_outcomes, n, np.int64), np.diff(rows.first_outcome)
    spend(prices.DRAWN_OUTCOME * (rows.n_outcomes - rows.n_pairs))
    for width in np.flatnonzero(np.bincount(widths)[2:]) + 2:
        outcomes: Any = rows.first_outcome[:-1][widths == width, None] + np.arange(width, dtype=np.int32)
        # The last outcome gets what is left, which would round a tiny chance away.
        outcomes = np.take_along_axis(outcomes, rows.chance[outcomes].argsort(axis=1, kind="stable"), axis=1)
        counts[outcomes] = rng.multinomial(n, rows.chance[outcomes])
    return counts
