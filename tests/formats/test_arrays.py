"""Worlds from the arrays of MDP toolboxes."""

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix

import qldsl
from tests.formats.samples import load, saved
from tests.support import LIGHT


def problem(n_states, n_actions):
    """P[action, state, next], and R like it."""
    random = np.random.default_rng(n_states)
    P = random.random((n_actions, n_states, n_states)) * (random.random((n_actions, n_states, n_states)) < 0.6)
    P[:, :, 0] += 0.1
    P, R = P / P.sum(2, keepdims=True), random.normal(size=P.shape)
    return P, R


def optimum(P, expected):
    values = np.zeros(P.shape[1])
    for _ in range(200):
        values = (expected.T + 0.8 * P @ values).max(0)
    return pytest.approx(values, abs=1e-7)


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_from_sparse_is_the_inverse_of_to_sparse(path):
    world = qldsl.load(path)
    sparse = world.to_sparse()
    again = qldsl.from_sparse(*sparse, discount=world.discount, states=world.states, actions=world.actions)
    assert np.allclose(again.solve().Q, world.solve().Q, equal_nan=True) and again.ends == world.ends
    back = qldsl.from_sparse(*sparse, discount=world.discount).to_sparse()
    assert abs(back.P - sparse.P).max() < 1e-12 and np.allclose(back.R, sparse.R)
    used = np.unique(sparse.action, return_inverse=True)[1]  # with no names, an action that nothing has is no column
    assert np.array_equal(back.state, sparse.state) and np.array_equal(back.action, used)


def test_every_shape_gives_the_same_values(tmp_path):
    P, R = problem(5, 3)
    expected, by_state = (P * R).sum(2).T, P.swapaxes(0, 1)
    for chances, rewards in (
        (P, R),
        (P, expected),
        (P.tolist(), expected.tolist()),
        ([*map(csr_matrix, P)], [*map(csr_matrix, R)]),
        (tuple(map(csr_array, P)), R),
        ([*map(csr_array, P)], csr_array(expected)),
        (by_state, expected),
        (by_state, R.swapaxes(0, 1)),
    ):
        assert optimum(P, expected) == qldsl.from_arrays(chances, rewards, discount=0.8).solve().V
    assert optimum(P, expected[:, :1]) == qldsl.from_arrays(P, expected[:, 0], discount=0.8).solve().V
    assert optimum(P, expected) == load(tmp_path, "mdp.npz", saved(np.savez, P=P, R=R, discount=0.8)).solve().V


def test_a_cube_is_asked_about():
    P, R = problem(3, 3)
    expected = (P * R).sum(2).T
    with pytest.raises(qldsl.WorldError, match=r'convention="pymdptoolbox".*convention="quantecon"'):
        qldsl.from_arrays(P, expected)
    for chances, convention in ((P, "pymdptoolbox"), (P.swapaxes(0, 1), "QuantEcon")):
        assert (
            optimum(P, expected) == qldsl.from_arrays(chances, expected, convention=convention, discount=0.8).solve().V
        )


def test_minus_infinity_forbids_an_action():
    """Puterman's example 3.1, in both of QuantEcon's forms."""
    P, R = [[(0.5, 0.5), (0, 1)], [(0, 1), (0.5, 0.5)]], [[5, 10], [-1, -np.inf]]
    for world in (
        qldsl.from_arrays(P, R, convention="quantecon", discount=0.95),
        qldsl.from_sparse([(0, 1), (0.5, 0.5), (0, 1)], [-1, 5, 10], [1, 0, 0], [0, 0, 1], discount=0.95),
    ):
        assert pytest.approx([-60 / 7, -20]) == world.solve().V and world.allowed.tolist() == [
            [True, True],
            [True, False],
        ]


def test_only_an_end_may_have_an_empty_row():
    P = np.array([[[0, 1], [0, 0]]])
    assert qldsl.from_arrays(P, [3, 0]).ends == ["1"]
    with pytest.raises(qldsl.WorldError, match="action `0` at `1` sum to 0"):
        qldsl.from_arrays(P, [0, 3])


def test_a_hole_beside_the_goal_is_no_goal():
    world = qldsl.loads("map {\nS..\n.H.\n.HG\n}\nslip 0.5\ntrap H\ngoal G reward 1")
    assert np.array_equal(qldsl.from_sparse(*world.to_sparse()).model.goals, world.model.goals)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda P, R: qldsl.from_arrays(R[:, :, 0], P), "P comes before R"),
        (lambda P, R: qldsl.from_arrays(P.transpose(1, 2, 0), R), "transpose"),
        (lambda P, R: qldsl.from_arrays(P, R[:, :, 0]), r"R has the shape \(2, 4\)"),
        (lambda P, R: qldsl.from_arrays(P / 2, R), "`0` at `0` sum to 0.5"),
        (lambda P, R: qldsl.from_arrays(P, R * np.nan), "pays nan"),
        (lambda P, R: qldsl.from_arrays(P, R, states="abc"), "3 names for 4 states"),
        (lambda P, R: qldsl.from_arrays([[[1], [1, 0]]], R), "rows of one length"),
        (lambda P, R: qldsl.from_sparse(P[0], R[0, 0], [0, 1, 2, 4], [0] * 4), r"`state\[3\]` is 4"),
        (lambda P, R: qldsl.from_sparse(P[0], R[0, 0], [0, 1, 2, 2], [0] * 4), "sum to 2"),
        (lambda P, R: qldsl.from_sparse([[0, 1], [0, 0]], [1, 1], [0, 1], [0, 0]), "sum to 0"),
        (lambda P, R: qldsl.from_sparse(csr_array((1, 10**9)), [0], [0], [0]), "past the limit"),
    ],
)
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(qldsl.WorldError, match=cause):
        make(*problem(4, 2))
