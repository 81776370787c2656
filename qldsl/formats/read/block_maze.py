"""Text mazes with `#` for walls, spaces or dots for floor, `S` for the start, and `E` or `G` for the goal."""

import math
import re
from collections import Counter

from qldsl.formats.read.grids import check_bottom, check_size, dedented, plain
from qldsl.formats.read.reading import Given, Line, Misread, filled_lines
from qldsl.support.words import counted, written
from qldsl.syntax import statements as st

_CAPTION = re.compile(r"[^#]*[^#.SEGseg\s][^#]*|\s*#+\s+[^#]*[^\W\d]{3}[^#]*")
_STRANGE = re.compile(r"[^#.SEG\s]")
_CAPITALS = str.maketrans("seg", "SEG")


def read(given: Given) -> list[st.Statement]:
    if given.named is None:
        rows = _cells(given, _marked(_without_captions(filled_lines(plain(given.text)))))
    elif " " not in given.named and _spaces_are_floor(lines := filled_lines(given.text.replace("\u00a0", " "))):
        rows = _cells(given, lines)
    else:
        rows = given.text.split("\n")  # the language's own rows, which the compiler checks
    statements: list[st.Statement] = [st.Map(rows)]
    if any("E" in row for row in rows) and not any("G" in row for row in rows):
        if given.named is not None or given.goal is not None:  # E stays a known character if the goal moves
            statements.append(st.Floor([st.Name("E")]))
        statements.append(st.Goal([st.Name("E")]))
    return statements


def _without_captions(lines: list[Line]) -> list[Line]:
    """A title or a size may stand above the maze, and a note below."""
    drawn = [index for index, line in enumerate(lines) if not _is_caption(line.text, len(lines[len(lines) // 2].text))]
    return lines[drawn[0] : drawn[-1] + 1] if drawn else lines


def _is_caption(text: str, width: int) -> bool:
    is_mistyped_row = len(text) == width and text.count(".") > len(text) / 3
    return not is_mistyped_row and bool(_CAPTION.fullmatch(text[:200])) and "#" not in text[200:]


def _marked(lines: list[Line]) -> list[Line]:
    """The lines, if every character means something without a world to explain it."""
    lines = [Line(line.text.translate(_CAPITALS), line.offset) for line in lines]
    for line in lines:
        if strange := _STRANGE.search(line.text):
            hint = (
                "`#` is a wall, a space or `.` floor, `S` the start, and `E` or `G` the goal; for more, "
                f'write a world with `map "FILE"` and a line such as `obstacle {written(strange[0])}`'
            )
            raise Misread(f"the maze has `{strange[0]}`, and nothing says what it is", hint, line.at(strange.start()))
    if any("G" in line.text for line in lines) and (both := next((line for line in lines if "E" in line.text), None)):
        raise Misread(
            "the maze has both `E` and `G`", "mark every goal with the same one", both.at(both.text.find("E"))
        )
    return lines


def _spaces_are_floor(lines: list[Line]) -> bool:
    """They are layout if the rows are as long without them, or if dots are floor and no two cells touch."""
    words = [line.text.split() for line in lines]
    if all(len(row) == 1 for row in words):
        return False
    touch = any(len(word) > 1 for row in words for word in row)
    has_dots = any("." in line.text for line in lines)
    if len({sum(map(len, row)) for row in words}) == 1:
        return touch and not has_dots and any("#" in line.text for line in lines)
    return touch or not has_dots


def _cells(given: Given, lines: list[Line]) -> list[str]:
    if _spaces_are_floor(lines):
        lines = dedented(lines)
        check_size(max(len(line.text.rstrip()) for line in lines), len(lines))
        pitch = _pitch(lines)
        lines = [Line(line.text[::pitch], line.offset) for line in lines]
        rows = _padded(lines)
    else:
        rows = ["".join(line.text.split()) for line in lines]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    check_size(width, len(rows))
    for index, (line, row) in enumerate(zip(lines, rows)):
        if len(row) != width:
            message = f"row {index + 1} of the maze has {counted(len(row), 'cell')}, and others have {width}"
            raise Misread(message, "make the rows equally long; if the file was cut short, copy it again", line.span)
    if _is_walled(rows):
        gaps = len(re.findall(r"\.+", rows[-1]))
        check_bottom(given, lines[-1], gaps, _is_mostly_wall(rows[-1]), set("".join(rows)))
    return rows


def _pitch(lines: list[Line]) -> int:
    """Some programs print a space after each cell, to make it square."""
    pitch = 0
    for line in lines:
        pitch = math.gcd(pitch, *(found.start() for found in re.finditer(r"\S", line.text)))
        if pitch == 1:
            break
    return pitch or 1


def _padded(lines: list[Line]) -> list[str]:
    """Editors drop the spaces that end a line, so a short row may be open at its right. Other rows stay short."""
    rows = [line.text.rstrip() for line in lines]
    width = max(map(len, rows))
    marks = set("".join(rows))
    if _is_mostly_wall(rows[0]) and (usual := Counter(map(len, rows)).most_common(1)[0])[1] > len(rows) / 2:
        width = usual[0]
        needs_opening = not ("S" in marks and marks & {"E", "G"})
        may_pad = [
            len(line.text) >= width or (needs_opening and len(row) < width - 1 and line is not lines[-1])
            for line, row in zip(lines, rows)
        ]
    else:
        may_pad = [True] * len(rows)
    return [re.sub(r"\s", ".", row.ljust(width) if pad else row) for row, pad in zip(rows, may_pad)]


def _is_mostly_wall(row: str) -> bool:
    return row.count("#") > row.count(".") + row.count(" ")


def _is_walled(rows: list[str]) -> bool:
    """Whether the top and both sides are walls, but for an opening or two."""
    sides = rows[0], "".join(row[0] for row in rows), "".join(row[-1] for row in rows)
    return all(map(_is_mostly_wall, sides)) and sum(len(re.findall(r"\.+", side)) for side in sides) <= 2
