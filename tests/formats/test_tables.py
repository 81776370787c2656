"""Tables that may be several things: what is asked, and grids by a legend or of rewards, in every container."""

import json
import re
import shlex
import sys
import zipfile

import networkx as nx
import numpy as np
import pytest

import qldsl
from tests.formats.samples import MATRIX, load, refusal, save, saved, values, workbook
from tests.support import cli

LEGEND = "0=floor,1=wall,2=start,3=goal"
MAZE = [[2, 0, 0, 1], [1, 1, 0, 1], [3, 0, 0, 0]]
PELLET = "%%%%%%%\n%P   .%\n%%%%%%%\n"
TOKENS = "0\t0\t0\t5\n0\tX\t0\t-1\nS\t0\t0\t0\n"


def joined(separator, rows=MAZE, end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def steps(world):
    path = world.solve().path()
    assert path.reaches_goal
    return len(path.actions)


CONTAINERS = {
    **{f"by {separator!r}": joined(separator) for separator in ("", " ", "   ", ",", ", ", ";", "\t")},
    **{f"size {size!r}": f"{size}\n{joined(' ')}" for size in ("3 4", "4 3", "3x4", "3\n4")},
    "size, unspaced": "3 4\n" + joined(""),
    "size, commas": "3,4\n" + joined(","),
    "size, padded": "3,4,,\n" + joined(","),
    "captions": "Maze of the week\n\n" + joined(" ") + "drawn by Kim\n",
    "spreadsheet": "\ufeffFloor plan,,,,,\r\n,,,,,\r\n" + joined(",", [["", *row, ""] for row in MAZE], "\r\n"),
    "pandas": ",0,1,2,3\n" + joined(",", [[index, *row] for index, row in enumerate(MAZE)]),
    "R": '"","V1","V2","V3","V4"\n' + joined(",", [[f'"{index}"', *row] for index, row in enumerate(MAZE, 1)]),
    "floats": saved(np.savetxt, MAZE),
    "json": json.dumps(MAZE),
    "json object": json.dumps({"name": "m", "size": [3, 4], "level": {"grid": MAZE}}, indent=2),
    "json strings": json.dumps(joined("").split()),
    "matlab": "% a maze\nM = [2 0 0 1; 1 1 0 1 % walls\n     3, 0, ...\n 0, 0];\n",
    "python": f"import numpy as np\ngrid = np.array({MAZE}, dtype=int)  # [y][x]\n",
    "printed": str(np.array(MAZE)),
    "printed rows": "\n".join(map(str, MAZE)),
    "npy": saved(np.save, np.array(MAZE)),
    "npy floats": saved(np.save, np.asfortranarray(MAZE, np.float32)),
    "npz": saved(np.savez, maze=MAZE),
    "xlsx": workbook([["Floor plan"], [], *([None, *row] for row in MAZE)]),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_is_asked_about_and_reads_alike(tmp_path, container):
    content = CONTAINERS[container]
    diagnostic = refusal(tmp_path, "maze", content)
    assert '--legend "0=?,1=?,2=?,3=?"' in diagnostic.hint and "`1` (4 times)" in diagnostic.message
    assert "cut short" not in str(diagnostic)
    world = load(tmp_path, "maze", content, legend=LEGEND)
    assert (world.starts, world.ends, len(world.states), steps(world)) == (["(0,0)"], ["(0,2)"], 8, 6)
    named = load(tmp_path, "outer.world", 'map "maze"\nfloor 0\nobstacle 1\nstart 2\ngoal 3')
    assert (
        values(named)
        == values(world)
        == values(qldsl.loads(cli("import", tmp_path / "maze", "--legend", LEGEND).stdout))
    )


@pytest.mark.parametrize(
    "content",
    [
        "R=[-inf,   0,-inf;\n      0,-inf, 100;\n   -inf, 0.5, 100];\n",
        "R = np.matrix([[-np.inf, 0, None], [0, np.nan, 100], [None, 0.5, 100]])",
        '{"rooms": ["a", "b", "c"], "R": [[null, 0, null], [0, null, 100], [null, 0.5, 100]]}',
        "3\n" + MATRIX,
        saved(np.save, np.loadtxt(MATRIX.splitlines(), delimiter=",")),
        workbook([[None, 0], [0, None, 100], [None, 0.5, 100]]),
    ],
    ids=range(6),
)
def test_a_matrix_reads_unasked_from_every_container(tmp_path, content):
    assert values(load(tmp_path, "r", content)) == {"0": 900, "1": 1000, "2": 1000}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("2,0,0\n1,1,0\n3,0,0\n", "matrix grid rewards edges"),
        ("0,0,0,1\n0,-1,0,-1\n0,0,0,0\n0,0,0,0\n", "matrix grid rewards log"),
        ("-1,-1,-1\n-1,-1,-1\n-1,-1,10\n", "matrix grid rewards edges"),  # marked, but not connected
        ("0,5\n5,0\n1,1\n", "grid rewards edges"),
        ("town,village,km\nAys,Bex,4\nBex,Cor,1\n", "grid edges"),
    ],
)
def test_the_question_has_a_command_for_each_reading(tmp_path, text, kinds):
    commands = [shlex.split(each) for each in re.findall(r"`qldsl (.*?)`", refusal(tmp_path, "a table.csv", text).hint)]
    assert [command[:4] for command in commands] == [
        ["solve", str(tmp_path / "a table.csv"), "--as", kind] for kind in kinds.split()
    ]


def test_a_damaged_matrix_is_asked_about_with_its_fault(tmp_path):
    diagnostic = refusal(tmp_path, "r.csv", MATRIX.replace("0.5", "o.5"))
    assert "`o.5` is not a number" in diagnostic.message and diagnostic.line == 3


@pytest.mark.parametrize(
    ("text", "template", "legend", "length"),
    [
        ("SFF\nFHF\nFFG\n", "F=?,H=?", "F=floor,H=trap", 4),
        ("#####\n#A B#\n#####\n", "A=?,B=?", "A=start, B=goal", 2),
        ("3,5\nXXXXX\nXS.GX\nXXXXX\n", "X=?", {"X": "wall"}, 2),
        (PELLET, ".=floor,%=?,P=?", "%=wall,P=start,.=goal", 4),
        ("go,-1,end\n10,10,10\n", "-1=?,10=?,end=?,go=?", "-1=wall,10=floor,go=start,end=goal", 4),
        ("AGS\nGGB\n", "A=?,B=?", "A=start,B=goal,G=floor,S=wall", 3),
        ("A #\n##B\n", "A=?,B=?", "A=start,B=goal,#=floor,space=wall", 3),
        ("2,2\n2,0\n1,3\n", "0=?,1=?,2=?,3=?", LEGEND, 2),
        (
            "wall wall wall\nstart free goal\n",
            "free=?,goal=?,start=?,wall=?",
            "wall=wall,start=start,free=floor,goal=goal",
            2,
        ),
        ("XXXXX\nS...G\nXXXXX\n", "X=?", "X=wall", 4),
        ("█████\n█A B█\n█████\n", "A=?,B=?", "A=start,B=goal", 2),
        ("S,,X\nX,,G\n", "X=?", "X=Obstacle", 3),
        ("S=G\n...\n", "==?", "==wall", 4),
        ("🐭⬛🧀\n⬜⬜⬜\n", "⬛=?,⬜=?,🐭=?,🧀=?", "🐭=start,⬛=wall,🧀=goal,⬜=floor", 4),
    ],
)
def test_legends(tmp_path, text, template, legend, length):
    assert f'--legend "{template}"' in refusal(tmp_path, "maze.txt", text).hint
    world = load(tmp_path, "maze.txt", text, legend=legend)
    assert steps(world) == length and world.model.goals.sum() == 1
    if isinstance(legend, str):
        for ends in ([], ["--from", world.ends[-1], "--to", world.starts[0]]):
            options = [tmp_path / "maze.txt", "--legend", legend, *ends]
            cli("import", *options, "-o", tmp_path / "out.world")
            shown = ["--format", "csv", "--show", "values,path"]
            assert cli("solve", tmp_path / "out.world", *shown).stdout == cli("solve", *options, *shown).stdout


def test_import_writes_the_legend_as_statements(tmp_path):
    text = cli("import", save(tmp_path, "maze.csv", joined(",")), "--legend", LEGEND).stdout
    assert {"  2001", "floor 0", "obstacle 1", "start 2", "goal 3"} <= set(text.splitlines())


@pytest.mark.parametrize("text", ["M = [\n S . .\n # # .\n G . .\n];\n", "M = [S . . ; # # . ; G . .]  # a maze\n"])
def test_a_wall_between_brackets_is_no_remark(tmp_path, text):
    assert steps(load(tmp_path, "maze.m", text, kind="grid")) == 6


def test_usual_symbols_need_no_legend(tmp_path):
    assert steps(load(tmp_path, "maze.csv", "S,#,G\n.,.,.\n")) == 4


def test_a_trap_is_never_a_short_cut(tmp_path):
    assert steps(load(tmp_path, "long.txt", "HS" + "F" * 300 + "G", legend="F=floor,H=trap")) == 301


@pytest.mark.parametrize(
    ("text", "lines", "value"),
    [
        (PELLET, 'obstacle "%"\nstart P\ngoal "."', -4),
        ("go; -1; end\n10; 10; 10\n", 'obstacle "-1"\nfloor 10\nstart go\ngoal end', -4),
        ("S -1 G\n0 K1 0\n", 'obstacle "-1"\nfloor 0\nitem key at K1 reward 5\nreward -1 per step', 2),
        ("-1,0,G\n0,-1,0\nS,0,0\n", 'obstacle "-1"\nfloor 0', -4),
    ],
)
def test_a_world_names_the_symbols_of_its_map(tmp_path, text, lines, value):
    save(tmp_path, "cells.txt", text)
    world = load(tmp_path, "outer.world", f'map "cells.txt"\n{lines}')
    assert world.solve().value(world.starts[0]) == value


def test_a_long_symbol_never_passes_for_floor(tmp_path):
    save(tmp_path, "cells.csv", "S,lava,G\n0,0,0\n")
    assert "`lava` (once)" in refusal(tmp_path, "outer.world", 'map "cells.csv"\nfloor 0').message


def test_a_worlds_own_ends_replace_the_legends(tmp_path):
    save(tmp_path, "maze.csv", joined(","))
    world = load(tmp_path, "outer.world", 'map "maze.csv"\nstart (2, 0)\ngoal (3, 2)', legend=LEGEND)
    assert (world.starts, world.ends) == (["(2,0)"], ["(3,2)"])


def test_a_grid_of_rewards(tmp_path):
    path = save(tmp_path, "grid.txt", TOKENS)
    options = "--as", "rewards", "--legend", "X=wall", "--to", "(3,0)"
    for world in (
        qldsl.load(path, kind="rewards", legend="X=wall", goal=(3, 0)),
        qldsl.loads(cli("import", path, *options).stdout),
    ):
        assert world.solve().value("S") == pytest.approx(5 * 0.9**4) and len(world.states) == 11
    assert '"X=?"' in refusal(tmp_path, "grid.txt", TOKENS, kind="rewards").hint
    assert load(tmp_path, "grid.csv", "0;-0,5;+1\n-2;0;-1\n", kind="rewards", legend="1=goal,-1=trap").ends == [
        "(2,0)",
        "(2,1)",
    ]


def test_where_steps_cost_pushing_at_a_wall_is_not_free(tmp_path):
    world = load(tmp_path, "far.txt", "-1\n" * 30 + "10\n", kind="rewards", legend="10=goal")
    assert world.solve().value((0, 0)) == -19 and not world.warnings


@pytest.mark.parametrize("origin", ["", "origin bottom-left (1, 1)"])
def test_each_number_is_paid_on_entering_its_cell(tmp_path, origin):
    rewards = np.random.default_rng(0).integers(-400, 1, (15, 20)) / 8
    save(tmp_path, "grid.npy", saved(np.save, rewards))
    world = load(tmp_path, "outer.world", f'map "grid.npy"\n{origin}', kind="rewards")
    paid = world.R[:, world.actions.index("right")].reshape(rewards.shape)
    assert np.array_equal(paid[:, :-1], rewards[:, 1:])


@pytest.mark.parametrize(
    "content",
    [
        "numStates 2\nnumActions 1\nend 1\ntransition 0 0 1 3 1\nmdptype episodic\ndiscount 0.9\n",
        "discount: 0.95\nvalues: reward\nstates: 2\nactions: go\nT: go\n0 1\n0 1\nR: * : * : * : * 1\n",
        "mdp\nmodule m\n  s : [0..1];\n  [] s=0 -> (s'=1);\nendmodule\n",
        "automaton {\n  a -> b;\n}\n",
        '{"a": {"go": {"b": 1}}}',
        "<mdp><state/></mdp>",
        b"OTHER 5.0\0\xff\xfe",
    ],
    ids=range(7),
)
def test_an_unknown_format_is_told_what_is_read(tmp_path, content):
    diagnostic = refusal(tmp_path, "model.mdp", content)
    assert "no known format" in diagnostic.message and "state,action,chance,next_state,reward" in diagnostic.hint


@pytest.mark.parametrize(
    "text", ["hello world\n", "mdp\n0 0 1 0.5\n1 0 1 1\n", '{"P": [[1]], "R": [[0]]}', "4\n0.9\n1,2\n3\n"]
)
def test_what_only_resembles_a_table_is_told_what_is_read_too(tmp_path, text):
    assert "state,action,chance,next_state,reward" in refusal(tmp_path, "model", text).hint


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2 1\n2 3 4\n', "Pajek"),
        ("\ufeff% roads\r\n*Network roads\r\n*vertices 2\r\n*edges\r\n1 2\r\n", "Pajek"),
        ("\n".join(nx.generate_gml(nx.path_graph(3, nx.DiGraph))), "GML"),
        ("\n".join(nx.generate_gexf(nx.path_graph(3))), "GEXF"),
        ("digraph G {\n a -> b\n}\n", "Graphviz"),
        ("digraph {\n  a -> b;\n}\n", "Graphviz"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 3 1\n", "Matrix Market"),
        (b"MATLAB 5.0 MAT-file\0\xff", "MATLAB"),
    ],
)
def test_a_known_format_that_is_not_read_is_named(tmp_path, content, name):
    diagnostic = refusal(tmp_path, "network", content)
    assert name in diagnostic.message and "in Python" in diagnostic.hint
    assert "state,action,chance,next_state,reward" in diagnostic.hint


def test_the_advice_for_a_pajek_network_works(tmp_path):
    path = tmp_path / "roads.net"
    path.write_text('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2 1\n2 3 4\n')
    nx.write_graphml(nx.read_pajek(path), tmp_path / "graph.graphml")
    assert qldsl.load(tmp_path / "graph.graphml", goal="c").solve().value("a") == -5


def test_digits_between_spaces_may_be_edges(tmp_path):
    assert "--as edges" in refusal(tmp_path, "pairs", "1 2\n2 3\n3 4\n").hint


def test_a_row_of_column_numbers_is_asked_about(tmp_path):
    text = "0,1,2\n2,0,0\n1,1,0\n3,0,0\n"
    assert "may number the columns" in refusal(tmp_path, "maze", text, legend=LEGEND).message
    assert len(load(tmp_path, "maze", "4 x 3\n" + text, legend=LEGEND).starts) == 2
    assert len(load(tmp_path, "field", "0,1,2,3\n4,5,6,7\n", kind="rewards").states) == 8


@pytest.mark.parametrize("text", ['"S" "."\n"#" "G"\n', "# made by me\nS . -1 .\n# G -1 .\n"])
def test_spaced_cells_may_be_quoted_or_follow_a_comment(tmp_path, text):
    assert steps(load(tmp_path, "maze", text, legend="-1=floor")) == 2


def bomb(name, size):
    def write(out):
        with zipfile.ZipFile(out, "w") as archive:
            archive.writestr(name, b"0")
            archive.getinfo(name).file_size = size

    return saved(write)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (joined(",")[:-5], 3, "row 3 of the grid has 2 cells"),
        ("9,4\n" + joined(","), 1, "seems to give the size"),
        ("about " + joined(","), 1, "`about 2` (once)"),
        ("about " + joined(" "), 1, "nothing says what they are"),
        (joined(",").replace("3", "7"), 3, "`7` (once)"),
        (json.dumps({"walls": MAZE, "heights": MAZE}), 1, "`walls` and `heights`"),
        ('{"grid":\n [[0, 1]\n [2, 3]]}', 3, "not valid JSON"),
        ("M = [2 0;\n1 3", 1, "never closed"),
        ("M = [2 0;\n1 3]';", 2, "after its `]`"),
        ("A = [2 0; 1 3];\nB = [2 0; 1 3];", 2, "second table"),
        (saved(np.save, np.array([[{}]], object)), 1, "pickled"),
        (saved(np.save, np.zeros((2, 2, 2))), 1, "(2, 2, 2)"),
        (saved(np.save, np.zeros((9, 9)))[:-8], 1, "cut short"),
        (workbook(MAZE, MAZE), 1, "several tables"),
        (workbook([[2, "=1-1", 3]]), 1, "formula in B1"),
        (workbook(MAZE)[:-30], 1, "cut short"),
        (bomb("xl/workbook.xml", 10**9), 1, "past the limit"),
        (bomb("a.npy", 10**9), 1, "past the limit"),
        ("type octile\nheight 1\nwidth 1\nmap\n.\n", 1, "Moving AI"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_refusals_give_the_place_and_the_cause(tmp_path, content, line, cause):
    diagnostic = refusal(tmp_path, "maze", content, legend=LEGEND)
    assert cause in diagnostic.message and diagnostic.line == line


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"legend": "0=?"}, "must be floor"),
        ({"legend": "0:floor"}, "SYMBOL=ROLE"),
        ({"legend": "0=floor 1=wall"}, "SYMBOL=ROLE"),
        ({"legend": "0=floor,0=wall"}, "both"),
        ({"kind": "maze"}, "only as matrix"),
        ({"kind": "matrix", "legend": LEGEND}, "does not go with"),
        ({"missing": 0, "both_ways": True}, "does not go with"),
    ],
)
def test_wrong_options(tmp_path, keywords, cause):
    with pytest.raises(qldsl.UsageError, match=cause):
        load(tmp_path, "maze.csv", joined(","), **keywords)


def test_a_missing_extra_names_its_command(tmp_path, monkeypatch):
    path = save(tmp_path, "maze.xlsx", workbook(MAZE))
    monkeypatch.setitem(sys.modules, "defusedxml", None)
    assert 'pip install ".[xlsx]"' in cli("solve", path, status=2).stderr


def test_fences_take_the_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, "maze.csv", joined(","))
    save(tmp_path, "roads.csv", "1,2,4\n2,3,1\n")
    fences = f"file=maze.csv legend={LEGEND} solve", "file=roads.csv as=edges both-ways from=3 to=1 solve"
    cli("render", save(tmp_path, "page.md", "".join(f"```world {options}\n```\n\n" for options in fences)))
    assert "(2,2) → (1,2) → (0,2)" in (page := (tmp_path / "page.md").read_text()) and "3 → 2 → 1" in page
    wrong = save(tmp_path, "wrong.md", "```world file=maze.csv as=maze\n```\n")
    assert "wrong.md:1:24" in cli("check", wrong, status=1).stderr
