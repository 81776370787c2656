"""Reads `learn` blocks, by the tables in `qldsl.methods`, and the `after` lines that change the world under them."""

from typing import Any, NamedTuple

from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.policies import check_policy
from qldsl.methods import METHODS, SETTINGS, Learner
from qldsl.settings import OTHER_NAMES, Setting, Value
from qldsl.support.words import listed
from qldsl.syntax import statements as st


class Change(NamedTuple):
    steps: int
    params: dict[str, float]


def read_learners(declared: Declared) -> list[Learner]:
    program, numbers, _, _ = declared
    problems, learners = program.problems, dict[str, Learner]()
    for block in program.each(st.Learn):
        method = block.method.text.lower()
        if method not in METHODS:
            hint = f"the methods are {listed(list(METHODS), most=len(METHODS))}"
            problems.unknown(block.method.span, f"there is no method `{block.method.text}`", method, METHODS, hint)
        name = block.name.text if block.name and program.is_well_formed(block.name) else method
        if block.name:
            program.symbols.declare("learner", block.name, block)
        if name in learners:
            write = f"{name}2" if block.name else f"{method} as second"
            problems.error((block.name or block.method).span, f"two learners are called `{name}`", write=write)
        values: dict[str, Value] = {}
        spans = {}
        for setting in block.settings:
            key, whole = setting.name.text.lower(), setting.name.span.to(setting.value.span)
            if key in spans:
                problems.error(whole, f"`{key}` is set twice", "keep one of them", write="")
            elif (value := _setting(numbers, key, setting)) is not None:
                values[key] = value
                if value.kind == "name":
                    check_policy(declared, st.Name(value.text, setting.value.span))
            spans[key] = whole
        learners[name] = Learner(name, method, values)
        for key, why in learners[name].ignored() if method in METHODS else ():
            problems.error(spans[key], why, write="")
    return list(learners.values())


def read_changes(declared: Declared) -> list[Change]:
    program, numbers, _, _ = declared
    changes: dict[int, dict[str, float]] = {}
    for after in program.all(st.After):
        params = changes.setdefault(numbers.whole(after.steps, "the count of steps", 1) or 0, {})
        for name, number in after.changes:
            numbers.value(st.Expression([name], name.span))  # which says so if there is no such parameter
            params[name.text] = numbers.value(number) or 0.0
    return [Change(*change) for change in sorted(changes.items())]


def evaluate(numbers: Numbers, value: st.SettingValue, setting: Setting | None = None) -> Value | None:
    """Where the setting takes a name, a file or a word of its own, a lone word is that and no parameter."""
    kinds: tuple[Any, ...] = setting.kinds if setting else ()
    kind: Any = value.kind
    terms = value.numbers[0].terms if kind == "number" else []
    if "name" in kinds and not value.numbers:
        return Value("name", text=value.span.text)
    if terms and isinstance(word := terms[0], st.Name):
        if terms[1:2] == ["^"] and word.text == "visits" and word.text not in numbers.params:
            kind, value = "falling", value._replace(numbers=(value.numbers[0]._replace(terms=terms[2:]),))
        elif not terms[1:] and "name" in kinds:
            return Value("name", text=word.text)
        elif not terms[1:] and not word.bare:
            return Value("file", text=word.text)
        elif not terms[1:] and word.text.lower() == "exploring" and word.text not in numbers.params:
            return Value("exploring")
    if kind == "random" and not value.numbers:
        return Value("name", text=kind)
    evaluated = [numbers.value(number) for number in value.numbers] or [0.0]
    first, last = evaluated[0], evaluated[-1]
    return None if first is None or last is None else Value(kind, first, last)


def _setting(numbers: Numbers, key: str, setting: st.Setting) -> Value | None:
    problems, span = numbers.problems, setting.name.span
    if key in OTHER_NAMES:
        problems.error(span, f"`{setting.name.text}` is called `{OTHER_NAMES[key]}` here", write=OTHER_NAMES[key])
    elif key in ("gamma", "γ", "discount"):
        hint = f"move it out of the block, as `discount {setting.value.span.text}`"
        problems.error(span, "the discount belongs to the world", hint)
    elif key not in SETTINGS:
        hint = f"the settings are {listed(list(SETTINGS), most=len(SETTINGS))}"
        problems.unknown(span, f"there is no setting `{setting.name.text}`", key, SETTINGS, hint)
    elif (value := evaluate(numbers, setting.value, SETTINGS[key])) is not None:
        if not (fault := SETTINGS[key].fault(key, value)):
            return value
        examples = listed([f"`{key} {example}`" for example in SETTINGS[key].examples], joint="or")
        problems.error(setting.value.span, fault, f"write it like {examples}")
    return None
