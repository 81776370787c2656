import pytest

import qldsl
from benchmarks.tasks import scattered
from qldsl.experiment import run as learning
from tests.support import WORLDS, cli, gallery, world


def kinds(learned):
    return [cause.kind for cause in learned.verdict.causes]


def test_the_goal_was_never_reached():
    assert kinds(gallery("four-rooms").learn(steps=20)) == ["goal-never-reached"]


def test_states_were_never_visited():
    learned = gallery("house").learn(episodes=1, seed=1)
    assert "states-never-visited" in kinds(learned)
    assert set(learned.verdict.unvisited) & set(learned.verdict.wrong)
    assert all(learned.policy[state] == [] and learned.value(state) is None for state in learned.verdict.unvisited)


def test_the_values_still_moved_and_the_advice_mends_it():
    windy = gallery("windy")
    learned = windy.learn(sweeps=3)
    assert kinds(learned) == ["still-moving"]
    assert "--sweeps 30" in learned.verdict.causes[0].mend
    assert windy.learn(sweeps=30).verdict.optimal


def test_a_constant_rate_is_too_noisy():
    runs = [gallery("four-by-three").learn(episodes=2000, rate=0.9, seed=seed) for seed in range(10)]
    failed = [kinds(run) for run in runs if not run.verdict.optimal]
    assert len(failed) >= 5
    assert all(found == ["rate-too-noisy"] for found in failed)


def test_sarsa_is_right_for_its_own_exploration():
    assert kinds(gallery("cliff").learn(learner="sarsa")) == ["on-policy"]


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


def test_an_automatic_run_gives_up_and_says_so(monkeypatch):
    monkeypatch.setattr(learning, "MOST_UPDATES", 50_000)
    result = cli("run", WORLDS / "four-rooms.world", status=3)
    assert "Policy" in result.stdout
    assert "gave up" in result.stderr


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
    monkeypatch.setattr(learning, "MOST_KEPT", 100)
    learned = gallery("cliff").learn()
    assert len(learned.run.engine.episodes().reward) <= 100
    assert (learned.history.reward == kept.reward).all()


def test_a_loop_near_discount_one_is_summed_rather_than_swept():
    learned = world("grid 20 x 20; reward 1 entering (3,4); discount 0.99999").learn()
    assert (learned.verdict.optimal, learned.gave_up) == (True, False)
    assert learned.verdict.q_error < 1e-4
    assert learned.updates < 20_000_000


@pytest.mark.parametrize("pay", ["reward -1 per step; discount 0.999", "discount 1", "goal G reward 1"])
def test_a_deep_slippery_map_is_learned_with_no_settings(pay):
    learned = qldsl.loads(scattered(60) + "slip 0.2\n" + pay.replace("; ", "\n")).learn()
    assert learned.verdict.close
    assert "reward 1" in pay or learned.value("S") == pytest.approx(learned.world.solve().value("S"), rel=0.03)
