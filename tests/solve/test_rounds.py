"""Solvers that can be watched, against the book and against plain matrices."""

import csv
import io
import json
import math
from itertools import pairwise

import numpy as np
import pytest

import qldsl
from tests.render.pictures import texts
from tests.support import HOUSE, LIGHT, ROOT, WORLDS, cli, gallery, hard, world

CORNERS = WORLDS / "corners.world"
STUBBORN = "grid 4x3; goal (3,0); slip 0.2; discount 1; policy stubborn {; left; }"


def test_figure_4_1():
    rounds = gallery("corners").solve(policy="random", iterations=[0, 1, 2, 3, 10, math.inf]).rounds
    top_rows = [[0, 0, 0, 0], [0, -1, -1, -1], [0, -1.7, -2, -2], [0, -2.4, -2.9, -3], [0, -6.1, -8.4, -9]]
    assert np.array([each.V[:4] for each in rounds]) == pytest.approx(
        np.array([*top_rows, [0, -14, -20, -22]]), abs=0.051
    )
    assert [len(each.policy["(3,0)"]) for each in rounds] == [4, 4, 4, 2, 2, 2]
    assert [gallery("corners").evaluate(each.policy).verdict.optimal for each in rounds] == [False] * 3 + [True] * 3


def test_figure_4_2():
    rental = gallery("car-rental")
    rounds = rental.solve(method="policy-iteration", policy="idle").rounds
    assert [np.count_nonzero(a.actions != b.actions) for a, b in pairwise(rounds)] == [318, 272, 79, 8]
    for before, after in pairwise(rounds):
        assert (after.actions == np.nanargmax(before.Q, axis=1)).all()
    assert rounds[0].value("a=0, b=0") == pytest.approx(407.179, abs=1e-3)
    assert pytest.approx(rental.solve().V) == rounds[-1].V
    assert [each.note.endswith("it is optimal") for each in rounds] == [False] * 4 + [True]


@pytest.mark.parametrize("name", ["four-by-three", "house", "gambler", "exits"])
def test_sweeps_are_those_of_plain_matrices(name):
    w = gallery(name)
    P, R, state, _ = w.to_sparse()
    mean, best = np.zeros((2, len(w.states)))
    for evaluated, iterated in zip(*(w.solve(policy=p, iterations=range(6)).rounds for p in ("random", None))):
        assert pytest.approx(mean) == evaluated.V
        assert pytest.approx(best) == iterated.V
        mean = np.bincount(state, R + w.discount * (P @ mean)) / np.bincount(state)
        best = np.maximum.reduceat(R + w.discount * (P @ best), np.flatnonzero(np.diff(state, prepend=-1)))


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_both_methods_end_at_the_optimum_in_every_format(path):
    w = qldsl.load(path)
    by_values, by_policies = w.solve(method="value-iteration"), w.solve(method="policy-iteration")
    assert "these are the optimum's values" in by_values.note
    assert "it is optimal" in by_policies.note
    assert pytest.approx(w.solve().V, nan_ok=True) == by_policies.V
    for before, after in pairwise(by_policies.rounds):
        assert not (before.V - 1e-9 * (1 + abs(before.V)) > after.V).any()
    for format in ("text", "svg", "html"):
        assert "Round 0" in by_policies.render(format)
    last = json.loads(by_values.render("json"))
    assert last["rounds"][-1]["values"] == last["values"]
    rows = list(csv.DictReader(io.StringIO(by_values.render("csv"))))
    assert len(rows) == len(by_values.rounds) * len(last["values"])


@pytest.mark.parametrize("name", ["patient", "huge-trap", "tiny-chance-tie", "timid-gambler"])
def test_policy_iteration_stops_short_of_no_small_gain(name):
    w = hard(name)
    assert w.evaluate(w.solve(method="policy-iteration")).verdict.optimal


@pytest.mark.parametrize("slip", ["slip 0.2; ", ""])
def test_a_starting_policy_that_never_ends(slip):
    w = world(STUBBORN.replace("slip 0.2; ", slip))
    first, second, *_ = (watched := w.solve(method="policy-iteration", policy="stubborn")).rounds
    assert first.value("(0,0)") is None
    assert "from 11 states it may never finish" in first.note
    assert pytest.approx(w.evaluate(second).V) == second.V
    assert pytest.approx(w.solve().V) == watched.V
    swept = w.solve(policy="stubborn", iterations="5,inf").rounds
    assert [each.value("(0,0)") for each in swept] == [pytest.approx(-5), None]


def test_an_optimal_start_is_kept_whatever_it_ties_with():
    corners = gallery("corners")
    start = {state: best[-1:] for state, best in corners.solve().policy.items()}
    assert dict(corners.solve(method="policy-iteration", policy=start).policy) == start
    improved = corners.solve(method="policy-iteration", policy=start | {"(1,0)": ["right"]}).policy
    assert (improved["(1,0)"], improved["(0,3)"]) == (["left"], start["(0,3)"])


def test_value_iteration_says_when_it_does_not_get_there():
    slow = world("rooms a; action wait at a -> a reward 1; discount 0.99999").solve(method="value-iteration")
    assert [each.number for each in slow.rounds][:7] == [0, 1, 2, 3, 5, 10, 20]
    assert (slow.number, "stopped here" in slow.note) == (10_000, True)
    free = world("rooms a, b; action wait at a -> a reward 0; door a -> b reward -5; goal b reward 0; discount 1")
    assert "settled here, up to 5 from" in free.solve(method="value-iteration").note


def test_rounds_past_the_last_repeat_it():
    third, late = gallery("house").solve(iterations=[10**12, 3]).rounds
    assert (third.note, late.note, late.number) == ("largest change 64", "largest change 0", 10**12)
    assert (third.V == late.V).all()


def test_a_policy_that_leaves_a_state_out_is_filled_in_and_says_so():
    partial = gallery("house").solve(policy={"0": "4", "1": None, "2": "3", "3": "1", "4": "5"}, iterations=1)
    assert partial.value("1") == 50
    assert "each action evenly where it gives none" in str(partial)


def test_a_strip_in_each_format(tmp_path):
    def strip(*more):
        return cli("solve", CORNERS, "--policy", "random", "--iterations", "2,0,inf", *more).stdout

    assert "0      0  -1.75     -2     -2    0    G    ←    ← ↓↑→←" in strip()
    assert '\n2,"(1,0)",-1.75,left\n' in strip("--format", "csv")
    assert '\ninf,"(1,0)",-15,' in strip("--format", "csv", "--show", "q")
    assert [each["round"] for each in json.loads(strip("--format", "json"))["rounds"]] == [0, 2, None]
    drawn = texts(strip("--format", "svg"))
    assert [text for text in drawn if text.startswith("Round")] == ["Round 0", "Round 2", "Round ∞"]
    assert "value: -22" in drawn
    strip("-o", tmp_path / "strip.json")
    assert gallery("corners").evaluate(tmp_path / "strip.json").verdict.optimal


def test_the_strip_in_the_docs_is_current():
    strip = gallery("corners").solve(policy="random", iterations="0..3,10,inf").render("svg")
    assert (ROOT / "docs" / "images" / "rounds.svg").read_text("utf-8") == strip


def test_names_stay_text():
    watched = world('rooms "=<b>", out; door "=<b>" -> out; door "=<b>" -> "=<b>"; goal out').solve(
        method="policy-iteration"
    )
    assert "<b>" not in watched.render("html") + watched.render("svg")
    assert ",=" not in watched.render("csv").replace('"', "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--iterations 0,1 --format dot", "holds one round"),
        ("--method policy-iteration --format h", "holds one round"),
        ("--method value-iteration --policy random", "takes no policy"),
        ("--method policy-iteraton", "did you mean `policy-iteration`"),
        ("--method sarsa", "`run` has the learners"),
        ("--iterations 1,-1", "not `-1`"),
        ("--iterations 1.5", "whole number"),
        ("--iterations 0..999999999999", "from 1 to 100 rounds"),
        ("--policy random --iterations 2 --show verdict", "no verdict"),
    ],
)
def test_what_is_refused(options, message):
    assert message in cli("solve", HOUSE, *options.split(), status=2).stderr


def test_one_round_can_be_dot():
    assert "digraph" in cli("solve", HOUSE, "--method", "policy-iteration", "--iterations", 1, "--format", "dot").stdout
