"""Someone's Q table or policy for a known world, in CSV."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from qldsl.formats.read.reading import Misread
from qldsl.formats.read.sheet import Row, Sheet, label
from qldsl.support.words import listed

_POLICY_HEADER = re.compile(r'^"?state"? *([,;\t]) *"?(best|action|policy)"? *(\1.*)?$', re.IGNORECASE | re.MULTILINE)


class QTable(NamedTuple):
    states: Sequence[str]
    actions: Sequence[str]
    rows: list[list[float]]


def read_answer(text: str, states: Sequence[str], actions: Sequence[str]) -> QTable | dict[str, list[str]]:
    """A table of numbers, whose missing labels are the world's; or for each state, the actions listed."""
    header = _POLICY_HEADER.search(text)
    if header and header[2] not in actions:
        sheet = Sheet(text[header.end() :], header[1])
        return {
            sheet.name(row.cells[0]): [label(name) for cell in row.cells[1:] for name in cell.split("; ") if name]
            for row in sheet.rows
            if row.extent
        }
    return _table(Sheet(text), states, actions)


def _table(sheet: Sheet, states: Sequence[str], actions: Sequence[str]) -> QTable:
    rows = [row for row in sheet.rows if row.extent]
    if not rows:
        raise Misread("this file is empty")
    # Titles and notes are rows with no number, or less than half as wide as the table.
    widest = max(row.extent for row in rows)
    known = {*states, *actions}
    rows = [row for row in rows if 2 * row.extent > widest or sheet.name(row.cells[0]) in known] or rows
    while len(rows) > 2 and not any(
        sheet.is_number(cell) or cell in known for cell in rows[0].cells + rows[1].cells[1:]
    ):
        rows.pop(0)
    columns = [c for c in range(widest) if any(cell for row in rows for cell in row.cells[c : c + 1])]
    if len(columns) < len(actions):  # an action with no entry at all is no padding
        columns = list(range(max(len(row.cells) for row in rows)))
    may_lack_corner = len(rows[0].cells) >= len(actions)  # if it proves to be a header
    _check_widths(rows[may_lack_corner:], columns[-1] + 1)

    def names(row: Row, among: Sequence[int]) -> list[str]:
        return [sheet.name(row.cells[column]) for column in among if column < len(row.cells)]

    first = names(rows[0], columns)
    has_labels = len(columns) > len(actions) or all(sheet.is_word(row.cells[columns[0]]) for row in rows[1:])
    is_all_labelled = has_labels and sorted(names(row, columns[:1])[0] for row in rows) == sorted(states)
    has_header = not is_all_labelled and (
        len(rows) > len(states) or first[-len(actions) :] == list(actions) or any(map(sheet.is_word, rows[0].cells))
    )
    body, figures = rows[has_header:], columns[has_labels:]
    if (not has_labels and len(body) != len(states)) or (not has_header and len(figures) != len(actions)):
        raise Misread(
            f"this table is {len(body)} × {len(figures)}, and the world needs numbers for "
            f"{len(states)} states ({listed(states)}) × {len(actions)} actions ({listed(actions)})"
        )
    _check_widths(body[:1], columns[-1] + 1)
    return QTable(
        [names(row, columns[:1])[0] for row in body] if has_labels else states,
        first[-len(figures) :] if has_header else actions,
        [sheet.numbers(row, figures) for row in body],
    )


def _check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if len(row.cells) < width:
            raise Misread(f"this row has {len(row.cells)} cells, and others have {width}", span=row.span)
