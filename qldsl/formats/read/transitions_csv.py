"""Transitions or a log in a sheet. The header says which column is which."""

from typing import Any

from qldsl.formats.read import headings
from qldsl.formats.read.process import Process
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.records import Records, untitled
from qldsl.formats.read.sheet import Sheet
from qldsl.formats.read.steps import from_columns


def read(sheet: Sheet, records: Records | None, kind: str | None) -> Process:
    if records is None:
        records = untitled(sheet)
        if len(records.rows) > 1 and not any(map(sheet.is_number, records.first.cells)):
            records = records.under_header()
    first = records.first
    try:
        if records.header and headings.roles(first.cells).keys() & {"state", "next_state", "reward"}:
            columns = headings.step_columns(first.cells, kind, records.is_numeric)
        else:
            columns = headings.in_order(kind or "transitions", first.extent)
    except Misread as error:
        raise Misread(error.message, error.hint, first.span) from None
    records = records.checked(columns)
    values: dict[str, Any] = {
        role: records.numbers(column) if role in ("chance", "reward", "cost") else records.names(column)
        for role, column in columns.items()
    }
    return from_columns(values, sheet.offsets[records.rows])
