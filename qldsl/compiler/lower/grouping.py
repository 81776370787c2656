"""Finds rows and rules that are alike, so that each kind is worked on once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from qldsl.compiler.formulas import Formula, Read, shape_of
from qldsl.model.rows import Ints, entries_of, offsets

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
        _, first, which = np.unique(key, return_index=True, return_inverse=True)
        return first, which.astype(np.int32)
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
    if not len(group) or group.min() == group.max():
        return [np.arange(len(group))] if len(group) else []
    order = np.argsort(group.astype(np.uint16) if group.max() < 2**16 else group, kind="stable")  # a radix sort
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1)


class RowsByKey:
    """Finds the rows that have some keys, without a pass over them all."""

    def __init__(self, keys: Ints, size: int) -> None:
        self._order, self._firsts = np.argsort(keys, kind="stable"), offsets(np.bincount(keys, minlength=size))

    def rows(self, keys: Ints) -> Ints:
        return self._order[entries_of(self._firsts, keys)]


def shape_and_constants(formula: Formula) -> tuple[Formula, list[float]]:
    constants: list[float] = []
    return shape_of(formula, constants), constants


class Shapes(Generic[Shape]):
    """Things whose formulas differ only in their constants. Thousands of such lines cost as much as one."""

    def __init__(self, things: Iterable[tuple[Shape, list[float]]]) -> None:
        found: dict[Shape, tuple[int, list[list[float]]]] = {}
        groups, places = [], []
        for shape, constants in things:
            group, rows = found.get(shape) or found.setdefault(shape, (len(found), []))
            groups.append(group)
            places.append(len(rows))
            rows.append(constants)
        self.group, self._row = np.array(groups, np.int32), np.array(places, np.int32)
        """Each thing's index among the shapes, and among those of its shape."""
        self.shapes, self._tables = list(found), [np.array(rows) for _, rows in found.values()]
        self._varying = [np.flatnonzero((table != table[0]).any(axis=0)).tolist() for table in self._tables]

    def split(self, things: Ints) -> Iterator[tuple[Shape, Ints, dict[Read, Any]]]:
        """Each shape among them, with its rows and their constants."""
        for rows in rows_by_group(self.group[things]):
            group = self.group[things[rows[0]]]
            constants: list[Any] = self._tables[group][0].tolist()
            for index in self._varying[group]:
                constants[index] = self._tables[group][self._row[things[rows]], index]
            yield self.shapes[group], rows, {Read("constant", index): each for index, each in enumerate(constants)}
