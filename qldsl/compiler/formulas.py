"""Expressions whose names are resolved, and their values over arrays of states.

Everything is a float. A condition is 0 or 1, a value that is only a name has a code, and NaN is a fault, which
spreads to whatever uses it. So a fault in a branch that is not taken does no harm.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from qldsl.model.layers import Layers
from qldsl.model.layout import Layout
from qldsl.model.rows import Floats, Ints
from qldsl.support import prices
from qldsl.support.budget import spend


class Read(NamedTuple):
    kind: str
    """`variable`, `items`, `cell`, `local`, or `constant` in a formula that many rules share."""
    key: int


Formula = tuple[float | Read | str, ...]
"""A tree in postfix order, so that it is hashed and evaluated without recursion. Empty if none is stated."""
Reader = Callable[[Read], Any]
Faulted = Callable[[Any, str], None]
"""Is told where a result is NaN, and why."""

UNKNOWN: Formula = (Read("unknown", 0),)
"""Stands for a mistake that has been reported, and silences those that would follow from it."""
TOO_LARGE = "this number is too large to be finite"
DIVIDES_BY_ZERO = "this divides by zero"


def _compare(test: np.ufunc) -> Callable[[Any, Any], Any]:
    """Numbers that differ only by rounding are equal, so that 0.1 * 3 = 0.3."""

    def compare(left: Any, right: Any) -> Any:
        gap = left - right
        return np.where(np.isnan(gap), np.nan, test(np.where(np.abs(gap) <= 4e-16 * np.abs(left), 0, gap), 0))

    return compare


def _rounding(to_whole: np.ufunc) -> Callable[[Any], Any]:
    """floor(0.29 * 100) is 29, though the product is a little less."""
    return lambda x: np.where(np.abs(x - np.rint(x)) <= 4e-16 * np.abs(x), np.rint(x), to_whole(x))


_COMPARISONS = {
    "=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
}  # fmt: skip
_OPERATIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "+": (2, np.add),
    "-": (2, np.subtract),
    "*": (2, np.multiply),
    "/": (2, np.divide),
    "mod": (2, np.mod),
    "^": (2, lambda base, power: np.power(base, power) + 0 * base * power),
    "negate": (1, np.negative),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
    "abs": (1, np.abs),
    "floor": (1, _rounding(np.floor)),
    "ceil": (1, _rounding(np.ceil)),
    "sqrt": (1, np.sqrt),
    "variance": (1, lambda deviation: np.where(deviation < 0, np.nan, deviation * deviation)),
    **{sign: (2, _compare(test)) for sign, test in _COMPARISONS.items()},
    "not": (1, lambda a: 1 - a),
    "and": (2, lambda a, b: np.where(a == 1, b, a)),
    "or": (2, lambda a, b: np.where(a == 0, b, a)),
    "if": (3, lambda otherwise, holds, then: np.where(holds == 1, then, otherwise + holds)),
}
_RISKS = {
    **dict.fromkeys(("+", "-", "*"), TOO_LARGE),
    "/": DIVIDES_BY_ZERO,
    "mod": DIVIDES_BY_ZERO,
    "^": "this power is no finite real number",
    "sqrt": "this takes the square root of a negative number",
    "variance": "this standard deviation is negative, or too large",
}


def evaluate(formula: Formula, read: Reader, faulted: Faulted) -> Any:
    """An array, or a scalar if nothing in it varies."""
    stack: list[Any] = []
    with np.errstate(all="ignore"):
        for term in formula:
            if not isinstance(term, str):
                stack.append(read(term) if isinstance(term, Read) else term)
                continue
            count, operation = _OPERATIONS[term]
            stack[-count:], given = [operation(*stack[-count:])], stack[-count:]
            spend(prices.OPERATION + prices.ARRAY_PASS * np.size(stack[-1]))
            if term in _RISKS and not np.isfinite(stack[-1]).all():
                stack[-1] = _spoilt(stack[-1], ~np.isnan(sum(given)), _RISKS[term], faulted)
        return _spoilt(stack[0], np.isinf(stack[0]), TOO_LARGE, faulted) if np.isinf(stack[0]).any() else stack[0]


def _spoilt(result: Any, is_new: Any, why: str, faulted: Faulted) -> Any:
    faulted(~np.isfinite(result) & is_new, why)
    return np.where(np.isfinite(result), result, np.nan)


def constant(formula: Formula) -> float | None:
    return formula[0] if len(formula) == 1 and isinstance(formula[0], float) else None


def total(first: Formula, second: Formula) -> Formula:
    if UNKNOWN in (first, second):
        return UNKNOWN
    amounts = constant(first), constant(second)
    if amounts[0] is not None and amounts[1] is not None:
        return (amounts[0] + amounts[1],)
    return (*first, *second, "+") if first and second else first or second


def reads(formulas: Iterable[Formula], kind: str) -> set[int]:
    return {term.key for formula in formulas for term in formula if isinstance(term, Read) and term.kind == kind}


def may_fail(formula: Formula) -> bool:
    """Whether it could have a fault in some state."""
    return any(term in _RISKS for term in formula) or bool(reads([formula], "cell"))


def shape_of(formula: Formula, constants: list[float]) -> Formula:
    """The formula with its constants moved to the list, so that rules which differ only in those share one."""
    shape = list(formula)
    for index, term in enumerate(formula):
        if isinstance(term, float):
            shape[index] = _constant(len(constants))
            constants.append(term)
    return tuple(shape)


_constant = lru_cache(1024)(partial(Read, "constant"))


def read_state(layout: Layout, layers: Layers, place: Ints, layer: Ints, part: Read, faulted: Faulted) -> Floats:
    if part.kind == "variable":
        return layers.variables[part.key].codes[layers.value(layer, part.key)]
    if part.kind == "items":
        return (layer & part.key == part.key).astype(float)
    row, column = np.divmod(place - layout.rooms.count, layout.grid.width)
    faulted(row < 0, f"a room has no `{'xy'[part.key]}`")
    return np.where(row < 0, np.nan, layout.grid.y(row) if part.key else layout.grid.x(column))  # type: ignore[arg-type]
