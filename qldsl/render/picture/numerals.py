"""Numbers as a picture writes them."""

import math

import numpy as np

from qldsl.model.rows import Floats
from qldsl.render.digits import Writer, whole_digits, writer
from qldsl.support.words import figure


def cell_writer(numbers: Floats, places: int | None) -> Writer:
    """Three digits, and a fourth where the usual number has fewer before its point than the largest has."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    is_uneven = len(sizes) and whole_digits(sizes.max()) > max(whole_digits(np.median(sizes)), 0)
    return writer(numbers, 4 if is_uneven else 3, places, brief)


def brief(number: float, digits: int = 3) -> str:
    """A lone number, short enough for a cell."""
    if abs(number) >= 1e6 or 0 < abs(number) < 1e-3:
        return f"{number:.1e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return figure(number, digits - (abs(number) < 0.1))


def signed(reward: float) -> str:
    return "varies" if math.isnan(reward) else "+" * bool(reward > 0) + brief(reward, 4)
