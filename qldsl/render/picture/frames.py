"""Where the agent is, as text or as pixels: what a Gymnasium environment renders."""

import math

import numpy as np
from numpy.typing import NDArray

from qldsl.model.layout import DOWN, RIGHT
from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask
from qldsl.render.picture import palette
from qldsl.render.text.maps import draw_map, end_mark
from qldsl.support.words import listed, printable

_HUES = {
    "blank": palette.BLANK,
    "floor": palette.PAPER,
    "obstacle": palette.OBSTACLE,
    "wall": palette.INK,
    "portal": palette.PORTAL,
    "lock": palette.REST,
    "item": palette.ITEM,
    "goal": palette.GOAL,
    "trap": palette.TRAP,
    "rule": palette.RULE,
    "agent": palette.BEST,
    **{f"variable {index}": hue for index, hue in enumerate((palette.PATH, palette.PORTAL_INK, palette.WIND))},
}
_KIND = {kind: np.uint8(index) for index, kind in enumerate(_HUES)}
_COLOURS = np.array([list(bytes.fromhex(hue[1:])) for hue in _HUES.values()], np.uint8)
_VARIABLE_KINDS = [index for kind, index in _KIND.items() if kind.startswith("variable")]
_GAUGE, _LEAST_WIDTH, _LEAST_SLOT = 16, 96, 4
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
                states.tolist(), model.state_place[states].tolist(), _is_marked(model, states)
            )
        ]
        lines = draw_map(model, states, marks)
    actions = model.pair_names(slice(*model.first_pair[state : state + 2]))
    ahead = "the episode has ended" if model.ends[state] else f"actions: {listed(actions, most=12)}"
    return "".join(printable(line) + "\n" for line in [*lines, f"at {model.name(state)}; {ahead}"])


def as_pixels(model: Model, state: int) -> NDArray[np.uint8]:
    """A tile for each cell and then each room, a disc for the agent, and below them a gauge for each variable."""
    layout, rooms = model.layout, model.layout.rooms.count
    width = max(layout.grid.width, math.ceil(math.sqrt(rooms)) if not layout.n_cells else 1)
    height = layout.grid.height + math.ceil(rooms / width)
    tiles = np.full(width * height, _KIND["blank"], np.uint8)
    tiles[: layout.n_places] = np.roll(_kinds(model, state), -rooms)
    side = min(max(_SIDE // max(width, height), 1), _LARGEST_TILE)
    pixels = np.repeat(np.repeat(tiles.reshape(height, width), side, 0), side, 1)
    by_tile = pixels.reshape(height, side, width, side).swapaxes(1, 2)
    if side >= 4:
        by_tile[:, :, -1, :] = by_tile[:, :, :, -1] = _KIND["rule"]
        walls, thick = layout.walls.reshape(layout.grid.height, width), max(side // 12, 1)
        by_tile[: len(walls), :, :, -thick:][walls >> RIGHT & 1 == 1] = _KIND["wall"]
        by_tile[: len(walls), :, -thick:, :][walls >> DOWN & 1 == 1] = _KIND["wall"]

    def tile(place: int) -> NDArray[np.uint8]:
        return by_tile[divmod((place - rooms) % layout.n_places, width)]

    across = np.arange(side) - (side - 1) / 2
    tile(int(model.state_place[state]))[np.hypot(across, across[:, None]) <= max(side * 0.32, 0.75)] = _KIND["agent"]
    variables, layer, gauges = model.layers.variables, int(model.state_layer[state]), []
    padding = max(_LEAST_WIDTH - pixels.shape[1], 0) if variables else 0
    for index, variable in enumerate(variables):
        value, kind = model.layers.value(layer, index), _VARIABLE_KINDS[index % len(_VARIABLE_KINDS)]
        gauges.append(_gauge(value, len(variable.values), pixels.shape[1] + padding, kind))
        if side >= 8 and not variable.is_number and (place := layout.find(variable.values[value])) is not None:
            near, far = slice(1, side // 4 + 1), slice(-2 - side // 4, -2)  # a corner for each variable
            tile(place)[(near, far)[index // 2 % 2], (near, far)[index % 2]] = kind
    return _COLOURS[np.vstack([np.pad(pixels, ((0, 0), (0, padding)), constant_values=_KIND["blank"]), *gauges])]


def _gauge(value: int, count: int, width: int, kind: np.uint8) -> NDArray[np.uint8]:
    """A slot for each value, with the present one filled; or if they do not fit, a slot for each binary digit."""
    digits = np.arange((count - 1).bit_length())[::-1]
    is_filled = np.arange(count) == value if count * _LEAST_SLOT <= width else value >> digits & 1 == 1
    pitch = min(width // len(is_filled), 2 * _GAUGE)
    slots = np.where(is_filled, kind, _KIND["rule"]).repeat(pitch)
    slots[::pitch] = _KIND["floor"]
    gauge = np.full((_GAUGE, width), _KIND["floor"])
    gauge[3:-1, : len(slots)] = slots
    return gauge


def _is_marked(model: Model, states: Ints) -> Mask:
    return model.ends[states] | model.goals[states] | (model.exits is not None and model.exits[states] != 0)


def _kinds(model: Model, state: int) -> NDArray[np.uint8]:
    layout, states = model.layout, _layer(model, state)
    kinds = np.where(layout.obstacles, _KIND["obstacle"], _KIND["floor"])
    for entrances, _ in layout.portals:
        kinds[entrances] = _KIND["portal"]
    for locked in layout.locks:
        kinds[locked] = _KIND["lock"]
    for each in states[_is_marked(model, states)].tolist():
        kinds[model.state_place[each]] = _KIND.get(model.role(each), _KIND["blank"])
    kinds[_lying(model, state)] = _KIND["item"]
    return kinds


def _layer(model: Model, state: int) -> Ints:
    """The states with the same items, values and goal."""
    within = model.layer_states(int(model.state_layer[state]))
    return np.arange(within.start, within.stop)


def _lying(model: Model, state: int) -> list[int]:
    """The places of the items not yet picked up."""
    return [item.place for bit, item in enumerate(model.layers.items) if not model.state_layer[state] >> bit & 1]
