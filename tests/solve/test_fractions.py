"""The solver's promise, against exact fractions, on small worlds that mix very large and very small numbers."""

import random
from fractions import Fraction
from itertools import product

import pytest

import qldsl
from qldsl.solve.exact import Solver

REWARDS = [0, 0, 0, 1e-3, -1e-3, 0.1, 1, -1, -7, 1e3, -1e6, 1e9, -1e9]
CHANCES = [[1], [1], [0.5, 0.5], [1e-6, 0.999999], [0.3, 1e-6, 0.699999]]
ENDS = ("g", "t")


def generate(seed, discounts):
    """Each state's actions, as lists of (chance, next state, reward); and the discount."""
    rng = random.Random(seed)
    states, discount = [f"s{n}" for n in range(rng.randint(1, 4))], rng.choice(discounts)
    rewards = rng.sample(REWARDS, 4)

    def outcome(chance):
        landing = rng.choice([*states, *states, *ENDS])
        reward = rng.choice(rewards)
        return chance, landing, -abs(reward) if discount == 1 and landing in states and rng.random() < 0.9 else reward

    return {s: [list(map(outcome, rng.choice(CHANCES))) for _ in range(rng.randint(1, 3))] for s in states}, discount


def to_text(actions, discount):
    lines = [f"rooms {', '.join([*actions, *ENDS])}", "trap t, g reward 0", f"discount {discount}"]
    for state, own in actions.items():
        for number, outcomes in enumerate(own):
            results = " or ".join(f"{to} chance {chance} reward {reward}" for chance, to, reward in outcomes)
            lines.append(f"action a{number} at {state} -> {results}")
    return "\n".join(lines)


def exact(outcomes):
    return [(Fraction(str(chance)), to, Fraction(str(reward))) for chance, to, reward in outcomes]


def reached(policy, state):
    found = [state]
    for each in found:
        found += [to for _, to, _ in policy.get(each, ()) if to not in found]
    return set(found)


def evaluate(policy, discount, worth=lambda reward: reward):
    """By Gauss-Jordan elimination. At discount 1, states that may never finish are left out."""
    can_end = {state for state in policy if reached(policy, state) & set(ENDS)} | set(ENDS)
    states = [state for state in policy if discount < 1 or reached(policy, state) <= can_end]
    rows = {}
    for state in states:
        row = rows[state] = dict.fromkeys([*states, *ENDS, "reward"], Fraction(0)) | {state: Fraction(1)}
        for chance, to, reward in exact(policy[state]):
            row[to] -= Fraction(str(discount)) * chance
            row["reward"] += chance * worth(reward)
    for pivot in states:
        rows[pivot] = {key: entry / rows[pivot][pivot] for key, entry in rows[pivot].items()}
        for state in set(states) - {pivot}:
            rows[state] = {key: entry - rows[state][pivot] * rows[pivot][key] for key, entry in rows[state].items()}
    return {state: rows[state]["reward"] for state in states} | dict.fromkeys(ENDS, 0)


def gains(policy):
    """Whether the policy has a loop that it never leaves, and that pays on each turn."""
    for state in policy:
        loop = reached(policy, state)
        if all(state in reached(policy, other) for other in loop):
            cut = {s: [(p, "g" if to == state else to, r) for p, to, r in policy[s]] for s in loop}
            if evaluate(cut, 1)[state] > 0:
                return True
    return False


def check(seed, discounts=(0.9, 0.999999, 1, 1)):
    actions, discount = generate(seed, discounts)
    policies = [dict(zip(actions, choice)) for choice in product(*actions.values())]
    ends = any(reached(policy, state) & set(ENDS) for policy in policies for state in actions)
    if discount == 1 and (not ends or any(map(gains, policies))):
        with pytest.raises(qldsl.WorldError, match="gains without end" if ends else "must be able to end"):
            qldsl.loads(to_text(actions, discount))
        return "refused"
    values = [evaluate(policy, discount) for policy in policies]
    best = {s: max((each[s] for each in values if s in each), default=None) for s in [*actions, *ENDS]}
    solved = qldsl.loads(to_text(actions, discount)).solve()
    chosen = {s: actions[s][int(solved.policy[s][0][1:])] for s in actions if best[s] is not None}
    earned, sizes = evaluate(chosen, discount), evaluate(chosen, discount, abs)
    for state in actions:
        if best[state] is None:
            assert solved.value(state) is None
            continue
        assert abs(Fraction(solved.value(state)) - best[state]) <= sizes[state] / 10**9
        assert best[state] - earned[state] <= sizes[state] / 10**9
        for number, outcomes in enumerate(map(exact, actions[state])):
            if all(best[to] is not None for _, to, _ in outcomes):
                gap = best[state] - sum(p * (r + Fraction(str(discount)) * best[to]) for p, to, r in outcomes)
                size = max(sizes[state], sum(p * (abs(r) + sizes[to]) for p, to, r in outcomes))
                is_tied = f"a{number}" in solved.policy[state]
                assert gap <= size / 10**13 if is_tied else gap > 0, (state, number)
    return "solved"


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_each_state_is_right_on_its_own_scale(first):
    results = [check(seed) for seed in range(first, first + 100)]
    assert results.count("solved") >= 85


@pytest.mark.parametrize("first", range(0, 600, 200))
def test_the_methods_for_large_worlds_are_right_too(first, monkeypatch):
    monkeypatch.setattr("qldsl.solve.inverses.SMALL", 0)
    monkeypatch.setattr(Solver, "_first_method", lambda s: s._by_policies() if s.rows.discount < 1 else s._by_sweeps())
    results = [check(seed) for seed in range(first, first + 200)]
    assert results.count("solved") >= 170


def test_a_large_world_may_have_a_discount_very_near_1(monkeypatch):
    for module in ("exact", "policy_iteration", "inverses"):
        monkeypatch.setattr(f"qldsl.solve.{module}.DENSE", 0)
    assert all(check(seed, (0.9999999999, 0.999999999999)) == "solved" for seed in range(150))
