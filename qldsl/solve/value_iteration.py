"""Plain, synchronous value iteration, as the books show it round by round (Sutton and Barto, section 4.4)."""

from dataclasses import replace

import numpy as np

from qldsl.model.model import Model
from qldsl.report import Table
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import ROUNDING, choose, ties_within
from qldsl.support import prices
from qldsl.support.budget import spend


def value_iteration(model: Model, rounds: int) -> Table:
    """The values after so many rounds from zero, with the Q and the policy that look one step ahead to them."""
    values = np.zeros(model.n_states)
    q, done = backup(model, values), 0
    while done < rounds and ((ahead := model.over_pairs(np.maximum, q)) != values).any():
        spend(prices.SMALL_SOLVE)
        values, q, done = ahead, backup(model, ahead), done + 1
    rounding = ROUNDING * (1 + done**0.5) * backup(replace(model, reward=np.abs(model.reward)), np.abs(values))
    best = ties_within(model, q, rounding)
    return Table(q, values, best, choose(model, model.goals, best, model.chance)[0], np.zeros(model.n_states, bool))
