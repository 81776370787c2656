import re
import shlex

import pytest

from qldsl.experiment import run as running
from tests.support import WORLDS, cli, gallery, hard, world


def kinds(learned):
    return [cause.kind for cause in learned.verdict.causes]


@pytest.mark.parametrize(
    ("name", "settings", "kind", "option"),
    [
        ("cliff", {"steps": 2}, "goal-never-reached", "steps"),
        ("house", {"episodes": 1, "seed": 1}, "states-never-visited", "starts"),
        ("windy", {"sweeps": 3}, "still-moving", "sweeps"),
        ("four-by-three", {"episodes": 2000, "rate": 0.9}, "rate-too-noisy", "rate"),
        ("cliff", {"learner": "sarsa"}, "on-policy", "method"),
        ("tolls", {"sweeps": 100, "initial": 500}, "free-loop", "initial"),
        ("house", {"rate": 0}, "rate-zero", "rate"),
        ("stuck-for-good", {"episodes": 2000}, "too-little-exploration", "initial"),
        ("frozen-lake", {"episodes": 3}, "goal-never-reached", "method"),
    ],
)
def test_following_the_advice_mends_the_run(name, settings, kind, option):
    w = hard(name) if name == "stuck-for-good" else gallery(name)
    verdict = w.learn(**settings).verdict
    assert (verdict.close, verdict.causes[0].kind) == (False, kind)
    words = shlex.split(re.search("`(.*?)`", verdict.causes[0].mend)[1])
    change = {flag.removeprefix("--"): value for flag, value in zip(words[::2], words[1::2])}
    assert option in change
    assert w.learn(**(change if change == {"method": "batch-q"} else settings | change)).verdict.close


def test_states_were_never_visited():
    learned = gallery("house").learn(episodes=1, seed=1)
    assert "states-never-visited" in kinds(learned)
    assert set(learned.verdict.unvisited) & set(learned.verdict.wrong)
    assert all(learned.policy[state] == [] and learned.value(state) is None for state in learned.verdict.unvisited)


def test_a_constant_rate_is_too_noisy():
    runs = [gallery("four-by-three").learn(episodes=2000, rate=0.9, seed=seed) for seed in range(10)]
    failed = [kinds(run) for run in runs if not run.verdict.optimal]
    assert len(failed) >= 5
    assert all(found == ["rate-too-noisy"] for found in failed)


def test_the_optimum_never_finishes():
    learned = world("rooms a, out; door a -> a reward 1; door a -> out; goal out").learn()
    assert learned.verdict.optimal
    assert kinds(learned) == ["optimum-never-finishes"]


def test_an_optimistic_start_keeps_a_free_loop_alive():
    learned = gallery("tolls").learn(sweeps=100, initial=500)
    assert (learned.verdict.loss, kinds(learned)) == (None, ["free-loop"])


def test_the_loss_is_relative_to_the_optimum():
    w = world("rooms a, x, y; door a -> x reward 10; door a -> y reward 8; goal x, y")
    verdict = w.evaluate({"a": "y"}).verdict
    assert (verdict.optimal, verdict.loss, verdict.wrong) == (False, pytest.approx(0.2), ["a"])
    assert w.evaluate({"a": ["x", "y"]}).verdict.loss == pytest.approx(0.1)


def test_a_policy_that_never_arrives_is_not_close_however_small_its_loss():
    w = world("grid 300 x 1; start (0,0); goal (299,0); discount 0.9")
    verdict = w.evaluate(lambda state: "up").verdict
    assert verdict.loss < 1e-9
    assert not verdict.optimal
    assert not verdict.close


def test_mistakes_off_both_routes_do_not_count():
    w = world("rooms a, b, out; door a, b -> out; door b -> a; start a; goal out")
    assert w.evaluate({"a": "out", "b": "a"}).verdict.optimal


def test_a_budget_is_never_a_failure():
    assert "not optimal" in cli("run", WORLDS / "four-rooms.world", "--steps", 5).stdout


@pytest.mark.parametrize("settings", [{}, {"episodes": 60}, {"method": "dyna-q", "steps": 300}])
def test_the_history_replays_the_very_same_run(settings):
    learned = gallery("four-by-three").learn(seed=4, **settings)
    *_, last = learned.history.replay()
    assert (last.engine.q == learned.table.q).all()
    assert learned.history.updates[-1] == learned.updates
    assert learned.history.loss[-1] == pytest.approx(learned.verdict.loss)


def test_the_episodes_of_a_very_long_run_are_replayed_rather_than_kept(monkeypatch):
    kept = gallery("cliff").learn().history
    monkeypatch.setattr(running, "MOST_KEPT", 100)
    learned = gallery("cliff").learn()
    assert len(learned.run.engine.episodes().reward) <= 100
    assert (learned.history.reward == kept.reward).all()


def test_a_policy_with_gaps_is_not_said_to_go_on_for_ever():
    text = str(world("grid 4 x 4\nstart (0,0)\ngoal (3,3)\nslip 0.2\nhorizon 12").learn(episodes=30))
    assert "it can reach a state where it has no action" in text and "never finish" not in text
