"""Parses a whole file, recovering at the next line so that one run finds every mistake."""

import re
import sys
from functools import cache
from typing import Any

import lark
from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from qldsl.source.diagnostics import Problems
from qldsl.support import limits
from qldsl.support.resources import bundled, cache_file
from qldsl.syntax import statements as st
from qldsl.syntax.builder import Builder
from qldsl.syntax.mistakes import explain


def parse(problems: Problems) -> list[st.Statement]:
    """The statements of the source, with a Broken one for each that did not parse."""
    text = problems.source.text + "\n"
    _refuse_vast_nest(problems)
    parser = lark_parser().parse_interactive(text, start="start")
    lexer: Any = parser.lexer_thread.state
    resumed = position = 0
    while problems.errors < limits.ERRORS:
        try:
            return parser.resume_parse()
        except UnexpectedInput as error:
            at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
            position = len(text) - 1 if at_end else error.pos_in_stream or 0
            expected = parser.accepts()
            _unwind(parser)
            in_block = "_CLOSE" in parser.choices()
            broken = explain(problems, position, expected, in_block, resumed)
            parser.feed_token(Token("BROKEN", broken))
            if at_end and in_block:
                parser.feed_token(Token("_CLOSE", "}"))
            lexer.line_ctr.char_pos = resumed = broken.span[1]
    problems.error((position, position), f"stopped after {limits.ERRORS} errors", "is this a `.world` file?")
    problems.raise_errors()
    return []


def _refuse_vast_nest(problems: Problems) -> None:
    """Evaluating a number finds any nest that is too deep, but parsing a vast one would take seconds first."""
    source = problems.source
    if nest := re.search(r"\((?: ?\(){5000,}+", source.text):
        line = source.line_span(nest.start())[0]
        before = source.code(line)[: nest.start() - line + 1]
        if line + len(before) > nest.start() and re.match(r"\s*\w+ [^\"“]*$", before):  # no comment, string or map
            message = f"brackets go {nest[0].count('('):,} deep, past the limit of {limits.BRACKETS}"
            problems.error(nest.span(), message, "name the inner parts with `param`")
            problems.raise_errors()


def _unwind(parser: Any) -> None:
    """Drop the half-read statement: go back to the last state in which a line may begin."""
    state = parser.parser_state
    while "BROKEN" not in parser.choices():
        state.state_stack.pop()
        state.value_stack.pop()


def parse_places(text: str) -> st.Places | None:
    """PLACES, as an option gives them; None if the text is not that."""
    return _fragment(text, "places")


def parse_value(text: str) -> st.SettingValue | None:
    """A number or the value of a `learn` setting, as an option gives it; None if the text is not that."""
    return _fragment(text, "value")


def _fragment(text: str, rule: str) -> Any:
    try:
        return lark_parser().parse(text.strip(), start=rule)
    except UnexpectedInput:
        return None


@cache
def lark_parser() -> Lark:
    # Lark's own default is a pickle in the shared temp folder, which another user could plant.
    tables = cache_file(f"parser-{sys.implementation.cache_tag}-{lark.__version__}")
    return Lark(
        (bundled("grammars") / "world.lark").read_text(encoding="utf-8"),
        parser="lalr",
        start=["start", "places", "value"],
        transformer=Builder(),
        cache=str(tables) if tables else False,
    )
