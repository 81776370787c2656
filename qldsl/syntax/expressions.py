"""From an expression's flat terms to its tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from qldsl.source.diagnostics import Span
from qldsl.support import limits
from qldsl.syntax import statements as st

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER = range(8)
_BINDING = {
    "or": _OR, "and": _AND, ",": _AND, **dict.fromkeys(COMPARISONS, _COMPARISON),
    "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "mod": _PRODUCT, "^": _POWER,
}  # fmt: skip
_PIECE = re.compile(r"([0-9]+(?:[eE]-?[0-9]+)?)(?=-|\Z)|[^-]+|-")
_DEEPEST = 3 * limits.BRACKETS + 10
"""Levels of the tree, which Python's own stack must hold."""


class Node(NamedTuple):
    """A run of operators that bind alike is one node, so that no length of sum needs recursion."""

    head: str
    """`run`, `negate`, `not`, `%`, `if` (conditions and values in turn, then the last value), or `call`."""
    parts: "list[Tree]"
    operators: tuple[str, ...] = ()
    """Between the parts of a run."""
    group: st.Group | None = None
    """The call, as written."""


Tree = float | st.Name | Node
Term = float | str | st.Name | st.Group


class TooDeep(Exception):
    pass


def pieces(word: st.Name) -> list[Term]:
    """A bare word read as arithmetic, as `cash-1` may be."""
    if "-" not in word.text and not word.text[0].isdigit():
        return [word]
    found: list[Term] = []
    for piece in _PIECE.finditer(word.text):
        span = Span(word.span.start + piece.start(), word.span.start + piece.end(), word.span.source)
        found.append(float(piece[1]) if piece[1] else "-" if piece[0] == "-" else st.Name(piece[0], span, True))
    return found if len(found) > 1 or isinstance(found[0], float) else [word]


def tree(expression: st.Expression, is_name: Callable[[st.Name], bool], depth: int = 0) -> Tree:
    """`is_name` says whether a bare word stays whole."""
    terms: list[Term] = []
    for term in expression.terms:
        terms += pieces(term) if isinstance(term, st.Name) and term.bare and not is_name(term) else [term]
    if len(terms) == 1 and isinstance(terms[0], (float, st.Name)) and depth <= _DEEPEST:
        return terms[0]
    return _Reader(["", *reversed(terms)], is_name).read(_OR, depth)


class _Reader(NamedTuple):
    waiting: list[Term]
    """The next term is last."""
    is_name: Callable[[st.Name], bool]

    def read(self, loosest: int, depth: int) -> Tree:
        """As much as binds at least this tightly."""
        if depth > _DEEPEST:
            raise TooDeep
        left = self._operand(depth)
        while (binding := self._next_binding()) >= loosest:
            parts, operators = [left], []
            while self._next_binding() == binding:
                operators.append(str(self.waiting.pop()).replace(",", "and"))
                parts.append(self.read(_SIGN if binding == _POWER else binding + 1, depth + 1))
            left = Node("run", parts, tuple(operators))
        return left

    def _next_binding(self) -> int:
        return _BINDING.get(term, -1) if isinstance(term := self.waiting[-1], str) else -1

    def _operand(self, depth: int) -> Tree:
        waiting, signs = self.waiting, []
        while waiting[-1] in ("+", "-"):
            signs.append(waiting.pop())
        if signs:
            is_bracket = isinstance(waiting[-1], st.Group) and not waiting[-1].head  # which counts for itself
            operand = self.read(_SIGN, depth + (not is_bracket))
            return Node("negate", [operand]) if signs.count("-") % 2 else operand
        parts: list[Tree] = []
        while isinstance(term := waiting[-1], st.Group) and term.joint == "then":
            parts += [tree(part, self.is_name, depth + 2) for part in term.parts]
            waiting.pop()
        if parts:
            return Node("if", [*parts, self.read(_SUM, depth + 1)])
        waiting.pop()
        if isinstance(term, str):
            return Node("not", [self.read(_NOT, depth + 1)])
        if isinstance(term, st.Group):
            for part in term.parts:
                parts.append(tree(part, self.is_name, depth + (2 if term.head else 1)))
        atom = term if not isinstance(term, st.Group) else Node("call", parts, (), term) if term.head else parts[0]
        if waiting[-1] == "%":
            waiting.pop()
            return Node("%", [atom])
        return atom
