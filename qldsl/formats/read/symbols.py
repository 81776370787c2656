"""Splits a grid into its cells' symbols, which stand side by side or between separators."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence, Set
from itertools import chain
from typing import NamedTuple

from qldsl.formats.read.brackets import is_bracketed
from qldsl.formats.read.cells import label, without_point
from qldsl.formats.read.drawings import drawn_rows
from qldsl.formats.read.grids import SIZE, check_size, gives_size, ragged
from qldsl.formats.read.legend import USUAL
from qldsl.formats.read.reading import WHOLE, Given, Line, Misread, Offsets, filled_lines, unknown_format
from qldsl.formats.read.sheet import Row, Sheet
from qldsl.support.words import counted, normal

_SAMPLE = 200
_NUMBER = re.compile(r"[-+−]?\.?\d[\d.]*(e[-+]?\d+)?", re.IGNORECASE)
_ASIDES = ("sep=", "```")
_WORD = re.compile(r"[^\W\d_]{3}")


class SymbolGrid(NamedTuple):
    rows: Sequence[Sequence[str]]
    """An empty cell is a space."""
    numbers: dict[str, float]
    """The symbols that are numbers."""
    locate: Callable[[str], Offsets]

    @property
    def counts(self) -> Counter[str]:
        return Counter(chain.from_iterable(self.rows))


def read(given: Given) -> SymbolGrid:
    known = {*(given.legend or ()), *(given.named or ())}
    sheet = _sheet(given, known)
    return _separated(sheet, known, given) if sheet else drawn(given, drawing_lines(given, known))


def is_drawing(given: Given) -> bool:
    return _sheet(given, given.named or set()) is None


def drawn(given: Given, lines: list[Line]) -> SymbolGrid:
    def locate(symbol: str) -> Offsets:
        return next((line.at(line.text.find(symbol)) for line in lines if symbol in line.text), WHOLE)

    return SymbolGrid(drawn_rows(given, lines), {str(digit): float(digit) for digit in range(10)}, locate)


def drawing_lines(given: Given, known: Set[str]) -> list[Line]:
    """Without a title, a size or a note."""
    lines = [Line(normal(line.text.replace("\u00a0", " ")), line.offset) for line in filled_lines(given.text)]
    if not lines:
        raise Misread("this file is empty")
    lines = lines[_body([line.text.strip() for line in lines], known)]
    known, last = known - _repeated_ends(given, [line.text for line in lines]), lines[-1].text
    widths = {len(last.rstrip()), len(last.strip()), len("".join(last.split()))}
    for size in (2, 1):
        text, height = " ".join(line.text for line in lines[:size]), len(lines) - size
        is_row = len(lines[size - 1 : size] and lines[size - 1].text.strip()) in widths and {*text} <= {*known, " "}
        if height > 0 and not is_row and any(_is_size(text, width, height) for width in widths):
            return lines[size:]
    return lines


def _repeated_ends(given: Given, rows: Sequence[Sequence[str]]) -> set[str]:
    """The starts and goals below the first row. Above them, `2 2` is a size, and not two more."""
    ends = [symbol for symbol, role in (given.legend or {}).items() if role in ("start", "goal")]
    return {symbol for symbol in ends if any(symbol in row for row in rows[1:])}


def _is_size(text: str, width: int, height: int) -> bool:
    """A maze's size may count its corridors, and leave out the walls between."""
    return gives_size(text, width, height) or (
        width % 2 == height % 2 == 1 and gives_size(text, width // 2, height // 2)
    )


def _body(rows: Sequence[Sequence[str]], known: Set[str]) -> slice:
    """A caption is unlike the middle row: it is mostly words, in letters that the grid does not use."""
    middle = rows[len(rows) // 2]
    usual = {*middle, *known, *USUAL} - {" "}
    letters, is_plain = set("".join(usual)), not any(map(_WORD.search, middle))

    width = len(_spaced(middle).split())

    def is_caption(row: Sequence[str]) -> bool:
        text = _spaced(row)
        if sum(word in usual for word in text.split()) >= width > 2:  # a whole row, and something more
            return False
        strange = {character for character in text if character.isalpha()} - letters
        is_worded = (len(strange) > 2 or (len(strange) > 1 and " " in text)) and bool(_WORD.search(text))
        cells = sum(cell in usual or bool(_NUMBER.fullmatch(cell)) for cell in row[:999])
        is_apart = len(row) != len(middle) or text.startswith("# ") or (is_plain and all(map(_WORD.search, row)))
        return row is not middle and is_apart and ((is_worded and 2 * cells <= len(row)) or text.startswith(_ASIDES))

    first = next(index for index, row in enumerate(rows) if not is_caption(row))
    return slice(first, next(stop for stop in range(len(rows), 0, -1) if not is_caption(rows[stop - 1])))


def _spaced(row: Sequence[str]) -> str:
    return (row if isinstance(row, str) else " ".join(row))[:999]


def _sheet(given: Given, known: Set[str]) -> Sheet | None:
    """None if each character is a cell."""
    if given.separator or is_bracketed(given.text):
        return Sheet(given.text, given.separator)
    lines = [line for line in textwrap.dedent("\n".join(given.text.split("\n", _SAMPLE)[:_SAMPLE])).split("\n") if line]
    lines = lines[_body(lines, known)] if lines else lines
    for separator in "\t;,":
        if separator not in known and 2 * sum(separator in line for line in lines) > len(lines):
            sheet = Sheet(given.text, separator)
            if any(row.extent > 1 and sum(map(bool, row.cells)) > 1 for row in sheet.rows[:_SAMPLE]):
                return sheet
    rows = [line.split() for line in lines]
    width = len(rows[len(rows) // 2]) if rows else 0
    rows = [row for row in rows if len(row) == width]
    long = {word for row in rows for word in row if len(word) > 1}
    is_quoted = bool(long) and all(word[0] == word[-1] == '"' for word in long)
    if long & known or is_quoted or (given.kind == "rewards" and (width > 1 or _is_column(long))):
        return Sheet(given.text, " ")
    if width < 2 or 2 * len(rows) <= len(lines) or not long:
        return None
    is_drawn = set("".join(long)) <= {*known, *USUAL} or any("#" in word for word in long)
    return Sheet(given.text, " ") if all(map(_NUMBER.fullmatch, long)) or not is_drawn else None


def _is_column(words: Set[str]) -> bool:
    return all(map(_NUMBER.fullmatch, words)) and not all(map(str.isdecimal, words))


def _separated(sheet: Sheet, known: Set[str], given: Given) -> SymbolGrid:
    filled = [row for row in sheet.rows if row.extent]
    if not filled:
        raise Misread("this table is empty") if sheet.rows else unknown_format()
    body = filled[_body([[*filter(None, row.cells)] for row in filled], known)]
    repeated = _repeated_ends(given, [row.cells for row in body])
    if len(body) > 1 and _has_size(body, known - repeated):
        body = body[1:]
    elif (given.kind or given.legend) and not given.separator and given.text.startswith("0"):
        _check_no_column_numbers(body, repeated)
    above = max((row.offset for row in filled if row.offset < body[0].offset), default=-1)
    below = min((row.offset for row in filled if row.offset > body[-1].offset), default=sheet.rows[-1].offset + 1)
    used = set(chain.from_iterable(row.cells for row in body)) - {""}
    roles = {**USUAL, **(given.legend or {})}
    has_floor = any(roles.get(cell) == "floor" or (cell not in roles and sheet.is_number(cell)) for cell in used)
    rows, columns = _frame([row for row in sheet.rows if above < row.offset < below], body, has_floor)
    check_size(len(columns), len(rows))
    cells = [[row.cells[column] for column in columns] for row in rows]
    symbol_of = {cell: without_point(label(cell)) or " " for cell in dict.fromkeys(chain.from_iterable(cells))}
    numbers = {symbol: sheet.number(cell, rows) for cell, symbol in symbol_of.items() if sheet.is_number(cell)}

    def locate(symbol: str) -> Offsets:
        return next(row.at(c) for row in rows for c in columns if symbol_of[row.cells[c]] == symbol)

    return SymbolGrid([[*map(symbol_of.__getitem__, row)] for row in cells], numbers, locate)


def _has_size(rows: list[Row], known: Set[str]) -> bool:
    first, width = rows[0], max(len(row.cells) for row in rows[1:])
    text = " ".join(first.cells)
    is_row = len(first.cells) == width and (width > 2 or set(first.cells) <= known)  # padded, or two cells wide
    if not SIZE.fullmatch(text[:999]) or (
        is_row and not all(all(row.cells[: row.extent]) and row.extent > 2 for row in rows[1:])
    ):
        return False
    if any(_is_size(text, each, len(rows) - 1) for each in (width, rows[-1].extent)):
        return True
    if len(first.cells) < width and not set(first.cells) <= known:
        message = f"this line seems to give the size, but the grid has {counted(len(rows) - 1, 'row')} of {width}"
        raise Misread(message, "correct it; if the file was cut short, copy it again", first.span)
    return False


def _check_no_column_numbers(rows: list[Row], repeated_ends: Set[str]) -> None:
    """pandas writes `0,1,2,…` above a table unless told not to. A few such numbers may well be cells."""
    first = rows[0].cells
    counts_on = len(rows) < 2 or rows[1].cells[0] == str(len(first))
    if _are_indices(first) and not counts_on and len(first) > (3 if repeated_ends.isdisjoint(first) else 2):
        hint = f"remove it; or if it is cells, put the size above it, as in `{len(rows)} x {len(first)}`"
        raise Misread("this row may number the columns, or be cells of the grid", hint, rows[0].span)


def _frame(rows: list[Row], body: list[Row], has_floor: bool) -> tuple[list[Row], Sequence[int]]:
    """The rows and columns that are cells: not a spreadsheet's margins, nor the numbers along a DataFrame's sides."""
    width = Counter(len(row.cells) for row in reversed(body)).most_common(1)[0][0]
    for index, row in enumerate(body):
        if len(row.cells) < width or row.extent > width:
            raise ragged("grid", index, len(row.cells) if len(row.cells) < width else row.extent, width, row.span)
    columns = [column for column in range(width) if any(row.cells[column] for row in body)]
    across, down = [body[0].cells[column] for column in columns], [row.cells[columns[0]] for row in body]
    numbered = [cell.removeprefix("V") for cell in across]  # as R heads its columns
    if not across[0] and _are_indices(numbered[1:]) and _are_indices(down[1:]):
        return body[1:], range(columns[0] + 1, columns[-1] + 1)
    if across[0] == "V1" and _are_indices(numbered) and len(body) > 1:
        return body[1:], columns
    if has_floor and all(row.cells[column] for row in body for column in columns):
        return body, columns
    return [row for row in rows if len(row.cells) >= width], range(width)  # empty cells are floor


def _are_indices(cells: list[str]) -> bool:
    return len(cells) > 1 and any(cells == [*map(str, range(first, first + len(cells)))] for first in (0, 1))
