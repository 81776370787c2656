"""Refuses a vast world from a few of its rows, where an exact count would first make much of it."""

import numpy as np

from qldsl.compiler.lower.scripts import Script, Scripts
from qldsl.compiler.lower.space import Space
from qldsl.compiler.states import States
from qldsl.model.rows import Floats, Ints
from qldsl.source.diagnostics import Span
from qldsl.support import limits


def count_ways(space: Space, scripts: list[Script], states: States) -> Ints:
    """The outcomes of each script in its own state."""
    return np.bincount(Scripts(space, scripts).run(np.arange(len(scripts)), states)[0], minlength=len(scripts))


def check_estimates(space: Space, estimates: Floats, span: Span, hint: str) -> None:
    """A mean is at least half the median, so a few unusual rows cannot condemn a world."""
    if (count := float(np.median(estimates))) > 2 * limits.OUTCOMES:
        size = f"{float(f'{count:.0e}'):,.0f}" if count < 1e18 else f"{count:.0e}"
        space.problems.too_large(span, f"this makes about {size} outcomes", limits.OUTCOMES, hint)
