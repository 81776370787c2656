"""Each rule against a plain textbook loop that is fed the same steps."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from tests.support import ONE_STEP, gallery, world


def textbook(w, method, steps, rate, policy):
    actions = {state: [a for a, ok in zip(w.actions, row) if ok] for state, row in zip(w.states, w.allowed)}
    tables = defaultdict(lambda: defaultdict(float))
    visits = Counter()
    for step in steps:
        q, after = tables[step.table], step.next_state
        row = [q[after, action] for action in actions[after]]
        if step.ends:
            ahead = 0
        elif method == "sarsa":
            ahead = q[after, step.next_action]
        elif method == "expected-sarsa":
            ahead = sum(chance * value for chance, value in zip(policy(row), row))
        elif method == "double-q":
            assert q[after, step.next_action] == pytest.approx(max(row))
            ahead = tables["B" if step.table == "A" else "A"][after, step.next_action]
        else:
            ahead = max(row)
        entry = step.state, step.action
        visits[step.table, entry] += 1
        q[entry] += rate(step, visits[step.table, entry]) * (step.reward + w.discount * ahead - q[entry])
        assert step.new == pytest.approx(q[entry], abs=1e-9)
    return [
        [np.mean([q[s, a] for q in tables.values()]) if a in actions[s] else np.nan for a in w.actions]
        for s in w.states
    ]


def greedy(row):
    return [0.3 / len(row) + 0.7 * (value == max(row)) / row.count(max(row)) for value in row]


def softmax(row):
    return [math.exp(value / 2) / sum(math.exp(other / 2) for other in row) for value in row]


@pytest.mark.parametrize("method", ONE_STEP)
@pytest.mark.parametrize("name", ["exits", "house"])
@pytest.mark.parametrize(
    ("settings", "rate", "policy"),
    [
        ({"rate": 0.4, "explore": 0.3}, lambda step, visits: 0.4, greedy),
        ({"rate": "average", "explore": "softmax 2"}, lambda step, visits: 1 / visits, softmax),
        ({"rate": "0.5 -> 0.1", "explore": 0.3}, lambda step, visits: 0.5 - 0.4 * (step.episode - 1) / 19, greedy),
    ],
    ids=["constant", "average", "schedule"],
)
def test_update_for_update(method, name, settings, rate, policy):
    w = gallery(name)
    traced = w.trace(method=method, episodes=20, **settings)
    np.testing.assert_allclose(traced.result.Q, textbook(w, method, traced.steps, rate, policy), atol=1e-9)
    np.testing.assert_array_equal(w.learn(method, episodes=20, **settings).Q, traced.result.Q)


def test_the_default_rate_falls_only_where_there_is_chance():
    assert {step.rate for step in gallery("windy").trace().steps} == {1}
    steps = gallery("recycling-robot").trace(steps=20_000).steps
    visits = Counter()
    for step in steps:
        visits[step.state, step.action] += 1
        assert step.rate == pytest.approx(visits[step.state, step.action] ** -0.7, rel=0.005)
    assert max(visits.values()) > 5000


def test_sarsa_takes_the_action_that_it_updated_towards():
    steps = gallery("cliff").trace(learner="sarsa", episodes=3).steps
    assert all(step.ends or step.next_action == after.action for step, after in pairwise(steps))


def test_dyna_remembers_every_outcome_by_how_often_it_came():
    w = world("rooms a, win, lose; action bet at a -> win chance 0.2 reward 10 or lose; goal win, lose")
    steps = w.trace(method="dyna-q", episodes=500, planning=20).steps
    assert np.mean([step.next_state == "win" for step in steps if step.planned]) == pytest.approx(0.2, abs=0.05)
    assert w.learn("dyna-q", episodes=3000, planning=10).value("a") == pytest.approx(2, abs=0.3)


def test_outcomes_are_sampled_by_their_chances():
    chances = [0.05, 0.3, 0.1, 0.02, 0.33, 0.2]
    outcomes = " or ".join(f"{room} chance {chance}" for room, chance in enumerate(chances))
    w = world(f"rooms a, 0..5; action go at a -> {outcomes}; goal 0..5")
    tally = w.learn(episodes=40_000).run.engine.tally[:6]
    np.testing.assert_allclose(tally / tally.sum(), chances, atol=0.008)


@pytest.mark.parametrize(("explore", "share"), [(0, 0), (0.3, 0.2), (1, 2 / 3), ("softmax 1", 2 / (2 + math.e))])
def test_exploration_takes_the_other_actions_as_often_as_it_should(explore, share):
    w = world("rooms a, x, y, z; door a -> x, z reward 0; door a -> y reward 1; goal x, y, z")
    first = w.learn(episodes=10_000, explore=explore, initial=2).history.first_action[100:]
    assert np.mean([action != "y" for action in first]) == pytest.approx(share, abs=0.02)


def test_ties_are_broken_at_random_while_training():
    w = world("rooms a, x, y, z; door a -> x, y, z reward 0; goal x, y, z")
    counts = Counter(w.learn(episodes=6000, explore=0).history.first_action)
    assert all(1800 < counts[room] < 2200 for room in "xyz")


def test_exploration_can_fade():
    w = world("rooms a, x, y; door a -> x reward 0; door a -> y reward 1; goal x, y")
    rewards = w.learn(episodes=4000, explore="1 -> 0").history.reward
    assert [rewards[:500].mean(), rewards[-500:].mean()] == pytest.approx([0.53, 0.97], abs=0.06)


def test_starts_anywhere_reaches_what_the_start_cannot():
    w = world("rooms a, attic, out; door a, attic -> out; start a; goal out")
    assert w.learn(episodes=50).verdict.unvisited == ["attic"]
    assert w.learn(episodes=50, starts="anywhere").verdict.unvisited == []


def test_budgets_are_exact():
    house = gallery("house")
    assert house.learn(steps=77).updates == 77
    assert house.learn(sweeps=3).updates == 30
    assert house.learn("dyna-q", steps=10, planning=4).updates == 50
    history = house.learn(episodes=9, limit=2).history
    assert len(history) == 9
    assert history.steps.max() == 2


def test_episodes_that_are_over_at_once_do_not_hang():
    assert gallery("house", start="5").learn(steps=100).updates == 0


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "expected-sarsa"])
def test_ucb_takes_an_action_with_the_highest_bound(method):
    arms = "; ".join(f"action {arm} at a -> end chance 0.{arm} reward 1 or end reward 0" for arm in "257")
    steps = world(f"rooms a, end; goal end; {arms}").trace(method=method, episodes=300, explore="ucb 0.8").steps
    q, taken = dict.fromkeys("257", 0.0), Counter()
    for time, step in enumerate(steps, 1):
        bounds = {a: q[a] + 0.8 * math.sqrt(math.log(time) / taken[a]) if taken[a] else math.inf for a in q}
        assert bounds[step.action] == max(bounds.values())
        q[step.action] = step.new
        taken[step.action] += 1
    assert taken["7"] > taken["5"] > taken["2"]


def test_the_rate_that_the_header_prints_gives_the_same_run():
    w = gallery("four-by-three")
    usual = w.learn(episodes=200)
    printed = str(usual).partition("rate ")[2].partition(",")[0]
    assert str(w.learn(episodes=200, rate=printed)) == str(usual)
    np.testing.assert_allclose(w.learn(steps=999, rate="visits ^ -1").Q, w.learn(steps=999, rate="average").Q)


def test_dyna_q_plus_adds_its_bonus_and_plans_on_untried_actions():
    w = gallery("dyna-maze")
    steps = w.trace(method="dyna-q", steps=200, planning=5, bonus=0.01, rate=0.5).steps
    now, model, visited, untried = 0, {}, set(), 0
    for step in steps:
        if not step.planned:
            now += 1
            model[step.state, step.action] = step.reward, step.next_state, now
            visited.add(step.state)
            continue
        reward, next_state, when = model.get((step.state, step.action), (0, step.state, 0))
        assert (step.reward, step.next_state) == (pytest.approx(reward + 0.01 * math.sqrt(now - when)), next_state)
        assert step.state in visited
        untried += not when
    assert untried > 50
    textbook(w, "dyna-q", steps, lambda step, visits: 0.5, greedy)
