"""Reads `moves`, `wall`, `block`, `bump`, `slip` and `wind` into the lattice, and what a picture shows of it."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.compiler.plan import Lattice, Terrain
from qldsl.compiler.resolve.actions import ActionNames
from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.places import Places
from qldsl.model.layout import DOWN, LEFT, MOVES, RIGHT, STEPS, UP, Grid
from qldsl.model.rows import Floats, Ints
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import figure
from qldsl.syntax import statements as st

_SETS = {"4": (UP, RIGHT, DOWN, LEFT), "8": tuple(range(8)), "none": ()}
_SIDES = {MOVES[side]: side for side in _SETS["4"]}
_ALSO_CALLED = {"north": "up", "east": "right", "south": "down", "west": "left", "top": "up", "bottom": "down"}
_NEED_A_GRID = {
    st.Moves: "moves", st.Wall: "wall", st.Block: "block", st.Bump: "bump", st.Slip: "slip", st.Wind: "wind",
    st.Origin: "origin", st.RewardBumping: "reward … bumping",
}  # fmt: skip


class Movement(NamedTuple):
    lattice: Lattice
    walls: NDArray[np.uint16]
    blocks: NDArray[np.uint16]
    winds: list[tuple[Ints, Floats]]


def read_movement(declared: Declared, names: ActionNames) -> Movement:
    program, _, places, _ = declared
    walls, blocks = np.zeros((2, places.layout.n_cells), np.uint16)
    if not places.drawing.statement and not places.drawing.is_unknown:
        for statement in (s for s in program.statements if type(s) in _NEED_A_GRID):
            if not isinstance(statement, st.Block) or all(
                names_moves(declared, names, f, alone=True) for f in statement.actions
            ):
                message = f"`{_NEED_A_GRID[type(statement)]}` is about a grid, and this world has none"
                program.problems.error(statement.span, message, "add a `grid` or a `map`, or remove this line")
        return Movement(Lattice([], np.zeros(0, np.int32), (), False), walls, blocks, [])

    moves = program.only([s for s in program.all(st.Moves) if not s.places], "`moves` for the whole grid")
    slip = program.only([s for s in program.all(st.Slip) if not s.places], "`slip` for the whole grid")
    bump = program.only(program.all(st.Bump), "`bump`")
    general = Terrain(_moves(places, moves.labels) if moves else _SETS["4"])
    lattice = Lattice(
        [_slippery(places, slip)(general) if slip else general],
        np.zeros(places.layout.n_cells, np.int32),
        general.moves,
        bool(bump and bump.forbid),
    )
    for moves in program.each(st.Moves):
        if moves.places:
            change = partial(Terrain._replace, moves=_moves(places, moves.labels))
            _change(lattice, places.cells(moves.places, "given moves"), change)
    for slip in program.each(st.Slip):
        if slip.places:
            _change(lattice, places.cells(slip.places, "slippery"), _slippery(places, slip))
    winds = [_blow(places, lattice, wind) for wind in program.each(st.Wind)]
    walled: dict[int, list[Ints]] = defaultdict(list)
    for wall in program.each(st.Wall):
        walled[_side(places, wall.side)].append(places.cells(wall.places, "walled"))
    for side, cells_of_lines in walled.items():
        _build_walls(places.layout.grid, np.concatenate(cells_of_lines), side, walls)
    for block in program.all(st.Block):
        labels = [form for form in block.actions if isinstance(form, st.Label) and names_moves(declared, names, form)]
        cells = places.resolve(block.places) - places.rooms.count
        blocks[cells[cells >= 0]] |= sum(1 << move for move in _moves(places, labels))
    return Movement(lattice, walls, blocks, winds)


def names_moves(declared: Declared, names: ActionNames, form: st.Place | st.Member, alone: bool = False) -> bool:
    """Whether at a cell this can only mean moves; with `alone`, whether it can mean nothing else anywhere."""
    if not isinstance(form, st.Label):
        return False
    spelt = [name.text for name in declared.numbers.names([form])]
    is_other = any(text in names.declared or declared.places.named(text) is not None for text in spelt)
    is_move = all(text.lower() in _SETS or text.lower() in MOVES for text in spelt)
    return is_move and not is_other if alone else is_move or not (is_other or "(" in spelt[0])


def _change(lattice: Lattice, cells: Ints, change: Callable[[Terrain], Terrain]) -> None:
    """Give each of these cells a changed copy of the terrain that it has."""
    before, which = lattice.terrain[cells], 0
    if len(cells) > 1:
        before, which = np.unique(before, return_inverse=True)  # type: ignore[assignment]
    lattice.terrain[cells] = len(lattice.terrains) + which
    lattice.terrains.extend([change(lattice.terrains[index]) for index in before])


def _moves(places: Places, labels: list[st.Label]) -> tuple[int, ...]:
    moves: list[int] = []
    for name in places.numbers.names(labels)[: limits.ERRORS]:
        word = name.text.lower()
        if word in _SETS:
            moves += _SETS[word]
        elif word in MOVES:
            moves.append(MOVES.index(word))
        elif not places.program.may_declare(name.text, "action", "rooms"):
            hint = f"the moves are {', '.join(MOVES)}; `4`, `8` and `none` stand for sets of them"
            message = f"there is no move `{name.text}`"
            places.problems.unknown(name.span, message, _ALSO_CALLED.get(word, word), MOVES, hint)
    return tuple(dict.fromkeys(moves))


def _side(places: Places, name: st.Name) -> int:
    word = name.text.lower()
    if word not in _SIDES:
        message = f"expected `up`, `right`, `down` or `left`, not `{name.text}`"
        known = () if word in MOVES else _SIDES
        hint = "for a diagonal, use two lines" if word in MOVES else "`up` is up the page"
        places.problems.unknown(name.span, message, _ALSO_CALLED.get(word, word), known, hint)
    return _SIDES.get(word, UP)


def _slippery(places: Places, slip: st.Slip) -> Callable[[Terrain], Terrain]:
    slips = tuple((places.numbers.share(chance, "the chance of a slip") or 0.0, way) for chance, way in slip.ways)
    if (total := math.fsum(chance for chance, _ in slips)) > 1 + 1e-9:
        places.problems.error(slip.span, f"the chances of slipping sum to {figure(total, 12)}", "keep it to 1 or less")
    return partial(Terrain._replace, slips=slips)


def _blow(places: Places, lattice: Lattice, wind: st.Wind) -> tuple[Ints, Floats]:
    """Returns its cells, and its mean in columns and rows."""
    right, down = STEPS[_side(places, wind.direction)]
    strengths: dict[int, float] = defaultdict(float)
    for number in wind.strengths:
        strength = places.numbers.whole(number, "a wind's strength") or 0
        if abs(strength) > limits.WIND:
            message = f"a wind of {abs(strength):,} is past the limit of {limits.WIND:,}"
            places.problems.error(number.span, message, "use a weaker one")
        strengths[strength] += 1 / len(wind.strengths)

    def add(terrain: Terrain) -> Terrain:
        if (count := len(terrain.gusts) * len(strengths)) > limits.GUSTS:
            places.program.problems.too_large(
                wind.span, f"the winds in one cell add up in {count:,} ways", limits.GUSTS
            )
        spend(prices.GUST * count)
        gusts: dict[tuple[int, int], float] = defaultdict(float)
        for (x, y), chance in terrain.gusts:
            for strength, share in strengths.items():
                gusts[x + right * strength, y + down * strength] += chance * share
        return terrain._replace(gusts=tuple(gusts.items()))

    cells = places.cells(wind.places, "windy")
    _change(lattice, cells, add)
    mean = sum(strength * share for strength, share in strengths.items())
    return np.unique(cells), np.array([right * mean, down * mean])


def _build_walls(grid: Grid, cells: Ints, side: int, walls: NDArray[np.uint16]) -> None:
    """Each is closed both ways."""
    if len(cells):
        rows, columns = np.divmod(cells, grid.width)
        rows, columns = rows + STEPS[side][1], columns + STEPS[side][0]
        inside = (rows >= 0) & (rows < grid.height) & (columns >= 0) & (columns < grid.width)
        walls[cells] |= 1 << side
        walls[(rows * grid.width + columns)[inside]] |= 1 << (side + 4) % 8
