"""Reads a route that a trace is forced along. Its stops are places, states and actions."""

import re
from collections.abc import Sequence

import numpy as np

from qldsl.model.layout import STAY
from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask
from qldsl.support.chance import below, draw
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal

_STOP = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|((?:\([^)]*\)|[^,])+?))\s*(,|->|→|$)')

Route = str | Sequence[object]


def route_steps(model: Model, route: Route, key: int) -> tuple[Ints, Ints]:
    """The pairs and outcomes along a route. An action's outcome is sampled, unless a place or a state follows it."""
    stops = _split(model, route) if isinstance(route, str) else [normal(str(stop)) for stop in route]
    state = int(model.starts[0])
    if stops and _meant(model, stops[0]) is not None:
        goal = None if " to " in stops[0] else model.layers.goal(int(model.state_layer[state]))
        state = model.find(stops.pop(0), None if goal is None else model.layout.name(goal))
    if not stops:
        raise UsageError("a route needs a step: give two places, such as `1,5`, or moves, such as `up,right`")
    pairs: list[int] = []
    outcomes: list[int] = []
    is_open = False
    for stop in stops:
        meant = _meant(model, stop)
        if is_open and meant is not None and not (_is_sure_move(model, pairs[-1]) and not meant[state]):
            outcomes[-1] = _landing(model, pairs[-1], stop, meant)
        elif model.ends[state]:
            raise UsageError(f"the episode ends at {model.name(state)}, so the route cannot go on to `{stop}`")
        else:
            pair, outcome = _step(model, state, stop, meant, draw(key, len(pairs)))
            pairs.append(pair)
            outcomes.append(outcome)
        state, is_open = int(model.next_state[outcomes[-1]]), meant is None
    return np.array(pairs), np.array(outcomes)


def _split(model: Model, route: str) -> list[str]:
    """A state's name has commas too. It goes on while its parts come in the order in which they are printed."""
    layers, stops, last, joint = model.layers, list[str](), None, ""
    order = {
        part: rank
        for rank, part in enumerate([*(i.name for i in layers.items), *(f"{v.name}=" for v in layers.variables)])
    }
    for found in _STOP.finditer(route):
        stop = normal(found[2] or re.sub(r"\\(.)", r"\1", found[1]))
        _, has_place, part = stop.rpartition(" with ")
        rank = order.get(re.sub(r"\s*=.*", "=", part.partition(" to ")[0]))
        if last is not None and rank is not None and rank > last and joint == "," and not has_place:
            stops[-1] += f", {stop}"
        else:
            stops.append(stop)
        last, joint = rank if has_place or "=" in stop or last is not None else None, found[3]
    return stops


def _meant(model: Model, stop: str) -> Mask | None:
    """The states that a stop stands for, unless it is an action."""
    if (place := model.layout.find(stop)) is not None:
        return model.state_place == place
    if model.layers.count > 1 and re.search("=| with | to ", stop) and stop not in model.action_names:
        return np.arange(model.n_states) == model.find(stop)
    return None


def _is_sure_move(model: Model, pair: int) -> bool:
    """After a move on a grid that has one landing, any other place is the next step."""
    return model.pair_action[pair] < STAY and len(model.landings(pair)) == 1


def _landing(model: Model, pair: int, stop: str, meant: Mask) -> int:
    fitting = [outcome for outcome in model.outcomes(pair) if meant[model.next_state[outcome]]]
    if not fitting:
        landings, place = model.next_state[model.outcomes(pair)], model.layout.find(stop)
        possible = model.names(landings) if place is None else model.layout.names(model.state_place[landings])
        action = f"`{model.pair_name(pair)}` at {model.name(int(model.pair_state[pair]))}"
        wanted = stop if place is None else model.layout.name(place)
        raise UsageError(
            f"{action} cannot lead to {wanted}, only to {listed(list(dict.fromkeys(possible)), joint='or')}"
        )
    return max(fitting, key=lambda outcome: model.chance[outcome])


def _step(model: Model, state: int, stop: str, meant: Mask | None, bits: int) -> tuple[int, int]:
    offered = dict(zip(model.pair_names(np.array(model.pairs(state))), model.pairs(state)))
    place = model.layout.find(stop)
    for name in (stop, stop.replace(" ", "") if place is None else model.layout.name(place), stop.lower()):
        if name in offered:
            outcomes = model.outcomes(offered[name])
            totals = np.cumsum(model.chance[outcomes])[:-1]
            return offered[name], outcomes[int(totals.searchsorted(below(bits, 2**31) / 2**31, "right"))]
    here, choices = model.name(state), listed(list(offered), most=10)
    if meant is None:
        raise UsageError(f"`{stop}` is no place, and no action at {here}, which has {choices}")
    if ways := [(p, o) for p in offered.values() for o in model.outcomes(p) if meant[model.next_state[o]]]:
        return max(ways, key=lambda way: model.chance[way[1]])
    raise UsageError(
        f"there is no {'door' if model.doors_only else 'step'} from {here} to {stop}; {here} has {choices}"
    )
