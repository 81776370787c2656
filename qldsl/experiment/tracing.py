"""Reads the training loop's own log, for free episodes or along forced routes."""

from collections.abc import Sequence

import numpy as np

from qldsl.experiment.routes import Route, route_steps
from qldsl.experiment.run import Run
from qldsl.learn.agent import NO_ACTION
from qldsl.learn.training import Training
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.report import Update
from qldsl.settings import Value
from qldsl.solve.optimum import Optimum
from qldsl.support.chance import draw
from qldsl.support.errors import UsageError

MOST_TRACED = 1_000_000


def trace(optimum: Optimum, learner: Learner, routes: Sequence[Route]) -> tuple[Run, list[Update]]:
    """Each route is one episode. With none, the learner's budget is traced."""
    if routes:
        learner = learner._replace(settings={**learner.settings, "episodes": Value.of(len(routes))})
    run = Run(optimum, learner, logged=True)
    training = run.engine
    assert isinstance(training, Training)
    run.was_forced = bool(routes)
    for index, route in enumerate(routes):
        training.follow(*route_steps(run.model, route, draw(learner.whole("seed"), index + 1)))
    while not training.finished and not routes:
        if max(training.clock, training.least_clock) > MOST_TRACED:
            raise UsageError(f"a trace holds at most {MOST_TRACED:,} updates; ask for fewer, such as `--episodes 1`")
        training.advance(2 * training.clock + 1000)
    return run, _updates(run.model, training)


def _updates(model: Model, training: Training) -> list[Update]:
    if not training.log:
        return []
    log = np.concatenate(training.log)
    numbers, planned, copies, pairs, landings, next_pairs = log[:, :6].astype(np.intp).T
    step = numbers // training.stride
    if training.learner.budget == "sweeps":
        episode, step = np.divmod(step, np.count_nonzero(model.live))
    else:
        firsts = np.concatenate([[0], np.cumsum(training.episodes().steps)])
        episode = firsts.searchsorted(step, "right") - 1
        step = step - firsts[episode]
    is_shown = ((next_pairs != NO_ACTION) & ~model.ends[landings]).tolist()
    return list(
        map(
            Update,
            (episode + 1).tolist(),
            (step + 1).tolist(),
            (planned > 0).tolist(),
            ["QAB"[copy] for copy in copies],
            model.names(model.pair_state[pairs]),
            model.pair_names(pairs),
            log[:, 6].tolist(),
            model.names(landings),
            [name if shown else None for name, shown in zip(model.pair_names(next_pairs), is_shown)],
            model.ends[landings].tolist(),
            *log[:, 7:].T.tolist(),
        )
    )
