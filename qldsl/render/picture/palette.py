"""The colours of every picture. They build on Okabe and Ito's, and no meaning rests on hue alone."""

import math
from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints

PAPER, INK, FAINT, RULE = "#ffffff", "#1b1f24", "#57606a", "#c5ccd3"
BEST, PATH, REST = "#0067a3", "#d55e00", "#969da5"
GOAL, TRAP, START, ITEM = "#8fdcbe", "#f5b08a", "#f7ec7a", "#e69f00"
PORTAL, PORTAL_INK, WIND = "#e2d9f3", "#6f42a8", "#003d2e"
TRAIL = "#ffb866"
"""The path, where arrows and numbers lie on top of it."""
OBSTACLE, BLANK = "#454c54", "#e6e6e3"

_ANCHORS = np.array([(222, 119, 128), (243, 193, 196), (250, 250, 250), (176, 211, 236), (74, 152, 212)])
ZERO = 47
SHADES = [
    "#" + bytes(round(np.interp(at, np.linspace(-1, 1, 5), channel)) for channel in _ANCHORS.T).hex()
    for at in np.linspace(-1, 1, 2 * ZERO + 1)
]
"""From red through white, at ZERO, to blue. Lightness falls steadily both ways, and INK reads on them all."""


class Scale(NamedTuple):
    """Maps values to SHADES: red below zero and blue above, and darker the farther from it."""

    low: float
    high: float

    @classmethod
    def spanning(cls, *values: Floats) -> "Scale":
        known = np.concatenate([part[np.isfinite(part)] for part in values])
        return cls(float(known.min()), float(known.max())) if len(known) else cls(0.0, 0.0)

    def levels(self, values: Floats) -> Ints:
        """Indices into SHADES, and one past its end for NaN."""
        palest = min(max(0, self.low), self.high)  # values of one sign use the whole of their hue
        reach = max(self.high - palest, palest - self.low) or math.inf
        share = (np.clip(values, self.low, self.high) - palest) / reach
        return np.where(np.isnan(values), len(SHADES), np.round(ZERO * (1 + share))).astype(np.uint8)

    def colours(self, values: Floats) -> list[str]:
        shades = [*SHADES, BLANK]
        return [shades[level] for level in self.levels(values).tolist()]
