"""The grid: its size, its origin, and the characters that a map draws it with."""

import re
import textwrap
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.scope import Scope
from qldsl.model.layout import Grid
from qldsl.source.diagnostics import LINE_END, NOWHERE, Span
from qldsl.support import limits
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
    failed: bool = False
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


def read_drawing(scope: Scope, numbers: Numbers) -> Drawing:
    statement = scope.only([s for s in scope.statements if isinstance(s, st.Grid | st.Map)], "`grid` or `map`")
    if statement is None:
        drawing = Drawing(failed=scope.is_broken("grid", "map"))
    elif isinstance(statement, st.Grid):
        drawing = _open_grid(scope, numbers, statement)
    else:
        drawing = _drawn_grid(scope, statement)
    return _with_origin(scope, numbers, drawing)


def _open_grid(scope: Scope, numbers: Numbers, statement: st.Grid) -> Drawing:
    sizes = []
    for number, what in ((statement.width, "a grid's width"), (statement.height, "a grid's height")):
        size = numbers.whole(number, what)
        if size is not None and size < 1:
            scope.problems.error(number.span, f"{what} must be at least 1, not {size}", write="1")
        elif size is not None:
            sizes.append(size)
    if len(sizes) < 2:
        return Drawing(statement=statement, failed=True)
    return Drawing(_sized(scope, statement.span, *sizes), statement=statement)


def _sized(scope: Scope, span: Span, width: int, height: int) -> Grid:
    if width * height > limits.STATES:
        scope.too_large(span, f"this grid has {width * height:,} cells, each a state", limits.STATES)
    spend(100 * width * height)
    return Grid(width, height)


def _drawn_grid(scope: Scope, statement: st.Map) -> Drawing:
    visible = [row if row.isascii() else _INVISIBLE.sub("", normal(row)) for row in statement.rows]
    kept = [index for index, row in enumerate(visible) if row.strip()]
    if not kept:
        scope.problems.error(statement.span, "this map has no rows", "draw some, such as `S . . G`")
        return Drawing(statement=statement, failed=True)
    spaced = textwrap.dedent(_SPACE.sub(" ", "\n".join(visible[index].rstrip() for index in kept))).split("\n")
    spaces_are_cells = any(
        name.text == " " for other in scope.statements if not isinstance(other, st.Map | st.Title)
        for name in st.names_in(other)
    )  # fmt: skip
    if spaces_are_cells:
        longest = _sized(scope, statement.span, max(map(len, spaced)), len(spaced)).width
        rows = [row.ljust(longest) for row in spaced]
        wrong = [index for index, row in zip(kept, rows) if "\t" in row]
        for index in wrong[:1]:
            message = "spaces are cells in this map, and a tab is no certain number of them"
            scope.problems.error(_row_span(statement, index), message, "use spaces instead")
    else:
        rows = ["".join(row.split()) for row in spaced]
        wrong = _ragged(scope, statement, kept, rows, spaced)
    text = "".join(rows)
    if wrong:
        return Drawing(characters=frozenset(text), statement=statement, failed=True)
    grid = _sized(scope, statement.span, len(rows[0]), len(rows))
    return Drawing(grid, np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), frozenset(text), statement)


def _ragged(scope: Scope, statement: st.Map, kept: list[int], rows: list[str], spaced: list[str]) -> list[int]:
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    with_spaces = len(set(map(len, spaced))) == 1
    if with_spaces:
        usual = len(rows[0])
    wrong = [(index, row) for index, row in zip(kept, rows) if len(row) != usual]
    if wrong and scope.is_broken("floor"):
        return kept
    if wrong and any(re.match(r"\s*learn\s.*\{", row, re.IGNORECASE) for row in statement.rows):
        hint = "end it with a line that holds only `}`"
        scope.problems.error(statement.span, "this map is never closed", hint)
        scope.problems.raise_errors()  # it swallowed statements, so all else would be noise
    for index, row in wrong[: 1 if with_spaces else 5]:
        span = _row_span(statement, index)
        message = f"row {kept.index(index) + 1} of the map has {counted(len(row), 'cell')}, and others have {usual}"
        if with_spaces:
            scope.problems.error(span, message, "spaces are layout; to make them cells,", add=['floor " "'])
        else:
            scope.problems.error(span, message, "make the rows equally long: `.` is floor and `#` an obstacle")
    return [index for index, _ in wrong]


def _row_span(statement: st.Map, index: int, column: int = -1) -> Span:
    if statement.offset is None:
        return statement.span[0], LINE_END
    row = statement.rows[index]
    start = statement.offset + sum(len(before) + 1 for before in statement.rows[:index])
    if column >= 0:
        return start + column, start + column + 1
    return start + len(row) - len(row.lstrip()), start + len(row.rstrip())


def _with_origin(scope: Scope, numbers: Numbers, drawing: Drawing) -> Drawing:
    origin = scope.only(scope.all(st.Origin), "`origin`")
    if origin is None:
        return drawing._replace(failed=True) if drawing.statement and scope.is_broken("origin") else drawing
    errors = scope.problems.errors
    corner = origin.corner.text.lower()
    if corner not in _CORNERS:
        hint = "write `top-left` or `bottom-left`"
        scope.problems.unknown(
            origin.corner.span, f"an origin cannot be `{origin.corner.text}`", corner, _CORNERS, hint
        )
    first: list[int | None] = [0, 0]
    if cell := origin.cell:
        first = [numbers.whole(extent.first, "a coordinate") for extent in (cell.x, cell.y)]
        if cell.x.last or cell.y.last or max(abs(number or 0) for number in first) > 1e9:
            scope.problems.error(cell.span, "an origin is one cell, within 1e9 of (0, 0)", write="(1, 1)")
    x, y = first
    if x is None or y is None or scope.problems.errors > errors:
        return drawing._replace(failed=True)
    return drawing._replace(grid=drawing.grid._replace(from_bottom=corner == "bottom-left", first_x=x, first_y=y))
