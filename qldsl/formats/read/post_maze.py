"""Micromouse mazes: posts (`o` or `+`), with runs of `-` and single `|` for the thin walls between them."""

import re
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from qldsl.formats.read.grids import check_bottom, check_size, dedented, plain, rectangles
from qldsl.formats.read.reading import Given, Line, Misread, filled_lines
from qldsl.syntax import statements as st

_POST = re.compile("[oO+]")
_POST_LINE = re.compile(r"\s*[oO+](?![^-\s])(?!.*[a-np-z]{2})")
_DOORWAY = re.compile(r"-( +)-|[oO+]-+( {2,})(?=[oO+])|( {2,})-+(?=[oO+])")
_MARKS = {"S": "S", "G": "G", "E": "G"}
_CUT_SHORT = "mend the line; if the file was cut short, copy it again"


def read(given: Given) -> list[st.Statement]:
    lines = _drawing(filled_lines(plain(given.text)))
    tops = [index for index, line in enumerate(lines) if _POST_LINE.match(line.text)]
    width = len(lines[0].text.rstrip())
    posts = sorted({post.start() for index in tops for post in _POST.finditer(lines[index].text, 0, width)})
    if len(posts) < 2 or posts[0] or posts[-1] != width - 1:
        raise Misread("the maze's top line must start and end with a post", _CUT_SHORT, lines[0].span)
    if tops[-1] != len(lines) - 1 or len(tops) < 2:
        raise Misread("this maze has no bottom wall, so the file seems cut short", "copy it again", lines[-1].span)
    check_size(len(posts) - 1, len(tops) - 1)
    below = np.array([_level_walls(lines[index], posts) for index in tops])[1:]
    beside = np.zeros((len(below), len(posts)), bool)
    cells = [["."] * (len(posts) - 1) for _ in below]
    for row, (top, bottom) in enumerate(pairwise(tops)):
        if bottom == top + 1:
            raise Misread("two lines of posts have no cells between them", "add the line of `|`", lines[bottom].span)
        _check_doorways(lines[top:bottom], posts, is_outer=not row)
        for line in lines[top + 1 : bottom]:
            _read_cells(line, posts, beside[row], cells[row])
    rows = ["".join(row) for row in cells]
    marks = set("".join(rows))
    if {"S", "G"} <= marks:  # with no need of an opening, a short line has lost walls and not mere spaces
        for line in lines:
            if len(line.text) < width and len(line.text.rstrip()) <= posts[-2] + 1:
                raise Misread("this line stops before the maze's right wall", _CUT_SHORT, line.at(width))
    gaps = sum(not wall and cell == "." for wall, cell in zip(below[-1], rows[-1]))
    check_bottom(given, lines[-1], gaps, 2 * gaps <= len(rows[-1]), marks)
    # The grid's edge closes the outer walls.
    walls = {"right": rectangles(beside[:, 1:-1], upright=True), "down": rectangles(below[:-1], upright=False)}
    return [st.Map(rows), *(st.Wall(st.Name(side), places) for side, places in walls.items() if places)]


def _drawing(lines: list[Line]) -> list[Line]:
    """The maze, without a title above or a note below."""
    posted = [index for index, line in enumerate(lines) if _POST_LINE.match(line.text)]
    if not posted:
        raise Misread("this maze has no line of posts", "draw its top like `o---o---o`")
    barred = [index for index, line in enumerate(lines) if line.text.lstrip().startswith("|")]
    if barred and barred[0] < posted[0]:
        raise Misread("this maze has no top wall", "draw it like `o---o---o`", lines[barred[0]].span)
    return dedented(lines[posted[0] : max(posted[-1:] + barred[-1:]) + 1])


def _level_walls(line: Line, posts: list[int]) -> list[bool]:
    text = line.text.rstrip()
    if strange := re.search(r"[^-oO+| ]", text):
        hint = "a line of posts holds `o` or `+`, `-` and spaces; `S` and `G` go inside cells"
        raise Misread(f"`{strange[0]}` cannot stand between posts", hint, line.at(strange.start()))
    if len(text) != posts[-1] + 1:
        message = f"this line is {len(text)} characters wide, and the maze's top line {posts[-1] + 1}"
        raise Misread(message, _CUT_SHORT, line.span)
    for left, right in pairwise(posts):
        if right == left + 1:
            raise Misread("the posts do not line up here", "put each post under the one above", line.at(right))
    return ["-" in text[left + 1 : right] for left, right in pairwise(posts)]


def _check_doorways(lines: list[Line], posts: list[int], is_outer: bool) -> None:
    """A wall is whole or missing. One with a gap belongs to a floor plan, in which each character is a cell."""
    level, *between = lines
    gaps = [] if is_outer else [level.at(gap.start(gap.lastindex or 0)) for gap in _DOORWAY.finditer(level.text)]
    for post in posts[1:-1] if len(between) > 1 else ():
        lacking = [line for line in between if line.text[post : post + 1] != "|"]
        gaps += [line.at(post) for line in lacking[:1] if len(lacking) < len(between)]
    if gaps:
        hint = 'for a floor plan, give `--legend "+=wall,-=wall,|=wall"`; in a maze, draw the whole wall or none of it'
        raise Misread("this wall has a gap, and a maze's wall runs from post to post", hint, gaps[0])


def _read_cells(line: Line, posts: list[int], walls: np.ndarray, cells: list[str]) -> None:
    for found in re.finditer(r"\S", line.text):
        character, column = found[0], found.start()
        post = bisect_right(posts, column) - 1
        if character == "|" and posts[post] == column:
            walls[post] = True
        elif character == "|" or column > posts[-1]:
            raise Misread(f"this `{character}` is under no post", "add or remove spaces before it", line.at(column))
        elif character.upper() in _MARKS:
            cells[min(post, len(cells) - 1)] = _MARKS[character.upper()]
        else:
            hint = "a cell is empty, or holds `S` for the start or `G` for a goal"
            raise Misread(f"the maze has `{character}`, and nothing says what it is", hint, line.at(column))
