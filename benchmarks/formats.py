"""Times each way in and out at two sizes, ten times apart, in CPU seconds: from Python, and as a whole command.

python -m benchmarks.formats [NAME…]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
from PIL import Image
from scipy.sparse import csr_array

import qldsl
from benchmarks import tasks

LEGEND = "0=floor,1=wall,2=start,3=goal"
_OPTIONS = {"legend": "--legend", "kind": "--as", "goal": "--to"}


class Timed(NamedTuple):
    call: Callable[[], Any]
    command: tuple[str, ...] = ()


Case = tuple[str, int, Callable[[int], Timed]]
"""A name, the larger size, and what makes the input."""


@cache
def transitions(size: int) -> pd.DataFrame:
    """A chain with two actions of two outcomes, one of which jumps anywhere."""
    row = np.arange(size)
    state, jumps = row // 4, np.random.default_rng(0).integers(0, size // 4, size)
    landing = np.where(row % 2, jumps, state + 1)
    return pd.DataFrame({"state": state, "action": row // 2 % 2, "chance": 0.5, "next_state": landing, "reward": -1.0})


def measured(size: int) -> pd.DataFrame:
    """The same with text names, and with numbers that all differ."""
    frame, (chance, reward) = transitions(size), np.random.default_rng(1).random((2, size))
    names = {column: "s" + frame[column].astype(str) for column in ("state", "action", "next_state")}
    return frame.assign(**names, chance=np.where(frame.index % 2, 1 - np.roll(chance, 1), chance), reward=-reward)


def edges(size: int) -> pd.DataFrame:
    frame, cost = transitions(size), np.random.default_rng(2).integers(1, 100, size)
    return pd.DataFrame({"from": frame.state, "to": frame.next_state, "cost": cost})


def maze(size: int) -> np.ndarray:
    side = int(size**0.5)
    cells = (np.random.default_rng(0).random((side, side)) < 0.2).astype(np.int8)
    cells[0], cells[:, -1], cells[0, 0], cells[-1, -1] = 0, 0, 2, 3
    return cells


def r_matrix(size: int) -> np.ndarray:
    """A ring of rooms, in which a twentieth of the other doors exist too."""
    room = np.arange(side := int(size**0.5))
    entries = np.where(np.random.default_rng(0).random((side, side)) < 0.05, 0, -1)
    entries[room, room - 1], entries[1, 0], entries[0, 0] = 0, 100, 100
    return entries


def from_python() -> Iterator[Case]:
    def tuples(frame: pd.DataFrame) -> list[Any]:
        return list(frame.itertuples(index=False, name=None))

    def matrices(size: int) -> tuple[Any, ...]:
        P, R, _, action = qldsl.from_transitions(transitions(size)).to_sparse()
        return [csr_array(P[action == each]) for each in (0, 1)], R.reshape(-1, 2)

    def graph(size: int) -> nx.DiGraph:
        return nx.from_pandas_edgelist(edges(size), "from", "to", "cost", nx.DiGraph)

    def walk(size: int) -> tuple[Any, ...]:
        return 0, (-1, 1), lambda at, way: [(0.5, to, -1, to == size // 4) for to in (at, abs(at + way))]

    def case(name: str, read: Callable[..., Any], make: Callable[[int], Any], size: int = 10**6) -> Case:
        return name, size, lambda size: Timed(partial(read, *make(size)))

    read = qldsl.from_transitions
    yield case("from_transitions, tuples", read, lambda n: [tuples(transitions(n))])
    yield case("from_transitions, text names", read, lambda n: [tuples(measured(n))])
    yield case("from_transitions, DataFrame", read, lambda n: [transitions(n)])
    yield case("from_log", qldsl.from_log, lambda n: [transitions(n).drop(columns="chance").sample(n, random_state=0)])
    yield case("from_sparse", qldsl.from_sparse, lambda n: read(transitions(n)).to_sparse())
    yield case("from_arrays", qldsl.from_arrays, matrices)
    yield case("from_matrix", qldsl.from_matrix, lambda n: [r_matrix(n)])
    yield case("from_function", qldsl.from_function, walk)
    yield case("from_networkx", partial(qldsl.from_networkx, cost="cost", goal=9), lambda n: [graph(n)], 10**5)


def from_files() -> Iterator[Case]:
    """The command is `check`, which also solves; a low discount keeps that part small."""

    def drawn(size: int, characters: str) -> str:
        return "\n".join(map("".join, np.array([*characters])[maze(size)].tolist())) + "\n"

    def moving_ai(size: int) -> str:
        return "type octile\nheight {0}\nwidth {0}\nmap\n".format(int(size**0.5)) + drawn(size, ".@..")

    def micromouse(size: int) -> str:
        rows = maze(size).tolist()
        lines = ["o" + "---o" * len(rows)]
        for row in rows:
            lines.append("|" + "".join(f" {'  SG'[cell]} {' |  '[cell]}" for cell in row)[:-1] + "|")
            lines.append("o" + "".join("---o" if cell == 1 else "   o" for cell in [*row[1:], 0]))
        return "\n".join([*lines[:-1], lines[0]])

    def workbook(path: str, size: int) -> None:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in maze(size).tolist():
            sheet.append(row)
        book.save(path)

    def image(path: str, size: int) -> None:
        Image.fromarray(maze(size) != 1).save(path)

    def ros(path: str, size: int) -> None:
        image("ros.png", size)
        Path(path).write_text("image: ros.png\nfree_thresh: 0.196\n")

    def text(make: Callable[[int], str]) -> Callable[[str, int], Any]:
        return lambda path, size: Path(path).write_text(make(size))

    def cells(make: Callable[[int], np.ndarray]) -> Callable[[str, int], Any]:
        return lambda path, size: np.savetxt(path, make(size), "%d", ",")

    def rows(make: Callable[[int], pd.DataFrame]) -> Callable[[str, int], Any]:
        return lambda path, size: make(size).to_csv(path, index=False)

    def exported(size: int, format: str) -> Any:
        return qldsl.from_transitions(transitions(size)).export(format)

    def case(path: str, write: Callable[[str, int], Any], size: int = 10**6, **keywords: str) -> Case:
        def make(size: int) -> Timed:
            write(path, size)
            options = (part for name, value in keywords.items() for part in (_OPTIONS[name], value))
            return Timed(partial(qldsl.load, path, **keywords), ("check", path, "--discount", "0.9", *options))

        return path, size, make

    yield case("maze.txt", text(partial(drawn, characters=".#SG")))
    yield case("arena.map", text(moving_ai), goal="(0,0)")
    yield case("micromouse.txt", text(micromouse), 10**5)
    yield case("maze.png", image, goal="(0,0)")
    yield case("ros.yaml", ros, goal="(0,0)")
    yield case("maze.csv", cells(maze), legend=LEGEND)
    yield case("maze.npy", lambda path, size: np.save(path, maze(size)), legend=LEGEND)
    yield case("maze.json", text(lambda size: json.dumps(maze(size).tolist())), legend=LEGEND)
    yield case("maze.xlsx", workbook, 10**5, legend=LEGEND)
    yield case("rewards.csv", cells(lambda size: -1 - 4 * maze(size)), kind="rewards", goal="(0,0)")
    yield case("matrix.csv", cells(r_matrix))
    yield case("edges.csv", rows(edges), 10**5, goal="9")
    yield case("transitions.csv", rows(transitions))
    yield case("transitions-measured.csv", rows(measured))
    yield case("log.csv", rows(lambda size: transitions(size).drop(columns="chance")))
    yield case("model.npz", lambda path, size: Path(path).write_bytes(exported(size, "npz")))
    yield case("model.graphml", text(partial(exported, format="graphml")), 10**5)


def written() -> Iterator[Case]:
    """A size is a map's cells. Only a command's time includes solving or learning."""

    def world(size: int) -> qldsl.World:
        Path("map.world").write_text(tasks.slippery(int(size**0.5), discount=0.99))
        return qldsl.load("map.world")

    def export(format: str, size: int) -> Timed:
        return Timed(partial(world(size).export, format), ("export", "map.world", "-o", f"out.{format}"))

    def render(format: str, show: str | None, size: int) -> Timed:
        command = "solve", "map.world", "-o", f"out.{format}", *(("--show", show) if show else ())
        return Timed(partial(world(size).solve().render, format, show), command)

    def training(format: str, size: int) -> Timed:
        command = "run", "map.world", "--steps", "100000", "-o", f"out.{format}"
        return Timed(partial(world(size).learn(steps=100_000).render, format), command)

    def grade(format: str, show: str, size: int) -> Timed:
        Path("answer").write_text((own := world(size)).solve().render(format, show))
        return Timed(partial(own.grade, ["answer"]), ("grade", "map.world", "answer"))

    yield from ((f"export {each}", 10**5, partial(export, each)) for each in ("prism", "npz", "csv", "graphml"))
    yield from ((f"solve to {each}", 10**5, partial(render, each, None)) for each in ("svg", "html", "png", "pdf"))
    yield from ((f"solve to {each}", 10**6, partial(render, each, None)) for each in ("h", "py"))
    yield from ((f"Q and V to {each}", 10**5, partial(render, each, "q,values")) for each in ("tex", "md", "html"))
    yield from ((f"cells to {each}", 2_500, partial(render, each, None)) for each in ("svg", "png", "pdf"))
    for name, size in (("cells", 2_500), ("pixels", 10**5)):
        yield from ((f"training as {name} to {each}", size, partial(training, each)) for each in ("gif", "html"))
    for format, show in (("csv", "q"), ("csv", "policy"), ("json", "q"), ("text", "policy"), ("text", "values")):
        yield f"grade {show} in {format}", 10**5, partial(grade, format, show)


def in_python(call: Callable[[], Any]) -> float:
    """The best of three, unless it is slow."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        began = time.process_time()
        call()
        times.append(time.process_time() - began)
    return min(times)


def as_command(arguments: tuple[str, ...]) -> float:
    before = os.times()
    subprocess.run([sys.executable, "-m", "qldsl", *arguments], check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def main(words: list[str]) -> None:
    print("| what | size | Python: a tenth | whole | command: a tenth | whole |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, size, make in (*from_python(), *from_files(), *written()):
            if not words or any(word in name for word in words):
                own, commands = [], []
                for timed in map(make, (size // 10, size)):
                    own.append(f"{in_python(timed.call):.2f}")
                    commands.append(f"{as_command(timed.command):.1f}" if timed.command else "")
                print(f"| {name} | {size:,} | {' | '.join(own + commands)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
