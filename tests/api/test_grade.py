"""Marking a class: every shape that an answer comes in, and what is said of it."""

import csv
import io
import json
import random
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest

import qldsl
from tests.support import HOUSE, LIGHT, WORLDS, cli, gallery, world

ARROWS = "→ → → G\n↑ # ↑ T\n↑ ← ← ←\n"
MAPS = {
    "arrows": ARROWS,
    "packed": ">>>G\n^#^T\n^<<<",
    "packed, with gaps": ">>>\n^ ^\n^<<<",
    "packed, closed up": ">>>\n^^\n^<<<",
    "bordered": "######\n#>>>G#\n#^#^T#\n#^<<<#\n######",
    "spaced and bordered": "# # # # # #\n# > > > G #\n# ^   ^ T #\n# ^ < < < #\n# # # # # #",
    "compass": "E E E +1\nN X N -1\nN W W W",
    "packed compass under a name": "Name: Ed Nunes\n\nEEEG\nNWNT\nNWWW",
    "initials": "r,r,r,\nu,,u,\nu,l,l,l",
    "words": "Right\tRight\tRight\tGoal\nUp\tWall\tUp\tPit\nUp\tLeft\tLeft\tLeft",
    "no walls or ends": "> > >\n^   ^\n^ < < <",
    "arrows everywhere": "> > > ^\n^ ^ ^ ^\n^ < < <",
    "coordinates": "  1 2 3 4\n3 → → → G\n2 ↑ # ↑ T\n1 ↑ ← ← ←",
    "coordinates below, from zero": "0 >>>G\n1 ^#^T\n2 ^<<<\n  0123",
    "upside down": "y\\x,1,2,3,4\n1,N,W,W,W\n2,N,,N,\n3,E,E,E,",
    "a sheet's row numbers": ",A,B,C,D\n1,E,E,E,\n2,N,,N,\n3,N,W,W,W",
    "padded sheet": "\ufeffMy policy;;;;;\r\n;;;;;\r\n;;→;→;→;1\r\n;;↑;;↑;-1\r\n;;↑;←;←;←\r\n",
    "markdown": "| | 1 | 2 | 3 | 4 |\n|---|-|-|-|-|\n| 3 | > | > | > | G |\n| 2 | ^ | | ^ | T |\n| 1 | ^ | < | < | < |",
    "boxes": "+--+--+--+--+\n|->|->|->|+1|\n+--+--+--+--+\n|^ |##|^ |-1|\n+--+--+--+--+\n|^ |<-|<-|<-|\n+--+--+--+--+",
    "start marked": "→ → → G\n↑ # ↑ T\nS↑ ← ← ←\nKey: → right, ↑ up, ← left",
    "emoji": "➡️➡️➡️🏁\n⬆️⬛⬆️🔥\n⬆️⬅️⬅️⬅️",
    "numpy": "[['>' '>' '>' 'G']\n ['^' '#' '^' 'T']\n ['^' '<' '<' '<']]",
    "python": "[['E', 'E', 'E', None], ['N', None, 'N', None], ['N', 'W', 'W', 'W']]",
    "json": json.dumps([["→", "→", "→", None], ["↑", "", "↑", None], ["↑", "←", "←", "←"]]),
    "json rows": json.dumps({"name": "Ada", "policy": [">>>G", "^#^T", "^<<<"]}),
    "after blank lines": "\n\n\n" + ARROWS,
    "titled": "Policy\n" + ARROWS,
}
CELLS = [(1, 3), (2, 3), (3, 3), (1, 2), (3, 2), (1, 1), (2, 1), (3, 1), (4, 1)]
MOVES = list(zip(CELLS, "EEENNNWWW"))
LISTS = {
    "typed": "\n".join(f"{cell}: {move}" for cell, move in MOVES),
    "unquoted": "state,action\n" + "\n".join(f"({x},{y}),{move}" for (x, y), move in MOVES),
    "columns": "x,y,action\n" + "\n".join(f"{x},{y},{move}" for (x, y), move in MOVES) + "\n2,2,\n",
    "object": json.dumps({str(cell): move for cell, move in MOVES}),
    "one row": "E, E, E, N, N, N, W, W, W",
    "one column": "action\n" + "\n".join("EEEGN#NTNWWW"),
}
VALUES = {
    "map": "0.852 0.908 0.958 +1\n0.802 # 0.700 -1\n0.745 0.695 0.651 0.428",
    "gaps": "0.852 0.908 0.958\n0.802       0.700\n0.745 0.695 0.651 0.428",
    "pandas": ",0,1,2,3\n0,0.852,0.908,0.958,0\n1,0.802,,0.7,0\n2,0.745,0.695,0.651,0.428",
    "german": "Werte\n0,852;0,908;0,958;1\n0,802;;0,7;-1\n0,745;0,695;0,651;0,428",
    "numpy": "[[ 0.852  0.908  0.958  1.   ]\n [ 0.802    nan  0.7   -1.   ]\n [ 0.745  0.695  0.651  0.428]]",
    "list": "[0.852, 0.908, 0.958, 0, 0.802, 0.7, 0, 0.745, 0.695, 0.651, 0.428]",
}


@pytest.fixture
def mark(tmp_path):
    def marked(content, w="four-by-three", **keywords):
        (path := tmp_path / "answer").write_bytes(content.encode() if isinstance(content, str) else content)
        [found] = (gallery(w) if isinstance(w, str) else w).grade([path], **keywords)
        return found

    return marked


@pytest.mark.parametrize("name", MAPS | LISTS)
def test_a_policy_as_people_write_it(mark, name, tmp_path):
    assert mark((MAPS | LISTS)[name])[1:] == ("right", "actions", 9, 9, 0.0, [], "")
    assert gallery("four-by-three").evaluate(tmp_path / "answer").verdict.optimal
    # At this cost the agent takes the short cut, so the same answer is wrong in just these cells.
    costly = mark((MAPS | LISTS)[name], gallery("four-by-three", params={"step": -0.2}))
    assert [str(miss) for miss in costly.wrong] == [
        "(2,1): gave left, should be right",
        "(3,1): gave left, should be up",
    ]


@pytest.mark.parametrize("name", VALUES)
def test_values_as_people_write_them(mark, name):
    assert mark(VALUES[name])[1:5] == ("right", "values", 9, 9)
    [miss] = mark(VALUES[name].replace("651", "611")).wrong
    assert miss == ("(3,1)", None, 0.611, pytest.approx(0.6514, abs=1e-4))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("0,4\n1,5\n2,3\n3,1\n4,5", "actions"),
        ("My answer\n0 -> 4\n1 -> 5\n2 -> 3\n3 -> 1 or 4\n4 -> 5\nchecked it twice", "actions"),
        ("0,4\n1,5\n2,3\n3,1,4\n4,5", "actions"),
        ("[4, 5, 3, 1, 5, 5]", "actions"),
        ("state,value,action\n0,80,4\n1,100,5\n2,64,3\n3,80,1\n4,100,5", "values, actions"),
        ("\n\n0: 4\n1: 5\n2: 3\n3: 1\n4: 5", "actions"),
        ("4 5 3 4 5", "actions"),
        ("0,80\n1,100\n2,64\n3,80\n4,100\n5,0", "values"),
        ("room;V\n0;80,0\n1;100\n2;64\n3;80\n4;100", "values"),
        ("V(0) = 80\nV(1) = 100\nV(2) = 64\nV(3) = 80\nV(4) = 100", "values"),
        ('{"0": 80, "1": 100, "2": 64, "3": 80, "4": 100}', "values"),
        ("state,action,q\n0,4,80\n1,3,64\n1,5,100\n2,3,64\n3,1,80\n3,2,51.2\n3,4,80\n4,0,64\n4,3,64\n4,5,100", "Q"),
    ],
)
def test_numbered_rooms_are_told_from_values(mark, text, holds):
    assert mark(text, "house")[1:3] == ("right", holds)


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_qldsls_own_output_is_right(mark, path):
    w = qldsl.load(path)
    exact = w.solve()
    shows = [("json", None), ("csv", None), ("csv", "values"), ("csv", "policy"), ("csv", "values,policy")]
    for format, show in [*shows, ("text", "values,policy,path"), ("text", "q")]:
        found = mark(exact.render(format, show), w)
        assert (found.result, found.note, found.right) == ("right", "", found.total), (format, show)


@pytest.mark.parametrize("name", ["house", "gambler", "car-rental", "thin-walls"])
def test_what_solve_prints_by_default_is_right(mark, name):
    assert mark(str(gallery(name).solve()), name).result == "right"


def test_what_numpy_and_pandas_print(mark):
    lake = gallery("frozen-lake")
    Q, V = lake.solve().Q, lake.solve().V
    frames = [pd.DataFrame(Q), pd.Series(V), pd.DataFrame({"state": lake.states, "V": V})]
    for text in (str(Q), str(V), repr(Q), repr(V.reshape(4, 4)), *(frame.to_csv() for frame in frames)):
        assert mark(text, lake).result == "right", text


def test_states_and_actions_by_shorter_names(mark):
    assert mark("High: Search\nLow: Recharge", "recycling-robot").result == "right"
    bold = "capital,stake\n" + "\n".join(f"{cash},{min(cash, 100 - cash)}" for cash in range(1, 100))
    assert mark(bold, "gambler")[1:4] == ("right", "actions", 99)


def test_values_and_a_policy_in_one_file_are_both_marked(mark):
    assert mark(f"Utilities:\n{VALUES['map']}\n\nOptimal policy:\n{ARROWS}")[1:4] == ("right", "values, actions", 18)


@pytest.mark.parametrize("tie", ["↑←", "^<", "NW", "N/W", "up/left", '"U, L"'])
def test_ties(mark, tie):
    left, up, down, right = {"↑": "←↑↓→", "^": "<^v>", "N": "WNSE"}.get(tie[0], "LUDR")
    rows = f",{left},{left},{down}\n{up},TIE,{down},{down}\n{up},{up},{right},{down}\n{up},{right},{right},"
    assert mark(rows.replace("TIE", tie), "corners").result == "right"
    assert list(map(str, mark(rows.replace("TIE", up + down), "corners").wrong)) == [
        "(1,1): gave up and down, should be up or left"
    ]


def test_two_compass_points_are_a_diagonal_where_there_are_diagonals(mark):
    assert mark("SE S\nE G", world("grid 2x2; moves 8; goal (1,1)")).result == "right"


def test_s_is_the_start_among_arrows_and_south_among_compass_points(mark):
    assert mark(ARROWS.replace("\n↑ ←", "\nS ←"))[1:4] == ("incomplete", "actions", 8)
    assert str(mark("E E E G\nN # N T\nS W W W").wrong[0]) == "(1,1): gave down, should be up"


def test_a_map_needs_no_word_for_an_exit(mark):
    assert mark(">>>+\n^#^-\n^<^<", "exits").result == "right"


def test_files_that_are_not_utf_8(mark):
    book, stream, array = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in ARROWS.splitlines():
        book.active.append(row.split())
    book.save(stream)
    np.save(array, gallery("four-by-three").solve().Q)
    for data in (stream.getvalue(), array.getvalue()):
        assert mark(data).result == "right"
    for data in (ARROWS.encode("utf-16"), "José\n>>>G\n^#^T\n^<<<".encode("cp1252")):
        assert mark(data).result == "unreadable" and "UTF-8" in mark(data).note


def test_a_q_table_may_use_compass_points_in_any_order(mark):
    w = gallery("four-by-three")
    rows = [f"{name},{q[3]},{q[0]},{q[2]},{q[1]}" for name, q in zip(w.states, w.solve().Q)]
    assert mark("\n".join(["state,W,N,S,E", *rows, "(2,2),0,0,0,0"]))[1:5] == ("right", "Q", 36, 36)


def test_within(mark):
    rounded = gallery("house").solve().render("csv").replace("51.2", "51")
    results = [mark(rounded, "house", within=within).result for within in (None, 0.2, "0.19", "0.4%", "0.3%", 0)]
    assert results == ["right", "right", "wrong", "right", "wrong", "wrong"]
    assert mark(ARROWS.replace("→", "↑", 1), within=100).result == "wrong"
    assert "0 or more" in cli("grade", HOUSE, "x", "--within", "-1", status=2).stderr


@pytest.mark.parametrize("name", ["house", "four-by-three", "jumps", "cliff", "frozen-lake"])
@pytest.mark.parametrize("discount", [0.5, 0.95])
def test_a_table_for_another_discount_is_noted(name, discount):
    w, other = gallery(name), gallery(name, discount=discount).solve()
    spoilt = other.Q.copy()
    spoilt[0] += 1
    marks = w.grade({"q": other.Q, "v": other.V, "spoilt": spoilt})
    assert [mark.note.startswith(f"right for discount {discount}, not") for mark in marks] == [True, True, False]
    assert {mark.result for mark in marks} == {"wrong"}


def test_best_actions_that_go_nowhere_are_wrong():
    w = world("rooms a, b; action wait at a -> a reward 0; door a -> b; goal b reward 1; discount 1")
    [mark] = w.grade({"idle": {"a": "wait"}})
    assert (mark.result, mark.note) == ("wrong", "its policy never finishes from a")


def test_answers_from_python():
    w = gallery("corners")
    exact = w.solve()
    shapes = [exact, exact.Q, exact.V, exact.V.astype(int), exact.V.reshape(4, 4), exact.actions, exact.policy]
    shapes += [pd.Series(exact.V, w.states), ["G<<v", "^^vv", "^^>v", "^>>G"]]
    assert [mark.result for mark in w.grade(dict(enumerate(shapes)))] == ["right"] * len(shapes)
    with pytest.raises(qldsl.UsageError, match="dictionary of answers"):
        w.grade(exact.Q)
    with pytest.raises(qldsl.UsageError, match="only values"):
        w.evaluate(exact.V)


@pytest.mark.parametrize(
    ("content", "result", "note"),
    [
        (ARROWS.replace("→", "↗", 1), "illegal", "(1,3) has no action `↗`"),
        ("right rigth right G\nup # up T\nup left left left", "illegal", "(2,3) has no action `rigth`"),
        ("1 1 1 0\n0 0 0 0\n0 3 3 3", "illegal", "(1,3) has no action `1`"),
        (ARROWS.replace("←", "← ←", 1), "unreadable", "a map of 3 rows of 4 cells"),
        (ARROWS.replace("← ← ←", "↑← ←"), "unreadable", "a map of 3 rows of 4 cells"),
        (ARROWS + "↑ ← ← ←", "unreadable", "a map of 3 rows of 4 cells"),
        (LISTS["typed"] + "\n(9, 9): N", "unreadable", "the world has no (9, 9)"),
        (LISTS["typed"] + "\n(1, 1): S", "unreadable", "twice"),
        (VALUES["map"].replace("0.651", "high"), "unreadable", "`high` is not a number"),
        ("Sorry, I ran out of time.", "unreadable", "this is not a map"),
        ("", "unreadable", "empty"),
        (b"\x89PNG\0", "unreadable", "not UTF-8 text"),
        ('{"(1,1)": ', "unreadable", "not valid JSON"),
    ],
)
def test_what_cannot_be_marked_says_why(mark, content, result, note):
    found = mark(content)
    assert found.result == result
    assert note in found.note


def test_no_damage_to_an_answer_ends_the_run(mark):
    rng, w = random.Random(0), gallery("four-by-three")
    own = [w.solve().render(format) for format in ("text", "csv", "json")]
    results = set()
    for text in [*MAPS.values(), *LISTS.values(), *VALUES.values(), *own * 5] * 6:
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", "9" * 400, *'\n,;"[]{}:( 0-eS']) + text[at + rng.choice([0, 1, 9]) :]
        results.add(mark(text, w).result)
    assert results == {"right", "wrong", "incomplete", "illegal", "unreadable"}


def test_a_row_for_each_submission(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = {"=ada": ARROWS, "bo\x1b": ARROWS.replace("← ← ←", "← ↑ ←"), "cy": "no idea"}
    for name, text in answers.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    command = ["grade", WORLDS / "four-by-three.world", *answers, "absent"]
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").stdout)))
    assert [(row["submission"], row["result"], row["right"], row["wrong"]) for row in rows] == [
        ("'=ada", "right", "9", ""),
        ("bo\\x1b", "wrong", "8", "(3,1): gave up, should be left"),
        ("cy", "unreadable", "", ""),
        ("absent", "unreadable", "", ""),
    ]
    text = cli(*command).stdout
    assert text.endswith("4 submissions: 1 right, 1 wrong, 2 unreadable\n")
    assert "\x1b" not in text
    assert "overwrite an input" in cli(*command, "-o", "cy", status=2).stderr


@pytest.mark.parametrize("seed", [*range(6), 140])
def test_any_map_of_any_grid_is_read_cell_for_cell(mark, seed):
    rng = random.Random(seed)
    width, height = rng.randint(2, 12), rng.randint(1, 11)
    tiles = [rng.choices(".#T", [8, 2, 1], k=width) for _ in range(height)]
    tiles[0][:2] = "SG"
    w = qldsl.loads(
        "map {\n"
        + "\n".join(map("".join, tiles))
        + "\n}\nstart S\ngoal G\ndiscount 0.9\n"
        + "trap T reward -50" * ("T" in str(tiles))
    )
    cells = [(x, y) for y in range(height) for x in range(width) if tiles[y][x] in ".S"]
    for marks, joint, gap, has_labels in product(
        ["↑→↓←", "^>v<", "NESW", "urdl", None], ["", " ", ",", "\t", " | "], "# ", [0, 1]
    ):
        if (marks is None or has_labels) and not joint and (marks is None or gap == " "):
            continue
        given = {cell: rng.randrange(4) if marks else rng.randint(-500, 500) / 8 + 1000 for cell in cells}
        rows = [[gap] * width for _ in range(height)]
        for (x, y), entry in given.items():
            rows[y][x] = marks[entry] if marks else str(entry)
        if has_labels:
            rows = [
                [" ", *(str(x) if joint else str(x % 10) for x in range(width))],
                *([f"{y:2}", *row] for y, row in enumerate(rows)),
            ]
        found = mark(text := "\n".join(map(joint.join, rows)), w)
        said = {f"({x},{y})": [w.actions[entry]] if marks else entry for (x, y), entry in given.items()}
        best = w.solve().policy
        wrong = {name: entry for name, entry in said.items() if not marks or entry[0] not in best[name]}
        assert found.total == len(cells), text
        assert {miss.state: miss.given for miss in found.wrong} == wrong, text


def test_a_printed_map_is_right_even_where_its_values_differ_widely(mark):
    w = world("grid 150x2; start (0,0); goal (149,0); slip 0.2")
    assert mark(w.solve().render("text", "values"), w).result == "right"


def listing(header, cell):
    return "\n".join([header, *(f"{cell(x, y)},{move}" for (x, y), move in MOVES)])


@pytest.mark.parametrize(
    "text",
    [
        listing("row,col,action", lambda x, y: f"{3 - y},{x - 1}"),
        listing('"Column","Row","move"', lambda x, y: f"{x - 1},{3 - y}"),
        listing("y,x,action", lambda x, y: f"{y},{x}"),
    ],
)
def test_cells_by_row_and_column(mark, text):
    assert mark(text)[1:5] == ("right", "actions", 9, 9)


def test_rows_may_count_from_one_unless_that_is_in_doubt(mark):
    w = world("grid 3x2; start (0,0); goal (2,0); obstacle (0..1,1)")
    assert mark("row,col,value\n1,1,-2\n1,2,-1\n2,3,-1", w)[1:5] == ("right", "values", 3, 3)
    assert "from 0 or from 1" in mark("row,col,value\n1,1,-2\n1,2,-1", w).note
    assert "from the top" in mark(listing("row,col,action", lambda x, y: f"{y},{x}")).note


def test_actions_are_read_by_number_in_the_order_that_is_given(tmp_path):
    lake, order = gallery("frozen-lake"), ["left", "down", "right", "up"]
    Q = lake.solve().Q[:, [lake.actions.index(name) for name in order]]
    policy = Q.argmax(axis=1)
    np.save(tmp_path / "a.npy", policy)
    np.save(tmp_path / "b.npy", policy.reshape(4, 4))
    np.save(tmp_path / "c.npy", Q)
    pd.DataFrame(Q).to_csv(tmp_path / "d.csv")
    pd.DataFrame(Q).to_csv(tmp_path / "e.csv", index=False)
    pd.DataFrame(Q, lake.states, order)[lake.actions].to_csv(tmp_path / "f.csv")
    (tmp_path / "g.json").write_text(json.dumps(dict(zip(lake.states, policy.tolist()))))
    (tmp_path / "h.txt").write_text(str(policy))
    (tmp_path / "i.txt").write_text("\n".join(f"{state}: {number}" for state, number in zip(lake.states, policy)))
    (tmp_path / "j.json").write_text(json.dumps(Q.tolist()))
    (tmp_path / "k.csv").write_text(lake.solve().render("csv", "q"))
    grade = "grade", WORLDS / "frozen-lake.world", *sorted(tmp_path.iterdir())
    assert "11 submissions: 11 right" in cli(*grade, "--actions", "left, down,R,↑").stdout
    assert "11 submissions: 9 wrong, 2 right" in cli(*grade, "--actions", "up,down,right,left").stdout
    assert "give `grade` their order with `--actions`" in cli(*grade).stdout
    assert "names `jump`" in cli(*grade, "--actions", "left,jump", status=2).stderr
    assert "twice" in cli(*grade, "--actions", "left,left", status=2).stderr
