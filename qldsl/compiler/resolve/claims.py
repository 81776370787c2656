"""Reads `expect` lines into claims about places."""

from typing import NamedTuple

from qldsl.compiler.resolve.places import Places
from qldsl.source.diagnostics import Span
from qldsl.syntax import statements as st

Expect = st.ExpectNumber | st.ExpectBest | st.ExpectPath


class Claim(NamedTuple):
    statement: Expect
    places: list[int]
    goal: int | None
    """Only under `goal any`."""
    number: float = 0.0
    within: float = 0.0
    actions: tuple[tuple[str, ...], ...] = ()
    """For each action claimed best, the names that it may stand for, likeliest first."""


def read_claims(places: Places, any_goal: bool) -> list[Claim]:
    claims = []
    for statement in places.scope.statements:
        if isinstance(statement, st.ExpectNumber | st.ExpectBest | st.ExpectPath):
            errors = places.problems.errors
            claim = _claim(places, statement, any_goal)
            if claim and places.problems.errors == errors:
                claims.append(claim)
    return claims


def _claim(places: Places, statement: Expect, any_goal: bool) -> Claim | None:
    forms = statement.places if isinstance(statement, st.ExpectPath) else [statement.place]
    found = [places.one(form, "a claim's place") for form in forms]
    route = [place for place in found if place is not None]
    if isinstance(statement, st.ExpectPath):
        return Claim(statement, route, route[-1] if any_goal else None) if len(route) == len(found) else None
    goal = places.one(statement.goal, "a goal") if statement.goal else None
    if any_goal != bool(statement.goal) and not places.scope.is_broken("goal"):
        _wrong_goal(places, statement.goal.span if statement.goal else statement.place.span, any_goal)
    claim = Claim(statement, route, goal)
    if isinstance(statement, st.ExpectBest):
        claim = claim._replace(actions=tuple(names for form in statement.actions for names in _actions(places, form)))
    else:
        number = places.numbers.value(statement.number)
        within: float | None = 0.5 * 10.0**-statement.number.decimals if statement.number.decimals else 1e-6
        if statement.within:
            within = places.numbers.between(statement.within, "`within`", 0, 1e300)
        if number is None or within is None:
            return None
        claim = claim._replace(number=number, within=within)
    return claim if route else None


def _wrong_goal(places: Places, span: Span, any_goal: bool) -> None:
    if any_goal:
        places.problems.error(span, "with `goal any`, a claim must say which goal", "put `to PLACE` after this place")
    else:
        places.problems.error(span, "only a world with `goal any` has a goal to choose", "remove `to` and this place")


def _actions(places: Places, form: st.Place) -> list[tuple[str, ...]]:
    if isinstance(form, st.Cells):
        return [(name,) for name in places.layout.names(places.resolve([form]))]
    found = []
    for name in places.scope.names([form]):
        named = places.named(name.text)
        door = [places.layout.name(named[0])] if named is not None and len(named) == 1 else []
        found.append((name.text, *door, name.text.lower()))
    return found
