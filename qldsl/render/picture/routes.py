"""Where a step goes on a grid before a portal or an action carries the agent off."""

import math
from itertools import permutations

import numpy as np

from qldsl.model.layout import STAY, STEPS, Layout
from qldsl.model.model import FIRST_DOOR, Model
from qldsl.model.rows import Ints
from qldsl.render.picture.scene import Scene


def entrance(scene: Scene, pair: int, landing: int) -> int | None:
    """The portal by which a move most likely comes to this place, if any. Outcomes keep only where they land."""
    model = scene.model
    place, move = int(model.state_place[model.pair_state[pair]]), int(model.pair_action[pair])
    if move >= FIRST_DOOR or place < model.layout.rooms.count or not scene.is_portal_exit[landing]:
        return None
    is_windy = scene.winds[place - model.layout.rooms.count].any()
    for entered in _blown_to(scene, place, move, landing) if is_windy else _stepped_to(model, place, move):
        portal = scene.portal_at[entered] if entered != place else -1
        if portal >= 0 and landing in model.layout.portals[portal][1]:
            return entered
        if portal < 0 and entered == landing:
            break
    return None


def _stepped_to(model: Model, place: int, move: int) -> list[int]:
    """Where a move may end, before any portal: as it was meant, and then by ever wider slips."""
    moves, layout = [move], model.layout
    if model.terms.slips and move != STAY:
        turn = 1 if any(general % 2 for general in model.general_moves) else 2
        moves += [(move + side * turns) % STAY for turns in range(turn, 5, turn) for side in (-1, 1)]
    return [_step(layout, place, each) for each in moves]


def _step(layout: Layout, place: int, move: int) -> int:
    """The place itself, if the move is closed. A diagonal cuts no corner."""
    (row, column), (right, down), cell = layout.row_and_column(place), STEPS[move], place - layout.rooms.count
    there = place + right + down * layout.grid.width
    is_inside = 0 <= row + down < layout.grid.height and 0 <= column + right < layout.grid.width
    if not is_inside or layout.obstacles[there] or (layout.walls[cell] | layout.blocks[cell]) >> move & 1:
        return place
    sides = permutations((move - 1, (move + 1) % STAY)) if move % 2 else ()
    return there if all(_step(layout, _step(layout, place, one), other) == there for one, other in sides) else place


def _blown_to(scene: Scene, place: int, move: int, landing: int) -> list[int]:
    """Of the landing and the portals within a gust's reach, those nearest to the mean wind's aim come first."""
    layout = scene.model.layout
    cells = np.concatenate([[landing], *(entrances for entrances, exits in layout.portals if landing in exits)])
    cells = cells[cells >= layout.rooms.count]
    away = np.column_stack(np.divmod(cells - layout.rooms.count, layout.grid.width)) - layout.row_and_column(place)
    wind = scene.winds[place - layout.rooms.count]
    order = np.argsort(np.hypot(*(away - (wind + STEPS[move])[::-1]).T), kind="stable")
    return cells[order[np.hypot(*away[order].T) < 1.5 + 2 * math.hypot(*wind)]].tolist()


def stretches(scene: Scene, layer: int) -> list[Ints]:
    """The path's unbroken runs of places, on the cells of this layer."""
    model, layout = scene.model, scene.model.layout
    if not scene.path:
        return []
    route, rooms = np.array(scene.path.state_numbers), layout.rooms.count
    pairs = np.array(scene.path.pairs[: len(route) - 1], int)
    tails, heads = model.state_place[route[:-1]], model.state_place[route[1:]].copy()
    is_here = (model.state_layer[route[:-1]] == layer) & (tails >= rooms)
    is_broken = np.zeros(len(tails), bool)
    for step in np.flatnonzero(is_here & scene.is_portal_exit[heads]).tolist():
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
