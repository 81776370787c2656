"""Runs one script over many states at once, with a row for each way in which its draws may fall."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from qldsl.compiler.formulas import Formula, Read, evaluate, reads
from qldsl.compiler.lower.draws import DRAWS
from qldsl.compiler.lower.grouping import distinct
from qldsl.compiler.plan import VARIANCE
from qldsl.compiler.states import States
from qldsl.model.rows import Floats, Ints, marked, offsets, runs, sums
from qldsl.support import limits, prices
from qldsl.support.budget import spend

_ROWS = 1 << 17
"""Worked on at once: temporaries this small stay in the cache, and add nothing to the peak."""


class Line(NamedTuple):
    """A step of a script, less its place in the source."""

    operation: str
    target: int
    formulas: tuple[Formula, ...]


class TooWide(Exception):
    def __init__(self, rows: float, step: int) -> None:
        self.rows, self.step = rows, step


class Frame:
    def __init__(self, states: States) -> None:
        self.states = states
        self.origin: Ints = np.arange(len(states))
        """For each row, its state's."""
        self.chance: Floats = np.ones(len(states))
        self.widest = len(states)
        self._drawn: dict[int, Floats] = {}
        """The locals that have a value for each row. The others have one for each state."""

    def run(self, script: Sequence[Line]) -> "Frame":
        last_use = {key: step for step, line in enumerate(script) for key in reads(line.formulas, "local")}
        for step, (operation, target, formulas) in enumerate(script):
            self.states.step = step
            if operation in DRAWS:
                self._draw(operation, target, formulas)
            elif operation == "mean":
                total = sums(self.origin, self.chance * self._by_row(formulas[0]), len(self.states))
                self.states.given[Read("local", target)] = total
            elif self._drawn.keys() & reads(formulas, "local"):
                self._drawn[target] = self._by_row(formulas[0])
            else:
                self.states.given[Read("local", target)] = self.states.value(formulas[0])
            if dead := [key for key in self._drawn if key < VARIANCE and last_use.get(key, 0) <= step]:
                self._merge_without(dead)
        return self

    def value(self, target: int) -> Floats:
        return self._read(Read("local", target))

    def _read(self, part: Read) -> Any:
        if part.kind == "local" and part.key in self._drawn:
            return self._drawn[part.key]
        return by_state[self.origin] if np.ndim(by_state := self.states.read(part)) else by_state

    def _by_row(self, formula: Formula) -> Floats:
        return np.broadcast_to(evaluate(formula, self._read, self._faulted), len(self.origin))

    def _faulted(self, rows: Any, why: str) -> None:
        self.states.faulted(marked(len(self.states), self.origin[np.broadcast_to(rows, len(self.origin))]), why)

    def _draw(self, name: str, target: int, formulas: tuple[Formula, ...]) -> None:
        draw, given = DRAWS[name], [self._by_row(formula) for formula in formulas]
        some, which = distinct(given)
        arguments = [each[some, None] for each in given]
        with np.errstate(all="ignore"):
            is_valid = draw.is_valid(*arguments)
            least, most = (np.where(is_valid, end, 0) for end in draw.ends(*arguments))
            counts = (most - least + 1).ravel()
            if (rows := max(counts[which].sum(), len(some) * counts.max())) > self._most_rows():
                raise TooWide(rows, self.states.step)
            spend(prices.DRAWN_OUTCOME * int(rows))
            values = least + np.arange(counts.max())
            weights = np.where(is_valid, draw.weights(values, *arguments), values == 0)
        if not is_valid.all():
            self._faulted(~is_valid.ravel()[which] & ~np.isnan(sum(given)), draw.rule)
        weights = weights / weights.sum(axis=1, keepdims=True)
        is_possible = weights > 1e-100  # so that no product of a few underflows
        counts = is_possible.sum(axis=1)
        entries, counts = runs(offsets(counts)[which], counts[which]), counts[which]
        self._drawn = {key: np.repeat(column, counts) for key, column in self._drawn.items()}
        self._drawn[target] = np.where(is_valid, values, np.nan)[is_possible].take(entries)
        self.origin = np.repeat(self.origin, counts)
        self.chance = np.repeat(self.chance, counts) * weights[is_possible].take(entries)
        self.widest = max(self.widest, len(entries))

    def _most_rows(self) -> int:
        return limits.DRAWN if len(self.states) == 1 else 8 * _ROWS

    def _merge_without(self, dead: list[int]) -> None:
        kept = {key: column for key, column in self._drawn.items() if key not in dead}
        some, which = distinct([self.origin, *kept.values()])
        chance = sums(which, self.chance)
        some, self.chance = some[chance > 0], chance[chance > 0]
        self.origin, self._drawn = self.origin[some], {key: column[some] for key, column in kept.items()}


def run(script: Sequence[Line], states: States) -> Iterator[tuple[int, Frame]]:
    """Frames for a few states at a time, each with its first state's index. Raises TooWide for a single state."""
    first, size = 0, _ROWS if all(line.operation not in DRAWS for line in script) else 1
    while first < len(states):
        try:
            frame = Frame(states.take(slice(first, first + size))).run(script)
        except TooWide:
            if (size := min(size, len(states) - first)) == 1:
                raise
            size = max(size // 8, 1)
            continue
        yield first, frame
        first += size
        size = max(min(16 * size, len(frame.states) * _ROWS // frame.widest), 1)
