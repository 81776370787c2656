"""Reads `expect` lines into claims about states."""

import re
from typing import NamedTuple

from qldsl.compiler.resolve.actions import member_name
from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.policies import check_policy
from qldsl.compiler.resolve.symbols import PLACES
from qldsl.model.layers import Holdings
from qldsl.source.diagnostics import Diagnostic
from qldsl.support.words import written
from qldsl.syntax import statements as st

_DECIMAL = re.compile(r"[-+−–\s]*[0-9]*\.([0-9]+)")


class Claim(NamedTuple):
    statement: st.Expect
    missing: list[Diagnostic]
    """Why the world has no such state, as after `--set`. That fails the claim, and stops nothing else."""
    places: list[int]
    """Empty if it names none."""
    holdings: Holdings
    goal: int | None
    """Only under `goal any`."""
    number: float = 0.0
    within: float = 0.0
    actions: tuple[tuple[str, ...], ...] = ()
    """For each action that it names, the names that this may stand for, likeliest first."""


def read_claims(declared: Declared, any_goal: bool) -> list[Claim]:
    claims, problems = [], declared.program.problems
    for statement in declared.program.statements:
        if isinstance(statement, st.Expect):
            errors = problems.errors
            claim = _claim(declared, statement, any_goal)
            if claim and problems.errors == errors:
                claims.append(claim)
    return claims


def _claim(declared: Declared, statement: st.Expect, any_goal: bool) -> Claim | None:
    program, numbers, places, _ = declared
    is_path = isinstance(statement, st.ExpectPath)
    state = st.State(None, (), None) if isinstance(statement, st.ExpectPath) else statement.state
    forms = statement.places if isinstance(statement, st.ExpectPath) else [state.place] if state.place else []
    missing: list[Diagnostic] = []
    with program.problems.set_aside(missing):
        route = [place for form in forms if (place := places.one(form, "a claim's place")) is not None]
        goal = places.one(state.goal, "a goal") if state.goal else route[-1] if is_path and any_goal and route else None
        claim = Claim(statement, missing, route, _holdings(declared, state.holdings), goal)
    if not is_path and any_goal != bool(state.goal) and not program.lacks("goal"):
        span = (state.goal or state.place or statement).span
        if any_goal:
            program.problems.error(
                span, "with `goal any`, a claim must say which goal", "put `to PLACE` after this place"
            )
        else:
            program.problems.error(
                span, "only a world with `goal any` has a goal to choose", "remove `to` and this place"
            )
    if isinstance(statement, st.ExpectBest):
        claim = claim._replace(actions=_actions(declared, statement.actions, missing))
    elif isinstance(statement, st.ExpectNumber):
        if statement.policy:
            check_policy(declared, statement.policy)
        number, decimal = numbers.value(statement.number), _DECIMAL.fullmatch(statement.number.span.text)
        within: float | None = 0.5 * 10.0 ** -len(decimal[1]) if decimal else 1e-6
        if statement.within:
            within = numbers.bounded(numbers.value(statement.within), statement.within.span, "`within`", 0, 1e300)
        if number is None or within is None:
            return None
        actions = _actions(declared, [statement.action] if statement.action else [], missing)
        claim = claim._replace(number=number, within=within, actions=actions)
    return claim if missing or len(route) == len(forms) else None


def _holdings(declared: Declared, given: tuple[st.Assignment, ...]) -> Holdings:
    inventory, items, values = declared.inventory, 0, dict[int, int]()
    for name, value in given:
        if value is None and name.text in inventory.variables and name.text not in inventory.items:
            hint = f"the last `=` belongs to the claim, as in `with {written(name.text)}=VALUE = CLAIM`"
            inventory.problems.error(name.span, f"`{name.text}` is a variable, so say which value", hint)
        elif value is None:
            items |= declared.needs(st.Expression([name], name.span)).items
        elif (variable := inventory.variable(name)) is not None:
            values.update((variable, index) for index in inventory.chosen(variable, [value]))
    return Holdings(items, values)


def _actions(declared: Declared, forms: st.Actions, missing: list[Diagnostic]) -> tuple[tuple[str, ...], ...]:
    program, numbers, places, _ = declared
    found: list[tuple[str, ...]] = []
    for form in forms:
        if isinstance(form, st.Cells):
            with program.problems.set_aside(missing):
                found += [(name,) for name in places.layout.names(places.resolve([form]))]
        elif isinstance(form, st.Member):
            program.symbols.refer(form.name, "action")
            indices = tuple(numbers.whole(index, "an action's index") or 0 for index in form.indices)
            found.append((member_name(form.name.text, indices),))
        else:
            for name in numbers.names([form]):
                named = places.named(name.text)
                program.symbols.refer(name, "action", *PLACES)
                door = [places.layout.name(named[0])] if named is not None and len(named) == 1 else []
                found.append((name.text, *door, name.text.lower()))
    return tuple(found)
