"""Checks and converts what a program hands over: arrays, rows, and Gymnasium's `P` tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qldsl.formats.read import rooms
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.transitions import COLUMNS, Transition, best_ways_in, successes, transition_statements
from qldsl.model.rows import Floats
from qldsl.support import limits
from qldsl.support.words import counted, normal
from qldsl.syntax import statements as st

_SQUARE = "an R matrix has a row and a column of numbers for each room"


def name_of(thing: Any) -> str:
    """A state's or an action's name. NumPy's numbers read as Python's, also inside a tuple."""
    if isinstance(thing, tuple):
        thing = tuple(part.item() if isinstance(part, np.generic) else part for part in thing)
    elif isinstance(thing, float) and thing.is_integer():  # as in an array of rows, where all is float
        thing = int(thing)
    return normal(str(thing))


def distinct_names(things: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for name in map(name_of, things):
        if name in names:
            raise Misread(f"two states would be named `{name}`", "rename one of them")
        names[name] = None
    return list(names)


def number(value: Any, where: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise Misread(f"{where} must be a number, not `{str(value)[:40]}`") from None


def square(matrix: Any, names: Sequence[Any] | None) -> tuple[list[str], Floats, bool]:
    """The rooms, the entries with NaN for none, and whether the matrix was sparse."""
    if hasattr(matrix, "columns"):  # a DataFrame
        if set(matrix.columns) == set(matrix.index):
            matrix = matrix[list(matrix.index)]
        names = list(matrix.index) if names is None else names
    is_sparse = hasattr(matrix, "tocoo")
    entries = _stored(matrix.tocoo()) if is_sparse else _dense(matrix)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1] or not entries.size:
        raise Misread(f"this matrix has the shape {entries.shape}, so it is not square", _SQUARE)
    if names is not None and len(names) != len(entries):
        raise Misread(f"there are {counted(len(names), 'name')} for {counted(len(entries), 'room')}")
    return distinct_names(range(len(entries)) if names is None else names), entries, is_sparse


def _dense(matrix: Any) -> Floats:
    try:
        return np.asarray(np.ma.filled(np.ma.array(matrix, dtype=float), np.nan))
    except (TypeError, ValueError, OverflowError):
        pass
    for index, row in enumerate(matrix if isinstance(matrix, list | tuple | np.ndarray) else ()):
        if isinstance(row, list | tuple | np.ndarray):
            if len(row) != len(matrix):
                raise Misread(f"R[{index}] has {counted(len(row), 'reward')}, for {len(matrix)} rooms", _SQUARE)
            for column, value in enumerate(row):
                number(math.nan if value is None else value, f"R[{index}][{column}]")
    raise Misread("this is not a table of numbers", _SQUARE)


def _stored(matrix: Any) -> Floats:
    if (size := math.prod(matrix.shape)) > limits.DENSE_ENTRIES:
        message = f"this matrix has {size:,} entries, past the limit of {limits.DENSE_ENTRIES:,}"
        raise Misread(message, "use `from_networkx` or `from_transitions`")
    entries = np.full(matrix.shape, np.nan)
    entries[matrix.coords] = matrix.toarray()[matrix.coords]
    return entries


def rows(given: Any) -> list[Transition]:
    if not isinstance(given, Iterable):
        raise Misread("transitions are rows of (state, action, chance, next state, reward)")
    found = []
    for index, row in enumerate(given.itertuples(index=False) if hasattr(given, "itertuples") else given):
        try:
            state, action, chance, next_state, reward = (
                map(row.__getitem__, COLUMNS) if isinstance(row, Mapping) else row
            )
        except (TypeError, ValueError, KeyError):
            raise Misread(f"row {index} is not (state, action, chance, next state, reward)") from None
        chance, reward = number(chance, f"the chance in row {index}"), number(reward, f"the reward in row {index}")
        found.append(Transition(name_of(state), name_of(action), chance, name_of(next_state), reward))
    return found


def table_statements(table: Any, start_chances: Any, goals: list[str] | None) -> list[st.Statement]:
    """`table[state][action]` lists (chance, next state, reward, terminated)."""
    steps = list(_steps(table))
    states = distinct_names(state for state, _ in _entries(table, "P"))
    if stray := {row.next_state for row, terminates in steps if not terminates}.difference(states):
        raise Misread(f"the table leads to the state `{min(stray)}`, and has no entry for it")
    # Termination belongs to the step. A state is itself an end only if it is worth nothing, and never passed through.
    ordinary = {row.state for row, terminates in steps if row.reward or not terminates}
    ordinary |= {row.next_state for row, terminates in steps if not terminates}
    steps = [(row, terminates) for row, terminates in steps if row.state in ordinary]
    wanted = set(successes(best_ways_in(row for row, ends in steps if ends)) if goals is None else goals)
    outside = ordinary if goals is None else ordinary - wanted  # a goal that the caller names is an end
    end, failure = (_unused(name, states) for name in ("end", "failure"))
    found = [
        row._replace(next_state=end if row.next_state in wanted else failure)
        if terminates and row.next_state in outside
        else row
        for row, terminates in steps
    ]
    statements = transition_statements(found, goals or (wanted - ordinary) | {end}, states)
    if start_chances is not None and np.shape(start_chances) == (len(states),) and np.any(start_chances):
        statements.append(st.Start(rooms.places(states[index] for index in np.flatnonzero(start_chances))))
    return statements


def _unused(name: str, states: list[str]) -> str:
    return _unused(name + "_", states) if name in states else name


def _entries(table: Any, where: str) -> list[tuple[Any, Any]]:
    """By key, and in order of number if the keys are numbers."""
    if isinstance(table, Mapping):
        is_numbered = all(isinstance(key, int | np.integer) for key in table)
        return [(key, table[key]) for key in (sorted(table) if is_numbered else table)]
    if isinstance(table, list | tuple | np.ndarray):
        return list(enumerate(table))
    raise Misread(f"{where} must be a dictionary or a list")


def _steps(table: Any) -> Iterator[tuple[Transition, bool]]:
    for state, actions in _entries(table, "P"):
        for action, outcomes in _entries(actions, f"P[{state}]"):
            where = f"P[{state}][{action}]"
            try:
                listed = [(float(p), name_of(to), float(reward), bool(ends)) for p, to, reward, ends in outcomes]
            except (TypeError, ValueError, OverflowError):
                raise Misread(f"{where} is not a list of (chance, next state, reward, terminated)") from None
            for chance, next_state, reward, terminates in listed:
                if chance:
                    yield Transition(name_of(state), name_of(action), chance, next_state, reward), terminates
