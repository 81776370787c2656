"""Many seeds of one learner: what is measured in each run, and how the runs are summed up."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qldsl.experiment.intervals import curve_of, mean_of, share_of
from qldsl.experiment.plotting import Reader, Reading, even_bins
from qldsl.experiment.run import Run
from qldsl.experiment.watcher import Watcher
from qldsl.learn import watching
from qldsl.learn.course import Course
from qldsl.learn.training import Training
from qldsl.methods import Learner
from qldsl.model.rows import Floats, Ints
from qldsl.report import Summary
from qldsl.support import prices, tiers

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


def run_trials(reader: Reader, seeds: Sequence[int], graded: bool, stop: Callable[[], bool] = bool) -> list[Trial]:
    """A top-level function of picklable things, so that any executor can run it.

    Runs that are not `graded` have only their plot's readings, or if there is no plot, their usual curves.
    """
    trials: list[Trial] = []
    for seed in seeds:
        if stop():
            break
        run, trial = None, _UNGRADED
        if graded or not reader.plot.charts:
            run = Run(reader.course, seed)
            if not (found := _predicting(run, stop) if run.engine.predicts else _controlling(run, graded, stop)):
                break
            trial = found
        if (readings := reader.read(seed, run, trial.updates_to_policy, stop) if reader.plot.charts else []) is None:
            break
        trials.append(trial._replace(readings=readings, seed=seed))
    return trials


def prepare(course: Course, runs: int) -> None:
    """Find the exact values once, so that no worker has to; and tell the kernels of the work to come."""
    for stage in course.stages:
        _ = stage.policy is None or stage.v_truth
        _ = course.predicts or (stage.yardstick, stage.optimum.arrives)
    if not course.learner.own:
        learner, route = course.learner, int(np.count_nonzero(course.stages[0].optimum.route))
        tiers.foresee(prices.UPDATE * runs * (learner.whole("steps") + learner.whole("episodes") * route))


def _controlling(run: Run, graded: bool, stop: Callable[[], bool]) -> Trial | None:
    engine, watcher, stage, to_policy = run.engine, Watcher(run, measures=True), run.stage, None
    while not engine.finished:
        if stop():
            return None
        is_plausible = watcher.advance(watching.IF_PLAUSIBLE if graded and to_policy is None else watching.NEVER)
        if run.stage is not stage:  # what was right is right no longer
            to_policy, stage = None, run.stage
            is_plausible = graded and watcher.first_of_stage < len(watcher.looks)
        if is_plausible and run.grade().optimal:
            to_policy = engine.updates
    (reward, curves), looks = _by_episode(run), watcher.looks
    curves["q_error"] = looks[:, watching.UPDATES].copy(), looks[:, watching.ERROR].copy()
    if not graded:
        return Trial(None, None, None, None, None, curves)
    grade, latest = run.grade(), looks[watcher.first_of_stage :]
    if to_policy is None and grade.optimal:
        to_policy = engine.updates
    close = latest[latest[:, watching.IS_CLOSE] > 0, watching.UPDATES]
    return Trial(grade.optimal, grade.loss, to_policy, int(close[0]) if len(close) else None, reward, curves)


def _predicting(run: Run, stop: Callable[[], bool]) -> Trial | None:
    """The loop measures the table itself, since a pause after each episode would cost more than a small run."""
    engine = run.engine
    assert isinstance(engine, Training)
    edges, ends, widths = _bins(run.course.learner.whole("episodes"), _MOST_EPISODES)
    engine.measure_at(edges[1:])
    if any(stop() for _ in run.slices()):
        return None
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
    if len(ends) < len(episodes.reward):
        columns = {name: np.add.reduceat(each[: edges[-1]], edges[:-1]) / widths for name, each in columns.items()}
    curves = {name: (ends, each) for name, each in columns.items()}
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
