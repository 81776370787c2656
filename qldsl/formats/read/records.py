"""The rows of a sheet that each say one thing, in the same columns: a transition, a step or an edge."""

import re
from typing import NamedTuple

import numpy as np

from qldsl.formats.read import headings
from qldsl.formats.read.cells import label
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.sheet import Row, Sheet
from qldsl.model.rows import Floats, Ints
from qldsl.support.words import counted

_TITLES, _SAMPLE = 30, 100
_NEEDS_NO_TIDYING = re.compile("[!-&(-~]*")


class Records(NamedTuple):
    sheet: Sheet
    header: Row | None
    rows: Ints
    """Their indices in the sheet."""

    def row(self, index: int) -> Row:
        return self.sheet.row(self.rows[index])

    @property
    def first(self) -> Row:
        return self.header or self.row(0)

    def under_header(self) -> "Records":
        """With the first row as the header."""
        sheet, header, rows = self.sheet, self.row(0), self.rows[1:]
        # Files that were joined end to end have it many times.
        alike, last = rows[sheet.extents[rows] == header.extent], header.extent - 1
        alike = alike[np.fromiter(map(header.cells[last].__eq__, sheet.column(last, alike)), bool, len(alike))]
        repeats = [row for row in alike if sheet.row(row).cells == header.cells]
        return Records(sheet, header, rows[~np.isin(rows, repeats)])

    def holds(self, cell: str) -> bool:
        return bool(np.isin(self.sheet.rows_with(cell), self.rows).any())

    def is_numeric(self, column: int) -> bool:
        rows = self.rows[:_SAMPLE]
        cells = [*filter(None, self.sheet.column(column, rows[self.sheet.widths[rows] > column]))]
        return 2 * sum(map(self.sheet.is_number, cells)) > len(cells)

    def checked(self, columns: dict[str, int]) -> "Records":
        """Without notes. A cell too many is refused, since `1,500` would be read as 1."""
        sheet, rows = self.sheet, self.rows
        width, needed = self.first.extent, max(columns.values()) + 1
        while len(rows) and _is_note(sheet.row(rows[-1])):
            rows = rows[:-1]
        is_short = sheet.widths[rows] < needed
        for row in map(sheet.row, rows[is_short | (sheet.extents[rows] > width)]):
            if row.extent > width:
                count, hint = row.extent, "put quotes round a cell that holds the separator, and write 1,500 as 1500"
            elif not row.text.startswith("#"):
                count, hint = len(row.cells), "fill it in; if the file was cut short, copy it again"
            else:
                continue
            others = f"the {'header' if self.header else 'first'} has {width}"
            raise Misread(f"this row has {counted(count, 'cell')}, and {others}", hint, row.span)
        return self._replace(rows=rows[~is_short])

    def names(self, column: int) -> list[str]:
        cells = self.sheet.column(column, self.rows)
        if _NEEDS_NO_TIDYING.fullmatch("".join(cells)):
            return cells
        return [*map({cell: label(cell) for cell in set(cells)}.__getitem__, cells)]

    def numbers(self, column: int) -> Floats:
        return self.sheet.column_numbers(column, self.rows)


def headed(sheet: Sheet) -> Records | None:
    """The rows under a header that names a state and where it leads, or its action."""
    filled = np.flatnonzero(sheet.extents)
    for index, header in enumerate(map(sheet.row, filled[:_TITLES])):
        roles = headings.roles(header.cells[:99])
        is_whole = "next_state" in roles or ("action" in roles and len(header.cells[roles["action"]]) > 2)
        if "state" in roles and is_whole and not _is_note(header):
            records = Records(sheet, None, filled[index:]).under_header()
            return None if _are_names(records, roles) else records
    return None


def untitled(sheet: Sheet) -> Records:
    """From the first row of several cells on."""
    for index in np.flatnonzero(sheet.extents > 1).tolist():
        cells = sheet.row(index).cells
        if sum(map(bool, cells)) > 1 and not cells[0].startswith("#"):
            return Records(sheet, None, index + np.flatnonzero(sheet.extents[index:]))
    raise Misread("this table has no row of several cells", "separate them by commas")


def _is_note(row: Row) -> bool:
    """A title or a remark: a few words in one cell, or a comment."""
    filled = [cell for cell in row.cells if cell]
    return len(filled) == 1 and (" " in filled[0] or filled[0].startswith("#"))


def _are_names(records: Records, roles: dict[str, int]) -> bool:
    """Whether the seeming headings are states, as in a matrix's labels or a first edge `s1,s2`."""
    sheet, header, rows = records.sheet, records.first, records.rows
    if roles.keys() == {"state", "next_state"} and {"from", "to"} != {*map(str.lower, header.cells[:2])}:
        return any(records.holds(header.cells[column]) for column in roles.values())
    return roles["state"] > 0 and len(rows) <= header.extent and header.cells[roles["state"]] in sheet.column(0, rows)
