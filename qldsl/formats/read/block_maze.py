"""Text mazes with `#` for walls, spaces or dots for floor, `S` for the start, and `E` or `G` for the goal."""

import re

from qldsl.formats.read import symbols
from qldsl.formats.read.drawings import spaces_are_floor
from qldsl.formats.read.grids import plain
from qldsl.formats.read.reading import Given, Line, Misread, filled_lines
from qldsl.formats.read.roles import grid_statements
from qldsl.syntax import statements as st

_CAPTION = re.compile(r"[^#]*[^#.SEGseg\s][^#]*|\s*#+\s+[^#]*[^\W\d]{3}[^#]*")
_PROSE = re.compile(r"[a-z]{2}|^\d+\W+\d+$|^[-=]+$")
_CAPITALS = str.maketrans("seg", "SEG")


def read(given: Given) -> list[st.Statement]:
    if given.named is None:
        lines = _without_captions(filled_lines(plain(given.text)))
        lines = [Line(line.text.translate(_CAPITALS), line.offset) for line in lines]
    else:
        lines = symbols.drawing_lines(given, given.named)
    text = "".join(line.text for line in lines)
    has_exit = "E" in text and "G" not in text
    if given.named is None and "E" in text and not has_exit:
        both = next(line for line in lines if "E" in line.text)
        hint = 'mark every goal with the same one, or say what `E` is, as in `--legend "E=floor"`'
        raise Misread("the maze has both `E` and `G`", hint, both.at(both.text.find("E")))
    if given.named is None or (" " not in given.named and spaces_are_floor(lines)):
        return grid_statements(symbols.drawn(given, lines), given._replace(legend={"E": "goal"} if has_exit else {}))
    # These are the language's own rows, which the compiler checks.
    return [st.Map([line.text for line in lines]), *([st.Goal([st.Name("E")])] if has_exit else [])]


def _without_captions(lines: list[Line]) -> list[Line]:
    """A title or a size may stand above the maze, and a note below."""
    drawn = [index for index, line in enumerate(lines) if not _is_caption(line.text, len(lines[len(lines) // 2].text))]
    return lines[drawn[0] : drawn[-1] + 1] if drawn else lines


def _is_caption(text: str, width: int) -> bool:
    is_mistyped_row = len(text) == width and (text.count(".") > width / 3 or not _PROSE.search(text))
    return not is_mistyped_row and bool(_CAPTION.fullmatch(text[:200])) and "#" not in text[200:]
