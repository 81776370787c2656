"""Worlds from Python objects: a matrix, a graph, a Gymnasium environment, or rows of transitions."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import networkx as nx

from qldsl.api import options
from qldsl.api.building import build
from qldsl.api.loading import no_door
from qldsl.api.world import World
from qldsl.formats.read import objects
from qldsl.formats.read.foreign import reported
from qldsl.formats.read.graphs import Attributes, graph_statements
from qldsl.formats.read.matrix import matrix_statements
from qldsl.formats.read.transitions import transition_statements
from qldsl.source.diagnostics import Problems, Source
from qldsl.source.files import Files
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean
from qldsl.syntax import statements as st

_UNSAID: Any = object()
Read = Callable[[list[str] | None], list[st.Statement]]
"""Gives statements, knowing the goals if the caller named any."""


def from_matrix(
    R: Any,
    missing: Any = _UNSAID,
    *,
    names: Sequence[Any] | None = None,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
) -> World:
    """Rooms from a square R matrix: nested lists, an array, a SciPy sparse array or a pandas DataFrame.

    NaN and None mean "no door", and so does `missing`. If that is not given, -1 does, unless it may be a real reward:
    then say `missing=-1` or `missing=None`. The goal is `continuing`; by default, the room whose own door pays most.
    """
    marker = None if missing is _UNSAID else math.nan if missing is None else no_door(missing)

    def read(goals: list[str] | None) -> list[st.Statement]:
        rooms, entries, is_sparse = objects.square(R, names)
        return matrix_statements(rooms, entries, math.nan if is_sparse and marker is None else marker, bool(goals))

    return _world("matrix", read, discount, start, goal)


def from_transitions(
    rows: Iterable[Any], *, discount: float | None = None, start: Any = None, goal: Any = None
) -> World:
    """A world from rows of (state, action, chance, next state, reward).

    A state with no row of its own ends the episode. Unless `goal` says which of those are goals, they are the ones
    that pay to enter, or failing that, cost least; the rest are traps.
    """
    return _world("transitions", lambda goals: transition_statements(objects.rows(rows), goals), discount, start, goal)


def from_gymnasium(env: Any, *, discount: float | None = None, start: Any = None, goal: Any = None) -> World:
    """A world from an environment's `P` table, with states and actions named by their numbers.

    A step that terminates in a state that has a value of its own leads to an added state, `end` or `failure`.
    """
    inner = getattr(env, "unwrapped", env)
    if not hasattr(inner, "P"):
        raise UsageError("this environment has no `P` table, as FrozenLake, CliffWalking and Taxi have")
    chances = getattr(inner, "initial_state_distrib", getattr(inner, "isd", None))
    title = getattr(getattr(env, "spec", None), "id", type(inner).__name__)
    return _world(title, partial(objects.table_statements, inner.P, chances), discount, start, goal)


def from_networkx(
    graph: nx.Graph,
    *,
    reward: str = "reward",
    chance: str = "chance",
    action: str = "action",
    cost: str | None = None,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
) -> World:
    """Rooms from a graph's nodes, and doors from its edges, both ways unless it is directed.

    `reward`, `chance`, `action` and `cost` name edge attributes: `cost="weight"` gives shortest paths. Edges with an
    action or a chance are an action's outcomes. Nodes may be marked `start`, `goal`, `trap` and `end`.
    """
    if not isinstance(graph, nx.Graph):
        raise UsageError(f"`from_networkx` takes a networkx graph, not {type(graph).__name__}")
    read = partial(graph_statements, graph, Attributes(reward, chance, action, cost))
    discount = graph.graph.get("discount") if discount is None else discount
    return _world(str(graph.name) or "graph", read, discount, start, goal)


def _world(title: str, read: Read, discount: float | None, start: Any, goal: Any) -> World:
    source, starts, goals = Source("", f"<{title}>"), _names(start), _names(goal)
    overrides = options.overrides(None, discount, None, None)
    statements = reported(partial(read, goals), Problems(source))
    known = dict.fromkeys(name for each in statements if isinstance(each, st.Rooms) for name in _listed(each))
    for role, names in (("start", starts), ("goal", goals)):
        for name in names or ():
            if name not in known:
                raise UsageError(f"`{name}` cannot be a {role}: there is no such state{did_you_mean(name, known)}")
    if starts:
        statements = [*(s for s in statements if not isinstance(s, st.Start)), st.Start([*map(st.Name, starts)])]
    if goals:
        like = next((s for s in statements if isinstance(s, st.Goal)), st.Goal(None))
        statements = [s for s in statements if not isinstance(s, st.Goal)]
        statements.append(like._replace(places=[*map(st.Name, goals)]))
    return build(source, overrides, Files(), title=title, read=partial(_already_read, statements))


def _names(given: Any) -> list[str] | None:
    """One state, or a list, set or range of them. A tuple is one, as the nodes of a grid graph are."""
    if given is None:
        return None
    is_many = isinstance(given, Iterable) and not isinstance(given, str | tuple) and getattr(given, "ndim", 1) != 0
    names = [objects.name_of(state) for state in (given if is_many else [given])]
    return sorted(names) if isinstance(given, set | frozenset) else list(dict.fromkeys(names))


def _listed(rooms: st.Rooms) -> Iterable[str]:
    for label in rooms.labels:
        if isinstance(label, st.Name):
            yield label.text
        else:
            yield from map(str, range(int(label.first.text), int(label.last.text) + 1))


def _already_read(statements: list[st.Statement], problems: Problems) -> list[st.Statement]:
    return statements
