"""Finds the square of an R matrix in a sheet, among its titles, labels and empty rows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qldsl.formats.read.grids import gives_size
from qldsl.formats.read.matrix import has_marked_diagonal, is_connected, matrix_statements
from qldsl.formats.read.reading import Given, Misread
from qldsl.formats.read.sheet import Row, Sheet
from qldsl.model.layout import PLAIN_INTEGER
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import counted
from qldsl.syntax import statements as st

_SQUARE = "an R matrix has a row and a column for each room; if the file was cut short, copy it again"


class _Square(NamedTuple):
    header: Row | None
    body: list[Row]
    first: int
    """The column of the first reward."""
    headings: list[str]
    """The columns' labels, if any."""
    labels: list[str]
    """The rows' labels, if any."""


class Doubt(NamedTuple):
    """Nothing shows that the sheet is a matrix."""

    could_be: bool
    fault: Misread | None = None
    """What is wrong with it, if it looks like a damaged one."""


def read(given: Given, sheet: Sheet) -> list[st.Statement] | Doubt:
    is_asked = given.kind == "matrix" or given.missing is not None
    square = None
    _check_size([row for row in sheet.rows if row.extent])
    try:
        square = _find_square(sheet)
        _check_shape(square)
        names, columns = _rooms(square)
        body = square.body
        entries = np.array([sheet.numbers(row, columns) for row in body])
    except Misread as fault:
        shared = set(square.labels) & set(square.headings) if square else set()
        if is_asked or (len(shared) > 1 and not all(map(str.isdecimal, shared))):
            raise
        return Doubt(False, fault if square and (shared or _looks_marked(sheet, square)) else None)
    labels_match = len(square.labels) > 1 and set(square.labels) == set(square.headings)
    if not (is_asked or labels_match or (has_marked_diagonal(entries.diagonal().tolist()) and is_connected(entries))):
        return Doubt(True)
    return matrix_statements(
        names, entries, given.missing, given.goal is not None, lambda row, column: body[row].at(columns[column])
    )


def _looks_marked(sheet: Sheet, square: _Square) -> bool:
    cells = [row.cells[column] for column, row in enumerate(square.body, square.first) if column < len(row.cells)]
    return has_marked_diagonal([0 if sheet.is_word(cell) else sheet.number(cell, square.body) for cell in cells])


def _find_square(sheet: Sheet) -> _Square:
    rows = [row for row in sheet.rows if row.extent]
    if len(rows) > 2 and rows[0].extent <= 2 and gives_size(rows[0].text, len(rows) - 1, len(rows) - 1):
        del rows[0]
    numeric = [index for index, row in enumerate(rows) if _holds_rewards(sheet, row)]
    if numeric and _is_total(rows[: numeric[-1] + 1]):
        del rows[numeric.pop() :]
    if not numeric:
        raise Misread("this table has no row of rewards", _SQUARE, rows[0].span if rows else (0, 0))
    top, bottom = numeric[0], numeric[-1] + 1
    left = min(_indent(row) for row in rows[top:bottom])
    _drop_spacers(sheet, rows[top:bottom], rows[:top], left)
    header: Row | None
    if _is_numbered_header(sheet, rows[top], rows[top + 1 :], left):
        header, top = rows[top], top + 1
    else:
        header = _worded_header(rows[:top], rows[top:bottom])
    left = min(left, _indent(header)) if header else left
    headings = [sheet.name(cell) for cell in header.cells[left : header.extent]] if header else []

    # A room with no door may have a label and nothing else. Any other row without rewards is a title or a note.
    known = set(headings)
    body = [
        row
        for index, row in enumerate(rows)
        if top <= index < bottom
        or ((not header or row.offset > header.offset) and _is_rooms_row(sheet, row, left, known, rows[numeric[-1]]))
    ]
    labels = [sheet.name(_cell(row, left)) for row in body]
    width = max((row.extent for row in body), default=0) - left
    is_labelled = (
        _are_words(sheet, [_cell(row, left) for row in body])
        or (header is not None and not _cell(header, left))
        or (_are_numbers(labels) and set(labels) <= known and (labels[0] != headings[0] or width > len(headings)))
        or (_count_up(labels) and max(width, len(headings)) == len(body) + 1)
    )
    if is_labelled:
        has_corner = (
            bool(headings) and len(headings) >= width and (headings[0] not in labels or headings[0] in headings[1:])
        )
        return _Square(header, body, left + 1, headings[has_corner:], labels)
    return _unlabelled(sheet, _Square(header, body, left, headings, []))


def _unlabelled(sheet: Sheet, square: _Square) -> _Square:
    """Without labels, empty rows and columns are padding, unless it takes them to make a square."""
    header, body, left, headings, _ = square
    extent = max((row.extent for row in body), default=0)
    is_full = all(all(row.cells[left:extent]) for row in body)
    if not body or (is_full and extent - left == len(body) >= len(headings)):
        return square
    offsets = {row.offset for row in body}
    above = max((row.offset for row in sheet.rows if row.extent and row.offset < body[0].offset), default=-1)
    spaced = [row for row in sheet.rows if row.offset in offsets or (not row.extent and row.offset > above)]
    if len(spaced) == (len(headings) or len(body[0].cells)):
        body = spaced
    return square._replace(body=body, first=left if header or extent > len(body) == extent - left else 0)


def _check_size(rows: list[Row]) -> None:
    """Short rows count as padded, since that is the work."""
    width = max((row.extent for row in rows), default=0)
    if len(rows) * width > limits.DENSE_ENTRIES:
        size = f"{len(rows):,} rows and up to {width:,} columns"
        raise Misread(f"this table has {size}, past the limit of {limits.DENSE_ENTRIES:,} entries", _SQUARE)
    spend(prices.ARRAY_ENTRY * len(rows) * width)


def _drop_spacers(sheet: Sheet, body: list[Row], above: list[Row], left: int) -> None:
    """An empty column is layout if it has no label, and the table would be full without it."""
    extent = max(row.extent for row in body)
    empty = [column for column in range(left + 1, extent) if not any(_cell(row, column) for row in (*body, *above))]
    others = sorted(set(range(left + 1, extent)).difference(empty))
    is_full = all(_cell(row, column) for row in body for column in others)
    if empty and is_full and len(others) + 1 >= len(body) and any("-1" in row.cells for row in body):
        unwanted = set(empty)
        for row in sheet.rows:
            row.cells[:] = [cell for column, cell in enumerate(row.cells) if column not in unwanted]


def _is_total(rows: list[Row]) -> bool:
    """Whether the last row sums the columns, and is no room's."""
    word = rows[-1].cells[_indent(rows[-1])]
    return word.lower() in ("total", "totals", "sum") and not any(word in row.cells for row in rows[:-1])


def _holds_rewards(sheet: Sheet, row: Row) -> bool:
    """More numbers than words, but for a label. One mistyped number does not make it a title."""
    cells = row.cells[_indent(row) :]
    numbers = sum(map(sheet.is_number, cells))
    return numbers > sum(map(sheet.is_word, cells[1:])) and not cells[0].startswith("#")


def _is_rooms_row(sheet: Sheet, row: Row, left: int, headings: set[str], last: Row) -> bool:
    if headings:
        return sheet.name(_cell(row, left)) in headings
    is_bare_label = row.extent == left + 1 and len(row.cells) == len(last.cells)
    return is_bare_label and sheet.is_word(_cell(last, left)) and row.offset > last.offset


def _is_numbered_header(sheet: Sheet, row: Row, below: list[Row], left: int) -> bool:
    corner, across = _cell(row, left), row.cells[left + 1 : row.extent]
    down = [_cell(each, left) for each in below if _holds_rewards(sheet, each) or _cell(each, left) in across]
    across, has_names = [sheet.name(cell) for cell in across], _are_words(sheet, down)
    down = [sheet.name(cell) for cell in down]
    if sheet.is_number(corner):  # there is no corner, so the numbers start at once
        return _count_up([sheet.name(corner), *across]) and len(down) == len(across) + 1
    if not _are_numbers(across):
        return sheet.is_word(corner) and len(down) > 1 and _count_up(down)
    if has_names:
        return not corner or (_count_up(across) and len(down) == len(across))
    if corner or _count_up(across):
        return bool(corner) or _are_numbers(down)
    if sorted(down) != sorted(across):
        return False
    # An empty corner may also be the first room's own door, in a matrix that is the same both ways.
    return any(_cell(each, left + 1 + index) for index, each in enumerate(below))


def _worded_header(above: list[Row], body: list[Row]) -> Row | None:
    """The nearest row above the rewards with several cells, if it spans them."""
    row = next((row for row in reversed(above) if row.extent - _indent(row) > 1), None)
    if row is None or row.cells[0].startswith("#") or row.extent < max(each.extent for each in body) - 1:
        return None
    return row if all(row.cells[_indent(row) : row.extent]) else None


def _check_shape(square: _Square) -> None:
    header, body, first, headings, _ = square
    widths = sorted(len(row.cells) - first for row in body)
    size = len(headings) or max(
        min(widths[len(widths) // 2], len(body)), sorted(r.extent for r in body)[len(body) // 2] - first
    )
    for row in body:
        if row.extent > first + size or (len(row.cells) < first + size and not (square.labels and row.extent == first)):
            count = max(row.extent if row.extent > first + size else len(row.cells), first) - first
            others = f"the header names {counted(size, 'room')}" if header else f"others have {size}"
            raise Misread(f"this row has {counted(count, 'reward')}, and {others}", _SQUARE, row.span)
        row.cells.extend([""] * (first + size - len(row.cells)))
    if len(body) != size:
        last = body[min(size, len(body) - 1)] if body else header
        message = f"this matrix has {counted(len(body), 'row')} and {counted(size, 'column')}, so it is not square"
        raise Misread(message, _SQUARE, last.span if last else (0, 0))


def _rooms(square: _Square) -> tuple[list[str], Sequence[int]]:
    """The rooms in the rows' order, and each one's column."""
    header, body, first, headings, labels = square
    for own, where in ((labels, body), (headings, [header or body[0]] * len(body))):
        seen = set()
        for name, row in zip(own, where):
            if not name or name in seen:
                message = f"two rooms are labelled `{name}`" if name else "a room has no label"
                raise Misread(message, "give each row and each column a label of its own", row.span)
            seen.add(name)
    column_of = {name: first + index for index, name in enumerate(headings)}
    strays = [index for index, name in enumerate(labels) if name not in column_of]
    if labels and not strays:
        return labels, [column_of[name] for name in labels]
    if 0 < len(strays) < len(labels) and not (_count_up(labels) and _count_up(headings)):
        row = body[strays[0]]
        raise Misread(f"no column is labelled `{labels[strays[0]]}`", "label rows and columns alike", row.at(first - 1))
    return labels or headings or [str(room) for room in range(len(body))], range(first, first + len(body))


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _indent(row: Row) -> int:
    return next(index for index, cell in enumerate(row.cells) if cell)


def _are_words(sheet: Sheet, cells: list[str]) -> bool:
    return 2 * sum(bool(cell) and sheet.is_word(cell) for cell in cells) > len(cells)


def _are_numbers(cells: list[str]) -> bool:
    """Whether these could be rooms' numbers."""
    return all(cell.isdecimal() for cell in cells) and len(set(cells)) == len(cells) > 0


def _count_up(cells: list[str]) -> bool:
    plain = len(cells) > 1 and all(map(PLAIN_INTEGER.fullmatch, cells))
    return plain and all(int(second) == int(first) + 1 for first, second in pairwise(cells))
