"""Each state is right on its own scale, however large the world's other numbers are."""

from fractions import Fraction

import numpy as np
import pytest

import qldsl
from tests.support import gambler, hard, world


def test_a_huge_trap_does_not_make_small_costs_tie():
    solved = hard("huge-trap").solve()
    assert (solved.policy["home"], solved.path().states) == (["lane"], ["home", "lane", "work"])


def test_a_huge_trap_does_not_blur_a_large_slippery_map():
    plain = "grid 40 x 40; slip 0.2; start (0,0); goal (39,39); discount 0.99; rooms pit; trap pit reward -1e12"
    tempted = world(f"{plain}; door (5,5) -> pit").solve()
    np.testing.assert_allclose(tempted.V, world(plain).solve().V, rtol=1e-12)
    assert dict(tempted.policy) == dict(world(plain).solve().policy)


def test_the_optimum_of_a_large_lake_succeeds_as_often_as_it_can():
    assert hard("lake32").solve().path().success == pytest.approx(0.7015, abs=5e-5)


def test_tiny_values_have_all_their_digits():
    w = world("grid 2000 x 1; slip 0.5 stuck; goal (1999,0) reward 1; discount 0.9")
    step = Fraction(45, 55)
    expected = [float(step ** (1999 - x) / Fraction(9, 10)) for x in (0, 1000, 1800)]
    assert w.solve().V[[0, 1000, 1800]] == pytest.approx(expected, rel=1e-11, abs=0)


def test_a_step_into_a_trap_is_no_best_action():
    assert hard("corridor").solve().policy["(1,0)"] == ["right"]


@pytest.mark.parametrize(("discount", "value"), [(0.999999, 1e6), (0.999999999, 1e9)])
def test_a_small_difference_adds_up(discount, value):
    solved = hard("patient", discount=discount).solve()
    assert (solved.policy["a"], solved.value("a")) == (["rich"], pytest.approx(value, rel=1e-12))


def test_a_difference_as_small_as_rounding_is_no_tie_if_it_adds_up():
    w = world(
        "rooms a, b; action poor at a -> b reward 0.999999; action rich at a -> b reward 1; door b -> a reward 1; "
        "discount 0.999999999999"
    )
    assert w.solve().policy["a"] == ["rich"]


def test_the_favoured_gambler_is_timid():
    policy = hard("timid-gambler").solve().policy
    assert [policy[str(cash)] for cash in range(1, 14)] == [["1"]] * 13


def test_real_ties_remain():
    policy = gambler().solve().policy
    assert (sorted(policy["64"]), sorted(policy["51"]), policy["50"]) == (["11", "14", "36"], ["1", "49"], ["50"])


def test_real_ties_remain_on_a_large_map():
    policy = world("grid 150 x 150; slip 0.2; goal (149,149); discount 0.999").solve().policy
    assert all({"right", "down"} <= set(policy[n, n]) for n in range(149))


@pytest.mark.parametrize("chance", ["1e-9", "1e-18"])
def test_the_policy_earns_the_value(chance):
    w = qldsl.loads(hard("tiny-chance-tie").source.text.replace("1e-9", chance))
    solved = w.solve()
    assert solved.value("s0") == w.evaluate(solved.actions).value("s0") == pytest.approx(2, rel=1e-12)


@pytest.mark.parametrize("beside", ["", "rooms c; door a -> c reward 1e9; door c -> a reward -2e9"])
def test_a_small_gain_is_found_beside_a_huge_reward(beside):
    with pytest.raises(qldsl.WorldError, match="the loop through a and b gains without end"):
        hard("small-gain", beside)


def test_rounding_is_no_gain():
    loop = "door a -> b reward 0.1; door b -> c reward 0.2; door c -> a reward -0.3"
    w = world(f"rooms a, b, c, g; {loop}; door c -> g; goal g; discount 1")
    assert w.solve().path("a").states == ["a", "b", "c", "g"]


@pytest.mark.parametrize("chance", [1e-9, 1e-30])
def test_a_rare_way_out(chance):
    w = qldsl.loads(hard("rare").source.text.replace("1e-9", str(chance)))
    assert w.solve().value("a") == pytest.approx(-2 / chance, rel=1e-12)


def test_a_claim_is_judged_on_the_scale_of_its_rewards():
    assert hard("rare").check() == []


def test_each_start_has_its_own_share_of_the_loss():
    w = world(
        "rooms rich, poor, x, y; door rich -> x reward 1e9; door poor -> x reward 2; door poor -> y reward 1; goal x, y"
    )
    verdict = w.evaluate({"rich": "x", "poor": "y"}).verdict
    assert (verdict.close, verdict.loss) == (False, pytest.approx(0.25))


def test_a_far_start_can_lose_too():
    w = world("grid 300 x 2; start (0,0); goal (299,0) reward 1")
    detour = dict(w.solve().policy) | {"(0,0)": "down", "(0,1)": "right"}
    assert w.evaluate(detour).verdict.loss == pytest.approx(1 - 0.9**2)
