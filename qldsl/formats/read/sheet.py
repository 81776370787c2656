"""CSV as spreadsheets and people save it: its separator, its rows, and the numbers in its cells."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from qldsl.formats.read.brackets import bracketed_rows
from qldsl.formats.read.reading import Misread, Offsets
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import normal

_SEPARATORS = "\t;,| "
_SAMPLE = 20_000
_EMPTY = {"", "-", "–", "—", "·", "na", "n/a", "#n/a", "nan", "null", "none", "-inf", "-infinity", "-∞"}
_FIGURE = re.compile(r"[-+]?(\d[\d.,]{0,400}|[.,]\d{1,400})(e[-+]?\d{1,4})?")
_ONE_FIGURE = re.compile(r"[^.,?]*(([.,])\d{3}(\2\d{3})*)?([.,][^.,]*)?")
_PLAIN = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_WHOLE = re.compile(r"\d{1,15}\.0+|\d(\.\d+)?e\+0\d")
_FLOAT = re.compile(r"-?(\d{1,15}\.0+|\d\.\d+[eE]\+0\d)")
_NO_ROW = re.compile(r"[ \n]*|(?=.*---)[-:| ]+\n?")  # blank, or the rule in a Markdown table
_MINUS = str.maketrans("−–", "--")
_GUARDED = {"'" + character for character in "-+=@'"}
_OTHER_MARK = {".": ",", ",": "."}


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
    def __init__(self, text: str, separator: str = "") -> None:
        spend(prices.SPLIT_CHARACTER * len(text))
        if not separator and (found := bracketed_rows(text)) is not None:
            self.separator, self.rows = ",", [Row(cells, text[start:end], start) for cells, (start, end) in found]
        else:
            self.separator = separator or max(_SEPARATORS, key=lambda each: _score(text[:_SAMPLE], each))
            self.rows = [row for row in _rows(text, self.separator) if not _NO_ROW.fullmatch(row.text)]
        self._figures = {cell: _figure(cell) for cell in {"", *chain.from_iterable(row.cells for row in self.rows)}}
        self._decimal_marks = {_decimal_mark(figure) for figure in self._figures.values() if figure} - {""}
        self._numbers: dict[str, float] = {}

    def is_number(self, cell: str) -> bool:
        return bool(self._figures[cell])

    def is_word(self, cell: str) -> bool:
        return self._figures[cell] is None

    def name(self, cell: str) -> str:
        """A label. A room's number stays one when a sheet writes it as it does rewards, such as 1.0 or 1E+00."""
        figure = (self._figures[cell] or "").replace(",", ".")
        return str(int(float(figure))) if _WHOLE.fullmatch(figure) and float(figure).is_integer() else label(cell)

    def numbers(self, row: Row, columns: Iterable[int]) -> list[float]:
        """NaN for an empty cell."""
        known, cells = self._numbers, row.cells
        return [known[cells[c]] if cells[c] in known else self.number(cells[c], [row]) for c in columns]

    def number(self, cell: str, rows: Sequence[Row]) -> float:
        """The number in a cell of one of these rows."""
        try:
            return self._numbers.setdefault(cell, self._number(cell))
        except Misread as error:
            row = next(row for row in rows if cell in row.cells)
            raise Misread(error.message, error.hint, row.at(row.cells.index(cell))) from None

    def _number(self, cell: str) -> float:
        figure = self._figures[cell]
        if figure == "":
            return math.nan
        if figure is not None:
            mark = _decimal_mark(figure) or self._likely_mark(figure)
            whole, _, fraction = figure.partition(mark)
            if _GROUPED[_OTHER_MARK[mark]].fullmatch(whole):
                whole = whole.replace(_OTHER_MARK[mark], "")
            try:
                return float(f"{whole}.{fraction}" if fraction else whole)
            except ValueError:
                pass
        raise Misread(f"`{cell[:40]}` is not a number", "write one like 100, -1 or 0.5")

    def _likely_mark(self, figure: str) -> str:
        """For a figure that does not show its decimal mark, such as 1,000: the one that the rest of the file uses."""
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        if "," not in figure and (self.separator != ";" or "." not in figure):
            return "."
        thousands, decimal = re.sub("[.,]", "", figure), figure.replace(",", ".") + "0"
        message = f"`{figure}` may have a decimal mark, or a mark between thousands"
        raise Misread(message, f"write {thousands} or {decimal}")


def is_figure(cell: str) -> bool:
    """Whether it is one number, which `1,0,0` is not."""
    return bool(_ONE_FIGURE.fullmatch(_figure(cell) or "?"))


def label(cell: str) -> str:
    """A cell as a name, without the apostrophe that keeps a spreadsheet from running it."""
    return normal(" ".join((cell[1:] if cell[:2] in _GUARDED else cell).split()))


def without_point(name: str) -> str:
    """`1` for `1.0`, as programs write a whole number in a column of floats."""
    return str(int(float(name))) if "." in name and _FLOAT.fullmatch(name) and float(name).is_integer() else name


def _rows(text: str, separator: str) -> Iterator[Row]:
    if separator == " ":
        text = text.replace("\t", " ")
    stream = io.StringIO(text.replace("\u00a0", " ").replace("“", '"').replace("”", '"'))
    start = 0
    try:
        for cells in csv.reader(stream, delimiter=separator, skipinitialspace=True):
            if separator == " ":
                cells = [cell for cell in cells if cell]
            end = stream.tell()
            yield Row([*map(str.strip, cells)], text[start:end], start)
            start = end
    except csv.Error:
        raise Misread(
            "this row cannot be read as CSV", "look for a quote that is never closed", (start, start)
        ) from None


def _score(sample: str, separator: str) -> int:
    """The right separator sets the most numbers free."""
    if separator not in sample:
        return -1
    return sum(bool(_figure(cell)) for row in _rows(sample, separator) for cell in row.cells)


def _figure(cell: str) -> str | None:
    """The cell as a bare numeral; empty if it stands for nothing; None if it is a word."""
    if _PLAIN.fullmatch(cell):
        return cell
    text = cell.lower().translate(_MINUS).removeprefix("'")
    if text in _EMPTY:
        return ""
    text = re.sub(r"(?<=\d)[ '’\u202f](?=\d{3}(?!\d))", "", text)
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)  # as accountants write -1
    return text if _FIGURE.fullmatch(text) else None


def _decimal_mark(figure: str) -> str:
    """The decimal mark that a numeral proves, if any: 0,5 and 1.000.000 prove a comma, and 1,000 proves nothing."""
    last = max(figure.rfind("."), figure.rfind(","))
    mark = figure[last] if last >= 0 else ""
    if mark and _GROUPED[mark].fullmatch(figure):
        return _OTHER_MARK[mark] if figure.count(mark) > 1 else ""
    return mark
