"""Tells formats apart by their content, without importing any reader."""

import re
from typing import NamedTuple

from qldsl.syntax.vocabulary import OTHER_WORDS, SPELLINGS, STATEMENTS


class Format(NamedTuple):
    name: str
    reader: str
    """The module in this package whose `read` takes it."""


WORLD = Format("a world", "")
MOVING_AI = Format("a Moving AI map", "moving_ai")
BLOCK_MAZE = Format("a text maze", "block_maze")
POST_MAZE = Format("a micromouse maze", "post_maze")
ROS = Format("a ROS occupancy map", "ros")
IMAGE = Format("a black and white image", "image")
MATRIX = Format("an R matrix", "matrix_csv")
TRANSITIONS = Format("a table of transitions", "transitions_csv")
FOREIGN = (MOVING_AI, BLOCK_MAZE, POST_MAZE, ROS, IMAGE, MATRIX, TRANSITIONS)

_IMAGE = re.compile(rb"\x89PNG|P[1-6]\s+[#\d]|GIF8[79]a|\xff\xd8\xff|BM....\0\0\0\0|II\*\0|MM\0\*", re.DOTALL)
_LINES, _COLUMNS = 200, 400


def _line(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_SURELY_WORLD = _line(r"""map\s*[{"“]|grid\s.*[x×]|(doors?|action)\s.*[>→↔]|rooms?\s+\d+\.\.|(?-i:rooms) +[\w"]""")
_PERHAPS_WORLD = _line(rf"({'|'.join([*STATEMENTS, *SPELLINGS, *OTHER_WORDS])})(?![\w-])")
_MOVING_AI = _line(r"type\s+\w+$|(height|width)\s+\d+$")
_ROS = _line(r"""[{"']*(image|free_thresh|occupied_thresh)["']?\s*:""")
_TRANSITIONS = _line(r"(?!#)(?=.*\bstate\b)(?=.*\baction\b)(?=.*\bnext)(?=.*\breward\b)(?!.*[>→])")
_POSTS = _line(r"[o+](?=.*[-–—−])([-–—−\sSGE]+[o+])+[-–—−\s]*$")
_BLOCKS = _line(r"(?=.*[#█.])[#█.SEG\s]+$")
_NUMBERS = _line(r"""(?!#)[^\t,;|\s]*.{0,60}?[\t,;|\s]["\s]*[-−]?\.?\d[-−+.,;|"\de\s\]]*$""")


def is_image(data: bytes) -> bool:
    return bool(_IMAGE.match(data))


def detect(text: str, suffix: str) -> Format | None:
    """The format of a text. The file's suffix only settles what its content leaves open."""
    start = text.lstrip().split("\n", _LINES)[:_LINES]
    lines = [line for line in (line.strip()[:_COLUMNS] for line in start) if line]

    def count(pattern: re.Pattern[str]) -> int:
        return sum(bool(pattern.match(line)) for line in lines)

    if count(_TRANSITIONS):
        return TRANSITIONS
    if suffix in (".csv", ".tsv"):
        return MATRIX
    if count(_SURELY_WORLD):
        return WORLD
    if count(_ROS) or suffix in (".yaml", ".yml"):
        return ROS
    if any(map(_MOVING_AI.match, lines[:2])):
        return MOVING_AI
    if count(_POSTS):
        return POST_MAZE
    if count(_NUMBERS) > max(1, count(_BLOCKS)) and suffix != ".scen":
        return MATRIX
    if count(_PERHAPS_WORLD) > (count(_BLOCKS) > 2) or not lines:
        return WORLD
    return BLOCK_MAZE if count(_BLOCKS) else None
