"""Whatever the text, the only outcomes are a result or a diagnostic.

`python -m tests.test_fuzz world|policy SECONDS` runs it for longer, on fresh seeds.
"""

import contextlib
import random
import re
import sys
import tempfile
import time
from pathlib import Path

import pytest

import qldsl
from qldsl.support.budget import OverBudget, budget
from tests.generator import generate, to_text
from tests.support import LIGHT, ROOT, gallery

WORLDS = [path.read_text(encoding="utf-8") for path in [*LIGHT, *sorted((ROOT / "tests" / "bad").glob("*.world"))]]
TOKEN = re.compile(r"\w+|\s+|[^\w\s]")
ODD = [
    *'{}()",#\n\\%.=-/×→“\t\0\x1b🏠\u0301٣;[]:',
    "..",
    "->",
    "<->",
    '""',
    '" "',
    "0",
    "-1",
    "1e308",
    "1e-320",
    "9" * 30,
    "null",
    *["^", "1e999", "1e12", "mod", "not", "if", "mean(", "normal(", "poisson(", "time", "x", "on exit"],
]
PIECES = sorted({token for text in WORLDS for token in TOKEN.findall(text)}) + ODD * 5
LINES = [line for text in WORLDS for line in text.splitlines(keepends=True)]


def mutated(rng, text):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        by_line = rng.random() < 0.4
        parts = text.splitlines(keepends=True) if by_line else TOKEN.findall(text)
        at = rng.randint(0, len(parts))
        parts[at : at + rng.choice([0, 1, 1, 2])] = rng.choice([[], [rng.choice(LINES if by_line else PIECES)]])
        text = "".join(parts)
    return text[: rng.randint(0, len(text))] if rng.random() < 0.1 else text


def try_world(seed):
    rng = random.Random(seed)
    text = mutated(rng, rng.choice(WORLDS) if seed % 2 else to_text(generate(seed)))
    try:
        with budget(30_000_000):
            world = qldsl.loads(text)
            found = world.check()
            result = rng.choice(
                [world.solve, world.learn, lambda: world.learn(steps=50), lambda: world.evaluate("random")]
            )()
            assert result.render(rng.choice(["text", "json", "csv", "dot"]))
    except qldsl.WorldError as error:
        found = error.diagnostics
        assert any(each.severity == "error" for each in found)
    except (OverBudget, qldsl.UsageError):
        return False
    for each in found:
        assert 1 <= each.line <= text.count("\n") + 1
        assert "\x1b" not in str(each)
    return not found


def try_policy(seed, folder):
    rng = random.Random(seed)
    world = gallery(rng.choice(["house", "tolls", "recycling-robot"]))
    text = world.solve().render(rng.choice(["json", "csv"]), rng.choice(["q", "policy"]))
    (folder / "policy").write_text(mutated(rng, text), encoding="utf-8")
    with contextlib.suppress(qldsl.UsageError):
        return "Verdict" in str(world.evaluate(folder / "policy"))
    return False


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("first", range(0, 1200, 400))
def test_worlds(first):
    assert 20 < sum(map(try_world, range(first, first + 400))) < 380


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_saved_policies(tmp_path):
    assert 10 < sum(try_policy(seed, tmp_path) for seed in range(300)) < 290


if __name__ == "__main__":
    import traceback
    import warnings

    warnings.simplefilter("error", RuntimeWarning)
    end, runs = time.monotonic() + float(sys.argv[2]), 0
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < end:
            runs, fresh = runs + 1, random.getrandbits(48)
            try:
                try_world(fresh) if sys.argv[1] == "world" else try_policy(fresh, Path(scratch))
            except Exception:
                print(fresh, traceback.format_exc(limit=-2), flush=True)
    print(runs, "runs")
