"""Sutton and Barto's results, over many seeds."""

import numpy as np

import qldsl
from tests.support import gallery


def test_replacing_and_blending_find_the_policy_equally_soon():
    replace, blend = qldsl.compare(gallery("house"), seeds=100, learner=["replace", "blend"]).cells
    assert replace.updates_to_policy == blend.updates_to_policy
    assert 28 < replace.updates_to_policy.mean < 42
    assert 45 < replace.updates_to_table.mean < 65
    assert 160 < blend.updates_to_table.mean < 200


def test_rate_one_never_settles_under_chance():
    rates = {"rate": [1, 0.5, 0.05]}
    one, half, small = qldsl.compare(gallery("four-by-three"), seeds=60, vary=rates, episodes=2000).cells
    assert one.loss.mean > 3 * half.loss.mean > 3 * small.loss.mean
    assert one.optimal.high < small.optimal.low


def test_on_the_cliff_sarsa_keeps_away_and_earns_more():
    cliff = gallery("cliff")
    bold, careful = ([cliff.learn(learner=name, seed=seed) for seed in range(30)] for name in cliff.learners)
    assert {len(run.path().actions) for run in bold} == {13}
    arrived = [run.path() for run in careful if run.path().reaches_goal]
    assert len(arrived) >= 15
    assert np.median([len(path.actions) for path in arrived]) >= 15
    assert np.median([sum(state.endswith(",2)") for state in path.states) for path in arrived]) <= 4
    earned = [np.median([run.history.reward[100:].mean() for run in runs]) for runs in (bold, careful)]
    assert earned[1] > earned[0] + 15


def test_q_learning_is_drawn_to_the_casino():
    w = gallery("maximization-bias")
    single, double = (
        np.mean(
            [np.array(w.learn(learner=name, seed=seed).history.first_action[:100]) == "casino" for seed in range(100)]
        )
        for name in w.learners
    )
    assert single > 0.5
    assert single > 2.5 * double


def test_planning_cuts_the_episodes_needed():
    maze = gallery("dyna-maze")

    def needed(planning):
        steps = np.median([maze.learn(planning=planning, seed=seed).history.steps for seed in range(30)], axis=0)
        return 1 + np.argmax(steps <= 25)

    assert 2 <= needed(50) <= 4
    assert 4 <= needed(5) <= 8
    assert 18 <= needed(0) <= 32


def test_sarsa_nears_the_optimum_in_the_wind():
    windy = gallery("windy")
    paths = [windy.learn("sarsa", episodes=500, rate=0.5, seed=seed).path() for seed in range(30)]
    assert 15 <= np.median([len(path.actions) if path.reaches_goal else np.inf for path in paths]) <= 17
