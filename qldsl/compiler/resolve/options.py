"""Reads the places and states that `--from` and `--to` give. Each option is a small source of its own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from qldsl.compiler.resolve.conditions import Declared
from qldsl.model.layers import Holdings
from qldsl.model.naming import split_name
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import Diagnostic, Source, Span
from qldsl.support.errors import UsageError
from qldsl.support.words import normal
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse_places

_BARE_CELL = re.compile(r"-?\d+ *, *-?\d+")


class Given(NamedTuple):
    places: Ints | None
    """None if it names only values."""
    holdings: Holdings | None
    goal: str | None
    span: Span


def option(text: str) -> Source:
    source = Source(text, "<option>")
    source.is_option = True
    return source


@contextmanager
def as_usage_error(declared: Declared, lead: str = "") -> Iterator[None]:
    """A mistake in an option is the caller's, and not the world's."""
    found: list[Diagnostic] = []
    with declared.program.problems.set_aside(found):
        yield
    for mistake in found:
        raise UsageError(lead + mistake.message + f"; {mistake.hint}" * bool(mistake.hint))


def read_option(declared: Declared, text: str | None, role: str) -> Given | None:
    """None if none is given, or the world is too wrong to judge it by."""
    places, holdings, goal = declared.places, None, None
    if text is None or declared.program.problems.errors:
        return None
    name, lead = normal(text), f"`{text}` cannot be {role}: "
    if places.named(name) is None:
        try:
            name, holdings, goal = split_name(declared.inventory.layers, name)
        except UsageError as error:
            raise UsageError(lead + str(error)) from None
    if places.layout.n_cells and _BARE_CELL.fullmatch(name) and places.named(name) is None:
        name = f"({name})"
    source = option(name)
    span = source.span(0, len(name))
    if holdings and not name:
        return Given(np.zeros(1, np.int32) if places.layout.is_placeless else None, holdings, goal, span)
    # A shell has already taken the quotes off a name.
    forms = (places.named(name) is None and parse_places(source)) or [st.Name(name, span)]
    with as_usage_error(declared, lead):
        where = places.resolve(forms, role)
    return Given(where, holdings, goal, span)
