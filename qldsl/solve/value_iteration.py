"""Plain, synchronous sweeps from zero, as the books show them (Sutton and Barto, sections 4.1 and 4.4)."""

from collections.abc import Iterator

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.report import Table
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import ROUNDING, choose, ties_by_size
from qldsl.support import prices
from qldsl.support.budget import spend

_AS_IF_SOLVED = 100_000
"""Exact values round about as much as so many sweeps would."""


def swept(model: Model, chances: Floats | None = None) -> Iterator[Floats]:
    """Zeros, and then the values after each sweep, until none moves: the best action's, or the mean by `chances`."""
    values = np.zeros(model.n_states)
    while True:
        yield values
        spend(prices.SMALL_SOLVE)
        q = backup(model, values)
        ahead = model.over_pairs(np.maximum, q) if chances is None else model.over_pairs(np.add, chances * q)
        if (ahead == values).all():
            return
        values = ahead


def greedy(model: Model, values: Floats, sweeps: int = _AS_IF_SOLVED) -> Table:
    """These values, with the Q and the policy that look one step ahead to them."""
    q = backup(model, values)
    best = ties_by_size(model, q, np.abs(values), np.full(model.n_states, ROUNDING * (1 + sweeps**0.5)))
    return Table(q, values, best, choose(model, model.goals, best, model.chance)[0], np.zeros(model.n_states, bool))
