"""Someone's Q table or policy for a known world, in CSV."""

import csv
import io
import re
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from qldsl.formats.read.cells import label
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.sheet import Row, Sheet
from qldsl.support.words import inert, listed

_POLICY_HEADER = re.compile(r'^"?state"? *([,;\t]) *"?(best|action|policy)"? *(\1.*)?$', re.IGNORECASE | re.MULTILINE)
_LONG_HEADER = re.compile(r'(?im)^"?state"? *([,;\t]) *"?action"? *\1 *"?(q|q.?value|value)"? *$')
_BOTH_HEADER = re.compile(r"(?i)state([,;\t]) *((v|value)\1 *(action|policy)|(action|policy)\1 *v) *\n")


class Labelled(NamedTuple):
    states: Sequence[str]
    actions: Sequence[str]
    rows: Any


def read_answer(text: str, states: Sequence[str], actions: Sequence[str]) -> Labelled | dict[str, Any]:
    """A table of numbers, whose missing labels are the world's; or for each state, the actions or numbers listed."""
    with suppress(csv.Error, ValueError, KeyError):
        return _as_written(text, states, actions)
    known, header = {*states, *actions}, _POLICY_HEADER.search(text)
    if long := _LONG_HEADER.search(text):
        sheet, table = Sheet(text[long.end() :], long[1]), dict[str, Any]()
        _check_widths(rows := [row._replace(offset=row.offset + long.end()) for row in sheet.rows if row.extent], 3)
        for row in rows:
            state, action = (_name(sheet, cell, known) for cell in row.cells[:2])
            table.setdefault(state, {})[action] = sheet.numbers(row, [2])[0]
        return table
    if header and not (header[2] in actions and header[0].count(header[1]) >= len(actions)):
        sheet = Sheet(text[header.end() :], header[1])
        return {
            _name(sheet, row.cells[0], known): [label(name) for cell in row.cells[1:] for name in _listed(cell, known)]
            for row in sheet.rows
            if row.extent
        }
    return _table(Sheet(text), states, actions)


def without_numbering(text: str, states: Sequence[str], actions: Sequence[str]) -> str:
    """Less the row and column numbers that pandas adds, which stand for the world's own order."""
    lines = text.strip("\n").split("\n")
    header, body = lines[: -len(states)], lines[-len(states) :]
    if len(header) > 1 or len(body) < max(len(states), 2) or "0" in states:
        return text
    if not all(line.startswith(f"{number},") for number, line in enumerate(body)):
        return text
    numberings = ([str(number) for number in range(size)] for size in (1, len(actions)))
    if header and "0" not in actions and header[0].split(",")[1:] in numberings:
        header = []
    return "\n".join(line.partition(",")[2] or "·" for line in header + body)


def split_columns(text: str) -> list[str]:
    """A table with a column of values beside one of actions, as two tables. Empty for any other text."""
    if not (header := _BOTH_HEADER.match(text)):
        return []
    rows = [[*row.cells, "", ""] for row in Sheet(text, header[1]).rows if row.extent]
    return ["\n".join(f"{row[0]}\t{row[column]}" for row in rows) for column in (1, 2)]


def _as_written(text: str, states: Sequence[str], actions: Sequence[str]) -> Labelled | dict[str, list[str]]:
    """A table just as qldsl writes it, in which no name needs guessing at. Raises an error for any other."""
    header, *rows = csv.reader(io.StringIO(text))
    action_of = {inert(action): action for action in ("stay", *actions)}
    if [row[0] for row in rows if len(row) == len(header) > 0] != list(map(inert, states)) or len(rows) > len(states):
        raise ValueError
    with suppress(ValueError):
        if header[1:] == list(map(inert, actions)):
            return Labelled(states, actions, [[float(cell or "nan") for cell in row[1:]] for row in rows])
    if header[1:] != ["best", "tied"]:
        raise ValueError
    return {
        state: [action_of[name] for name in [best] * bool(best) + _listed(tied)]
        for state, (_, best, tied) in zip(states, rows)
    }


def _listed(cell: str, known: Container[str] = ()) -> list[str]:
    """The names in a cell, between semicolons. One may be quoted, as in CSV."""
    parts = re.findall(r'"((?:[^"]|"")*)"|([^;\s][^;]*)', cell)
    return [cell] if label(cell) in known else [quoted.replace('""', '"') or bare for quoted, bare in parts]


def _name(sheet: Sheet, cell: str, known: Container[str]) -> str:
    return label(cell) if label(cell) in known else sheet.name(cell)


def _table(sheet: Sheet, states: Sequence[str], actions: Sequence[str]) -> Labelled:
    rows = [row for row in sheet.rows if row.extent]
    if not rows:
        raise Misread("this file is empty")
    # Titles and notes are rows with no number, or less than half as wide as the table.
    widest = max(row.extent for row in rows)
    known = {*states, *actions}
    rows = [row for row in rows if 2 * row.extent > widest or _name(sheet, row.cells[0], known) in known] or rows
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
        return [_name(sheet, row.cells[column], known) for column in among if column < len(row.cells)]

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
    return Labelled(
        [names(row, columns[:1])[0] for row in body] if has_labels else states,
        first[-len(figures) :] if has_header else actions,
        [sheet.numbers(row, figures) for row in body],
    )


def _check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if len(row.cells) < width:
            raise Misread(f"this row has {len(row.cells)} cells, and others have {width}", span=row.span)
