"""Edges, transitions and logs, from files and from programs."""

import gc
import json
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import qldsl
from qldsl.support.budget import OverBudget, budget
from tests.formats.samples import TRANSITIONS, load, refusal, save, values, workbook
from tests.support import cli

EDGES = "1,2,4\n2,3,1\n1,3,9\n"
HEADER = "state,action,chance,next_state,reward\n"
ROWS = [("a", "go", 0.5, "a", -1), ("a", "go", 0.5, "b", -1), ("b", "go", 1, "home", 5), ("b", "jump", 1, "pit", -9)]
VALUES = {"a": 3, "b": 5, "home": 0, "pit": 0}
FRAME = pd.DataFrame(ROWS, columns=["State", "Action", "Probability", "Next state", "Reward"]).iloc[:, [0, 1, 4, 3, 2]]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("from,to,weight\n" + EDGES, None),
        ("Roads in 2024\n\nSource;Target;Distance (km)\n" + EDGES.replace(",", ";") + "from the atlas\n", None),
        ("to,cost,from\n2,4,1.0\n3,1,2\n3,9,1\n3,70,2\n", None),
        (",start,end,reward\n0,1,2,-4\n1,2,3,-1\n2,1,3,-9\n", None),
        (json.dumps([dict(zip(("from", "to", "weight"), row.split(","))) for row in EDGES.split()]), None),
        ("town,village,km\n" + EDGES, "edges"),
        ("from,to,km\n" + EDGES, "edges"),
        ("a,b,reward\n1,2,-4\n2,3,-1\n1,3,-9\n", "edges"),
        ("3 3\n" + EDGES.replace(",", " "), "edges"),
        ("# roads of 2024\n" + EDGES.replace(",", " "), "edges"),
    ],
)
def test_edges(tmp_path, text, kind):
    assert values(load(tmp_path, "roads", text, kind=kind, goal=3)) == {"1": -5, "2": -1, "3": 0}
    assert load(tmp_path, "roads", text, kind=kind, goal=2).solve().value(3) is None
    assert values(load(tmp_path, "roads", text, kind=kind, goal=1, both_ways=True)) == {"1": 0, "2": -4, "3": -5}


@pytest.mark.parametrize("header", ["", "this,that\n"])
def test_edges_with_no_weight_cost_a_step(tmp_path, header):
    world = load(tmp_path, "roads.csv", header + "hall,den\nden,yard\n", kind="edges", goal="yard")
    assert values(world) == {"hall": -2, "den": -1, "yard": 0}


def test_a_first_edge_is_never_dropped(tmp_path):
    assert values(load(tmp_path, "roads", "s1,s2\ns2,s3\n", kind="edges", goal="s3")) == {"s1": -2, "s2": -1, "s3": 0}
    assert "may count the nodes" in refusal(tmp_path, "roads", "3 2\n1 2\n2 3\n", kind="edges").message


def test_final_zeros_make_no_new_end(tmp_path):
    assert "final zeros" in refusal(tmp_path, "rows", HEADER + "0,go,1,1.50,-1\n1.5,go,1,2,-1\n").message


def test_a_free_edge_does_not_discount_the_costs(tmp_path):
    path = save(tmp_path, "roads.csv", "from,to,cost\na,b,0\nb,c,3\nc,d,4\n")
    assert qldsl.loads(cli("import", path, "--to", "d").stdout).solve().value("a") == -7
    assert load(tmp_path, "outer.world", 'map "roads.csv"\ngoal d').solve().value("a") == -7
    assert load(tmp_path, "outer.world", 'map "roads.csv"\ngoal d\ndiscount 0.5').solve().value("a") == -2.5


def test_a_matrix_whose_rooms_are_named_like_columns(tmp_path):
    assert load(tmp_path, "r.csv", ",start,hall,end\nstart,,0,\nhall,0,,9\nend,,0,9\n").states == [
        "start",
        "hall",
        "end",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "State,Action,Probability,Next State,Reward",
        "s,a,p,s',r",
        "s1,a,prob,s2,r",
        "from,action,P(s'|s),to,payoff",
        "current_state,action,transition_probability,new_state,rewards",
        "",
    ],
)
def test_the_usual_spellings_of_the_columns(tmp_path, header):
    text = header + "\n" + TRANSITIONS.removeprefix(HEADER)
    assert values(load(tmp_path, "rows.csv", text, kind=None if header else "transitions")) == VALUES


def test_transitions_in_other_containers(tmp_path):
    for content in (
        FRAME.to_csv(),
        FRAME.to_json(orient="records"),
        FRAME.to_json(orient="records", lines=True),
        workbook([[*FRAME], *FRAME.to_numpy().tolist()]),
    ):
        assert values(load(tmp_path, "rows", content)) == VALUES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("State,Action,Next_State,Probability\na,go,b,0.5\na,go,a,0.5\n", {"a": -2, "b": 0}),
        ("state,action,next_state,cost\na,go,b,3\n", {"a": -3, "b": 0}),
        (HEADER + "0,go,1,1.0,-1\n1,go,1,2.0,-1\n", {"0": -2, "1": -1, "2": 0}),
        (
            HEADER + '"(1,0)",go,1,"(2,0)",-1\n"(2,0)",go,1,1 11,-1\n1 11,go,1,11 1,-1\n',
            {"(1,0)": -3, "(2,0)": -2, "1 11": -1, "11 1": 0},
        ),
        (HEADER.strip() + ",done\na,go,0.5,a,-1,no\na,go,0.5,a,-1,yes\n", {"a": -2, "end": 0}),
    ],
)
def test_transitions(tmp_path, text, expected):
    assert values(load(tmp_path, "rows.csv", text)) == expected
    assert values(qldsl.loads(cli("import", tmp_path / "rows.csv").stdout)) == expected


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (HEADER + "hall,walk,1,garden,1,500\nhall,run,1,garden,20\n", 2, "6 cells, and the header has 5"),
        (HEADER + "hall,walk,1,garden,1\nhall,run,1\n", 3, "3 cells"),
        (HEADER + "hall,walk,1,garden,\n", 2, "no reward"),
        (HEADER + "hall,walk,1,,2\n", 2, "no next state"),
        (HEADER + "a,go,1,b,0\nb,go,0.4,c,1\n", 3, "sum to 0.4"),
        (HEADER + "hall,go,1,Kitchen,-1\nkitchen,go,1,garden,-1\n", 2, "`Kitchen` differs from `kitchen`"),
        (HEADER + "room 1,go,1,b,-1\nb,go,1,room1,-1\n", 3, "case or spacing"),
        (HEADER + "a,go,1,Home,-1\na,run,1,home,-1\n", 3, "case or spacing"),
        ("state,action,next_state,chance,points\na,go,b,1,7\n", 1, "`points` holds numbers"),
        ("state,action,next_state,odds,reward\na,go,b,1,7\n", 1, "may be the chance"),
        ("state,action,reward,reward,next\na,go,1,7,b\n", 1, "two columns"),
        ("state,action,chance,reward\na,go,1,7\n", 1, "`next_state`"),
        ("state,action,reward,next_state,done\na,go,1,b,maybe\n", 2, "`done`"),
        ("from,to,weight\n1,2,1,500\n", 2, "4 cells"),
        ("from,to,weight\n1,2,\n", 2, "empty cell"),
        ("from,to,capacity\n1,2,7\n", 1, "may be a cost"),
        ("from,to,distance,cost\n1,2,7,3\n", 1, "several columns"),
        ("from,to\nhall,Den\nden,yard\n", 2, "case or spacing"),
    ],
)
def test_refusals_give_the_place_and_the_cause(tmp_path, text, line, cause):
    diagnostic = refusal(tmp_path, "rows.csv", text)
    assert cause in diagnostic.message and diagnostic.line == line


def test_a_state_that_is_named_as_the_goal_is_no_misspelling():
    rows = [("a", "go", 1, "A", -1)]
    assert qldsl.from_transitions(rows, goal="A").ends == ["A"]
    with pytest.raises(qldsl.WorldError, match="case or spacing"):
        qldsl.from_transitions(rows)


@pytest.mark.parametrize(
    "rows",
    [
        FRAME,
        FRAME.set_index(["State", "Action"]),
        FRAME.to_dict("records"),
        FRAME.to_dict("list"),
        FRAME.to_records(),
        pd.Series(FRAME.to_dict("records")),
        pd.Series(ROWS),
        [row for _, row in FRAME.iterrows()],
        list(FRAME.rename(columns={"Next state": "next_state"}).itertuples()),
        [namedtuple("Step", "one two three four five")(*row) for row in ROWS],
        pd.DataFrame(ROWS),
    ],
    ids=range(11),
)
def test_labelled_rows_are_read_by_their_labels(rows):
    assert values(qldsl.from_transitions(rows)) == VALUES


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (pd.DataFrame(ROWS, columns=list("vwxyz")), "no column is called `state`"),
        (FRAME.assign(State=["a", None, "b", "b"]), "row 1 has no state"),
        ([*ROWS, ("b", "go")], "row 4 has 2 values"),
        ([("a", "go", "half", "b", 1)], "chance in row 0"),
        ([("a", "go", -0.5, "b", 1), ("a", "go", 1.5, "c", 1)], "chance of -0.5"),
        ([("a", "go", 1, "b", np.inf)], "within"),
        ([1, 2], "each row"),
        ("rows.csv", "rows of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_rows(rows, cause):
    with pytest.raises(qldsl.WorldError, match=cause):
        qldsl.from_transitions(rows)


def test_a_log_becomes_the_world_of_its_frequencies(tmp_path):
    log = [(1, 0, -1, 1), (1, 0, -1, 2), (0, 0, -1, 1), (1, 0, -3, 2), (1, 0, -1, 2)]
    text = "episode,state,action,reward,next_state\n" + "".join(f"7,{s},{a},{r},{n}\n" for s, a, r, n in log)
    bare = "".join(line[2:] for line in text.splitlines(True)[1:])
    for world in (
        qldsl.from_log(log),
        qldsl.from_log(np.array(log, float)),
        load(tmp_path, "log.csv", text),
        load(tmp_path, "log.csv", bare, kind="log"),
    ):
        assert values(world) == {"0": -3, "1": -2, "2": 0} and world.states == ["0", "1", "2"]
        assert world.to_sparse().P.toarray()[1].tolist() == [0, 0.25, 0.75]


def test_done_belongs_to_the_step():
    log = [
        ("a", "go", 1, "b", False),
        ("b", "go", 4, "a", True),
        ("b", "go", 2, None, True),
        ("c", "go", 0, "won", True),
    ]
    found = values(qldsl.from_log(log, discount=1))
    assert (found["a"], found["b"], found["c"]) == (4, 3, 0)


def test_the_state_where_a_log_breaks_off_is_no_end():
    world = qldsl.from_log([("a", "go", -5, "home", True), ("a", "stray", -1, "unknown", False)])
    assert world.ends == ["home"] and world.solve().policy["a"] == ["go"]
    assert any("no way leads out of `unknown`" in each.message for each in world.warnings)


def test_options_name_several_ends(tmp_path):
    world = load(
        tmp_path, "rows.csv", HEADER + "".join(f"{n},go,1,{n + 1},-1\n" for n in range(5)), start="0..1", goal="3, 5"
    )
    assert (world.starts, world.ends) == (["0", "1"], ["3", "5"])
    assert "no such state" in cli("solve", tmp_path / "rows.csv", "--to", "9", status=2).stderr
    again = world.rebuild(world.overrides._replace(discount=0.5, goal="2"))
    assert (again.discount, again.starts, again.ends) == (0.5, ["0", "1"], ["2", "5"])


def test_large_work_is_announced():
    with budget(10_000), pytest.raises(OverBudget):
        qldsl.from_transitions(ROWS * 1000)


def test_a_world_keeps_no_hold_on_the_callers_arrays():
    P, R, index = csr_array([[0.5, 0.5], [1.0, 0.0]]).tocoo(), np.array([1.0, 2.0]), np.arange(2, dtype=np.int32)
    found = qldsl.from_sparse(P, R, index, index, discount=0.5)
    P.data[:], P.col[:], R[:], index[:] = 0, 0, 0, 0
    assert pytest.approx([2.4, 3.2]) == found.solve().V


def test_the_collector_runs_again_after_a_file_is_refused(tmp_path):
    refusal(tmp_path, "rows.csv", "from,to,cost\na,b,high\n")
    assert gc.isenabled()
