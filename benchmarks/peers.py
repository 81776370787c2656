"""Times qldsl beside its peers in one run, and checks that each timed answer is right.

python -m benchmarks.peers [learning] [compare] [exact] [others] [batch] [start] [doors]
"""

import compileall
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lark
import numpy as np

import qldsl
from benchmarks import processes, rivals, tasks
from qldsl.support.resources import bundled

Row = tuple[str, str, str, str, str]
STEPS = 20_000_000
SEEDS, STEPS_A_SEED = 200, 1_000_000
ONE_STEP = ("q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q")


def fastest(*works: Callable[[], Any], rounds: int = 3) -> list[tuple[float, Any]]:
    """Each one's best time and its result. They take turns, so that a slow spell falls on all alike."""
    times = [[tasks.timed(work) for work in works] for _ in range(rounds)]
    return [min(own, key=lambda timed: timed[0]) for own in zip(*times)]


def learning() -> Iterator[Row]:
    for name, text in tasks.LEARNING.items():
        world = qldsl.loads(text)
        peer = rivals.mdplib_learner(world)

        def ours(method: str, world: qldsl.World = world) -> Any:
            steps = STEPS // 11 if method == "dyna-q" else STEPS  # ten planned updates follow each step
            learned = world.learn(method, steps=steps, rate=0.1, explore=0.1)
            return learned.updates, learned

        results = fastest(partial(peer, STEPS, 0), *(partial(ours, method) for method in ONE_STEP))
        (their_time, _), *others = results
        speeds = [updates / seconds / 1e6 for seconds, (updates, _) in others]
        exact = world.solve().Q
        for _, (_, learned) in others:  # each has got rid of most of the error of its table of zeros
            assert np.nanmedian(np.abs(learned.Q - exact)) < 0.7 * np.nanmedian(np.abs(exact)), learned
        assert world.model.n_states > 100 or others[0][1][1].verdict.loss < 0.2
        theirs = STEPS / their_time / 1e6
        yield (
            f"Q-learning, {name}",
            f"{speeds[0]:.0f} M/s",
            f"mdplib {theirs:.0f} M/s",
            f"{speeds[0] / theirs:.1f}×",
            "3×",
        )
        shares = ", ".join(f"{speed / speeds[0]:.2f}" for speed in speeds[1:])
        yield "  Sarsa, Expected, Double, Dyna", "", "our Q-learning", shares, "0.5"


def compare() -> Iterator[Row]:
    for name, text in list(tasks.LEARNING.items())[:3]:
        world = qldsl.loads(text)
        peer = rivals.mdplib_learner(world)
        ours = partial(qldsl.compare, world, steps=STEPS_A_SEED, rate=0.1, explore=0.1)
        ours(seeds=30)
        seconds, comparison = tasks.timed(partial(ours, seeds=SEEDS))
        theirs = sum(tasks.timed(partial(peer, STEPS_A_SEED, seed))[0] for seed in range(SEEDS))
        alone = [world.learn(steps=STEPS_A_SEED, rate=0.1, explore=0.1, seed=seed) for seed in range(SEEDS)]
        assert np.isclose(
            comparison.cells[0].reward.mean, np.mean([run.history.reward.mean() for run in alone if len(run.history)])
        )
        yield (
            f"`compare`, {SEEDS} seeds, {name}",
            f"{seconds:.2f} s",
            f"mdplib {theirs:.1f} s",
            f"{theirs / seconds:.1f}×",
            "4×",
        )


def solve_alone(path: str) -> None:
    """Runs in a process of its own, so that its peak memory is its own."""
    qldsl.loads(tasks.slippery(200)).solve()
    text = Path(path).read_text(encoding="utf-8")
    seconds, result = tasks.timed(lambda: qldsl.loads(text).solve())
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    np.save(path + ".npy", result.V)
    print(json.dumps([seconds, peak]))


def exact() -> Iterator[Row]:
    text = tasks.slippery(1000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.world")
        path.write_text(text, encoding="utf-8")
        command = [sys.executable, "-c", f"from benchmarks.peers import solve_alone; solve_alone({str(path)!r})"]
        seconds, peak = min(json.loads(subprocess.check_output(command)) for _ in range(2))
        values = np.load(f"{path}.npy")
    (theirs, their_values), = fastest(rivals.storm_solver(qldsl.loads(text)), rounds=2)  # fmt: skip
    assert np.abs(values - their_values).max() < 1e-4
    yield (
        "1000 × 1000 slippery map, text to exact values",
        f"{seconds:.1f} s, {peak:.0f} MB",
        f"Storm {theirs:.1f} s",
        f"{theirs / seconds:.1f}×",
        "8×, 700 MB",
    )


def others() -> Iterator[Row]:
    ratios = []
    for make, method in zip(processes.ALL, ("mpi", "mpi", "pi", "pi", "pi")):  # the peer's best setting for each
        process = make()
        worlds = [process.world() for _ in range(4)]  # a world keeps its solution, so each turn has its own
        (ours, values), (theirs, their_values) = fastest(
            lambda worlds=worlds: worlds.pop().solve().V, rivals.quantecon_solver(process, method), rounds=4
        )
        assert np.abs(values - their_values).max() < 1e-6
        ratios.append(theirs / ours)
        work = f"`solve`, {make.__name__}, {process.P.nnz / 1e6:.1f} M outcomes"
        yield work, f"{ours:.3f} s", f"QuantEcon {theirs:.3f} s", f"{ratios[-1]:.1f}×", "1×"
    yield "  their geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}×", "2×"


def batch() -> Iterator[Row]:
    for size in (100, 316):
        world = qldsl.loads(tasks.slippery(size))
        solving, _ = tasks.timed(world.solve)
        seconds, learned = tasks.timed(world.learn)
        assert learned.verdict.close and not learned.verdict.off
        ours = f"{seconds:.2f} s, {learned.updates / 1e6:.0f} M updates"
        yield f"`batch-q`, {size}² slippery map", ours, f"our `solve` {solving:.2f} s", "", ""


def start() -> Iterator[Row]:
    house = [Path(sys.executable).with_name("qldsl"), "run", bundled("worlds") / "house.world"]
    compileall.compile_dir(Path(qldsl.__file__).parent, quiet=1)  # as installing does
    imports = [sys.executable, "-c", "import numpy, lark, networkx"]
    runs = [[tasks.timed(partial(subprocess.check_output, each)) for each in (house, imports)] for _ in range(21)]
    assert b"Verdict: optimal" in runs[-1][0][1]
    ours, theirs = (statistics.median(seconds for seconds, _ in own) for own in zip(*runs))
    yield (
        "`qldsl run house.world`",
        f"{ours * 1e3:.0f} ms",
        f"the imports {theirs * 1e3:.0f} ms",
        f"{ours / theirs:.2f}× the time",
        "1.22×",
    )


def doors() -> Iterator[Row]:
    bare = lark.Lark((bundled("grammars") / "world.lark").read_text(encoding="utf-8"), parser="lalr")
    for count in (5_000, 50_000):
        text = tasks.doors(count)
        (ours, world), (theirs, _) = fastest(partial(qldsl.loads, text), partial(bare.parse, text))
        assert world.model.n_states == count // 2
        assert 1.49 * count < world.model.n_pairs <= 1.5 * count
        yield (
            f"{count:,} `door` lines to a Model",
            f"{ours:.2f} s",
            f"Lark's parse {theirs:.2f} s",
            f"{ours / theirs:.2f}× the time",
            "1.5×",
        )


def main() -> None:
    print("| work | qldsl | beside | ratio | target |\n|---|--:|--:|--:|--:|")
    for rows in (learning, compare, exact, others, batch, start, doors):
        for row in rows() if rows.__name__ in sys.argv[1:] or not sys.argv[1:] else ():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
