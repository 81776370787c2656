"""How a policy compares with the optimum."""

from functools import cached_property

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import Cause, Table, Verdict
from qldsl.search.reach import leads_to, reachable
from qldsl.solve.chain import Chain, evenly
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import choose, ties

CLOSE = 0.01
_UNDERFLOW = 1e-300


def learned_table(optimum: Optimum, q: Floats, tally: Ints, initial: float | None) -> Table:
    """The policy in a learner's table. It breaks ties by the steps in `tally`, and uses no exact value."""
    model = optimum.model
    tried = model.over_outcomes(np.add, tally) > 0
    values, best = ties(model, q, optimum.tolerance)
    chosen, leads_on = choose(model, model.goals, best, tally.astype(float))
    unknown = ~model.over_pairs(np.logical_or, tried)
    # A row that is still as it began is no policy either, unless the learner's own steps bear it out.
    if initial is not None and (unmoved := model.over_pairs(np.logical_and, q == initial) & ~unknown).any():
        surprise = model.reward + model.discount * values[model.next_state] - initial
        belied = model.over_outcomes(np.logical_or, (tally > 0) & (np.abs(surprise) > _UNDERFLOW))
        doubtful = model.over_pairs(np.logical_or, belied) | (~model.over_pairs(np.logical_and, tried) & ~leads_on)
        unknown |= leads_to(model, unmoved & doubtful, tried & model.for_pairs(unmoved))
    unknown &= optimum.survey.valued
    without = unknown | ~(optimum.survey.valued | model.ends)
    values[without], chosen[without] = np.nan, -1
    return Table(q, values, best & model.for_pairs(~without), chosen, unknown)


class Grade:
    """Judges the policy that splits each state's choice evenly over its `taken` pairs."""

    def __init__(self, optimum: Optimum, taken: Mask) -> None:
        self.optimum, self.model, self.taken = optimum, optimum.model, taken

    @cached_property
    def reached(self) -> Mask:
        return reachable(self.model, self.optimum.starts, self.taken) & self.optimum.survey.valued

    @cached_property
    def mistaken(self) -> Mask:
        """The states that matter where the policy has no action, or one that is not optimal."""
        model, optimum = self.model, self.optimum
        errs = model.over_pairs(np.logical_or, self.taken & ~optimum.table.best)
        return (errs | ~model.over_pairs(np.logical_or, self.taken)) & (self.reached | optimum.route)

    @cached_property
    def stuck(self) -> Mask:
        """Where the policy goes nowhere though the optimum does, which tied values can hide."""
        model, optimum = self.model, self.optimum
        stuck = np.zeros(model.n_states, bool)
        stuck[optimum.starts] = optimum.arrives[optimum.starts]
        if stuck.any():
            stuck &= ~leads_to(model, model.goals, self.taken)
        if model.discount == 1:
            stuck |= self.reached & ~leads_to(model, model.ends, self.taken)
        return stuck

    @property
    def optimal(self) -> bool:
        return not (self.mistaken.any() or self.stuck.any())

    @property
    def close(self) -> bool:
        return self.optimal or (not self.stuck.any() and self.loss is not None and self.loss <= CLOSE)

    @cached_property
    def loss(self) -> float | None:
        if self.optimal:
            return 0.0
        model, optimum = self.model, self.optimum
        if model.discount == 1 and self.stuck.any() and not leads_to(model, model.ends, self.taken)[self.reached].all():
            return None
        exact = optimum.table.values[optimum.starts]
        own = Chain(model, model.goals, evenly(model, self.taken), optimum.starts).values()
        gap = float(np.mean(exact - own))
        if np.isnan(gap):
            return None
        # Far from a goal, values can be so small that the optimum's own ties give up as much as this.
        if gap <= 100 * optimum.tolerance * np.nanmax(np.abs(optimum.table.values)) and not self.stuck.any():
            return 0.0
        return max(gap, 0.0) / (max(float(np.abs(exact).mean()), model.mean_plain) or 1.0)

    def verdict(self, q: Floats, visited: Mask, updates: int, causes: list[Cause]) -> Verdict:
        """`visited` marks the entries of `q` that were learned."""
        model = self.model
        wrong = self.mistaken if self.mistaken.any() else self.stuck
        unvisited = self.optimum.survey.valued & ~model.over_pairs(np.logical_or, visited)
        error = np.fmax.reduce(np.abs(q - self.optimum.table.q), where=visited, initial=0.0)
        names = model.names(np.flatnonzero(wrong)), model.names(np.flatnonzero(unvisited))
        return Verdict(self.optimal, self.loss, *names, float(error), updates, self.close, causes)
