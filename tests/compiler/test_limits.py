"""What is too deep or too large is refused before it is made, and all work counts against a budget."""

import tracemalloc

import pytest

import qldsl
from qldsl.support.budget import OverBudget, budget
from tests.support import world

BASE = "var n = 0..9; goal when n = 9; action up -> here sets n = n + 1; discount 0.9"
PAYS = f"{BASE}; action go -> here reward "
NAMES = [f"d{index}" for index in range(30)]
FLIPS = "".join(f"let {name} = flip(0.5); " for name in NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "var n = 0..1e15",
        "var n = 0..999999; var m = 0..999999",
        "param n = 1e12; rooms 0..n",
        "horizon 1e12",
        "grid 300 x 300; horizon 999",
        f"{BASE}; action b(k in 0..1e12) -> here",
        f"{BASE}; action b(k in 0..999, j in 0..4999) -> here",
        f"{BASE}; action b({', '.join(f'k{index} in 0..1' for index in range(40))}) -> here",
        "var n = 0..9999; action b(k in 0..9000) -> here sets n = random(0..9)",
        "var n = 0..9999; action b(k in 0..n, j in 0..k) -> here",
        "var n = 0..19999; action b -> here sets n = random(0..19999)",
        "var n = 0..299; var m = 0..299; each step sets n = random(0..299), m = random(0..299)",
        "var n = 0..11999; action b -> here sets n = random(0..11999)",
        "grid 300 x 300; var n = 0..19; each step sets n = random(0..19)",
        "rooms 0..29999; area all = 1..29999; action b -> 0; portal 0 -> all",
        "rooms 0..29999; door 1..29999 -> 0; portal 0 -> 1..29999",
        f"{BASE}; action b {{; {FLIPS}reward {' + '.join(NAMES)}; sets n = d0 ^ {' ^ '.join(NAMES)}; }}",
        PAYS + "random(1..1e15)",
        PAYS + "random(-1e308..1e308)",
        PAYS + "poisson(1e12)",
        PAYS + "binomial(1e9, 0.5)",
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_vast_world_is_refused_in_little_memory(text):
    tracemalloc.start()
    try:
        with pytest.raises(qldsl.WorldError, match="past the limit"):
            world(text)
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", ")"), ("abs(", ")"), ("1 + 0 * -(", ")"), ("0 + 0 * -abs(", ")"), ("1 ^ ", ""), ("1 ^ -", ""),
     ("1 ^ -(", ")%"), ("mean(", ")"), ("flip(0 * ", ")"), ("0 + 0 * mean(", ")"), ("-mean(0 + ", ")"),
     ("if n = 1 then ", " else 0"), ("if n = 1 then 1 else 1 + ", ""), ("if n = 1 then 1 else -", ""),
     ("if n = 1 then 1 else normal(0, 1) + ", ""), ("if not not ", " > 0 then 1 else 0"),
     ("if n = 1 or n = 2 and not (", ") > 0 then 1 else 0"), ("normal(0, 1) - (", ")")],
)  # fmt: skip
def test_no_depth_overflows_the_stack(opening, closing):
    def is_accepted(depth):
        try:
            return bool(world(PAYS + opening * depth + "n" + closing * depth))
        except qldsl.WorldError as error:
            [only] = error.diagnostics
            assert "deep" in only.message
            return False

    accepted = [is_accepted(depth) for depth in (20, 61, 76, 99, 153, 307, 600)]
    assert accepted == sorted(accepted, reverse=True)
    assert (accepted[0], accepted[-1]) == (True, False)


def test_the_deepest_brackets_may_each_hold_a_sum_a_product_and_a_sign():
    assert world("rooms a; discount " + "1 + 0 * -(" * 100 + "1" + ") - 0.5" * 100).discount == 0.5


@pytest.mark.parametrize(
    "text",
    [
        "var n = 0..999999",
        "horizon 500000",
        PAYS + "random(1..4e6)",
        PAYS + " + ".join(["flip(0.5)"] * 3000),
        "var n = 0..999; action b(k in 0..9999) -> here",
        "grid 300 x 300; goal (0, 0); reward " + " + ".join(["x"] * 2000) + " per step",
    ],
    ids=lambda text: text[-30:],
)
def test_a_large_world_exhausts_a_budget(text):
    with pytest.raises(OverBudget), budget(30_000_000):
        world(text)


def test_a_vast_nest_of_any_kind_is_refused_before_it_is_read():
    tracemalloc.start()
    try:
        with pytest.raises(qldsl.WorldError, match="nested too deeply"):
            world(PAYS + "-(" * 1_000_000 + "1" + ")" * 1_000_000)
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


def test_a_large_world_takes_little_more_memory_than_its_model():
    text = "var n = 0..1999; action b -> here sets n = random(0..1999)"
    world(text.replace("1999", "499"))  # whatever it imports is not counted
    tracemalloc.start()
    try:
        outcomes = world(text).model.n_outcomes
        assert tracemalloc.get_traced_memory()[1] < 70 * outcomes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("opening", "line", "closing"),
    [
        ("", "reward -n - {0} leaving {0}", ""),
        ("", "goal when n = {0} reward {0}", ""),
        ("policy p {\n", "go at {0}", "\n}"),
        ("policy p {\n", "go when n = {0}", "\n}"),
    ],
)
def test_lines_about_one_place_or_value_cost_in_proportion(opening, line, closing):
    count, by_place = 6000, "n = {0}" not in line
    declared = f"rooms 0..{count}\nvar n = 0..1" if by_place else f"var n = 0..{count}\nstart n = 0..{count}"
    lines = "\n".join(map(line.format, range(count)))
    with budget(count * 15_000):
        loaded = qldsl.loads(f"{declared}\naction go -> here\ndiscount 0.9\n{opening}{lines}{closing}")
    assert loaded.model.n_states > count


def chain(count):
    lines = (f"action go at a needs c = {index} -> here sets c = {index + 1}" for index in range(count))
    return "\n".join([f"rooms a\nvar c = 0..{count}\ngoal when c = {count}", *lines])


def test_lines_that_each_need_one_value_cost_in_proportion():
    """A budget counts work, so this needs no clock."""
    with budget(15_000 * 10_000):
        assert qldsl.loads(chain(15_000)).model.n_outcomes == 15_001
