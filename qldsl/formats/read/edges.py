"""A list of edges: from, to, and perhaps a cost or a reward. Its nodes are rooms, and its edges doors."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from qldsl.formats.read import headings, rooms
from qldsl.formats.read.reading import Given, Misread
from qldsl.formats.read.sheet import Row, Sheet, without_point
from qldsl.formats.read.spellings import check_spellings
from qldsl.formats.read.transitions_csv import Records, untitled
from qldsl.model.layout import PLAIN_INTEGER
from qldsl.model.rows import marked
from qldsl.syntax import statements as st

Edge = tuple[int, int, float | None]
"""From, to, and what it pays; None is the plain reward."""


def read(given: Given, sheet: Sheet, records: Records | None) -> list[st.Statement]:
    if records is None:
        rows = _without_size(untitled(sheet))
        has_header = _is_header(sheet, rows)
        records = Records(sheet, rows[0] if has_header else None, rows[has_header:])
    columns = _columns(records, is_asked=given.kind == "edges")
    records = records.checked(columns)
    rows = records.rows
    if not rows:
        raise Misread("there are no edges", "give a row for each, such as `hall,garden,4`")
    rooms.check_door_count(len(rows) * (1 + given.both_ways))
    sources, targets = ([*map(without_point, records.names(columns[role]))] for role in ("state", "next_state"))
    rewards: Sequence[float | None] = [None] * len(rows)
    for role, sign in (("reward", 1), ("cost", -1)):
        if role in columns:
            rewards = [sign * number + 0.0 for number in records.numbers(columns[role])]
    for row, source, target, reward in zip(rows, sources, targets, rewards):
        if not (source and target) or (reward is not None and math.isnan(reward)):
            raise Misread("this edge has an empty cell", "fill it in, or remove the row", row.span)
        rooms.check_reward(reward or 0.0, "this edge", row.span)
    names = list(dict.fromkeys(chain.from_iterable(zip(sources, targets))))
    if all(map(PLAIN_INTEGER.fullmatch, names)):
        names.sort(key=int)
    room = {name: index for index, name in enumerate(names)}
    edges: list[Edge] = [(room[a], room[b], reward) for a, b, reward in zip(sources, targets, rewards)]
    is_sure = marked(len(names), np.array([room[name] for name in [*sources, given.goal] if name in room]))
    check_spellings(names, is_sure, lambda state: rows[targets.index(names[state])].span)
    back = [(b, a, reward) for a, b, reward in edges] if given.both_ways else []
    may_have_goal = given.goal is not None or given.named is not None
    return door_statements(names, [*edges, *back], are_costs="cost" in columns and may_have_goal)


def door_statements(names: Sequence[str], edges: Iterable[Edge], are_costs: bool) -> list[st.Statement]:
    """Of parallel edges, anyone would take the best. Costs on the way to a goal add up in full, even if one is 0."""
    doors: dict[tuple[int, int], float | None] = {}
    for source, target, reward in edges:
        before = doors.setdefault((source, target), reward)
        if reward is not None and (before is None or reward > before):
            doors[source, target] = reward
    statements = [rooms.declared(names), *rooms.doors(names, doors)]
    if are_costs and any(reward is not None and reward >= 0 for reward in doors.values()):
        statements.append(st.Discount(st.Expression.of(1)))
    return statements


def _without_size(rows: list[Row]) -> list[Row]:
    """A first line may count the nodes and the edges."""
    first, *edges = rows
    if first.cells[1 : first.extent] != [str(len(edges))] or not first.cells[0].isdecimal() or not edges:
        return rows
    if edges[0].extent > 2:
        return edges
    if first.cells[0] == str(len({cell for row in edges for cell in row.cells[:2]})):
        hint = "remove it; or if it is an edge, put the headings `from` and `to` above it"
        raise Misread("this line may count the nodes and edges, or be an edge", hint, first.span)
    return rows


def _is_header(sheet: Sheet, rows: list[Row]) -> bool:
    """Headings are words, which no edge leads from or to, or which stand above numbers."""
    first = [cell for cell in rows[0].cells if cell]
    if len(rows) < 2 or not all(map(sheet.is_word, first)):
        return False
    above_numbers = any(map(sheet.is_number, rows[1].cells[2:]))
    return above_numbers or {*first[:2]}.isdisjoint(cell for row in rows[1:] for cell in row.cells)


def _columns(records: Records, is_asked: bool) -> dict[str, int]:
    first = records.header or records.rows[0]
    names = first.cells[: first.extent]
    found = headings.roles(names) if records.header else {}
    columns = {role: column for role, column in found.items() if role in ("state", "next_state", "reward", "cost")}
    if not {"state", "next_state"} <= columns.keys():
        paid = {role: column for role, column in columns.items() if role in ("reward", "cost") and column > 1}
        ends = [column for column, name in enumerate(names) if name and column not in paid.values()]
        if len(ends) < 2:
            raise Misread("an edge needs two columns, for its ends", "write it like `hall,garden,4`", first.span)
        columns = {"state": ends[0], "next_state": ends[1], **paid}
    weights = [column for column, name in enumerate(names) if headings.roles([name]).keys() & {"reward", "cost"}]
    weights = weights if columns.keys() & {"reward", "cost"} else []
    if not weights:
        free = (column for column, name in enumerate(names) if name and column not in columns.values())
        weights = [column for column in free if records.is_numeric(column) and names[column].lower() != "id"]
        if len(weights) == 1 and not is_asked:
            raise Misread(
                f"the column `{names[weights[0]]}` may be a cost, a reward or neither",
                "call it `cost` or `reward`, or remove it; `--as edges` reads it as a cost",
                first.at(weights[0]),
            )
        columns |= {"cost": weights[0]} if weights else {}
    if len(weights) > 1:
        raise Misread("several columns may be the edges' weights", "keep one, called `cost` or `reward`", first.span)
    return columns
