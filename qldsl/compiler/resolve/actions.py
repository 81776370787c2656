"""The names of actions, and their numbers: the moves, then a door to each place, then the others."""

from itertools import chain

from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.symbols import PLACES
from qldsl.model.layout import MOVES
from qldsl.model.model import FIRST_DOOR
from qldsl.support.words import listed
from qldsl.syntax import statements as st

EXIT = "exit"


def member_name(family: str, indices: tuple[int, ...]) -> str:
    return f"{family}({','.join(map(str, indices))})"


class ActionNames:
    def __init__(self, declared: Declared) -> None:
        self.program, self.numbers, self.places, _ = declared
        self.layout = self.places.layout
        self.named: dict[str, int] = {}
        self.declared: set[str] = set()
        self.members: dict[int, tuple[int, tuple[int, ...]]] = {}
        self._widths: dict[str, set[int]] = {}
        """How many indices each family has."""

    def declare(self, label: st.Label | st.Member | st.Family, statement: st.Action) -> list[int]:
        """An action named like a move or a door takes its number, and so replaces it."""
        if isinstance(label, st.Member | st.Family):
            self.program.is_well_formed(label.name)
            self.program.symbols.declare("action", label.name, statement)
            self.declared.add(label.name.text)
            self._widths.setdefault(label.name.text, set()).add(len(label.indices))
            if isinstance(label, st.Family):
                return [self.number(label.name.text)]
            return [] if self._lacks_range(label) else self._member(label)
        numbers = []
        for name in self.numbers.names([label]):
            self.program.is_well_formed(name)
            self.declared.add(name.text)
            place = self.layout.find(name.text)
            if place is not None and self.layout.name(place) == name.text:
                self.program.symbols.refer(name, "room")
                numbers.append(FIRST_DOOR + place)
                continue
            if name is label:
                self.program.symbols.declare("action", name, statement)
            numbers.append(MOVES.index(name.text) if name.text in MOVES else self.number(name.text))
        return numbers

    def declare_exit(self) -> None:
        self.declared.add(EXIT)
        self.number(EXIT)

    def number(self, name: str) -> int:
        return self.named.setdefault(name, FIRST_DOOR + self.layout.n_places + len(self.named))

    def find(self, form: st.Place | st.Member) -> list[int]:
        """The moves, doors and actions that a form names."""
        if isinstance(form, st.Cells):
            return (self.places.resolve([form]) + FIRST_DOOR).tolist()
        if isinstance(form, st.Member):
            family = form.name
            if len(form.indices) in self._widths.get(family.text, ()):
                self.program.symbols.refer(family, "action")
                return self._member(form)
            if not self.program.may_declare(family.text, "action"):
                message = f"there is no family of actions `{family.text}` with {len(form.indices)} in its brackets"
                others = self._widths.keys() - {family.text}
                hint = f"declare it, as in `action {family.text}(k in 1..5) -> here`"
                self.program.problems.unknown(family.span, message, family.text, others, hint)
            return []
        return [number for name in self.numbers.names([form]) for number in self._find(name)]

    def _find(self, name: st.Name) -> list[int]:
        text, program = name.text, self.program
        program.symbols.refer(name, "action", *PLACES)
        numbers = [self.named[text]] if text in self.named else []
        place = self.layout.find(text)
        doors = self.places.named(text) if place is None or self.layout.name(place) != text else [place]
        if doors is not None and (not numbers or self.layout.rooms.find(text) is not None):
            numbers += [FIRST_DOOR + int(door) for door in doors]
        if (move := text if numbers else text.lower()) in MOVES:
            numbers.append(MOVES.index(move))
        if not (numbers or program.may_declare(text, "action", "rooms", "goal", "trap")):
            known = list(chain(MOVES if self.layout.n_cells else (), self.named))
            hint = f"the actions are {listed(known, most=12)}" if known else "a door is named after its destination"
            program.problems.unknown(
                name.span, f"there is no action `{text}`", text, chain(known, self.layout.rooms), hint
            )
        return numbers

    def _lacks_range(self, member: st.Member) -> bool:
        """Reports `action bet(k)`, unless `k` is a parameter."""
        texts = [index.span.text for index in member.indices]
        are_words = all(text.isidentifier() and text not in self.numbers.params for text in texts)
        if lacks_range := are_words and not self.program.lacks("param"):
            span, ranges = member.indices[0].span.to(member.indices[-1].span), [f"{text} in 1..9" for text in texts]
            self.program.problems.error(span, "each index of a family needs a range", write=", ".join(ranges))
        return lacks_range

    def _member(self, member: st.Member) -> list[int]:
        indices = tuple(self.numbers.whole(index, "an action's index") for index in member.indices)
        if len(known := tuple(index for index in indices if index is not None)) < len(indices):
            return []
        family, number = self.number(member.name.text), self.number(member_name(member.name.text, known))
        self.members[number] = family, known
        return [number]
