"""Reads the training loop's own log, for free episodes or along forced routes."""

import re
from collections.abc import Sequence

import numpy as np

from qldsl.experiment.run import Run
from qldsl.learn.agent import NO_ACTION
from qldsl.learn.training import Training
from qldsl.methods import Learner
from qldsl.model.layout import STAY
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.report import Update
from qldsl.settings import Value
from qldsl.solve.optimum import Optimum
from qldsl.support.chance import below, draw
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal

MOST_TRACED = 1_000_000
_STOP = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|(\([^)]*\)|[^,]+?))\s*(?:,|->|→|$)')

Route = str | Sequence[object]


def trace(optimum: Optimum, learner: Learner, routes: Sequence[Route]) -> tuple[Run, list[Update]]:
    """Each route is one episode. With none, the learner's budget is traced."""
    if routes:
        learner = learner._replace(settings={**learner.settings, "episodes": Value.of(len(routes))})
    run = Run(optimum, learner, logged=True)
    training = run.engine
    assert isinstance(training, Training)
    run.was_forced = bool(routes)
    for index, route in enumerate(routes):
        training.follow(*_steps(run.model, route, draw(learner.whole("seed"), index + 1)))
    while not training.finished and not routes:
        if max(training.clock, training.least_clock) > MOST_TRACED:
            raise UsageError(f"a trace holds at most {MOST_TRACED:,} updates; ask for fewer, such as `--episodes 1`")
        training.advance(2 * training.clock + 1000)
    return run, _updates(run.model, training)


def _steps(model: Model, route: Route, key: int) -> tuple[Ints, Ints]:
    """The pairs and outcomes along a route. An action's outcome is sampled, unless a place follows it."""
    if isinstance(route, str):
        stops = [normal(found[2] or re.sub(r"\\(.)", r"\1", found[1])) for found in _STOP.finditer(route)]
    else:
        stops = [normal(str(stop)) for stop in route]
    state, place = int(model.starts[0]), model.layout.find(stops[0]) if stops else None
    if place is not None:
        state = model.find(stops.pop(0), _goal_name(model, state))
    if not stops:
        raise UsageError("a route needs a step: give two places, such as `1,5`, or moves, such as `up,right`")
    pairs: list[int] = []
    outcomes: list[int] = []
    is_open = False
    for stop in stops:
        place = model.layout.find(stop)
        if is_open and place is not None and not _is_sure_move(model, pairs[-1], state, place):
            outcomes[-1] = _landing_at(model, pairs[-1], place)
        elif model.ends[state]:
            raise UsageError(f"the episode ends at {model.name(state)}, so the route cannot go on to `{stop}`")
        else:
            pair, outcome = _step(model, state, stop, draw(key, len(pairs)))
            pairs.append(pair)
            outcomes.append(outcome)
        state, is_open = int(model.next_state[outcomes[-1]]), place is None
    return np.array(pairs), np.array(outcomes)


def _is_sure_move(model: Model, pair: int, state: int, place: int) -> bool:
    """Whether it is a move on a grid that can only lead elsewhere, so that the place is the step after it."""
    return model.pair_action[pair] < STAY and len(model.landings(pair)) == 1 and model.state_place[state] != place


def _landing_at(model: Model, pair: int, place: int) -> int:
    places = {outcome: model.state_place[model.next_state[outcome]] for outcome in model.outcomes(pair)}
    if place not in places.values():
        possible = listed(list(dict.fromkeys(map(model.layout.name, places.values()))), joint="or")
        action = f"`{model.pair_name(pair)}` at {model.name(int(model.pair_state[pair]))}"
        raise UsageError(f"{action} cannot lead to {model.layout.name(place)}, only to {possible}")
    return max((outcome for outcome in places if places[outcome] == place), key=lambda outcome: model.chance[outcome])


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
