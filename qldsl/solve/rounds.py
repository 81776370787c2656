"""The rounds of the textbook's solvers, picked to be watched."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.report import Round, Table
from qldsl.solve.chain import policy_table
from qldsl.solve.linear import UNDERFLOW
from qldsl.solve.optimum import Optimum
from qldsl.solve.policy_iteration import policy_iteration
from qldsl.solve.ties import as_mask, finishing
from qldsl.solve.value_iteration import greedy, swept
from qldsl.support.words import counted, figure

MOST_UNASKED = 10_000
"""Unless later rounds are named, value iteration stops here."""
_FEW = 12
_LADDER = {3, *(step * 10**power for step in (0, 1, 2, 5) for power in range(7))}

Numbers = Sequence[float]
"""Ascending. The last may be infinity, for where the rounds lead."""


class _Step(NamedTuple):
    values: Floats
    chances: Floats | None = None


def of_sweeps(model: Model, chances: Floats | None, numbers: Numbers) -> list[Round]:
    """Of value iteration, or of evaluating the policy with these chances. Infinity is left out."""
    finite = [number for number in numbers if number < math.inf]
    return _picked(map(_Step, swept(model, chances)), finite, _sweep(model)) if finite else []


def limit_of_sweeps(optimum: Optimum, chances: Floats | None) -> Round:
    if chances is None:
        return Round(math.inf, optimum.table, "the exact optimum")
    values = policy_table(optimum, chances).values
    return Round(math.inf, greedy(optimum.model, values), "the policy's exact values" + _valueless(values))


def of_value_iteration(optimum: Optimum) -> list[Round]:
    """Until the values are the optimum's, if they get there."""

    def steps() -> Iterator[_Step]:
        for _, values in zip(range(MOST_UNASKED + 1), swept(optimum.model)):
            yield _Step(values)
            if _is_exact(optimum, values):
                return

    *earlier, last = _picked(steps(), None, _sweep(optimum.model))
    ending = "these are the optimum's values"
    if not _is_exact(optimum, last.table.values):
        gap = figure(np.nanmax(np.abs(last.table.values - optimum.table.values)), 3)
        how = "stopped" if last.number == MOST_UNASKED else "settled"
        ending = f"{how} here, up to {gap} from the optimum's values"
    if np.isnan(optimum.table.values).any():
        ending += ", in the states that can finish"
    return [*earlier, last._replace(note=f"{last.note}; {ending}")]


def of_policy_iteration(optimum: Optimum, chances: Floats, numbers: Numbers | None) -> list[Round]:
    """Round 0 is the policy with these chances. Each round has its policy's exact values."""
    model = optimum.model

    def describe(done: int, step: _Step, before: _Step | None) -> tuple[Table, str]:
        assert step.chances is not None
        note = "the starting policy" + _valueless(step.values)
        if before:
            changed = model.over_pairs(np.logical_or, step.chances != before.chances) & optimum.survey.valued
            note = f"the policy changed in {counted(int(changed.sum()), 'state')}"
        return policy_table(optimum, step.chances, step.values), note + "; it is optimal" * _is_optimal(optimum, step)

    return _picked(_policies(optimum, chances), numbers, describe)


def _policies(optimum: Optimum, chances: Floats) -> Iterator[_Step]:
    model, survey = optimum.model, optimum.survey
    yield (step := _Step(policy_table(optimum, chances).values, chances))
    if _is_optimal(optimum, step):
        return
    # The first policy may be mixed, or never finish. Those after it are neither.
    best = greedy(model, step.values).best & survey.usable
    kept = best & (chances == 1)
    preferred = np.where(model.for_pairs(model.over_pairs(np.logical_or, kept)), kept, best)
    for each in policy_iteration(model, survey.usable, finishing(model, survey.usable, preferred)):
        taken = as_mask(model, each.chosen).astype(float)
        if (taken != step.chances).any():
            yield (step := _Step(policy_table(optimum, taken).values, taken))
        if _is_optimal(optimum, step):
            return


Describe = Callable[[int, _Step, _Step | None], tuple[Table, str]]
"""From a count of rounds done, the last of them and the one before it."""


def _picked(steps: Iterator[_Step], numbers: Numbers | None, describe: Describe) -> list[Round]:
    """Rounds past the last repeat it. With no numbers: all if they are few, and else ever fewer, and the last."""
    wanted = {*range(_FEW), *_LADDER} if numbers is None else set(numbers)
    kept: dict[int, tuple[int, _Step, _Step | None]] = {}
    before: _Step | None = None
    for done, step in enumerate(steps):
        last = done, step, before
        if done in wanted:
            kept[done] = last
        if numbers and done == numbers[-1]:
            break
        before = step
    kept[done] = last
    if numbers is None:
        numbers = [number for number in kept if done < _FEW or number in _LADDER or number == done]
    numbers = sorted({done if number == math.inf else int(number) for number in numbers})
    return [Round(number, *describe(*kept.get(number, (done, step, step)))) for number in numbers]


def _sweep(model: Model) -> Describe:
    def describe(done: int, step: _Step, before: _Step | None) -> tuple[Table, str]:
        note = f"largest change {figure(np.abs(step.values - before.values).max(), 3)}" if before else "all zero"
        return greedy(model, step.values, done), note

    return describe


def _is_exact(optimum: Optimum, values: Floats) -> bool:
    is_near = np.abs(values - optimum.table.values) <= optimum.tolerance * optimum.sizes + UNDERFLOW
    return bool(is_near[optimum.survey.valued].all())


def _is_optimal(optimum: Optimum, step: _Step) -> bool:
    assert step.chances is not None
    errs = np.logical_and(step.chances, ~optimum.table.best) & optimum.model.for_pairs(optimum.survey.valued)
    return _is_exact(optimum, step.values) and not errs.any()


def _valueless(values: Floats) -> str:
    count = int(np.isnan(values).sum())
    return f"; from {counted(count, 'state')} it may never finish, so it has no value there" * bool(count)
