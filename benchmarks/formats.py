"""Times each way in and out at two sizes, ten times apart.

python -m benchmarks.formats [NAME…]
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
from scipy.sparse import csr_array

import qldsl
from benchmarks import tasks

LEGEND = "0=floor,1=wall,2=start,3=goal"
Case = tuple[str, Callable[[], Any]]


def transitions(size: int) -> pd.DataFrame:
    """A chain with two actions of two outcomes, one of which jumps anywhere."""
    row = np.arange(size)
    state, jumps = row // 4, np.random.default_rng(0).integers(0, size // 4, size)
    landing = np.where(row % 2, jumps, state + 1)
    return pd.DataFrame({"state": state, "action": row // 2 % 2, "chance": 0.5, "next_state": landing, "reward": -1.0})


def from_python(size: int) -> Iterator[Case]:
    frame = transitions(size)
    rows = list(frame.itertuples(index=False, name=None))
    named = [(f"s{state}", "ab"[action], chance, f"s{to}", reward) for state, action, chance, to, reward in rows]
    log = frame.drop(columns="chance").sample(frac=1, random_state=0)
    P, R, state, action = qldsl.from_transitions(frame).to_sparse()
    matrices = [csr_array(P[action == each]) for each in (0, 1)]
    yield "from_transitions, tuples", partial(qldsl.from_transitions, rows)
    yield "from_transitions, text names", partial(qldsl.from_transitions, named)
    yield "from_transitions, DataFrame", partial(qldsl.from_transitions, frame)
    yield "from_log, shuffled", partial(qldsl.from_log, log)
    yield "from_sparse", partial(qldsl.from_sparse, P, R, state, action)
    yield "from_arrays", partial(qldsl.from_arrays, matrices, R.reshape(-1, 2))


def from_files(size: int, folder: Path) -> Iterator[Case]:
    def file(name: str, **keywords: str) -> Case:
        return name, partial(qldsl.load, folder / name, **keywords)

    side, frame = int(size**0.5), transitions(size)
    maze = (np.random.default_rng(0).random((side, side)) < 0.2).astype(np.int8)
    maze[0], maze[:, -1], maze[0, 0], maze[-1, -1] = 0, 0, 2, 3
    np.savetxt(folder / "maze.csv", maze, "%d", ",")
    np.savetxt(folder / "rewards.csv", -1 - 4 * maze, "%d", ",")
    np.save(folder / "maze.npy", maze)
    (folder / "maze.json").write_text(json.dumps(maze.tolist()))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in maze.tolist():
        sheet.append(row)
    book.save(folder / "maze.xlsx")
    frame.to_csv(folder / "transitions.csv", index=False)
    frame.drop(columns=["action", "chance"])[: size // 10].to_csv(folder / "edges-tenth.csv", index=False)
    (folder / "model.npz").write_bytes(qldsl.from_transitions(frame).export("npz"))
    (folder / "model-tenth.graphml").write_text(qldsl.from_transitions(transitions(size // 10)).export("graphml"))
    yield from (file(f"maze.{suffix}", legend=LEGEND) for suffix in ("csv", "npy", "json", "xlsx"))
    yield file("rewards.csv", kind="rewards", goal="(0,0)")
    yield file("edges-tenth.csv", goal="9")
    yield from (file(name) for name in ("transitions.csv", "model.npz", "model-tenth.graphml"))

    result = qldsl.loads(f"grid {side} x {side}\nstart (0, 0)\ngoal (9, 9)").solve()
    for name in ("policy.h", "policy.py"):
        yield name, partial(result.render, name.split(".")[1])


def main() -> None:
    print("| what | rows or cells | seconds |\n|---|--:|--:|")
    for size in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            for cases in (from_python(size), from_files(size, Path(folder))):
                for name, call in cases:
                    if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                        print(f"| {name} | {size:,} | {tasks.timed(call)[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
