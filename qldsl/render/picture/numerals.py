"""Numbers as a picture writes them."""

import math

import numpy as np

from qldsl.model.rows import Floats
from qldsl.support.words import figure

_NOISE = 1e-13
"""A number this small beside those that it was made from is rounding."""
_USUAL_DIGITS, _MOST_DIGITS = 3, 5


def without_noise(numbers: Floats, size: float = 0) -> Floats:
    """`size` is that of the rewards, since all the numbers may be noise."""
    largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=size)
    return np.where(np.abs(numbers) < _NOISE * largest, 0, numbers)


class Numerals:
    """Writes some numbers with the same places after the point: `digits`, or else as many as a usual one needs."""

    def __init__(self, numbers: Floats, digits: int | None, size: float = 0) -> None:
        sizes = np.abs(numbers[np.isfinite(numbers)])
        self._noise = _NOISE * sizes.max(initial=size)
        self._places = _places(sizes[sizes > self._noise]) if digits is None else digits

    def __call__(self, number: float) -> str:
        number = float(number) if abs(number) > self._noise else 0.0
        return brief(number) if self._places is None else f"{round(number, self._places) + 0.0:.{self._places}f}"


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
