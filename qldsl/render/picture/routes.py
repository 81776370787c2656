"""Where a step goes on a grid before a portal or an action carries the agent off."""

import math

import numpy as np

from qldsl.model.layout import STEPS
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Ints, marked
from qldsl.render.picture.scene import Scene


def entrance(scene: Scene, pair: int, landing: int) -> int | None:
    """The portal by which a move comes to this place, if it does. Outcomes keep only where they land."""
    model, layout = scene.model, scene.model.layout
    place, move = int(model.state_place[model.pair_state[pair]]), int(model.pair_action[pair])
    if move >= FIRST_DOOR or place < layout.rooms.count or landing not in scene.ways_in:
        return None
    entrances = np.concatenate(scene.ways_in[landing])
    entrances = entrances[(entrances >= layout.rooms.count) & (entrances != place)]
    row, column = layout.row_and_column(place)
    wind = scene.winds[place - layout.rooms.count]
    right, down = wind + STEPS[move]

    def missed_by(places: Ints) -> np.ndarray:
        rows, columns = np.divmod(places - layout.rooms.count, layout.grid.width)
        return np.hypot(columns - column - right, rows - row - down)

    straight = missed_by(np.array([landing]))[0] if landing >= layout.rooms.count else math.inf
    if not len(entrances) or (misses := missed_by(entrances)).min() >= straight:
        return None
    nearest = int(entrances[misses.argmin()])
    is_in_reach = math.dist(layout.row_and_column(nearest), (row, column)) < 1.5 + 2 * math.hypot(*wind)
    return nearest if is_in_reach else None


def stretches(scene: Scene, layer: int) -> list[Ints]:
    """The path's unbroken runs of places, on the cells of this layer."""
    model, layout = scene.model, scene.model.layout
    if not scene.path:
        return []
    route, rooms = np.array(scene.path.state_numbers), layout.rooms.count
    pairs = np.array(scene.path.pairs[: len(route) - 1], int)
    tails, heads = model.state_place[route[:-1]], model.state_place[route[1:]].copy()
    is_here = (model.state_layer[route[:-1]] == layer) & (tails >= rooms)
    is_exit = marked(layout.n_places, np.array(list(scene.ways_in), int))
    is_broken = np.zeros(len(tails), bool)
    for step in np.flatnonzero(is_here & is_exit[heads]).tolist():
        if (portal := entrance(scene, int(pairs[step]), int(heads[step]))) is not None:
            heads[step], is_broken[step] = portal, True
    apart = np.abs(np.subtract(*(np.divmod(each - rooms, layout.grid.width) for each in (tails, heads)))).max(axis=0)
    is_blown = scene.winds[np.maximum(tails - rooms, 0)].any(axis=1) & (model.pair_action[pairs] < FIRST_DOOR)
    leaps = (heads < rooms) | ((apart > 1) & ~is_blown)
    heads[leaps], is_broken[leaps] = tails[leaps], True
    steps = np.flatnonzero(is_here)
    runs = np.split(steps, np.flatnonzero((np.diff(steps) > 1) | is_broken[steps[:-1]]) + 1) if len(steps) else []
    found = [np.concatenate([tails[run[:1]], heads[run]]) for run in runs]
    last = model.state_place[route[-1:]]
    return found + [last.repeat(2)] * bool(len(tails) and is_here[-1] and is_broken[-1] and last[0] >= rooms)
