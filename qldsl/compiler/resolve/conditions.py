"""Expressions that read the state: conditions, values and rewards."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from qldsl.compiler.formulas import UNKNOWN, Formula, Read, constant
from qldsl.compiler.plan import ALWAYS, Needs
from qldsl.compiler.resolve.expressions import CONDITION, NAME, NUMBER, WRONG, Binder, Typed
from qldsl.compiler.resolve.inventory import TIME, Inventory
from qldsl.compiler.resolve.numbers import Numbers, words_in
from qldsl.compiler.resolve.places import Places
from qldsl.compiler.resolve.program import Program
from qldsl.support import limits
from qldsl.support.words import written
from qldsl.syntax import statements as st
from qldsl.syntax.expressions import Node, Tree


class Local(NamedTuple):
    """What a `let` or a family's index declares."""

    value: Typed
    declaration: st.Name


Locals = Mapping[str, Local]
NO_LOCALS: Locals = {}


class Declared(NamedTuple):
    """Every name of a world. All that is resolved later takes this."""

    program: Program
    numbers: Numbers
    places: Places
    inventory: Inventory

    def is_constant(self, number: st.Expression, own: Locals = NO_LOCALS) -> bool:
        """Whether it is arithmetic on parameters alone. That reading wins over any other."""
        if number.literal is not None:
            return True
        calls = (term for term in number.terms if isinstance(term, st.Group))
        is_plain = all(not call.head and self.is_constant(call.parts[0], own) for call in calls)
        return is_plain and all(word in self.numbers.params and word not in own for word in words_in(number))

    def number(self, number: st.Expression, own: Locals = NO_LOCALS) -> Formula:
        if not number.terms or self.is_constant(number, own):
            return UNKNOWN if (value := self.numbers.value(number)) is None else (value,)
        binder = StateBinder(self, number, own)
        return binder.formula(binder.number)

    def reward(self, number: st.Expression | None) -> Formula:
        return self.bounded_reward(self.number(number), number) if number else ()

    def bounded_reward(self, formula: Formula, number: st.Expression) -> Formula:
        value = constant(formula)
        bounded = self.numbers.bounded(value, number.span, "a reward", -limits.REWARD, limits.REWARD)
        return formula if bounded == value else UNKNOWN

    def needs(self, condition: st.Expression | None, own: Locals = NO_LOCALS) -> Needs:
        if condition is None:
            return ALWAYS
        binder = StateBinder(self, condition, own)
        rest = binder.formula(binder.conjuncts)
        return Needs(binder.items, tuple(sorted(binder.values.items())), rest, condition.span)


class StateBinder(Binder):
    def __init__(self, declared: Declared, expression: st.Expression, own: Locals) -> None:
        super().__init__(declared.program, declared.numbers.params, expression)
        self.inventory, self.own = declared.inventory, own
        self.has_grid = bool(declared.places.drawing.statement or declared.places.drawing.is_unknown)
        self.items = 0
        self.values: dict[int, int] = {}

    def conjuncts(self, node: Tree) -> Formula:
        """Keeps in `items` and `values` what the condition asks outright, and returns the rest."""
        rest: list[float | Read | str] = []
        for part in node.parts if isinstance(node, Node) and node.operators[:1] == ("and",) else [node]:
            formula = self.of_kind(part, CONDITION)
            first = formula[0]
            if len(formula) == 1 and isinstance(first, Read) and first.kind == "items":
                self.items |= first.key
            elif not (isinstance(first, Read) and self._pin(first, formula[1:])):
                rest += *formula, *["and"] * bool(rest)
        return tuple(rest)

    def _pin(self, part: Read, others: Formula) -> bool:
        if (
            part.kind != "variable"
            or part.key in self.values
            or others[1:] != ("=",)
            or not isinstance(others[0], float)
        ):
            return False
        variable = self.inventory.layers.variables[part.key]
        if (index := self.inventory.index_of(part.key, others[0])) is not None:
            self.values[part.key] = index
        elif self.inventory.values[part.key]:
            message = f"`{variable.name}` is never {others[0]:g}, so this never holds"
            self.problems.warning(self.span, message, self.inventory.described(part.key))
        return index is not None

    def value_for(self, variable: int, node: Tree) -> Formula:
        """What stands to the right of `variable =`."""
        if not self.inventory.values[variable]:
            return UNKNOWN
        return self.of_kind(node, NUMBER if self.inventory.layers.variables[variable].is_number else NAME, variable)

    def equality(self, left: Tree, right: Tree) -> Formula:
        if isinstance(left, st.Name) and left.text not in self.own:
            is_other = left.text in self.params or (left.text in ("x", "y") and self.has_grid)
            if left.text in self.inventory.variables or not is_other:
                variable = self.inventory.variable(left)
                return (
                    UNKNOWN * 2 if variable is None else (Read("variable", variable), *self.value_for(variable, right))
                )
        return super().equality(left, right)

    def values_of(self, variable: int | None) -> str:
        return super().values_of(variable) if variable is None else self.inventory.described(variable)

    def stays_whole(self, word: st.Name) -> bool:
        inventory, text = self.inventory, word.text
        if self._is_declared(text) or text in inventory.codes:
            return True
        parts = words_in(word)
        is_known = any(self._is_declared(part) or part in self.params or part in ("x", "y") for part in parts)
        return (bool(parts) and not is_known) or self.program.may_declare(text, "item", "var")

    def _is_declared(self, text: str) -> bool:
        return text in self.own or text in self.inventory.variables or text in self.inventory.items

    def literal(self, value: float, variable: int | None) -> Typed:
        if variable is None or self.inventory.layers.variables[variable].is_number:
            return super().literal(value, variable)
        return self.word(st.Name(f"{value:.0f}" if value.is_integer() else str(value), self.span), NAME, variable)

    def word(self, name: st.Name, wanted: str, variable: int | None) -> Typed:
        inventory, text = self.inventory, name.text
        is_other = self._is_declared(text) or (wanted != NAME and (text in self.params or text in ("x", "y")))
        if variable is not None and (text in inventory.values[variable] or (wanted == NAME and not is_other)):
            own, index = inventory.layers.variables[variable], inventory.value(variable, name)
            return WRONG if index is None else Typed((float(own.codes[index]),), NUMBER if own.is_number else NAME)
        if text in self.own:
            self.program.symbols.refer(name, "local", owner=self.own[text].declaration.span)
            return self.own[text].value
        if text in inventory.items and (
            wanted == CONDITION or not (text in inventory.variables or text in self.params)
        ):
            return Typed((Read("items", inventory.item(name) or 0),), CONDITION)
        if text in inventory.variables:
            if text in self.params and wanted != CONDITION:
                return self.fail(name.span, f"`{text}` is both a parameter and a variable", "rename one of them")
            index = inventory.variables[text]
            kind = NUMBER if inventory.layers.variables[index].is_number else NAME
            self.program.symbols.refer(name, "variable")
            return Typed((Read("variable", index),), kind) if inventory.values[index] else WRONG
        if text in ("x", "y") and text not in self.params and self.has_grid:
            return Typed((Read("cell", "xy".index(text)),), NUMBER)
        if text not in self.params and name.bare and wanted != CONDITION and not words_in(name):
            return Typed(self._digits(name), NUMBER)
        return super().word(name, wanted, variable) if text in self.params else self._unknown(name, wanted)

    def _digits(self, digits: st.Name) -> Formula:
        """A word such as `7` or `2-1`, which stayed whole only because it names something else."""
        binder = Binder(self.program, {}, st.Expression([digits], digits.span))
        return binder.formula(binder.number)

    def misfit(self, name: st.Name, kind: str, wanted: str) -> Typed:
        variable = None if name.text in self.own else self.inventory.variables.get(name.text)
        if variable is not None and wanted == CONDITION:
            last = self.inventory.layers.variables[variable].values[-1]
            write = f"{written(name.text)} = {last if kind == NUMBER else written(last)}"
            return self.fail(name.span, f"`{name.text}` is a variable, so say which value", "", write)
        if variable is not None and kind == NAME:
            message = f"`{name.text}` is no number, so only `=` and `!=` can test it"
            return self.fail(name.span, message, self.inventory.described(variable))
        if wanted == NAME or kind == NAME:
            return self.fail(name.span, f"`{name.text}` is {kind}, and here {wanted} belongs", "name one of its values")
        return super().misfit(name, kind, wanted)

    def _unknown(self, name: st.Name, wanted: str) -> Typed:
        inventory, text = self.inventory, name.text
        is_excused = inventory.may_be_item(text) or self.program.may_declare(text, "var", "param", "action")
        if is_excused or (text == TIME and self.program.lacks("horizon")):
            return WRONG
        if wanted == CONDITION:
            hint = f"declare it, as in `item {written(text)} at PLACE`"
            self.problems.unknown(name.span, f"there is no item `{text}`", text, inventory.items, hint)
        elif not inventory.variables and not self.own:
            return super().word(name, wanted, None)
        else:
            hint = "`horizon` adds it" if text == TIME else f"declare it with `var {written(text)} = 0..9` or `param`"
            known = chain(self.own, inventory.variables, self.params)
            self.problems.unknown(name.span, f"there is no variable or parameter `{text}`", text, known, hint)
        return WRONG
