"""Numbers as a picture writes them."""

import math

import numpy as np

from qldsl.model.rows import Floats
from qldsl.support.words import figure

_USUAL_DIGITS, _MOST_DIGITS = 3, 5


class Numerals:
    """Writes some numbers with the same places after the point: `digits`, or else as many as a usual one needs."""

    def __init__(self, numbers: Floats, digits: int | None) -> None:
        sizes = np.abs(numbers[np.isfinite(numbers)])
        self._places = _places(sizes[sizes > 0]) if digits is None else digits

    def __call__(self, number: float) -> str:
        return brief(number) if self._places is None else f"{float(number):z.{self._places}f}"


def _places(sizes: Floats) -> int | None:
    """None if they need exponents."""
    if not len(sizes):
        return 0
    if not 1e-3 <= sizes.max() < 1e6:
        return None
    usual, largest = (math.floor(math.log10(size)) + 1 for size in (np.median(sizes), sizes.max()))
    most = max(min(_USUAL_DIGITS - max(usual, min(largest, 0)), _MOST_DIGITS - max(largest, 1)), 0)
    return next((places for places in range(most) if np.allclose(sizes.round(places), sizes, 1e-9, 0)), most)


def brief(number: float, digits: int = 3) -> str:
    """A lone number, short enough for a cell."""
    if abs(number) >= 1e6 or 0 < abs(number) < 1e-3:
        return f"{number:.1e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return figure(number, digits - (abs(number) < 0.1))


def signed(reward: float) -> str:
    return "varies" if math.isnan(reward) else "+" * bool(reward > 0) + brief(reward, 4)
