"""Times each command and format as a whole process, on a world and on one ten times its size.

python -m benchmarks.commands
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import tasks

SIZES = 100, 316
COMMANDS = [
    "check {world}",
    "solve {world}",
    "run {world}",
    "solve {world} --policy random",
    "solve {world} --iterations 100",
    *(f"solve {{world}} --format {format}" for format in ("json", "csv", "svg")),
    "solve {world} --show policy,values,path",
    "solve {world} --policy {folder}/table.csv",
    "run {world} --format html",
    "trace {world} --steps {cells} --format csv",
    "compare {world} --steps {cells}0 --seeds 20",
    *(f"export {{world}} --format {format} -o {{folder}}/out" for format in ("prism", "npz", "csv", "graphml")),
    "import {folder}/city.map",
    "render {folder}/page.md",
]


def prepare(folder: Path, size: int) -> dict[str, object]:
    world = folder / "map.world"
    world.write_text(tasks.slippery(size, seed=11), encoding="utf-8")
    rows = tasks.scattered(size).split("\n")[1:-2]
    header = f"type octile\nheight {size}\nwidth {size}\nmap\n"
    (folder / "city.map").write_text(header + "\n".join(rows).replace("#", "@"), encoding="utf-8")
    fence = "```world\ngrid 4 x 3\ngoal (3, 0)\n```\n\n"
    (folder / "page.md").write_text(fence * (size * size // 200), encoding="utf-8")
    qldsl(folder, f"solve {world} -o {folder}/table.csv")
    return {"world": world, "folder": folder, "cells": size * size}


def qldsl(folder: Path, command: str) -> None:
    subprocess.run([sys.executable, "-m", "qldsl", *command.split()], cwd=folder, check=True, capture_output=True)


def main() -> None:
    print(f"| command | {SIZES[0]}² | {SIZES[1]}² |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        cases = [(Path(folder), prepare(Path(folder), size)) for folder, size in zip((small, large), SIZES)]
        for command in COMMANDS:
            times = [tasks.timed(partial(qldsl, folder, command.format(**names)))[0] for folder, names in cases]
            shown = command.replace(" -o {folder}/out", "").replace(" {world}", "").format(folder=".", cells="N")
            print(
                f"| `{shown.replace('./', '').replace('N0', '10N')}` |",
                " | ".join(f"{s:.1f}" for s in times),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
