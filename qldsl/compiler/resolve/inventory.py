"""Declares items and variables."""

import re

import numpy as np

from qldsl.compiler.resolve.numbers import Numbers, words_in
from qldsl.compiler.resolve.places import Places
from qldsl.compiler.resolve.program import Program
from qldsl.compiler.resolve.symbols import PLACES
from qldsl.model.layers import Item, Layers, Variable
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import written
from qldsl.syntax import statements as st

TIME = "time"
_FEWER_VALUES = "use fewer variables, or fewer values"
_SPACED_RANGE = re.compile(r"(-?[0-9]+)(?:\s+-\s*|\s*-\s+|(?<=-[0-9])-)(\w+)")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")


class Inventory:
    def __init__(self, program: Program, numbers: Numbers, places: Places) -> None:
        self.program, self.problems, self.numbers, self.places = program, program.problems, numbers, places
        self.layers = Layers()
        self.items: dict[str, int] = {}
        """The bits that each name asks for."""
        self.item_statements: list[st.Item] = []
        """For each bit."""
        self.variables: dict[str, int] = {}
        self.values: list[dict[str, int]] = []
        """Empty for a variable whose values are unknown."""
        self.codes: dict[str, float] = {}
        """For the values of every variable that is no number."""
        self._indices: dict[int, dict[float, int]] = {}
        self._open_places = int(np.count_nonzero(~places.layout.obstacles))
        sources = (form for action in program.all(st.Action) for form in action.places or ())
        self._stand_for_places = {form.text for form in sources if isinstance(form, st.Name)}
        for item in program.all(st.Item):
            self._declare_item(item)
        self._refuse_vast_ranges()
        for variable in program.all(st.Variable):
            self._declare_variable(variable)
        self.horizon = self._declare_time()
        started: dict[int, list[int]] = {}
        for start in program.all(st.StartValues):
            if (index := self.variable(start.name)) is not None:
                started.setdefault(index, []).extend(self.chosen(index, start.values))
        for index, chosen in started.items():
            self.layers.variables[index].starts[:] = dict.fromkeys(chosen or [0])

    def check_size(self, span: Span, layers: int, hint: str) -> None:
        if (states := self._open_places * layers) > limits.STATES:
            parts = "" if self.places.layout.is_placeless else f" ({self._open_places:,} places × {_vast(layers)})"
            self.problems.too_large(span, f"this makes {_vast(states)} states{parts}", limits.STATES, hint)
        spend(prices.STATE * states)

    def item(self, name: st.Name) -> int | None:
        """`coin2` is the second `coin`, so only its stem is that item's name."""
        if (bits := self.items.get(name.text)) is not None:
            stem = self.item_statements[bits.bit_length() - 1].name.text if bits else name.text
            span = name.span._replace(end=name.span.end - (len(name.text) - len(stem)) * name.bare)
            self.program.symbols.refer(st.Name(stem, span), "item")
        return bits

    def may_be_item(self, text: str) -> bool:
        """Whether a line that is wrong might have declared it."""
        return self.program.may_declare(text, "item") or self.items.get(text.rstrip("0123456789")) == 0

    def variable(self, name: st.Name) -> int | None:
        text = name.text
        self.program.symbols.refer(name, "variable")
        if (
            text in self.variables
            or self.program.may_declare(text, "var")
            or (text == TIME and self.program.lacks("horizon"))
        ):
            return self.variables.get(text)
        if text in self.items:
            hint = f"an item is picked up by landing on it, and tested by `needs {written(text)}`"
            self.problems.error(name.span, f"`{text}` is an item, not a variable", hint)
        else:
            hint = f"declare it, as in `var {written(text)} = off, on`"
            self.problems.unknown(name.span, f"there is no variable `{text}`", text, self.variables, hint)
        return None

    def value(self, variable: int, name: st.Name) -> int | None:
        values, own = self.values[variable], self.layers.variables[variable]
        if values and name.text not in values:
            message = f"`{own.name}` has no value `{name.text}`"
            known = () if own.is_number else values
            if own.is_number and (meant := self.numbers.as_range(name.span.text)):
                self.problems.error(name.span, message, "for a range,", write=meant)
            else:
                self.problems.unknown(name.span, message, name.text, known, self.described(variable))
        self._refer(own.name, name)
        return values.get(name.text)

    def chosen(self, variable: int, values: list[st.Expression | st.Range]) -> list[int]:
        """The values that constants stand for. A value of the variable wins over a parameter."""
        found = []
        for name in self.numbers.names(values, -np.inf):
            words = words_in(name) if name.bare and name.text not in self.values[variable] else None
            if words is not None and all(word in self.numbers.params for word in words) and (words or "-" in name.text):
                found += self.chosen(variable, [st.Expression(["+", name], name.span)])
            elif (index := self.value(variable, name)) is not None:
                found.append(index)
            elif not name.bare:  # one speaks for the rest of its range
                break
        return found

    def index_of(self, variable: int, code: float) -> int | None:
        """That of the value for which a formula has this number. Arithmetic may have missed it by rounding."""
        if variable not in self._indices:
            codes = self.layers.variables[variable].codes.tolist()
            self._indices[variable] = dict(zip(codes, range(len(codes))))
        return self._indices[variable].get(round(code)) if abs(code - round(code)) <= 1e-9 else None

    def described(self, variable: int) -> str:
        own = self.layers.variables[variable]
        if len(own.values) == 1 and (meant := self.numbers.as_range(own.values[0])):
            return f"`{own.values[0]}` is one name; for a range, write `var {written(own.name)} = {meant}`"
        return f"its values are {own.listed()}"

    def _refer(self, variable: str, value: st.Name) -> None:
        """In `action … at VARIABLE`, a value that names a place is a mention of that place."""
        if variable in self._stand_for_places:
            self.program.symbols.refer(value, *PLACES)
        self.program.symbols.refer(value, "value", owner=variable)

    def _declare_item(self, statement: st.Item) -> None:
        name = statement.name.text
        self.program.is_well_formed(statement.name)
        self.program.symbols.declare("item", statement.name, statement)
        where = np.sort(self.places.resolve(statement.places, "an item's place"))
        first = len(self.layers.items)
        self.check_size(statement.span, 1 << (first + len(where)), "each item doubles the states: use fewer")
        names = [name] if len(where) == 1 else [f"{name}{n + 1}" for n in range(len(where))]
        bits = {each: 1 << bit for bit, each in enumerate(names, first)}
        bits[name] = sum(bits.values())
        if twice := next((each for each in bits if each in self.items), None):
            hint = "list all its places in one `item`, or rename one"
            self.problems.error(statement.name.span, f"the item `{twice}` is declared twice", hint)
        self.items |= bits
        self.layers.items += map(Item, names, where.tolist())
        self.item_statements += [statement] * len(where)

    def _refuse_vast_ranges(self) -> None:
        """Before any is spelt out."""
        layers = self.layers.per_goal
        for statement in self.program.all(st.Variable):
            ranges = [each for each in statement.values if isinstance(each, st.Range)]
            count = sum(len(self.numbers.counted(each, -np.inf)) for each in ranges)
            layers *= count if 0 < count <= limits.LISTED_NAMES else 1
            if count and self._open_places * layers > limits.STATES:
                self.check_size(statement.span, layers, _FEWER_VALUES)

    def _declare_variable(self, statement: st.Variable) -> None:
        name, symbols = statement.name, self.program.symbols
        if name.text in self.variables:
            message = f"`{name.text}` is declared twice as a variable"
            self.problems.error(name.span, message, "remove or rename one of them")
            return
        self.places.claim(name, "a variable")
        symbols.declare("variable", name, statement)
        errors = self.problems.errors
        values, is_number = self._values(statement.values)
        for word in (each.word for each in statement.values if isinstance(each, st.Expression) and each.word):
            if name.text in self._stand_for_places and symbols.find(word.text, *PLACES):
                symbols.refer(word, *PLACES)
            elif not is_number:
                symbols.declare("value", word, statement, name.text)
            if len(values) == 1 and (meant := self.numbers.as_range(word.text)):
                message = f"`{word.text}` is one name, so `{name.text}` has one value"
                self.problems.warning(word.span, message, "for a range,", write=meant)
        if len(statement.values) == 1 and (ends := _SPACED_RANGE.fullmatch(statement.values[0].span.text)):
            message = f"this is a subtraction, so `{name.text}` has one value"
            self.problems.warning(statement.values[0].span, message, "for a range,", write="..".join(ends.groups()))
        self._add(name.text, values, is_number, statement.span, is_known=self.problems.errors == errors)

    def _values(self, given: list[st.Expression | st.Range]) -> tuple[list[str], bool]:
        """Each once, and whether they are all numbers."""
        if len(given) == 1 and isinstance(given[0], st.Range):  # which may be a million long
            values = list(map(str, self.numbers.listed(given[0], -np.inf)))
            return values, all(map(_WHOLE_NUMBER.fullmatch, values[:1] + values[-1:]))
        seen: dict[str, None] = {}
        for value in self.numbers.names(given, -np.inf):
            self.program.is_well_formed(value)
            if value.text in seen:
                self.problems.error(value.span, f"the value `{value.text}` is listed twice", "remove one of them")
            seen[value.text] = None
        return list(seen), all(map(_WHOLE_NUMBER.fullmatch, seen))

    def _declare_time(self) -> int | None:
        statement = self.program.only(self.program.all(st.Horizon), "`horizon`")
        if statement is None:
            return None
        horizon = self.numbers.whole(statement.number, "a horizon", 1)
        if TIME in self.variables:
            message = f"`horizon` adds the variable `{TIME}`, and this world has one"
            self.problems.error(statement.span, message, "rename that one")
            return None
        if horizon and horizon >= limits.LISTED_NAMES:
            self.problems.too_large(
                statement.span, f"`{TIME}` would have {_vast(horizon + 1)} values", limits.LISTED_NAMES
            )
        spend(prices.ROOM * (horizon or 0))
        self._add(TIME, list(map(str, range((horizon or 0) + 1))), True, statement.span, is_known=bool(horizon))
        return horizon

    def _add(self, name: str, values: list[str], is_number: bool, span: Span, is_known: bool) -> None:
        values = values or ["0"]
        codes = values if is_number else [self.codes.setdefault(value, float(len(self.codes))) for value in values]
        self.variables[name] = len(self.values)
        self.values.append(dict(zip(values, range(len(values)))) if is_known else {})
        self.layers.variables.append(Variable(name, values, [0], np.array(codes, float), is_number))
        self.check_size(span, self.layers.per_goal, _FEWER_VALUES)


def _vast(count: int) -> str:
    return f"{count:,}" if count < 10**24 else f"over 2^{count.bit_length() - 1:,}"
