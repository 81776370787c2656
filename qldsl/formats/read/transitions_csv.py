"""Transitions or a log in a sheet. The header says which column is which."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from qldsl.formats.read import headings
from qldsl.formats.read.process import Process
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.sheet import Row, Sheet, label
from qldsl.formats.read.steps import from_columns
from qldsl.support.words import counted

_TITLES = 30


class Records(NamedTuple):
    """Rows that each say one thing, in the same columns."""

    sheet: Sheet
    header: Row | None
    rows: list[Row]

    def is_numeric(self, column: int) -> bool:
        cells = [cell for row in self.rows[:100] for cell in row.cells[column : column + 1] if cell]
        return 2 * sum(map(self.sheet.is_number, cells)) > len(cells)

    def checked(self, columns: dict[str, int]) -> "Records":
        """Without notes and repeated headers. A cell too many is refused, since `1,500` would be read as 1."""
        model = self.header or self.rows[0]
        width, needed = model.extent, max(columns.values()) + 1
        rows = [row for row in self.rows if row.cells != model.cells] if self.header else [*self.rows]
        while rows and is_note(rows[-1]):
            rows.pop()
        odd = [row for row in rows if not needed <= len(row.cells) <= width]
        for row in odd:
            if row.extent > width or (len(row.cells) < needed and not row.text.startswith("#")):
                count = row.extent if row.extent > width else len(row.cells)
                others = f"the header has {width}" if self.header else f"the first has {width}"
                hint = (
                    "put quotes round a cell that holds the separator, and write 1,500 as 1500"
                    if count > width
                    else "fill it in; if the file was cut short, copy it again"
                )
                raise Misread(f"this row has {counted(count, 'cell')}, and {others}", hint, row.span)
        return self._replace(rows=[row for row in rows if len(row.cells) >= needed] if odd else rows)

    def names(self, column: int) -> list[str]:
        return self._converted(column, label)

    def numbers(self, column: int) -> list[float]:
        return self._converted(column, lambda cell: self.sheet.number(cell, self.rows))

    def _converted(self, column: int, convert: Callable[[str], Any]) -> list[Any]:
        cells = [row.cells[column] for row in self.rows]
        return [*map({cell: convert(cell) for cell in dict.fromkeys(cells)}.__getitem__, cells)]


def is_note(row: Row) -> bool:
    """A title or a remark: a few words in one cell, or a comment."""
    filled = [cell for cell in row.cells if cell]
    return len(filled) == 1 and (" " in filled[0] or filled[0].startswith("#"))


def headed(sheet: Sheet) -> Records | None:
    """The rows under a header that names a state and where it leads, or its action."""
    filled = [row for row in sheet.rows if row.extent]
    for index, header in enumerate(filled[:_TITLES]):
        roles = headings.roles(header.cells[:99])
        is_whole = "next_state" in roles or ("action" in roles and len(header.cells[roles["action"]]) > 2)
        if "state" in roles and is_whole and not is_note(header):
            rows = filled[index + 1 :]
            return None if _are_names(header, roles, rows) else Records(sheet, header, rows)
    return None


def _are_names(header: Row, roles: dict[str, int], rows: list[Row]) -> bool:
    """Whether the seeming headings are states, as in a matrix's labels or a first edge `s1,s2`."""
    others = (row for row in rows if row.cells != header.cells)
    if roles.keys() == {"state", "next_state"} and {"from", "to"} != {*map(str.lower, header.cells[:2])}:
        ends = {header.cells[column] for column in roles.values()}
        return any(not ends.isdisjoint(row.cells) for row in others)
    name = header.cells[roles["state"]]
    return roles["state"] > 0 and len(rows) <= header.extent and any(row.cells[0] == name for row in others)


def untitled(sheet: Sheet) -> list[Row]:
    rows = [row for row in sheet.rows if sum(map(bool, row.cells)) > 1 and not row.cells[0].startswith("#")]
    if not rows:
        raise Misread("this table has no row of several cells", "separate them by commas")
    return [row for row in sheet.rows if row.extent and row.offset >= rows[0].offset]


def read(sheet: Sheet, records: Records | None, kind: str | None) -> Process:
    if records is None:
        rows = untitled(sheet)
        has_header = len(rows) > 1 and not any(map(sheet.is_number, rows[0].cells))
        records = Records(sheet, rows[0] if has_header else None, rows[has_header:])
    first = records.header or records.rows[0]
    try:
        if records.header and headings.roles(first.cells).keys() & {"state", "next_state", "reward"}:
            columns = headings.step_columns(first.cells, kind, records.is_numeric)
        else:
            columns = headings.in_order(kind or "transitions", first.extent)
    except Misread as error:
        raise Misread(error.message, error.hint, first.span) from None
    records = records.checked(columns)
    values: dict[str, Sequence[Any]] = {
        role: records.numbers(column) if role in ("chance", "reward", "cost") else records.names(column)
        for role, column in columns.items()
    }
    return from_columns(values, np.array([row.offset for row in records.rows], np.int32))
