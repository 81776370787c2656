"""The characters of a map that stands in a world's own text."""

import re
from collections import Counter

from qldsl.compiler.resolve.places import Places
from qldsl.embed.restating import Change
from qldsl.syntax import statements as st

_ACCENTS, _INVISIBLE = "\u0300-\u036f", "\u200b\ufeff"
_MARK = re.compile(rf"[^\s{_INVISIBLE}][{_ACCENTS}]*")
_MARK_OR_SPACE = re.compile(rf"[^{_INVISIBLE}][{_ACCENTS}]*")


class Tiles:
    def __init__(self, places: Places, drawn: st.Map, offset: int, floors: set[str]) -> None:
        self._places, self._drawn = places, list(map(chr, places.drawing.tiles.tolist()))
        self._rows: list[tuple[int, str]] = []
        for row in drawn.rows:
            self._rows += [(offset, row.rstrip())] * bool(_MARK.search(row))
            offset += len(row) + 1
        self._counts = counts = Counter(self._drawn)
        self._usual = [character for character, _ in counts.most_common()]
        self.floor = next((each for each in self._usual if each in {".", *floors}), ".")

    def at(self, place: int) -> str:
        return self._drawn[place - self._places.rooms.count]

    def commonest(self, characters: set[str], otherwise: str) -> str:
        return next((each for each in self._usual if each in characters), otherwise)

    def is_last(self, place: int) -> bool:
        """Whether it is the only cell with its character."""
        return self._counts[self.at(place)] == 1

    def drawn(self, place: int, character: str) -> Change:
        row, column = self._places.layout.row_and_column(place)
        offset, text = self._rows[row]
        if " " not in self._counts:
            mark = list(_MARK.finditer(text))[column]
            return offset + mark.start(), offset + mark.end(), character
        indent = min(len(each) - len(each.lstrip()) for _, each in self._rows)
        marks = list(_MARK_OR_SPACE.finditer(text, indent))
        if character == " " and not 0 < column < len(marks) - 1:  # where a space might be trimmed away
            character = "."
        if column >= len(marks):
            return offset + len(text), offset + len(text), " " * (column - len(marks)) + character
        return offset + marks[column].start(), offset + marks[column].end(), character
