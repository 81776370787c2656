"""Two textbook figures as whole processes, beside importing Numba, which any compiled run must do.

python -m benchmarks.figures
"""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import tasks
from tests.support import WORLDS, command_line

FIGURES = {"cliff": (50, "reward"), "maximization-bias": (1000, "first-action=casino")}
ROUNDS = 5


def main() -> None:
    print("| `compare -o x.svg` | seconds | `import numba` | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "x.svg")
        for name, (seeds, measure) in FIGURES.items():
            for options in (["--seeds", seeds], ["--seeds", seeds, "--plot", measure], ["--seeds", 10 * seeds]):
                draw = command_line("compare", WORLDS / f"{name}.world", *options, "-o", picture)
                works = [
                    partial(subprocess.check_output, each) for each in (draw, [sys.executable, "-c", "import numba"])
                ]
                _, *rounds = ([tasks.timed(work)[0] for work in works] for _ in range(1 + ROUNDS))  # one warms up
                assert f"means of {options[1]:,} seeds" in picture.read_text(encoding="utf-8")
                ours, theirs = map(statistics.median, zip(*rounds))
                shown = " ".join(map(str, options))
                print(f"| {name} `{shown}` | {ours:.2f} | {theirs:.2f} | {ours / theirs:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
