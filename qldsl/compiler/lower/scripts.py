"""What scripts do in the states where they run: their rewards, their changes of layer, and their faults."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from qldsl.compiler.formulas import shape_of
from qldsl.compiler.lower.draws import DRAWS
from qldsl.compiler.lower.frames import Frame, Line, TooWide, run
from qldsl.compiler.lower.grouping import Shapes
from qldsl.compiler.lower.space import Fault, Space
from qldsl.compiler.lower.table import Effects, new_effects
from qldsl.compiler.plan import REWARD, VARIANCE, Step
from qldsl.compiler.states import States
from qldsl.model.rows import Floats, Ints
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import figure

Script = tuple[Step, ...]
SpanOf = Callable[[int, int], Span]
"""Of a row's script, at a step."""

USE_MEAN = "where only a draw's average matters, as in a reward, `mean(…)` leaves the exact values as they are"
_SAMPLE = 32


def run_scripts(space: Space, scripts: Sequence[Script], which: Ints, states: States) -> tuple[Ints, Effects]:
    """Row i runs `scripts[which[i]]`. Returns each outcome's row, in order, and its effect."""
    origins: list[Ints] = [np.zeros(0, np.intp)]
    effects, count = [new_effects(0)], 0
    for script, rows, constants in Shapes(map(_shape, scripts)).split(which):
        own = states.take(rows)
        own.given |= constants
        span_of = partial(_span, scripts, which[rows])
        for first, frame in _frames(space, script, own, span_of):
            count += len(frame.rows.origin)
            if script:
                space.check_outcomes(count, span_of(first, len(script) - 1), USE_MEAN)
            spend(prices.OUTCOME * len(frame.rows.origin))
            origins.append(rows[first + frame.rows.origin])
            effects.append(
                _effects(space, script, frame, partial(_span, scripts, which[rows[first:][: len(frame.states)]]))
            )
    origin, effect = np.concatenate(origins), np.concatenate(effects)
    if (origin[1:] >= origin[:-1]).all():
        return origin, effect
    order = np.argsort(origin, kind="stable")
    return origin[order], effect[order]


def _shape(script: Script) -> tuple[tuple[Line, ...], list[float]]:
    constants: list[float] = []
    lines = (Line(step.operation, step.target, tuple(shape_of(f, constants) for f in step.formulas)) for step in script)
    return tuple(lines), constants


def _span(scripts: Sequence[Script], which: Ints, row: int, step: int) -> Span:
    return scripts[which[row]][step].span


def _frames(space: Space, script: tuple[Line, ...], states: States, span_of: SpanOf) -> Iterator[tuple[int, Frame]]:
    draws, first = [step for step, line in enumerate(script) if line.operation in DRAWS], 0
    try:
        if draws and len(states) > _SAMPLE:  # a few states show at once what all of them would make
            outcomes = work = 0.0
            for _, frame in run(script, states.take(np.random.default_rng(0).choice(len(states), _SAMPLE, False))):
                outcomes += len(frame.rows.origin) * len(states) / _SAMPLE
                work += frame.widest * len(states) / _SAMPLE
                if outcomes > 1.5 * limits.OUTCOMES or work > 20 * limits.OUTCOMES:
                    size = f"these draws make at least {max(outcomes, work):,.0f} outcomes, by an estimate"
                    space.problems.too_large(span_of(0, draws[-1]), size, limits.OUTCOMES, USE_MEAN)
        for first, frame in run(script, states):
            yield first, frame
    except TooWide as wide:
        size = (
            f"in one state, these draws make {figure(wide.rows) if wide.rows > 1e18 else f'{wide.rows:,.0f}'} outcomes"
        )
        space.problems.too_large(span_of(first, wide.step), size, limits.DRAWN, USE_MEAN)


def _effects(space: Space, script: tuple[Line, ...], frame: Frame, span_of: SpanOf) -> Effects:
    effects, layers = new_effects(len(frame.rows.origin), chance=frame.rows.chance), space.layers
    layer = frame.states.layer[frame.rows.origin]
    for target, step in {line.target: step for step, line in enumerate(script) if line.target >= VARIANCE}.items():
        values = np.broadcast_to(frame.value(target), len(layer))
        if target >= 0:
            index = layers.variables[target].index_of(values)
            is_faulty = index < 0
            effects["change"] += np.where(is_faulty, 0, index - layers.value(layer, target)) * layers.stride(target)
            effects["sets"] |= each_step_bit(space, target)
        else:
            is_faulty = ~(np.abs(values) <= limits.REWARD ** (1 if target == REWARD else 2))
            effects["reward" if target == REWARD else "variance"] = np.where(is_faulty, 0, values)
        if is_faulty.any():
            explain = partial(_fault, space, frame, span_of, target, step, values)
            effects["fault"] += space.faults(is_faulty & (effects["fault"] == 0), explain)
    return effects


def each_step_bit(space: Space, variable: int) -> int:
    """Those with one value never change, and there are too few states for 32 of the others."""
    sizes = [len(each.values) for each in space.layers.variables]
    return (sizes[variable] > 1) << sum(size > 1 for size in sizes[:variable])


def _fault(space: Space, frame: Frame, span_of: SpanOf, target: int, step: int, values: Floats, row: int) -> Fault:
    origin, value = int(frame.rows.origin[row]), values[row]
    if np.isnan(value):
        why, step = frame.states.cause(origin)
        return Fault(span_of(origin, step), why)
    if target < 0:
        return past_the_limit(span_of(origin, step), value if target == REWARD else np.sqrt(value))
    variable, hint = space.layers.variables[target], "name one of them"
    if variable.is_number:
        said, low, high = figure(value, 12), figure(variable.codes.min(), 15), figure(variable.codes.max(), 15)
        mend = (
            "`floor(…)`" if value % 1 else f"`min(…, {high})`" if value > variable.codes.max() else f"`max(…, {low})`"
        )
        hint = f"nothing is clamped or rounded in silence: use {mend}, or rule this out with `needs` or an end"
        if len(variable.values) == 1:
            hint = f"`var` lists every value, as in `var {variable.name} = {low}..{figure(variable.codes[0] + 9, 15)}`"
    else:
        others = (each for each in space.layers.variables if not each.is_number and value in each.codes)
        said = next(f"`{each.values[each.codes.tolist().index(value)]}`" for each in others)
    return Fault(
        span_of(origin, step), f"`{variable.name}` would be {said}", f"its values are {variable.listed()}; {hint}"
    )


def past_the_limit(span: Span, reward: float) -> Fault:
    return Fault(span, f"this reward is {figure(reward)}", f"keep it within ±{limits.REWARD:g}")
