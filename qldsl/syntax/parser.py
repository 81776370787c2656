"""Parses a whole file, recovering at the next line so that one run finds every mistake."""

import re
from typing import Any

import lark

from qldsl.source.diagnostics import Problems, Source, WorldError
from qldsl.support import limits, progress
from qldsl.syntax import statements as st
from qldsl.syntax.builder import Token
from qldsl.syntax.grammar import END
from qldsl.syntax.lines import first_word
from qldsl.syntax.machine import Machine, Unexpected
from qldsl.syntax.mistakes import Mistake

_STRETCH = 1 << 14
"""The characters that are read between two reports of progress."""
_DEEPEST = 10_000
"""Of the stack. Any nest past the limit is refused when it is worked out, but a vast one would take gigabytes first."""


def parse(problems: Problems, source: Source | None = None) -> list[st.Statement]:
    """The statements of a source, by default the world's own, with a Broken one for each that did not parse."""
    source = source or problems.source
    _refuse_vast_nest(problems, source)
    machine, resumed, position = Machine(source, source.text + "\n"), 0, 0
    with progress.stage("reading", source.text.count("\n"), "lines") as advance:
        while problems.errors < limits.ERRORS:
            before = machine.position
            try:
                if machine.read(before + _STRETCH):
                    return machine.values
            except Unexpected as error:
                position = min(error.position, len(source.text))
                machine.position = resumed = _recover(machine, problems, position, error.at_end, resumed)
            if machine.stack.depth > _DEEPEST:
                line = first_word(source, source.line_span(machine.position)[0])
                problems.error(source.span(line), "this is nested too deeply", "name the inner parts with `param`")
                problems.raise_errors()
            advance(source.text.count("\n", before, machine.position))
    problems.error(source.span(position, position), f"stopped after {limits.ERRORS} errors", "is this a `.world` file?")
    raise WorldError(problems.diagnostics)


def _recover(machine: Machine, problems: Problems, position: int, at_end: bool, resumed: int) -> int:
    """Report the mistake, put a Broken in the place of its line, and return where to read on."""
    expected = machine.stack.accepted()
    machine.unwind_to("BROKEN")
    keywords = (value.type for value in machine.first_values() if isinstance(value, Token))
    block = next((each.lower() for each in keywords if each in ("LEARN", "ACTION", "POLICY")), "")
    broken = Mistake(problems, machine.source, position, expected, block, _may_begin).explain(resumed)
    machine.feed("BROKEN", broken)
    if at_end and block:
        machine.feed("_CLOSE")
    return broken.span.end


def read_tokens(text: str, end: int) -> tuple[list[lark.Token], set[str]] | None:
    """The tokens before `end` and the terminals that may follow them, if a world may begin so."""
    stack, position, tokens = Machine(Source(""), text).stack, 0, []
    while (found := stack.scan(text, position)).end(1) < end and found.lastgroup != END:
        _, stack, is_kept = stack[found.lastgroup]
        if is_kept is None:
            return None
        start, position = found.end(1), found.end()
        tokens.append(lark.Token(found.lastgroup, text[start:position], start, end_pos=position))
    return tokens, stack.accepted()


def _may_begin(text: str) -> bool:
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


def parse_places(option: Source) -> st.Places | None:
    """PLACES, as an option gives them; None if the text is not that."""
    return _fragment(option, "places")


def parse_value(option: Source) -> st.SettingValue | None:
    """A number or the value of a `learn` setting, as an option gives it; None if the text is not that."""
    return _fragment(option, "value")


def _fragment(option: Source, rule: str) -> Any:
    machine = Machine(option, option.text.rstrip(), rule)
    try:
        machine.read(len(option.text))
    except Unexpected:
        return None
    return machine.values[0]
