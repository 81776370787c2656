"""Nothing that is printed is false."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import qldsl
from tests.support import HOUSE, WORLDS, cli, gallery, hard, world

FORK = "rooms a, x, y; door a -> x reward 10; door a -> y reward 2; goal x, y"
RACING = (
    "rooms cool, warm, hot; start cool; trap hot reward 0; discount 1; action slow at cool -> cool reward 1; "
    "action slow at warm -> cool reward 1 or warm reward 1; action fast at cool -> cool reward 2 or warm reward 2; "
    "action fast at warm -> hot reward -10"
)


def test_the_likeliest_route_may_be_a_loop():
    solved = hard("never-exit", params={"living": 2}).solve()
    path = solved.path()
    assert (path.states[:2], path.reaches_goal, bool(path.loop)) == (["(0,3)", "(0,2)"], False, True)
    assert "loops most likely" in str(solved)


@pytest.mark.parametrize(
    ("outcomes", "last", "words"),
    [
        ("g chance 0.1 or t", "t", "likeliest route;"),
        ("g chance 0.1 or stuck", "stuck", "likeliest route;"),
        ("g chance 0.4 or t chance 0.3 or stuck", "g", "likeliest route;"),
        ("g chance 0.3 or g2 chance 0.3 or t", "g", "likeliest route to a goal;"),
        ("g chance 1e-6 or a", "a", "likeliest route;"),
    ],
)
def test_the_likeliest_route_is_what_it_is_called(outcomes, last, words):
    w = world(f"rooms a, g, g2, t, stuck; start a; goal g, g2 reward 1; trap t; action go at a -> {outcomes}")
    assert w.solve().path().states[-1] == last
    assert words in str(w.solve())


def test_a_mixed_policy_is_shown_as_one():
    random = gallery("jumps").evaluate("random")
    assert "loops for ever" not in str(random)
    assert "picked by chance" in str(random)
    assert "taken by chance" in random.render("svg")
    assert "best action" not in random.render("svg")
    assert "style=bold" not in re.sub(r"(?m)^\ts[13] .*", "", random.render("dot"))  # A and B have one action
    assert "a       x 50%, y 50%" in str(world(FORK).evaluate("random"))


@pytest.mark.parametrize(
    "policy",
    [
        [[np.nan, 0.75, 0.25], [0, 0, 0], [0, 0, 0]],
        [[-1, 0.75, 0.25], [0, 1, 0], [0, 0, 1]],
        {"a": {"x": 0.75, "y": 0.25}},
        pd.DataFrame({"y": [0.25], "a": [0], "x": [0.75]}, index=["a"]),
    ],
)
def test_rows_of_chances_are_evaluated_as_chances(policy):
    graded = world(FORK).evaluate(policy)
    assert (graded.value("a"), graded.verdict.optimal, graded.verdict.q_error) == (8, False, None)
    assert "read as chances" in str(graded).split("\n")[1]


def test_rounded_chances_are_chances_and_a_missing_action_has_none():
    w = world("rooms a, x, y, z; door a -> x reward 3; door a -> y, z reward 0; goal x, y, z")
    assert w.evaluate({"a": dict.fromkeys("xyz", 0.33)}).value("a") == pytest.approx(1)
    assert w.evaluate({"a": {"x": 0.5, "y": 0.3, "z": 0.1}}).value("a") == 3
    with pytest.raises(qldsl.UsageError, match="a has no action `a`"):
        w.evaluate(np.full((4, 4), 0.25))


@pytest.mark.parametrize("options", [("json", None), ("csv", "policy")])
def test_saved_chances_read_back(options, tmp_path):
    w = world(FORK)
    (tmp_path / "saved").write_text(w.evaluate({"a": {"x": 0.75, "y": 0.25}}).render(*options))
    assert w.evaluate(tmp_path / "saved").value("a") == 8


def test_no_word_on_a_q_that_was_not_given():
    graded = world(FORK).evaluate({"a": "x"})
    assert str(graded).endswith("Verdict: optimal")
    assert json.loads(graded.render("json"))["verdict"]["q_error"] is None


def test_q_is_exact_only_on_its_own_scale_and_where_it_was_learned():
    tiny = world("rooms a, x, y; door a -> x reward 2e-12; door a -> y reward 1e-12; goal x, y")
    assert "Q is within 1e-12 of exact" in str(tiny.evaluate({"a": {"x": 3e-12, "y": 1e-12}}))
    assert "Q is exact where it was updated" in str(world(FORK).learn(episodes=1))


def test_two_policies_are_refused():
    assert "one policy at a time" in cli("solve", HOUSE, "--policy", "random", "--policy", "b.csv", status=2).stderr
    assert "twice" in cli("compare", HOUSE, "--vary", "rate=1", "--vary", "rate=0.5", status=2).stderr


def test_pandas_is_read_by_its_labels():
    house = gallery("house")
    exact = house.solve()
    frame = pd.DataFrame(exact.Q, house.states, house.actions).iloc[::-1, [3, 1, 5, 0, 2, 4]]
    assert house.evaluate(frame).verdict[:5] == (True, 0, [], [], 0)
    series = pd.Series({4: 5, 3: 1, 2: 3, 1: 5, 0: 4})
    assert house.evaluate(series).verdict.optimal
    assert house.evaluate(series.rename_axis("state").reset_index(name="action")).verdict.optimal
    grid = gallery("four-by-three")
    assert grid.evaluate(pd.DataFrame(grid.solve().Q)).verdict.optimal


def test_a_varied_reward_does_not_vary_the_discount():
    grid = gallery("four-by-three")
    comparison = qldsl.compare(grid, 2, {"step": [-0.04, 0]}, episodes=50)
    alone = qldsl.compare(gallery("four-by-three", params={"step": 0}, discount=1), 2, episodes=50)
    assert comparison.cells[1].loss == alone.cells[0].loss
    assert "discount 1; the plain reward varies" in str(comparison)
    assert "the discount varies" in str(qldsl.compare(grid, 2, {"discount": [0.5, 1]}, episodes=5))


def test_the_footnote_cites_a_figure_of_its_table():
    printed = str(qldsl.compare(gallery("four-by-three"), 12, episodes=300))
    cited = re.search(r'"(in \d+)" means', printed)[1]
    assert re.search(rf"\] {cited}\b", printed)


def test_a_place_after_an_action_forces_its_outcome():
    w = world(RACING, discount=0.9)
    for landing in ("cool", "warm"):
        for seed in range(4):
            [step] = w.trace(f"cool,fast,{landing}", seed=seed).steps
            assert (step.action, step.next_state) == ("fast", landing)
    assert len(w.trace("cool,fast,warm,fast,hot").steps) == 2
    with pytest.raises(qldsl.UsageError, match="`slow` at cool cannot lead to warm, only to cool"):
        w.trace("cool,slow,warm")


def test_rounds_of_value_iteration_are_always_finite():
    text = RACING.replace("; ", "\n")
    printed = cli("solve", "-", "--iterations", 2, "--format", "json", stdin=text).stdout
    assert json.loads(printed)["values"] == {"cool": 3.5, "warm": 2.5, "hot": 0}
    assert "success" not in printed
    assert "<svg" in cli("solve", "-", "--iterations", 2, "--format", "html", stdin=text).stdout
    assert "gains without end" in cli("solve", "-", stdin=text, status=1).stderr


def test_the_policy_of_a_round_is_greedy_for_its_values():
    corners = gallery("corners")
    assert corners.solve(iterations=1).policy["(1,0)"] == ["left"]
    assert "success" not in str(gallery("four-by-three").solve(iterations=2))


def test_a_door_that_is_open_to_all_who_come_is_a_way_out():
    lines = "rooms a, b, c, g; start a; goal g; item key at b; door b -> c; door c -> g needs key; door a -> b"
    assert world(lines).warnings == []
    assert ["no way leads out of `c`" in each.message for each in world(f"{lines}, c").warnings] == [True]


def test_an_action_does_not_get_a_letter_of_the_map():
    w = world("map {; S a b; }; goal a reward 1; trap b; action leap at S -> a reward 1")
    assert "(c leap)" in str(w.solve())


def test_an_unfinished_episode_is_kept():
    history = world("grid 3 x 1; reward 2 per step").learn(steps=1000, limit=10**9).history
    assert (history.reward.tolist(), history.steps.tolist(), len(history.first_action)) == ([2000], [1000], 1)
    assert gallery("cliff").learn(steps=1000).history.steps.sum() == 1000


def test_a_loose_tolerance_is_named():
    assert "each value to 0.001 of its own size" in cli("solve", WORLDS / "house.world", "--tolerance", 1e-3).stdout
