"""Learners × seeds × whatever is varied, on any executor."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from functools import partial
from typing import Any

from qldsl import render
from qldsl.api import options
from qldsl.api.cases import Case, Seeds, cases_of
from qldsl.api.result import Interrupted
from qldsl.api.world import World
from qldsl.experiment.measures import Plot, plan
from qldsl.experiment.plotting import Cell, Reader, plotted
from qldsl.experiment.run import Progress
from qldsl.experiment.trials import Trial, prepare, run_trials, summarise
from qldsl.model.model import Model
from qldsl.report import ComparisonReport, Summary
from qldsl.support.errors import UsageError
from qldsl.support.extras import require

_TASKS_A_CELL, _TASKS = 200, 500
_RUN_FIGURES = "optimal", "loss", "updates_to_policy", "updates_to_table", "reward", "rms_error", "mean_rms_error"


def needs_grading(format: str, has_plot: bool) -> bool:
    """A picture holds only curves, and so does a plot's CSV."""
    return format not in ("svg", "png", "pdf") and not (has_plot and format == "csv")


class Comparison:
    """`cells` has a record for each learner under each choice of what was varied.

    A run is fixed by its seed, so whatever was not asked for at first is found by running it again.
    """

    def __init__(
        self, model: Model, seeds: int, found: list[tuple[Case, list[Trial]]], plot: Plot, graded: bool
    ) -> None:
        has_cells = graded or not plot.charts  # though if they are not graded, they hold only curves
        cells = [summarise(case.course.learner, case.varied, trials) for case, trials in found if has_cells]
        read = [Cell(case.course.learner.name, case.varied, [t.readings for t in trials]) for case, trials in found]
        models = [case.course.stages[0].model for case, _ in found]
        self._report = ComparisonReport(model, seeds, cells, models, plotted(plot, read))
        self._plot, self._is_graded, self._cases = plot, graded, [case for case, _ in found]
        self._regraded: Comparison | None = None
        self._runs = [[trial.without_curves() for trial in trials] for _, trials in found]

    @property
    def cells(self) -> list[Summary]:
        return self._graded._report.cells

    @property
    def report(self) -> ComparisonReport:
        return self._report._replace(cells=self.cells)

    def render(
        self,
        format: str = "text",
        *,
        plot: str | Sequence[str] | None = None,
        against: str | None = None,
        smooth: int | None = None,
        digits: int | None = None,
        caption: bool = True,
    ) -> Any:
        """`plot`, `against` and `smooth` take the place of those that `compare` was given."""
        own, report = self._plot, self._report._replace(style=options.style(digits, caption))
        wanted = own
        if self._cases and (plot, against, smooth) != (None, None, None):
            wanted = _plan(
                [chart.name for chart in own.charts] if plot is None else plot,
                own.against if against is None else against,
                own.smooth if smooth is None else smooth,
                self._cases,
            )
        if wanted != own:
            report = report._replace(plots=self._again(wanted, False)._report.plots if wanted.charts else ())
        if needs_grading(format, bool(wanted.charts)) or not (wanted.charts or report.cells):
            report = report._replace(cells=self.cells)
        if report.style.digits is not None and format in ("json", "csv"):
            cells, plots = _rounded([report.cells, report.plots], report.style.digits)
            report = report._replace(cells=cells, plots=plots)
        return render.render(report, format)

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each run: its learner, what was varied, its seed and its figures."""
        pandas = require("pandas", "pandas", "`to_frame`")
        used = [name for name in _RUN_FIGURES if any(name in cell.measures for cell in self.cells)]
        names = [chart.name.replace(chart.kind, chart.kind.replace("-", "_"), 1) for chart in self._plot.charts]
        names = [f"plotted_{name}" if name in _RUN_FIGURES else name for name in names]
        taken, rows = {"learner", "seed", *used, *names}, []
        for case, graded_runs, own_runs in zip(self._cases, self._graded._runs, self._runs):
            varied = {f"varied_{name}" if name in taken else name: value for name, value in case.varied.items()}
            for graded, own in zip(graded_runs, own_runs):
                figures = {name: getattr(graded, name) for name in used}
                figures |= {name: each.whole for name, each in zip(names, own.readings)}
                rows.append({"learner": case.course.learner.name, **varied, "seed": own.seed, **figures})
        return pandas.DataFrame(rows).astype({name: float for name in used if name != "optimal"})

    @property
    def _graded(self) -> "Comparison":
        if self._is_graded or not self._cases:
            return self
        self._regraded = self._regraded or self._again(Plot(), True)
        return self._regraded

    def _again(self, plot: Plot, graded: bool) -> "Comparison":
        seeds = [[trial.seed for trial in trials] for trials in self._runs]
        return _run(self._report.model, self._cases, seeds, plot, graded, None, None)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_svg_(self) -> str | None:
        try:
            return self.render("svg")
        except UsageError:  # too many curves, or none, so the text is shown
            return None


def _rounded(found: Any, digits: int) -> Any:
    """What was measured, and not where: a curve's `x` and what was varied stay as they are."""
    if hasattr(found, "_asdict"):
        measured = {name: value for name, value in found._asdict().items() if name not in ("x", "varied")}
        return found._replace(**_rounded(measured, digits))
    if isinstance(found, dict):
        return {name: _rounded(value, digits) for name, value in found.items()}
    if isinstance(found, list):
        return [_rounded(each, digits) for each in found]
    return round(found, digits) + 0.0 if isinstance(found, float) else found


def compare(
    world: World,
    seeds: int | Iterable[int] = 20,
    vary: Mapping[str, Sequence[Any]] | None = None,
    executor: Executor | None = None,
    *,
    learner: str | Sequence[str] | None = None,
    method: str | type | None = None,
    learners: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
    plot: str | Sequence[str] | None = None,
    against: str | None = None,
    smooth: int | None = None,
    graded: bool = True,
    **settings: Any,
) -> Comparison:
    """Run the world's learners over `seeds`, for every combination in `vary`.

    `learners` names others to run instead: each a method, a class of your own, or keywords for `World.learn`.
    `plot` names the measures to draw, `against` a varied name for their x axis, and `smooth` how many episodes or
    steps to average. `graded=False` puts off the work for `cells` until they are asked for.
    With no `executor`, a thread for each core. The result is the same whatever runs it. Ctrl-C raises a
    KeyboardInterrupt whose `result` holds the runs that had finished.
    """
    given = Seeds(seeds)
    cases = cases_of(world, vary or {}, learner, method, learners, settings, given.count)
    own_seeds = [given.of(case.course.learner) for case in cases]
    wanted = _plan(plot or (), against or "", 1 if smooth is None else smooth, cases)
    return _run(world.model, cases, own_seeds, wanted, graded, executor, progress)


def _plan(names: str | Sequence[str], against: str, smooth: Any, cases: list[Case]) -> Plot:
    if (span := options.number("`smooth`", smooth)) < 1 or span % 1:
        raise UsageError(f"`smooth` is a whole number of episodes or steps, from 1 up, not {smooth}")
    varied = cases[0].varied
    against = next((name for name in varied if options.setting_name(name) == against), str(against))
    return plan(names, against, int(span), [case.course for case in cases], varied)


def _run(
    model: Model,
    cases: list[Case],
    own_seeds: Sequence[Sequence[int]],
    plot: Plot,
    graded: bool,
    executor: Executor | None,
    progress: Progress | None,
) -> Comparison:
    total, most, stop = sum(map(len, own_seeds)), max(map(len, own_seeds)), threading.Event()
    graded = graded or plot.has("updates-to-policy")
    task = run_trials if executor else partial(run_trials, stop=stop.is_set)
    futures: list[list[Future[list[Trial]]]] = [[] for _ in cases]
    interrupted = False
    with nullcontext(executor) if executor else _own_executor(cases) as pool:
        try:
            for case in cases:
                prepare(case.course, total)
            readers = [Reader(case.course, plot) for case in cases]
            size = max(-(-most // _TASKS_A_CELL), total // _TASKS)
            for first in range(0, most, size):  # seed by seed, so that Ctrl-C leaves every cell some
                for reader, own, batches in zip(readers, own_seeds, futures):
                    batches.append(pool.submit(task, reader, own[first : first + size], graded))
            done = 0
            for future in as_completed([future for batches in futures for future in batches]):
                done += len(future.result())
                if progress:
                    progress(done, total, "runs")
        except KeyboardInterrupt:
            interrupted = True
        finally:
            stop.set()
            for future in (future for batches in futures for future in batches):
                future.cancel()
    found = []
    for case, batches in zip(cases, futures):
        finished = (f for f in batches if f.done() and not f.cancelled() and not f.exception())
        if trials := [trial for future in finished for trial in future.result()]:
            found.append((case, trials))
    comparison = Comparison(model, most, found, plot, graded)
    if interrupted:
        raise Interrupted(comparison)
    return comparison


class InPlace(Executor):
    """Runs each task as it is submitted."""

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(task(*arguments, **keywords))
        return future


def _own_executor(cases: list[Case]) -> Executor:
    """A user's class gets one thread: more would be no faster, and its runs may share its module's state."""
    try:
        threading.Thread().start()
    except RuntimeError:  # as in a browser
        return InPlace()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(1 if any(case.course.learner.own for case in cases) else cores)
