"""Looks at a table as it is learned, whenever its clock has grown by a tenth.

The training loop takes them itself, since a pause for each would cost more than a small run.
"""

import math
from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints, unsigned
from qldsl.solve.optimum import Optimum
from qldsl.support.tiers import Flat, helper

GROWTH = 1.1
NEVER, IF_PLAUSIBLE, ALWAYS = range(3)
"""After which looks the loop returns."""
DUE, TAKEN, STOPS, HAS_STOPPED, NEEDS_TRYING, FIRST_LOOK = range(6)
"""Where a log holds the clock of the next look, and so on. NEEDS_TRYING is 0 if a row may be right untried."""
UPDATES, ERROR, IS_CLOSE = FIGURES = range(3)
"""A look's figures: the largest |Q − Q*|, with an unknown entry as 0, and whether Q is within 1%."""
_MOST_LOOKS = math.ceil(math.log(2.0**64, GROWTH))


class Yardstick(NamedTuple):
    """What a table is held against. None of it reaches the learner."""

    first_pair: Flat
    first_outcome: Flat
    exact: Flat
    leeway: Flat
    is_best: Flat
    graded: Flat
    route: Flat


_NONE, _NO_FIGURES = np.zeros(0, np.uint32), np.zeros(0)
NO_YARDSTICK = Yardstick(_NONE, _NONE, _NO_FIGURES, _NO_FIGURES, np.zeros(0, bool), _NONE, _NONE)


def yardstick(optimum: Optimum, graded: Ints) -> Yardstick:
    model, table, route = optimum.model, optimum.table, unsigned(np.flatnonzero(optimum.route))
    firsts = unsigned(model.first_pair), unsigned(model.first_outcome)
    return Yardstick(*firsts, table.q, optimum.leeway, table.best, graded, route)


def new_log(first: int) -> Floats:
    log = np.zeros(FIRST_LOOK + len(FIGURES) * _MOST_LOOKS)
    log[DUE] = first
    return log


def looks_in(log: Floats) -> Floats:
    """A row of FIGURES for each."""
    return log[FIRST_LOOK : FIRST_LOOK + len(FIGURES) * int(log[TAKEN])].reshape(-1, len(FIGURES))


@helper
def look(truth: Yardstick, log: Flat, q: Flat, tally: Flat, clock: int, updates: int) -> None:
    error, is_close = 0.0, True
    for pair in truth.graded:
        miss = abs(q[pair] - truth.exact[pair]) if q[pair] == q[pair] else abs(truth.exact[pair])
        error, is_close = max(error, miss), is_close and miss <= truth.leeway[pair]
    at = FIRST_LOOK + 3 * int(log[TAKEN])
    log[at + UPDATES], log[at + ERROR], log[at + IS_CLOSE] = updates, error, is_close
    log[TAKEN], log[DUE] = log[TAKEN] + 1, max(log[DUE] * GROWTH, clock + 1.0)
    log[HAS_STOPPED] = log[STOPS] == ALWAYS or (
        log[STOPS] == IF_PLAUSIBLE and _is_plausible(truth, q, tally, log[NEEDS_TRYING] > 0)
    )


@helper
def _is_plausible(truth: Yardstick, q: Flat, tally: Flat, needs_trying: bool) -> bool:
    """Whether the policy could be optimal, which is far cheaper to test than a whole verdict.

    It needs a tried, optimal action at the top of each row on the optimum's route.
    """
    first_pair, first_outcome = truth.first_pair, truth.first_outcome
    for state in truth.route:
        top = top_right = -np.inf
        for pair in range(first_pair[state], first_pair[state + 1]):
            if q[pair] > top:
                top = q[pair]
            if truth.is_best[pair] and q[pair] > top_right:
                top_right = q[pair]
        tried = 0
        for outcome in range(first_outcome[first_pair[state]], first_outcome[first_pair[state + 1]]):
            tried |= tally[outcome]
        if (needs_trying and not tried) or top_right < top - 1e-9 * abs(top):
            return False
    return True
