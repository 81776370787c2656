"""The figures behind a plot: read from each run, and then summed up as lines."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qldsl.experiment.intervals import aligned, column_means, mean_of
from qldsl.experiment.measures import MEASURES, Asked, Plot, check_length, gaps, pairs_called
from qldsl.experiment.run import Run
from qldsl.experiment.watcher import Watcher
from qldsl.learn.course import Course
from qldsl.learn.loop import Episodes
from qldsl.learn.training import Training
from qldsl.model.rows import Floats, Ints
from qldsl.report import Line, Plotted

_POINTS = 1000
_NONE = np.zeros(0)


class Reading(NamedTuple):
    """One run's part in one chart. NaN is a figure that it does not have."""

    whole: float
    x: Floats = _NONE
    y: Floats = _NONE


class Cell(NamedTuple):
    learner: str
    varied: Mapping[str, float | str]
    runs: Sequence[Sequence[Reading]]
    """For each run, a reading for each chart."""


class Reader:
    """Reads one course's runs, and records only what the plot needs."""

    def __init__(self, course: Course, plot: Plot) -> None:
        self.course, self.plot = course, plot
        self._paused = [chart.kind for chart in plot.charts if chart.x_name == "updates"]
        self._takes_errors = plot.has("rms-error") and "rms-error" not in self._paused
        self._takes_steps = plot.has("regret") or any(c.x_name == "step" and "reward" in c.kind for c in plot.charts)
        self._by_pair = {
            chart: np.concatenate(
                [
                    gaps(stage) if chart.kind == "regret"
                    else pairs_called(stage, chart.action) if chart.action
                    else stage.optimum.table.best
                    for stage in course.stages
                ],
                dtype=float,
            )
            for chart in plot.charts
            if chart.kind in ("regret", "first-optimal", "first-action")
        }  # fmt: skip

    def read(
        self, seed: int, done: Run | None, to_policy: int | None, stop: Callable[[], bool]
    ) -> list[Reading] | None:
        """`done` is the same run, if it has been made already. It will do unless the training has to be watched."""
        is_watched = self._paused or self._takes_errors or self._takes_steps
        run = done if done and not is_watched else Run(self.course, seed)
        if (looks := self._train(run, stop)) is None:
            return None
        readings, episodes = [], None
        for chart in self.plot.charts:
            if not chart.x_name:
                readings.append(Reading(math.nan if to_policy is None else to_policy))
            elif chart.x_name == "updates":
                x, y = np.array(looks["updates"], float), np.array(looks[chart.kind], float)
                readings.append(Reading(y[-1], x, y) if len(y) else Reading(math.nan))
            else:
                assert isinstance(run.engine, Training)
                episodes = episodes or run.engine.episodes()
                series = self._series(chart, run.engine, episodes)
                readings.append(self._reading(series, MEASURES[chart.kind].is_total))
        return readings

    def _train(self, run: Run, stop: Callable[[], bool]) -> dict[str, list[float | None]] | None:
        """To the end. Returns the figures that only a pause can give."""
        engine = run.engine
        looks: dict[str, list[float | None]] = {name: [] for name in ("updates", *self._paused)}
        if isinstance(engine, Training):
            if self._takes_errors:
                engine.measure_at(np.arange(1, engine.least_clock // engine.stride + 1))
            if self._takes_steps:
                engine.step_rewards = []
        pauses = Watcher(run, measures=False).pauses() if self._paused else run.slices()
        for is_look in pauses:
            if stop():
                return None
            if is_look:
                looks["updates"].append(engine.updates)
                for kind in self._paused:
                    looks[kind].append(
                        run.rms_error() if kind != "loss" else None if engine.predicts else run.grade().loss
                    )
            if isinstance(engine, Training) and (self._takes_steps or self.plot.has("episodes")):
                check_length(engine.steps, "steps")
        return looks

    def _series(self, chart: Asked, engine: Training, episodes: Episodes) -> Floats:
        """A figure for each step, or for each episode that ended."""
        ended, by_step = engine.episodes_done, chart.x_name == "step"
        if chart.kind == "rms-error":
            return engine.readings()[1]
        if chart.kind == "steps":
            return episodes.steps[:ended].astype(float)
        if chart.kind.startswith("first-"):
            return self._by_pair[chart][episodes.opening[:ended]]
        if chart.kind == "episodes":
            return np.bincount(episodes.steps[:ended].cumsum() - 1, minlength=engine.steps).cumsum(dtype=float)
        if chart.kind == "regret":
            regret = self._by_pair[chart][np.concatenate([np.zeros(0, int), *engine.step_pairs])].cumsum()
            return regret if by_step else regret[episodes.steps[:ended].cumsum() - 1]
        rewards = np.concatenate([_NONE, *(engine.step_rewards or ())]) if by_step else episodes.reward[:ended]
        return rewards if chart.kind == "reward" else rewards.cumsum()

    def _reading(self, series: Floats, is_total: bool) -> Reading:
        if not (count := len(series)):
            return Reading(math.nan)
        whole = float(series[-1] if is_total else series.sum() / count)
        if self.plot.against:
            return Reading(whole)
        if (span := min(self.plot.smooth, count)) > 1:
            sums = series.cumsum()
            series = (sums - np.append(np.zeros(span), sums[:-span])) / np.minimum(np.arange(1, count + 1), span)
        edges, ends, widths = even_bins(count, _POINTS)
        if len(ends) < count:
            series = series[edges[1:] - 1] if is_total else np.add.reduceat(series, edges[:-1]) / widths
        return Reading(whole, ends, series)


@lru_cache(64)
def even_bins(count: int, most: int) -> tuple[Ints, Floats, Ints]:
    """Their edges, ends and widths."""
    edges = np.append(np.arange(0, count, -(-count // most)), count)
    return edges, edges[1:].astype(float), np.diff(edges)


def plotted(plot: Plot, cells: Sequence[Cell]) -> list[Plotted]:
    return [_plotted(plot, index, cells) for index in range(len(plot.charts))]


def _plotted(plot: Plot, index: int, cells: Sequence[Cell]) -> Plotted:
    chart = plot.charts[index]
    measure = MEASURES[chart.kind]
    least = -math.inf if "reward" in chart.kind else 0.0
    most = 1.0 if chart.kind.startswith("first-") else math.inf
    lines: dict[object, Line] = {}
    wholes = []
    for number, cell in enumerate(cells):
        readings = [run[index] for run in cell.runs]
        wholes.append(mean_of([each.whole if math.isfinite(each.whole) else None for each in readings], least))
        xs: Sequence[float | str]
        if plot.against:
            xs, table = [cell.varied[plot.against]], np.array([[each.whole] for each in readings])
        else:
            x, table = aligned([(each.x, each.y) for each in readings], holds=chart.x_name == "updates")
            xs = x.tolist()
        rest = {name: value for name, value in cell.varied.items() if name != plot.against}
        # A line goes through the methods, if they are the x axis, though each cell is named after its own.
        learner = "" if plot.against == "method" and cell.learner == str(xs[0]).lower() else cell.learner
        key = (learner, *rest.values()) if plot.against else number
        line = lines.setdefault(key, Line(learner, rest, [], [], [], [], []))
        means, halves, counts = column_means(table)
        kept = np.flatnonzero(counts)
        line.x.extend(xs[place] for place in kept.tolist())
        columns = means, (means - halves).clip(least), (means + halves).clip(max=most)
        for column, figures in zip((line.mean, line.low, line.high), columns):
            column.extend(figures[kept].tolist())
        line.runs.extend(counts[kept].tolist())
    title = f"{measure.title} {chart.action}".rstrip()
    if chart.kind in ("reward", "steps"):
        title += " in a step" if chart.x_name == "step" else " in an episode"
    how = f"mean of the last {plot.smooth:,}" * (plot.smooth > 1)
    if plot.against and chart.x_name:
        how = "at the end" if measure.is_total or chart.x_name == "updates" else "mean over the run"
    x_name = plot.against or chart.x_name
    is_log = not chart.x_name
    return Plotted(
        chart.name, title, how, x_name, list(lines.values()), wholes, bool(plot.against), measure.is_share, is_log,
        measure.worse,
    )  # fmt: skip
