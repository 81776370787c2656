"""The statements that readers of other formats make, as the text of a `.world` file that parses back to them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from qldsl.support.words import quoted, written
from qldsl.syntax import statements as st

_LINE = 100
_NEEDS_QUOTES = re.compile(r"^(any|here|when)$", re.IGNORECASE)
_SUBJECTS: dict[type, str] = {
    st.Title: "title",
    **dict.fromkeys((st.Rooms, st.Grid, st.Map, st.Area, st.Floor, st.Obstacle), "places"),
    **dict.fromkeys((st.Door, st.Wall, st.Block, st.Action), "ways"),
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
        case st.Rooms(labels):
            return f"rooms {_list(labels)}"
        case st.Grid(width, height):
            return f"grid {_number(width)} x {_number(height)}"
        case st.Map(rows, offset):
            indent = "  " if offset is None else ""
            return "\n".join(["map {", *(indent + row for row in rows), "}"])
        case st.Area(name, places):
            return f"area {_place(name)} = {_list(places)}"
        case st.Floor(places) | st.Obstacle(places) | st.Start(places, _, ()):
            return f"{type(statement).__name__.lower()} {_list(places)}"
        case st.Start(places, _, shares):
            return "start " + _wrap(
                [f"{_place(p)} chance {_number(c)}" for p, (_, c) in zip(places, shares) if c], " or"
            )
        case st.Door(sides, both_ways, clauses):
            rest = "".join(f" {_arrow(both)} {_list(side)}" for both, side in zip(both_ways, sides[1:]))
            return f"door {_list(sides[0])}{rest}{_clauses(clauses)}"
        case st.Moves(labels, places):
            return f"moves {_list(labels)}{_optional('at', places)}"
        case st.Wall(side, places):
            return f"wall {side.text} of {_list(places)}"
        case st.Block(labels, places):
            return f"block {_list(labels)} at {_list(places)}"
        case st.Action(labels, places, outcomes, clauses, _, None):
            results = [(_place(o.place) if o.place else "here") + _clauses(o.clauses) for o in outcomes]
            return f"action {_list(labels)}{_optional('at', places)}{_clauses(clauses)} -> {_wrap(results, ' or')}"
        case st.Goal(places, clauses, any_place, _, None):
            where = f"any{_optional('of', places)}" if any_place else _list(places or [])
            return f"goal {where}{_clauses(clauses)}"
        case st.Trap(places, clauses, _, None):
            return f"trap {_list(places or [])}{_clauses(clauses)}"
        case st.RewardPer(number, unit):
            return f"reward {_number(number)} per {unit}"
        case st.RewardEntering(number, places):
            return f"reward {_number(number)} entering {_list(places)}"
        case st.RewardBumping(number):
            return f"reward {_number(number)} bumping"
        case st.Discount(number):
            return f"discount {_number(number)}"
    raise TypeError(f"no reader makes {statement}")


def _arrow(both_ways: bool) -> str:
    return "<->" if both_ways else "->"


def _optional(keyword: str, places: st.Places | None) -> str:
    return f" {keyword} {_list(places)}" if places else ""


def _list(places: Sequence[object]) -> str:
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


def _place(place: object) -> str:
    match place:
        case st.Name(text):
            return quoted(text) if _NEEDS_QUOTES.search(text) else written(text)
        case st.Range(st.Name(first), st.Name(last)):
            return f"{first}..{last}"
        case st.Cells(x, y):
            return "({}, {})".format(*("..".join(_number(end) for end in extent if end) for extent in (x, y)))
    raise TypeError(f"no reader makes {place}")


def _clauses(clauses: st.Clauses) -> str:
    return "".join(f" {clause.keyword} {_number(clause.value) if clause.value else ''}".rstrip() for clause in clauses)


def _number(number: st.Expression) -> str:
    [literal] = number.terms
    return repr(literal).removesuffix(".0")
