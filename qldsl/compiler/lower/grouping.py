"""Finds rows and rules that are alike, so that each kind is worked on once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from qldsl.compiler.formulas import Read
from qldsl.model.rows import Ints

Shape = TypeVar("Shape", bound=Hashable)


def distinct(columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """A row for each distinct tuple of values, in rising order, and each row's index among those."""
    count = len(columns[0])
    key: Ints = np.zeros(count, np.int64)
    size = 1
    for column in columns if count else ():
        digit, base = _digits(column)
        if size * base >= 2**62:
            key, size = _digits(key, always_sort=True)
        key, size = (key * base + digit if size > 1 else digit), size * base
    if size > 8 * count:
        return np.unique(key, return_index=True, return_inverse=True)[1:]
    some = np.full(size, -1, np.int32)  # small keys need no sort
    some[key] = np.arange(count, dtype=np.int32)
    kept = np.flatnonzero(some >= 0)
    rows, some[kept] = some[kept], np.arange(len(kept))
    return rows, some[key]


def _digits(column: NDArray[Any], always_sort: bool = False) -> tuple[Ints, int]:
    low, high = column.min(), column.max()
    if not always_sort and high - low < 2**24:
        digit = (column - low).astype(np.int64)
        if column.dtype.kind != "f" or (digit + low == column).all():
            return digit, int(high - low) + 1
    values, which = np.unique(column, return_inverse=True)
    return which.astype(np.int64), len(values)


def rows_by_group(group: Ints) -> list[Ints]:
    """The rows of each group that has any."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(group) else []


class Shapes(Generic[Shape]):
    """Things whose formulas differ only in their constants. Thousands of such lines cost as much as one."""

    def __init__(self, things: Iterable[tuple[Shape, list[float]]]) -> None:
        found: dict[Shape, tuple[int, list[list[float]]]] = {}
        places = []
        for shape, constants in things:
            group, rows = found.setdefault(shape, (len(found), []))
            places.append((group, len(rows)))
            rows.append(constants)
        self._group, self._row = np.array(places, np.int32).reshape(-1, 2).T
        self._shapes, self._constants = list(found), [np.array(rows) for _, rows in found.values()]

    def split(self, things: Ints) -> Iterator[tuple[Shape, Ints, dict[Read, Any]]]:
        """Each shape among them, with its rows and their constants."""
        for rows in rows_by_group(self._group[things]):
            group = self._group[things[rows[0]]]
            table = self._constants[group]
            constants: list[Any] = table[0].tolist()
            for index in np.flatnonzero((table != table[0]).any(axis=0)).tolist():
                constants[index] = table[self._row[things[rows]], index]
            yield self._shapes[group], rows, {Read("constant", index): each for index, each in enumerate(constants)}
