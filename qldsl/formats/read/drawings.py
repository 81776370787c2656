"""Grids with a character for each cell, in which a space may be a cell or mere layout."""

import math
import re
from collections import Counter

from qldsl.formats.read.grids import check_bottom, check_size, dedented, ragged
from qldsl.formats.read.legend import MARKS
from qldsl.formats.read.reading import Given, Line


def drawn_rows(given: Given, lines: list[Line]) -> list[str]:
    legend = given.legend or {}
    marks = {ord(symbol): MARKS[role] for symbol, role in legend.items() if len(symbol) == 1 and symbol != " "}
    usual = [Line(line.text.translate(marks), line.offset) for line in lines]
    if " " in legend or " " in (given.named or ()) or spaces_are_floor(usual):
        lines, usual = dedented(lines), dedented(usual)
        check_size(max(len(line.text.rstrip()) for line in lines), len(lines))
        pitch = _pitch(lines)
        widths = _widths([line.text[::pitch] for line in usual])
        rows = [re.sub(r"\s", " ", line.text[::pitch].rstrip()).ljust(width) for line, width in zip(lines, widths)]
    else:
        rows = ["".join(line.text.split()) for line in lines]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    check_size(width, len(rows))
    for index, (line, row) in enumerate(zip(lines, rows)):
        if len(row) != width:
            raise ragged("maze", index, len(row), width, line.span)
    dotted = [row.replace(" ", ".") for row in rows]
    if not legend and _is_walled(dotted):
        gaps = len(re.findall(r"\.+", dotted[-1]))
        check_bottom(given, lines[-1], gaps, _is_mostly_wall(dotted[-1]), set("".join(rows)))
    return rows


def spaces_are_floor(lines: list[Line]) -> bool:
    """They are layout if the rows are as long without them, or if dots are floor and no two cells touch."""
    words = [line.text.split() for line in lines]
    if all(len(row) == 1 for row in words):
        return False
    touch = any(len(word) > 1 for row in words for word in row)
    has_dots = any("." in line.text for line in lines)
    if len({sum(map(len, row)) for row in words}) == 1:
        return touch and not has_dots and any("#" in line.text for line in lines)
    return touch or not has_dots


def _pitch(lines: list[Line]) -> int:
    """Some programs print a space after each cell, to make it square."""
    pitch = 0
    for line in lines:
        pitch = math.gcd(pitch, *(found.start() for found in re.finditer(r"\S", line.text)))
        if pitch == 1:
            break
    return pitch or 1


def _widths(lines: list[str]) -> list[int]:
    """Editors drop the spaces that end a line, so a short row may be open at its right. Other rows stay short."""
    rows = [line.rstrip() for line in lines]
    width = max(map(len, rows))
    marks = set("".join(rows))
    if _is_mostly_wall(rows[0]) and (usual := Counter(map(len, rows)).most_common(1)[0])[1] > len(rows) / 2:
        width = usual[0]
        needs_opening = not ("S" in marks and marks & {"E", "G"})
        may_pad = [
            len(line) >= width or (needs_opening and len(row) < width - 1 and index < len(rows))
            for index, (line, row) in enumerate(zip(lines, rows), 1)
        ]
    else:
        may_pad = [True] * len(rows)
    return [max(width * pad, len(row)) for row, pad in zip(rows, may_pad)]


def _is_mostly_wall(row: str) -> bool:
    return row.count("#") > row.count(".") + row.count(" ")


def _is_walled(rows: list[str]) -> bool:
    """Whether the top and both sides are walls, but for an opening or two."""
    sides = rows[0], "".join(row[0] for row in rows), "".join(row[-1] for row in rows)
    return all(map(_is_mostly_wall, sides)) and sum(len(re.findall(r"\.+", side)) for side in sides) <= 2
