"""The run with no settings gives the right table."""

import json
import pickle

import numpy as np
import pytest

import qldsl
from benchmarks.tasks import scattered
from qldsl.learn.simulator import is_chancy
from tests.support import GALLERY, HARD, HOUSE, WORLDS, cli, gallery, gambler, hard, world


def assert_right(w, **settings):
    learned, exact = w.learn("batch-q", **settings), w.solve().Q
    sizes = np.abs(exact[~np.isnan(exact)])
    floor = max(1e-4 * np.median(sizes), 1e-8 * sizes.max())
    assert np.array_equal(np.isnan(learned.Q), np.isnan(exact))
    assert not (np.abs(learned.Q - exact) > np.maximum(0.01 * np.abs(exact), floor)).any()
    assert (learned.verdict.close, learned.gave_up, learned.verdict.off) == (True, False, "")
    return learned


@pytest.mark.parametrize(
    "path", [*GALLERY, *sorted(set(HARD.iterdir()) - {HARD / "small-gain.world"})], ids=lambda p: p.stem
)
def test_every_entry_is_within_one_percent(path):
    w = qldsl.load(path)
    for seed in range(3):
        learned = assert_right(w, seed=seed)
        assert is_chancy(w.model) or learned.verdict.q_exact


def test_the_textbook_gambler():
    assert_right(gambler())


def test_no_seed_sticks_in_a_free_loop():
    lake = gallery("frozen-lake")
    assert all(lake.learn(seed=seed).verdict.optimal for seed in range(30))


def test_samples_that_make_a_fair_loop_seem_to_gain():
    w = world("rooms a, g; action bet at a -> a reward 1 or a reward -1; door a -> g reward 5; goal g; discount 1")
    for seed in range(6):
        assert assert_right(w, seed=seed).path().reaches_goal


@pytest.mark.parametrize("rewards", ["reward -1 per step; discount 0.999", "discount 1", "goal G reward 1"])
def test_a_deep_slippery_map(rewards):
    assert_right(qldsl.loads(scattered(60) + "slip 0.2\n" + rewards.replace("; ", "\n")))


def test_a_loop_near_discount_one():
    assert assert_right(world("grid 20 x 20; reward 1 entering (3,4); discount 0.99999")).verdict.q_exact


def test_it_knows_chances_only_through_draws():
    w = world("rooms a, x, y; action bet at a -> x chance 0.3 reward 1 or y reward 0; goal x, y")
    runs = [w.learn(seed=seed) for seed in range(8)]
    assert all((run.value("a") * run.samples).is_integer() for run in runs)
    assert len({run.value("a") for run in runs}) > 4
    assert w.learn(seed=3).value("a") == runs[3].value("a")


def test_the_header_and_the_verdict_give_the_samples_and_the_updates():
    printed = cli("run", HOUSE, "--method", "batch-q").stdout
    assert "1 sample of each action, replayed in 20 updates" in printed
    assert "Verdict: optimal after 10 samples and 20 updates; Q is exact" in printed


def test_it_gives_up_on_a_chance_that_it_cannot_see():
    result = cli("run", "-", stdin=hard("rare").source.text.replace("1e-9", "1e-30"), status=3)
    assert "chances too small to measure" in result.stdout
    assert "gave up" in result.stderr


@pytest.mark.parametrize(
    ("line", "settings", "begins"),
    [
        ("", {}, "batch-q: seed 0;"),
        ("", {"seed": 4}, "batch-q: seed 4;"),
        ("", {"rate": 1}, "q-learning: episodes 1000,"),
        ("", {"initial": 1}, "q-learning: episodes 1000,"),
        ("", {"method": "q-learning"}, "q-learning: episodes 1000,"),
        ("learn q-learning", {}, "q-learning: episodes 1000,"),
        ("learn batch-q", {}, "batch-q: seed 0;"),
        ("learn sarsa { rate 0.5 }", {"method": "batch-q"}, "batch-q: seed 0;"),
    ],
)
def test_one_name_is_one_algorithm(line, settings, begins):
    assert str(world(f"grid 2 x 1; goal (1,0); {line}").learn(**settings)).split("\n")[1].startswith(begins)


def test_it_takes_no_other_setting_and_has_no_trace():
    w = world("grid 2 x 1; goal (1,0)")
    with pytest.raises(qldsl.UsageError, match="would ignore `episodes`"):
        w.learn("batch-q", episodes=5)
    with pytest.raises(qldsl.WorldError, match="would ignore `rate`"):
        world("grid 2 x 1; learn batch-q { rate 1 }")
    with pytest.raises(qldsl.UsageError, match="has no trace"):
        w.trace(method="batch-q")
    assert "q-learning: episodes 1," in str(w.trace())


def test_varied_methods_race_on_equal_terms():
    varied = {"method": ["q-learning", "sarsa", "batch-q"]}
    cells = qldsl.compare(gallery("corners"), 2, varied).cells
    assert [cell.settings[:25] for cell in cells] == [
        "q-learning: episodes 1000",
        "sarsa: episodes 1000, rat",
        "batch-q",
    ]
    assert cells[2].optimal.mean == 1


@pytest.mark.parametrize(
    "options",
    [["--format", name] for name in ("text", "json", "csv", "dot", "svg", "html")] + [["--show", "q"]],
    ids=" ".join,
)
def test_every_format_says_when_a_run_is_off(options):
    result = cli("run", HARD / "wrong-sign.world", "--steps", 300, *options)
    assert result.output.count("more than 1% off") >= 1
    assert result.output.count("--method batch-q") == 1
    assert "1% off" not in cli("run", WORLDS / "house.world", *options).output


@pytest.mark.parametrize("settings", [{}, {"episodes": 50}, {"method": "dyna-q", "steps": 50}])
def test_a_learned_result_can_be_pickled(settings):
    learned = gallery("four-by-three").learn(**settings)
    again = pickle.loads(pickle.dumps(learned))
    assert json.loads(again.render("json")) == json.loads(learned.render("json"))
    np.testing.assert_array_equal(again.history.loss, learned.history.loss)
