"""Times the awkward shapes at two sizes, to show whether time grows faster than the job.

python -m benchmarks.shapes [NAME…]
"""

import sys
from collections.abc import Callable

import qldsl
from benchmarks import tasks


def corners(size: int) -> str:
    return f"grid {size} x {size}\nstart (0,0)\ngoal ({size - 1},{size - 1})\n"


def coins(count: int) -> str:
    places = ", ".join(f"({(7 * n + 3) % 12},{(5 * n + n // 12 + 1) % 11})" for n in range(count))
    return f"grid 12 x 12\nstart (0,0)\nitem coin at {places} reward 5\ngoal (11,11) needs coin\n"


# The name, the text at a size, and two sizes whose jobs are about ten times apart.
SHAPES: list[tuple[str, Callable[[int], str], int, int]] = [
    ("corridor", lambda n: f"grid {n} x 1\nstart (0,0)\ngoal ({n - 1},0)\n", 100_000, 1_000_000),
    ("room with many doors", lambda n: f"rooms hub, 1..{n}\ndoor hub <-> 1..{n}\ngoal {n}\n", 10_000, 100_000),
    ("winding maze", tasks.maze, 301, 951),
    ("discount 1, slip", lambda n: tasks.slippery(n, seed=7, discount=1), 100, 316),
    ("discount 0.9999, no end", lambda n: f"grid {n} x {n}\nreward 1 entering (3,4)\ndiscount 0.9999\n", 32, 100),
    ("the same, with slip", lambda n: f"grid {n} x {n}\nslip 0.2\nreward 1 entering (3,4)\ndiscount 0.9999\n", 32, 100),
    ("items", coins, 9, 12),
    ("goal any", lambda n: f"grid {n} x {n}\ngoal any\n", 17, 30),
    ("open grid", corners, 316, 1000),
    ("door lines", tasks.doors, 5_000, 50_000),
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
    print("| shape | states | load | solve | learn and grade | policy and path | JSON |\n|---|" + "--:|" * 6)
    for name, text, *sizes in SHAPES:
        for size in sizes if not sys.argv[1:] or any(word in name for word in sys.argv[1:]) else ():
            states = qldsl.loads(text(size)).model.n_states
            print(f"| {name} | {states:,} |", " | ".join(f"{s:.2f}" for s in measure(text(size))), "|", flush=True)


if __name__ == "__main__":
    main()
