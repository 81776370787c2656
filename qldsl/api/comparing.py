"""Learners × seeds × whatever is varied, on any executor."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from qldsl import render
from qldsl.api import options
from qldsl.api.result import Interrupted
from qldsl.api.world import World
from qldsl.experiment.run import Progress
from qldsl.experiment.trials import Trial, run_trials, summarise
from qldsl.learn.defaults import complete
from qldsl.report import ComparisonReport
from qldsl.settings import DEFAULT_LEARNER, OTHER_NAMES, SETTINGS, Learner
from qldsl.solve.optimum import Optimum
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, listed

_MOST_RUNS = 10_000_000
_TASKS_A_CELL = 200


class Comparison:
    """`cells` has a record for each learner under each choice of what was varied."""

    def __init__(self, report: ComparisonReport) -> None:
        self.report = report
        self.cells = report.cells

    def render(self, format: str = "text") -> str:
        return render.render(self.report, format)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_svg_(self) -> str | None:
        try:
            return self.render("svg")
        except UsageError:  # no Matplotlib, so the text is shown
            return None


class _Case(NamedTuple):
    optimum: Optimum
    learner: Learner
    varied: dict[str, float | str]


def compare(
    world: World,
    seeds: int | Iterable[int] = 20,
    vary: Mapping[str, Sequence[Any]] | None = None,
    executor: Executor | None = None,
    *,
    learner: str | Sequence[str] | None = None,
    method: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Comparison:
    """Run the world's learners over `seeds`, for every combination in `vary`.

    With no `executor`, a thread for each core. The result is the same whatever runs it. Ctrl-C raises a
    KeyboardInterrupt whose `result` holds the runs that had finished.
    """
    cases = list(_cases(world, vary or {}, learner, method, settings))
    own_seeds = [_seeds(seeds, case.learner, len(cases)) for case in cases]
    total, stop = sum(map(len, own_seeds)), threading.Event()
    task = run_trials if executor else partial(run_trials, stop=stop.is_set)
    futures: list[list[Future[list[Trial]]]] = [[] for _ in cases]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    interrupted = False
    with nullcontext(executor) if executor else ThreadPoolExecutor(cores) as pool:
        try:
            for case in cases:
                _ = (case.optimum.route, case.optimum.arrives, case.optimum.reached)  # solved once, not by each worker
            size = -(-len(own_seeds[0]) // _TASKS_A_CELL)
            for first in range(0, len(own_seeds[0]), size):  # seed by seed, so that Ctrl-C leaves every cell some
                for case, own, batches in zip(cases, own_seeds, futures):
                    batches.append(pool.submit(task, case.optimum, case.learner, own[first : first + size]))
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
    cells = []
    for case, batches in zip(cases, futures):
        finished = (f for f in batches if f.done() and not f.cancelled() and not f.exception())
        if trials := [trial for future in finished for trial in future.result()]:
            cells.append(summarise(complete(case.optimum.model, case.learner), case.varied, trials))
    comparison = Comparison(ComparisonReport(world.model, len(own_seeds[0]), cells))
    if interrupted:
        raise Interrupted(comparison)
    return comparison


def _seeds(seeds: int | Iterable[int], learner: Learner, cases: int) -> Sequence[int]:
    """A count starts from the learner's own seed."""
    if isinstance(seeds, Iterable):
        found: Sequence[int] = [int(options.setting("seed", seed).first) for seed in seeds]
    else:
        found = range(learner.whole("seed"), learner.whole("seed") + int(min(options.number("seeds", seeds), 1e15)))
    if not 0 < len(found) * cases <= _MOST_RUNS:
        raise UsageError(f"a comparison has from 1 to {_MOST_RUNS:,} runs, and this has {len(found) * cases:,}")
    return found


def _cases(
    world: World,
    vary: Mapping[str, Sequence[Any]],
    names: str | Sequence[str] | None,
    method: str | None,
    settings: dict[str, Any],
) -> Iterator[_Case]:
    learners = world.compiled.learners or [DEFAULT_LEARNER]
    if names:
        learners = [options.pick_learner(learners, name) for name in ([names] if isinstance(names, str) else names)]
    elif method or "method" in vary:  # the others would differ from the first only by accident
        learners = learners[:1]
    known = [*world.params, "discount", "method", *(name for name in SETTINGS if name != "seed")]
    for name, values in vary.items():
        if name not in known:
            advice = (
                did_you_mean(OTHER_NAMES.get(name, name), known)
                or f"; it can vary {listed(known, most=30, joint='or')}"
            )
            raise UsageError(f"this world has no `{name}` to vary{advice}")
        if isinstance(values, str) or not isinstance(values, Iterable) or not len(values):
            raise UsageError(f"give a list of values for `{name}`")
    for values in product(*vary.values()):
        varied = dict(zip(vary, values))
        params = {name: value for name, value in varied.items() if name in world.params}
        own = {name: value for name, value in varied.items() if name not in params}
        discount, chosen = own.pop("discount", world.overrides.discount), own.pop("method", method)
        overrides = options.overrides(
            {**world.overrides.params, **params}, discount, world.overrides.start, world.overrides.goal
        )
        variant = world
        if overrides != world.overrides:
            variant = world.rebuild(overrides)
            variant.set_tolerance(world.optimum.tolerance)
        for learner in learners:
            learner = options.pick_learner(variant.compiled.learners, learner.name)
            yield _Case(
                variant.optimum,
                options.adjusted(learner, chosen, settings | own),
                {n: _shown(v) for n, v in varied.items()},
            )


def _shown(value: Any) -> float | str:
    try:
        return options.number("", value)
    except UsageError:
        return " -> ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
