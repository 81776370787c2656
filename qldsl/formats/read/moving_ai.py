"""Maps of the Moving AI Lab's pathfinding benchmarks: a header, then a character for each cell."""

import re

import numpy as np

from qldsl.formats.read.grids import check_size, rectangles
from qldsl.formats.read.reading import Given, Line, Misread, filled_lines
from qldsl.model.layout import DOWN, LEFT, MOVES, RIGHT, STEPS, UP
from qldsl.support.words import counted, listed
from qldsl.syntax import statements as st

_TYPES = {"octile": ("8", "distance"), "octile_unicost": ("8", "step"), "tile": ("4", "step")}
_STRANGE = re.compile(r"[^.GS@OTW\s]")
_NO_ENDS = str.maketrans("GS", ".s")  # G is ground and S swamp: neither is a goal or a start
_HEADER = "the header is the lines `type octile`, `height N`, `width N` and `map`"


def read(given: Given) -> list[st.Statement]:
    lines = filled_lines(given.text)
    kind, width, height, body = _header(lines)
    rows = [_row(line, index, width) for index, line in enumerate(body[:height])]
    if len(body) != height:
        hint = "the file seems cut short: copy it again" if len(body) < height else "correct `height`"
        last = body[height] if len(body) > height else lines[-1]
        raise Misread(f"the header says {counted(height, 'row')}, and the map has {len(body):,}", hint, last.span)
    text = "".join(rows)
    statements: list[st.Statement] = [st.Map(rows)]
    for statement, characters in ((st.Obstacle, "@OT"), (st.Floor, "sW")):
        if drawn := [character for character in characters if character in text]:
            statements.append(statement([st.Name(character) for character in drawn]))
    if "W" in text:
        statements += _shores(np.frombuffer(text.encode(), "S1").reshape(height, width))
    moves, unit = _TYPES[kind]
    return [*statements, st.Moves([st.Name(moves)]), st.RewardPer(st.Expression.of(-1), unit)]


def _header(lines: list[Line]) -> tuple[str, int, int, list[Line]]:
    kind, sizes = "octile", {}
    for index, line in enumerate(lines[:4]):
        match line.text.lower().split():
            case ["type", kind]:
                if kind not in _TYPES:
                    raise Misread("this type of map is not read", f"the types are {listed(list(_TYPES))}", line.span)
            case ["height" | "width" as side, size]:
                if not re.fullmatch("0*[1-9][0-9]{0,17}", size[:99]) or len(size) > 99:
                    raise Misread(f"the {side} must be a whole number from 1 up", _HEADER, line.span)
                sizes[side] = int(size)
            case ["map"]:
                if absent := [side for side in ("height", "width") if side not in sizes]:
                    raise Misread(f"the header gives no {absent[0]}", _HEADER, line.span)
                check_size(sizes["width"], sizes["height"], lines[index - 1].span)
                return kind, sizes["width"], sizes["height"], lines[index + 1 :]
            case _:
                raise Misread("this line is no part of a Moving AI header", _HEADER, line.span)
    raise Misread("the header stops before its `map` line, so the file seems cut short", _HEADER, lines[:4][-1].span)


def _row(line: Line, index: int, width: int) -> str:
    if strange := _STRANGE.search(line.text):
        hint = "`.`, `G` and `S` are passable, `@`, `O` and `T` are not, and `W` is water"
        raise Misread(f"a Moving AI map has no terrain `{strange[0]}`", hint, line.at(strange.start()))
    row = "".join(line.text.split())
    if len(row) != width:
        message = f"row {index + 1} of the map has {counted(len(row), 'cell')}, and the header says {width}"
        raise Misread(message, "mend the row; if the file was cut short, copy it again", line.span)
    return row.translate(_NO_ENDS)


def _shores(tiles: np.ndarray) -> list[st.Statement]:
    """Closes the moves from land into water. The rule about corners then closes the diagonal ones."""
    height, width = tiles.shape
    land, water = (tiles == b".") | (tiles == b"s"), np.pad(tiles == b"W", 1)
    blocks: list[st.Statement] = []
    for move in (UP, RIGHT, DOWN, LEFT):
        right, down = STEPS[move]
        shore = land & water[1 + down : 1 + down + height, 1 + right : 1 + right + width]
        if shore.any():
            blocks.append(st.Block([st.Name(MOVES[move])], rectangles(shore, upright=bool(right))))
    return blocks
