"""Checks what keywords and command-line options give, by the same grammar and table as the language."""

import inspect
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from qldsl.compiler.compile import Overrides
from qldsl.compiler.resolve.learners import evaluate
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.program import Program
from qldsl.compiler.resolve.symbols import Symbols
from qldsl.methods import BATCH_Q, METHODS, RUN_SETTINGS, SETTINGS, Learner, OwnClass, brief
from qldsl.report import QUESTION, SECTIONS, Style
from qldsl.settings import OTHER_NAMES, Setting, Value
from qldsl.source.diagnostics import Problems, Source
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, figure, listed, normal
from qldsl.syntax.parser import parse_value

_FILE = re.compile(r"/|\.[A-Za-z]\w*$")
"""Other text is likelier a mistyped value than a path."""


def overrides(params: Mapping[str, Any] | None, discount: Any, start: Any, goal: Any) -> Overrides:
    if discount is not None and not 0 <= (discount := number("the discount", discount)) <= 1:
        raise UsageError(f"the discount must be between 0 and 1, not {figure(discount, 12)}")
    if not isinstance(params or {}, Mapping):
        raise UsageError(f'`params` maps names to numbers, as in `{{"size": 5}}`, and is not {brief(params)}')
    numbers = {normal(str(name)): number(f"`{name}`", value) for name, value in (params or {}).items()}
    return Overrides(numbers, discount, _place(start), _place(goal))


def _place(given: Any) -> str | None:
    if isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(part, Real) for part in given):
        return f"({given[0]}, {given[1]})"
    return None if given is None else str(given)


def number(what: str, given: Any) -> float:
    value = _value(given)
    if value is None or value.kind != "number":
        raise UsageError(f"{what} must be a finite number, such as 0.5 or 2/3, not `{brief(given)}`")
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


def _setting_value(setting: Setting, given: Any) -> Value | None:
    """An option needs no quotes round a name or a path."""
    value = _value(given, setting)
    if "name" in setting.kinds and isinstance(given, str):
        return value if value and value.kind == "name" else Value("name", text=normal(given))
    if value or "file" not in setting.kinds:
        return value
    if isinstance(given, str):
        return Value("file", text=given) if _FILE.search(given) else None
    if isinstance(given, os.PathLike):
        return Value("file", text=os.fspath(given))
    is_table = isinstance(given, Mapping | Sequence) or hasattr(given, "shape") or hasattr(given, "table")
    return Value("table", table=given) if is_table else None


def setting_name(keyword: str) -> str:
    """Python keeps the word `lambda` for itself."""
    return "lambda" if keyword == "lambda_" else keyword


def _keyword(name: str) -> str:
    return "lambda_" if name == "lambda" else name


def setting(name: str, given: Any) -> Value:
    if name in OTHER_NAMES:
        raise UsageError(f"`{name}` is called `{OTHER_NAMES[name]}` here")
    if name in ("gamma", "discount"):
        raise UsageError("the discount belongs to the world: give `discount=` when loading it")
    if name not in SETTINGS:
        known = f"; the settings are {listed(list(SETTINGS), most=len(SETTINGS))}"
        raise UsageError(f"there is no setting `{name}`{did_you_mean(name, SETTINGS) or known}")
    value = _setting_value(SETTINGS[name], given)
    fault = f"`{name}` cannot be `{brief(given)}`" if value is None else SETTINGS[name].fault(name, value)
    if value is None or fault:
        raise UsageError(f"{fault}; give it like {listed([f'`{e}`' for e in SETTINGS[name].examples], joint='or')}")
    return value


def learner(learners: Sequence[Learner], name: str | None, method: Any, keywords: Mapping[str, Any]) -> Learner:
    """The world's first learner, or the one named, with these settings in place of its own.

    Its own settings that no longer apply are dropped. A world with no learner has batch Q-learning, unless a
    setting asks for the textbook's. Only a class is run as code: never a text, which a page could have given.
    """
    if isinstance(method, type):
        return _own_learner(_picked(learners or [Learner(BATCH_Q, BATCH_Q, {})], name), method, keywords)
    given = _settings(keywords)
    usual = "q-learning" if name == "q-learning" or given.keys() - {"seed"} else BATCH_Q
    picked = _picked(learners or [Learner(usual, usual, {})], name)
    if method is not None and not isinstance(method, str):
        raise UsageError(f"`method` is a name or a class, not {brief(method)}; give the class itself, as `method=Mine`")
    if method is not None and (method := method.lower()) != picked.method:
        if method not in METHODS:
            known = f"; the methods are {listed(list(METHODS), most=len(METHODS))}"
            raise UsageError(f"there is no method `{method}`{did_you_mean(method, METHODS) or known}")
        picked = picked._replace(name=method if picked.name == picked.method else picked.name, method=method)
    return _with_settings(picked, given)


def takes(make: type, keyword: str) -> bool:
    """Whether a run of a user's class has any use for this keyword."""
    parameters = _parameters(make)
    return _keyword(keyword) in (*RUN_SETTINGS, "policy", *parameters) or any(
        p.kind == p.VAR_KEYWORD for p in parameters.values()
    )


def _parameters(make: type) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(make).parameters
    except ValueError:  # a built-in type
        return {}


def _own_learner(picked: Learner, make: type, keywords: Mapping[str, Any]) -> Learner:
    for needed in ("act(self, state)", "update(self, state, action, reward, next_state, ended)"):
        if not callable(getattr(make, needed.partition("(")[0], None)):
            raise UsageError(f"{make.__name__} is no learner: it needs a method `{needed}`")
    for_the_run = RUN_SETTINGS if "policy" in _parameters(make) else (*RUN_SETTINGS, "policy")
    own = {_keyword(key): value for key, value in keywords.items() if key not in for_the_run}
    try:
        inspect.signature(make).bind(None, **own)
    except TypeError as error:
        call = ", ".join(["task", *(f"{key}=…" for key in own)])
        raise UsageError(f"cannot call {make.__name__}({call}): {error}") from None
    kept = {key: value for key, value in picked.settings.items() if key in RUN_SETTINGS}
    given = _settings({key: value for key, value in keywords.items() if key in for_the_run})
    return _with_settings(Learner(make.__name__, make.__name__, kept, OwnClass(make, own)), given)


def _settings(keywords: Mapping[str, Any]) -> dict[str, Value]:
    return {(name := setting_name(key)): setting(name, value) for key, value in keywords.items() if value is not None}


def _picked(learners: Sequence[Learner], name: str | None) -> Learner:
    named = {each.name: each for each in learners}
    if name is not None and (name := normal(str(name))) not in named:
        advice = "; to pick a method, use `--method`" if name in METHODS else did_you_mean(name, named)
        raise UsageError(f"this world has no learner `{name}`, only {listed(list(named))}{advice}")
    return learners[0] if name is None else named[name]


def _with_settings(picked: Learner, given: dict[str, Value]) -> Learner:
    own = {key: value for key, value in picked.settings.items() if key not in given}
    picked = picked._replace(settings=given | own)  # the first budget wins, and the first of `lookahead` and `lambda`
    for key, why in picked.ignored():
        if key in given:
            is_swept = picked.budget == "sweeps" and not picked.needs_episodes and key in ("explore", "limit", "starts")
            advice = "; add `--method q-learning`" if picked.is_batch else "; give `episodes` or `steps` too"
            raise UsageError(why + advice * (is_swept or picked.is_batch))
    return picked.without_ignored()


def sections(show: str | Iterable[str], has_verdict: bool) -> tuple[str, ...]:
    names = [name.strip().lower() for name in (show.split(",") if isinstance(show, str) else show)]
    if QUESTION in names:
        if len(set(names)) > 1:
            raise UsageError(f"`{QUESTION}` shows the question with no answer, so it goes with no other section")
        return (QUESTION,)
    for name in names:
        if name not in SECTIONS:
            known = f"; the sections are {listed([*SECTIONS, QUESTION], most=len(SECTIONS) + 1)}"
            raise UsageError(f"there is no section `{name}`{did_you_mean(name, SECTIONS) or known}")
        if name == "verdict" and not has_verdict:
            raise UsageError("a solver has no verdict: that section grades a learner, or a policy on its own")
    return tuple(dict.fromkeys(names))


def style(digits: Any = None, caption: bool = True, normalise: bool = False) -> Style:
    if digits is not None and number("`digits`", digits) not in range(16):
        raise UsageError(f"`digits` is a whole number from 0 to 15, not `{brief(digits)}`")
    return Style(None if digits is None else int(number("", digits)), caption, normalise)
