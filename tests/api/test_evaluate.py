import json
from pathlib import Path

import numpy as np
import pytest

import qldsl
from tests.support import HOUSE, WORLDS, cli, gallery

RIGHT = {"0": "4", "1": "5", "2": "3", "3": ["1", "4"], "4": "5"}
TABLE = """\
state,0,1,2,3,4,5
0,0,0,0,0,80,0
1,0,0,0,64,0,100
2,0,0,0,64,0,0
3,0,80,51.2,0,80,0
4,64,0,0,64,0,100
5,0,0,0,0,0,0
"""


def grade(path, world=HOUSE, status=0):
    result = cli("solve", world, "--policy", path, "--format", "json", status=status)
    return result.stderr if status else json.loads(result.stdout)["verdict"]


def test_every_shape_of_a_right_policy():
    house = gallery("house")
    exact = house.solve()
    shapes = [RIGHT, {0: 4, 1: 5, 2: 3, 3: 1, 4: 5}, exact, exact.policy, exact.Q, np.nan_to_num(exact.Q).tolist()]
    for policy in [*shapes, [4, 5, 3, 1, 5, 5], RIGHT.get, json.loads(exact.render("json"))["q"]]:
        graded = house.evaluate(policy)
        assert graded.verdict.optimal
        assert pytest.approx(exact.V) == graded.V


def test_a_wrong_policy_gets_its_own_values():
    graded = gallery("house").evaluate(RIGHT | {"4": "3", "3": "1"})
    assert graded.verdict.wrong == ["4"]
    assert graded.value("0") == pytest.approx(100 * 0.8**3)


def test_a_missing_doors_zero_is_ignored():
    w = qldsl.loads("rooms a, b, out\ndoor a <-> b <-> out\ngoal out")
    assert w.evaluate(np.nan_to_num(w.solve().Q)).verdict.optimal


@pytest.mark.parametrize("name", ["house", "taxi", "thin-walls", "tolls", "robot", "maximization-bias", "exits"])
@pytest.mark.parametrize(
    ("suffix", "show"), [("json", []), ("json", ["--show", "q"]), ("csv", []), ("csv", ["--show", "policy"])]
)
def test_a_saved_result_is_graded(tmp_path, name, suffix, show):
    cli("solve", WORLDS / f"{name}.world", "-o", tmp_path / f"saved.{suffix}", *show)
    assert grade(tmp_path / f"saved.{suffix}", WORLDS / f"{name}.world")["optimal"]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        "My answer\n\n" + TABLE.replace("\n", ",,\n") + ",,,\n",
        "\n".join(line.partition(",")[2] for line in TABLE.splitlines()[1:]),
        "\n".join(line.partition(",")[2] for line in TABLE.splitlines()),
        "\n".join(TABLE.splitlines()[1:]),
        TABLE.removeprefix("state"),
        TABLE.removeprefix("state,"),
        "Name:,Ada\nCourse:,RL\n" + TABLE.replace("\n3,", "\n3.0,") + "checked twice\n",
    ],
    ids=[
        "clean",
        "windows",
        "semicolons",
        "tabs",
        "title",
        "bare",
        "header only",
        "labels only",
        "pandas",
        "R",
        "notes",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    (tmp_path / "answer.csv").write_bytes(text.encode())
    verdict = grade(tmp_path / "answer.csv")
    assert (verdict["optimal"], verdict["q_error"]) == (True, pytest.approx(0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("\n2,", "\nattic,"), "states differ from the world's: it lacks 2; the world has no attic"),
        (TABLE.replace(",4,5\n", ",4,out\n"), "actions differ from the world's: it lacks 5; the world has no out"),
        (TABLE.replace("51.2", "high"), "line 5: `high` is not a number"),
        (TABLE.replace("51.2,", ""), "line 5: this row has 6 cells"),
        ("1,2\n3,4\n", "2 × 2, and the world needs numbers for 6 states"),
        ('{"0": "5", "1": "5", "2": "3", "3": "1", "4": "5"}', "0 has no action `5`, only 4"),
        ('{"format": 2}', "needs a newer qldsl"),
        ('{"format": 1', "not valid JSON"),
        ("", "empty"),
    ],
)
def test_a_table_of_the_wrong_shape_says_what_differs(tmp_path, text, message):
    (tmp_path / "answer.csv").write_text(text)
    assert message in grade(tmp_path / "answer.csv", status=2)


def test_a_result_stored_in_format_1_still_opens():
    assert grade(Path(__file__).parent / "stored" / "house-format-1.json")["optimal"]
