import csv
import io
import json
import multiprocessing
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import qldsl
from qldsl.cli.cluster import dask_executor
from tests.support import HOUSE, WORLDS, cli, gallery


def test_each_run_is_the_one_that_learn_gives():
    w = gallery("four-by-three")
    [cell] = qldsl.compare(w, seeds=8, episodes=100).cells
    runs = [w.learn(episodes=100, seed=seed) for seed in range(8)]
    assert cell.optimal.mean == np.mean([run.verdict.optimal for run in runs])
    assert cell.loss.mean == pytest.approx(np.mean([r.verdict.loss for r in runs if r.verdict.loss is not None]))
    rewards = np.array([run.history.reward for run in runs])
    assert cell.curves["reward"].mean == pytest.approx(rewards.mean(axis=0))
    assert cell.reward.high - cell.reward.mean == pytest.approx(
        2.3646 * rewards.mean(axis=1).std(ddof=1) / 8**0.5, rel=1e-4
    )


def test_parameters_the_discount_methods_and_settings_vary_together():
    vary = {"step": [-0.04, -2], "discount": ["1/2"], "method": ["sarsa", "double-q"], "rate": ["0.5 -> 0.1"]}
    cells = qldsl.compare(gallery("four-by-three"), seeds=2, vary=vary, episodes=20).cells
    assert [(cell.varied["step"], cell.learner) for cell in cells] == [
        (s, m) for s in vary["step"] for m in vary["method"]
    ]
    assert cells[0].varied["discount"] == 0.5
    assert cells[2].reward.mean < 10 * -0.04 < 10 * cells[0].reward.mean + 20


def test_the_result_is_the_same_on_any_executor():
    w = gallery("gusts")
    usual = qldsl.compare(w, seeds=6, episodes=30).render("json")
    for executor in (ThreadPoolExecutor(1), ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))):
        with executor:
            assert qldsl.compare(w, seeds=6, episodes=30, executor=executor).render("json") == usual


def test_ctrl_c_keeps_the_finished_runs():
    def interrupt(done, total, unit):
        if done >= 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        qldsl.compare(gallery("cliff"), seeds=200, progress=interrupt)
    assert 4 <= sum(cell.runs for cell in caught.value.result.cells) < 400
    assert " runs " in str(caught.value.result)


def test_csv_and_json_hold_the_curves():
    arguments = "compare", HOUSE, "--seeds", 3, "--learner", "blend", "--vary", "discount=0.5,0.9", "--format"
    cells = json.loads(cli(*arguments, "json").stdout)["cells"]
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "csv").stdout)))
    steps = [float(row["mean"]) for row in rows if (row["discount"], row["measure"]) == ("0.9", "steps_curve")]
    assert steps == cells[1]["curves"]["steps"]["mean"]
    assert len(steps) == 100


def test_an_unknown_name_is_not_varied():
    assert "did you mean `rate`" in cli("compare", HOUSE, "--vary", "alpha=1,2", status=2).stderr


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def test_an_address_that_does_not_answer():
    pytest.importorskip("distributed")
    assert "no Dask scheduler answers" in cli("compare", HOUSE, "--scheduler", free_address(), status=2).stderr


def test_a_cluster_that_loses_a_worker_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    address, dask = free_address(), [sys.executable, "-m", "dask"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]
    processes = [subprocess.Popen([*dask, "scheduler", *local, "--port", address.rpartition(":")[2]], **quiet)]
    processes += [
        subprocess.Popen([*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"], **quiet) for _ in "ab"
    ]

    def kill_one(done, total, unit):
        if done >= 6:
            processes[-1].kill()

    try:
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        w = gallery("cliff")
        with dask_executor(address) as executor:
            spread = qldsl.compare(w, seeds=20, executor=executor, progress=kill_one)
        assert processes[-1].wait(10) != 0
        assert spread.render("json") == qldsl.compare(w, seeds=20).render("json")
        arguments = "compare", WORLDS / "cliff.world", "--seeds", 3
        assert cli(*arguments, "--scheduler", address).stdout == cli(*arguments).stdout
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_seeds_and_varied_values_are_checked_before_any_work():
    house = gallery("house")
    assert qldsl.compare(house, "12").cells[0].runs == 12
    vast = {"rate": np.linspace(0, 1, 10**4), "explore": np.linspace(0, 1, 10**4)}
    for seeds, vary in [(2.5, {}), (range(10**12), {}), ([], {}), (2, vast), (2, ["rate"]), (2, {"rate": iter([1])})]:
        with pytest.raises(qldsl.UsageError, match=r"seeds|runs|values"):
            qldsl.compare(house, seeds, vary)


@pytest.mark.parametrize("name", ["house", "maximization-bias", "blocking-maze"])
def test_an_ungraded_comparison_draws_the_same_picture_and_grades_when_asked(name):
    graded, later = (qldsl.compare(gallery(name), 3, graded=graded) for graded in (True, False))
    assert later.render("svg") == graded.render("svg")
    assert (later.render("csv"), later.cells) == (graded.render("csv"), graded.cells)


def test_digits_and_caption():
    comparison = qldsl.compare(gallery("cliff"), 3, {"rate": [0.125]}, episodes=30, plot="steps")
    text = comparison.render(digits=2, caption=False)
    assert text.startswith("learner") and f"{comparison.cells[0].reward.mean:.2f} [" in text
    [cell, _] = json.loads(comparison.render("json", digits=1))["cells"]
    assert (cell["varied"], cell["reward"]["mean"]) == ({"rate": 0.125}, round(comparison.cells[0].reward.mean, 1))
    assert comparison.render("svg", caption=False).count("Cliff") < comparison.render("svg").count("Cliff")
