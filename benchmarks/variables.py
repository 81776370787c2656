"""Times `qldsl solve` on long files and on worlds with numbers in the state: the whole process, warm, at two sizes.

python -m benchmarks.variables [NAME…]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from math import isqrt
from pathlib import Path
from random import Random

from benchmarks.tasks import doors
from qldsl.support.resources import bundled


def gallery(name: str, parameter: str) -> Callable[[int], str]:
    return lambda size: f'include "{(bundled("worlds") / name).as_posix()}.world"\nparam {parameter} = {size}\n'


def battery(side: int) -> str:
    return (
        f"grid {side} x {side}\nstart (0, 0)\ngoal ({side - 1}, {side - 1})\nvar charge = 0..100\nstart charge = 100\n"
        f"each step sets charge = charge - 1\ntrap when charge = 0 reward -1000\n"
        f"action plug needs x mod 40 = 39, y mod 40 = 39 -> here sets charge = 100\n"
    )


def lines(count: int) -> str:
    rules = "".join(f"action go needs c = {n} -> here sets c = {n + 1}\n" for n in range(count))
    return f"var c = 0..{count}\n{rules}goal when c = {count}\n"


def actions(count: int) -> str:
    """A decision process, an action a line."""
    random = Random(0)
    rules = (
        f"action go at {n} -> {n + 1} chance {random.random():.3f} reward {-random.random():.3f}"
        f" or {random.randrange(count)} reward -1\n"
        for n in range(count)
    )
    return f"rooms 0..{count}\ngoal {count}\ndiscount 0.9\n{''.join(rules)}"


def cells(count: int) -> str:
    """A grid whose every cell has a line of its own."""
    side, kinds = isqrt(count), ("wall up of", "reward -2 entering", "reward -1 - x leaving", "block left at")
    rules = "".join(f"{kinds[n % 4]} ({n % side}, {n // side})\n" for n in range(side * side))
    return f"grid {side} x {side}\nstart (0, 0)\ngoal ({side - 1}, {side - 1})\n{rules}"


def drawing(block: Callable[[int], str]) -> Callable[[int], str]:
    return lambda size: f"var n = 0..9\ngoal when n = 9\naction go {{\n{block(size)}\nsets n = min(n + 1, 9)\n}}\n"


def dice(count: int) -> str:
    lets = "".join(f"let d{n} = random(1..6)\n" for n in range(count))
    return lets + "reward " + " + ".join(f"d{n}" for n in range(count))


# The name, the text at a size, and two sizes whose jobs are about ten times apart.
WORLDS = [
    ("car rental, cars", gallery("car-rental", "cap"), 20, 36),
    ("gambler, target", gallery("gambler", "target"), 1_000, 3_162),
    ("battery of 100, side", battery, 100, 316),
    ("`needs c = i`, lines", lines, 1_500, 15_000),
    ("`door`, lines", doors, 10_000, 100_000),
    ("`action`, lines", actions, 5_000, 50_000),
    ("a line a cell, lines", cells, 10_000, 100_000),
    ("a sum of dice, dice", drawing(dice), 30, 95),
    ("one wide draw, values", drawing("reward random(1..{})".format), 400_000, 4_000_000),
]


def measure(path: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "qldsl", "solve", path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return time.perf_counter() - began, usage.ru_maxrss / 1000


def main() -> None:
    print("| world | size | seconds | MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.world"
        for name, text, *sizes in WORLDS:
            for size in sizes if not sys.argv[1:] or any(word in name for word in sys.argv[1:]) else ():
                path.write_text(text(size), encoding="utf-8")
                seconds, megabytes = min(measure(path), measure(path))
                print(f"| {name} | {size:,} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
