"""What a world declares, and where each name is used. The resolver records it, and an editor looks it up."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from qldsl.model.layout import PLAIN_INTEGER
from qldsl.source.diagnostics import Span
from qldsl.syntax import statements as st

Kind = Literal[
    "room", "area", "map character", "variable", "value", "item", "parameter", "local", "action", "policy", "learner"
]
PLACES: tuple[Kind, ...] = ("room", "area", "map character")


@dataclass(eq=False)
class Symbol:
    kind: Kind
    name: str
    declaration: Span
    statement: st.Statement
    owner: object = None
    """A value's variable, by name, or what tells one local from its namesakes."""
    mentions: list[Span] = field(default_factory=list)
    """Wherever the name is written, less the cells of a map."""


class Mention(NamedTuple):
    span: Span
    symbol: Symbol


class Symbols:
    """It records nothing unless `is_wanted`, since that costs a large world time."""

    def __init__(self, is_wanted: bool = True) -> None:
        self.is_wanted = is_wanted
        self.table: dict[tuple[Kind, object, str], Symbol] = {}
        self.ranges: list[tuple[range, Span, st.Statement | None]] = []
        """Every range of places, with its statement if that declares them."""
        self._mentions: dict[Span, Symbol] = {}

    @property
    def mentions(self) -> list[Mention]:
        return sorted(map(Mention._make, self._mentions.items()), key=lambda each: each.span[:2])

    def declare(self, kind: Kind, name: st.Name, statement: st.Statement, owner: object = None) -> None:
        if self.is_wanted:
            self.table.setdefault((kind, owner, name.text), Symbol(kind, name.text, name.span, statement, owner))
            if kind != "map character":
                self.refer(name, kind, owner=owner)

    def refer(self, name: st.Name, *kinds: Kind, owner: object = None) -> None:
        if self.is_wanted and name.span not in self._mentions and (symbol := self.find(name.text, *kinds, owner=owner)):
            self._mentions[name.span] = symbol
            symbol.mentions.append(name.span)

    def cover(self, numbers: range, span: Span, declares: st.Statement | None = None) -> None:
        if self.is_wanted:
            self.ranges.append((numbers, span, declares))

    def find(self, name: str, *kinds: Kind, owner: object = None) -> Symbol | None:
        found = next((self.table[key] for kind in kinds if (key := (kind, owner, name)) in self.table), None)
        if found is None and "room" in kinds and PLAIN_INTEGER.fullmatch(name):
            for numbers, span, statement in self.ranges:
                if statement and int(name) in numbers:
                    return self.table.setdefault(("room", None, name), Symbol("room", name, span, statement))
        return found
