"""Places: what they are called, and where they lie. Rooms are numbered first, then cells in reading order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.model.rows import Floats, Ints, Mask

MOVES = ("up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left", "stay")
STEPS = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, 0))
"""Each move's change of column and row. Odd moves are diagonal."""
UP, RIGHT, DOWN, LEFT, STAY = 0, 2, 4, 6, 8
NO_PLACE = ""
"""The one room of a world that has only variables."""

PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")
_CELL = re.compile(r"\(?\s*(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})\s*\)?")


class RoomNames:
    """Rooms in order. A long range of numbers stays a range, so that its size can be judged first."""

    def __init__(self) -> None:
        self.count = 0
        self._index: dict[str, int] = {}
        self._names: dict[int, str] = {}
        self.ranges: list[tuple[int, range]] = []

    def add(self, name: str) -> None:
        self._index[name] = self.count
        self._names[self.count] = name
        self.count += 1

    def add_range(self, numbers: range) -> None:
        self.ranges.append((self.count, numbers))
        self.count += len(numbers)

    def find(self, name: str) -> int | None:
        room = self._index.get(name)
        if room is None and self.ranges and PLAIN_INTEGER.fullmatch(name):
            number = int(name)
            return next((first + number - run.start for first, run in self.ranges if number in run), None)
        return room

    def clash(self, numbers: range) -> str | None:
        """A room that already has one of these numbers for its name."""
        named = (int(name) for name in self._index if PLAIN_INTEGER.fullmatch(name))
        overlaps = (n for _, run in self.ranges if (n := max(run.start, numbers.start)) in run)
        return next((str(number) for number in chain(named, overlaps) if number in numbers), None)

    def __getitem__(self, room: int) -> str:
        if room in self._names:
            return self._names[room]
        return next(str(run[room - first]) for first, run in self.ranges if 0 <= room - first < len(run))

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(self.count))


class Grid(NamedTuple):
    """A grid's size and coordinates. Rows and columns count from the top left, whatever the origin."""

    width: int = 0
    height: int = 0
    from_bottom: bool = False
    first_x: int = 0
    first_y: int = 0

    def column(self, x: int) -> int:
        return x - self.first_x

    def row(self, y: int) -> int:
        return self.height - 1 - (y - self.first_y) if self.from_bottom else y - self.first_y

    def x(self, column: int) -> int:
        return column + self.first_x

    def y(self, row: int) -> int:
        return (self.height - 1 - row if self.from_bottom else row) + self.first_y

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.first_x < self.width and 0 <= y - self.first_y < self.height


@dataclass(frozen=True, eq=False, repr=False)
class Layout:
    """The places, and what a picture shows of them. Arrays over cells are flat, in reading order."""

    rooms: RoomNames
    grid: Grid
    tiles: NDArray[np.uint32]
    """Each cell's map character, as a code point; empty without a map."""
    obstacles: Mask
    """Over places, so rooms come first."""
    walls: NDArray[np.uint16] = field(default_factory=lambda: np.zeros(0, np.uint16))
    """For each cell, bit m is set if a thin wall closes move m."""
    blocks: NDArray[np.uint16] = field(default_factory=lambda: np.zeros(0, np.uint16))
    """Likewise for `block`, which closes one way only."""
    winds: list[tuple[Ints, Floats]] = field(default_factory=list)
    """Cells, and their mean wind in columns and rows."""
    portals: list[tuple[Ints, Ints]] = field(default_factory=list)
    """Entrances and destinations, as places."""
    locks: list[Ints] = field(default_factory=list)

    @property
    def is_placeless(self) -> bool:
        return self.rooms.find(NO_PLACE) is not None

    @property
    def n_cells(self) -> int:
        return self.grid.width * self.grid.height

    @property
    def n_places(self) -> int:
        return self.rooms.count + self.n_cells

    def row_and_column(self, place: int) -> tuple[int, int]:
        return divmod(place - self.rooms.count, self.grid.width)

    def cell(self, x: int, y: int) -> int:
        return self.rooms.count + self.grid.row(y) * self.grid.width + self.grid.column(x)

    def drawn_with(self, character: str) -> Ints:
        return (np.flatnonzero(self.tiles == ord(character)) + self.rooms.count).astype(np.int32)

    def name(self, place: int) -> str:
        if place < self.rooms.count:
            return self.rooms[int(place)]
        row, column = self.row_and_column(int(place))
        return f"({self.grid.x(column)},{self.grid.y(row)})"

    def names(self, places: Ints) -> list[str]:
        """`name` of each, several times faster."""
        if 4 * len(places) < self.grid.width + self.grid.height:
            return [self.name(place) for place in places]
        rooms, width = self.rooms, self.grid.width
        xs = [f"({self.grid.x(column)}," for column in range(width)]
        ys = [f"{self.grid.y(row)})" for row in range(self.grid.height)]
        cells = (places - rooms.count).tolist()
        return [rooms[c + rooms.count] if c < 0 else xs[c % width] + ys[c // width] for c in cells]

    def find(self, text: str) -> int | None:
        """The place that a room's name, `(x, y)` or a map character drawn once stands for."""
        if (room := self.rooms.find(text)) is not None:
            return room
        if cell := _CELL.fullmatch(text):
            x, y = int(cell[1]), int(cell[2])
            return self.cell(x, y) if self.grid.holds(x, y) else None
        if len(text) == 1 and len(places := self.drawn_with(text)) == 1:
            return int(places[0])
        return None
