"""R matrices, from CSV and from Python."""

import numpy as np
import pytest
from scipy.sparse import coo_array

import qldsl
from tests.formats.samples import LABELLED, MATRIX, load, refusal, save
from tests.support import cli

R = np.array([[np.nan, 0, np.nan], [0, np.nan, 100], [np.nan, 0.5, 100]])
NAMED, FROM_0, FROM_1 = ["hall", "den", "yard"], ["0", "1", "2"], ["1", "2", "3"]
NUMBERED = "1,-1,0,-1\n2,0,-1,100\n3,-1,0.5,100\n"


@pytest.mark.parametrize(
    ("text", "rooms"),
    [
        (MATRIX, FROM_0),
        (LABELLED, NAMED),
        (LABELLED.removeprefix("room"), NAMED),
        (LABELLED.removeprefix("room,"), NAMED),
        (LABELLED.split("\n", 1)[1], NAMED),
        ("hall,den,yard\n" + MATRIX, NAMED),
        ("0,1,2\n" + MATRIX, FROM_0),
        (NUMBERED, FROM_1),
        (",1,2,3\n" + NUMBERED, FROM_1),
        (",1,2,3\n" + NUMBERED.replace("-1", ""), FROM_1),
        ("State,1.0,2.0,3E+00\n" + NUMBERED + "Total,-2,0,199\n", FROM_1),
        (",V1,V2,V3\n" + NUMBERED, FROM_1),
        ("Reward,Action,,\nState,1,2,3\n" + NUMBERED, FROM_1),
        (",yard,hall,den\nhall,-1,-1,0\nden,100,0,-1\nyard,100,-1,0.5\n", NAMED),
    ],
)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace("-1", ""),
        lambda text: "\ufeffsep=;\r\n" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t").replace("\n", "\r").replace("-", "−"),
        lambda text: "Rewards of 2024,,,\n,,,\n" + text.replace("\n", "\n\n") + ",,,\nSource: my notes\n",
        lambda text: "".join(f",{line},\n" for line in text.replace(",", ", ").splitlines()),
        lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    ],
)
def test_every_layout_reads_alike(tmp_path, text, rooms, change):
    world = load(tmp_path, "r.csv", change(text))
    assert world.states == rooms and np.array_equal(world.R, R, equal_nan=True)
    assert pytest.approx([900, 1000, 1000]) == world.solve().V
    assert world.model.goals.tolist() == [False, False, True] and not world.model.ends.any()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",0,\n,,100\n,,\n", [[np.nan, 0, np.nan], [np.nan, np.nan, 100], [np.nan, np.nan, 0]]),
        (",2,5\n2,,\n5,,\n", [[np.nan, 2, 5], [2, np.nan, np.nan], [5, np.nan, np.nan]]),
        (",a,b\na,,7\nb,,\n", [[np.nan, 7], [np.nan, 0]]),
        ("-1,,0\n(1),,9\n", [[np.nan, 0], [np.nan, 9]]),
        ("[[-1, 0],\n [0, 100]]\n", [[np.nan, 0], [0, 100]]),
        ("| | a | b |\n|---|---|---|\n| a | -1 | 0 |\n| b | 0 | 100 |\n", [[np.nan, 0], [0, 100]]),
        (" -1    0\n  0  1e2\n", [[np.nan, 0], [0, 100]]),
        ("-1;0,5\n0;1.000\n", [[np.nan, 0.5], [0, 1000]]),
        ('-1,0.5\n0,"1,000"\n', [[np.nan, 0.5], [0, 1000]]),
    ],
)
def test_empty_cells_and_spellings(tmp_path, text, expected):
    assert np.array_equal(load(tmp_path, "r.csv", text, kind="matrix").R, expected, equal_nan=True)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (MATRIX[:-11], 2, "2 rows and 3 columns"),
        (MATRIX[:-5], 3, "has 2 rewards"),
        (MATRIX.replace("0,-1,100", "0,-1,100,7"), 2, "has 4 rewards"),
        (LABELLED[:-16], 3, "2 rows and 3 columns"),
        (",1,2,3\n" + NUMBERED[:-13], 3, "2 rows and 3 columns"),
        (LABELLED.replace("den,0", "dem,0"), 3, "no column is labelled `dem`"),
        (LABELLED.replace("den,0", "hall,0"), 3, "two rooms"),
        (MATRIX.replace("0.5", "o.5"), 3, "`o.5` is not a number"),
        (MATRIX.replace("0.5", "1e13"), 3, "within"),
        ("-1;0\n0;1,000\n", 2, "thousands"),
        pytest.param("1," * 10_000 + "\n1" * 6_000, 1, "past the limit", id="huge"),
        ("", 1, "no row of rewards"),
    ],
)
def test_refusals_give_the_place_and_the_cause(tmp_path, text, line, cause):
    diagnostic = refusal(tmp_path, "r.csv", text, kind="matrix")
    assert cause in diagnostic.message and diagnostic.line == line


@pytest.mark.parametrize("text", ["-1,5\n,9\n", "-1,5\n-3,9\n"])
def test_a_doubtful_minus_one_needs_the_option(tmp_path, text):
    path = save(tmp_path, "r.csv", text)
    assert "--missing empty" in cli("solve", path, "--as", "matrix", status=1).stderr
    assert "reward -1" in cli("import", path, "--missing", "empty").stdout
    assert "reward -1" not in cli("import", path, "--missing", "-1").stdout
    assert qldsl.load(path, missing="empty").R[0, 0] == -1 and not qldsl.load(path, missing=-1).allowed[0, 0]


@pytest.mark.parametrize(
    "text", [",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,1000\n", ",a,b,c\na,0,2,3\nb,2,0,9\nc,0,4,0\n"]
)
def test_a_doubtful_zero_needs_the_option(tmp_path, text):
    hint = refusal(tmp_path, "r.csv", text).hint
    assert "--missing 0" in hint and "--missing empty" in hint
    assert load(tmp_path, "r.csv", text, missing="empty").allowed.all()
    assert not load(tmp_path, "r.csv", text, missing=0).allowed[0, 0]
    with pytest.raises(qldsl.WorldError, match="missing="):
        qldsl.from_matrix([[0, 5], [0, 0]])


@pytest.mark.parametrize(
    ("own", "goal"), [((0, -1, -1), 2), ((1, -1, -1), 2), ((0, 0, 0), 2), ((100, -1, -1), 0), ((-1, -1, 0), 2)]
)
def test_a_room_that_pays_to_enter_beats_a_mere_door_to_itself(own, goal):
    world = qldsl.from_matrix([[own[0], 0, -1], [0, own[1], 100], [-1, 0, own[2]]])
    assert np.flatnonzero(world.model.goals).tolist() == [goal]


def test_another_goal_changes_no_reward():
    world = qldsl.from_matrix(R, goal=0, start=1)
    assert np.array_equal(world.R, R, equal_nan=True) and not world.model.ends.any()
    assert world.model.goals.tolist() == [True, False, False] and world.model.starts.tolist() == [1]


def test_matrices_from_python():
    stored = np.nonzero(~np.isnan(R))
    for world in (
        qldsl.from_matrix(np.nan_to_num(R, nan=-1).tolist()),
        qldsl.from_matrix(np.nan_to_num(R, nan=-99), missing=-99),
        qldsl.from_matrix(np.where(np.isnan(R), None, R).tolist()),
        qldsl.from_matrix(coo_array((R[stored], stored))),
    ):
        assert np.array_equal(world.R, R, equal_nan=True)
    assert qldsl.from_matrix(R, names=NAMED, discount=0.5).solve().value("hall") == pytest.approx(100)
    assert qldsl.from_matrix([[-1, 5], [None, 9]], missing=None).R[0, 0] == -1
    for wrong, cause in (([[0, 1], [0]], r"R\[1\] has 1"), ([[0, 1]], "not square"), ([["x"]], "must be a number")):
        with pytest.raises(qldsl.WorldError, match=cause):
            qldsl.from_matrix(wrong)
    with pytest.raises(qldsl.UsageError, match="no such state"):
        qldsl.from_matrix(R, goal=7)
