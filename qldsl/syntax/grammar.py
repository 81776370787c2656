"""What Lark makes of grammars/world.lark: the parser's states, and a scanner for each."""

import re
import sys
from collections.abc import Callable, Container
from functools import cache
from typing import Any

import lark

from qldsl.support.resources import bundled, cache_file

END, UNREADABLE = "END", "UNREADABLE"
Scanner = Callable[[str, int], Any]
"""Matches at any offset. Its first group is the text that is skipped, and its last is named after the terminal."""


@cache
def lark_parser() -> lark.Lark:
    # Lark's own default is a pickle in the shared temp folder, which another user could plant.
    tables = cache_file(f"parser-{sys.implementation.cache_tag}-{lark.__version__}")
    return lark.Lark(
        (bundled("grammars") / "world.lark").read_text(encoding="utf-8"),
        parser="lalr",
        start=["start", "places", "value"],
        cache=str(tables) if tables else False,
    )


@cache
def parse_table() -> Any:
    """Its `states` map each symbol to an action and its argument: a state to shift to, or a rule to reduce by."""
    return lark_parser().parse_interactive("", "start").parser_state.parse_conf.parse_table


@cache
def kept_terminals() -> frozenset[str]:
    """Those whose tokens some rule passes on."""
    rules = lark_parser().rules
    return frozenset(each.name for rule in rules for each in rule.expansion if each.is_term and keeps(rule, each))


def keeps(rule: Any, symbol: Any) -> bool:
    return not (symbol.is_term and symbol.filter_out) or rule.options.keep_all_tokens


@cache
def scanner(state: int, is_long: bool) -> Scanner:
    """One expression for all of a state's terminals is quickest, but compiling it is most of a short text's time."""
    terminals = _in_order(parse_table().states[state])
    if is_long:
        return _compiled(_skipped(), terminals)

    def scan(text: str, position: int) -> Any:
        start = _compiled(_skipped(), ())(text, position).end(1)
        for name in terminals:
            if (found := _compiled("", (name,))(text, start)).lastgroup == name:
                return found
        return _compiled("", ())(text, start)

    return scan


def _in_order(names: Container[str]) -> tuple[str, ...]:
    """That in which Lark tries them."""
    terminals = sorted(
        (each for each in lark_parser().terminals if each.name in names),
        key=lambda each: (-each.priority, -each.pattern.max_width, -len(each.pattern.value), each.name),
    )
    return tuple(each.name for each in terminals)


@cache
def _skipped() -> str:
    return f"(?:{'|'.join(map(_expression, lark_parser().lexer_conf.ignore))})*+"


def _expression(terminal: str) -> str:
    return lark_parser().get_terminal(terminal).pattern.to_regexp()


@cache
def _compiled(skipped: str, terminals: tuple[str, ...]) -> Scanner:
    tokens = "".join(f"(?:{_expression(name)})(?P<{name}>)|" for name in terminals)
    return re.compile(rf"({skipped})(?:{tokens}\Z(?P<END>)|(?P<{UNREADABLE}>))").match
