"""Someone's list with one answer for each state: an action, a tie or a value."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from qldsl.formats.read.cells import is_figure, label
from qldsl.formats.read.sheet import Sheet

_BETWEEN = re.compile(r"[ ]*(?:->|=>|[,;\t:=→|])[ ]*| +")
_VALUES = re.compile(r"(?i)\W*(values?|[vu]\*?(\(s\))?|utilit(y|ies))\W*")
_ACTIONS = re.compile(r"(?i)\W*(actions?|best|policy|moves?|pi|π)\W*")
_CALL = re.compile(r"(?i)([vu]|pi|π)\*?[(\[](.+)[)\]] *[=:](.*)")
_SAMPLE = 40


class Listing(NamedTuple):
    states: Sequence[str]
    cells: Sequence[str]
    heading: str = ""

    @property
    def holds_values(self) -> bool | None:
        """None if no heading says."""
        return True if _VALUES.fullmatch(self.heading) else False if _ACTIONS.fullmatch(self.heading) else None


def read_labelled(text: str, is_state: Callable[[str], bool]) -> Listing | None:
    """Lines such as `hall,garden`, `(1, 2): up` or `V(hall) = 80`, perhaps under a title and a header."""
    lines = [line for raw in text.split("\n") if (line := raw.strip(" \t,;|")) and not re.fullmatch("[-:| ]+", line)]
    sample = [_pair(line, is_state) for line in lines[:_SAMPLE]]
    found = [pair for pair in sample if pair]
    tables = [
        line for line, pair in zip(lines, sample) if pair and _is_row(pair[1], line.count(",") - pair[0].count(","))
    ]
    if 2 * len(found) < len(sample) or 2 * len(tables) >= sum(bool(cell) for _, cell, _ in found):
        return None
    first = sample.index(found[0])
    pairs = [_pair(line, is_state) or _stray(line) for line in lines[first:]]
    states, cells, headings = zip(*filter(None, pairs))
    return Listing(states, cells, headings[0] or _BETWEEN.split(lines[first - 1])[-1] * bool(first))


def _is_row(cell: str, commas: int) -> bool:
    """Whether it holds several numbers. A comma is a decimal mark only if it is its line's one comma."""
    return sum(map(is_figure, _BETWEEN.split(cell))) > 1 and not (is_figure(cell) and commas == 1)


def _pair(line: str, is_state: Callable[[str], bool]) -> tuple[str, str, str] | None:
    """The longest start that names a state, the rest, and what a line such as `V(hall) = 80` calls that."""
    if call := _CALL.fullmatch(line):
        return label(call[2]), call[3].strip(), call[1]
    for end, start in [(len(line), len(line)), *reversed([gap.span() for gap in _BETWEEN.finditer(line[:300])])]:
        name = label(line[:end].strip("\"'"))
        if is_state(name) and not re.fullmatch(r"-?\d+, ?-?\d+", line[:end]):  # which may be a row and a column
            return name, line[start:].strip(" \"'"), ""
    return None


def _stray(line: str) -> tuple[str, str, str] | None:
    """A line like the others, about a state that the world lacks. Anything else is a note."""
    found = re.fullmatch(r"\"?(\([^()]*\)|[^\s,;:\"]+)\"? *(?:->|[,;\t:=→|]) *(\S+)", line)
    return (found[1], found[2], "") if found else None


def read_bare(text: str, orders: Sequence[Sequence[str]]) -> Listing | None:
    """One row or one column, as long as one of these lists of states."""
    text = text.replace("\n", " ") if re.match(r"\s*\[(?!\s*\[)", text) else text  # NumPy wraps a long row
    lines = [line for raw in text.split("\n") if (line := re.sub(r"[][]", "", raw).strip(" \t,;"))]
    heading = lines.pop(0) if lines and (_VALUES.fullmatch(lines[0]) or _ACTIONS.fullmatch(lines[0])) else ""
    ways = [lines] if len(lines) != 1 else [Sheet(lines[0], each).rows[0].cells for each in "\t;, "] + [list(lines[0])]
    for cells in ways:
        is_table = any(_is_row(cell, cell.count(",")) for cell in cells[:_SAMPLE])
        for states in orders:
            if len(states) == len(cells) and not is_table:
                return Listing(states, [cell.strip("\"'") for cell in cells], heading)
    return None
