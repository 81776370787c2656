"""Declares rooms, areas and obstacles, and resolves PLACES to numbers."""

from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from qldsl.compiler.resolve.cells import NONE, rectangle
from qldsl.compiler.resolve.drawing import Drawing
from qldsl.compiler.resolve.numbers import Numbers, definition_order
from qldsl.compiler.resolve.program import Program
from qldsl.compiler.resolve.symbols import PLACES
from qldsl.model.layout import MOVES, NO_PLACE, Layout, RoomNames
from qldsl.model.rows import Ints, Mask
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import closest, written
from qldsl.syntax import statements as st

_LONG_RANGE = 10_000


def each_once(numbers: Ints) -> Ints:
    """In the order of their first appearances."""
    if len(numbers) < 50:
        return np.array(list(dict.fromkeys(numbers.tolist())), np.int32)
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])]


class Places:
    """A form that is wrong is reported, and then names no place."""

    def __init__(self, program: Program, numbers: Numbers, drawing: Drawing) -> None:
        self.program, self.problems, self.numbers, self.drawing = program, program.problems, numbers, drawing
        self.rooms = RoomNames()
        self._areas: dict[str, Ints] = {}
        self._variables = {variable.name.text for variable in program.all(st.Variable)}
        self._drawn: dict[str, Ints] = {}
        self._named = {name.text for name in st.names_in(program.all(st.Replaced))}
        self._are_rooms_known = True
        if program.symbols.is_wanted and drawing.statement:
            for name in (st.Name(each, drawing.where(each)) for each in sorted(drawing.characters)):
                program.symbols.declare("map character", name, drawing.statement)
        for statement in program.each(st.Rooms):
            for label in statement.labels:
                self._declare_rooms(label, statement)
        if not self.rooms.count and not drawing.statement and (self._variables or program.all(st.Horizon)):
            self.rooms.add(NO_PLACE)
        obstacles = np.zeros(self.rooms.count + drawing.grid.width * drawing.grid.height, bool)
        self.layout = Layout(self.rooms, drawing.grid, drawing.tiles, obstacles)
        self._declare_areas()
        obstacles[self.layout.drawn_with("#")] = True
        for obstacle in program.each(st.Obstacle):
            obstacles[self.resolve(obstacle.places, skip=False)] = True
        self._has_obstacles = bool(obstacles.any())
        for floor in program.each(st.Floor):
            self.cells(floor.places, "floor")

    def resolve(self, places: Iterable[st.Place], role: str = "", skip: bool = True, keep_rooms: bool = False) -> Ints:
        """The places in the order named, each once, without obstacles. In a `role`, one named singly is an error.

        With `keep_rooms`, only cells count as obstacles.
        """
        found = []
        for place in places:
            named = self._form(place)
            spend(prices.NAMED_PLACE * len(named))
            if skip and self._has_obstacles and self.layout.obstacles[named].any():
                open_places = named[~self.layout.obstacles[named] | (keep_rooms & (named < self.rooms.count))]
                if role and not len(open_places):
                    self._obstructed(place, named, role)
                named = open_places
            found.append(named)
        return found[0] if len(found) == 1 else each_once(np.concatenate([NONE, *found]))

    def room(self, places: st.Places) -> tuple[int] | None:
        """The one room that these name, if that is all. Most doors are so, and this is ten times faster."""
        name = places[0]
        if len(places) > 1 or not isinstance(name, st.Name) or (room := self.rooms.find(name.text)) is None:
            return None
        self.program.symbols.refer(name, "room")
        return (room,)

    def cells(self, places: Iterable[st.Place], role: str) -> Ints:
        """Places that must be cells, numbered from the grid's first."""
        found = [NONE]
        for place in places:
            named = self.resolve([place], keep_rooms=True)
            if self.rooms.count:
                if len(named) and named.min() < self.rooms.count:
                    message = f"`{self.layout.name(named.min())}` is a room, and only cells can be {role}"
                    self.problems.error(place.span, message, "name cells of the grid")
                named = named[named >= self.rooms.count] - self.rooms.count
            found.append(named)
        return np.concatenate(found)

    def one(self, place: st.Place, role: str) -> int | None:
        found = self.resolve([place], role)
        if len(found) > 1:
            first = self.layout.name(found[0])
            self.problems.error(
                place.span,
                f"this names {len(found):,} places, and {role} must be just one",
                f"name one, such as `{first}`",
            )
        return int(found[0]) if len(found) == 1 else None

    def named(self, name: str) -> Ints | None:
        """The room, area or map character of this name, obstacles and all."""
        room = self.rooms.find(name)
        if room is not None:
            return np.array([room], np.int32)
        if name in self.drawing.characters:
            self._named.add(name)
            return self.drawn_with(name)
        return self._areas.get(name)

    def drawn_with(self, character: str) -> Ints:
        if character not in self._drawn:
            self._drawn[character] = self.layout.drawn_with(character)
        return self._drawn[character]

    def claim(self, name: st.Name, kind: str) -> bool:
        """Check that a room, area or variable may be declared with this name."""
        text = name.text
        if not self.program.is_well_formed(name):
            return False
        if self.rooms.find(text) is not None:
            owner = "a room"
        elif text in self._areas:
            owner = "an area"
        elif text in self.drawing.characters:
            owner = "a map character"
            self._named.add(text)
        elif kind == "a room" and text in MOVES and self.drawing.statement:
            owner = "a move"
        else:
            return True
        if owner == kind:
            self.problems.error(name.span, f"`{text}` is declared twice as {kind}", "remove or rename one of them")
        else:
            self.problems.error(name.span, f"`{text}` is {owner}, so it cannot be {kind} too", "choose another name")
        return kind == "a room" and owner != kind

    def check_characters_are_named(self) -> None:
        """Call this last: an X meant as a wall must never pass for floor."""
        unnamed = self.drawing.characters - self._named - set(".#SG")
        if self.drawing.is_unknown and len(unnamed) > 3:
            return
        for character in sorted(unnamed)[: limits.ERRORS]:
            if not self.program.may_declare(character):
                name = written(character)
                self.problems.error(
                    self.drawing.where(character),
                    f"the map has `{character}`, and nothing says what it is",
                    add=[f"obstacle {name}", f"floor {name}"],
                )

    def _declare_rooms(self, label: st.Label, statement: st.Rooms) -> None:
        if isinstance(label, st.Range):
            numbers = self.numbers.counted(label)
            self._are_rooms_known &= bool(numbers)
            self.program.symbols.cover(numbers, label.span, statement)
        else:
            numbers = range(1)
            self.program.symbols.declare("room", label, statement)
        total = self.rooms.count + len(numbers) + self.drawing.grid.width * self.drawing.grid.height
        if total > limits.STATES:
            self.problems.too_large(label.span, f"this makes {total:,} places, each a state", limits.STATES)
        spend(prices.ROOM * len(numbers))
        if len(numbers) > _LONG_RANGE:
            drawn = (c for c in self.drawing.characters if c in "0123456789" and int(c) in numbers)
            if clash := self.rooms.clash(numbers) or next(drawn, None):
                self.claim(st.Name(clash, label.span), "a room")
            self.rooms.add_range(numbers)
            return
        errors = self.problems.errors
        for name in [label] if isinstance(label, st.Name) else [st.Name(str(n), label.span) for n in numbers]:
            # One clash speaks for the rest of its range.
            if self.claim(name, "a room") if self.problems.errors == errors else self.rooms.find(name.text) is None:
                self.rooms.add(name.text)

    def _declare_areas(self) -> None:
        declared = {}
        for area in self.program.each(st.Area):
            if self.claim(area.name, "an area"):
                self.program.symbols.declare("area", area.name, area)
                declared[area.name.text] = area
                self._areas[area.name.text] = NONE
        order, cycles = definition_order(
            {
                name: [p.text for p in area.places if isinstance(p, st.Name) and p.text in declared]
                for name, area in declared.items()
            }
        )
        for cycle in cycles:
            message = f"the area `{cycle[0]}` is defined by itself: {' → '.join(cycle[:9])}"
            self.problems.error(declared[cycle[0]].name.span, message, "list its rooms or cells instead")
        for name in order:
            self._areas[name] = self.resolve(declared[name].places, skip=False)

    def _form(self, place: st.Place) -> Ints:
        if isinstance(place, st.Name):
            found = self.named(place.text)
            self.program.symbols.refer(place, *PLACES)
            return self._unknown(place) if found is None else found
        if isinstance(place, st.Range):
            return self._range(place)
        return rectangle(self.numbers, self.drawing, self.layout, place)

    def _range(self, place: st.Range) -> Ints:
        numbers = self.numbers.counted(place)
        self.program.symbols.cover(numbers, place.span)
        for end in (end for end in place[:2] if isinstance(end, st.Name)):
            self.program.symbols.refer(end, *PLACES)
        found, number = [NONE], numbers.start
        while number < numbers.stop:
            first, run = next(((f, r) for f, r in self.rooms.ranges if number in r), (0, None))
            if run:
                stop = min(run.stop, numbers.stop)
                found.append(np.arange(first + number - run.start, first + stop - run.start, dtype=np.int32))
                number = stop
            elif (named := self.named(str(number))) is not None:
                found.append(named)
                number += 1
            else:
                return self._unknown(st.Name(str(number), place.span))
        return np.concatenate(found)

    def _unknown(self, name: st.Name) -> Ints:
        text, program = name.text, self.program
        has_map = isinstance(self.drawing.statement, st.Map)
        excused = program.may_declare(text, "rooms", "area", "map") or (len(text) == 1 and self.drawing.is_unknown)
        if excused or self.problems.errors >= limits.ERRORS or not self._are_rooms_known:
            return NONE
        known = chain(self._areas, sorted(self.drawing.characters), self.rooms)
        if text in self._variables:
            self.problems.error(
                name.span, f"`{text}` is a variable", f"it stands for a place only in `action … at {text}`"
            )
        elif text.isdigit() and (meant := next(filter(self.numbers.as_range, islice(self.rooms, 50)), None)):
            hint = f"`{meant}` is one name; for a range, write `rooms {self.numbers.as_range(meant)}`"
            self.problems.error(name.span, f"there is no room `{text}`", hint)
        elif (meant := self.numbers.as_range(text)) and self.named(text.partition("-")[0]) is not None:
            self.problems.error(name.span, f"there is no room `{text}`", "for a range,", write=meant)
        elif has_map and len(text) == 1:
            self._named.add(text.swapcase())
            self.problems.unknown(name.span, f"the map has no `{text}`", text, known, "draw it, or remove this")
        elif not text.isdigit() and self.problems.errors < 20 and (meant := closest(text, known)):
            hint = f"did you mean `{written(meant)}`?"
            self.problems.error(name.span, f"there is no room `{text}`", hint, write=written(meant))
        else:
            self.problems.error(
                name.span, f"there is no room `{text}`", "to declare it,", add=[f"rooms {written(text)}"]
            )
        return NONE

    def drawn(self, character: str) -> Ints:
        """The open cells that are drawn with it."""
        drawn = self.drawn_with(character)
        return drawn[~self.layout.obstacles[drawn]]

    def refuse_clash(self, span: Span, where: Ints, taken: Mask, why: str) -> None:
        if len(both := where[taken[where]]):
            hint = "" if span.source and span.source.is_option else "choose another place for one of the two"
            self.problems.error(span, f"`{self.layout.name(both[0])}` is {why}", hint)

    def _obstructed(self, place: st.Place, named: Ints, role: str) -> None:
        kind = "room" if named[0] < self.rooms.count else "cell"
        what = f"{self.layout.name(named[0])} is an obstacle" if len(named) == 1 else f"these {kind}s are obstacles"
        self.problems.error(
            place.span, f"{what}, and an obstacle cannot be {role}", f"name an open {kind}, or remove the obstacle"
        )
