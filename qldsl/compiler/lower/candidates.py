"""Narrows the states that a rule may be offered in by its condition, and spells out its family."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from qldsl.compiler.formulas import Formula, Read, constant, reads
from qldsl.compiler.lower.scripts import USE_MEAN, Scripts, has_draws
from qldsl.compiler.lower.space import FEWER, GUARD_CONDITION, Fault, Space
from qldsl.compiler.plan import FIRST_LOCAL
from qldsl.compiler.states import States
from qldsl.model.rows import Floats, Ints, Mask, runs
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import figure

_MANY = 1_000_000
"""Fewer offers than this are quick to make."""
_SAMPLE = 15


class Kind(NamedTuple):
    """What rules share that ask the same of the same variables."""

    items: int
    pinned: tuple[int, ...]
    rest: Formula
    ranges: tuple[tuple[Formula, Formula], ...]


class Candidates(NamedTuple):
    """Rows that may become offers."""

    states: States
    slot: Ints
    """Each one's place in the order of actions."""
    rule: Ints
    fault: Ints

    def take(self, rows: Ints, faults: Ints) -> "Candidates":
        return Candidates(
            self.states.take(rows), self.slot[rows], self.rule[rows], np.where(self.fault, self.fault, faults)[rows]
        )

    def meeting(self, space: Space, condition: Formula) -> "Candidates":
        """One in which the condition has a fault is kept, since a later rule may replace it."""

        def explain(row: int) -> Fault:
            return Fault(space.plan.ways.rules[self.rule[row]].needs.span, self.states.cause(row)[0], GUARD_CONDITION)

        met = self.states.value(condition)
        return self.take(np.flatnonzero(met != 0), space.faults(np.isnan(met), explain))

    def spelt_out(self, space: Space, index: int, kind: Kind, so_far: int) -> "Candidates":
        """A row for each value of a family's index. The later ranges count at once, unless they turn on an index."""
        ends, *later = kind.ranges[index:]

        def span(row: int) -> Span:
            return space.plan.ways.rules[self.rule[row]].indices[index].span

        def explain(row: int) -> Fault:
            if np.isnan(first[row] + last[row]):
                return Fault(span(row), self.states.cause(row)[0])
            what = f"this range is {figure(first[row], 12)}..{figure(last[row], 12)}"
            return Fault(span(row), what, "its ends must be whole, and below 1e15: round them with `floor` or `ceil`")

        first, last = map(self.states.value, ends)
        is_valid, counts = _counted(first, last)
        if len(counts):
            known = (_counted(*map(self.states.value, each))[1] for each in later if not reads(each, "local"))
            whole = reduce(lambda a, b: np.minimum(a * b, 1e100), known, counts)
            space.check_outcomes(so_far + whole.sum(), span(0))
            if whole.max() > limits.LISTED_NAMES:
                space.problems.too_large(span(0), f"this makes {whole.max():,.0f} actions", limits.LISTED_NAMES)
            if index == 0 and (later or counts.sum() > _MANY):
                self._estimate(space, kind, span(0))
        spend(prices.OUTCOME * int(counts.sum()))
        rows = np.repeat(np.arange(len(counts)), sizes := counts.astype(np.intp))
        spelt = self.take(rows, space.faults(~is_valid, explain))
        values = np.where(is_valid, np.rint(first), np.nan)[rows] + runs(np.zeros_like(sizes), sizes)
        spelt.states.given[Read("local", FIRST_LOCAL - index)] = values
        return spelt

    def _estimate(self, space: Space, kind: Kind, span: Span) -> None:
        """Follows one value of each index, in a few rows, and weighs it by how many it stands for."""
        rows, picks = np.random.default_rng(0).integers(len(self.slot), size=_SAMPLE), np.random.default_rng(1)
        states, weights = self.states.take(rows), np.full(len(rows), float(len(self.slot)))
        for index, ends in enumerate(kind.ranges):
            first, last = map(states.value, ends)
            counts = _counted(first, last)[1]
            weights = np.minimum(weights * counts, 1e100)
            states.given[Read("local", FIRST_LOCAL - index)] = np.rint(first) + picks.random(len(rows)) * counts // 1
        _check_estimates(space, weights, span, FEWER)
        branches = [space.plan.ways.rules[rule].branches for rule in self.rule[rows].tolist()]
        scripts = [own[0].script if constant(own[0].chance) else () for own in branches]
        if weights.mean() > _MANY and any(map(has_draws, scripts)):
            weights *= states.value(kind.rest or (1.0,)) == 1
            ways = np.bincount(Scripts(space, scripts).run(np.arange(_SAMPLE), states)[0], minlength=_SAMPLE)
            _check_estimates(space, weights * ways, span, USE_MEAN)


def _counted(first: Floats, last: Floats) -> tuple[Mask, Floats]:
    """Which ranges are sound, and their lengths. A faulty one counts 1, to carry its fault."""
    is_valid = (np.abs(first - np.rint(first)) + np.abs(last - np.rint(last)) <= 1e-9) & (np.abs(first) < 1e15)
    return is_valid, np.where(is_valid, (np.rint(last) - np.rint(first.clip(-1e15, 1e15)) + 1).clip(0, 1e100), 1)


def _check_estimates(space: Space, estimates: Floats, span: Span, hint: str) -> None:
    """A mean is at least half the median, so a few unusual rows cannot condemn a world."""
    if (count := float(np.median(estimates))) > 2 * limits.OUTCOMES:
        space.check_outcomes(float(f"{count:.0e}"), span, hint, "about ")
