"""The solver against closed forms and published figures."""

import numpy as np
import pytest

import qldsl
from benchmarks.tasks import maze, slippery
from tests.support import gallery, world


def residual(w, values):
    sparse = w.to_sparse()
    best = np.full(len(values), -np.inf)
    np.maximum.at(best, sparse.state, sparse.R + w.discount * (sparse.P @ values))
    return np.abs(best - values).max()


def test_a_slippery_corridor():
    w = world("grid 5000 x 1; start (0,0); goal (4999,0); slip 0.25 stuck")
    assert w.solve().value((0, 0)) == pytest.approx(-4999 / 0.75, rel=1e-9)


def test_a_random_walk_takes_the_square_of_the_distance():
    w = world("grid 1001 x 1; moves left, right; goal (0,0), (1000,0)")
    assert w.evaluate("random").value((300, 0)) == pytest.approx(-300 * 700, rel=1e-9)


def test_gamblers_ruin():
    text = "grid 101 x 1; moves left, right; moves right at (1..99,0); slip 0.6 anywhere"
    w = world(f"{text}; trap (0,0); goal (100,0) reward 1; discount 1")
    assert w.solve().value((95, 0)) == pytest.approx((1.5**95 - 1) / (1.5**100 - 1), abs=1e-9)
    assert w.solve().path((95, 0)).success == pytest.approx(w.solve().value((95, 0)), abs=1e-9)


def test_a_tiny_chance_of_leaving_is_exact():
    w = world("rooms a, out; action wait at a -> out chance 1e-12 or a; goal out")
    assert w.solve().value("a") == pytest.approx(-1e12, rel=1e-9)


def test_a_large_slippery_map_meets_the_bellman_equation():
    w = qldsl.loads(slippery(120, seed=5))
    values = w.solve().V
    assert residual(w, values) <= 1e-9 * (1 - w.discount) * np.abs(values).max()


def test_a_large_maze_is_learned_exactly():
    verdict = qldsl.loads(maze(300)).learn().verdict
    assert (verdict.optimal, verdict.q_error) == (True, 0)


def test_at_discount_one_only_what_finishes_counts():
    w = world(
        "rooms a, b, pit, out; goal out; start a; discount 1; door a -> b reward 0; door b -> a reward 0; "
        "door b -> out reward -5; door pit -> pit reward 0; action dash at a -> out chance 0.99 or pit"
    )
    for result in (w.solve(), w.learn()):
        assert (result.value("a"), result.value("pit")) == (pytest.approx(-5), None)
        assert np.isnan(result.Q[0, w.actions.index("dash")])
        assert result.path().states == ["a", "b", "out"]


@pytest.mark.parametrize(("back", "gains"), [(-2, False), (-1, False), (-0.99, True)])
def test_a_loop_is_refused_only_if_it_gains_on_average(back, gains):
    text = f"rooms a, b, out; door a -> b reward 1; door b -> a reward {back}; door b -> out; goal out; discount 1"
    if gains:
        with pytest.raises(qldsl.WorldError, match="loop through a and b gains"):
            world(text)
    else:
        assert world(text).solve().value("a") == 1


def test_the_random_policy_has_the_books_values():
    assert gallery("corners").evaluate("random").V[:4] == pytest.approx([0, -14, -20, -22])
    assert gallery("jumps").evaluate("random").V[:5] == pytest.approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.05)


def test_value_iteration_round_by_round():
    rounds = [gallery("house").solve(iterations=k).V.tolist() for k in range(4)]
    assert rounds == [[0] * 6, [0, 100, 0, 0, 100, 0], [80, 100, 0, 80, 100, 0], [80, 100, 64, 80, 100, 0]]


def test_the_tolerance_decides_what_ties():
    w = world("rooms a, x, y; door a -> x reward 1; door a -> y reward 1.00001; goal x, y")
    assert w.solve().policy["a"] == ["y"]
    assert w.solve(tolerance=1e-5).policy["a"] == ["x", "y"]


def test_among_ties_the_likeliest_to_get_closer_is_chosen():
    w = world(
        "rooms a, out; goal out reward 1; discount 1; action idle at a -> here; "
        "action slow at a -> out chance 0.1 or here; action fast at a -> out chance 0.9 or here"
    )
    assert w.solve().policy["a"] == ["fast", "idle", "slow"]


@pytest.mark.parametrize("discount", [0.99, 0.999999])
def test_a_large_tangled_world_is_solved_without_a_factorisation(discount, monkeypatch):
    monkeypatch.setattr("scipy.sparse.linalg.splu", lambda *_, **__: pytest.fail("it would fill in"))
    size, rng = 1200, np.random.default_rng(0)
    row = np.arange(4 * size)
    columns = (
        row // 4,
        row // 2 % 2,
        np.tile([0.3, 0.7], 2 * size),
        rng.integers(size, size=4 * size),
        rng.random(4 * size),
    )
    w = qldsl.from_transitions(np.column_stack(columns), discount=discount)
    result, (P, R, _, _) = w.solve(), w.to_sparse()
    taken = result.table.chosen
    np.testing.assert_allclose(result.V, np.linalg.solve(np.eye(size) - discount * P[taken].toarray(), R[taken]), 1e-8)
    assert (R + discount * P @ result.V <= result.V.repeat(2) * (1 + 1e-12)).all()


@pytest.mark.parametrize("scale", [0, 1e-12, 1e-40, 1e-200])
def test_a_tangled_part_is_right_on_its_own_scale_beside_a_larger_one(scale):
    size, rng = 700, np.random.default_rng(0)
    state, landing, reward = np.arange(2 * size) // 2, rng.integers(size, size=2 * size), rng.random(2 * size)
    parts = [
        (state + first, 0 * state, 0 * state + 0.5, landing + first, reward * by)
        for first, by in ((0, 1), (size, scale))
    ]
    w = qldsl.from_transitions(np.vstack([np.column_stack(part) for part in parts]), discount=0.99)
    for result in (w.solve(), w.evaluate("random"), w.solve(method="policy-iteration")):
        large, small = (np.array([result.value(first + each) for each in range(size)]) for first in (0, size))
        np.testing.assert_allclose(small, scale * large, 1e-9)
