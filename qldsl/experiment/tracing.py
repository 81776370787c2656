"""Reads the training loop's own log, for free episodes or along forced routes."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from qldsl.experiment.routes import Route, route_steps
from qldsl.experiment.run import Run
from qldsl.learn.agent import NO_ACTION, SPAN
from qldsl.learn.course import Course
from qldsl.learn.training import Training
from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.report import Update
from qldsl.settings import Value
from qldsl.support.chance import draw
from qldsl.support.errors import UsageError

MOST_TRACED = 1_000_000


def trace(course: Course, routes: Sequence[Route]) -> tuple[Run, list[Update], list[float]]:
    """Each route is one episode, in the world as it is written. With none, the learner's budget is traced.

    Returns the run, its updates, and the discount in each.
    """
    if routes:
        learner = course.given._replace(settings={**course.given.settings, "episodes": Value.of(len(routes))})
        course = Course(learner, course.phases[:1], course.warm)
    run = Run(course, logged=True)
    training = run.engine
    assert isinstance(training, Training)
    run.was_forced = bool(routes)
    for index, route in enumerate(routes):
        training.follow(*route_steps(run.model, route, draw(run.seed, index + 1)))
    while not training.finished and not routes:
        if max(training.clock, training.least_clock, training.updates) > MOST_TRACED:
            raise UsageError(f"a trace holds at most {MOST_TRACED:,} updates; ask for fewer, such as `--episodes 1`")
        training.advance(training.clock + 1000)
    return run, *read_log(training, training.log)


def read_log(training: Training, log: Sequence[tuple[Model, Floats]]) -> tuple[list[Update], list[float]]:
    """The updates in some of a run's log, and the discount in each."""
    parts = groupby(log, lambda part: part[0])
    logs = [(model, np.concatenate([rows for _, rows in group])) for model, group in parts]
    updates = [update for model, rows in logs for update in _updates(model, rows, training)]
    return updates, [model.discount for model, rows in logs for _ in range(len(rows))]


def _updates(model: Model, log: Floats, training: Training) -> list[Update]:
    numbers, planned, copies, pairs, landings, next_pairs = log[:, :6].astype(np.intp).T
    episode, step = training.places(numbers // training.stride)
    is_shown = ((next_pairs != NO_ACTION) & ~model.ends[landings]).tolist()
    return list(
        map(
            Update,
            (episode + 1).tolist(),
            (step + 1).tolist(),
            (planned > 0).tolist(),
            ["QABV"[copy] for copy in copies],
            model.names(model.pair_state[pairs]),
            model.pair_names(pairs),
            log[:, 6].tolist(),
            model.names(landings),
            [name if shown else None for name, shown in zip(model.pair_names(next_pairs), is_shown)],
            model.ends[landings].tolist(),
            *log[:, 7:SPAN].T.tolist(),
            [None if span != span else int(span) for span in log[:, SPAN].tolist()],
            *np.where(np.isnan(rest := log[:, SPAN + 1 :].T), None, rest).tolist(),  # type: ignore[call-overload]
        )
    )
