"""Means over seeds, with their 95% intervals."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from qldsl.model.rows import Floats, Ints
from qldsl.report import Curve, Estimate

_Z = 1.959964


def _half_width(deviation: float, count: int) -> float:
    return _student(count - 1) * deviation / math.sqrt(count)


def mean_of(figures: Sequence[float | None], least: float = -math.inf) -> Estimate:
    """Student's interval."""
    known = np.array([figure for figure in figures if figure is not None], float)
    if not len(known):
        return Estimate(None, None, None, None, 0)
    mean = float(known.mean())
    if len(known) == 1:
        return Estimate(mean, None, None, mean, 1)
    half = _half_width(float(known.std(ddof=1)), len(known))
    return Estimate(mean, max(mean - half, least), mean + half, float(np.median(known)), len(known))


def share_of(flags: Sequence[bool]) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    count, share = len(flags), sum(flags) / len(flags)
    shrink = 1 + _Z**2 / count
    centre = (share + _Z**2 / (2 * count)) / shrink
    half = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / shrink
    return Estimate(share, min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share), None, count)


def aligned(runs: list[tuple[Floats, Floats]], holds: bool) -> tuple[Floats, Floats]:
    """One x, and each run's y at it. It is the longest run's if a figure `holds` at its end, else the shortest's."""
    if not all(len(own) for own, _ in runs):
        return np.zeros(0), np.zeros((len(runs), 0))
    x = (max if holds else min)((x for x, _ in runs), key=lambda x: x[-1])
    return x, np.array([y if own is x else np.interp(x, own, y) for own, y in runs], float)


def column_means(table: Floats) -> tuple[Floats, Floats, Ints]:
    """Over the figures that are finite: each column's mean, half its interval, and how many there are."""
    known = np.isfinite(table)
    counts = known.sum(axis=0)
    means = table.sum(axis=0, where=known) / counts.clip(1)
    deviations = np.sqrt(((table - means) ** 2).sum(axis=0, where=known) / (counts - 1).clip(1))
    return means, deviations * [_half_width(1, count) if count > 1 else 0 for count in counts.tolist()], counts


def curve_of(runs: list[tuple[Floats, Floats]], holds: bool) -> Curve:
    x, table = aligned(runs, holds)
    mean, half, _ = column_means(table)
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
