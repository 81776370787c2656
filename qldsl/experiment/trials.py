"""Many seeds of one learner: what is measured in each run, and how the runs are summed up."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qldsl.experiment.intervals import curve_of, mean_of, share_of
from qldsl.experiment.run import Run
from qldsl.learn.training import Training
from qldsl.methods import Learner
from qldsl.model.rows import Floats, Ints
from qldsl.report import Summary
from qldsl.settings import Value
from qldsl.solve.optimum import Optimum
from qldsl.support.tiers import Flat, Kernel

_GROWTH = 1.1
"""A run is looked at whenever its updates have grown by this factor."""
_POINTS = 500


class Trial(NamedTuple):
    optimal: bool
    loss: float | None
    updates_to_policy: int | None
    updates_to_table: int | None
    reward: float | None
    curves: dict[str, tuple[Floats, Floats]]


def run_trials(
    optimum: Optimum, learner: Learner, seeds: Sequence[int], stop: Callable[[], bool] = bool
) -> list[Trial]:
    """A top-level function of picklable things, so that any executor can run it."""
    model, exact = optimum.model, optimum.table
    graded = np.flatnonzero(optimum.survey.usable & model.for_pairs(optimum.reached)).astype(np.int32)
    route = np.flatnonzero(optimum.route).astype(np.int32)
    world = model.first_pair, model.first_outcome, exact.q, optimum.leeway, exact.best, graded, route
    trials: list[Trial] = []
    for seed in seeds:
        run = Run(optimum, learner._replace(settings={**learner.settings, "seed": Value.of(seed)}))
        to_policy = to_table = None
        counts, errors = [], []
        for updates in run.checkpoints(_GROWTH, max(len(route), 1)):
            if stop():
                return trials
            error, is_close, is_plausible = _look(model.n_pairs, world, run.engine.q, run.engine.tally)
            counts.append(updates)
            errors.append(error)
            if to_table is None and is_close:
                to_table = updates
            if to_policy is None and is_plausible and run.grade().optimal:
                to_policy = updates
        grade = run.grade()
        if to_policy is None and grade.optimal:
            to_policy = run.engine.updates
        curves = {"q_error": (np.array(counts, float), np.array(errors))}
        reward = None
        if isinstance(run.engine, Training) and len((episodes := run.engine.episodes()).reward):
            reward = float(episodes.reward.mean())
            edges = _bins(run.learner.whole("episodes"), run.engine.episodes_done or 1)
            for name, column in (("reward", episodes.reward), ("steps", episodes.steps)):
                curves[name] = (
                    edges[1:].astype(float),
                    np.add.reduceat(column[: edges[-1]], edges[:-1]) / np.diff(edges),
                )
        trials.append(Trial(grade.optimal, grade.loss, to_policy, to_table, reward, curves))
    return trials


def summarise(learner: Learner, varied: dict[str, float | str], trials: Sequence[Trial]) -> Summary:
    settings = {name: value for name, value in learner.settings.items() if name != "seed"}
    names = [name for name in ("reward", "steps", "q_error") if any(name in trial.curves for trial in trials)]
    return Summary(
        learner.name,
        str(learner._replace(settings=settings)),
        varied,
        len(trials),
        share_of([trial.optimal for trial in trials]),
        mean_of([trial.loss for trial in trials], least=0),
        mean_of([trial.updates_to_policy for trial in trials], least=0),
        mean_of([trial.updates_to_table for trial in trials], least=0),
        mean_of([trial.reward for trial in trials]),
        {name: curve_of([t.curves[name] for t in trials if name in t.curves], name == "q_error") for name in names},
    )


def _bins(budget: int, episodes: int) -> Ints:
    """Edges that are the same for every seed: even ones for a known number of episodes, else widening."""
    if budget:
        return np.append(np.arange(0, budget, -(-budget // _POINTS)), budget)
    edges = np.unique(np.append(0, np.ceil(1.05 ** np.arange(math.log(episodes, 1.05) + 1))).astype(np.int64))
    return edges[edges <= episodes]


@Kernel
def _look(world: Flat, q: Flat, tally: Flat) -> tuple[float, bool, bool]:
    """The largest |Q − Q*|, with an unknown entry as 0; if Q is within 1%; and if the policy could be optimal.

    That needs a tried, optimal action at the top of each row on the optimum's route, which is far
    cheaper to test than a whole verdict.
    """
    first_pair, first_outcome, exact, leeway, is_best, graded, route = world
    error, is_close = 0.0, True
    for pair in graded:
        miss = abs(q[pair] - exact[pair]) if q[pair] == q[pair] else abs(exact[pair])
        error, is_close = max(error, miss), is_close and miss <= leeway[pair]
    for state in route:
        top = top_right = -np.inf
        for pair in range(first_pair[state], first_pair[state + 1]):
            if q[pair] > top:
                top = q[pair]
            if is_best[pair] and q[pair] > top_right:
                top_right = q[pair]
        tried = 0
        for outcome in range(first_outcome[first_pair[state]], first_outcome[first_pair[state + 1]]):
            tried |= tally[outcome]
        if not tried or top_right < top - 1e-9 * abs(top):
            return error, is_close, False
    return error, is_close, True
