"""Worlds from Python objects: a matrix, a graph, a Gymnasium environment, rows, or a toolbox's arrays."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import networkx as nx

from qldsl.api import options
from qldsl.api.loading import from_process, from_statements, no_door
from qldsl.api.world import World
from qldsl.formats.read import environments, objects, simulators, steps, toolboxes
from qldsl.formats.read.cells import without_point
from qldsl.formats.read.foreign import reported
from qldsl.formats.read.graphs import Attributes, graph_statements
from qldsl.formats.read.matrix import matrix_statements
from qldsl.formats.read.process import Process
from qldsl.source.diagnostics import Problems, Source
from qldsl.support import limits
from qldsl.support.collector import collector_paused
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
    """A world from rows of (state, action, chance, next state, reward). Labelled rows are read by their labels.

    A state with no row of its own ends the episode. Unless `goal` says which of those are goals, they are the ones
    that pay to enter, or failing that, cost least; the rest are traps.
    """
    return _array_world("transitions", partial(steps.from_rows, rows, None), discount, start, goal)


def from_log(rows: Iterable[Any], *, discount: float | None = None, start: Any = None, goal: Any = None) -> World:
    """The world of a log's frequencies. Each row is a step: (state, action, reward, next state), and perhaps done."""
    return _array_world("log", partial(steps.from_rows, rows, "log"), discount, start, goal)


def from_sparse(
    P: Any,
    R: Any,
    state: Any,
    action: Any,
    *,
    states: Sequence[Any] | None = None,
    actions: Sequence[Any] | None = None,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
) -> World:
    """The inverse of `World.to_sparse`: for each state-action pair, a row of chances, a reward and its two indices.

    `states` and `actions` give names. A state that only leads back to itself, for nothing, is an end.
    """
    read = partial(toolboxes.from_pairs, P, R, state, action, states, actions)
    return _array_world("arrays", read, discount, start, goal)


def from_arrays(
    P: Any,
    R: Any,
    *,
    convention: str | None = None,
    states: Sequence[Any] | None = None,
    actions: Sequence[Any] | None = None,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
) -> World:
    """A world from pymdptoolbox's P[action, state, next] or QuantEcon's P[state, action, next].

    R is states × actions, a reward for each state, or shaped like P; -inf forbids an action. With as many actions as
    states, `convention` must be "pymdptoolbox" or "quantecon". Otherwise it is as `from_sparse`.
    """
    read = partial(toolboxes.from_matrices, P, R, convention, states, actions)
    return _array_world("arrays", read, discount, start, goal)


def from_gymnasium(env: Any, *, discount: float | None = None, start: Any = None, goal: Any = None) -> World:
    """A world from an environment's `P` table, with states and actions named by their numbers.

    A step that terminates in a state that has a value of its own leads to an added state, `end` or `failure`.
    An environment that does not follow its table, such as one whose wrapper changes rewards, is refused.
    """
    environments.check_table_is_true(env)
    inner = getattr(env, "unwrapped", env)
    title = getattr(getattr(inner, "spec", None), "id", type(inner).__name__)
    return _array_world(title, partial(environments.from_table, inner), discount, start, goal)


def from_function(
    starts: Any,
    actions: simulators.Actions,
    step: simulators.Step,
    *,
    discount: float | None = None,
    goal: Any = None,
    most_states: int = limits.STATES,
) -> World:
    """The world of a simulator, whose `step(state, action)` yields (chance, next state, reward, ended).

    States are hashable. `starts` is one, a list of them, or a dictionary of their chances. `actions` is a list, or a
    function that gives a state's own. Ends are goals or traps as in `from_transitions`.
    """
    if not callable(step) or not (callable(actions) or isinstance(actions, Iterable)):
        raise UsageError("`from_function` takes the starts, a list or function of the actions, and a function `step`")
    try:
        weights = starts if isinstance(starts, Mapping) else dict.fromkeys(_one_or_many(starts), 1)
    except TypeError:
        raise UsageError("a state must be hashable, such as a number, a string or a tuple") from None
    read = partial(simulators.explore, weights, actions, step, min(most_states, limits.STATES))
    return _array_world("simulator", read, discount, None, goal)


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


def _array_world(title: str, read: Callable[[], Process], discount: float | None, start: Any, goal: Any) -> World:
    source, overrides = Source("", f"<{title}>"), options.overrides(None, discount, None, None)
    starts, goals = ([*map(without_point, _names(given) or ())] or None for given in (start, goal))
    return from_process(reported(read, Problems(source)), source, title, overrides, starts, goals)


@collector_paused()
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
    return from_statements(statements, source, title, overrides)


def _names(given: Any) -> list[str] | None:
    return None if given is None else list(dict.fromkeys(map(objects.name_of, _one_or_many(given))))


def _one_or_many(given: Any) -> Iterable[Any]:
    """One state, or a list, set or range of them. A tuple is one, as the nodes of a grid graph are."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | tuple) and getattr(given, "ndim", 1) != 0
    return sorted(given, key=objects.name_of) if isinstance(given, set | frozenset) else given if is_many else [given]


def _listed(rooms: st.Rooms) -> Iterable[str]:
    for label in rooms.labels:
        if isinstance(label, st.Name):
            yield label.text
        else:
            first, last = (int(end.text) for end in st.names_in(label))
            yield from map(str, range(first, last + 1))
