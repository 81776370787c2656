"""What every reader is given, and how it says no."""

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

Offsets = tuple[int, int]
"""A stretch of the text that is being read, the end excluded."""
WHOLE: Offsets = (0, -1)
"""No place in particular: the first line."""
KINDS = {
    "matrix": "an R matrix",
    "grid": "a grid",
    "rewards": "a grid of rewards",
    "edges": "a list of edges",
    "transitions": "a table of transitions",
    "log": "a log of steps",
}
"""What a table may be."""
WHAT_IS_READ = (
    "qldsl reads worlds, text and micromouse mazes, Moving AI and ROS maps, images, GraphML, its own npz, and tables "
    f"in text, JSON, xlsx or npy (`--as {'|'.join(KINDS)}`); any decision process can be given as a CSV with "
    "the header `state,action,chance,next_state,reward` and rows such as `hall,walk,1,garden,-1`"
)


class Given(NamedTuple):
    """A file, and all else that its reader may know."""

    text: str
    """With uniform line ends; empty for an image. A workbook or an array is given as CSV."""
    data: bytes
    read_file: Callable[[str], bytes]
    """Reads a file that this one names, or raises Misread."""
    name: str = "FILE"
    """As a command would give it."""
    separator: str = ""
    """Between a table's cells, if it is certain."""
    kind: str | None = None
    legend: Mapping[str, str] | None = None
    """The role of each symbol."""
    both_ways: bool = False
    missing: float | None = None
    """The number that means "no door"; NaN if only empty cells do; None if nobody said."""
    goal: str | None = None
    """The goal that an option names."""
    named: Set[str] | None = None
    """Under `map "file"`, the names that the world uses. None if the file stands alone."""


class Misread(Exception):
    """The input is wrong. The span is in its text."""

    def __init__(self, message: str, hint: str = "", span: Offsets = WHOLE) -> None:
        super().__init__(message)
        self.message, self.hint, self.span = message, hint, span


def unknown_format() -> Misread:
    return Misread("this file is of no known format", WHAT_IS_READ)


class Line(NamedTuple):
    text: str
    offset: int

    @property
    def span(self) -> Offsets:
        return self.offset, self.offset + len(self.text)

    def at(self, column: int) -> Offsets:
        start = self.offset + min(column, len(self.text))
        return start, start + 1


def filled_lines(text: str) -> list[Line]:
    """The lines that are not blank."""
    lines, offset = [], 0
    for line in text.split("\n"):
        if line.strip():
            lines.append(Line(line, offset))
        offset += len(line) + 1
    return lines
