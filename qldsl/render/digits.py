"""How the numbers of one table, or of one panel of a picture, are written."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from qldsl.model.rows import Floats
from qldsl.settings import CLOSE
from qldsl.support.words import figure

Writer = Callable[[float], str]

_WIDEST_RANGE = 1e4
"""Past this ratio, places that suit the smallest number would be clutter in the largest."""
_CELL_DIGITS = 5


def writer(values: Floats, significant: int, places: int | None = None, alone: Writer | None = None) -> Writer:
    """With so many `places`; or with those that give the largest its `significant` digits, and put none 1% off.

    Numbers that are all exact in two places, as in a textbook, are not padded. Those that can share no places are each
    written `alone`. A picture gives that, and then they must also fit its cells.
    """
    if places is not None:
        return lambda value: f"{value:z.{places}f}"
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes) or sizes.max() > min(_WIDEST_RANGE * sizes.min(), 1e15) or sizes.min() < 1e-6:
        return alone or partial(figure, digits=significant)
    most = max(significant - whole_digits(sizes.max()), 2 - whole_digits(sizes.min()), 0)
    most += not np.allclose(sizes.round(most), sizes, rtol=CLOSE, atol=0)  # or `grade` would mark this table wrong
    rounded = sizes.round(most)
    shared = next(fewer for fewer in range(most + 1) if (rounded.round(fewer) == rounded).all())
    if alone and max(whole_digits(sizes.max()), 1) + shared > _CELL_DIGITS:
        return alone
    if shared <= 2 and np.allclose(sizes, rounded, rtol=1e-12, atol=0):
        return partial(figure, digits=12)
    return lambda value: f"{value:.{shared}f}" if value else "0"


def whole_digits(size: float) -> int:
    return math.floor(math.log10(size) + 1e-12) + 1
