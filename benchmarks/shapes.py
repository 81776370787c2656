"""Times the awkward shapes at two sizes, to show whether time grows faster than the job.

python -m benchmarks.shapes [NAME…]
"""

import sys
from collections.abc import Callable

import numpy as np

import qldsl
from benchmarks import tasks


def corners(size: int) -> str:
    return f"grid {size} x {size}\nstart (0,0)\ngoal ({size - 1},{size - 1})\n"


def coins(count: int) -> str:
    places = ", ".join(f"({(7 * n + 3) % 12},{(5 * n + n // 12 + 1) % 11})" for n in range(count))
    return f"grid 12 x 12\nstart (0,0)\nitem coin at {places} reward 5\ngoal (11,11) needs coin\n"


def tangle(size: int, discount: float) -> str:
    """Two actions a room, each of which leads to two others at random."""
    random = np.random.default_rng(0)
    lines = [
        f"action {name} at {room} -> {one} chance 0.3 reward {pay - 5} or {other}"
        for room in range(1, size)
        for name, (one, other, pay) in zip("ab", random.integers([size, size, 9], size=(2, 3)))
    ]
    return "\n".join([f"rooms 0..{size - 1}", "goal 0", "start 1", f"discount {discount}", *lines])


def paying_door(size: int) -> str:
    """At discount 1, where a loop through that door might gain without end."""
    doors = [f"door {room} <-> {room + 1}" for room in range(1, size)]
    return "\n".join(
        [f"rooms 0..{size}", f"goal {size}", "door 0 -> 1 reward 5", "door 1 -> 0 reward -6", *doors, "discount 1"]
    )


# The name, the text at a size, and two sizes whose jobs are about ten times apart.
SHAPES: list[tuple[str, Callable[[int], str], int, int]] = [
    ("corridor", lambda n: f"grid {n} x 1\nstart (0,0)\ngoal ({n - 1},0)\n", 100_000, 1_000_000),
    ("the same, with slip", lambda n: f"grid {n} x 1\nslip 0.2\nstart (0,0)\ngoal ({n - 1},0)\n", 30_000, 300_000),
    ("room with many doors", lambda n: f"rooms hub, 1..{n}\ndoor hub <-> 1..{n}\ngoal {n}\n", 10_000, 100_000),
    ("winding maze", tasks.maze, 301, 951),
    ("discount 1, slip", lambda n: tasks.slippery(n, seed=7, discount=1), 100, 316),
    ("discount 0.9999, no end", lambda n: f"grid {n} x {n}\nreward 1 entering (3,4)\ndiscount 0.9999\n", 32, 100),
    ("the same, with slip", lambda n: f"grid {n} x {n}\nslip 0.2\nreward 1 entering (3,4)\ndiscount 0.9999\n", 32, 100),
    ("items", coins, 9, 12),
    ("goal any", lambda n: f"grid {n} x {n}\ngoal any\n", 17, 30),
    ("open grid", corners, 316, 1000),
    ("door lines", tasks.doors, 5_000, 50_000),
    ("tangle, discount 0.99", lambda n: tangle(n, 0.99), 2_000, 20_000),
    ("tangle, discount 0.999999", lambda n: tangle(n, 0.999999), 2_000, 20_000),
    ("chain with a paying door", paying_door, 5_000, 50_000),
]


def measure(text: str) -> list[float]:
    load, world = tasks.timed(lambda: qldsl.loads(text))
    solve, exact = tasks.timed(world.solve)
    learn, verdict = tasks.timed(lambda: world.learn().verdict)
    assert verdict.close
    shows = [("text", "policy,path"), ("json", None)]
    return [load, solve, learn, *(tasks.timed(lambda how=how: exact.render(*how))[0] for how in shows)]


def main() -> None:
    for discount in (0.999, 1):  # compiling is not timed
        measure(tasks.slippery(120, discount=discount))
    measure(tangle(3000, 0.999))
    print("| shape | states | load | solve | learn and grade | policy and path | JSON |\n|---|" + "--:|" * 6)
    for name, text, *sizes in SHAPES:
        for size in sizes if not sys.argv[1:] or any(word in name for word in sys.argv[1:]) else ():
            states = qldsl.loads(text(size)).model.n_states
            print(f"| {name} | {states:,} |", " | ".join(f"{s:.2f}" for s in measure(text(size))), "|", flush=True)


if __name__ == "__main__":
    main()
