"""`after`, weighted starts and noisy rewards, under every learner."""

from collections import Counter

import numpy as np
import pytest

import qldsl
from tests.learn.test_own import Mine
from tests.support import ONE_STEP, world

CONTROL = [
    *({"method": method} for method in [*ONE_STEP, "prioritized-sweeping", "monte-carlo", Mine]),
    {"method": "sarsa", "lookahead": 3},
    {"method": "sarsa", "lambda_": 0.5},
    {"method": "q-learning", "lambda_": 0.5},
    {"method": "dyna-q", "bonus": 1e-4},
    {"method": "q-learning", "explore": "ucb 1"},
]
PREDICTION = [
    {"method": "td"},
    {"method": "td", "lookahead": 3},
    {"method": "td", "lambda_": 0.5},
    {"method": "monte-carlo", "policy": "random"},
]
every_learner = pytest.mark.parametrize("settings", CONTROL + PREDICTION, ids=str)
MAZE = "param gap = 0; grid 4 x 3; obstacle (1 - gap..3 - gap, 1); start (1, 2); goal (3, 0) reward 1; discount 0.9"


def changing(lines, **changes):
    afters = (f"after {steps} steps set {name} = {value}" for name, each in changes.items() for steps, value in each)
    return world("; ".join([lines, *afters]))


def restless():
    lines = MAZE.replace("start (1, 2)", "start (1, 2) chance 0.8 or (3, 2); slip 0.2")
    return changing(f"{lines}; action rest -> here reward normal(-0.1, 0.3)", gap=[(400, 1)])


@every_learner
def test_a_change_that_only_renumbers_the_states_changes_no_run(settings):
    lines = "param n = 1; grid 7 x 1; obstacle (n..2, 0); start (3, 0); goal (6, 0) reward 1; discount 0.9"
    same, plain = (w.learn(steps=300, **settings) for w in (changing(lines, n=[(7, 2), (100, 0)]), world(lines)))
    assert same.world.states == plain.world.states[1:]
    np.testing.assert_allclose(same.V, plain.V[1:], rtol=1e-12)
    assert same.history.first_action == plain.history.first_action
    assert (same.updates, same.visits.sum()) == (plain.updates, 300)


@every_learner
def test_a_run_goes_on_through_many_changes(settings):
    w = changing(MAZE, gap=[(steps, steps % 2) for steps in range(3, 120, 3)])
    result = w.learn(steps=400, **settings)
    assert result.history.steps.sum() == 400
    assert result.world.params == {"gap": 1}
    np.testing.assert_array_equal(list(result.history.snapshots())[-1].table.values, result.V)
    assert len(result.history.rms_error) == len(result.history.first_action)
    assert "The world changed after 3, 6" in result.render()


def test_the_verdict_is_against_the_world_as_it_ends_up():
    w = changing(MAZE, gap=[(500, 1)])
    assert "(3,1)" in w.learn(steps=5000, explore=1).path().states
    assert w.learn(steps=5000, explore=1).verdict.optimal
    assert "the world has yet to change" in w.learn(steps=5000).render("html")
    assert w.learn(steps=500).world is w
    assert all("(0,1)" in result.path().states for result in (w.learn(), w.solve()))


def test_the_change_comes_at_its_step_and_ends_an_episode_whose_state_is_gone():
    w = changing(
        "param n = 9; param pay = 1; grid n x 1; start (n - 1, 0); reward pay per step; discount 0.5", n=[(1, 2)]
    )
    assert w.learn(steps=5).history.steps.tolist() == [1, 4]
    assert w.learn(episodes=1).history.steps.tolist() == [1]
    w = changing(w.source.text.partition("after")[0], pay=[(3, 5)])
    assert [step.reward for step in w.trace(steps=5).steps] == [1, 1, 1, 5, 5]
    assert w.learn(steps=5).history.step_reward.tolist() == [1, 1, 1, 5, 5]
    assert w.learn(sweeps=60).verdict.q_exact


@pytest.mark.parametrize("method", ["dyna-q", "prioritized-sweeping"])
def test_a_model_keeps_the_old_world_until_it_sees_the_new(method):
    w = changing(
        "param pay = 1; rooms a, b, c; door a -> b reward 0; door b -> c reward pay; start a; goal c; discount 0.5",
        pay=[(100, 3)],
    )
    assert [w.learn(method, steps=steps, planning=30).value("a") for steps in (101, 102)] == [0.5, 1.5]


def test_dyna_q_plus_finds_the_shortcut_that_dyna_q_misses():
    lines = "param cut = 0; grid 9 x 6; obstacle (1..8 - cut, 3); start (3, 5); goal (8, 0) reward 1; discount 0.95"
    w = changing(lines, cut=[(3000, 1)])
    cells = qldsl.compare(w, 5, {"bonus": [0, 0.001]}, method="dyna-q", steps=6000, planning=50).cells
    assert cells[1].curves["steps"].mean[-1] < 15 < cells[0].curves["steps"].mean[-1]


@every_learner
def test_training_draws_starts_by_their_weights(settings):
    actions = "action x at a -> out; action y at b -> out; action z at c -> out"
    w = world(f"rooms a, b, c, out; {actions}; start a chance 0.7 or b chance 0.1 or c; goal out")
    counts = Counter(w.learn(episodes=2000, **settings).history.first_action)
    assert [counts[action] / 2000 for action in "xyz"] == pytest.approx([0.7, 0.1, 0.2], abs=0.03)


def test_the_loss_weighs_the_starts():
    doors = "door a, b -> good reward 1; door a, b -> bad reward 0"
    w = world(f"rooms a, b, good, bad; {doors}; start a chance 0.9 or b; goal good, bad")
    assert w.evaluate({"a": "good", "b": "bad"}).verdict.loss == pytest.approx(0.1)


@every_learner
def test_noise_is_sampled_and_averaged_out(settings):
    result = world("rooms a, out; door a -> out reward normal(3, 2); start a; goal out").learn(
        episodes=4000, **settings
    )
    rewards = result.history.reward
    assert (rewards.mean(), rewards.std(), np.mean(rewards > 7)) == pytest.approx((3, 2, 0.023), rel=0.04, abs=0.008)
    assert result.value("a") == pytest.approx(3, abs=1.2 if settings["method"] is Mine else 0.25)


def test_batch_q_knows_noise_only_through_draws():
    w = world("rooms a, x, y; door a -> x reward normal(1, 5); door a -> y reward normal(1.1, 5); start a; goal x, y")
    values = {w.learn(seed=seed).value("a") for seed in range(5)}
    assert len(values) == 5
    assert list(values) == pytest.approx([1.1] * 5, rel=0.01)


def test_batch_q_ends_where_noise_makes_a_free_loop_look_like_a_gain():
    doors = "door a <-> b reward normal(0, 1); door b -> out reward normal(1, 1)"
    w = world(f"rooms a, b, out; {doors}; start a; goal out; discount 1")
    assert all(w.learn(seed=seed).verdict.optimal for seed in range(6))


def test_a_sweep_that_the_change_cuts_begins_again_under_its_own_number():
    corridor = changing("param n = 1; rooms 0..n, out; door 0..n -> out; goal out", n=[(3, 2)])
    engine = corridor.learn("q-learning", sweeps=3).run.engine
    sweeps, steps = engine.places(np.arange(engine.steps))
    assert sweeps.tolist() == [0, 0, 1, 1, 1, 1, 2, 2, 2]
    assert steps.tolist() == [0, 1, 0, 0, 1, 2, 0, 1, 2]
    assert [update.episode for update in corridor.trace(method="q-learning", sweeps=3).steps] == (sweeps + 1).tolist()


@pytest.mark.parametrize(("settings", "why"), [({}, "batch-q takes no single steps"), ({"steps": 5}, "the run ended")])
def test_a_run_that_never_meets_the_change_says_so(settings, why):
    w = world("param prize = 1; rooms a, b; door a -> b; goal b reward prize; after 10 steps set prize = 2")
    assert f"This is the world as it begins. It changes after 10 steps, but {why}" in str(w.learn(**settings))
    assert "as it begins" not in str(w.learn(steps=50))
