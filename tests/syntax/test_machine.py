"""The machine reads every text as Lark's own parser does."""

import random

import lark
import pytest

from qldsl.source.diagnostics import Problems, Source
from qldsl.syntax.builder import Builder, Token
from qldsl.syntax.grammar import lark_parser
from qldsl.syntax.machine import Machine, Unexpected
from qldsl.syntax.parser import parse
from tests.generator import generate, to_text
from tests.test_fuzz import WORLDS, mutated


def built(node, source):
    """The values that a part of Lark's tree stands for."""
    if isinstance(node, lark.Token):
        return [Token(node.type, node.value, source.span(node.start_pos, node.end_pos))]
    if node is None:
        return [None]
    parts = [value for child in node.children for value in built(child, source)]
    return [getattr(Builder(), node.data)(parts)] if hasattr(Builder, node.data) else parts


def by_lark(source, text):
    try:
        return built(lark_parser().parse(text, "start"), source)
    except lark.UnexpectedInput as error:
        at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        return len(text) if at_end else error.pos_in_stream, at_end


def by_machine(source, text):
    machine = Machine(source, text)
    try:
        assert machine.read(len(text))
    except Unexpected as error:
        return error.position, error.at_end
    return machine.values


@pytest.mark.parametrize("first", range(0, 600, 200))
@pytest.mark.parametrize("long", [0, 10**9])
def test_statements_and_the_places_of_mistakes_are_larks(first, long, monkeypatch):
    monkeypatch.setattr("qldsl.syntax.machine.LONG", long)
    for seed in range(first, first + 200):
        rng = random.Random(seed)
        text = rng.choice([each for each in WORLDS if "((((" not in each]) if seed % 2 else to_text(generate(seed))
        source = Source(mutated(rng, text) if seed % 3 else text)
        assert by_machine(source, source.text + "\n") == by_lark(source, source.text + "\n"), seed


def test_a_long_file_is_read_whole_across_its_mistakes():
    lines = [f"door a{n} {'=>' if n % 500 == 499 else '->'} b reward {n}" for n in range(5000)]
    problems = Problems(Source("\n".join(lines)))
    assert [statement.span.text for statement in parse(problems)] == lines
    assert [each.line for each in problems.diagnostics] == list(range(500, 5001, 500))
