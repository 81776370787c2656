"""What scripts do in the states where they run: their rewards, their changes of layer, and their faults."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from qldsl.compiler.formulas import shape_of
from qldsl.compiler.lower.draws import DRAWS
from qldsl.compiler.lower.frames import Frame, Line, Pace, TooWide
from qldsl.compiler.lower.grouping import Shapes
from qldsl.compiler.lower.space import Fault, Space
from qldsl.compiler.lower.table import Effects, join_effects, new_effects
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


def has_draws(script: Script) -> bool:
    return any(step.operation in DRAWS for step in script)


def sample_of(count: int) -> Ints:
    """A few rows that stand for so many."""
    return np.random.default_rng(0).choice(count, min(count // 4 + 1, _SAMPLE), replace=False)


class Scripts:
    def __init__(self, space: Space, scripts: Sequence[Script]) -> None:
        self.space, self._scripts, self.shapes = space, scripts, Shapes(map(_shape, scripts))
        self._paces: dict[int, Pace] = defaultdict(Pace)

    def run(self, which: Ints, states: States) -> tuple[Ints, Effects]:
        """Row i runs the script `which[i]`. Returns each outcome's row, in order, and its effect."""
        origins: list[Ints] = []
        effects, count = [], 0
        for script, rows, frame, span_of in self._frames(which, states):
            count += len(frame.rows.origin)
            if script:
                self.space.check_outcomes(count, span_of(0, len(script) - 1), USE_MEAN)
            spend(prices.OUTCOME * len(frame.rows.origin))
            origins.append(rows[frame.rows.origin])
            effects.append(_effects(self.space, script, frame, span_of))
        if len(effects) == 1:
            return origins[0], effects[0]
        origin, effect = np.concatenate([np.zeros(0, np.intp), *origins]), join_effects(effects)
        if (origin[1:] >= origin[:-1]).all():
            return origin, effect
        order = np.argsort(origin, kind="stable")
        return origin[order], effect.take(order)

    def estimate(self, which: Ints, states: States, count: float) -> float:
        """The outcomes of so many rows, from these few. It refuses at once what would be far too many."""
        outcomes = work = 0.0
        for script, _, frame, span_of in self._frames(which, states):
            outcomes += len(frame.rows.origin) * count / len(which)
            work += frame.widest * count / len(which)
            if count > len(which) and (outcomes > 1.5 * limits.OUTCOMES or work > 20 * limits.OUTCOMES):
                last = max(step for step, (operation, _, _) in enumerate(script) if operation in DRAWS)
                size = f"these draws make at least {max(outcomes, work):,.0f} outcomes, by an estimate"
                self.space.problems.too_large(span_of(0, last), size, limits.OUTCOMES, USE_MEAN)
        return outcomes

    def _frames(self, which: Ints, states: States) -> Iterator[tuple[tuple[Line, ...], Ints, Frame, SpanOf]]:
        """Each with its script and its rows."""
        for script, rows, constants in self.shapes.split(which):
            own, done = states.take(rows if len(rows) < len(states) else slice(None)), 0
            own.given |= constants
            try:
                for frame in self._paces[self.shapes.group[which[rows[0]]]].run(script, own):
                    some = rows[done : (done := done + len(frame.states))]
                    yield script, some, frame, partial(self._span, which[some])
            except TooWide as wide:
                count = figure(wide.rows) if wide.rows > 1e18 else f"{wide.rows:,.0f}"
                size = f"in one state, these draws make {count} outcomes"
                self.space.problems.too_large(self._span(which[rows], done, wide.step), size, limits.DRAWN, USE_MEAN)

    def _span(self, which: Ints, row: int, step: int) -> Span:
        return self._scripts[which[row]][step].span


def _shape(script: Script) -> tuple[tuple[Line, ...], list[float]]:
    constants: list[float] = []
    lines = [
        (operation, target, tuple([shape_of(formula, constants) for formula in formulas]))
        for operation, target, formulas, _ in script
    ]
    return tuple(lines), constants


def _effects(space: Space, script: tuple[Line, ...], frame: Frame, span_of: SpanOf) -> Effects:
    effects, layers = new_effects(len(frame.rows.origin), chance=frame.rows.chance), space.layers
    layer = frame.states.layer[frame.rows.origin]
    for target, step in {target: step for step, (_, target, _) in enumerate(script) if target >= VARIANCE}.items():
        values = np.broadcast_to(frame.value(target), len(layer))
        if target >= 0:
            index = layers.variables[target].index_of(values)
            is_faulty = index < 0
            effects["change"] += np.where(is_faulty, 0, index - layers.value(layer, target)) * layers.stride(target)
            effects["sets"] |= space.bits[target]
        else:
            is_faulty = ~(np.abs(values) <= limits.REWARD ** (1 if target == REWARD else 2))
            effects["reward" if target == REWARD else "variance"] = np.where(is_faulty, 0, values)
        if is_faulty.any():
            explain = partial(_fault, space, frame, span_of, target, step, values)
            effects["fault"] += space.faults(is_faulty & (effects["fault"] == 0), explain)
    return effects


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
