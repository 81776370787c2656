"""Policy iteration: evaluate, improve, and again (Sutton and Barto, section 4.3)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows
from qldsl.search.loops import closed_loops
from qldsl.solve.inverses import DENSE
from qldsl.solve.linear import UNDERFLOW, Evaluation, evaluate_policy
from qldsl.solve.ties import ROUNDING, as_mask
from qldsl.support import prices
from qldsl.support.budget import spend


class Round(NamedTuple):
    chosen: Ints
    """Each state's pair; at -1 it stops, for 0."""
    evaluation: Evaluation
    loops: list[Ints]
    """At discount 1, the pairs of each endless loop that improving this policy would have closed."""


def needs_care(rows: Rows) -> bool:
    """Whether to look for gains as small as rounding: where that is cheap, or the discount lets them add up."""
    return rows.n_states <= DENSE or 0 < rows.leak < 1e-6


def policy_iteration(rows: Rows, usable: Mask, chosen: Ints) -> Iterator[Round]:
    """Each policy, from `chosen` to an optimal one. None is worse than one before it, and all finish if that does."""
    highest, idle = np.full(rows.n_states, -np.inf), 0
    # Real ties can look like gains for ever. But a gain too small to see may open the way to a large one.
    while idle < (4 if needs_care(rows) else 1):
        states = np.flatnonzero(chosen >= 0)
        evaluation = evaluate_policy(rows, states, chosen[states])
        improved, loops = _finishing(rows, _improved(rows, usable, chosen, evaluation), chosen)
        rounding = 16 * ROUNDING * evaluation.sizes + UNDERFLOW
        if (evaluation.values >= highest - 16 * rounding).all():
            yield Round(chosen, evaluation, loops)
        if (improved == chosen).all():
            return
        idle = 0 if (evaluation.values > highest + rounding).any() else idle + 1
        highest, chosen = np.maximum(highest, evaluation.values), improved


def advantages(rows: Rows, evaluation: Evaluation) -> tuple[Floats, Floats]:
    """Each pair's Q(s, a) − V(s), summed from differences so that it has digits of its own; and its rounding."""
    spend(prices.ARRAY_PASS * 10 * rows.n_outcomes)
    source, (values, fine, _) = rows.for_outcomes(rows.pair_state), evaluation
    rise = rows.discount * ((values[rows.next_state] - values[source]) + (fine[rows.next_state] - fine[source]))
    lost = rows.leak * rows.for_pairs(values)
    magnitude = rows.average(np.abs(rows.reward) + np.abs(rise)) + np.abs(lost)
    return rows.average(rows.reward + rise) - lost, ROUNDING / 2 * magnitude + UNDERFLOW


def _improved(rows: Rows, usable: Mask, chosen: Ints, evaluation: Evaluation) -> Ints:
    advantage, rounding = advantages(rows, evaluation)
    gain = np.where(usable & ~as_mask(rows, chosen), advantage - rounding, 0.0)
    most = rows.over_pairs(np.maximum, gain)
    gainer = rows.over_pairs(np.maximum, np.where(gain == rows.for_pairs(most), np.arange(rows.n_pairs), -1))
    return np.where(most > 0, gainer, chosen)


def _finishing(rows: Rows, improved: Ints, chosen: Ints) -> tuple[Ints, list[Ints]]:
    """The improved policy, less the changes that close an endless loop; and those loops."""
    loops: list[Ints] = []
    while rows.discount == 1 and (closed := closed_loops(rows, as_mask(rows, improved))):
        loops += closed
        states = rows.pair_state[np.concatenate(closed)]
        improved[states] = chosen[states]
    return improved, loops
