"""Faults that people have reported against other tools and tutorials."""

import pytest

from tests.support import world


def both(w):
    return w.solve(), w.learn()


def test_a_missing_door_never_wins_the_max():
    w = world("rooms a, b, c, out; door a <-> b <-> c <-> out; goal out")
    for result in (*both(w), w.learn(episodes=300), w.learn("double-q", episodes=500)):
        assert result.path("a").states == ["a", "b", "c", "out"]
    for result in both(w):
        assert result.Q[1, 0] == pytest.approx(-4)


def test_a_reward_of_minus_one_is_a_door():
    w = world("rooms a, b, out; door a -> b reward -1; door b -> out; goal out reward 10; discount 0.5")
    assert [result.value("a") for result in both(w)] == [4, 4]
    assert w.solve().render(show="r").splitlines()[4].split() == ["a", "·", "-1", "·"]


def test_a_cheap_loop_is_named_and_never_followed():
    w = world("rooms a, b, out; door a <-> b reward -1; door b -> out reward -20; goal out; discount 0.5")
    [warning] = w.warnings
    assert "a → b → a is worth -2" in warning.message
    assert "is worth -11" in warning.message
    for result in both(w):
        assert result.value("a") == pytest.approx(-2)
        assert (result.path("a").states, result.path("a").reaches_goal) == (["a", "b", "a"], False)
        assert "loops for ever through a and b" in str(result)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("grid 6 x 3; start (0,0); goal (5,2) reward 1; discount 1", 7),
        ("grid 2000 x 1; start (0,0); goal (1999,0); discount 0.9", 1999),
        ("grid 1500 x 1; start (0,0); goal (1499,0) reward 1; discount 0.5", 1499),
        ("grid 5 x 5; start (0,0); goal (4,4) reward 1; discount 0", 8),
    ],
    ids=["all tie", "saturates", "underflows", "no future"],
)
def test_tied_values_never_make_a_loop(text, steps):
    for result in both(world(text)):
        assert len(result.path().actions) == steps
        assert result.path().reaches_goal


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q"])
def test_a_cut_episode_bootstraps_and_an_ended_one_does_not(method):
    endless = world("rooms a; door a -> a reward 2; discount 0.5")
    assert endless.learn(method, episodes=200, limit=1, rate=1).value("a") == pytest.approx(4)
    ending = world("rooms a, out; door a <-> out; goal out reward 1")
    assert ending.learn(method, episodes=200, initial=50).value("a") == pytest.approx(1)


def test_a_table_of_zeros_is_no_policy():
    learned = world("grid 40 x 40; start (0,0); goal (39,39) reward 1").learn(steps=10)
    assert not learned.verdict.optimal
    assert not any(learned.policy.values())
    assert "training never reached the goal" in str(learned)
    assert "--method batch-q" in str(learned)


def test_a_lucky_first_action_does_not_grade_as_learned():
    w = world("grid 3 x 1; moves right, left; start (0,0); goal (2,0) reward 1")
    assert not any(w.learn(steps=steps, seed=seed).verdict.optimal for steps in (1, 2) for seed in range(20))


def test_outcomes_that_land_together_add_up():
    assert world("grid 2 x 1; start (0,0); goal (1,0); slip 0.2").solve().value((0, 0)) == pytest.approx(-1.25)


@pytest.mark.parametrize(
    "text",
    [
        "rooms a; door a -> a reward 1",
        "rooms a, b, c; door a -> b -> c -> a reward 1",
        "rooms a, b; action go at a, b -> a reward 2 or b reward 0; action idle at a, b -> here",
        "rooms a; grid 30 x 30; door a -> (0,0) reward 1; slip 0.2; reward 1 per step",
    ],
)
def test_the_solver_has_no_iteration_cap(text):
    assert world(f"{text}; discount 0.999999").solve().value("a") == pytest.approx(1e6, rel=1e-9)
