"""Where a move on the grid can end."""

import itertools

from tests.generator import COMPASS

VECTOR = dict(zip(COMPASS, [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]), stay=(0, 0))
MOVE = {vector: move for move, vector in VECTOR.items()}


def is_open(w, cell, move, is_locked):
    if move == "stay":
        return True
    if any(move in moves and cell in where for moves, where in w.blocks):
        return False
    (x, y), (dx, dy) = cell, VECTOR[move]
    if dx and dy:
        across, along = MOVE[dx, 0], MOVE[0, dy]
        routes = [(cell, across), ((x + dx, y), along), (cell, along), ((x, y + dy), across)]
        return all(is_open(w, start, step, is_locked) for start, step in routes)
    there = x + dx, y + dy
    for side, where in w.walls:
        if (side == move and cell in where) or (side == MOVE[-dx, -dy] and there in where):
            return False
    return there in w.places and not is_locked(there)


def slips(w, cell, move):
    if move == "stay":
        return [(1, move)]
    ways = [w.slip, *(ways for ways, where in w.local_slips if cell in where)][-1]
    angle = 1 if any("-" in general for general in w.moves) else 2
    left, right, back = (COMPASS[(COMPASS.index(move) + turn) % 8] for turn in (-angle, angle, 4))
    others = {"left": [left], "right": [right], "back": [back], "sideways": [left, right], "stuck": ["stay"]}
    others["anywhere"] = [general for general in w.moves if general not in (move, "stay")] or ["stay"]
    astray = [(chance / len(others[way]), other) for chance, way in ways for other in others[way]]
    return [(1 - sum(chance for chance, _ in ways), move), *astray]


def blown(w, cell, move, wind, is_locked):
    dx, dy = VECTOR[move]
    if wind == (0, 0):
        return (cell[0] + dx, cell[1] + dy) if is_open(w, cell, move, is_locked) else cell
    for length, (x, y) in ((dx + wind[0], (1, 0)), (dy + wind[1], (0, 1))):
        step = (x, y) if length > 0 else (-x, -y)
        for _ in range(abs(length)):
            if is_open(w, cell, MOVE[step], is_locked):
                cell = cell[0] + step[0], cell[1] + step[1]
    return cell


def landings(w, cell, move, is_locked):
    """Each chance, the cell reached, and whether that was a bump."""
    winds = [[(VECTOR[side][0] * n, VECTOR[side][1] * n) for n in power] for side, power, at in w.winds if cell in at]
    gusts = [(sum(x for x, _ in gust), sum(y for _, y in gust)) for gust in itertools.product(*winds)]
    for (chance, taken), gust in itertools.product(slips(w, cell, move), gusts):
        there = blown(w, cell, taken, gust, is_locked)
        if chance:
            yield chance / len(gusts), there, there == cell and taken != "stay"
