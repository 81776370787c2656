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
from qldsl.experiment.trials import Trial, prepare, run_trials, summarise
from qldsl.learn.course import Course
from qldsl.methods import BATCH_Q, METHODS, SETTINGS, Learner, brief
from qldsl.report import ComparisonReport
from qldsl.settings import COMMON, OTHER_NAMES
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, listed

_MOST_RUNS = 10_000_000
_TASKS_A_CELL, _TASKS = 200, 500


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


class _Entrant(NamedTuple):
    label: str | None
    learner: str | None
    method: Any
    settings: dict[str, Any]


class _Case(NamedTuple):
    course: Course
    varied: dict[str, float | str]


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
    **settings: Any,
) -> Comparison:
    """Run the world's learners over `seeds`, for every combination in `vary`.

    `learners` names others to run instead: each a method, a class of your own, or keywords for `World.learn`.
    With no `executor`, a thread for each core. The result is the same whatever runs it. Ctrl-C raises a
    KeyboardInterrupt whose `result` holds the runs that had finished.
    """
    vary = vary or {}
    cases = list(_cases(world, vary, _entrants(world, learner, method, learners, "method" in vary), settings))
    own_seeds = [_seeds(seeds, case.course.learner, len(cases)) for case in cases]
    total, stop = sum(map(len, own_seeds)), threading.Event()
    task = run_trials if executor else partial(run_trials, stop=stop.is_set)
    futures: list[list[Future[list[Trial]]]] = [[] for _ in cases]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    interrupted = False
    with nullcontext(executor) if executor else ThreadPoolExecutor(cores) if _has_threads() else _InPlace() as pool:
        try:
            for case in cases:
                prepare(case.course)
            size = max(-(-len(own_seeds[0]) // _TASKS_A_CELL), total // _TASKS)
            for first in range(0, len(own_seeds[0]), size):  # seed by seed, so that Ctrl-C leaves every cell some
                for case, own, batches in zip(cases, own_seeds, futures):
                    batches.append(pool.submit(task, case.course, own[first : first + size]))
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
            cells.append(summarise(case.course.learner, case.varied, trials))
            models.append(case.course.stages[0].model)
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


def _entrants(
    world: World,
    names: str | Sequence[str] | None,
    method: Any,
    learners: Mapping[str, Any] | None,
    varies_method: bool,
) -> list[_Entrant]:
    if learners is None:
        own_names: Sequence[str | None] = world.learners or [None]
        if names:
            own_names = [names] if isinstance(names, str) else names
        elif method or varies_method:  # the others would differ from the first only by accident
            own_names = own_names[:1]
        return [_Entrant(None, name, method, {}) for name in own_names]
    if not isinstance(learners, Mapping) or not learners:
        raise UsageError('`learners` maps names to methods or classes, as in `{"mine": Mine, "q": "q-learning"}`')
    if names or method or varies_method:
        raise UsageError("`learners` says what to run, so it cannot go with `learner` or `method`")
    entrants = []
    for label, given in learners.items():
        is_the_worlds = isinstance(given, str) and given in world.learners
        own = dict(given) if isinstance(given, Mapping) else {"learner" if is_the_worlds else "method": given}
        entrants.append(_Entrant(str(label), own.pop("learner", None), own.pop("method", None), own))
    return entrants


def _cases(
    world: World, vary: Mapping[str, Sequence[Any]], entrants: list[_Entrant], settings: dict[str, Any]
) -> Iterator[_Case]:
    for key, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable) or not len(values):
            raise UsageError(f"give a list of values for `{key}`")
    methods = list(vary["method"]) if "method" in vary else [entrant.method for entrant in entrants]
    known = [*world.params, "discount", "method", *(name for name in SETTINGS if name != "seed")]
    for key in vary:
        if options.setting_name(key) not in known and not any(_is_for(m, key) for m in methods if isinstance(m, type)):
            advice = (
                did_you_mean(OTHER_NAMES.get(key, key), known) or f"; it can vary {listed(known, most=30, joint='or')}"
            )
            raise UsageError(f"this world has no `{key}` to vary{advice}")
    variants: dict[Any, World] = {}
    for values in product(*vary.values()):
        varied = dict(zip(vary, values))
        own = {name: value for name, value in varied.items() if name not in world.params}
        params = {name: value for name, value in varied.items() if name in world.params}
        changed = options.overrides(params, own.pop("discount", None), None, None)
        if (which := (*changed.params.values(), changed.discount)) not in variants:
            variants[which] = world.varied(changed.params, changed.discount)
        chosen = own.pop("method", None)
        for label, name, method, its_own in entrants:
            method = chosen or method
            # A learner passes over the settings that are for the others beside it.
            shared = {
                key: value
                for key, value in (settings | own).items()
                if _is_for(method, key) or not any(_is_for(other, key) for other in methods)
            }
            learner = options.learner(variants[which].compiled.learners, name, method, shared | its_own)
            course = variants[which].course(learner._replace(name=label or learner.name))
            yield _Case(course, {n: _shown(v) for n, v in varied.items()})


def _is_for(method: Any, keyword: str) -> bool:
    if isinstance(method, type):
        return options.takes(method, keyword)
    if (method := str(method).lower()) == BATCH_Q:
        return keyword == "seed"
    name, entry = options.setting_name(keyword), METHODS.get(method)
    return name in (SETTINGS if entry is None else {**COMMON, **entry.settings})


def _shown(value: Any) -> float | str:
    try:
        return options.number("", value)
    except UsageError:
        return " -> ".join(map(brief, value)) if isinstance(value, tuple | list) and len(value) == 2 else brief(value)
