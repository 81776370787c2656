"""Checks what keywords and command-line options give, by the same grammar and table as the language."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from qldsl.compiler.compile import Overrides
from qldsl.compiler.resolve.learners import evaluate
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.program import Program
from qldsl.compiler.resolve.symbols import Symbols
from qldsl.methods import BATCH_Q, METHODS, SETTINGS, Learner
from qldsl.report import SECTIONS
from qldsl.settings import OTHER_NAMES, Setting, Value
from qldsl.source.diagnostics import Problems, Source
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, figure, listed, normal
from qldsl.syntax.parser import parse_value


def overrides(params: Mapping[str, Any] | None, discount: Any, start: Any, goal: Any) -> Overrides:
    if discount is not None and not 0 <= (discount := number("the discount", discount)) <= 1:
        raise UsageError(f"the discount must be between 0 and 1, not {figure(discount, 12)}")
    numbers = {normal(name): number(f"`{name}`", value) for name, value in (params or {}).items()}
    return Overrides(numbers, discount, _place(start), _place(goal))


def _place(given: Any) -> str | None:
    if isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(part, Real) for part in given):
        return f"({given[0]}, {given[1]})"
    return None if given is None else str(given)


def number(what: str, given: Any) -> float:
    value = _value(given)
    if value is None or value.kind != "number":
        raise UsageError(f"{what} must be a finite number, such as 0.5 or 2/3, not `{given}`")
    return value.first


def _value(given: Any, setting: Setting | None = None) -> Value | None:
    if isinstance(given, Real) and not isinstance(given, bool):
        return Value.of(float(given)) if abs(given) < 1e308 and math.isfinite(given) else None  # type: ignore[operator]
    if isinstance(given, tuple | list) and len(given) == 2:
        first, last = map(_value, given)
        is_pair = first and last and first.kind == last.kind == "number"
        return Value("schedule", first.first, last.first) if first and last and is_pair else None
    if not isinstance(given, str) or not (parsed := parse_value(source := Source(given))):
        return None
    return evaluate(Numbers(Program([], Problems(source), Symbols()), {}), parsed, setting)


def setting(name: str, given: Any) -> Value:
    if name in OTHER_NAMES:
        raise UsageError(f"`{name}` is called `{OTHER_NAMES[name]}` here")
    if name in ("gamma", "discount"):
        raise UsageError("the discount belongs to the world: give `discount=` when loading it")
    if name not in SETTINGS:
        known = f"; the settings are {listed(list(SETTINGS), most=len(SETTINGS))}"
        raise UsageError(f"there is no setting `{name}`{did_you_mean(name, SETTINGS) or known}")
    value = _value(given, SETTINGS[name])
    fault = f"`{name}` cannot be `{given}`" if value is None else SETTINGS[name].fault(name, value)
    if value is None or fault:
        raise UsageError(f"{fault}; give it like {listed([f'`{e}`' for e in SETTINGS[name].examples], joint='or')}")
    return value


def learner(learners: Sequence[Learner], name: str | None, method: str | None, keywords: Mapping[str, Any]) -> Learner:
    """The world's first learner, or the one named, with these settings in place of its own.

    Its own settings that no longer apply are dropped. A world with no learner has batch Q-learning, unless a
    setting asks for the textbook's.
    """
    given = {key: setting(key, value) for key, value in keywords.items() if value is not None}
    if not learners:
        usual = "q-learning" if name == "q-learning" or given.keys() - {"seed"} else BATCH_Q
        learners = [Learner(usual, usual, {})]
    named = {each.name: each for each in learners}
    if name is not None and normal(name) not in named:
        advice = "; to pick a method, use `--method`" if name in METHODS else did_you_mean(name, named)
        raise UsageError(f"this world has no learner `{name}`, only {listed(list(named))}{advice}")
    picked = learners[0] if name is None else named[normal(name)]
    if method is not None and (method := str(method).lower()) != picked.method:
        if method not in METHODS:
            known = f"; the methods are {listed(list(METHODS), most=len(METHODS))}"
            raise UsageError(f"there is no method `{method}`{did_you_mean(method, METHODS) or known}")
        picked = picked._replace(name=method if picked.name == picked.method else picked.name, method=method)
    own = {key: value for key, value in picked.settings.items() if key not in given}
    picked = picked._replace(settings=given | own)  # the first budget wins
    for key, why in picked.ignored():
        if key in given:
            needs_episodes = picked.budget == "sweeps" and key in ("explore", "limit", "starts")
            advice = "; add `--method q-learning`" if picked.method == BATCH_Q else "; give `episodes` or `steps` too"
            raise UsageError(why + advice * (needs_episodes or picked.method == BATCH_Q))
    return picked.without_ignored()


def sections(show: str | Iterable[str], has_verdict: bool) -> tuple[str, ...]:
    names = [name.strip().lower() for name in (show.split(",") if isinstance(show, str) else show)]
    for name in names:
        if name not in SECTIONS:
            known = f"; the sections are {listed(SECTIONS, most=len(SECTIONS))}"
            raise UsageError(f"there is no section `{name}`{did_you_mean(name, SECTIONS) or known}")
        if name == "verdict" and not has_verdict:
            raise UsageError("the exact optimum has no verdict: that section grades a learner or a policy")
    return tuple(dict.fromkeys(names))
