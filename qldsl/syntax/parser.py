"""Parses a whole file, recovering at the next line so that one run finds every mistake."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from typing import Any

import lark
from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from qldsl.source.diagnostics import Problems, Source, WorldError
from qldsl.support import limits
from qldsl.support.resources import bundled, cache_file
from qldsl.syntax import statements as st
from qldsl.syntax.builder import READING, Builder
from qldsl.syntax.mistakes import Mistake


def parse(problems: Problems, source: Source | None = None) -> list[st.Statement]:
    """The statements of a source, by default the world's own, with a Broken one for each that did not parse."""
    source = source or problems.source
    _refuse_vast_nest(problems, source)
    with _reading(source):
        return _recovering(problems, source)


def _recovering(problems: Problems, source: Source) -> list[st.Statement]:
    text = source.text + "\n"
    parser = lark_parser().parse_interactive(text, start="start")
    lexer: Any = parser.lexer_thread.state
    resumed = position = 0
    while problems.errors < limits.ERRORS:
        try:
            return parser.resume_parse()
        except UnexpectedInput as error:
            at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
            position = min(len(text) if at_end else error.pos_in_stream or 0, len(source.text))
            expected = _accepted(parser)
            block = _unwind(parser)
            broken = Mistake(problems, source, position, expected, block, _may_begin).explain(resumed)
            parser.feed_token(Token("BROKEN", broken))
            if at_end and block:
                parser.feed_token(Token("_CLOSE", "}"))
            lexer.line_ctr.char_pos = resumed = broken.span.end
    problems.error(source.span(position, position), f"stopped after {limits.ERRORS} errors", "is this a `.world` file?")
    raise WorldError(problems.diagnostics)


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    token = READING.set(source)
    try:
        yield
    finally:
        READING.reset(token)


def _accepted(parser: Any) -> set[str]:
    """Lark copies what it has read for each terminal that it tries, and only the states matter."""
    bare = parser.copy(deepcopy_values=False)
    bare.parser_state.value_stack[:] = [Tree("", []) for _ in bare.parser_state.value_stack]
    return bare.accepts()


def read_tokens(text: str, end: int) -> tuple[list[Token], set[str]] | None:
    """The tokens before `end` and the terminals that may follow them, if a world may begin so."""
    parser = lark_parser().parse_interactive(text, start="start")
    tokens: list[Token] = []
    try:
        tokens += takewhile(lambda token: (token.start_pos or 0) < end, parser.iter_parse())
    except UnexpectedInput as error:
        if (error.pos_in_stream or 0) < end:
            return None
    return tokens, _accepted(parser)


def _may_begin(text: str) -> bool:
    with _reading(Source(text)):
        return read_tokens(text, len(text)) is not None


def _refuse_vast_nest(problems: Problems, source: Source) -> None:
    """Evaluating a number finds any nest that is too deep, but parsing a vast one would take seconds first."""
    if nest := re.search(r"\((?: ?\(){5000,}+", source.text):
        line = source.line_span(nest.start())[0]
        before = source.code(line)[: nest.start() - line + 1]
        if line + len(before) > nest.start() and re.match(r"\s*\w+ [^\"“]*$", before):  # no comment, string or map
            message = f"brackets go {nest[0].count('('):,} deep, past the limit of {limits.BRACKETS}"
            problems.error(source.span(*nest.span()), message, "name the inner parts with `param`")
            problems.raise_errors()


def _unwind(parser: Any) -> str:
    """Go back to the last state in which a line may begin. Returns the keyword of the block that this is in."""
    state = parser.parser_state
    while "BROKEN" not in parser.choices():
        state.state_stack.pop()
        state.value_stack.pop()
    keywords = (value.type for value in state.value_stack if isinstance(value, Token))
    return next((each.lower() for each in keywords if each in ("LEARN", "ACTION", "POLICY")), "")


def parse_places(option: Source) -> st.Places | None:
    """PLACES, as an option gives them; None if the text is not that."""
    return _fragment(option, "places")


def parse_value(option: Source) -> st.SettingValue | None:
    """A number or the value of a `learn` setting, as an option gives it; None if the text is not that."""
    return _fragment(option, "value")


def _fragment(option: Source, rule: str) -> Any:
    try:
        with _reading(option):
            return lark_parser().parse(option.text.rstrip(), start=rule)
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
