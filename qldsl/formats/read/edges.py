"""A list of edges: from, to, and perhaps a cost or a reward. Its nodes are rooms, and its edges doors."""

from collections.abc import Iterable, Sequence
from itertools import chain

import networkx as nx
import numpy as np

from qldsl.formats.read import headings, rooms
from qldsl.formats.read.cells import without_point
from qldsl.formats.read.reading import Given, Misread
from qldsl.formats.read.records import Records, untitled
from qldsl.formats.read.sheet import Sheet
from qldsl.formats.read.spellings import check_spellings
from qldsl.model.layout import PLAIN_INTEGER
from qldsl.model.rows import marked
from qldsl.support import limits
from qldsl.syntax import statements as st

Edge = tuple[int, int, float | None]
"""From, to, and what it pays; None is the plain reward."""
_SIGNS = ("cost", -1), ("reward", 1)


def read(given: Given, sheet: Sheet, records: Records | None) -> list[st.Statement]:
    if records is None:
        records = _without_size(untitled(sheet))
        records = records.under_header() if _has_header(records) else records
    columns = _columns(records, is_asked=given.kind == "edges")
    records = records.checked(columns)
    if not (count := len(records.rows)):
        raise Misread("there are no edges", "give a row for each, such as `hall,garden,4`")
    rooms.check_door_count(count * (1 + given.both_ways))
    sources, targets = ([*map(without_point, records.names(columns[role]))] for role in ("state", "next_state"))
    paid = next((sign * records.numbers(columns[role]) + 0.0 for role, sign in _SIGNS if role in columns), None)
    is_faulty = np.zeros(count, bool) if paid is None else ~(np.abs(paid) <= limits.REWARD)
    is_faulty[[names.index("") for names in (sources, targets) if "" in names]] = True
    for row in np.flatnonzero(is_faulty)[:1]:
        if paid is not None and not np.isnan(paid[row]):
            rooms.check_reward(paid[row], "this edge", records.row(row).span)
        raise Misread("this edge has an empty cell", "fill it in, or remove the row", records.row(row).span)
    rewards = [None] * count if paid is None else paid.tolist()
    names = list(dict.fromkeys(chain.from_iterable(zip(sources, targets))))
    if all(map(PLAIN_INTEGER.fullmatch, names)):
        names.sort(key=int)
    room = {name: index for index, name in enumerate(names)}
    edges: list[Edge] = [(room[a], room[b], reward) for a, b, reward in zip(sources, targets, rewards)]
    is_sure = marked(len(names), np.array([room[name] for name in [*sources, given.goal] if name in room]))
    check_spellings(names, is_sure, lambda state: records.row(targets.index(names[state])).span)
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
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_weighted_edges_from(((names[a], names[b], reward) for (a, b), reward in doors.items()), "reward")
    statements: list[st.Statement] = [rooms.declared(names), st.Doors(graph)]
    if are_costs and any(reward is not None and reward >= 0 for reward in doors.values()):
        statements.append(st.Discount(st.Expression.of(1)))
    return statements


def _without_size(records: Records) -> Records:
    """A first line may count the nodes and the edges."""
    first, edges = records.first, records._replace(rows=records.rows[1:])
    if first.cells[1 : first.extent] != [str(count := len(edges.rows))] or not first.cells[0].isdecimal() or not count:
        return records
    if edges.first.extent > 2:
        return edges
    if first.cells[0] == str(len({cell for row in range(count) for cell in edges.row(row).cells[:2]})):
        hint = "remove it; or if it is an edge, put the headings `from` and `to` above it"
        raise Misread("this line may count the nodes and edges, or be an edge", hint, first.span)
    return records


def _has_header(records: Records) -> bool:
    """Headings are words, which no edge leads from or to, or which stand above numbers."""
    sheet, below = records.sheet, records._replace(rows=records.rows[1:])
    first = [cell for cell in records.first.cells if cell]
    if not len(below.rows) or not all(map(sheet.is_word, first)):
        return False
    return any(map(sheet.is_number, below.first.cells[2:])) or not any(map(below.holds, first[:2]))


def _columns(records: Records, is_asked: bool) -> dict[str, int]:
    first = records.first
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
