"""Items and variables, and the conditions that `needs` and `sets` put on them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qldsl.compiler.resolve.places import Places
from qldsl.model.layers import Item, Layers, Variable
from qldsl.model.rows import Ints, Mask
from qldsl.source.diagnostics import Span
from qldsl.support import limits
from qldsl.support.budget import spend
from qldsl.support.words import listed, written
from qldsl.syntax import statements as st

Assignments = tuple[tuple[int, int], ...]
"""Variables and their values, by number."""


class Needs(NamedTuple):
    items: int = 0
    values: Assignments = ()

    def holds(self, layers: Layers, layer: Ints) -> Mask:
        met = layer & self.items == self.items
        for variable, value in self.values:
            met &= layers.value(layer, variable) == value
        return met


ALWAYS = Needs()


class Inventory:
    def __init__(self, places: Places) -> None:
        self.places = places
        self.scope = places.scope
        self.problems = places.problems
        self.layers = Layers()
        self.item_rewards: list[float] = []
        self.item_spans: list[Span] = []
        self._bits: dict[str, int] = {}
        self._variables: dict[str, int] = {}
        self._values: list[dict[str, int]] = []
        self._open_places = int(np.count_nonzero(~places.layout.obstacles))
        for item in self.scope.all(st.Item):
            self._declare_item(item)
        for variable in self.scope.all(st.Variable):
            self._declare_variable(variable)
        started: dict[int, list[int]] = {}
        for start in self.scope.all(st.StartValues):
            if (index := self._variable(start.name)) is not None:
                values = (self._value(index, name) for name in self.scope.names(start.labels))
                started.setdefault(index, []).extend(value for value in values if value is not None)
        for index, chosen in started.items():
            self.layers.variables[index].starts[:] = dict.fromkeys(chosen or [0])

    def check_size(self, span: Span, layers: int, hint: str) -> None:
        if (states := self._open_places * layers) > limits.STATES:
            size = f"this makes {_vast(states)} states ({self._open_places:,} places × {_vast(layers)})"
            self.scope.too_large(span, size, limits.STATES, hint)
        spend(10 * states)

    def variable(self, name: str) -> int | None:
        return self._variables.get(name)

    def needs(self, conditions: Iterable[st.Condition]) -> Needs:
        items = 0
        values: list[tuple[int, int]] = []
        for name, value in conditions:
            if value is not None:
                values += self._assignment(name, value)
            elif name.text in self._bits:
                items |= self._bits[name.text]
            elif name.text in self._variables:
                self._lacks_value(name)
            elif not self.scope.broken_mentions(name.text, "item") and not self._may_be_numbered(name.text):
                hint = f"declare it, as in `item {written(name.text)} at PLACE`"
                self.problems.unknown(name.span, f"there is no item `{name.text}`", name.text, self._bits, hint)
        return Needs(items, tuple(sorted(values)))

    def sets(self, conditions: Iterable[st.Condition]) -> Assignments:
        values: dict[int, int] = {}
        for name, value in conditions:
            if value is not None:
                for variable, chosen in self._assignment(name, value):
                    if values.setdefault(variable, chosen) != chosen:
                        self.problems.error(name.span, f"`{name.text}` is set to two values", "keep one of them")
            elif self._variable(name) is not None:
                self._lacks_value(name)
        return tuple(values.items())

    def _declare_item(self, statement: st.Item) -> None:
        name = statement.name.text
        self.scope.is_well_formed(statement.name)
        where = np.sort(self.places.resolve(statement.places, "an item's place"))
        reward = self.places.numbers.stated(self.scope.clauses(statement.clauses, "an item", "reward"))
        first = len(self.layers.items)
        self.check_size(statement.span, 1 << (first + len(where)), "each item doubles the states: use fewer")
        names = [name] if len(where) == 1 else [f"{name}{n + 1}" for n in range(len(where))]
        bits = {each: 1 << bit for bit, each in enumerate(names, first)}
        bits[name] = sum(bits.values())
        if twice := next((each for each in bits if each in self._bits), None):
            hint = "list all its places in one `item`, or rename one"
            self.problems.error(statement.name.span, f"the item `{twice}` is declared twice", hint)
        self._bits |= bits
        self.layers.items += map(Item, names, where.tolist())
        self.item_rewards += [reward] * len(where)
        self.item_spans += [statement.span] * len(where)

    def _declare_variable(self, statement: st.Variable) -> None:
        name = statement.name
        if name.text in self._variables:
            self.problems.error(
                name.span, f"`{name.text}` is declared twice as a variable", "remove or rename one of them"
            )
            return
        self.places.claim(name, "a variable")
        values: dict[str, int] = {}
        for value in self.scope.names(statement.labels):
            self.scope.is_well_formed(value)
            if value.text in values:
                self.problems.error(value.span, f"the value `{value.text}` is listed twice", "remove one of them")
            values.setdefault(value.text, len(values))
        self._variables[name.text] = len(self._values)
        self._values.append(values)
        self.layers.variables.append(Variable(name.text, list(values) or [""], [0]))
        self.check_size(statement.span, self.layers.per_goal, "use fewer variables, or fewer values")

    def _may_be_numbered(self, name: str) -> bool:
        """Whether this may be `coin2` of an item whose places were wrong."""
        return self.places.failed and name.rstrip("0123456789") in self._bits

    def _assignment(self, name: st.Name, value: st.Name) -> Assignments:
        variable = self._variable(name)
        chosen = None if variable is None else self._value(variable, value)
        return () if variable is None or chosen is None else ((variable, chosen),)

    def _variable(self, name: st.Name) -> int | None:
        text = name.text
        if text in self._variables or self.scope.broken_mentions(text, "var"):
            return self._variables.get(text)
        if text in self._bits:
            hint = f"an item is picked up by landing on it, and tested by `needs {written(text)}`"
            self.problems.error(name.span, f"`{text}` is an item, not a variable", hint)
        else:
            hint = f"declare it, as in `var {written(text)} = off, on`"
            self.problems.unknown(name.span, f"there is no variable `{text}`", text, self._variables, hint)
        return None

    def _value(self, variable: int, name: st.Name) -> int | None:
        values = self._values[variable]
        if values and name.text not in values:
            message = f"`{self.layers.variables[variable].name}` has no value `{name.text}`"
            self.problems.unknown(name.span, message, name.text, values, f"its values are {listed(list(values))}")
        return values.get(name.text)

    def _lacks_value(self, name: st.Name) -> None:
        last = self.layers.variables[self._variables[name.text]].values[-1]
        message = f"`{name.text}` is a variable, so say which value"
        self.problems.error(name.span, message, write=f"{written(name.text)} = {written(last)}")


def _vast(count: int) -> str:
    return f"{count:,}" if count < 10**24 else f"over 2^{count.bit_length() - 1:,}"
