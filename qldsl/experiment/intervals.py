"""Means over seeds, with their 95% intervals."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from qldsl.model.rows import Floats
from qldsl.report import Curve, Estimate

_Z = 1.959964


def _half_width(deviation: Floats | float, count: int) -> Floats | float:
    return _student(count - 1) * deviation / math.sqrt(count)


def mean_of(figures: Sequence[float | None], least: float = -math.inf) -> Estimate:
    """Student's interval."""
    known = np.array([figure for figure in figures if figure is not None], float)
    if not len(known):
        return Estimate(None, None, None, None, 0)
    mean = float(known.mean())
    if len(known) == 1:
        return Estimate(mean, None, None, mean, 1)
    half = float(_half_width(float(known.std(ddof=1)), len(known)))
    return Estimate(mean, max(mean - half, least), mean + half, float(np.median(known)), len(known))


def share_of(flags: Sequence[bool]) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    count, share = len(flags), sum(flags) / len(flags)
    shrink = 1 + _Z**2 / count
    centre = (share + _Z**2 / (2 * count)) / shrink
    half = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / shrink
    return Estimate(share, min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share), None, count)


def curve_of(runs: list[tuple[Floats, Floats]], holds: bool) -> Curve:
    """If the figure `holds` after a run's end, the curve is as long as the longest run; else the shortest."""
    x = (max if holds else min)((x for x, _ in runs), key=lambda x: x[-1] if len(x) else 0)
    if not all(len(own) for own, _ in runs):
        return Curve([], [], [], [])
    table = np.array([y if own is x else np.interp(x, own, y) for own, y in runs])
    mean = table.mean(axis=0)
    half = _half_width(table.std(axis=0, ddof=1), len(runs)) if len(runs) > 1 else 0.0
    return Curve(x.tolist(), mean.tolist(), (mean - half).tolist(), (mean + half).tolist())


@cache
def _student(freedom: int) -> float:
    """Student's t at 97.5%, by Newton's method, since SciPy takes longer to load than a small comparison to run.

    With t = √ν tan θ, the density is proportional to cos^(ν − 1) θ.
    """
    nodes, weights = np.polynomial.legendre.leggauss(48)

    def area(angle: float) -> float:
        return float(weights @ np.cos((nodes + 1) * angle / 2) ** (freedom - 1)) * angle / 2

    wanted, angle = 0.95 * area(min(math.pi / 2, 10 / math.sqrt(freedom))), 0.0
    for _ in range(30):
        angle += (wanted - area(angle)) / math.cos(angle) ** (freedom - 1)
    return math.sqrt(freedom) * math.tan(angle)
