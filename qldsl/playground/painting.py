"""What a click on the picture does to the text: in a map's rows if they are there, and otherwise in statements."""

from collections.abc import Callable, Iterator

from qldsl.compiler.resolve.resolver import Resolved
from qldsl.embed.restating import Change, Restating, changed
from qldsl.lsp.document import Document
from qldsl.playground.tiles import Tiles
from qldsl.support.errors import UsageError
from qldsl.support.words import quoted, written
from qldsl.syntax import statements as st

_LINE = 60
"""A list of obstacles goes on in a new statement once it is this long."""


def painted(document: Document, tool: str, place: int) -> str:
    """The tools are `wall`, `floor`, `start` and `goal`. Raises UsageError rather than make the world wrong."""
    canvas = _Canvas(document, place)
    if tool == "wall":
        return document.text if canvas.is_wall else canvas.after(canvas.walled()).text
    if canvas.is_wall:
        canvas = _Canvas(canvas.after(canvas.opened()), place)
        if canvas.is_wall:
            raise UsageError(f"{canvas.name} is an obstacle through an area or another file, so change it there")
    elif tool == "floor":
        return canvas.after(canvas.redrawn(canvas.tiles.floor) if canvas.tiles else []).text
    return canvas.document.text if tool == "floor" else canvas.after(canvas.moved(tool)).text


def is_wall(document: Document, place: int) -> bool:
    return _Canvas(document, place).is_wall


class _Canvas:
    def __init__(self, document: Document, place: int) -> None:
        resolved = document.resolved
        if not (resolved and resolved.is_whole and 0 <= place < resolved.plan.layout.n_places):
            raise UsageError("mend the errors in the text before drawing")
        self.document, self.place, self.places = document, place, resolved.declared.places
        self.plan, self.statements = resolved.plan, resolved.declared.program.statements
        self.restating = Restating(document.source, self.statements)
        self.is_cell, self.is_wall = place >= self.places.rooms.count, bool(self.places.layout.obstacles[place])
        name = self.places.layout.name(place)
        self.name = name.replace(",", ", ") if self.is_cell else (quoted if name.lower() == "any" else written)(name)
        drawn, self.tiles = self.places.drawing.statement, None
        if self.is_cell and isinstance(drawn, st.Map) and drawn.offset is not None and drawn in document.statements:
            self.tiles = Tiles(self.places, drawn, drawn.offset, self._characters(st.Floor))

    def after(self, changes: list[Change]) -> Document:
        document = self.document.with_text(changed(self.document.text, changes))
        if not (document.resolved and document.resolved.is_whole):
            raise UsageError(f"that would make the world wrong{_first_error(document.resolved)}")
        return document

    def walled(self) -> list[Change]:
        if self.tiles:
            return self.redrawn(self.tiles.commonest({"#", *self._characters(st.Obstacle)}, "#"))
        stated = self.restating.own(st.Obstacle)
        if stated and (last := stated[-1].places[-1].span.end) - self.document.source.line_span(last)[0] < _LINE:
            return [(last, last, f", {self.name}")]
        earlier: list[st.Statement] = [*self.restating.own(st.Grid), *stated]
        return [self.restating.added(f"obstacle {self.name}", earlier[-1] if earlier else None)]

    def opened(self) -> list[Change]:
        changes = [change for each in self.restating.own(st.Obstacle) for change in self._without_place(each)]
        if self.tiles and self.tiles.at(self.place) in {"#", *self._characters(st.Obstacle)}:
            changes += self.redrawn(self.tiles.floor)
        return changes

    def moved(self, role: str) -> list[Change]:
        """The only start or goal is now here."""
        kind: type[st.Start | st.Goal] = st.Start if role == "start" else st.Goal
        stated = [each for each in self.statements if isinstance(each, kind)]
        if any(isinstance(each, st.Goal) and not each.places for each in stated):
            raise UsageError("this world's goal is no one place, so change it in the text")
        forms = [form for each in stated for form in each.places or []]
        character = _only_name(forms) if stated else role[0].upper()
        is_drawn = character in self.places.drawing.characters
        if self.tiles and (is_drawn or not stated) and character not in self._characters(st.Trap):
            left = [each for each in self.places.drawn_with(character).tolist() if each != self.place]
            return [*self.redrawn(character), *(self.tiles.drawn(each, self.tiles.floor) for each in left)]
        restate: Callable[[str], list[Change]] = getattr(self.restating, role)
        return restate(self.name)

    def redrawn(self, character: str) -> list[Change]:
        assert self.tiles
        old = self.tiles.at(self.place)
        if old != character and old not in ".# " and self.tiles.is_last(self.place):
            raise UsageError(f"{self.name} is the map's only `{old}`; move that first, or change the text")
        return [self.tiles.drawn(self.place, character)]

    def _characters(self, kind: type[st.Floor | st.Obstacle | st.Trap]) -> set[str]:
        forms = (form for each in self.statements if isinstance(each, kind) for form in each.places or [])
        return {form.text for form in forms if isinstance(form, st.Name)}

    def _without_place(self, statement: st.Obstacle) -> Iterator[Change]:
        text, forms = self.document.text, statement.places
        rests = {
            index: self._around(form)
            for index, form in enumerate(forms)
            if isinstance(form, st.Cells) and self.place in self.places.resolve([form], skip=False)
        }
        kept = [index for index in range(len(forms)) if rests.get(index, True)]
        if not kept:
            yield self.restating.removed(statement)
            return
        for index, rest in rests.items():
            start, end, _ = forms[index].span
            if not rest and index < kept[-1]:
                gap = text[end : forms[index + 1].span.start]
                if "#" in gap and not index:  # a statement cannot break after its keyword
                    yield statement.span.start, statement.span.start, gap[gap.index("#") :].rstrip() + "\n"
                end += gap.index("#") if "#" in gap and index else len(gap)
            elif not rest:
                gap = text[forms[index - 1].span.end : start]
                start, rest = start - len(gap), [gap.replace(",", "", 1).rstrip()] * ("#" in gap)
            yield start, end, ", ".join(rest)

    def _around(self, cells: st.Cells) -> list[str]:
        """A rectangle less this cell, as up to four. Its outer ends stay as they were written."""
        grid, (row, column) = self.places.layout.grid, self.places.layout.row_and_column(self.place)
        x, y = grid.x(column), grid.y(row)
        whole = "..".join(end.span.text for end in cells.x if end)
        return [
            *(f"({whole}, {part})" for part in self._beside(cells.y, y)),
            *(f"({part}, {y})" for part in self._beside(cells.x, x)),
        ]

    def _beside(self, extent: st.Extent, at: int) -> Iterator[str]:
        first, last = extent.first, extent.last or extent.first
        low, high = map(self.places.numbers.value, (first, last))
        if low != at:
            yield first.span.text if low == at - 1 else f"{first.span.text}..{at - 1}"
        if high != at:
            yield last.span.text if high == at + 1 else f"{at + 1}..{last.span.text}"


def _only_name(forms: st.Places) -> str:
    return forms[0].text if len(forms) == 1 and isinstance(forms[0], st.Name) else ""


def _first_error(resolved: Resolved | None) -> str:
    found = resolved.declared.program.problems.diagnostics if resolved else []
    return next((f": {each.message}" for each in found if each.severity == "error"), "")
