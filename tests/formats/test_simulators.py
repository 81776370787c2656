from itertools import product

import numpy as np
import pytest

import qldsl
from tests.support import gallery


def bet(cash, stake):
    for chance, after in ((0.4, cash + stake), (0.6, cash - stake)):
        yield chance, after, after == 100, after in (0, 100)


def test_the_gambler_is_the_gallerys():
    w = qldsl.from_function([50, 1], lambda cash: range(1, min(cash, 100 - cash) + 1), bet, discount=1)
    found, known = w.solve(), gallery("gambler").solve()
    assert [found.value(cash) for cash in range(101)] == pytest.approx(
        [known.value(f"cash={cash}") for cash in range(101)]
    )
    assert (w.starts, sorted(w.ends), found.path(50).reaches_goal) == (["50", "1"], ["0", "100"], False)


def test_tuples_are_states_and_a_dictionary_weights_the_starts():
    def step(state, move):
        after = tuple(min(part + change, 2) for part, change in zip(state, move))
        return [(1, after, -1, after == (2, 2))]

    w = qldsl.from_function({(0, 0): 3, (1, 2): 1, (9, 9): 0}, [(0, 1), (1, 0)], step)
    assert sorted(w.states) == sorted(map(str, product(range(3), repeat=2)))
    assert (w.solve().value((0, 0)), w.model.start_chances.tolist()) == (-4, [0.75, 0.25])
    assert qldsl.from_function((0, 0), [(1, 1)], step).starts == ["(0, 0)"]


def test_a_last_step_into_an_ordinary_state_is_worth_nothing_more():
    w = qldsl.from_function(
        "a", ["quit", "wait"], lambda state, act: [(1, "a", 5 if act == "quit" else 1, act == "quit")], discount=0.5
    )
    np.testing.assert_allclose(w.solve().Q[0], [5, 3.5])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda n, _: [(1, n + 1, 0, False)], "more states than the limit of 500"),
        (lambda n, _: [(0.5, n, 0, False)], "sum to 0.5, not 1"),
        (lambda n, _: [(1, n, 0)], r"`step\(0, 'go'\)` gave `\(1, 0, 0\)`"),
        (lambda n, _: (1, n, 0, False), "gave `1`"),
        (lambda n, _: [(1, [n], 0, False)], "hashable"),
        (lambda n, _: [], "gave no outcome"),
        (lambda n, _: [(1, n, float("nan"), False)], "pays nan"),
        (lambda n, _: [(1, "0", 0, True)], "two states would be named `0`"),
    ],
)
def test_a_wrong_simulator_is_explained(step, message):
    with pytest.raises(qldsl.WorldError, match=message):
        qldsl.from_function(0, ["go"], step, most_states=500)
