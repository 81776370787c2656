"""Learners × seeds × whatever is varied, on any executor."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from qldsl.methods import BATCH_Q, SETTINGS, Learner
from qldsl.report import ComparisonReport
from qldsl.settings import OTHER_NAMES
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
    with nullcontext(executor) if executor else ThreadPoolExecutor(cores) if _has_threads() else _InPlace() as pool:
        try:
            for case in cases:
                _ = (
                    case.optimum.route,
                    case.optimum.arrives,
                    case.optimum.reached,
                    case.optimum.leeway,
                )  # solved once, not by each worker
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
    cells, models = [], []
    for case, batches in zip(cases, futures):
        finished = (f for f in batches if f.done() and not f.cancelled() and not f.exception())
        if trials := [trial for future in finished for trial in future.result()]:
            cells.append(summarise(complete(case.optimum.model, case.learner), case.varied, trials))
            models.append(case.optimum.model)
    comparison = Comparison(ComparisonReport(world.model, len(own_seeds[0]), cells, models))
    if interrupted:
        raise Interrupted(comparison)
    return comparison


class _InPlace(Executor):
    """Runs each task as it is submitted."""

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(task(*arguments, **keywords))
        return future


def _has_threads() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:  # as in a browser
        return False
    return True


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
    own_names: Sequence[str | None] = world.learners or [None]
    if names:
        own_names = [names] if isinstance(names, str) else names
    elif method or "method" in vary:  # the others would differ from the first only by accident
        own_names = own_names[:1]
    known = [*world.params, "discount", "method", *(name for name in SETTINGS if name != "seed")]
    for key, values in vary.items():
        if key not in known:
            advice = (
                did_you_mean(OTHER_NAMES.get(key, key), known) or f"; it can vary {listed(known, most=30, joint='or')}"
            )
            raise UsageError(f"this world has no `{key}` to vary{advice}")
        if isinstance(values, str) or not isinstance(values, Iterable) or not len(values):
            raise UsageError(f"give a list of values for `{key}`")
    for values in product(*vary.values()):
        varied = dict(zip(vary, values))
        params = {name: value for name, value in varied.items() if name in world.params}
        own = {name: value for name, value in varied.items() if name not in params}
        discount, chosen = own.pop("discount", world.overrides.discount), own.pop("method", method)
        changed = options.overrides({**world.overrides.params, **params}, discount, None, None)
        overrides, variant = world.overrides._replace(params=changed.params, discount=changed.discount), world
        if overrides != world.overrides:
            if overrides.discount is None and not world.compiled.states_discount:  # a default follows the rewards
                overrides = overrides._replace(discount=world.discount)
            variant = world.rebuild(overrides)
            variant.set_tolerance(world.optimum.tolerance)
        for name in own_names:
            # Beside other methods, batch Q-learning passes over the settings that are for them.
            is_beside = "method" in vary and chosen == BATCH_Q
            keywords = {"seed": settings.get("seed")} if is_beside else settings | own
            learner = options.learner(variant.compiled.learners, name, chosen, keywords)
            yield _Case(variant.optimum, learner, {n: _shown(v) for n, v in varied.items()})


def _shown(value: Any) -> float | str:
    try:
        return options.number("", value)
    except UsageError:
        return " -> ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
