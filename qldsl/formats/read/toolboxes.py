"""The arrays of MDP toolboxes: a row for each state-action pair, or a matrix for each action."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qldsl.formats.read.objects import distinct_names
from qldsl.formats.read.process import Numbered, Process, check_size, likely_goals
from qldsl.formats.read.reading import Misread
from qldsl.model.rows import Floats, Ints, marked
from qldsl.support.errors import UsageError
from qldsl.support.words import counted

Entries = tuple[Ints, Ints, Floats]
"""The row, column and value of each entry that is not 0."""
Names = Sequence[Any] | None

_CONVENTIONS = {"pymdptoolbox": "P[action, state, next]", "quantecon": "P[state, action, next]"}
_CHOICE = " or ".join(f'`convention="{name}"` for {axes}' for name, axes in _CONVENTIONS.items())


def from_pairs(P: Any, R: Any, state: Any, action: Any, states: Names, actions: Names) -> Process:
    P = P if hasattr(P, "tocoo") else _floats(P, "P")
    if len(P.shape) != 2:
        raise Misread(
            f"P has the shape {P.shape}, and must be pairs × next states", "for three axes, use `from_arrays`"
        )
    return from_entries(P.shape, _entries(P), R, state, action, states, actions)


def from_entries(
    shape: Sequence[int], entries: Entries, R: Any, state: Any, action: Any, states: Names, actions: Names
) -> Process:
    n_pairs, n_states = shape
    check_size(n_states, len(entries[0]))
    reward = _floats(R, "R")
    if reward.shape not in ((n_pairs,), (n_pairs, 1)):
        raise Misread(f"R has the shape {reward.shape}, and P has {counted(n_pairs, 'row')}", "give a reward for each")
    state = _indices(state, "state", n_pairs, n_states)
    action = _indices(action, "action", n_pairs, 2**31 if actions is None else len(actions))
    if actions is None:
        used, action = np.unique(action, return_inverse=True)
        actions = used.tolist()
    pair, landing, chance = _every_row(entries, state)
    pair = pair.astype(np.intp)  # or each look-up would convert it
    columns = state[pair], action.astype(np.int32)[pair], chance, landing, reward.ravel()[pair]
    process = Process(_names(states, n_states, "state"), distinct_names(actions, "action"), *columns)
    return _with_ends(process, is_expected=True)


def from_matrices(P: Any, R: Any, convention: str | None, states: Names, actions: Names) -> Process:
    if convention is not None and (convention := str(convention).lower()) not in _CONVENTIONS:
        raise UsageError(f"there is no convention `{convention}`; give {_CHOICE}")
    is_by_state = False
    if _holds_sparse(P):
        matrices = [each if hasattr(each, "tocoo") else _floats(each, "P") for each in P]
        if any(each.shape != (matrices[0].shape[0],) * 2 for each in matrices):
            raise Misread("the matrices in P must all be states × states")
    else:
        P = _floats(P, "P")
        is_by_state = _is_by_state(P.shape, convention)
        matrices = list(P.swapaxes(0, 1) if is_by_state else P)
    n_actions, n_states = len(matrices), matrices[0].shape[0]
    parts = [_every_row(_entries(each), np.arange(n_states, dtype=np.int32)) for each in matrices]
    action = np.arange(n_actions, dtype=np.int32).repeat([len(part[0]) for part in parts])
    state, landing, chance = map(np.concatenate, zip(*parts))
    check_size(n_states, len(state))

    is_expected = False
    if _holds_sparse(R) and len(R) == n_actions and all(np.shape(each) == (n_states,) * 2 for each in R):
        tables = (each.tocsr() if hasattr(each, "tocsr") else _floats(each, "R") for each in R)
        reward = np.concatenate([_at(table, rows, columns) for table, (rows, columns, _) in zip(tables, parts)])
    else:
        R = _floats(R.toarray() if hasattr(R, "toarray") else R, "R")
        whole = (n_states, n_actions, n_states) if is_by_state else (n_actions, n_states, n_states)
        if R.shape not in (whole, (n_states, n_actions), (n_states,)):
            shapes = f"({n_states}, {n_actions}) for states × actions, ({n_states},) or {whole}"
            raise Misread(f"R has the shape {R.shape}, and P needs {shapes}")
        is_expected = R.ndim < 3
        reward = R[((state, action, landing) if is_by_state or is_expected else (action, state, landing))[: R.ndim]]
    names = _names(states, n_states, "state"), [*_names(actions, n_actions, "action")]
    return _with_ends(Process(*names, state, action, chance, landing, reward), is_expected)


def _is_by_state(shape: tuple[int, ...], convention: str | None) -> bool:
    if len(shape) != 3 or not all(shape):
        hint = "P comes before R; for a row for each state-action pair, use `from_sparse`"
        raise Misread(f"P has the shape {shape}, and needs three axes", hint)
    fits = [name for name, axis in zip(_CONVENTIONS, (1, 0)) if shape[axis] == shape[2] and convention in (None, name)]
    if not fits:
        wanted = _CONVENTIONS[convention] if convention else " or ".join(_CONVENTIONS.values())
        raise Misread(f"P has the shape {shape}, and must be {wanted}", "move its axes with `numpy.transpose`")
    if len(fits) > 1 and shape[0] > 1:
        message = f"P has the shape {shape}, so its first axis may be the actions or the states"
        raise Misread(message, f"give {_CHOICE}")
    return fits[0] == "quantecon"


def _with_ends(process: Process, is_expected: bool) -> Process:
    """A reward of -inf forbids an action. A state that only leads back to itself, for nothing, is an end."""
    process = process.take(process.reward != -np.inf)
    matters = (process.state != process.next_state) | (process.reward != 0)
    ends = ~marked(len(process.states), process.state[matters])
    if not ends.any():
        return process._replace(ends=ends, goals=ends.copy())
    kept = ~ends[process.state] | (process.chance != 0)  # an end's rows may also be empty
    process, matters = process.take(kept), matters[kept]
    if not is_expected:
        return process._replace(ends=ends)
    # A pair's reward is shared by all its outcomes, so a hole beside a goal also seems to pay, but not from every side.
    rows, worst = matters & ends[process.next_state], np.full(len(ends), np.inf)
    np.fmin.at(worst, process.next_state[rows], process.reward[rows])
    return process._replace(ends=ends, goals=likely_goals(np.where(worst == np.inf, -np.inf, worst)))


def _holds_sparse(given: Any) -> bool:
    is_list = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.dtype == object)
    return is_list and any(hasattr(each, "tocoo") for each in given)


def _floats(given: Any, name: str) -> Floats:
    try:
        return np.asarray(given.tolist() if getattr(given, "dtype", None) == np.dtype(object) else given, float)
    except (TypeError, ValueError, OverflowError):
        raise Misread(f"{name} must be an array of numbers, with rows of one length") from None


def _entries(matrix: Any) -> Entries:
    if hasattr(matrix, "tocoo"):
        stored = matrix.tocoo(copy=False)
        rows, columns, values = stored.row, stored.col, stored.data
        if not values.all():
            rows, columns, values = (each[stored.data != 0] for each in (rows, columns, values))
    else:
        rows, columns = np.nonzero(matrix)
        values = matrix[rows, columns]
    return rows.astype(np.int32, copy=False), columns.astype(np.int32), values.astype(float)


def _every_row(entries: Entries, state: Ints) -> Entries:
    """An empty row gets a chance of 0 to stay in its state, so that its sum is checked too."""
    rows, columns, values = entries
    if not len(empty := np.flatnonzero(~marked(len(state), rows)).astype(np.int32)):
        return entries
    return np.append(rows, empty), np.append(columns, state[empty]), np.append(values, np.zeros(len(empty)))


def _at(matrix: Any, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(matrix[rows, columns], float).ravel() if len(rows) else np.zeros(0)


def _indices(given: Any, name: str, size: int, stop: int) -> Ints:
    indices = _floats(given, f"`{name}`")
    if indices.shape != (size,):
        raise Misread(f"`{name}` has the shape {indices.shape}, and P has {counted(size, 'row')}")
    for row in np.flatnonzero(~((indices >= 0) & (indices < stop) & (indices == indices.round())))[:1]:
        raise Misread(f"`{name}[{row}]` is {indices[row]:g}, and must be a whole number from 0 to {stop - 1:,}")
    return indices.astype(np.int32)


def _names(given: Names, size: int, what: str) -> Sequence[str]:
    if given is not None and len(given) != size:
        raise Misread(f"there are {counted(len(given), 'name')} for {counted(size, what)}")
    return Numbered(size) if given is None else distinct_names(given, what)
