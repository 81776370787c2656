"""Reads the training loop's own log, for free episodes or along forced routes."""

import re
from collections.abc import Sequence

import numpy as np

from qldsl.experiment.run import Run
from qldsl.learn.kernels import below, draw
from qldsl.learn.training import Training
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.report import Update
from qldsl.settings import BUDGETS, Learner, Value
from qldsl.solve.optimum import Optimum
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal

MOST_TRACED = 1_000_000
_STOP = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|(\([^)]*\)|[^,]+?))\s*(?:,|->|→|$)')

Route = str | Sequence[object]


def trace(optimum: Optimum, learner: Learner, routes: Sequence[Route]) -> tuple[Run, list[Update]]:
    """Each route is one episode. With none, the learner's budget is traced."""
    model = optimum.model
    if routes or not learner.budget:
        kept = {name: value for name, value in learner.settings.items() if name not in BUDGETS}
        learner = learner._replace(settings={"episodes": Value.of(len(routes) or 1), **kept})
    run = Run(optimum, learner)
    run.engine = training = Training(optimum.sampler, run.learner, logged=True)
    run.was_forced = bool(routes)
    for index, route in enumerate(routes):
        training.follow(*_steps(model, route, draw(learner.whole("seed"), index + 1)))
    while not training.finished and not routes:
        if max(training.updates, training.least_updates) > MOST_TRACED:
            raise UsageError(f"a trace holds at most {MOST_TRACED:,} updates; ask for fewer, such as `--episodes 1`")
        training.advance(2 * training.updates + 1000)
    return run, _updates(model, run.learner, training)


def _steps(model: Model, route: Route, key: int) -> tuple[Ints, Ints]:
    """The pairs and outcomes along a route. A named action's outcome is sampled; a named place's is forced."""
    if isinstance(route, str):
        stops = [normal(found[2] or re.sub(r"\\(.)", r"\1", found[1])) for found in _STOP.finditer(route)]
    else:
        stops = [normal(str(stop)) for stop in route]
    state, place = int(model.starts[0]), model.layout.find(stops[0]) if stops else None
    if place is not None:
        state = model.find(stops.pop(0), _goal_name(model, state))
    if not stops:
        raise UsageError("a route needs a step: give two places, such as `1,5`, or moves, such as `up,right`")
    pairs, outcomes = [], []
    for index, stop in enumerate(stops):
        if model.ends[state]:
            raise UsageError(f"the episode ends at {model.name(state)}, so the route cannot go on to `{stop}`")
        pair, outcome = _step(model, state, stop, draw(key, index))
        pairs.append(pair)
        outcomes.append(outcome)
        state = int(model.next_state[outcome])
    return np.array(pairs), np.array(outcomes)


def _goal_name(model: Model, state: int) -> str | None:
    goal = model.layers.goal(int(model.state_layer[state]))
    return None if goal is None else model.layout.name(goal)


def _step(model: Model, state: int, stop: str, bits: int) -> tuple[int, int]:
    offered = dict(zip(model.pair_names(np.array(model.pairs(state))), model.pairs(state)))
    place = model.layout.find(stop)
    for name in (stop, stop if place is None else model.layout.name(place), stop.lower()):
        if name in offered:
            outcomes = model.outcomes(offered[name])
            totals = np.cumsum(model.chance[outcomes])[:-1]
            return offered[name], outcomes[int(totals.searchsorted(below(bits, 2**31) / 2**31, "right"))]
    ways = [
        (p, o) for p in offered.values() for o in model.outcomes(p) if model.state_place[model.next_state[o]] == place
    ]
    if ways:
        return max(ways, key=lambda way: model.chance[way[1]])
    here, choices = model.name(state), listed(list(offered), most=10)
    if place is None:
        raise UsageError(f"`{stop}` is no place, and no action at {here}, which has {choices}")
    raise UsageError(
        f"there is no {'door' if model.doors_only else 'step'} from {here} to {stop}; {here} has {choices}"
    )


def _updates(model: Model, learner: Learner, training: Training) -> list[Update]:
    if not training.log:
        return []
    log = np.concatenate(training.log)
    pairs, outcomes, next_pairs, sides = log[:, :4].astype(np.int64).T
    landings = model.next_state[outcomes]
    step, planned = np.divmod(np.arange(len(log)), 1 + learner.whole("planning"))
    if learner.budget == "sweeps":
        episode, step = np.divmod(step, np.count_nonzero(model.live))
    else:
        firsts = np.concatenate([[0], np.cumsum(training.episodes().steps)])
        episode = firsts.searchsorted(step, "right") - 1
        step = step - firsts[episode]
    ends = model.ends[landings].tolist()
    looks_ahead = learner.method in ("sarsa", "double-q")
    next_actions = [name if looks_ahead and not end else None for name, end in zip(model.pair_names(next_pairs), ends)]
    return list(
        map(
            Update,
            (episode + 1).tolist(),
            (step + 1).tolist(),
            (planned > 0).tolist(),
            ["QAB"[side] for side in sides],
            model.names(model.pair_state[pairs]),
            model.pair_names(pairs),
            model.reward[outcomes].tolist(),
            model.names(landings),
            next_actions,
            ends,
            *log[:, 4:].T.tolist(),
        )
    )
