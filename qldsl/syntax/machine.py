"""Runs Lark's table over a text, several times faster than Lark's own loop.

Statements repeat their shapes. So what a terminal does to a stack of states is worked out once, and from then on a
token costs one match, one look-up, and the calls to the Builder.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from qldsl.source.diagnostics import Source, Span
from qldsl.syntax.builder import Builder, Token
from qldsl.syntax.grammar import END, Scanner, keeps, kept_terminals, parse_table, scanner

Edit = Callable[[list[Any], dict[int, int]], None]
"""Changes the values, given where those of the symbol at each depth of the stack begin."""
Move = tuple[list[Edit], "Stack", bool | None]
"""The edits, the stack after them, and whether the token is kept. That is None if it cannot be shifted."""

LONG = 3000
"""The characters from which a text earns the quicker scanners."""
_BUILDER = Builder()


class Unexpected(Exception):
    def __init__(self, position: int, at_end: bool) -> None:
        self.position, self.at_end = position, at_end


class Stack(dict[str, Move]):
    """A stack of the table's states, and what each terminal does to it. A parse has one object for each stack."""

    def __init__(self, state: int, is_long: bool, below: "Stack | None" = None) -> None:
        self.state, self._is_long, self.below = state, is_long, self if below is None else below
        self.depth: int = 0 if below is None else below.depth + 1
        self.choices = parse_table().states[state]
        self._above: dict[str, Stack] = {}

    @cached_property
    def scan(self) -> Scanner:
        return scanner(self.state, self._is_long)

    def accepted(self) -> set[str]:
        """The terminals that may come next."""
        return {name for name in self.choices if name.isupper() and self[name][2] is not None}

    def __missing__(self, terminal: str) -> Move:
        """An action's argument is a state if it shifts, and otherwise the rule to reduce by."""
        stack, edits, symbol = self, list[Edit](), "$END" if terminal == END else terminal
        while symbol in stack.choices and not isinstance(rule := stack.choices[symbol][1], int):
            for _ in rule.expansion:
                stack = stack.below
            stack = stack._with(rule.origin.name)
            edits += _reduction(rule, stack.depth)
        if symbol in stack.choices:
            self[terminal] = edits, stack._with(symbol), symbol in kept_terminals()
        else:
            self[terminal] = edits, stack, None
        return self[terminal]

    def _with(self, symbol: str) -> "Stack":
        if symbol not in self._above:
            self._above[symbol] = Stack(self.choices[symbol][1], self._is_long, self)
        return self._above[symbol]


class Machine:
    """The values lie in one flat list, so a rule for which the Builder has no method costs nothing."""

    def __init__(self, source: Source, text: str, rule: str = "start") -> None:
        self.source, self.text, self.position = source, text, 0
        self.stack = Stack(parse_table().start_states[rule], len(text) > LONG)
        self.values: list[Any] = []
        self._firsts: dict[int, int] = {}
        self._last_state = parse_table().end_states[rule]

    def read(self, stop: int) -> bool:
        """Read on to about this offset, and say whether the text has ended. Raises Unexpected."""
        source, text, values, firsts, new = self.source, self.text, self.values, self._firsts, tuple.__new__
        stack, position = self.stack, self.position
        while position <= stop:
            found = stack.scan(text, position)
            terminal, position = found.lastgroup, found.end()
            edits, stack, is_kept = stack[terminal]
            for edit in edits:
                edit(values, firsts)
            if is_kept is None:
                self.stack = stack
                if terminal == END and stack.state == self._last_state:
                    return True
                raise Unexpected(found.end(1), terminal == END)
            firsts[stack.depth] = len(values)
            if is_kept:
                start = found.end(1)
                values.append(new(Token, (terminal, text[start:position], new(Span, (start, position, source)))))
        self.stack, self.position = stack, position
        return False

    def feed(self, terminal: str, value: object = None) -> None:
        """Take a terminal that is not in the text, and that can come next."""
        edits, self.stack, is_kept = self.stack[terminal]
        for edit in edits:
            edit(self.values, self._firsts)
        self._firsts[self.stack.depth] = len(self.values)
        if is_kept:
            self.values.append(value)

    def unwind_to(self, terminal: str) -> None:
        """Drop what was read since this terminal could last have come."""
        while terminal not in self.stack.choices:
            del self.values[self._firsts[self.stack.depth] :]
            self.stack = self.stack.below

    def first_values(self) -> Iterator[Any]:
        """That of each symbol on the stack, from the bottom up."""
        for depth in range(1, self.stack.depth + 1):
            yield from self.values[self._firsts[depth] : self._firsts[depth] + 1]


def _reduction(rule: Any, depth: int) -> Iterator[Edit]:
    """As in Lark: a terminal such as `_COMMA` leaves no value, and a part in `[…]` that is absent leaves None."""
    size, absent = len(rule.expansion), rule.options.empty_indices
    present = accumulate(0 if is_absent else 1 for is_absent in absent)
    gaps: list[int] = [before for before, is_absent in zip(present, absent) if is_absent]
    if not size:
        yield lambda values, firsts: firsts.__setitem__(depth, len(values))
    for index in reversed(range(size + 1)):
        if index < size and not keeps(rule, symbol := rule.expansion[index]) and symbol.name in kept_terminals():
            yield _dropping(depth + index)
        yield from [_padding(depth + index if index < size else None)] * gaps.count(index)
    if build := getattr(_BUILDER, rule.alias or rule.origin.name, None):
        yield _building(depth, build)


def _dropping(depth: int) -> Edit:
    return lambda values, firsts: values.pop(firsts[depth])


def _padding(depth: int | None) -> Edit:
    return lambda values, firsts: values.insert(len(values) if depth is None else firsts[depth], None)


def _building(depth: int, build: Callable[[list[Any]], Any]) -> Edit:
    def edit(values: list[Any], firsts: dict[int, int]) -> None:
        first = firsts[depth]
        values[first:] = (build(values[first:]),)

    return edit
