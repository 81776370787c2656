"""How the numbers of one table are written."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from qldsl.model.rows import Floats
from qldsl.support.words import figure

_WIDEST_RANGE = 1e4
"""Past this ratio, places that suit the smallest number would be clutter in the largest."""


def writer(values: Floats, significant: int, places: int | None = None) -> Callable[[float], str]:
    """With so many `places`; or with those that give the largest number its `significant` digits, and any other two.

    Numbers that are all exact in two places, as in a textbook, are not padded.
    """
    if places is None:
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        if not len(sizes) or sizes.max() > min(_WIDEST_RANGE * sizes.min(), 1e15) or sizes.min() < 1e-6:
            return partial(figure, digits=significant)
        places = max(significant - _whole_digits(sizes.max()), 2 - _whole_digits(sizes.min()), 0)
        rounded = sizes.round(places)
        places = next(fewer for fewer in range(places + 1) if (rounded.round(fewer) == rounded).all())
        if places <= 2 and np.allclose(sizes, rounded, rtol=1e-12, atol=0):
            return partial(figure, digits=12)
        return lambda value: f"{value:.{places}f}" if value else "0"
    return lambda value: f"{value:z.{places}f}"


def _whole_digits(size: float) -> int:
    return math.floor(math.log10(size) + 1e-12) + 1
