"""One layer of a large grid as a panel: a pixel for each cell, under a sample of the policy's arrows."""

import math
import struct
import zlib
from base64 import b64encode
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from qldsl.model.layout import DOWN, RIGHT, STAY, STEPS
from qldsl.model.rows import Floats, Ints
from qldsl.render.picture import palette, shapes
from qldsl.render.picture.routes import stretches
from qldsl.render.picture.scene import Scene
from qldsl.render.picture.shapes import Panel, add, label
from qldsl.report import Table

_KINDS = {
    "blank": palette.BLANK,  # first, since a Scale puts NaN just after its shades
    "floor": palette.PAPER,
    "obstacle": palette.OBSTACLE,
    "wall": palette.INK,
    "portal": palette.PORTAL_INK,
    "lock": palette.FAINT,
    "item": palette.ITEM,
    **shapes.FILLS,
}
_INDEX = {kind: len(palette.SHADES) + index for index, kind in enumerate(_KINDS)}
MOST_PIXELS = 2048
"""Along a side. A longer grid is sampled."""
_MOST_ICONS, _MOST_TURNS = 40, 20_000
_ARROW_PITCH, _LEFT, _TOP = 26, 46, 16


def bitmap_panel(scene: Scene, table: Table, layer: int, *, with_path: bool) -> Panel:
    model, grid, rooms = scene.model, scene.model.layout.grid, scene.model.layout.rooms.count
    states = scene.layer_states(layer)
    states = states[model.state_place[states] >= rooms]
    cells = model.state_place[states] - rooms
    pixels = np.full(grid.width * grid.height, _INDEX["blank"], np.uint8)
    pixels[cells] = scene.value_scale.levels(table.values[states]) if scene.shows("values") else _INDEX["floor"]
    features = _features(scene, layer, states)
    for kind, where in features.items():
        pixels[where] = _INDEX[kind]

    longest = 800 if len(scene.layers) == 1 else 400
    width, height = (max(longest * side / max(grid.width, grid.height), 30) for side in (grid.width, grid.height))
    pitch = np.array([width / grid.width, height / grid.height])

    group = Element("g")
    board = shapes.moved(group, _LEFT, _TOP)
    image = _png(_with_walls(pixels.reshape(grid.height, grid.width), model.layout.walls))
    sharp = "image-rendering:pixelated" if pitch.min() >= 1 else "image-rendering:auto"
    drawn = add(board, "image", width=width, height=height, preserveAspectRatio="none", style=sharp, href=image)
    drawn.set("image-rendering", "optimizeSpeed" if pitch.min() >= 1 else "auto")  # SVG 1.1's word for it
    add(board, "rect", width=width, height=height, fill="none", stroke=palette.FAINT)
    marks = set(features) | ({"wall"} if model.layout.walls.any() else set())
    if with_path and scene.path and (shape := _route(scene, layer, pitch)):
        marks.add("path")
        shapes.trail(board, shape, float(np.clip(0.6 * pitch.min(), 2, 6)), palette.PATH)
    if scene.shows("policy"):
        across, down = np.ceil(_ARROW_PITCH / pitch).astype(int).tolist()
        is_sampled = (cells % grid.width % across == across // 2) & (cells // grid.width % down == down // 2)
        pairs = scene.pairs_of(states[is_sampled])
        pairs = pairs[table.best[pairs] & (table.is_mixed | (table.chosen[model.pair_state[pairs]] == pairs))]
        owners = model.pair_state[pairs]
        centres = _centres(model.state_place[owners] - model.layout.rooms.count, grid.width, pitch).tolist()
        for (x, y), state, pair in zip(centres, owners.tolist(), pairs.tolist()):
            if (action := model.pair_action[pair]) < STAY:
                marks.add(table.role(state, pair))
                dx, dy = (7 * step / math.hypot(*STEPS[action]) for step in STEPS[action])
                shapes.arrow(board, (x - dx, y - dy), (x + dx, y + dy), 1.1)
    for kind, where in features.items():
        for x, y in (
            _centres(where, grid.width, pitch).tolist() if kind != "obstacle" and len(where) <= _MOST_ICONS else []
        ):
            shapes.mark(board, kind, x, y, 7)
    axes = add(board, "g", fill=palette.FAINT)
    label(axes, str(grid.x(0)), 0, -10, 10)
    label(axes, str(grid.x(grid.width - 1)), width, -10, 10, text_anchor="end")
    for row, y in ((0, 5), (grid.height - 1, height - 5)):
        label(axes, str(grid.y(row)), -8, y, 10, text_anchor="end")
    return Panel(group, _LEFT + width, _TOP + height, frozenset(marks))


def _centres(cells: Ints, width: int, pitch: Floats) -> Floats:
    return (np.column_stack([cells % width, cells // width]) + 0.5) * pitch


def _features(scene: Scene, layer: int, states: Ints) -> dict[str, Ints]:
    """The cells of each kind of mark that the layer has. A later kind is painted over an earlier."""
    model, layout = scene.model, scene.model.layout
    places, none = model.state_place[states], np.zeros(0, np.int32)
    found = {
        "obstacle": np.flatnonzero(layout.obstacles),
        "lock": np.concatenate([none, *layout.locks]),
        "portal": np.concatenate([none, *(entrances for entrances, _ in layout.portals)]),
        "item": np.array(list(scene.waiting_items(layer)), int),
        "start": places[scene.starts[states]],
        "trap": places[model.ends[states] & ~model.goals[states]],
        "goal": places[model.goals[states]],
    }
    cells = {kind: where[where >= layout.rooms.count] - layout.rooms.count for kind, where in found.items()}
    return {kind: where for kind, where in cells.items() if len(where)}


def _with_walls(pixels: NDArray[np.uint8], walls: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Thin walls need pixels of their own, so each cell gets several, if there is room."""
    zoom = min(MOST_PIXELS // max(pixels.shape), 4)
    if zoom < 2 or not walls.any():
        return pixels
    sides = walls.reshape(pixels.shape)
    fine = pixels.repeat(zoom, 0).repeat(zoom, 1)
    fine[:, zoom - 1 :: zoom][(sides >> RIGHT & 1).astype(bool).repeat(zoom, 0)] = _INDEX["wall"]
    fine[zoom - 1 :: zoom][(sides >> DOWN & 1).astype(bool).repeat(zoom, 1)] = _INDEX["wall"]
    return fine


def _route(scene: Scene, layer: int, pitch: Floats) -> str:
    """The path's steps from this layer, with a point only where it turns."""
    layout, strokes = scene.model.layout, []
    for stretch in stretches(scene, layer):
        visited = stretch - layout.rooms.count
        turns = visited[1:-1][np.diff(visited, 2) != 0]
        kept = np.concatenate([visited[:1], turns[:: len(turns) // _MOST_TURNS + 1], visited[-1:]])
        corners = _centres(kept, layout.grid.width, pitch)
        strokes.append("M" + shapes.points(corners.round(1).tolist()))
    return "".join(strokes)


def _png(pixels: NDArray[np.uint8]) -> str:
    """A data address for a PNG with a palette. Its four chunks are not worth making Pillow a dependency."""
    down, across = (-(-side // MOST_PIXELS) for side in pixels.shape)
    pixels = pixels[::down, ::across]
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 3, 0, 0, 0),
        b"PLTE": bytes.fromhex("".join(colour[1:] for colour in [*palette.SHADES, *_KINDS.values()])),
        b"IDAT": zlib.compress(np.pad(pixels, ((0, 0), (1, 0))).tobytes()),  # each row opens with filter 0
        b"IEND": b"",
    }
    body = b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
    return "data:image/png;base64," + b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()
