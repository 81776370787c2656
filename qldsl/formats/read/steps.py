"""Columns of transitions or of a log, from a file or from a program, as a Process."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np

from qldsl.formats.read import headings
from qldsl.formats.read.cells import without_point
from qldsl.formats.read.objects import name_of, number
from qldsl.formats.read.process import Process, check_size
from qldsl.formats.read.reading import WHOLE, Misread
from qldsl.model.layout import MOVES, PLAIN_INTEGER, STAY
from qldsl.model.rows import Floats, Ints

_NOTHING = {"", "None", "nan", "<NA>", "NaT"}
_TRUTH = {
    **dict.fromkeys(("1", "true", "t", "yes", "y"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", ""), False),
}


def from_rows(rows: Any, kind: str | None) -> Process:
    """Rows are read by their labels if they have any, and otherwise in order."""
    labels, columns = _columns(rows)
    if not columns or not len(columns[0]):
        check_size(0, 0)
    if labels is None:
        roles = headings.in_order(kind or "transitions", len(columns))
    else:
        roles = headings.step_columns(
            labels, kind, lambda column: isinstance(columns[column][0], float | int | np.number)
        )
    return from_columns({role: columns[column] for role, column in roles.items()})


def from_columns(columns: Mapping[str, Sequence[Any]], offset: Ints | None = None) -> Process:
    size = len(columns["state"])
    check_size(0, size)

    def refuse(rows: Any, fault: str, hint: str) -> None:
        for row in np.flatnonzero(rows)[:1]:
            where, span = (f"row {row}", WHOLE) if offset is None else ("this row", (int(offset[row]), WHOLE[1]))
            raise Misread(f"{where} {fault}", hint, span)

    done = None
    if "done" in columns:
        words, word = _numbered(columns["done"])
        refuse(np.array([each.lower() not in _TRUTH for each in words])[word], "has no clear `done`", "write 1 or 0")
        done = np.array([_TRUTH[each.lower()] for each in words])[word]
    # A log meets its states in no useful order.
    states, both = _numbered(columns["state"], columns["next_state"], by_size="chance" not in columns)
    actions, action = _numbered(columns["action"])
    state, next_state = both[:size], both[size:]
    numbers = {role: _numbers(columns[role], role) for role in ("chance", "reward", "cost") if role in columns}
    gaps = {role: np.isnan(column) for role, column in numbers.items()}
    if "" in actions:
        gaps["action"] = action == actions.index("")
    if "" in states:
        gaps["state"], gaps["next state"] = state == states.index(""), next_state == states.index("")
        if done is not None:  # a last step may lead nowhere
            gaps["next state"] &= ~done
            states[states.index("")] = next(name for n in count() if (name := "end" + "_" * n) not in states)
    for role, rows in gaps.items():
        refuse(rows, f"has no {role}", "fill it in; if the file was cut short, copy it again")
    actions, action = _reordered(actions, _action_ranks(actions, states), action)
    reward = -numbers["cost"] if "cost" in numbers else numbers.get("reward", np.full(size, -1.0))
    chance = numbers.get("chance")
    return Process(states, actions, state, action, chance, next_state, reward, done, offset, is_typed=True)


def ordered_actions(column: Iterable[str], states: list[str]) -> list[str]:
    actions = list(dict.fromkeys(column))
    return [name for _, name in sorted(zip(_action_ranks(actions, states), actions))]


def indices_in(names: list[str], column: Sequence[str]) -> Ints:
    return np.fromiter(map(dict(zip(names, count())).__getitem__, column), np.int32, len(column))


def _action_ranks(actions: list[str], states: list[str]) -> list[int]:
    """As the language orders them: moves, doors, the rest as written, and `stay`. Numbers go by size."""
    if _are_integers(actions):
        return _sizes(actions)
    own = set(actions)
    known = dict(zip([*MOVES[:STAY], *filter(own.__contains__, states)], count(-len(states) - STAY)))
    return [len(actions) if name == MOVES[STAY] else known.get(name, index) for index, name in enumerate(actions)]


def _are_integers(names: list[str]) -> bool:
    return all(map(PLAIN_INTEGER.fullmatch, filter(None, names)))


def _sizes(names: list[str]) -> list[int]:
    return [int(name) if name else 10**18 for name in names]


def _reordered(names: list[str], ranks: list[int], column: Ints) -> tuple[list[str], Ints]:
    order = np.argsort(ranks, kind="stable")
    position = np.argsort(order).astype(np.int32)
    return [names[index] for index in order.tolist()], position[column]


def _numbered(*columns: Sequence[Any], by_size: bool = False) -> tuple[list[str], Ints]:
    """The distinct names in order of appearance, and each value's index among them. A missing value has no name."""
    if (integers := _small_integers(columns)) is not None:
        first = np.full(int(integers.max()) + 1, len(integers), np.int32)
        np.minimum.at(first, integers, np.arange(len(integers), dtype=np.int32))
        distinct = np.flatnonzero(first < len(integers))
        distinct = distinct if by_size else distinct[np.argsort(first[distinct], kind="stable")]
        first[distinct] = np.arange(len(distinct))
        return [*map(str, distinct.tolist())], first[integers]
    lists = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns]
    firsts: dict[Any, int] = defaultdict(count().__next__)
    try:
        index: Ints = np.fromiter(map(firsts.__getitem__, chain(*lists)), np.int32, sum(map(len, lists)))
    except TypeError:  # lists or arrays
        return _numbered(
            [name_of(tuple(each) if isinstance(each, list | np.ndarray) else each) for each in chain(*lists)]
        )
    if set(map(type, firsts)) == {str} and (text := "".join(firsts)).isascii() and "." not in text:
        names = [*firsts]
    else:
        names, index = _merged([*firsts], index)
    return _reordered(names, _sizes(names), index) if by_size and _are_integers(names) else (names, index)


def _small_integers(columns: Sequence[Sequence[Any]]) -> Ints | None:
    """The columns end to end, if they can index an array of about their own size. That spares hashing them."""
    try:
        parts = [each if isinstance(each, np.ndarray) else np.asarray(array("q", each)) for each in columns]
    except (TypeError, OverflowError):
        return None
    if any(part.dtype.kind not in "iuf" for part in parts) or isinstance(columns[0][0], bool):
        return None
    values = np.concatenate(parts)
    if not 0 <= values.min() <= values.max() < 4 * len(values):
        return None
    integers = values.astype(np.int32)
    return integers if values.dtype.kind != "f" or (integers == values).all() else None


def _merged(firsts: list[Any], index: Ints) -> tuple[list[str], Ints]:
    """Values with one name, such as 1 and "1.0", become one."""
    names = [without_point(name_of(each)) for each in firsts]
    if not _NOTHING.isdisjoint(names):
        names = ["" if name in _NOTHING and not isinstance(each, str) else name for each, name in zip(firsts, names)]
    if len(set(names)) == len(names):
        return names, index
    merged = dict(zip(dict.fromkeys(names), count()))
    return [*merged], np.array([merged[name] for name in names], np.int32)[index]


def _numbers(column: Sequence[Any], role: str) -> Floats:
    try:
        return np.array(column, float).reshape(len(column))
    except (TypeError, ValueError, OverflowError):
        return np.array([number(value, f"the {role} in row {row}") for row, value in enumerate(column)])


def _columns(rows: Any) -> tuple[list[str] | None, list[Sequence[Any]]]:
    """The labels, if any, and the columns."""
    if hasattr(rows, "reset_index") and any(rows.index.names):  # pandas, with some of the columns as its index
        rows = rows.reset_index(drop=any(name in getattr(rows, "columns", ()) for name in rows.index.names))
    if hasattr(rows, "iloc") and hasattr(rows, "columns"):
        return _labels(rows.columns), [rows.iloc[:, column].to_numpy() for column in range(rows.shape[1])]
    if isinstance(rows, np.ndarray) and rows.dtype.names:
        rows = {name: rows[name] for name in rows.dtype.names}
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return None, list(np.asarray(rows).T)
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise Misread("transitions are rows of (state, action, chance, next state, reward)", "for a file, use `load`")
    try:
        if isinstance(rows, Mapping):
            columns: list[Sequence[Any]] = [list(column) for column in rows.values()]
            if len(set(map(len, columns))) > 1:
                raise Misread("these columns differ in length")
            return _labels(rows), columns
        rows = rows if isinstance(rows, list) else list(rows)
        return _transposed(rows) if rows else (None, [])
    except TypeError:
        raise Misread("each row must be a tuple, a list or a dictionary of values") from None


def _transposed(rows: list[Any]) -> tuple[list[str] | None, list[Sequence[Any]]]:
    first = rows[0]
    if hasattr(first, "keys"):
        keys = list(first.keys())
        labels = _labels(keys)
    else:
        keys, labels = list(range(len(first))), _labels(getattr(first, "_fields", ()))
        if labels and not headings.roles(labels):  # a named tuple is a tuple too
            labels = None
        if len(set(map(len, rows))) > 1:
            odd = next(index for index, row in enumerate(rows) if len(row) != len(first))
            raise Misread(f"row {odd} has {len(rows[odd])} values, and row 0 has {len(first)}")
    try:
        return labels, [[*map(itemgetter(key), rows)] for key in keys]
    except KeyError as error:
        odd = next(index for index, row in enumerate(rows) if error.args[0] not in row)
        raise Misread(f"row {odd} has no `{error.args[0]}`") from None


def _labels(keys: Iterable[Any]) -> list[str] | None:
    labels = [str(key) for key in keys]
    return None if labels == [*map(str, range(len(labels)))] else labels
