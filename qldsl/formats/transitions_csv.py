"""Transition rows in CSV, as `qldsl export` writes them."""

import math

from qldsl.formats.reading import Given, Misread
from qldsl.formats.sheet import Row, Sheet, label
from qldsl.formats.transitions import Transition, transition_statements
from qldsl.syntax import statements as st
from qldsl.words import counted, normal

_COLUMNS = "the columns are state, action, chance, next_state and reward"


def read(given: Given) -> list[st.Statement]:
    if given.named is not None:
        raise Misread("a table of transitions is a whole world, not a map", "turn it into one with `qldsl import`")
    sheet = Sheet(given.text)
    filled = [row for row in sheet.rows if row.extent]
    for index, header in enumerate(filled):
        headings = [cell.lower() for cell in header.cells[: header.extent]]
        if "state" in headings and "action" in headings:
            left = headings.index("state")
            if len(headings) != left + 5 or not headings[-2].startswith("next") or headings[-1] != "reward":
                raise Misread("this header does not name the five columns of transitions", _COLUMNS, header.span)
            rows = [_transition(sheet, row, left) for row in filled[index + 1 :]]
            return transition_statements(rows, None if given.goal is None else [normal(given.goal)])
    raise Misread("this table has no header", _COLUMNS)


def _transition(sheet: Sheet, row: Row, left: int) -> Transition:
    if row.extent != left + 5:
        message = f"this row has {counted(max(row.extent - left, 0), 'cell')}, and a transition has 5"
        raise Misread(message, f"{_COLUMNS}; if the file was cut short, copy it again", row.span)
    state, action, _, next_state, _ = map(label, row.cells[left : left + 5])
    chance, reward = sheet.numbers(row, (left + 2, left + 4))
    if not (state and action and next_state) or math.isnan(chance + reward):
        raise Misread("this row has an empty cell", _COLUMNS, row.span)
    return Transition(state, action, chance, next_state, reward, row.span)
