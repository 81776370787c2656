"""Checks and converts what a program hands over: names, numbers and matrices."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from qldsl.formats.read.reading import Misread
from qldsl.model.rows import Floats
from qldsl.support import limits
from qldsl.support.words import counted, normal

_SQUARE = "an R matrix has a row and a column of numbers for each room"


def name_of(thing: Any) -> str:
    """A state's or an action's name. NumPy's numbers read as Python's, also inside a tuple."""
    if isinstance(thing, tuple):
        thing = tuple(part.item() if isinstance(part, np.generic) else part for part in thing)
    elif isinstance(thing, float | np.floating) and thing.is_integer():  # as in an array of rows, where all is float
        thing = int(thing)
    return normal(str(thing))


def distinct_names(things: Iterable[Any], what: str = "state") -> list[str]:
    names: dict[str, None] = {}
    for name in map(name_of, things):
        if name in names:
            raise Misread(f"two {what}s would be named `{name}`", "rename one of them")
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
