"""How a policy compares with the optimum."""

from functools import cached_property

import numpy as np

from qldsl.model.rows import Floats, Mask
from qldsl.report import Cause, Verdict
from qldsl.search.reach import leads_to, reachable
from qldsl.settings import CLOSE, TOLERANCE
from qldsl.solve.chain import Chain, normalised
from qldsl.solve.linear import UNDERFLOW
from qldsl.solve.optimum import Optimum


def is_within_leeway(optimum: Optimum, q: Floats, pairs: Mask) -> bool:
    """Whether these entries are within 1% of exact, and have no value just where the exact ones have none."""
    exact = optimum.table.q
    return bool(((np.abs(q - exact) <= optimum.leeway) | (np.isnan(q) & np.isnan(exact)))[pairs].all())


def mean_over_starts(optimum: Optimum, figures: Floats) -> float:
    """Of a figure for each of `optimum.starts`, by their chances."""
    model = optimum.model
    chances = None if model.start_chances is None else model.start_chances[np.isin(model.starts, optimum.starts)]
    return float(np.average(figures, weights=chances))


class Grade:
    """Judges a policy: each pair's chance, or the pairs over which each state splits its choice evenly."""

    def __init__(self, optimum: Optimum, policy: Floats | Mask) -> None:
        self.optimum, self.model, self._policy = optimum, optimum.model, policy
        self.taken = policy > 0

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
        gaps = optimum.table.values[optimum.starts] - self.values[optimum.starts]
        if np.isnan(gaps).any():
            return None
        # Where the optimum expects no reward at all, anything given up is the whole loss.
        sizes = optimum.sizes[optimum.starts]
        losses = np.where(sizes > UNDERFLOW, gaps / np.maximum(sizes, UNDERFLOW), gaps > UNDERFLOW).clip(0)
        return mean_over_starts(optimum, losses)

    @cached_property
    def values(self) -> Floats:
        """The policy's own, in the states that it reaches."""
        model, values = self.model, np.full(self.model.n_states, np.nan)
        states = np.flatnonzero(reachable(model, self.optimum.starts, self.taken))
        values[states] = Chain(model, model.goals, normalised(model, self._policy), states).values()
        return values

    def verdict(self, q: Floats | None, known: Mask, updates: int, causes: list[Cause]) -> Verdict:
        """`known` marks the entries that were learned, or given."""
        model, optimum = self.model, self.optimum
        wrong = self.mistaken if self.mistaken.any() else self.stuck
        unvisited = optimum.survey.valued & ~model.over_pairs(np.logical_or, known)
        names = model.names(np.flatnonzero(wrong)), model.names(np.flatnonzero(unvisited))
        is_partial = bool((self.reached & ~model.over_pairs(np.logical_or, self.taken)).any())
        verdict = Verdict(self.optimal, self.loss, *names, None, updates, self.close, causes, is_partial=is_partial)
        if q is None:
            return verdict
        errors = np.abs(q - optimum.table.q)
        graded = known & ~np.isnan(errors)
        own_size = np.maximum(np.abs(optimum.table.q), model.for_pairs(optimum.sizes))
        return verdict._replace(
            q_error=float(errors.max(where=graded, initial=0.0)),
            q_exact=bool((errors <= TOLERANCE * own_size + UNDERFLOW)[graded].all()),
            q_whole=bool(graded[optimum.survey.usable].all()),
        )
