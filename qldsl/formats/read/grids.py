"""What the readers of maps share."""

import re

import numpy as np

from qldsl.formats.read.reading import WHOLE, Given, Line, Misread, Offsets
from qldsl.model.rows import Mask
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import counted
from qldsl.syntax import statements as st

SIZE = re.compile(r'[\s"]*([0-9]{1,9})(?:[\s",;x×X*]+([0-9]{1,9}))?[\s",;]*')
_PASTED = str.maketrans("\u00a0\u2007\u202f–—−█", "   ---#")


def check_size(width: int, height: int, span: Offsets = WHOLE) -> None:
    if width * height > limits.STATES:
        size = f"{width:,} × {height:,} = {width * height:,} cells"
        raise Misread(f"this map has {size}, past the limit of {limits.STATES:,}", "crop it, or scale it down", span)
    spend(prices.MAP_CHARACTER * width * height)


def ragged(what: str, row: int, cells: int, width: int, span: Offsets) -> Misread:
    message = f"row {row + 1} of the {what} has {counted(cells, 'cell')}, and others have {width}"
    return Misread(message, "make the rows equally long; if the file was cut short, copy it again", span)


def gives_size(text: str, width: int, height: int) -> bool:
    """Whether a line is this size, either way round, or one side of it."""
    found = SIZE.fullmatch(text[:999])
    sides = [int(side) for side in found.groups() if side] if found else []
    return sides in ([width, height], [height, width], [width], [height])


def plain(text: str) -> str:
    """The text without a word processor's spaces and dashes. Every character keeps its offset."""
    return text.translate(_PASTED)


def dedented(lines: list[Line]) -> list[Line]:
    """The lines of a drawing in which spaces count, without their common indent."""
    indent = min(len(line.text) - len(line.text.lstrip()) for line in lines)
    lines = [Line(line.text[indent:], line.offset + indent) for line in lines]
    for line in lines:
        if (tab := line.text.rstrip().find("\t")) >= 0:
            message = "spaces count in this maze, and a tab is no certain number of them"
            raise Misread(message, "use spaces instead", line.at(tab))
    return lines


def check_bottom(given: Given, line: Line, gaps: int, is_mostly_wall: bool, marks: set[str]) -> None:
    """A maze that was cut between two rows shows it by a bottom wall full of gaps, and often by a lost mark."""
    ends_are_drawn = given.goal is None and given.named is None  # else an option or a world may give them
    lost_a_mark = ends_are_drawn and ("S" in marks) != bool(marks & {"E", "G"})
    if gaps > (0 if lost_a_mark else 2) or not is_mostly_wall:
        message = "this maze has no bottom wall, so the file seems cut short"
        raise Misread(message, "copy it again, or close its last row", line.span)


def rectangles(cells: Mask, upright: bool) -> st.Places:
    """The marked cells, as runs down the columns or else along the rows."""
    edges = np.diff(np.pad(cells.T if upright else cells, ((0, 0), (1, 1))).astype(np.int8))
    (lanes, firsts), (_, stops) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    spend(prices.READ_PLACE * len(lanes))
    numbers = [st.Expression.of(index) for index in range(max(cells.shape) if len(lanes) else 0)]
    places: st.Places = []
    for lane, first, stop in zip(lanes.tolist(), firsts.tolist(), stops.tolist()):
        across, along = (
            st.Extent(numbers[lane]),
            st.Extent(numbers[first], numbers[stop - 1] if stop > first + 1 else None),
        )
        places.append(st.Cells(across, along) if upright else st.Cells(along, across))
    return places
