"""A kernel gives the same bits interpreted and compiled."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.support import ROOT, WORLDS, command_line, gallery, process

SCRIPT = """
import hashlib, sys
from qldsl.support import tiers
from tests.support import ONE_STEP, gallery
tiers.PATIENCE = int(sys.argv[1])
w = gallery(sys.argv[2])
tables = [w.solve().table.q, w.learn(seed=3).table.q]
for method in [*ONE_STEP, "prioritized-sweeping"]:
    for settings in ({"rate": 0.5}, {"rate": "0.5 -> 0.1", "explore": "softmax 2", "initial": "random -1 to 1"}):
        tables.append(w.learn(method, steps=2000, **settings).table.q)
print("numba" in sys.modules, *(hashlib.sha256(table).hexdigest() for table in tables))
"""


@pytest.mark.parametrize("name", ["gusts", "windy"])
def test_both_tiers_give_the_same_tables(name):
    interpreted, compiled = (
        subprocess.check_output([sys.executable, "-c", SCRIPT, str(patience), name], cwd=ROOT, text=True).split()
        for patience in (10**15, 0)
    )
    assert (interpreted[0], compiled[0]) == ("False", "True")
    assert interpreted[1:] == compiled[1:]


NEWER = """
import hashlib, sys
from qldsl.support import tiers
from tests.learn.test_changing_worlds import CONTROL, PREDICTION, restless
tiers.PATIENCE = int(sys.argv[1])
newer = [each for each in CONTROL + PREDICTION if len(each) > 1 and each["method"] != "sarsa"]
runs = [restless().learn(steps=1500, rate="visits ^ -0.8", **each) for each in newer]
figures = [each for run in runs for each in (run.run.engine.q, run.history.reward, run.history.rms_error)]
print("numba" in sys.modules, *(hashlib.sha256(each).hexdigest() for each in figures))
"""


def test_both_tiers_agree_under_noise_weighted_starts_and_change():
    interpreted, compiled = (
        subprocess.check_output([sys.executable, "-c", NEWER, str(patience)], cwd=ROOT).split()
        for patience in (10**15, 0)
    )
    assert (interpreted[0], compiled[0]) == (b"False", b"True")
    assert interpreted[1:] == compiled[1:] != []


def test_the_cache_is_announced_shared_reused_and_rebuilt(tmp_path):
    arguments = "run", WORLDS / "cliff.world", "--steps", 500_000
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    racers = [subprocess.Popen(command_line(*arguments), env=env, **pipes) for _ in range(2)]
    (first, first_notes), (second, second_notes) = (racer.communicate() for racer in racers)
    assert "Verdict: optimal" in first
    assert first == second
    assert "compiling" in first_notes + second_notes

    warm = process(*arguments, env=env)
    assert (warm.stdout, warm.stderr) == (first, "")

    for path in tmp_path.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:200])
    mended = process(*arguments, env=env)
    assert mended.stdout == first
    assert "compiling" in mended.stderr
    assert process(*arguments, env=env).stderr == ""


WIDE = """
import sys
import numpy as np
from qldsl.learn.simulator import lottery, sample
from qldsl.support import tiers
tiers.PATIENCE = 0

@tiers.Kernel
def draw_all(rows, row, lucks, out):
    for place in range(len(out)):
        out[place] = sample(rows, row, lucks[place])

random, first = np.random.default_rng(0), np.array([0, 1, 3, 10, 300])
for skew in (0.02, 1, 1e6):
    chances = np.concatenate([random.dirichlet(np.full(width, skew)) for width in np.diff(first)])
    rows = lottery(first, chances, np.arange(300))
    assert len(rows.guide)
    edges = rows.cut.astype(np.int64)
    lucks = np.concatenate([random.integers(2**32, size=2000), edges, edges + 1]).clip(max=2**32 - 1)
    for row in range(4):
        draw_all(1, rows, row, lucks, out := np.empty_like(lucks))
        assert out.tolist() == [sample(rows, row, luck) for luck in lucks.tolist()]
print("numba" in sys.modules)
"""


def test_both_tiers_sample_wide_rows_alike():
    assert subprocess.check_output([sys.executable, "-c", WIDE], cwd=ROOT).split() == [b"True"]


def test_a_cached_kernel_loads_without_the_compiler():
    script = "import sys, qldsl; qldsl.load('worlds/cliff.world').learn(steps=1e6); print(*sys.modules)"
    *_, warm = (subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split() for _ in range(2))
    assert b"numba" in warm
    assert b"scipy.linalg" not in warm


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "double-q", "dyna-q"])
def test_ranking_at_every_update_changes_nothing(method, monkeypatch):
    usual = gallery("frozen-lake").learn(method, steps=3000).Q
    for name in ("is_restless", "is_worth_compiling"):
        monkeypatch.setattr(f"qldsl.learn.training.{name}", lambda _: True)
    np.testing.assert_array_equal(gallery("frozen-lake").learn(method, steps=3000).Q, usual)
