"""Lowers a grid's moves into the outcome table, by array operations."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from qldsl.compiler.lower.table import OutcomeTable, new_effects
from qldsl.compiler.plan import Lattice, Terrain
from qldsl.model.layout import DOWN, LEFT, RIGHT, STAY, STEPS, UP, Layout
from qldsl.model.rows import Ints, Mask


def count_outcomes(lattice: Lattice, standable: Mask) -> int:
    cells = np.bincount(lattice.terrain[standable], minlength=len(lattice.terrains))
    return sum(
        int(count) * len(terrain.gusts) * sum(len(_slips(lattice, terrain, move)) for move in terrain.moves)
        for count, terrain in zip(cells, lattice.terrains)
        if count
    )


def lower_lattice(
    lattice: Lattice, layout: Layout, standable: Mask, solid: Mask, sources: Ints
) -> Iterator[OutcomeTable]:
    """A table for each terrain. Moves start from `standable` cells and never enter `solid` ones.

    `sources` holds what the tables are to call each cell as a source.
    """
    is_open = _open_moves(layout, solid)
    strides = [right + down * layout.grid.width for right, down in STEPS]

    @cache
    def room(side: int) -> Ints:
        return _room(layout, is_open[side], side)

    def land(cells: Ints, move: int, wind: tuple[int, int]) -> Ints:
        if wind == (0, 0):
            return cells + is_open[move][cells] * np.int32(strides[move])
        for step, gust, sides in zip(STEPS[move], wind, ((LEFT, RIGHT), (UP, DOWN))):
            if step + gust:
                side = sides[step + gust > 0]
                cells = cells + room(side)[cells].clip(max=abs(step + gust)) * strides[side]
        return cells

    for terrain, cells in _cells_by_terrain(lattice, standable):
        slips = [_slips(lattice, terrain, move) for move in terrain.moves]
        ways = [
            (move, taken, wind, chance * share)
            for move, made in zip(terrain.moves, slips)
            for taken, chance in made
            for wind, share in terrain.gusts
        ]
        landings = {(taken, wind): None for _, taken, wind, _ in ways}
        column = {way: index for index, way in enumerate(landings)}
        landed = np.stack([land(cells, taken, wind) for taken, wind in landings], axis=1)
        landing = landed.take([column[taken, wind] for _, taken, wind, _ in ways], axis=1)
        # Each way has two effects: one if it leaves the cell, and the next if it ends where it began.
        chosen, made, chances = (np.repeat([way[part] for way in ways], 2) for part in (0, 1, 3))
        stuck = np.tile([False, True], len(ways))
        effects = new_effects(
            len(stuck), chance=chances, enters=~stuck, bumps=stuck & (made != STAY), diagonal=chosen % 2 == 1
        )
        effect = (landing == cells[:, None]) + np.arange(0, len(effects), 2, dtype=np.int32)
        landing += layout.rooms.count
        table = OutcomeTable(
            np.repeat(sources[cells], len(terrain.moves)),
            np.tile(np.array(terrain.moves, np.int32), len(cells)),
            np.tile(np.array([len(made) * len(terrain.gusts) for made in slips], np.int32), len(cells)),
            landing.ravel(),
            effect.ravel(),
            effects,
        )
        if lattice.forbid_bumps:
            table = table.take(np.flatnonzero(np.stack([is_open[move][cells] for move in terrain.moves], axis=1)))
        yield table


def _cells_by_terrain(lattice: Lattice, standable: Mask) -> Iterator[tuple[Terrain, Ints]]:
    distinct: dict[Terrain, int] = {}
    same_as = np.array([distinct.setdefault(terrain, len(distinct)) for terrain in lattice.terrains], np.int32)
    cells = np.flatnonzero(standable).astype(np.int32)
    kinds = same_as[lattice.terrain[cells]]
    bounds = np.cumsum(np.bincount(kinds, minlength=len(distinct)))[:-1]
    for terrain, own in zip(distinct, np.split(cells[np.argsort(kinds, kind="stable")], bounds)):
        if len(own) and terrain.moves:
            yield terrain, own


def _slips(lattice: Lattice, terrain: Terrain, move: int) -> list[tuple[int, float]]:
    """The moves that are really made when `move` is chosen, with their chances."""
    if move == STAY:
        return [(STAY, 1.0)]
    turn = 1 if any(general % 2 for general in lattice.general_moves) else 2
    left, right = (move - turn) % 8, (move + turn) % 8
    others = [other for other in lattice.general_moves if other not in (move, STAY)] or [STAY]
    made = {"sideways": [left, right], "left": [left], "right": [right], "back": [(move + 4) % 8], "anywhere": others}
    rest = 1 - math.fsum(chance for chance, _ in terrain.slips)
    ways = [(move, rest * (len(terrain.slips) < 2 or rest > 1e-15))]  # several may miss a sum of 1 by rounding
    for chance, way in terrain.slips:
        ways += [(other, chance / len(own)) for own in [made.get(way, [STAY])] for other in own]
    return [(taken, chance) for taken, chance in ways if chance > 0]


def _open_moves(layout: Layout, solid: Mask) -> list[Mask]:
    """For each move, the cells from which it is open."""
    height, width = layout.grid.height, layout.grid.width
    closed = (layout.walls | layout.blocks).reshape(height, width)

    def beyond(mask: Mask, move: int) -> Mask:
        """The mask at the cell that the move leads to, and False off the grid."""
        right, down = STEPS[move]
        padded = np.zeros((height + 2, width + 2), bool)
        padded[1:-1, 1:-1] = mask
        return padded[1 + down : 1 + down + height, 1 + right : 1 + right + width]

    is_open = [closed & (1 << move) == 0 for move in range(len(STEPS))]
    for side in (UP, RIGHT, DOWN, LEFT):
        is_open[side] &= beyond(~solid.reshape(height, width), side)
    for diagonal in (1, 3, 5, 7):
        for first, second in ((diagonal - 1, (diagonal + 1) % 8), ((diagonal + 1) % 8, diagonal - 1)):
            is_open[diagonal] &= is_open[first] & beyond(is_open[second], first)
    return [mask.ravel() for mask in is_open]


def _room(layout: Layout, is_open: Mask, side: int) -> Ints:
    """How many steps in a row are open from each cell towards a side."""
    turns = {LEFT: 0, UP: 1, RIGHT: 2, DOWN: 3}[side]
    leftward = np.rot90(is_open.reshape(layout.grid.height, layout.grid.width), turns)
    column = np.arange(leftward.shape[1], dtype=np.int32)
    last_closed = np.maximum.accumulate(np.where(leftward, 0, column), axis=1)
    return np.rot90(column - last_closed, -turns).ravel()
