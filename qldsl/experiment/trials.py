"""Many seeds of one learner: what is measured in each run, and how the runs are summed up."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from qldsl.experiment.intervals import curve_of, mean_of, share_of
from qldsl.experiment.measures import Plot
from qldsl.experiment.plotting import Reader, Reading, even_bins
from qldsl.experiment.run import GROWTH, SLICE, Run
from qldsl.learn.course import Course, Stage
from qldsl.learn.training import Training
from qldsl.methods import Learner
from qldsl.model.rows import Floats, Ints
from qldsl.report import Summary
from qldsl.support.tiers import Flat, Kernel

_POINTS = 500
_MOST_EPISODES = 10**15

Curves = dict[str, tuple[Floats, Floats]]


class Trial(NamedTuple):
    optimal: bool | None
    """None for a prediction, which has the two RMS errors instead."""
    loss: float | None
    updates_to_policy: int | None
    updates_to_table: int | None
    reward: float | None
    curves: Curves
    rms_error: float | None = None
    mean_rms_error: float | None = None
    readings: Sequence[Reading] = ()
    """One for each chart of the plot."""
    seed: int = 0

    def without_curves(self) -> "Trial":
        return self._replace(curves={}, readings=[Reading(each.whole) for each in self.readings])


_UNGRADED = Trial(None, None, None, None, None, {})


def run_trials(
    course: Course, seeds: Sequence[int], plot: Plot, graded: bool, stop: Callable[[], bool] = bool
) -> list[Trial]:
    """A top-level function of picklable things, so that any executor can run it."""
    trials: list[Trial] = []
    exact, reader = cache(_exact_arrays), Reader(course, plot)
    for seed in seeds:
        run, trial = None, _UNGRADED
        if graded:
            run = Run(course, seed)
            if not (found := _predicting(run, stop) if run.engine.predicts else _controlling(run, exact, stop)):
                break
            trial = found
        if (readings := reader.read(seed, run, trial.updates_to_policy, stop) if plot.charts else []) is None:
            break
        trials.append(trial._replace(readings=readings, seed=seed))
    return trials


def prepare(course: Course) -> None:
    """Find the exact values once, so that no worker has to."""
    for stage in course.stages:
        _ = stage.policy is None or stage.v_truth
        _ = course.learner.predicts or (stage.q_truth, stage.optimum.route, stage.optimum.arrives)


def _controlling(run: Run, exact: Callable[[Stage], Flat], stop: Callable[[], bool]) -> Trial | None:
    to_policy = to_table = None
    counts, errors, stage = [], [], run.stage
    for updates in run.checkpoints(GROWTH, max(int(np.count_nonzero(run.optimum.route)), 1)):
        if stop():
            return None
        if run.stage is not stage:  # what was right is right no longer
            to_policy, to_table, stage = None, None, run.stage
        tally = run.engine.tally if run.course.warm is None and not run.engine.stage_number else run.engine.tally + 1
        error, is_close, is_plausible = _look(stage.model.n_pairs, exact(stage), run.engine.q, tally)
        counts.append(updates)
        errors.append(error)
        if to_table is None and is_close:
            to_table = updates
        if to_policy is None and is_plausible and run.grade().optimal:
            to_policy = updates
    grade = run.grade()
    if to_policy is None and grade.optimal:
        to_policy = run.engine.updates
    reward, curves = _by_episode(run)
    curves["q_error"] = np.array(counts, float), np.array(errors)
    return Trial(grade.optimal, grade.loss, to_policy, to_table, reward, curves)


def _predicting(run: Run, stop: Callable[[], bool]) -> Trial | None:
    """The loop measures the table itself, since a pause after each episode would cost more than a small run."""
    engine, size = run.engine, 4000
    assert isinstance(engine, Training)
    edges, ends, widths = _bins(run.course.learner.whole("episodes"), _MOST_EPISODES)
    engine.measure_at(edges[1:])
    while not engine.finished:
        if stop():
            return None
        engine.advance(engine.clock + (size := min(size + size // 2, SLICE)))
    (updates, errors, is_close), (reward, curves) = engine.readings(), _by_episode(run)
    to_table = int(updates[is_close.argmax()]) if is_close.any() else None
    if not len(engine.truth.entries):
        return Trial(None, None, None, None, reward, curves)
    last, widths = run.rms_error(), widths[: len(errors)]
    curves["rms_error"] = ends[: len(errors)], errors
    mean = float(errors @ widths / edges[len(errors)]) if len(errors) else last
    return Trial(None, None, None, to_table, reward, curves, last, mean)


def _by_episode(run: Run) -> tuple[float | None, Curves]:
    """The mean reward of an episode, and the curves of reward and steps."""
    engine = run.engine
    if not isinstance(engine, Training) or not len((episodes := engine.episodes()).reward):
        return None, {}
    edges, ends, widths = _bins(run.course.learner.whole("episodes"), engine.episodes_done or 1)
    columns = {"reward": episodes.reward, "steps": episodes.steps}
    curves = {name: (ends, np.add.reduceat(each[: edges[-1]], edges[:-1]) / widths) for name, each in columns.items()}
    return float(episodes.reward.sum() / len(episodes.reward)), curves


def summarise(learner: Learner, varied: dict[str, float | str], trials: Sequence[Trial]) -> Summary:
    settings = {name: value for name, value in learner.settings.items() if name != "seed"}
    names = [n for n in ("reward", "steps", "q_error", "rms_error") if any(n in trial.curves for trial in trials)]
    predicts = trials[0].optimal is None
    return Summary(
        learner.name,
        str(learner._replace(settings=settings)),
        varied,
        len(trials),
        mean_of([]) if predicts else share_of([bool(trial.optimal) for trial in trials]),
        mean_of([trial.loss for trial in trials], least=0),
        mean_of([trial.updates_to_policy for trial in trials], least=0),
        mean_of([trial.updates_to_table for trial in trials], least=0),
        mean_of([trial.reward for trial in trials]),
        {name: curve_of([t.curves[name] for t in trials if name in t.curves], name == "q_error") for name in names},
        mean_of([trial.rms_error for trial in trials], least=0) if predicts else None,
        mean_of([trial.mean_rms_error for trial in trials], least=0) if predicts else None,
    )


@lru_cache(64)
def _bins(budget: int, episodes: int) -> tuple[Ints, Floats, Ints]:
    """Edges, ends and widths that are the same for every seed: even for a known number of episodes, else widening."""
    if budget:
        return even_bins(budget, _POINTS)
    edges = np.unique(np.append(0, np.ceil(1.05 ** np.arange(math.log(episodes, 1.05) + 1))).astype(np.int64))
    edges = edges[edges <= episodes]
    return edges, edges[1:].astype(float), np.diff(edges)


def _exact_arrays(stage: Stage) -> Flat:
    model, optimum = stage.model, stage.optimum
    graded, route = stage.q_truth.entries, np.flatnonzero(optimum.route).astype(np.int32)
    return model.first_pair, model.first_outcome, optimum.table.q, optimum.leeway, optimum.table.best, graded, route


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
