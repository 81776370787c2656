"""Transition rows in CSV, as `qldsl export` writes them. The header says which column is which."""

import math
import re

from qldsl.formats.read.reading import Given, Misread
from qldsl.formats.read.sheet import Row, Sheet, label
from qldsl.formats.read.transitions import COLUMNS, Transition, transition_statements
from qldsl.support.words import listed, normal
from qldsl.syntax import statements as st

_ALSO_CALLED = {"probability": "chance", "prob": "chance", "nextstate": "next_state", "next": "next_state"}
_ENDING = {"done", "terminated", "terminal", "end"}
_HINT = f"the columns are {listed(COLUMNS)}"


def read(given: Given) -> list[st.Statement]:
    if given.named is not None:
        raise Misread("a table of transitions is a whole world, not a map", "turn it into one with `qldsl import`")
    sheet = Sheet(given.text)
    filled = [row for row in sheet.rows if row.extent]
    for index, header in enumerate(filled):
        words = [re.sub("[^a-z]", "", cell.lower()) for cell in header.cells]
        if "state" in words and "action" in words:
            columns = _columns(header, [_ALSO_CALLED.get(word, word) for word in words])
            rows = [_transition(sheet, row, columns) for row in filled[index + 1 :]]
            return transition_statements(rows, None if given.goal is None else [normal(given.goal)])
    raise Misread("this table has no header", _HINT)


def _columns(header: Row, headings: list[str]) -> list[int]:
    for name in COLUMNS:
        if headings.count(name) != 1:
            raise Misread(f"this header must name one column `{name}`", _HINT, header.span)
    for column, name in enumerate(headings):
        if name in _ENDING:
            hint = "remove it: a state with no row of its own ends the episode"
            raise Misread(f"the column `{name}` would be ignored", hint, header.at(column))
    return [headings.index(name) for name in COLUMNS]


def _transition(sheet: Sheet, row: Row, columns: list[int]) -> Transition:
    for name, column in zip(COLUMNS, columns):
        is_empty = column >= len(row.cells) or not row.cells[column]
        if is_empty or (name in ("chance", "reward") and math.isnan(sheet.numbers(row, [column])[0])):
            raise Misread(f"this row has no {name}", "fill it in; if the file was cut short, copy it again", row.span)
    state, action, _, next_state, _ = (label(row.cells[column]) for column in columns)
    chance, reward = sheet.numbers(row, columns[2::2])
    return Transition(state, action, chance, next_state, reward, row.span)
