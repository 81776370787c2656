"""Prediction, Monte Carlo, lookahead and traces, each against the book's box on the same episodes."""

from collections import Counter, defaultdict

import numpy as np
import pytest

import qldsl
from tests.support import gallery, walk, world

LOOPY = """rooms a, b, c, out; start a; goal out; discount 0.9; action left at a -> a reward -1
action right at a -> b reward 2; action left at b -> a reward 0.5; action right at b -> c reward -3
action left at c -> b reward 1; action right at c -> out reward 7"""
STEPS = {
    ("a", "left"): (-1, "a"), ("a", "right"): (2, "b"), ("b", "left"): (0.5, "a"),
    ("b", "right"): (-3, "c"), ("c", "left"): (1, "b"), ("c", "right"): (7, "out"),
}  # fmt: skip
GAMMA = 0.9
RATES = {0.2: lambda visits: 0.2, "average": lambda visits: 1 / visits, "visits ^ -0.6": lambda visits: visits**-0.6}


def episodes():
    """Lists of (state, action, reward), each to the end."""
    rng, found = np.random.default_rng(1), []
    for _ in range(12):
        state, steps = "a", []
        while state != "out":
            action = str(rng.choice(["left", "right"]))
            steps.append((state, action, STEPS[state, action][0]))
            state = STEPS[state, action][1]
        found.append(steps)
    return found


def learned(method, **settings):
    """The table after those episodes, by state for a prediction and else by (state, action)."""
    w = world(LOOPY)
    routes = [[word for s, a, _ in steps for word in (a, STEPS[s, a][1])] for steps in episodes()]
    result = w.trace(routes, method, **settings).result
    if result.predicts:
        return {state: result.value(state) for state in "abc"}
    return {(s, a): result.Q[w.states.index(s), w.actions.index(a)] for s, a in STEPS}


def entries(steps, predicts):
    return [state if predicts else (state, action) for state, action, _ in steps] + ["the end"]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("n", [1, 2, 3, 7, 500])
@pytest.mark.parametrize("method", ["td", "sarsa"])
def test_n_step_returns(method, n, rate):
    table, visits = defaultdict(float), Counter()
    for steps in episodes():
        keys = entries(steps, method == "td")
        for time in range(len(steps)):
            rewards = [reward for *_, reward in steps[time : time + n]]
            target = sum(GAMMA**k * r for k, r in enumerate(rewards)) + GAMMA**n * table[keys[time + len(rewards)]]
            visits[keys[time]] += 1
            table[keys[time]] += RATES[rate](visits[keys[time]]) * (target - table[keys[time]])
    del table["the end"]
    assert learned(method, lookahead=n, rate=rate) == pytest.approx(table, abs=1e-9)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("fading", [0, 0.3, 0.9, 1])
@pytest.mark.parametrize("method", ["td", "sarsa", "q-learning"])
def test_accumulating_traces(method, fading, rate):
    table, visits = defaultdict(float), Counter()
    for steps in episodes():
        keys, traces = entries(steps, method == "td"), Counter()
        for time, (*_, reward) in enumerate(steps):
            key, after = keys[time : time + 2]
            ahead = taken = table[after]
            if method == "q-learning" and after != "the end":
                ahead = max(table[after[0], "left"], table[after[0], "right"])
            error = reward + GAMMA * ahead - table[key]
            traces[key] += 1
            visits[key] += 1
            for each in traces:
                table[each] += RATES[rate](visits[each]) * error * traces[each]
                traces[each] *= GAMMA * fading * (taken == ahead)
    del table["the end"]
    assert learned(method, lambda_=fading, rate=rate) == pytest.approx(table, abs=1e-9)


@pytest.mark.parametrize("policy", ["random", None])
def test_monte_carlo_averages_the_returns_of_first_visits(policy):
    returns = defaultdict(list)
    for steps in episodes():
        keys = entries(steps, policy)[:-1]
        for key in set(keys):
            returns[key].append(sum(GAMMA**k * reward for k, (*_, reward) in enumerate(steps[keys.index(key) :])))
    assert learned("monte-carlo", policy=policy) == pytest.approx({k: np.mean(g) for k, g in returns.items()})


LATE = [
    {"method": "td", "lookahead": 3},
    {"method": "td", "lambda_": 0.8},
    {"method": "monte-carlo", "policy": "random"},
    {"method": "monte-carlo", "starts": "exploring"},
    {"method": "sarsa", "lookahead": 3},
    {"method": "sarsa", "lambda_": 0.8},
    {"method": "q-learning", "lambda_": 0.8},
]


@pytest.mark.parametrize("settings", [*LATE, {"method": "td"}, {"method": "dyna-q", "bonus": 0.1}], ids=str)
def test_a_traces_sums_are_true_and_it_is_the_run_itself(settings):
    w = gallery("four-by-three", discount=0.9)
    traced, last = w.trace(steps=300, limit=25, **settings), {}
    for u in traced.steps:
        entry = u.state, u.table == "V" or u.action
        assert u.old == last.get(entry, 0)
        last[entry] = u.new
        if u.error is None:
            assert u.new == pytest.approx(u.old + u.rate * (u.reward + 0.9 ** (u.span or 1) * u.ahead - u.old))
        else:
            assert u.new == pytest.approx(u.old + u.rate * u.error * u.eligibility)
    run = w.learn(steps=300, limit=25, **settings)
    assert run.updates == len(traced.steps)
    np.testing.assert_array_equal(run.V, traced.result.V)
    *_, replayed = run.history.replay()
    np.testing.assert_array_equal(replayed.engine.table().values, run.V)
    assert all(traced.render(format) for format in ("text", "csv", "json"))


@pytest.mark.parametrize("settings", [{"method": "td"}, *LATE[:3]], ids=str)
def test_a_prediction_comes_to_its_policys_values(settings):
    result = walk().learn(episodes=8000, **settings)
    errors = np.abs(result.V[1:6] - np.arange(1, 6) / 6)
    assert result.verdict.v_error == pytest.approx(errors.max())
    assert result.verdict.rms_error == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.history.rms_error[-1] == pytest.approx(result.verdict.rms_error)
    assert errors.max() < 0.04


@pytest.mark.parametrize("settings", LATE[3:], ids=str)
def test_control_finds_the_best_policy(settings):
    assert world(LOOPY, discount=0.5).learn(episodes=3000, limit=30, **settings).verdict.close


@pytest.mark.parametrize("settings", LATE[:3], ids=str)
def test_a_cut_episode_bootstraps(settings):
    w = world("rooms a; door a -> a reward 1; discount 0.5")
    assert w.learn(episodes=200, limit=2, rate=0.3, **settings).value("a") == pytest.approx(2)


def test_exploring_starts_draw_every_state_and_action_evenly():
    w = world(LOOPY)
    visits = w.learn("monte-carlo", starts="exploring", episodes=6000, limit=1).visits
    assert visits[:3, [w.actions.index("left"), w.actions.index("right")]] == pytest.approx(1000, abs=100)


def test_faded_traces_are_dropped():
    steps = walk(400).trace([list(range(1, 300))], "td", lambda_=0.5).steps
    assert max(Counter(update.step for update in steps).values()) == 40


def test_traces_that_diverge_say_so_and_stay_numbers():
    for method in ("td", "sarsa"):
        result = gallery("cliff").learn(method, lambda_=1, rate=1, steps=5000)
        assert [cause.kind for cause in result.verdict.causes][:1] == ["diverged"]
        assert "Verdict" in result.render()
        assert np.isfinite(result.run.engine.q).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "td", "explore": 0.1}, "only its policy's actions"),
        ({"method": "monte-carlo", "policy": "random", "starts": "exploring"}, "only its policy's actions"),
        ({"method": "td", "sweeps": 5}, "sweeps have none"),
        ({"method": "sarsa", "sweeps": 5, "lambda_": 0.5}, "sweeps have none"),
        ({"method": "sarsa", "lookahead": 2, "lambda_": 0.5}, "already says how far"),
        ({"method": "q-learning", "lookahead": 2}, "only for sarsa and td"),
        ({"method": "td", "policy": "randm"}, "did you mean `random`"),
        ({"method": "td", "lambda_": 1.5}, "between 0 and 1"),
        ({"rate": "visits ^ 0.5"}, "below 0"),
        ({"explore": "ucb 1e16"}, "between 0 and"),
    ],
)
def test_settings_that_make_no_sense_are_refused(settings, message):
    with pytest.raises(qldsl.UsageError, match=message):
        walk().learn(**settings)
