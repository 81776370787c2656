"""The way that a policy takes."""

import numpy as np

from qldsl.learn.kernels import below, draw
from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask
from qldsl.report import Path
from qldsl.search.algorithms import likeliest_route
from qldsl.search.reach import reachable
from qldsl.solve.chain import Chain, evenly

FEW = 12


def shown_starts(model: Model, seed: int) -> Ints:
    starts = model.starts
    if len(model.layers.goals) > 1:
        drawn = below(draw(seed, 1), len(starts))
        return starts[drawn : drawn + 1]
    return starts if len(starts) <= FEW else starts[:1]


def find_paths(model: Model, chosen: Ints, taken: Mask, starts: Ints) -> list[Path]:
    """Routes follow `chosen`. With chance, success and mean steps are those of splitting over `taken`."""
    if not model.has_chance:
        return [_path(model, chosen, _walk(model, chosen, start), None, None) for start in starts.tolist()]
    chain = Chain(model, model.goals, evenly(model, taken), starts)
    return [
        _path(model, chosen, _likeliest(model, chosen, start), success, None if np.isnan(steps) else steps)
        for start, success, steps in zip(starts.tolist(), chain.success().tolist(), chain.steps().tolist())
    ]


def _walk(model: Model, chosen: Ints, start: int) -> list[int]:
    """Follow each likeliest landing, to a goal, an end, a state with no policy, or a state seen before."""
    route, seen, state = [start], set(), start
    pairs, goals, first_outcome, next_state = (
        chosen.data,
        model.goals.data,
        model.first_outcome.data,
        model.next_state.data,
    )
    while pairs[state] >= 0 and not goals[state] and state not in seen:
        seen.add(state)
        if model.has_chance:
            landings = model.landings(pairs[state])
            state = max(landings, key=lambda landing: landings[landing][0])
        else:
            state = next_state[first_outcome[pairs[state]]]
        route.append(state)
    return route


def _likeliest(model: Model, chosen: Ints, start: int) -> list[int]:
    pairs = np.zeros(model.n_pairs, bool)
    pairs[chosen[(chosen >= 0) & ~model.goals]] = True
    reached = reachable(model, np.array([start]), pairs)
    for stops in (model.goals & reached, model.ends & reached):
        if stops.any() and not stops[start]:
            pairs &= model.for_pairs(reached)
            outcomes = model.for_outcomes(pairs)
            sources = np.repeat(model.pair_state[pairs], np.diff(model.first_outcome)[pairs])
            return likeliest_route(sources, model.next_state[outcomes], model.chance[outcomes], start, stops)
    return _walk(model, chosen, start)


def _path(model: Model, chosen: Ints, route: list[int], success: float | None, steps: float | None) -> Path:
    pairs = chosen[route[:-1]]
    if model.has_chance:
        reward = sum(model.landings(pair)[landing][1] for pair, landing in zip(pairs.tolist(), route[1:]))
    else:
        reward = model.reward[model.first_outcome[pairs]].sum()
    names = model.names(np.array(route))
    loop = names[route.index(route[-1]) : -1]
    arrives = bool(model.goals[route[-1]])
    return Path(names, model.pair_names(pairs), float(reward), arrives, loop, success, steps, route, pairs.tolist())
