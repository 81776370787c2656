"""Resolves a cell or a rectangle to its places. One that is wrong is reported, and then names none."""

import numpy as np

from qldsl.compiler.resolve.drawing import Drawing
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.model.layout import Grid, Layout
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import Problems
from qldsl.syntax import statements as st

NONE: Ints = np.zeros(0, np.int32)


def rectangle(numbers: Numbers, drawing: Drawing, layout: Layout, place: st.Cells) -> Ints:
    grid, xs, ys = drawing.grid, _extent(numbers, place.x), _extent(numbers, place.y)
    if not xs or not ys or drawing.is_unknown:
        return NONE
    if not drawing.statement:
        size = f"grid {max(xs.stop, 1)} x {max(ys.stop, 1)}"
        numbers.problems.error(place.span, "this is a cell, and the world has no grid", add=[size])
        return NONE
    for x, y in ((xs[0], ys[0]), (xs[-1], ys[-1])):
        if not grid.holds(x, y):
            _report_outside(numbers.problems, grid, place, x, y)
            return NONE
    if len(xs) == len(ys) == 1:
        return np.array([layout.cell(xs[0], ys[0])], np.int32)
    top, bottom = sorted((grid.row(ys[0]), grid.row(ys[-1])))
    rows: Ints = np.arange(top, bottom + 1, dtype=np.int32) * grid.width + layout.rooms.count
    return np.add.outer(rows, np.arange(grid.column(xs[0]), grid.column(xs.stop), dtype=np.int32)).ravel()


def _extent(numbers: Numbers, extent: st.Extent) -> range:
    first = numbers.whole(extent.first, "a coordinate")
    last = numbers.whole(extent.last, "a coordinate") if extent.last else first
    if first is None or last is None:
        return range(0)
    if first > last and extent.last:
        span = extent.first.span.to(extent.last.span)
        numbers.problems.error(span, f"a range must ascend, and {first}..{last} does not", write=f"{last}..{first}")
    return range(first, last + 1)


def _report_outside(problems: Problems, grid: Grid, place: st.Cells, x: int, y: int) -> None:
    message = f"({x}, {y}) is outside the grid, which is {grid.width} wide and {grid.height} high"
    if grid.holds(y, x) and not place.x.last and not place.y.last:
        problems.error(place.span, message, f"cells are (x, y), and ({y}, {x}) is inside", write=f"({y}, {x})")
    else:
        last = f"({grid.first_x + grid.width - 1}, {grid.first_y + grid.height - 1})"
        problems.error(place.span, message, f"cells are (x, y), from ({grid.first_x}, {grid.first_y}) to {last}")
