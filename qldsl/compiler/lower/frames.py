"""Runs one script over many states at once, with a row for each way in which its draws may fall."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from qldsl.compiler.formulas import Formula, Read, evaluate, reads
from qldsl.compiler.lower.draws import DRAWS, Draw
from qldsl.compiler.lower.grouping import distinct
from qldsl.compiler.plan import VARIANCE
from qldsl.compiler.states import States
from qldsl.model.rows import Floats, Ints, marked, offsets, runs, sums
from qldsl.support import limits, prices
from qldsl.support.budget import spend

_ROWS = 1 << 17
"""Worked on at once: temporaries this small stay in the cache, and add nothing to the peak."""
_LEAST = 1e-200
"""A draw's value is left out if it is less likely than this, and no product of chances falls below it."""

Line = tuple[str, int, tuple[Formula, ...]]
"""A Step, less its place in the source."""


class TooWide(Exception):
    def __init__(self, rows: float, step: int) -> None:
        self.rows, self.step = rows, step


class Falls(NamedTuple):
    """The ways in which some draws may fall, state by state."""

    origin: Ints
    chance: Floats
    values: dict[int, Floats]
    """Of the locals that depend on those draws."""


class Frame:
    """Draws that nothing has yet combined are kept apart, so that their rows add up instead of multiplying."""

    def __init__(self, states: States) -> None:
        self.states, self.widest = states, len(states)
        self.rows = Falls(np.arange(len(states)), np.ones(len(states)), {})
        """Once it has run, the outcomes."""
        self._apart: list[Falls] = []

    def run(self, script: Sequence[Line]) -> "Frame":
        last_use = {key: step for step, (_, _, formulas) in enumerate(script) for key in reads(formulas, "local")}
        for step, (operation, target, formulas) in enumerate(script):
            self.states.step, needed = step, reads(formulas, "local")
            rows = self._joined([each for each in self._apart if each.values.keys() & needed])
            self._apart = [each for each in self._apart if not each.values.keys() & needed]
            if operation in DRAWS:
                rows = self._drawn(rows, DRAWS[operation], target, formulas)
            elif operation == "mean":
                total = sums(rows.origin, rows.chance * self._evaluate(rows, formulas[0]), len(self.states))
                self.states.given[Read("local", target)] = total
            elif rows.values:
                rows.values[target] = self._evaluate(rows, formulas[0])
            else:
                self.states.given[Read("local", target)] = self.states.value(formulas[0])
            kept = {key: own for key, own in rows.values.items() if key >= VARIANCE or last_use.get(key, 0) > step}
            if kept:
                self._apart.append(rows if len(kept) == len(rows.values) else _merged(rows._replace(values=kept)))
        self.rows = self._joined(self._apart)
        return self

    def value(self, target: int) -> Floats:
        return self._read(self.rows, Read("local", target))

    def _read(self, rows: Falls, part: Read) -> Any:
        if part.kind == "local" and part.key in rows.values:
            return rows.values[part.key]
        return by_state[rows.origin] if np.ndim(by_state := self.states.read(part)) else by_state

    def _evaluate(self, rows: Falls, formula: Formula) -> Floats:
        return np.broadcast_to(
            evaluate(formula, partial(self._read, rows), partial(self._faulted, rows)), len(rows.origin)
        )

    def _faulted(self, rows: Falls, where: Any, why: str) -> None:
        self.states.faulted(marked(len(self.states), rows.origin[np.broadcast_to(where, len(rows.origin))]), why)

    def _joined(self, parts: list[Falls]) -> Falls:
        rows = parts[0] if parts else self.rows._replace(values={})
        if len(parts) > 2:  # what is too wide is refused before any of it is made
            with np.errstate(over="ignore"):
                self._check(np.prod([np.bincount(each.origin) for each in parts], axis=0, dtype=float).sum())
        for other in parts[1:]:
            rows = self._product(rows, rows.origin, np.bincount(other.origin), other.chance, other.values)
        return rows

    def _product(self, rows: Falls, which: Ints, counts: Ints, chance: Floats, values: dict[int, Floats]) -> Falls:
        """Each row beside each entry of one run. The runs lie end to end, and `counts` are their lengths."""
        self._allow(counts[which].sum(dtype=float))
        entries, counts = runs(offsets(counts)[which], counts[which]), counts[which]
        joined = {key: np.repeat(own, counts) for key, own in rows.values.items()}
        joined |= {key: own.take(entries) for key, own in values.items()}
        product = (np.repeat(rows.chance, counts) * chance.take(entries)).clip(_LEAST)
        return Falls(np.repeat(rows.origin, counts), product, joined)

    def _drawn(self, rows: Falls, draw: Draw, target: int, formulas: tuple[Formula, ...]) -> Falls:
        given = [self._evaluate(rows, formula) for formula in formulas]
        some, which = distinct(given)
        arguments = [each[some, None] for each in given]
        with np.errstate(all="ignore"):
            is_valid = draw.is_valid(*arguments)
            least, most = (np.where(is_valid, end, 0) for end in draw.ends(*arguments))
            self._allow(len(some) * (width := (most - least).max() + 1))
            values = least + np.arange(width)
            weights = np.where(is_valid, draw.weights(values, *arguments), values == 0)
        if not is_valid.all():
            self._faulted(rows, ~is_valid.ravel()[which] & ~np.isnan(sum(given)), draw.rule)
        weights = weights / weights.sum(axis=1, keepdims=True)
        is_possible = weights > _LEAST
        drawn = {target: np.where(is_valid, values, np.nan)[is_possible]}
        return self._product(rows, which, is_possible.sum(axis=1), weights[is_possible], drawn)

    def _check(self, count: float) -> None:
        if count > (limits.DRAWN if len(self.states) == 1 else 8 * _ROWS):
            raise TooWide(min(count, 1e300), self.states.step)

    def _allow(self, count: float) -> None:
        self._check(count)
        spend(prices.DRAWN_OUTCOME * int(count))
        self.widest = max(self.widest, int(count))


def _merged(rows: Falls) -> Falls:
    some, which = distinct([rows.origin, *rows.values.values()])
    return Falls(rows.origin[some], sums(which, rows.chance), {key: own[some] for key, own in rows.values.items()})


class Pace:
    """Learns how many states a script can be run over at once."""

    def __init__(self) -> None:
        self._size = 1

    def run(self, script: Sequence[Line], states: States) -> Iterator[Frame]:
        """Frames for a few states at a time, in order. Raises TooWide for a single state."""
        first, has_draws = 0, any(operation in DRAWS for operation, _, _ in script)
        while first < len(states):
            size = min(self._size if has_draws else 4 * _ROWS, len(states) - first)
            try:
                frame = Frame(states.take(slice(first, first + size))).run(script)
            except TooWide:
                if size == 1:
                    raise
                self._size = max(size // 8, 1)
                continue
            first += size
            self._size = max(min(max(16 * size, self._size), size * _ROWS // frame.widest), 1)
            yield frame
