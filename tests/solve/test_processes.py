"""Worlds that are not maps: tangles, chains and hubs."""

import numpy as np
import pytest

import qldsl
from benchmarks import processes
from qldsl.solve.equations import Equations
from qldsl.solve.thin import thin_inverse
from qldsl.support.budget import budget
from tests.support import world


def assert_optimal(process):
    """The chosen policy earns the values, by a dense solve, and no action would earn more."""
    P, R, state, action, discount = process
    solved = process.world().solve()
    taken = (action == solved.actions[state]) | ((solved.actions[state] < 0) & (action == 0))
    system = np.eye(P.shape[1]) - discount * P[taken].toarray()
    values, sizes = np.c_[R, np.abs(R)][taken].T @ np.linalg.inv(system.T)  # the transpose needs no pivoting
    assert (np.abs(solved.V - values) <= 1e-9 * sizes).all()
    assert (R + discount * (P @ solved.V) <= (solved.V + 1e-13 * sizes)[state]).all()


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("make", "size"), list(zip(processes.ALL, (900, 120, 900, 150, 900))))
def test_the_usual_processes(make, size, seed):
    assert_optimal(make(size, seed))


def tangle(size, discount, seed, ends=0, outcomes=2):
    rng = np.random.default_rng(seed)
    state, action = processes.pairs(size, 2)
    to, reward = rng.integers(size, size=(2 * size, outcomes)), rng.normal(size=2 * size)
    to[state < ends], reward[state < ends] = state[state < ends, None], 0
    return processes.packed(to, rng.dirichlet(np.ones(outcomes), 2 * size), reward, state, action, discount)


@pytest.mark.parametrize("ends", [0, 1, 100])
@pytest.mark.parametrize("discount", [0.5, 0.99, 0.99999])
def test_a_tangle_with_rewards_of_both_signs(discount, ends):
    assert_optimal(tangle(800, discount, ends, ends))


def test_a_small_part_beside_a_huge_one_keeps_its_digits():
    from scipy.sparse import block_diag

    part = tangle(700, 0.99, 3, outcomes=5)
    both = processes.Process(
        block_diag([part.P] * 2), np.r_[1e-12 * part.R, 1e9 * part.R], *processes.pairs(1400, 2), part.discount
    )
    alone, together = part.world().solve(), both.world().solve()
    np.testing.assert_allclose(together.V, np.r_[1e-12 * alone.V, 1e9 * alone.V], rtol=1e-10)
    assert (together.actions == np.tile(alone.actions, 2)).all()


def test_actions_that_lead_to_twin_states_tie():
    size, rng = 400, np.random.default_rng(0)
    to, chance = rng.integers(size, size=(size, 6)), rng.dirichlet(np.ones(6), size)
    state, action = processes.pairs(2 * size, 2)
    own = state % size
    twins = processes.packed(
        to[own] + size * action[:, None], chance[own], rng.normal(size=size)[own], state, action, 0.999
    )
    assert all(len(best) == 2 for best in twins.world().solve().policy.values())


@pytest.mark.parametrize("make", [processes.sparse, processes.queue, processes.replacement])
def test_work_grows_with_the_world(make):
    w = make(20_000).world()
    with budget(400 * w.model.n_outcomes):
        assert np.isfinite(w.solve().V).all()


def equations_of(model, seed):
    states = np.flatnonzero(~model.ends)
    pairs = model.first_pair[states] + np.random.default_rng(seed).integers(np.diff(model.first_pair)[states])
    return Equations(model, states, np.diff(model.first_outcome)[pairs]).take(pairs)


@pytest.mark.parametrize("seed", range(5))
def test_a_thin_policy_is_eliminated_exactly(seed):
    equations = equations_of(world("grid 60 x 3; slip 0.3; goal (30,1); discount 0.999").model, seed)
    values = thin_inverse(equations)(equations.reward)
    assert np.abs(equations.residual(values, equations.reward)).max() <= 1e-14 * np.abs(values).max()


def test_elimination_gives_up_on_a_tangle():
    assert thin_inverse(equations_of(tangle(3000, 0.9, 0, outcomes=4).world().model, 0)) is None


def test_a_map_with_a_way_home_from_every_cell():
    text = "grid 70 x 70; slip 0.2; start (0,0); goal (69,69); action home -> (0,0); discount 0.9"
    w = world(text)
    P, R, state, _ = w.to_sparse()
    values = w.evaluate("random").V
    np.testing.assert_allclose(np.bincount(state, R + 0.9 * (P @ values)) / np.bincount(state), values, rtol=1e-12)


def chain_with_one_paying_door(size, back):
    middle = size // 2
    doors = [f"door {room} <-> {room + 1}" for room in range(size) if room != middle]
    paying = f"door {middle} -> {middle + 1} reward 5; door {middle + 1} -> {middle} reward {back}"
    return f"rooms 0..{size}; reward 0 per step; {'; '.join(doors)}; {paying}; goal {size} reward 0; discount 1"


def test_the_search_for_a_gaining_loop_does_not_spread_a_step_at_a_time():
    with budget(2 * 10**8):
        assert world(chain_with_one_paying_door(2000, -6)).solve().value(0) == 5
    with budget(2 * 10**8), pytest.raises(qldsl.WorldError, match="through 1000 and 1001 gains without end"):
        world(chain_with_one_paying_door(2000, -4.999))


@pytest.mark.parametrize(("cost", "gains"), [(-1, False), (-0.999999, True)])
def test_a_gain_on_a_free_slippery_map(cost, gains):
    text = (
        "grid 40 x 40; slip 0.2; reward 0 per step; reward 1 entering (20,20); "
        f"reward {cost} leaving (20,20); goal (39,39) reward 1; start (0,0); discount 1"
    )
    if gains:
        with pytest.raises(qldsl.WorldError, match="gains without end"):
            world(text)
    else:
        assert world(text).solve().value((0, 0)) == pytest.approx(1, rel=1e-12)


def test_a_very_wide_draw_needs_no_decimals(monkeypatch):
    monkeypatch.delattr("qldsl.solve.elimination.eliminate")
    w = world(
        "var n = 0..3; goal when n = 3 reward 0; discount 1; action go {; reward random(1..300000); sets n = n + 1; }"
    )
    assert w.solve().value("n=0") == pytest.approx(3 * 150_000.5, rel=1e-10)
