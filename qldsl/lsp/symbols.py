"""What a world declares, and where each name is used. It needs only statements, so a wrong file has them too."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from qldsl.model.layout import MOVES, PLAIN_INTEGER
from qldsl.source.diagnostics import Span
from qldsl.support.words import normal
from qldsl.syntax import statements as st

Kind = Literal["room", "area", "map character", "variable", "value", "item", "parameter", "action", "learner"]
PLACES: tuple[Kind, ...] = ("room", "area", "map character")

WORD = re.compile(
    r'["“”„](?:\\.|[^"“”\\\n])*["“”]|(?:\w|[^\x00-\u02ff\u2000-\u20cf\u2100-\u2bff\u3000\ufeff]|(?<=\w)-(?=\w))+'
)
"""A name or keyword, in text that may not parse."""

_DECLARES: dict[str, Kind] = {"rooms": "room", "area": "area", "var": "variable", "item": "item", "param": "parameter"}
_LISTED = 200


@dataclass(eq=False)
class Symbol:
    kind: Kind
    name: str
    declaration: Span
    statement: st.Statement
    mentions: list[Span] = field(default_factory=list)
    """Wherever the name is written, less the cells of a map."""
    owner: "Symbol | None" = None
    """A value's variable."""


class Mention(NamedTuple):
    span: Span
    symbol: Symbol


class Symbols:
    """`characters` are those of the map, which may stand in another file."""

    def __init__(self, statements: Sequence[st.Statement], characters: frozenset[str]) -> None:
        self.statements = statements
        self.mentions: list[Mention] = []
        self.ranges: list[tuple[range, st.Range, st.Statement]] = []
        """Every range of places, with its statement."""
        self._table: dict[tuple[Kind, str, str], Symbol] = {}
        self._stand_for_places = {
            p.text for s in statements if isinstance(s, st.Action) for p in s.places if isinstance(p, st.Name)
        }
        for statement in statements:
            self._declare_names(statement, characters)
        for statement in statements:
            self._declare_labels(statement)
        for statement in statements:
            self._visit(statement, statement)

    def at(self, offset: int) -> Mention | None:
        """The name that the cursor is in, or just after."""
        return next((each for each in self.mentions if each.span[0] <= offset <= each.span[1]), None)

    def find(self, name: str, *kinds: Kind) -> Symbol | None:
        found = next((self._table[key] for kind in kinds if (key := (kind, "", name)) in self._table), None)
        if found is None and "room" in kinds and PLAIN_INTEGER.fullmatch(name):
            for numbers, label, statement in self._declared_ranges:
                if int(name) in numbers:
                    return self._table.setdefault(("room", "", name), Symbol("room", name, label.span, statement))
        return found

    def of_kind(self, *kinds: Kind) -> list[Symbol]:
        """Of a long range of rooms, only the first, and those that are named somewhere."""
        if "room" in kinds:
            for numbers, _, _ in self._declared_ranges[:_LISTED]:
                for number in numbers[:_LISTED]:
                    self.find(str(number), "room")
        return [symbol for symbol in list(self._table.values()) if symbol.kind in kinds]

    def values(self, variable: str) -> list[str]:
        declared = self.find(variable, "variable")
        labels = declared.statement.labels if declared and isinstance(declared.statement, st.Variable) else []
        return [name for label in labels for name in _spelt_out(label)]

    @cached_property
    def _declared_ranges(self) -> list[tuple[range, st.Range, st.Statement]]:
        rooms = (s for s in self.statements if isinstance(s, st.Rooms))
        return [(_numbers(label), label, s) for s in rooms for label in s.labels if isinstance(label, st.Range)]

    def _declare(self, kind: Kind, name: st.Name, statement: st.Statement, owner: Symbol | None = None) -> None:
        key = kind, owner.name if owner else "", name.text
        self._mention(name.span, self._table.setdefault(key, Symbol(kind, name.text, name.span, statement, [], owner)))

    def _mention(self, span: Span, symbol: Symbol | None) -> None:
        if symbol:
            symbol.mentions.append(span)
            self.mentions.append(Mention(span, symbol))

    def _declare_names(self, statement: st.Statement, characters: frozenset[str]) -> None:
        match statement:
            case st.Rooms():
                for label in statement.labels:
                    if isinstance(label, st.Name):
                        self._declare("room", label, statement)
            case st.Map() | st.MapFile():
                for character in sorted(characters):
                    first = next(drawn(statement, character), statement.span)
                    symbol = Symbol("map character", character, first, statement)
                    self._table.setdefault((symbol.kind, "", character), symbol)
            case st.Area():
                self._declare("area", statement.name, statement)
            case st.Variable():
                self._declare("variable", statement.name, statement)
            case st.Item():
                self._declare("item", statement.name, statement)
            case st.Param():
                self._declare("parameter", statement.name, statement)
            case st.Learn() if statement.name:
                self._declare("learner", statement.name, statement)
            case st.Broken() if statement.keyword in _DECLARES:
                # A half-typed declaration still declares, or its names would vanish at each keystroke.
                names = list(_words(statement))[1:]
                for name in names if statement.keyword == "rooms" else names[:1]:
                    self._declare(_DECLARES[statement.keyword], name, statement)

    def _declare_labels(self, statement: st.Statement) -> None:
        """Values and actions, whose names may be those of places."""
        if not isinstance(statement, st.Variable | st.Action):
            return
        for label in statement.labels:
            if isinstance(statement, st.Variable):
                if isinstance(label, st.Range):
                    if statement.name.text in self._stand_for_places:
                        self.ranges.append((_numbers(label), label, statement))
                elif place := self._place_of_value(statement.name, label):
                    self._mention(label.span, place)
                else:
                    self._declare("value", label, statement, self.find(statement.name.text, "variable"))
            elif isinstance(label, st.Name):
                if room := self.find(label.text, "room"):  # it replaces the door of that name
                    self._mention(label.span, room)
                else:
                    self._declare("action", label, statement)

    def _place_of_value(self, variable: st.Name, value: st.Name) -> Symbol | None:
        return self.find(value.text, *PLACES) if variable.text in self._stand_for_places else None

    def _visit(self, node: object, statement: st.Statement) -> None:
        """Record the names that are used here. A name is a place's, unless it stands where none can."""
        inner: object = ()
        match node:
            case st.Name():
                self._mention(node.span, self.find(node.text, *PLACES, "variable"))
            case st.Number():
                for name in st.names_in(node.terms):
                    self._mention(name.span, self.find(name.text, "parameter"))
            case st.Range():
                self.ranges.append((_numbers(node), node, statement))
                inner = node.first, node.last
            case st.Condition(name, None):
                self._use_item(name)
            case st.Condition(name, st.Name() as value):
                self._use_values(name, [value])
            case st.StartValues():
                self._use_values(node.name, node.labels)
            case st.ExpectBest():
                for action in node.actions:
                    self._use_action(action, statement)
                inner = node.place, node.goal
            case st.Rooms():
                inner = [label for label in node.labels if isinstance(label, st.Range)]
            case st.Title() | st.Map() | st.MapFile() | st.Variable() | st.Broken():
                pass
            case st.Learn():
                inner = [setting.value for setting in node.settings]
            case (
                st.Param() | st.Area() | st.Item() | st.Action() | st.Origin()
                | st.Moves() | st.Wall() | st.Block() | st.Wind()
            ):  # fmt: skip
                inner = node[1:]  # the first field is what it declares, or a direction
            case tuple() | list():
                inner = node
        for child in inner if isinstance(inner, tuple | list) else ():
            self._visit(child, statement)

    def _use_item(self, name: st.Name) -> None:
        if symbol := self.find(name.text, "item", "variable"):
            self._mention(name.span, symbol)
            return
        # `coin2` is the second `coin`, so only its stem is that item's name.
        for digits in range(1, min(len(name.text) - len(name.text.rstrip("0123456789")), 2) + 1):
            if symbol := self.find(name.text[:-digits], "item"):
                self._mention((name.span[0], name.span[1] - digits * name.bare), symbol)
                return

    def _use_values(self, variable: st.Name, values: Sequence[st.Label]) -> None:
        self._mention(variable.span, self.find(variable.text, "variable"))
        for value in values:
            if isinstance(value, st.Name):
                own = self._table.get(("value", variable.text, value.text))
                self._mention(value.span, own or self._place_of_value(variable, value))

    def _use_action(self, form: st.Place, statement: st.Statement) -> None:
        if isinstance(form, st.Name) and (action := self.find(form.text, "action")):
            self._mention(form.span, action)
        elif not (isinstance(form, st.Name) and form.text in MOVES and not self.find(form.text, "room")):
            self._visit(form, statement)


def drawn(statement: st.Statement, character: str) -> Iterator[Span]:
    """The cells of a map in this file that are drawn with a character."""
    if isinstance(statement, st.Map) and statement.offset is not None:
        for found in re.finditer(re.escape(character), "\n".join(statement.rows)):
            yield statement.offset + found.start(), statement.offset + found.end()


def unquoted(word: str) -> str:
    return normal(re.sub(r'\\(["\\])', r"\1", word[1:-1]) if word[0] in '"“”„' else word)


def _words(broken: st.Broken) -> Iterator[st.Name]:
    for found in WORD.finditer(re.sub("#.*", lambda comment: " " * len(comment[0]), broken.text)):
        yield st.Name(unquoted(found[0]), (broken.span[0] + found.start(), broken.span[0] + found.end()))


def _numbers(label: st.Range) -> range:
    first, last = label.first.text, label.last.text
    return (
        range(int(first), int(last) + 1)
        if PLAIN_INTEGER.fullmatch(first) and PLAIN_INTEGER.fullmatch(last)
        else range(0)
    )


def _spelt_out(label: st.Label) -> list[str]:
    return [label.text] if isinstance(label, st.Name) else [str(number) for number in _numbers(label)[:_LISTED]]
