"""Where the agent is, as text or as pixels: what a Gymnasium environment renders."""

import math

import numpy as np
from numpy.typing import NDArray

from qldsl.model.layout import DOWN, RIGHT
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.render.text.maps import draw_map, end_mark
from qldsl.support.words import listed, printable

_PAGE, _FLOOR, _OBSTACLE, _PORTAL, _LOCK, _ITEM, _GOAL, _TRAP, _AGENT = range(9)
_COLOURS = np.array(
    [
        (255, 255, 255), (238, 238, 232), (50, 54, 62), (204, 121, 167), (150, 120, 90),
        (240, 200, 60), (0, 158, 115), (213, 94, 0), (0, 90, 200),
    ],
    np.uint8,
)  # fmt: skip
_SIDE, _LARGEST_TILE = 512, 48


def as_text(model: Model, state: int) -> str:
    """The map with `A` for the agent, then the state's name and its actions."""
    layout, lines = model.layout, []
    if layout.n_cells:
        states = _layer(model, state)
        states = states[model.state_place[states] >= layout.rooms.count]
        lying = dict.fromkeys(_lying(model, state), "*")
        marks = [
            "A" if each == state else end_mark(model, each) if is_marked else lying.get(place, "·")
            for each, place, is_marked in zip(
                states.tolist(), model.state_place[states].tolist(), model.ends[states] | model.goals[states]
            )
        ]
        lines = draw_map(model, states, marks)
    actions = model.pair_names(slice(*model.first_pair[state : state + 2]))
    ahead = "the episode has ended" if model.ends[state] else f"actions: {listed(actions, most=12)}"
    return "".join(printable(line) + "\n" for line in [*lines, f"at {model.name(state)}; {ahead}"])


def as_pixels(model: Model, state: int) -> NDArray[np.uint8]:
    """A tile for each cell, then one for each room in order, and a disc for the agent."""
    layout, rooms = model.layout, model.layout.rooms.count
    width = max(layout.grid.width, math.ceil(math.sqrt(rooms)) if not layout.n_cells else 1)
    height = layout.grid.height + math.ceil(rooms / width)
    tiles = np.full(width * height, _PAGE, np.uint8)
    tiles[: layout.n_places] = np.roll(_kinds(model, state), -rooms)
    side = min(max(_SIDE // max(width, height), 1), _LARGEST_TILE)
    pixels = np.repeat(np.repeat(tiles.reshape(height, width), side, 0), side, 1)
    by_tile = pixels.reshape(height, side, width, side).swapaxes(1, 2)
    if side >= 4:
        by_tile[:, :, -1, :] = by_tile[:, :, :, -1] = _PAGE
        walls, thick = layout.walls.reshape(layout.grid.height, width), max(side // 12, 1)
        by_tile[: len(walls), :, :, -thick:][walls >> RIGHT & 1 == 1] = _OBSTACLE
        by_tile[: len(walls), :, -thick:, :][walls >> DOWN & 1 == 1] = _OBSTACLE
    across = np.arange(side) - (side - 1) / 2
    disc = np.hypot(across, across[:, None]) <= max(side * 0.32, 0.75)
    by_tile[divmod((int(model.state_place[state]) - rooms) % layout.n_places, width)][disc] = _AGENT
    return _COLOURS[pixels]


def _kinds(model: Model, state: int) -> NDArray[np.uint8]:
    layout, states = model.layout, _layer(model, state)
    kinds = np.where(layout.obstacles, np.uint8(_OBSTACLE), np.uint8(_FLOOR))
    for entrances, _ in layout.portals:
        kinds[entrances] = _PORTAL
    for locked in layout.locks:
        kinds[locked] = _LOCK
    kinds[_lying(model, state)] = _ITEM
    kinds[model.state_place[states[model.ends[states]]]] = _TRAP
    kinds[model.state_place[states[model.goals[states]]]] = _GOAL
    return kinds


def _layer(model: Model, state: int) -> Ints:
    """The states with the same items, values and goal."""
    within = model.layer_states(int(model.state_layer[state]))
    return np.arange(within.start, within.stop)


def _lying(model: Model, state: int) -> list[int]:
    """The places of the items not yet picked up."""
    return [item.place for bit, item in enumerate(model.layers.items) if not model.state_layer[state] >> bit & 1]
