"""The cells that someone's list is about, when they are not named as the world names them."""

import re

from qldsl.formats.read.reading import Misread
from qldsl.model.layout import Grid

_AXIS = "x|y|row|col|column"
_HEADER = re.compile(rf'(?im)^"?({_AXIS})"? *([,;\t]) *"?({_AXIS})"?(?= *\2)')
_UNQUOTED = re.compile(r"(?m)^ *\((-?\d+), *(-?\d+)\)(?= *[,\t;]| +[-\d])")
_WHAT_TO_WRITE = "call the columns `x` and `y`, and give the world's own coordinates"


def with_cell_names(text: str, grid: Grid) -> str:
    """Each cell's name as one field, where it was typed without quotes, or in columns `x,y` or `row,col`."""
    header = _HEADER.search(text)
    axes = [header[1].lower()[:3], header[3].lower()[:3]] if header else []
    if not header or sorted(axes) not in (["x", "y"], ["col", "row"]):
        return _UNQUOTED.sub(r'"(\1,\2)"', text)
    lead, *parts = re.split(rf"(?m)^ *(-?\d{{1,9}}) *{header[2]} *(-?\d{{1,9}})", text[header.end() :])
    numbers = {axis: [*map(int, parts[index::3])] for index, axis in enumerate(axes)}
    xs, ys = (numbers["x"], numbers["y"]) if "x" in axes else _coordinates(numbers["row"], numbers["col"], grid)
    rows = (f'"({x},{y})"{rest}' for x, y, rest in zip(xs, ys, parts[2::3]))
    return text[: header.start()] + "state" + lead + "".join(rows)


def _coordinates(rows: list[int], columns: list[int], grid: Grid) -> tuple[list[int], list[int]]:
    """Rows count from the top. The numbers themselves must show whether from 0 or from 1."""
    first = 0 if 0 in rows or 0 in columns else 1
    if first and grid.height not in rows and grid.width not in columns:
        raise Misread("these rows and columns may count from 0 or from 1", _WHAT_TO_WRITE)
    if grid.from_bottom and first == grid.first_y == 1:
        raise Misread("these rows may count from the top, or like the world's y from the bottom", _WHAT_TO_WRITE)
    return [grid.x(column - first) for column in columns], [grid.y(row - first) for row in rows]
