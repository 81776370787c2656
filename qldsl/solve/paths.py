"""The way that a policy takes."""

from collections import Counter

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask, members, sums
from qldsl.report import Path, Table
from qldsl.search.algorithms import likeliest_routes
from qldsl.search.reach import UNREACHED, Backward, leads_to, reachable
from qldsl.solve.chain import Chain
from qldsl.solve.ties import as_mask
from qldsl.support.chance import below, draw

FEW = 12
_LINGERING = 100
"""An agent that takes so many times its route's steps to finish spends its time in a loop, not on that route."""


def shown_starts(model: Model, seed: int) -> Ints:
    """Where one start must stand for many in a world of layers, it is among the farthest from a goal."""
    starts = model.starts
    if len(model.layers.goals) > 1:
        farthest = _farthest(model, starts)
        return farthest[[below(draw(seed, 1), len(farthest))]]
    if len(starts) <= FEW:
        return starts
    if model.layers.count > 1 and not model.layout.is_placeless:
        return _farthest(model, starts[model.state_layer[starts] == model.state_layer[starts[0]]])[:1]
    return starts[:1]


def _farthest(model: Model, starts: Ints) -> Ints:
    """By the fewest steps that could reach a goal, so that every learner is shown the same trip."""
    if len(starts) == 1:
        return starts
    steps = Backward.over(model, model.live).steps(model.goals)[starts]
    steps = np.where(steps == UNREACHED, -1, steps)
    return starts[steps == steps.max()]


def find_paths(model: Model, table: Table, starts: Ints) -> list[Path]:
    if not model.has_chance and not table.is_mixed:
        return [_certain_path(model, table.chosen, start) for start in starts.tolist()]
    weights = as_mask(model, table.chosen).astype(float) if table.chances is None else table.chances
    chain, routes = Chain(model, model.goals, weights, starts), _Routes(model, weights, table.chosen)
    return list(map(routes.likeliest, starts.tolist(), chain.success().tolist(), chain.steps().tolist()))


def _certain_path(model: Model, chosen: Ints, start: int) -> Path:
    """To a goal, an end, a state with no policy, or a state seen before."""
    pairs, goals, landings = chosen.data, model.goals.data, model.next_state[model.first_outcome[:-1][chosen]].data
    route, seen, state = [start], set(), start
    while pairs[state] >= 0 and not goals[state] and state not in seen:
        seen.add(state)
        route.append(state := landings[state])
    taken = chosen[route[:-1]]
    return _path(model, route, taken, model.reward[model.first_outcome[taken]].sum())


def _path(model: Model, route: list[int], pairs: Ints, reward: float) -> Path:
    names = model.names(np.array(route))
    loop, arrives = names[route.index(route[-1]) : -1], bool(model.goals[route[-1]])
    if route[-1] >= model.n_listed:  # the last action is an `exit`
        names, route = names[:-1], route[:-1]
    return Path(names, model.pair_names(pairs), float(reward), arrives, loop, route, pairs.tolist())


class _Routes:
    """A policy's routes under chance, its own included. They stop at a goal, an end, or a state with no policy."""

    def __init__(self, model: Model, weights: Floats, chosen: Ints) -> None:
        self.model, self.weights, self.chosen = model, weights, chosen
        self.taken: Mask = (weights > 0) & model.live & model.for_pairs(~model.goals)
        self.stops: Mask = ~model.over_pairs(np.logical_or, self.taken)
        self.endless = ~leads_to(model, self.stops, self.taken)

    def likeliest(self, start: int, success: float, steps: float) -> Path:
        """Of the routes to a goal, if the agent mostly gets to one; else of all, and those into an endless loop too."""
        model = self.model
        pairs = self.taken & model.for_pairs(reachable(model, np.array([start]), self.taken) & ~self.endless)
        outcomes, counts = model.for_outcomes(pairs), np.diff(model.first_outcome)[pairs]
        sources, chances = (np.repeat(column[pairs], counts) for column in (model.pair_state, self.weights))
        distance, route_to = likeliest_routes(
            model.n_states, sources, model.next_state[outcomes], chances * model.chance[outcomes], start
        )
        anywhere = np.where(self.stops | self.endless, distance - 1e-6 * model.goals, np.inf).argmin()
        last = np.where(model.goals, distance, np.inf).argmin() if success >= 0.5 else anywhere
        route = self._walk_on(route_to(int(last)))
        if steps > _LINGERING * len(route) and not self.stops[(usual := self._walk_on([start]))[-1]]:
            route, last = usual, anywhere
        return _path(model, route, *self._steps(np.array(route)))._replace(
            likeliest="route" if last == anywhere else "route to a goal",
            success=success,
            mean_steps=None if np.isnan(steps) else steps,
        )

    def _walk_on(self, route: list[int]) -> list[int]:
        """Follow each likeliest landing, to a stop or a state seen before."""
        seen = set(route[:-1])
        while not self.stops[state := route[-1]] and state not in seen:
            seen.add(state)
            chances: Counter[int] = Counter()
            for pair in sorted(self.model.pairs(state), key=lambda pair: pair != self.chosen[state]):
                for landing, (chance, _) in self.model.landings(pair).items() if self.taken[pair] else ():
                    chances[landing] += chance * self.weights[pair]
            route.append(max(chances, key=chances.__getitem__))
        return route

    def _steps(self, route: Ints) -> tuple[Ints, float]:
        """The pair that is likeliest to take each step of a route, and what they pay in all."""
        model = self.model
        step, pairs = members(model.first_pair, route[:-1])
        step, pairs = step[self.taken[pairs]], pairs[self.taken[pairs]]
        way, outcomes = members(model.first_outcome, pairs)
        fits = model.next_state[outcomes] == route[1:][step[way]]
        way, chance, reward = way[fits], model.chance[outcomes[fits]], model.reward[outcomes[fits]]
        total, usual = sums(way, chance, len(pairs)), np.zeros(len(pairs))
        ranked = np.lexsort((pairs != self.chosen[route[step]], -total * self.weights[pairs], step))
        best = ranked[np.diff(step[ranked], prepend=-1) > 0]
        usual[way] = reward  # a mean taken about one of the rewards is exact where they are all the same
        rewards = usual[best] + sums(way, chance * (reward - usual[way]), len(pairs))[best] / total[best]
        return pairs[best], sum(rewards.tolist())
