"""Many seeds of one learner: what is measured in each run, and how the runs are summed up."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qldsl.experiment.grading import CLOSE
from qldsl.experiment.run import Run
from qldsl.learn.training import Training
from qldsl.model.rows import Floats, Ints
from qldsl.report import Curve, Estimate, Summary
from qldsl.settings import Learner, Value
from qldsl.solve.optimum import Optimum
from qldsl.support.tiers import Flat, Kernel

_GROWTH = 1.1
"""A run is looked at whenever its updates have grown by this factor."""
_POINTS = 500
_Z = 1.959964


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
    target = CLOSE * np.abs(exact.q[graded]).max(initial=0.0)
    route = np.flatnonzero(optimum.route).astype(np.int32)
    margin = 10 * optimum.tolerance * np.fmax.reduce(np.abs(exact.q), initial=0.0)
    world = model.first_pair, model.first_outcome, exact.q, exact.best, graded, route
    trials: list[Trial] = []
    for seed in seeds:
        run = Run(optimum, learner._replace(settings={**learner.settings, "seed": Value.of(seed)}))
        to_policy = to_table = None
        counts, errors = [], []
        for updates in run.checkpoints(_GROWTH, max(len(route), 1)):
            if stop():
                return trials
            error, is_plausible = _look(model.n_pairs, world, run.engine.q, run.engine.tally, 2 * margin)
            counts.append(updates)
            errors.append(error)
            if to_table is None and error <= target:
                to_table = updates
            if to_policy is None and is_plausible and run.grade().optimal:
                to_policy = updates
        grade = run.grade()
        if to_policy is None and grade.optimal:
            to_policy = run.engine.updates
        curves = {"q_error": (np.array(counts, float), np.array(errors))}
        reward = None
        if isinstance(run.engine, Training) and run.engine.episodes_done:
            episodes = run.engine.episodes()
            reward = float(episodes.reward.mean())
            edges = _bins(run.learner.whole("episodes"), len(episodes.reward))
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
        _share([trial.optimal for trial in trials]),
        _mean([trial.loss for trial in trials], least=0),
        _mean([trial.updates_to_policy for trial in trials], least=0),
        _mean([trial.updates_to_table for trial in trials], least=0),
        _mean([trial.reward for trial in trials]),
        {name: _curve([t.curves[name] for t in trials if name in t.curves], name == "q_error") for name in names},
    )


def _bins(budget: int, episodes: int) -> Ints:
    """Edges that are the same for every seed: even ones for a known number of episodes, else widening."""
    if budget:
        return np.append(np.arange(0, budget, -(-budget // _POINTS)), budget)
    edges = np.unique(np.append(0, np.ceil(1.05 ** np.arange(math.log(episodes, 1.05) + 1))).astype(np.int64))
    return edges[edges <= episodes]


def _half_width(deviation: Floats | float, count: int) -> Floats | float:
    from scipy.special import stdtrit

    return stdtrit(count - 1, 0.975) * deviation / math.sqrt(count)


def _mean(figures: Sequence[float | None], least: float = -math.inf) -> Estimate:
    """Student's interval."""
    known = np.array([figure for figure in figures if figure is not None], float)
    if not len(known):
        return Estimate(None, None, None, None, 0)
    mean = float(known.mean())
    if len(known) == 1:
        return Estimate(mean, None, None, mean, 1)
    half = float(_half_width(float(known.std(ddof=1)), len(known)))
    return Estimate(mean, max(mean - half, least), mean + half, float(np.median(known)), len(known))


def _share(flags: Sequence[bool]) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    count, share = len(flags), sum(flags) / len(flags)
    shrink = 1 + _Z**2 / count
    centre = (share + _Z**2 / (2 * count)) / shrink
    half = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2)) / shrink
    return Estimate(share, min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share), None, count)


def _curve(runs: list[tuple[Floats, Floats]], holds: bool) -> Curve:
    """If the figure `holds` after a run's end, the curve is as long as the longest run; else the shortest."""
    x = (max if holds else min)((x for x, _ in runs), key=lambda x: x[-1] if len(x) else 0)
    if not all(len(own) for own, _ in runs):
        return Curve([], [], [], [])
    table = np.array([np.interp(x, *run) for run in runs])
    mean = table.mean(axis=0)
    half = _half_width(table.std(axis=0, ddof=1), len(runs)) if len(runs) > 1 else 0.0
    return Curve(x.tolist(), mean.tolist(), (mean - half).tolist(), (mean + half).tolist())


@Kernel
def _look(world: Flat, q: Flat, tally: Flat, margin: float) -> tuple[float, bool]:
    """The largest |Q − Q*|, counting an unknown entry as 0; and whether the policy could be optimal.

    That needs a tried, optimal action at the top of each row on the optimum's route, which is far
    cheaper to test than a whole verdict.
    """
    first_pair, first_outcome, exact, is_best, graded, route = world
    error = 0.0
    for pair in graded:
        error = max(error, abs(q[pair] - exact[pair]) if q[pair] == q[pair] else abs(exact[pair]))
    for state in route:
        top = top_right = -np.inf
        for pair in range(first_pair[state], first_pair[state + 1]):
            if q[pair] > top:
                top = q[pair]
            if is_best[pair] and q[pair] > top_right:
                top_right = q[pair]
        tried = 0
        for outcome in range(first_outcome[first_pair[state]], first_outcome[first_pair[state + 1]]):
            tried += tally[outcome]
        if not tried or top_right < top - margin:
            return error, False
    return error, True
