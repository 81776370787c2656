"""Statements to the text of a `.world` file that parses back to them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from qldsl.support.words import quoted, written
from qldsl.syntax import statements as st

_LINE = 100
_NEEDS_QUOTES = re.compile(r"^(any|here)$", re.IGNORECASE)
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "negate": 3, "%": 4}
_SUBJECTS: dict[type, str] = {
    st.Title: "title",
    **dict.fromkeys((st.Rooms, st.Grid, st.Map, st.MapFile, st.Origin, st.Area, st.Floor, st.Obstacle), "places"),
    **dict.fromkeys((st.Door, st.Wall, st.Block, st.Portal, st.Action), "ways"),
}


def print_world(statements: Iterable[st.Statement]) -> str:
    return "".join(print_statement(statement) + "\n" for statement in statements)


def print_paragraphs(statements: Iterable[st.Statement]) -> str:
    """The same, with an empty line wherever the subject changes."""
    return "\n".join(print_world(group) for _, group in groupby(statements, lambda each: _SUBJECTS.get(type(each))))


def print_statement(statement: st.Statement) -> str:
    match statement:
        case st.Title(name):
            return f"world {quoted(name.text)}"
        case st.Param(name, number):
            return f"param {name.text} = {_number(number)}"
        case st.Rooms(labels):
            return f"rooms {_list(labels)}"
        case st.Grid(width, height):
            return f"grid {_number(width)} x {_number(height)}"
        case st.Map(rows, offset):
            indent = "  " if offset is None else ""
            return "\n".join(["map {", *(indent + row for row in rows), "}"])
        case st.MapFile(path):
            return f"map {quoted(path.text)}"
        case st.Origin(corner, cell):
            return f"origin {corner.text}" + (f" {_place(cell)}" if cell else "")
        case st.Area(name, places):
            return f"area {_place(name)} = {_list(places)}"
        case st.Floor(places) | st.Obstacle(places) | st.Start(places):
            return f"{type(statement).__name__.lower()} {_list(places)}"
        case st.Door(sides, both_ways, clauses):
            rest = "".join(f" {_arrow(both)} {_list(side)}" for both, side in zip(both_ways, sides[1:]))
            return f"door {_list(sides[0])}{rest}{_clauses(clauses)}"
        case st.Moves(labels, places):
            return f"moves {_list(labels)}{_optional('at', places)}"
        case st.Wall(side, places):
            return f"wall {side.text} of {_list(places)}"
        case st.Block(labels, places):
            return f"block {_list(labels)} at {_list(places)}"
        case st.Bump(forbid):
            return "bump forbid" if forbid else "bump stay"
        case st.Slip(chance, way, places):
            return f"slip {_number(chance)}{'' if way == 'sideways' else ' ' + way}{_optional('in', places)}"
        case st.Wind(direction, strengths, places):
            return f"wind {direction.text} {' or '.join(map(_number, strengths))} in {_list(places)}"
        case st.Portal(entrances, destinations, both):
            return f"portal {_list(entrances)} {_arrow(both)} {_list(destinations)}"
        case st.Action(labels, places, outcomes, clauses):
            results = [(_place(o.place) if o.place else "here") + _clauses(o.clauses) for o in outcomes]
            return f"action {_list(labels)} at {_list(places)}{_clauses(clauses)} -> {_wrap(results, ' or')}"
        case st.Item(name, places, clauses):
            return f"item {_place(name)} at {_list(places)}{_clauses(clauses)}"
        case st.Variable(name, labels):
            return f"var {_place(name)} = {_list(labels)}"
        case st.Lock(places, conditions):
            return f"lock {_list(places)} needs {_conditions(conditions)}"
        case st.StartValues(name, labels):
            return f"start {_place(name)} = {_list(labels)}"
        case st.Goal(places, clauses, any_place):
            where = f"any{_optional('of', places)}" if any_place else _list(places or [])
            return f"goal {where}{_clauses(clauses)}"
        case st.Trap(places, clauses):
            return f"trap {_list(places)}{_clauses(clauses)}"
        case st.RewardPer(number, unit):
            return f"reward {_number(number)} per {unit}"
        case st.RewardEntering(number, places):
            return f"reward {_number(number)} entering {_list(places)}"
        case st.RewardBumping(number):
            return f"reward {_number(number)} bumping"
        case st.Discount(number):
            return f"discount {_number(number)}"
    raise TypeError(f"{type(statement).__name__} describes no part of a world, so it is not printed")


def _arrow(both_ways: bool) -> str:
    return "<->" if both_ways else "->"


def _optional(keyword: str, places: st.Places | None) -> str:
    return f" {keyword} {_list(places)}" if places else ""


def _list(places: Sequence[st.Place]) -> str:
    return _wrap([_place(place) for place in places], ",")


def _wrap(parts: list[str], joint: str) -> str:
    """The parts joined, with a line break after the joint wherever a line would grow long."""
    pieces, used = parts[:1], 20 + sum(map(len, parts[:1]))
    for part in parts[1:]:
        used += len(joint) + 1 + len(part)
        pieces.append(f"{joint} {part}" if used <= _LINE else f"{joint}\n  {part}")
        if used > _LINE:
            used = 2 + len(part)
    return "".join(pieces)


def _place(place: st.Place) -> str:
    if isinstance(place, st.Name):
        return quoted(place.text) if _NEEDS_QUOTES.search(place.text) else written(place.text)
    if isinstance(place, st.Range):
        return f"{place.first.text}..{place.last.text}"
    x, y = (_number(e.first) + (f"..{_number(e.last)}" if e.last else "") for e in (place.x, place.y))
    return f"({x}, {y})"


def _clauses(clauses: st.Clauses) -> str:
    return "".join(
        f" {clause.keyword} {_number(clause.number) if clause.number else _conditions(clause.conditions)}".rstrip()
        for clause in clauses
    )


def _conditions(conditions: Sequence[st.Condition]) -> str:
    return ", ".join(_place(name) + (f" = {_place(value)}" if value else "") for name, value in conditions)


def _number(number: st.Number) -> str:
    stack: list[tuple[str, int]] = []

    def pop(binding: int) -> str:
        text, own = stack.pop()
        return text if own >= binding else f"({text})"

    for term in number.terms:
        if isinstance(term, st.Name):
            stack.append((term.text, 5))
        elif not isinstance(term, str):
            stack.append((repr(term).removesuffix(".0"), 5 if term >= 0 else 3))
        elif term == "negate":
            stack.append(("-" + pop(3), 3))
        elif term == "%":
            stack.append((pop(5) + "%", 4))
        else:
            right, left = pop(_BINDING[term] + 1), pop(_BINDING[term])
            stack.append((f"{left}/{right}" if term == "/" else f"{left} {term} {right}", _BINDING[term]))
    return stack[0][0]
