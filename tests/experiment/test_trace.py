import csv
import io
import json

import numpy as np
import pytest

from tests.support import HOUSE, ONE_STEP, WORLDS, cli, gallery


def test_routes_print_their_arithmetic():
    printed = cli("trace", HOUSE, "--route", "1,5", "--route", "3,1").stdout
    assert printed.index("Q(1, 5) ← 100 + 0.8 × 0 = 100") < printed.index("Q(3, 1) ← 0 + 0.8 × 100 = 80")
    blended = cli("trace", HOUSE, "--route", "1,5", "--learner", "blend").stdout
    assert "Q(1, 5) ← 0.5 × 0 + 0.5 × (100 + 0.8 × 0) = 50" in blended


@pytest.mark.parametrize(("learner", "value"), [("replace", 100), ("blend", 50)])
def test_a_first_route_changes_only_its_last_entry(learner, value):
    q = np.nan_to_num(gallery("house").trace("0,4,3,1,5", learner=learner).result.Q)
    assert (q[1, 5], np.count_nonzero(q)) == (value, 1)


@pytest.mark.parametrize("method", ONE_STEP)
@pytest.mark.parametrize("route", ["up,right,down", "(0,3), UP, (1,2), down", [(0, 3), (0, 2), "right", "down"]])
def test_every_method_follows_a_route_on_a_grid(method, route):
    steps = [step for step in gallery("cliff").trace([route], method).steps if not step.planned]
    assert [(step.action, step.next_state, step.reward) for step in steps] == [
        ("up", "(0,2)", -1),
        ("right", "(1,2)", -1),
        ("down", "(0,3)", -100),
    ]


def test_sarsa_looks_ahead_along_the_route():
    steps = gallery("house").trace(["1,5", "3,1,3"], "sarsa").steps
    assert (steps[1].next_action, steps[1].new) == ("3", 0)


def test_a_named_place_forces_the_outcome():
    steps = gallery("recycling-robot").trace("high,low,low").steps
    assert [(step.action, step.next_state) for step in steps] == [("search", "low"), ("wait", "low")]


def test_csv_and_json_have_a_row_for_each_step():
    arguments = "trace", WORLDS / "dyna-maze.world", "--steps", 5, "--planning", 2, "--format"
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "csv").stdout)))
    steps = json.loads(cli(*arguments, "json").stdout)["steps"]
    assert [row["state"] for row in rows] == [step["state"] for step in steps]
    assert [step["planned"] for step in steps] == [False, True, True] * 5


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ("0,5", "no door from 0 to 5; 0 has 4"),
        ("1,5,4", "ends at 5"),
        ("1,attic", "`attic` is no place"),
        ("1", "needs a step"),
    ],
)
def test_a_wrong_route_is_explained(route, message):
    assert message in cli("trace", HOUSE, "--route", route, status=2).stderr
