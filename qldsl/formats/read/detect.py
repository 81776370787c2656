"""Tells formats apart by their content, without importing any reader."""

import re
from typing import NamedTuple

from qldsl.formats.read.brackets import is_bracketed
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
GRAPHML = Format("a graph", "graphml")
NPZ = Format("NumPy arrays", "npz")
TABLE = Format("a table", "table")
"""Any other text, which its reader tells apart or refuses."""

_IMAGE = re.compile(rb"\x89PNG|P[1-6]\s+[#\d]|GIF8[79]a|\xff\xd8\xff|BM....\0\0\0\0|II\*\0|MM\0\*", re.DOTALL)
_LINES, _COLUMNS = 200, 400


def _line(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_SURELY_WORLD = _line(r"""map\s*[{"“]|grid\s.*[x×]|(doors?|action)\s.*[>→↔]|rooms?\s+\d+\.\.|(?-i:rooms) +[\w"]""")
_PERHAPS_WORLD = _line(rf"({'|'.join([*STATEMENTS, *SPELLINGS, *OTHER_WORDS])})(?![\w-]| *[:,;\t])")
_PLACES = _line(r"(rooms?|grid) +\w+( *,| *$)")
_MOVING_AI = _line(r"type\s+\w+$|(height|width)\s+\d+$")
_ROS = _line(r"""[{"']*(image|free_thresh|occupied_thresh)["']?\s*:""")
_PERHAPS_ROS = _line(r"(resolution|negate) *:")
_POSTS = _line(r"[o+](?=.*[-–—−])([-–—−\sSGE]+[o+])+[-–—−\s]*$")
_BLOCKS = _line(r"(?=.*[#█.])[#█.SEG\s]+$")
_NUMBERS = _line(r"""(?!#)[^\t,;|\s]*.{0,60}?[\t,;|\s]["\s]*[-−]?\.?\d[-−+.,;|"\de\s\]]*$""")


def is_image(data: bytes) -> bool:
    return bool(_IMAGE.match(data))


def detect(text: str, suffix: str, is_told: bool) -> Format:
    """The format of a text. The file's suffix only settles what its content leaves open.

    With `is_told`, an option says how to read a table, so a few keywords do not make it a world.
    """
    start = text.lstrip().split("\n", _LINES)[:_LINES]
    lines = [line for line in (line.strip()[:_COLUMNS] for line in start) if line]

    def count(pattern: re.Pattern[str]) -> int:
        return sum(bool(pattern.match(line)) for line in lines)

    if lines and lines[0].startswith("<") and "<graphml" in text[:100_000]:
        return GRAPHML
    if suffix in (".csv", ".tsv") or (is_bracketed(text) and not count(_ROS)):
        return TABLE
    if count(_SURELY_WORLD):
        return WORLD
    if count(_ROS) or (suffix in (".yaml", ".yml") and count(_PERHAPS_ROS)):
        return ROS
    if any(map(_MOVING_AI.match, lines[:2])):
        return MOVING_AI
    if count(_POSTS):
        return POST_MAZE
    if count(_NUMBERS) > max(1, count(_BLOCKS)) and not count(_PLACES):
        return TABLE
    code = [line for line in lines if not line.startswith("#")]
    is_tabular = is_told or (
        len(code) > 1 and len(widths := {len(line.split()) for line in code}) == 1 and min(widths) > 2
    )
    keywords = count(_PERHAPS_WORLD)
    if not lines or (
        keywords > (count(_BLOCKS) > 2) and (count(_PLACES) or (2 * keywords > len(code) and not is_tabular))
    ):
        return WORLD
    return BLOCK_MAZE if count(_BLOCKS) else TABLE
