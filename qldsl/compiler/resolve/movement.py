"""Reads `moves`, `wall`, `block`, `bump`, `slip` and `wind` into the lattice."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from qldsl.compiler.plan import Lattice, Terrain
from qldsl.compiler.resolve.places import Places
from qldsl.model.layout import DOWN, LEFT, MOVES, RIGHT, STEPS, UP
from qldsl.model.rows import Ints
from qldsl.support import limits
from qldsl.support.budget import spend
from qldsl.syntax import statements as st

_SETS = {"4": (UP, RIGHT, DOWN, LEFT), "8": tuple(range(8)), "none": ()}
_SIDES = {MOVES[side]: side for side in _SETS["4"]}
_ALSO_CALLED = {"north": "up", "east": "right", "south": "down", "west": "left", "top": "up", "bottom": "down"}
_NEED_A_GRID = {
    st.Moves: "moves", st.Wall: "wall", st.Block: "block", st.Bump: "bump", st.Slip: "slip", st.Wind: "wind",
    st.Origin: "origin", st.RewardBumping: "reward … bumping",
}  # fmt: skip


def read_lattice(places: Places) -> Lattice:
    scope, layout = places.scope, places.layout
    if not places.drawing.statement and not places.drawing.failed:
        for statement in (s for s in scope.statements if type(s) in _NEED_A_GRID):
            message = f"`{_NEED_A_GRID[type(statement)]}` is about a grid, and this world has none"
            scope.problems.error(statement.span, message, "add a `grid` or a `map`, or remove this line")
        return Lattice([], np.zeros(0, np.int32), (), False)

    moves = scope.only([s for s in scope.all(st.Moves) if not s.places], "`moves` for the whole grid")
    slip = scope.only([s for s in scope.all(st.Slip) if not s.places], "`slip` for the whole grid")
    bump = scope.only(scope.all(st.Bump), "`bump`")
    general = Terrain(_moves(places, moves.labels) if moves else _SETS["4"])
    lattice = Lattice(
        [_slippery(places, slip)(general) if slip else general],
        np.zeros(layout.n_cells, np.int32),
        general.moves,
        bool(bump and bump.forbid),
    )
    for moves in scope.all(st.Moves):
        if moves.places:
            change = partial(Terrain._replace, moves=_moves(places, moves.labels))
            _change(lattice, places.cells(moves.places, "given moves"), change)
    for slip in scope.all(st.Slip):
        if slip.places:
            _change(lattice, places.cells(slip.places, "slippery"), _slippery(places, slip))
    for wind in scope.all(st.Wind):
        _blow(places, lattice, wind)
    for wall in scope.all(st.Wall):
        _build_wall(places, wall)
    for block in scope.all(st.Block):
        bits = sum(1 << move for move in _moves(places, block.labels))
        layout.blocks[places.cells(block.places, "blocked")] |= bits
    return lattice


def _change(lattice: Lattice, cells: Ints, change: Callable[[Terrain], Terrain]) -> None:
    """Give each of these cells a changed copy of the terrain that it has."""
    before, which = np.unique(lattice.terrain[cells], return_inverse=True)
    lattice.terrain[cells] = len(lattice.terrains) + which
    lattice.terrains.extend([change(lattice.terrains[index]) for index in before])


def _moves(places: Places, labels: list[st.Label]) -> tuple[int, ...]:
    moves: list[int] = []
    for name in places.scope.names(labels)[: limits.ERRORS]:
        word = name.text.lower()
        if word in _SETS:
            moves += _SETS[word]
        elif word in MOVES:
            moves.append(MOVES.index(word))
        else:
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
    chance = places.numbers.share(slip.chance, "the chance of a slip") or 0.0
    return partial(Terrain._replace, slip=chance, astray=slip.way)


def _blow(places: Places, lattice: Lattice, wind: st.Wind) -> None:
    right, down = STEPS[_side(places, wind.direction)]
    strengths: dict[int, float] = defaultdict(float)
    for number in wind.strengths:
        strength = places.numbers.whole(number, "a wind's strength") or 0
        if abs(strength) > limits.WIND:
            message = f"a wind of {abs(strength):,} is past the limit of {limits.WIND:,}"
            places.problems.error(number.span, message, "use a weaker one")
            return
        strengths[strength] += 1 / len(wind.strengths)

    def add(terrain: Terrain) -> Terrain:
        if (count := len(terrain.gusts) * len(strengths)) > limits.GUSTS:
            places.scope.too_large(wind.span, f"the winds in one cell add up in {count:,} ways", limits.GUSTS)
        spend(100 * count)
        gusts: dict[tuple[int, int], float] = defaultdict(float)
        for (x, y), chance in terrain.gusts:
            for strength, share in strengths.items():
                gusts[x + right * strength, y + down * strength] += chance * share
        return terrain._replace(gusts=tuple(gusts.items()))

    cells = places.cells(wind.places, "windy")
    _change(lattice, cells, add)
    mean = sum(strength * share for strength, share in strengths.items())
    places.layout.winds.append((np.unique(cells), np.array([right * mean, down * mean])))


def _build_wall(places: Places, wall: st.Wall) -> None:
    layout, side = places.layout, _side(places, wall.side)
    cells = places.cells(wall.places, "walled")
    if len(cells):
        rows, columns = np.divmod(cells, layout.grid.width)
        rows, columns = rows + STEPS[side][1], columns + STEPS[side][0]
        inside = (rows >= 0) & (rows < layout.grid.height) & (columns >= 0) & (columns < layout.grid.width)
        layout.walls[cells] |= 1 << side
        layout.walls[(rows * layout.grid.width + columns)[inside]] |= 1 << (side + 4) % 8
