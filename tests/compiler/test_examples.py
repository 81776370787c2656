"""Rules of the language that the random worlds do not reach."""

import pytest

import qldsl
from tests.support import world

STEP = "var n = 0..9; start n = 7; var done = no, yes; goal when done = yes; discount 1"


def outcomes(loaded, action="go"):
    """From the first start: each reward's chance."""
    model = loaded.model
    [pair] = [pair for pair in model.pairs(model.starts[0]) if model.pair_name(pair) == action]
    return sorted((model.reward[at], model.chance[at]) for at in model.outcomes(pair))


def paying(amount, more=""):
    return world(f"{STEP}; {more}; action go -> here sets done = yes reward {amount}")


@pytest.mark.parametrize(
    ("amount", "value"),
    [("-n ^ 2", -49), ("2 ^ 3 ^ (n - 5)", 512), ("2 ^ -(n - 6)", 0.5), ("-n mod 3", 2), ("n mod -3", -2),
     ("2 * n mod 4", 2), ("1 + n mod 4", 4), ("n-1", 6), ("n-n-1", -1), ("10-n", 3), ("n%", 0.07),
     ("min(9, n, 8)", 7), ("MAX(n, 8)", 8), ("floor(-n / 2)", -4), ("ceil(-n / 2)", -3), ("sqrt(n + 2)", 3),
     ("if n > 3 then 1 else 2 + 10", 1), ("if n < 3 then 1 else if n < 8 then 2 else 3", 2),
     ("if n = 7 or n = 1 and n = 2 then 1 else 0", 1), ("if not n = 1, n = 2 then 1 else 0", 0),
     ("if not -n > 0 then 1 else 0", 1), ("if n = 7 or 1 / (n - 7) > 0 then 1 else 0", 1),
     ("if -n < 0 then 1 else 0", 1), ("if n / 10 = 0.1 * 7 then 1 else 0", 1), ("mean(random(1..n) ^ 2)", 20),
     ("n-if n > 3 then 1 else 2", 6), ("n-IF not n > 3 then 1 else 2", 5), ("n-if (n > 3) then 1 else 2", 6),
     ("n-abs (-2)", 5), ("mean(poisson(n))", 7), ("mean(binomial(n, 0.5))", 3.5), ("1 - normal(n, 2)", -6)],
)  # fmt: skip
def test_an_expression(amount, value):
    assert outcomes(paying(amount)) == [pytest.approx((value, 1))]


def test_a_hyphenated_word_is_a_name_only_if_one_is_declared():
    assert outcomes(paying("n-m", "var m = 2..2")) == [(5, 1)]
    assert outcomes(paying("n-m", "var m = 2..2; var n-m = 40..40")) == [(40, 1)]


@pytest.mark.parametrize(
    "amount",
    ["what-if", "what-if mod 6", "if what-if > 1 then what-if else 0", "if 5 = what-if and n = 7 then 5 else 0",
     "if 5 = what-if then 5 else if n = 1 then 0 else 0"],
)  # fmt: skip
def test_a_name_may_end_in_if(amount):
    assert outcomes(paying(amount, "var what-if = 5..5")) == [(5, 1)]


@pytest.mark.parametrize("amount", ["-1 * n-if -n < 0 then 1 else 0", "if n > 1 then-1 else-2", "n mod-2"])
def test_the_hint_for_a_minus_that_reads_as_a_hyphen_mends_it(amount):
    with pytest.raises(qldsl.WorldError, match="minus") as error:
        paying(amount)
    [diagnostic] = error.value.diagnostics
    [fix], line = diagnostic.fixes, diagnostic.source_line
    assert outcomes(world(f"{STEP}; {line[: fix.column - 1]}{fix.text}{line[fix.end_column - 1 :]}"))


@pytest.mark.parametrize(("joint", "mean"), [(" + ", 105), (" - ", -98)])
def test_many_named_dice_are_summed_as_they_come(joint, mean):
    lets = "".join(f"let d{index} = random(1..6); " for index in range(30))
    amount = joint.join(f"d{index}" for index in range(30))
    found = outcomes(world(f"{STEP}; action go {{; {lets}reward {amount}; sets done = yes; }}"))
    assert (len(found), found[0][1]) == (151, pytest.approx(6.0**-30, rel=1e-9, abs=0))
    assert sum(reward * chance for reward, chance in found) == pytest.approx(mean)


def test_a_normal_reward_that_is_never_paid_leaves_no_noise():
    action = "action go -> here sets done = yes reward"
    assert world(f"{STEP}; {action} normal(0, 1); {action} 1").model.noise is None


@pytest.mark.parametrize(("more", "value"), [("", 21), ("param x = 5", 51), ("var y = 3..3", 23)])
def test_x_and_y_are_the_cell_unless_something_else_has_the_name(more, value):
    grid = "grid 2 x 2; origin bottom-left (1, 1); start (2, 1); goal (1, 1); discount 0"
    assert outcomes(world(f"{grid}; {more}; reward 10 * x + y per step"), "up") == [(value, 1)]


def test_a_room_has_no_x():
    with pytest.raises(qldsl.WorldError, match="a room has no `x`"):
        world("grid 1 x 1; rooms hall; door hall -> (0, 0); goal (0, 0); reward -x per step")


def test_a_value_of_the_variable_on_the_left_wins():
    loaded = world("var a = b, c; var b = c, b; action go needs a = b -> here sets a = c, b = a; goal when a = c")
    assert loaded.states == ["a=b, b=c", "a=c, b=b"]


def test_ranges_and_starting_values_may_be_arithmetic():
    loaded = world("param n = 2; rooms 0..n + 1; var v = -n..n * n; start v = n - 3; door 0..n -> 3; goal 3; start 1")
    assert loaded.starts == ["1 with v=-1"]
    assert len(loaded.states) == 4


def test_leading_zeros_make_names():
    with pytest.raises(qldsl.WorldError, match="`v` is no number"):
        world("var v = 00, 01; action go needs v > 0 -> here")


def test_a_family_rises_with_its_last_index_fastest():
    loaded = world("var n = 0..0; action push(a in -1..0, b in a..0) -> here; action no(k in 1..n) -> here")
    assert loaded.actions == ["push(-1,-1)", "push(-1,0)", "push(0,0)"]


def test_one_of_a_family_may_be_replaced():
    loaded = world(f"{STEP}; action b(k in 0..2) -> here reward -1 / k; action b(0) -> here sets done = yes reward 5")
    assert loaded.R[0].tolist() == [5, -1, -0.5]


def test_each_draw_is_independent_unless_it_is_named():
    assert outcomes(paying("flip(0.5) + flip(0.5)")) == [(0, 0.25), (1, 0.5), (2, 0.25)]
    named = world(f"{STEP}; action go {{; let coin = flip(0.5); reward coin; reward coin; sets done = yes; }}")
    assert outcomes(named) == [(0, 0.5), (2, 0.5)]


def test_many_dice_merge_as_they_are_rolled():
    dice = ["random(1..6)"] * 20
    assert len(outcomes(paying(" + ".join(dice)))) == 101
    assert outcomes(paying(f"max({', '.join(dice)})"))[-1] == pytest.approx((6, 1 - (5 / 6) ** 20))


def test_a_poisson_tail_joins_the_last_value():
    found = outcomes(paying("poisson(2)"))
    assert [reward for reward, _ in found] == list(range(19))
    assert sum(chance for _, chance in found) == pytest.approx(1, abs=1e-15)


def test_a_familys_name_in_a_policy_shares_its_chance():
    text = (
        f"{STEP}; action b(k in 1..3) -> here reward -1; action go -> here sets done = yes; policy p {{; b 0.6, go; }}"
    )
    assert world(text).compiled.policies["p"][:4] == pytest.approx([0.2, 0.2, 0.2, 0.4])


def test_an_action_is_offered_where_it_cannot_lead_to_a_removed_room():
    loaded = world(
        "rooms a, b, gone; obstacle gone; var n = 0..1; start n = 0, 1; goal b; action go -> gone chance n / 2 or b"
    )
    assert [loaded.model.pair_name(loaded.model.pairs(start)[0]) for start in loaded.model.starts] == ["go", "stay"]


def test_the_ends_that_exits_add_are_last_and_in_no_report():
    loaded = world("rooms a, b, c; door a <-> b <-> c; goal c reward 1 on exit; trap a reward -1 on exit")
    assert loaded.states == ["a", "b", "c", "end", "failure"]
    for kind in ("text", "json", "csv", "dot"):
        assert "failure" not in loaded.solve().render(kind)


@pytest.mark.parametrize(
    ("amount", "why"),
    [("1 / (n - 7)", "divides by zero"), ("1 mod (n - 7)", "divides by zero"), ("sqrt(-n)", "square root"),
     ("(-n) ^ 0.5", "no finite real number"), ("random(n..1)", "the lesser first"), ("flip(n)", "from 0 to 1"),
     ("binomial(n / 2, 0.5)", "whole number"), ("poisson(-n)", "from 0 up"), ("normal(0, -n)", "is negative"),
     ("normal(0, 1e200 * n)", "too large"), ("1e12 * n", "this reward is"),
     ("(n + 1e308 + 1e308) - (1e308 + 1e308)", "too large")],
)  # fmt: skip
def test_a_fault_names_a_state_and_an_action(amount, why):
    with pytest.raises(qldsl.WorldError, match=f"{why}.*when `go` is taken at `n=7, done=no`"):
        paying(amount)


@pytest.mark.parametrize("amount", ["1e999 - 1e999", "1e999 * n", "if 1e999 > n then 1 else 0"])
def test_a_number_must_be_finite(amount):
    with pytest.raises(qldsl.WorldError, match="too large to be finite"):
        paying(amount)


@pytest.mark.parametrize(
    "action",
    ["needs p > 0 -> here reward 1 / p", "-> here chance p reward 1 / p or here", "needs p > 0 -> here sets n = 1 / p"],
)
def test_a_parameters_fault_counts_only_where_it_can_happen(action):
    assert outcomes(paying("2", f"param p = 0; action other {action}; reward 0 per step")) == [(2, 1)]
    with pytest.raises(qldsl.WorldError, match="divides by zero, when `other` is taken at `n=7, done=no`"):
        paying("2", "param p = 0; action other " + action.replace("p > 0", "n > 0").replace("chance p", "chance 0.5"))


@pytest.mark.parametrize("condition", ["x > 9 or\n y = 0", "x + y < 9,  # both\n y = 0", "-x < 9 or\n y = 1"])
def test_an_if_may_break_its_line(condition):
    assert outcomes(world(f"grid 1 x 1; reward if {condition} then 3 else 4 per step"), "up") == [(3, 1)]
