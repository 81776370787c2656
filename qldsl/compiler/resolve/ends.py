"""Reads starts, goals and traps, and checks that no place has two roles that clash."""

import math
import re

import numpy as np

from qldsl.compiler.plan import Ends, Goal
from qldsl.compiler.resolve.inventory import ALWAYS
from qldsl.compiler.resolve.links import Links
from qldsl.compiler.resolve.places import NONE, Places
from qldsl.model.rows import Ints, Mask, marked
from qldsl.source.diagnostics import Problems, Source, Span
from qldsl.support.errors import UsageError
from qldsl.support.words import normal
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse_places

_BARE_CELL = re.compile(r"-?\d+ *, *-?\d+")


def read_ends(links: Links, start: str | None, goal: str | None) -> tuple[Ends, list[tuple[st.Trap, Ints]]]:
    """The ends, with `start` and `goal` in place of the world's own; and each trap statement's places."""
    places, scope = links.places, links.scope
    size = links.layout.n_places
    is_trap = np.zeros(size, bool)
    traps = [(trap, places.resolve(trap.places, "a trap")) for trap in scope.all(st.Trap)]
    for trap, where in traps:
        _clash(links, trap.span, where, links.is_portal, "a portal, so it cannot be a trap")
        is_trap[where] = True
    for item, span in zip(links.inventory.layers.items, links.inventory.item_spans):
        _clash(links, span, np.array([item.place]), links.is_portal, "a portal, so no item can lie there")

    any_goal = next((statement for statement in scope.all(st.Goal) if statement.any), None)
    every_goal = bool(any_goal and not any_goal.places and goal is None)
    goals = _goals(links, is_trap, any_goal)
    if goal is not None:
        goals = _redirected(links, goals, is_trap, goal, any_goal)
    if any_goal and goals:
        layers = links.inventory.layers.per_goal * len(goals[0].places)
        hint = "name fewer goals with `goal any of PLACES`, or one with `--to PLACE`"
        links.inventory.check_size(any_goal.span, layers, hint)
    ends = Ends(_starts(links, start), goals, bool(any_goal), every_goal, np.flatnonzero(is_trap))
    return ends, traps


def _goals(links: Links, is_trap: Mask, any_goal: st.Goal | None) -> list[Goal]:
    places, scope = links.places, links.scope
    goals = []
    for statement in scope.all(st.Goal):
        allowed = ("reward", "continuing") if statement.any else ("reward", "needs", "continuing")
        clauses = scope.clauses(statement.clauses, "`goal any`" if statement.any else "a goal", *allowed)
        needs = links.inventory.needs(clauses["needs"].conditions) if "needs" in clauses else ALWAYS
        if statement.places:
            where = places.resolve(statement.places, "a goal")
        else:
            where = np.flatnonzero(~links.layout.obstacles & ~is_trap)
        if any_goal and statement is not any_goal:
            message = f"`goal any` on line {links.problems.line(any_goal.span)} allows no other `goal`"
            links.problems.error(statement.span, message, "keep one; `goal any of PLACES` limits the choice")
        else:
            goals.append(Goal(where, places.numbers.stated(clauses), needs, "continuing" in clauses, statement.span))
    if not goals and not scope.is_broken("goal") and len(drawn := _drawn(places, "G")):
        goals.append(Goal(drawn, math.nan, ALWAYS, False, places.drawing.where("G")))
    if not any_goal or any_goal.places:
        is_goal = np.zeros(len(is_trap), bool)
        for goal in goals:
            _clash(links, goal.span, goal.places, is_goal, "already a goal")
            _clash(links, goal.span, goal.places, is_trap, "a trap, so it cannot be a goal")
            _clash(links, goal.span, goal.places, links.is_portal, "a portal, so it cannot be a goal")
            is_goal[goal.places] = True
    return goals


def _redirected(links: Links, goals: list[Goal], is_trap: Mask, text: str, any_goal: st.Goal | None) -> list[Goal]:
    """The goal that an option names. It pays and ends as the world's own does."""
    where = _option(links.places, text, "a goal")
    mere_portals = links.is_portal.copy()
    if any_goal and not any_goal.places:
        for _, destinations in links.layout.portals:
            mere_portals[destinations] = False
    _refuse(links, where, is_trap, "a trap, so it cannot be a goal")
    _refuse(links, where, mere_portals, "a portal, so it cannot be a goal")
    if any_goal and goals:
        _refuse(links, where, ~marked(len(is_trap), goals[0].places), "not one of this world's goals")
    own = [goal for goal in goals if np.isin(where, goal.places).any()] or goals
    like = own[0] if own else Goal(NONE, math.nan, ALWAYS, False, links.places.drawing.span)
    return [like._replace(places=where)]


def _starts(links: Links, option: str | None) -> Ints | None:
    places, layers = links.places, links.inventory.layers
    stated = [(start.span, places.resolve(start.places, "a start")) for start in links.scope.all(st.Start)]
    if not stated and not links.scope.is_broken("start") and len(drawn := _drawn(places, "S")):
        stated = [(places.drawing.where("S"), drawn)]
    locked = np.zeros(links.layout.n_places, bool)
    for lock in links.locks:
        if not lock.needs.holds(layers, layers.starting()).all():
            locked[lock.places] = True
    barred = ((links.is_portal, "a portal, so it cannot be a start"), (locked, "locked, so it cannot be a start"))
    for span, where in stated:
        for mask, why in barred:
            _clash(links, span, where, mask, why)
    if option is not None:
        where = _option(places, option, "a start")
        for mask, why in barred:
            _refuse(links, where, mask, why)
        return where
    if not stated:
        return None
    every = np.concatenate([where for _, where in stated])
    return every[np.sort(np.unique(every, return_index=True)[1])]


def _drawn(places: Places, character: str) -> Ints:
    drawn = places.drawn_with(character)
    return drawn[~places.layout.obstacles[drawn]]


def _option(places: Places, text: str, role: str) -> Ints:
    """Places given outside the file. A mistake in them is the caller's, and not the world's."""
    if places.problems.errors:
        return NONE
    forms: st.Places = [st.Name(normal(text), (0, len(text)))]
    if places.named(normal(text)) is None:  # a shell has already taken the quotes off a name
        if places.layout.n_cells and _BARE_CELL.fullmatch(text):
            text = f"({text})"
        forms = parse_places(text) or forms
    own, borrowed = places.problems, Problems(Source(text))
    places.problems = places.scope.problems = places.numbers.problems = borrowed
    try:
        where = places.resolve(forms, role)
    finally:
        places.problems = places.scope.problems = places.numbers.problems = own
    for mistake in borrowed.diagnostics:
        advice = "" if mistake.hint.startswith("to declare") else f"; {mistake.hint}"
        raise UsageError(f"`{text}` cannot be {role}: {mistake.message}{advice}")
    return where


def _clash(links: Links, span: Span, where: Ints, taken: Mask, why: str) -> None:
    if len(both := where[taken[where]]):
        links.problems.error(
            span, f"`{links.layout.name(both[0])}` is {why}", "choose another place for one of the two"
        )


def _refuse(links: Links, where: Ints, taken: Mask, why: str) -> None:
    if len(both := where[taken[where]]):
        raise UsageError(f"`{links.layout.name(both[0])}` is {why}")
