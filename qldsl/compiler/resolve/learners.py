"""Reads `learn` blocks, by the table in `qldsl.settings`."""

from qldsl.compiler.resolve.numbers import Numbers
from qldsl.methods import METHODS, SETTINGS, Learner
from qldsl.settings import OTHER_NAMES, Value
from qldsl.support.words import listed
from qldsl.syntax import statements as st


def read_learners(numbers: Numbers) -> list[Learner]:
    problems = numbers.problems
    learners: dict[str, Learner] = {}
    for block in numbers.scope.all(st.Learn):
        method = block.method.text.lower()
        if method not in METHODS:
            message = f"there is no method `{block.method.text}`"
            problems.unknown(
                block.method.span,
                message,
                method,
                METHODS,
                f"the methods are {listed(list(METHODS), most=len(METHODS))}",
            )
        name = block.name.text if block.name and numbers.scope.is_well_formed(block.name) else method
        if name in learners:
            span = (block.name or block.method).span
            problems.error(
                span, f"two learners are called `{name}`", write=f"{name}2" if block.name else f"{method} as second"
            )
        values: dict[str, Value] = {}
        spans = {}
        for setting in block.settings:
            key = setting.name.text.lower()
            whole = setting.name.span[0], setting.value.span[1]
            if key in spans:
                problems.error(whole, f"`{key}` is set twice", "keep one of them", write="")
            elif (value := _setting(numbers, key, setting)) is not None:
                values[key] = value
            spans[key] = whole
        learners[name] = Learner(name, method, values)
        for key, why in learners[name].ignored() if method in METHODS else ():
            problems.error(spans[key], why, write="")
    return list(learners.values())


def evaluate(numbers: Numbers, value: st.SettingValue) -> Value | None:
    evaluated = [numbers.value(number) for number in value.numbers] or [0.0]
    first, last = evaluated[0], evaluated[-1]
    return None if first is None or last is None else Value(value.kind, first, last)


def _setting(numbers: Numbers, key: str, setting: st.Setting) -> Value | None:
    problems, span = numbers.problems, setting.name.span
    if key in OTHER_NAMES:
        problems.error(span, f"`{setting.name.text}` is called `{OTHER_NAMES[key]}` here", write=OTHER_NAMES[key])
    elif key in ("gamma", "γ", "discount"):
        amount = problems.source.text[slice(*setting.value.span)]
        problems.error(span, "the discount belongs to the world", f"move it out of the block, as `discount {amount}`")
    elif key not in SETTINGS:
        hint = f"the settings are {listed(list(SETTINGS), most=len(SETTINGS))}"
        problems.unknown(span, f"there is no setting `{setting.name.text}`", key, SETTINGS, hint)
    elif (value := evaluate(numbers, setting.value)) is not None:
        if not (fault := SETTINGS[key].fault(key, value)):
            return value
        examples = listed([f"`{key} {example}`" for example in SETTINGS[key].examples], joint="or")
        problems.error(setting.value.span, fault, f"write it like {examples}")
    return None
