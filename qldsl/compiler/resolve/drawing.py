"""The grid: its size, its origin, and the characters that a map draws it with."""

import re
import textwrap
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.program import Program
from qldsl.model.layout import Grid
from qldsl.source.diagnostics import LINE_END, NOWHERE, Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import counted, normal
from qldsl.syntax import statements as st

_SPACE = re.compile(r"[^\S\t\n]")
_INVISIBLE = re.compile("[\u200b\ufeff]")
_CORNERS = ("top-left", "bottom-left")


class Drawing(NamedTuple):
    grid: Grid = Grid()
    tiles: NDArray[np.uint32] = np.zeros(0, np.uint32)
    characters: frozenset[str] = frozenset()
    statement: st.Grid | st.Map | None = None
    is_unknown: bool = False
    """There should be a grid, so mistakes about cells would only be noise."""

    @property
    def span(self) -> Span:
        return self.statement.span if self.statement else NOWHERE

    def where(self, character: str) -> Span:
        """Where a character is first drawn."""
        if isinstance(self.statement, st.Map):
            for index, row in enumerate(self.statement.rows):
                if character in normal(row):
                    return _row_span(self.statement, index, row.find(character))
        return self.span


def read_drawing(program: Program, numbers: Numbers) -> Drawing:
    statement = program.only([s for s in program.statements if isinstance(s, st.Grid | st.Map)], "`grid` or `map`")
    if statement is None:
        drawing = Drawing(is_unknown=program.lacks("grid", "map"))
    elif isinstance(statement, st.Grid):
        drawing = _open_grid(program, numbers, statement)
    else:
        drawing = _drawn_grid(program, statement)
    return _with_origin(program, numbers, drawing)


def _open_grid(program: Program, numbers: Numbers, statement: st.Grid) -> Drawing:
    width = numbers.whole(statement.width, "a grid's width", 1)
    height = numbers.whole(statement.height, "a grid's height", 1)
    if width is None or height is None:
        return Drawing(statement=statement, is_unknown=True)
    return Drawing(_sized(program, statement.span, width, height), statement=statement)


def _sized(program: Program, span: Span, width: int, height: int) -> Grid:
    if width * height > limits.STATES:
        program.problems.too_large(span, f"this grid has {width * height:,} cells, each a state", limits.STATES)
    spend(prices.CELL * width * height)
    return Grid(width, height)


def _drawn_grid(program: Program, statement: st.Map) -> Drawing:
    visible = [row if row.isascii() else _INVISIBLE.sub("", normal(row)) for row in statement.rows]
    kept = [index for index, row in enumerate(visible) if row.strip()]
    if not kept:
        program.problems.error(statement.span, "this map has no rows", "draw some, such as `S . . G`")
        return Drawing(statement=statement, is_unknown=True)
    spaced = textwrap.dedent(_SPACE.sub(" ", "\n".join(visible[index].rstrip() for index in kept))).split("\n")
    spaces_are_cells = any(
        name.text == " " for other in program.statements if not isinstance(other, st.Map | st.Title | st.Doors)
        for name in st.names_in(other)
    )  # fmt: skip
    if spaces_are_cells:
        longest = _sized(program, statement.span, max(map(len, spaced)), len(spaced)).width
        rows = [row.ljust(longest) for row in spaced]
        wrong = [index for index, row in zip(kept, rows) if "\t" in row]
        for index in wrong[:1]:
            message = "spaces are cells in this map, and a tab is no certain number of them"
            program.problems.error(_row_span(statement, index), message, "use spaces instead")
    else:
        rows = ["".join(row.split()) for row in spaced]
        wrong = _ragged(program, statement, kept, rows, spaced)
    text = "".join(rows)
    if wrong:
        return Drawing(characters=frozenset(text), statement=statement, is_unknown=True)
    grid = _sized(program, statement.span, len(rows[0]), len(rows))
    return Drawing(grid, np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), frozenset(text), statement)


def _ragged(program: Program, statement: st.Map, kept: list[int], rows: list[str], spaced: list[str]) -> list[int]:
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    with_spaces = len(set(map(len, spaced))) == 1
    if with_spaces:
        usual = len(rows[0])
    wrong = [(index, row) for index, row in zip(kept, rows) if len(row) != usual]
    if wrong and program.lacks("floor"):
        return kept
    if wrong and any(re.match(r"\s*learn\s.*\{", row, re.IGNORECASE) for row in statement.rows):
        hint = "end it with a line that holds only `}`"
        program.problems.error(statement.span, "this map is never closed", hint)
        program.problems.raise_errors()  # it swallowed statements, so all else would be noise
    for index, row in wrong[: 1 if with_spaces else 5]:
        span = _row_span(statement, index)
        message = f"row {kept.index(index) + 1} of the map has {counted(len(row), 'cell')}, and others have {usual}"
        if with_spaces:
            program.problems.error(span, message, "spaces are layout; to make them cells,", add=['floor " "'])
        else:
            program.problems.error(span, message, "make the rows equally long: `.` is floor and `#` an obstacle")
    return [index for index, _ in wrong]


def _row_span(statement: st.Map, index: int, column: int = -1) -> Span:
    if statement.offset is None:
        return statement.span._replace(end=LINE_END)
    row = statement.rows[index]
    start = statement.offset + sum(len(before) + 1 for before in statement.rows[:index])
    if column >= 0:
        return Span(start + column, start + column + 1, statement.span.source)
    return Span(start + len(row) - len(row.lstrip()), start + len(row.rstrip()), statement.span.source)


def _with_origin(program: Program, numbers: Numbers, drawing: Drawing) -> Drawing:
    origin = program.only(program.all(st.Origin), "`origin`")
    if origin is None:
        return drawing._replace(is_unknown=True) if drawing.statement and program.lacks("origin") else drawing
    errors = program.problems.errors
    corner = origin.corner.text.lower()
    if corner not in _CORNERS:
        hint = "write `top-left` or `bottom-left`"
        program.problems.unknown(
            origin.corner.span, f"an origin cannot be `{origin.corner.text}`", corner, _CORNERS, hint
        )
    first: list[int | None] = [0, 0]
    if cell := origin.cell:
        first = [numbers.whole(extent.first, "a coordinate") for extent in (cell.x, cell.y)]
        if cell.x.last or cell.y.last or max(abs(number or 0) for number in first) > 1e9:
            program.problems.error(cell.span, "an origin is one cell, within 1e9 of (0, 0)", write="(1, 1)")
    x, y = first
    if x is None or y is None or program.problems.errors > errors:
        return drawing._replace(is_unknown=True)
    return drawing._replace(grid=drawing.grid._replace(from_bottom=corner == "bottom-left", first_x=x, first_y=y))
