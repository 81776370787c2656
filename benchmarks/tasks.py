"""The worlds that are timed, and a stopwatch."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import ndimage


def drawn(cells: np.ndarray) -> str:
    return "map {\n" + "\n".join(map("".join, cells.tolist())) + "\n}\n"


def scattered(size: int, seed: int = 0) -> str:
    """A square with 20% random obstacles, and S and G at the far corners of its largest open part."""
    is_open = np.random.default_rng(seed).random((size, size)) >= 0.2
    part = ndimage.label(is_open)[0]
    rows, columns = np.nonzero(part == np.bincount(part[is_open]).argmax())
    cells = np.where(is_open, ".", "#")
    for character, index in (("S", (rows + columns).argmin()), ("G", (rows + columns).argmax())):
        cells[rows[index], columns[index]] = character
    return drawn(cells)


def slippery(size: int, seed: int = 0, discount: float = 0.999) -> str:
    return scattered(size, seed) + f"slip 0.2\nreward -1 per step\ndiscount {discount}\n"


def maze(size: int, seed: int = 0) -> str:
    """A maze with one route between any two cells, dug depth first."""
    random = np.random.default_rng(seed)
    cells = np.full((size, size), "#")
    cells[0, 0], trail = "S", [(0, 0)]
    while trail:
        row, column = trail[-1]
        ahead = [(row + down, column + right) for down, right in ((0, 2), (2, 0), (0, -2), (-2, 0))]
        ahead = [cell for cell in ahead if min(cell) >= 0 and max(cell) < size and cells[cell] == "#"]
        if not ahead:
            trail.pop()
            continue
        cell = ahead[random.integers(len(ahead))]
        cells[cell] = cells[(row + cell[0]) // 2, (column + cell[1]) // 2] = "."
        trail.append(cell)
    last = (size - 1) // 2 * 2
    cells[last, last] = "G"
    return drawn(cells)


def doors(count: int, seed: int = 0) -> str:
    """A ring of rooms with random short cuts, a door a line."""
    random, rooms = np.random.default_rng(seed), count // 2
    lines = ["rooms " + ", ".join(f"r{room}" for room in range(rooms)), "goal r0"]
    lines += [f"door r{room} <-> r{(room + 1) % rooms}" for room in range(rooms)]
    lines += [
        f"door r{a} -> r{b} reward -{cost}"
        for a, b, cost in random.integers([0, 0, 1], [rooms, rooms, 9], (count - rooms, 3))
    ]
    return "\n".join(lines) + "\n"


_LAKE = "SFFFFFFF FFFFFFFF FFFHFFFF FFFFFHFF FFFHFFFF FHHFFFHF FHFFHFHF FFFHFFFG".replace(" ", "\n")
_CLIFF = "............\n" * 3 + "SCCCCCCCCCCG"
LEARNING = {
    "FrozenLake 8×8": f"map {{\n{_LAKE}\n}}\nfloor F\ntrap H\ngoal G reward 1\nslip 2/3\ndiscount 0.99\n",
    "Cliff": f"map {{\n{_CLIFF}\n}}\nportal C -> S\nreward -100 entering C\ndiscount 0.99\n",
    "100×100, slip 0.2": slippery(100, discount=0.99),
    "100×100, plain": "grid 100 x 100\nstart (0,0)\ngoal (99,99)\ndiscount 0.99\n",
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result
