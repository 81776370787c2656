"""Checks an expression's tree and turns it into a formula. Subclasses say which names and draws it may hold."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qldsl.compiler.formulas import DIVIDES_BY_ZERO, TOO_LARGE, UNKNOWN, Formula, Read, evaluate
from qldsl.compiler.resolve.program import Program
from qldsl.source.diagnostics import Span
from qldsl.support import limits
from qldsl.support.words import listed, written
from qldsl.syntax import statements as st
from qldsl.syntax.expressions import COMPARISONS, Node, TooDeep, Tree, tree
from qldsl.syntax.vocabulary import FUNCTIONS, OTHER_FUNCTIONS

NUMBER, CONDITION, NAME = "a number", "a condition", "a name"
RANDOM = ("random", "flip", "binomial", "poisson", "normal", "mean")
_HINTS = {DIVIDES_BY_ZERO: "change the divisor", TOO_LARGE: "keep it below 1e308"}


class Typed(NamedTuple):
    formula: Formula
    kind: str = ""
    """Empty if it is unknown, which passes for any."""


WRONG = Typed(UNKNOWN)


class Binder:
    """This one knows only parameters."""

    def __init__(self, program: Program, params: dict[str, float | None], expression: st.Expression) -> None:
        self.program, self.problems, self.params = program, program.problems, params
        self.expression, self.span = expression, expression.span

    def formula(self, bind: Callable[[Tree], Formula]) -> Formula:
        """What `bind` makes of the expression. A constant is worked out."""
        try:
            if self.expression.depth > limits.BRACKETS:
                message = f"brackets go {self.expression.depth:,} deep, past the limit of {limits.BRACKETS}"
                return self.fail(self.span, message, "name the inner parts with `param`").formula
            return self.folded(bind(tree(self.expression, self.stays_whole)))
        except TooDeep:
            return self.fail(self.span, "this is nested too deeply", "name the inner parts with `param`").formula

    def number(self, node: Tree) -> Formula:
        return self.of_kind(node, NUMBER)

    def folded(self, formula: Formula) -> Formula:
        if parts := {term for term in formula if isinstance(term, Read)}:
            return UNKNOWN if UNKNOWN[0] in parts else formula
        causes: list[str] = []
        value = float(evaluate(formula, _nothing, lambda _, why: causes.append(why))) if formula else 0.0
        if np.isnan(value):
            return self.spoilt(formula, causes[0])
        return (value + 0.0,) if formula else ()

    def spoilt(self, formula: Formula, why: str) -> Formula:
        """What becomes of a constant that has no value."""
        return self.fail(self.span, why, _HINTS.get(why, "change its numbers")).formula

    def of_kind(self, node: Tree, kind: str, variable: int | None = None) -> Formula:
        formula, own = self.bind(node, kind, variable)
        if own in (kind, ""):
            return formula
        if isinstance(node, st.Name):
            return self.misfit(node, own, kind).formula
        hints = {NUMBER: "`if CONDITION then 1 else 0` is a number", CONDITION: "compare it, as with `> 0`"}
        hint = hints.get(kind) or self.values_of(variable)
        return self.fail(self.span, f"this has {own} where {kind} belongs", hint).formula

    def values_of(self, variable: int | None) -> str:
        return "name a value"

    def bind(self, node: Tree, wanted: str = "", variable: int | None = None) -> Typed:
        """`variable` is the one on the left, whose values come before all other names."""
        if isinstance(node, float):
            return self.literal(node, variable)
        if isinstance(node, st.Name):
            return self.word(node, wanted, variable)
        if node.group:
            return self._call(node.group, node.parts, variable)
        if node.head == "if":
            formula, kind = self.bind(node.parts[-1], wanted, variable)
            cases = list(formula)
            for holds, then in reversed(list(zip(node.parts[::2], node.parts[1::2]))):
                cases += *self.of_kind(holds, CONDITION), *self.of_kind(then, kind or wanted or NUMBER, variable), "if"
            return Typed(tuple(cases), kind)
        if node.operators and node.operators[0] in COMPARISONS:
            return self._comparison(node)
        kind = CONDITION if node.head == "not" or node.operators[:1] in (("and",), ("or",)) else NUMBER
        terms: list[Any] = []
        for part, operator in zip(node.parts, (None, *node.operators)):
            terms += (last := self.of_kind(part, kind))
            if operator:
                terms.append(operator)
                terms = self.after_operator(terms, last)
            elif node.head != "run":
                terms += [100.0, "/"] if node.head == "%" else [node.head]
        return Typed(tuple(terms), kind)

    def after_operator(self, terms: list[float | Read | str], last: Formula) -> list[float | Read | str]:
        """What the terms of a run become each time that an operator has joined `last` to them."""
        return terms

    def stays_whole(self, word: st.Name) -> bool:
        return False

    def literal(self, value: float, variable: int | None) -> Typed:
        if value == np.inf:
            return self.fail(self.span, TOO_LARGE, _HINTS[TOO_LARGE])
        return Typed((value,), NUMBER)

    def word(self, name: st.Name, wanted: str, variable: int | None) -> Typed:
        text = name.text
        if text in self.params:
            self.program.symbols.refer(name, "parameter")
            return WRONG if (value := self.params[text]) is None else Typed((value,), NUMBER)
        if self.program.may_declare(text, "param"):
            return WRONG
        if any(each.name.text == text for each in self.program.all(st.Variable)):
            return self.fail(name.span, f"`{text}` is a variable, and this cannot depend on the state", "use a `param`")
        hint = f"declare it with `param {text} = 1`, or write a number" if name.bare else "write a number, unquoted"
        self.problems.unknown(name.span, f"there is no parameter `{text}`", text, self.params, hint)
        return WRONG

    def misfit(self, name: st.Name, kind: str, wanted: str) -> Typed:
        write = f"{written(name.text)} > 0" if wanted == CONDITION and kind == NUMBER else None
        hint = "" if write else f"`if {written(name.text)} then 1 else 0` is a number"
        self.problems.error(name.span, f"`{name.text}` is {kind}, and here {wanted} belongs", hint, write=write)
        return WRONG

    def equality(self, left: Tree, right: Tree) -> Formula:
        """Both sides of `=` or `!=`."""
        return *self.number(left), *self.number(right)

    def draw(self, call: st.Group, parts: list[Tree]) -> Typed:
        hint = "draws stand only in an action's or door's `let`, `sets` and `reward`, and in `each step`"
        return self.fail(call.span, f"`{call.head}` cannot stand here", hint)

    def fail(self, span: Span, message: str, hint: str, write: str | None = None) -> Typed:
        self.problems.error(span, message, hint, write=write)
        return WRONG

    def _comparison(self, node: Node) -> Typed:
        left, right, *others = node.parts
        if others:
            return self.fail(self.span, "comparisons do not chain", "join two with `and`, as in `0 < n and n < 5`")
        sign = node.operators[0]
        sides = self.equality(left, right) if sign in ("=", "!=") else self._ordered(left, right)
        return Typed((*sides, sign), CONDITION)

    def _ordered(self, left: Tree, right: Tree) -> Formula:
        errors, first = self.problems.errors, self.number(left)
        is_misused = self.problems.errors > errors and isinstance(right, st.Name)  # which is then one of its values
        return *first, *(UNKNOWN if is_misused else self.number(right))

    def _call(self, call: st.Group, parts: list[Tree], variable: int | None) -> Typed:
        name = call.head.lower()
        if name not in FUNCTIONS:
            span = call.span._replace(end=call.span.start + len(name))
            if name in OTHER_FUNCTIONS:
                return self.fail(
                    span, f"there is no function `{call.head}`", f"write it like `{OTHER_FUNCTIONS[name]}`"
                )
            hint = f"the functions are {listed(list(FUNCTIONS), most=len(FUNCTIONS))}; to multiply, write `*`"
            self.problems.unknown(span, f"there is no function `{call.head}`", name, FUNCTIONS, hint)
            return WRONG
        [example] = FUNCTIONS[name].examples
        joint, count = ".." if name == "random" else ",", 1 + example.count(",") + example.count("..")
        if call.joint != joint or (len(parts) < count if name in ("min", "max") else len(parts) != count):
            ends = [part.span.text for part in call.parts] if call.parts[1:] else call.parts[0].span.text.split("-")
            write = f"random({ends[0].strip()}..{ends[1].strip()})" if name == "random" and len(ends) == 2 else None
            return self.fail(call.span, f"`{name}` is written like `{example}`", "" if write else "change it so", write)
        if name in RANDOM:
            return self.draw(call._replace(head=name), parts)
        terms = list(self.number(parts[0]))
        for part in parts[1:]:
            terms += *(last := self.number(part)), name
            terms = self.after_operator(terms, last)
        return Typed((*terms, name) if count == 1 else tuple(terms), NUMBER)


def _nothing(part: Read) -> None:
    raise AssertionError(f"a constant cannot read {part}")
