"""CSV as spreadsheets and people save it: its separator, its rows, and the numbers in its cells."""

import csv
import io
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.formats.read.brackets import bracketed_rows
from qldsl.formats.read.cells import decimal_mark, figure_of, label, value_of
from qldsl.formats.read.reading import Misread, Offsets
from qldsl.model.rows import Floats, Ints
from qldsl.support import prices
from qldsl.support.budget import spend

_SEPARATORS = "\t;,| "
_SAMPLE = 20_000
_UNMISTAKABLE = re.compile(r"(?!-?[1-9][0-9]{0,2}\.[0-9]{3}$)-?[0-9]{1,20}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,3})?")
"""Python reads these as everyone does, which it may not 1.000."""
_WHOLE = re.compile(r"\d{1,15}\.0+|\d(\.\d+)?e\+0\d")
_NO_ROW = re.compile(r"[ \n]*|(?=.*---)[-:| ]+\n?")  # blank, or the rule in a Markdown table


class Row(NamedTuple):
    cells: list[str]
    """Without the spaces round them."""
    text: str
    offset: int

    @property
    def span(self) -> Offsets:
        return self.offset, self.offset + len(self.text.rstrip("\n"))

    @property
    def extent(self) -> int:
        """How many cells there are, up to the last that holds anything."""
        if self.cells and self.cells[-1]:
            return len(self.cells)
        return next((count for count in range(len(self.cells), 0, -1) if self.cells[count - 1]), 0)

    def at(self, column: int) -> Offsets:
        start = end = 0
        for cell in self.cells[: column + 1]:
            start = max(self.text.find(cell, end), end)
            end = start + len(cell) + 1
        end = min(end, len(self.text) + 1)
        return self.offset + min(start, end - 1), self.offset + end - 1


class Sheet:
    """Its cells stand end to end, so that a million rows can be read by column, and need never be objects."""

    def __init__(self, text: str, separator: str = "") -> None:
        spend(prices.SPLIT_CHARACTER * len(text))
        found = None if separator else bracketed_rows(text)
        if found is None:
            separator = separator or max(_SEPARATORS, key=lambda each: _score(text[:_SAMPLE], each))
        self.text, self.separator = text.replace("\t", " ") if separator == " " else text, separator or ","
        cells: list[str] = []
        bounds = array("i")
        for own, span in _split(self.text, separator) if found is None else found:
            bounds.append(len(cells))
            bounds.extend(span)
            cells += own
        self._cells = [*map(str.strip, cells)]
        self._firsts, self.offsets, self._ends = np.reshape(bounds, (-1, 3)).T
        self.widths = np.diff(self._firsts, append=len(cells))
        self._figure = figure = cache(figure_of)
        self.is_number = cache(lambda cell: bool(figure(cell)))
        self.is_word = cache(lambda cell: figure(cell) is None)
        self._numbers: dict[str, float] = {}

    def row(self, index: int) -> Row:
        first, offset = int(self._firsts[index]), int(self.offsets[index])
        return Row(self._cells[first : first + self.widths[index]], self.text[offset : self._ends[index]], offset)

    @cached_property
    def rows(self) -> list[Row]:
        bounds = zip(*(each.tolist() for each in (self._firsts, self._firsts + self.widths, self.offsets, self._ends)))
        return [Row(self._cells[first:last], self.text[start:end], start) for first, last, start, end in bounds]

    @cached_property
    def extents(self) -> Ints:
        """Each row's."""
        filled = np.flatnonzero(self._table.astype(bool))
        lasts = np.append(-1, filled)[filled.searchsorted(self._firsts + self.widths)]
        return np.maximum(lasts + 1 - self._firsts, 0)

    @cached_property
    def _table(self) -> NDArray[np.object_]:
        return np.fromiter(self._cells, object, len(self._cells))

    def column(self, column: int, rows: Ints) -> list[str]:
        """In rows that all have it."""
        return self._table[self._firsts[rows] + column].tolist()

    def rows_with(self, cell: str) -> Ints:
        return np.unique(self._firsts.searchsorted(np.flatnonzero(self._table == np.array(cell, object)), "right") - 1)

    def name(self, cell: str) -> str:
        """A label. A room's number stays one when a sheet writes it as it does rewards, such as 1.0 or 1E+00."""
        figure = (self._figure(cell) or "").replace(",", ".")
        return str(int(float(figure))) if _WHOLE.fullmatch(figure) and float(figure).is_integer() else label(cell)

    def numbers(self, row: Row, columns: Iterable[int]) -> list[float]:
        """NaN for an empty cell."""
        known, cells = self._numbers, row.cells
        return [known[cells[c]] if cells[c] in known else self.number(cells[c], [row]) for c in columns]

    def column_numbers(self, column: int, rows: Ints) -> Floats:
        cells = self.column(column, rows)
        unusual = filterfalse(_UNMISTAKABLE.fullmatch, dict.fromkeys(cells))
        known = {cell: self.number(cell, map(self.row, rows)) for cell in unusual}
        return np.fromiter(map(float, map(known.get, cells, cells) if known else cells), float, len(cells))

    def number(self, cell: str, rows: Iterable[Row]) -> float:
        """The number in a cell of one of these rows."""
        try:
            return self._numbers.setdefault(cell, self._number(cell))
        except Misread as error:
            row = next(row for row in rows if cell in row.cells)
            raise Misread(error.message, error.hint, row.at(row.cells.index(cell))) from None

    def _number(self, cell: str) -> float:
        figure = self._figure(cell)
        if figure == "":
            return math.nan
        if figure is not None:
            with suppress(ValueError):
                return value_of(figure, decimal_mark(figure) or self._likely_mark(figure))
        raise Misread(f"`{cell[:40]}` is not a number", "write one like 100, -1 or 0.5")

    def _likely_mark(self, figure: str) -> str:
        """For a figure that does not show its decimal mark, such as 1,000: the one that the rest of the file uses."""
        if "." not in figure and "," not in figure:
            return "."
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        if "," not in figure and self.separator != ";":
            return "."
        thousands, decimal = re.sub("[.,]", "", figure), figure.replace(",", ".") + "0"
        message = f"`{figure}` may have a decimal mark, or a mark between thousands"
        raise Misread(message, f"write {thousands} or {decimal}")

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """Those that any figure proves. Once a point is proved, only a comma or a second point can add to that."""
        marks: set[str] = set()
        for cell in self._cells:
            if ("," in cell or ("." in cell and ("." not in marks or cell.count(".") > 1))) and len(marks) < 2:
                marks |= {decimal_mark(self._figure(cell) or "")} - {""}
        return marks


def _split(text: str, separator: str) -> Iterator[tuple[list[str], Offsets]]:
    """Each row's cells, and where it stands."""
    stream = io.StringIO(text.replace("\u00a0", " ").replace("“", '"').replace("”", '"'))
    start, may_have_rules = 0, "---" in text
    try:
        for cells in csv.reader(stream, delimiter=separator, skipinitialspace=True):
            end = stream.tell()
            if separator == " ":
                cells = [*filter(None, cells)]
            if (len(cells) > 1 and not may_have_rules) or not _NO_ROW.fullmatch(text, start, end):
                yield cells, (start, end)
            start = end
    except csv.Error:
        hint = "look for a quote that is never closed"
        raise Misread("this row cannot be read as CSV", hint, (start, start)) from None


def _score(sample: str, separator: str) -> int:
    """The right separator sets the most numbers free."""
    if separator not in sample:
        return -1
    rows = _split(sample.replace("\t", " ") if separator == " " else sample, separator)
    return sum(bool(figure_of(cell.strip())) for cells, _ in rows for cell in cells)
