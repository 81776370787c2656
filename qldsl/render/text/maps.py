"""A grid drawn in text, with something written in each cell."""

import numpy as np

from qldsl.model.layout import DOWN, MOVES, RIGHT
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.render.text.columns import aligned
from qldsl.support.words import width

ARROWS = dict(zip(MOVES, "↑↗→↘↓↙←↖•"))


def end_mark(model: Model, state: int) -> str:
    """A map's own character for an end, or else G for a goal, T for a trap and - for out of time."""
    tiles, cell = model.layout.tiles, model.state_place[state] - model.layout.rooms.count
    if len(tiles) and chr(tiles[cell]) not in ". " and model.role(state) != "out of time":
        return chr(tiles[cell])
    return {"goal": "G", "trap": "T"}.get(model.role(state), "-")


def draw_map(model: Model, states: Ints, texts: list[str]) -> list[str]:
    lines = aligned(map_columns(model, states, texts), left=0, gap=" ")
    return [line for line in lines if line]


def map_columns(model: Model, states: Ints, texts: list[str]) -> list[list[str]]:
    """`texts` in the cells of `states`, which are of one layer, between coordinates and any thin walls."""
    layout, grid = model.layout, model.layout.grid
    cells = np.full(layout.n_cells, "·", object)
    for entrances, _ in layout.portals:
        cells[entrances[entrances >= layout.rooms.count] - layout.rooms.count] = "@"
    named = np.flatnonzero(~np.isin(layout.tiles, list(b". #")))
    cells[named] = list(map(chr, layout.tiles[named].tolist()))
    cells[layout.obstacles[layout.rooms.count :]] = "#"
    cells[model.state_place[states] - layout.rooms.count] = texts
    table = cells.reshape(grid.height, grid.width)
    ys = [str(grid.y(row)) for row in range(grid.height)]
    xs = [str(grid.x(column)) for column in range(grid.width)]
    if not layout.walls.any():
        return [["", *ys], *([x, *column] for x, column in zip(xs, table.T.tolist()))]

    walls = layout.walls.reshape(table.shape)
    columns = [["", *(text for y in ys for text in (y, ""))]]
    for index, x in enumerate(xs):
        own, sides = table[:, index].tolist(), walls[:, index].tolist()
        rule = "─" * max(map(width, {x, *own}))
        columns.append([x, *(text for cell, side in zip(own, sides) for text in (cell, rule * (side >> DOWN & 1)))])
        columns.append(["", *(text for side in sides for text in ("│" if side >> RIGHT & 1 else " ", ""))])
    return columns


def bare_map(model: Model) -> tuple[Ints, list[str]]:
    """The cells that a map of the world alone marks: its starts and ends, as they are in the first layer."""
    states = np.array(model.layer_states(int(model.state_layer[model.starts[0]])))
    states = states[model.state_place[states] >= model.layout.rooms.count]
    start = model.starts[0] if len(model.starts) == 1 else -1
    marks = {state: end_mark(model, state) if model.role(state) else "S" * bool(state == start) for state in states}
    return np.array([state for state, mark in marks.items() if mark], int), [*filter(None, marks.values())]
