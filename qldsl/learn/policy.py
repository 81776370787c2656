"""The policy in a learner's table."""

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import Table
from qldsl.search.reach import leads_to
from qldsl.solve.linear import UNDERFLOW
from qldsl.solve.ties import choose, ties


def learned_table(model: Model, valued: Mask, q: Floats, tally: Ints, initial: float, given: Mask) -> Table:
    """It breaks ties by the steps in `tally`, and uses no exact value. The pairs in `given` were learned elsewhere."""
    tried = (model.over_outcomes(np.add, tally) > 0) | given
    values, best = ties(model, q)
    chosen, leads_on = choose(model, model.goals, best, tally.astype(float))
    unknown = ~model.over_pairs(np.logical_or, tried)
    # A row that is still as it began is no policy either, unless the learner's own steps bear it out.
    if (unmoved := model.over_pairs(np.logical_and, (q == initial) & ~given) & ~unknown).any():
        surprise = model.reward + model.discount * values[model.next_state] - initial
        belied = model.over_outcomes(np.logical_or, (tally > 0) & (np.abs(surprise) > UNDERFLOW))
        doubtful = model.over_pairs(np.logical_or, belied) | (~model.over_pairs(np.logical_and, tried) & ~leads_on)
        unknown |= leads_to(model, unmoved & doubtful, tried & model.for_pairs(unmoved))
    unknown &= valued
    without = unknown | ~(valued | model.ends)
    values[without], chosen[without] = np.nan, -1
    return Table(q, values, best & model.for_pairs(~without), chosen, unknown)
