"""A slider for each `param` and for the discount."""

import math
from typing import NamedTuple

from qldsl.api.world import World
from qldsl.embed.restating import Restating, changed
from qldsl.lsp.document import Document
from qldsl.support.errors import UsageError
from qldsl.support.words import figure
from qldsl.syntax import statements as st

DISCOUNT = "discount γ"
"""No parameter can have this name."""
_MOST = 24


class Slider(NamedTuple):
    name: str
    value: float
    low: float
    high: float
    step: float


def sliders(world: World, before: list[Slider]) -> list[Slider]:
    """A slider keeps its range while its value fits, so that it does not move under the hand that drags it."""
    earlier, statements = {each.name: each for each in before}, world.compiled.statements
    shares, found = _shares(list(statements)), []
    for name, value in list(world.params.items())[:_MOST]:
        old = earlier.get(name)
        fits = old and old.low <= value <= old.high and math.isclose(round(value / old.step) * old.step, value)
        found.append(old._replace(value=value) if old and fits else _fresh(name, value, name in shares))
    is_param = any(isinstance(each, st.Discount) and each.number.word for each in statements)
    return found if is_param else [*found, _fresh(DISCOUNT, world.discount, is_share=True)]


def slid(document: Document, name: str, value: float) -> str:
    """The text, with that value."""
    if not (declared := document.declared) or not math.isfinite(value):
        raise UsageError("a slider needs a finite number, and a text that can be read")
    restating, number = Restating(document.source, declared.program.statements), figure(value, 12)
    if name != DISCOUNT and name not in declared.numbers.params:
        raise UsageError(f"this world no longer has a `param {name}`")
    [(start, end, new)] = restating.discount(number) if name == DISCOUNT else restating.param(name, number)
    if document.text[start:end].endswith("%"):
        new = figure(100 * value, 12) + "%"
    return changed(document.text, [(start, end, new)])


def _shares(statements: list[st.Statement]) -> set[str]:
    """The names that stand alone as a chance or as the discount."""
    numbers = [clause.value for clause in st.nodes_in(statements, st.Clause) if clause.keyword == "chance"]
    numbers += [chance for slip in st.nodes_in(statements, st.Slip) for chance, _ in slip.ways]
    numbers += [each.number for each in st.nodes_in(statements, st.Discount)]
    return {number.word.text for number in numbers if number and number.word}


def _fresh(name: str, value: float, is_share: bool) -> Slider:
    size = abs(value)
    if is_share or 0 < size < 1:
        high, step = (
            1.0,
            0.01 if round(size, 2) == size or size > 0.1 else 10.0 ** math.floor(max(math.log10(size) - 1, -300)),
        )
        high = min(high, 1000 * step)
    else:
        high, step = float(max(math.ceil(min(2 * size, 1e308)), 5)), 1 if size % 1 == 0 else 0.1
    return Slider(name, value, -high if value < 0 else 0, high, step)
