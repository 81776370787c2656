"""Moving AI maps, text mazes, ROS maps and images: alone, piped, imported, and under `map "file"`."""

import math
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import qldsl
from qldsl.api.building import build
from qldsl.compiler.compile import Overrides
from qldsl.source.diagnostics import Source
from qldsl.source.files import Files
from qldsl.support.budget import OverBudget, budget
from tests.formats import samples
from tests.formats.samples import (
    BLOCK_MAZE,
    FILES,
    MOVING_AI,
    PGM,
    POST_MAZE,
    ROS,
    load,
    picture,
    refusal,
    save,
    values,
)
from tests.support import HOUSE, cli

TEXTS = {"terrain.map": MOVING_AI, "blocks.txt": BLOCK_MAZE, "posts.txt": POST_MAZE, "floor.yaml": ROS}
GOALLESS = ("terrain.map", "floor.yaml", "floor.pgm", "plan.png")


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        save(tmp_path, name, content)
    return tmp_path


def test_moving_ai_rules(folder):
    world = qldsl.load(folder / "terrain.map", goal=(4, 3))
    exact = world.solve()
    assert exact.value((2, 0)) == pytest.approx(-3 - math.sqrt(2))  # no corner of the tree or the water is cut
    assert exact.value((1, 3)) == pytest.approx(-9 - math.sqrt(2))  # round the lake, through G and S
    assert exact.value((2, 2)) == pytest.approx(-1 - math.sqrt(2))  # water can be crossed, and left
    assert len(world.states) == 17 and len(world.model.starts) == 16 and world.model.goals.sum() == 1


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (BLOCK_MAZE, 8),
        (BLOCK_MAZE.replace("E", "G"), 8),
        (BLOCK_MAZE.replace(" ", "."), 8),
        (BLOCK_MAZE.replace("#", "█").lower(), 8),
        ("A small maze\n5 7\n\n" + BLOCK_MAZE + "by me\n", 8),
        ("".join(" ".join(line) + "\n" for line in BLOCK_MAZE.splitlines()), 8),
        ("S . #\n# . G\n", 3),
        (POST_MAZE, 4),
        (POST_MAZE.replace("o", "+"), 4),
        ("Practice 1\n" + POST_MAZE, 4),
        ("+--+--+\n|S |G |\n+  +  +\n|     |\n+--+--+\n", 3),
        ("+-+-----+\n|S|  G  |\n| |     |\n+ +     +\n|       |\n+-+-----+\n", 3),
    ],
)
def test_mazes(tmp_path, text, steps):
    assert len(load(tmp_path, "maze", text).solve().path().actions) == steps


def test_an_opening_whose_spaces_an_editor_dropped(tmp_path):
    world = load(tmp_path, "maze.txt", "#####\n    #\n### #\n#\n#####\n", start=(0, 1), goal=(4, 3))
    assert world.solve().value((0, 1)) == -6


def test_an_unmarked_exit_is_no_sign_of_a_cut_once_the_goal_is_given(tmp_path):
    assert load(tmp_path, "maze.txt", BLOCK_MAZE.replace("E", " "), goal=(5, 4)).solve().value("S") == -8
    assert load(tmp_path, "outer.world", 'map "maze.txt"\ngoal (5, 4)').solve().value("S") == -8


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "\n" + text.replace("\n", "  \n") + "\n\n",
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: "".join("\t" + line for line in text.splitlines(True)),
    ],
)
def test_files_as_people_save_them(folder, name, change):
    goal = qldsl.load(folder / name).states[-1] if name in GOALLESS else None
    changed, clean = load(folder, "ré sumé", change(TEXTS[name]), goal=goal), qldsl.load(folder / name, goal=goal)
    assert values(changed) == values(clean)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (MOVING_AI[:-6], 7, "says 4 rows, and the map has 3"),
        (MOVING_AI[:-3], 8, "row 4 of the map has 3 cells"),
        (MOVING_AI[:20], 2, "cut short"),
        (MOVING_AI.replace("@", "X"), 6, "no terrain `X`"),
        (MOVING_AI.replace("octile", "hex"), 1, "type of map"),
        (MOVING_AI.replace("4", "9999999"), 3, "past the limit"),
        (BLOCK_MAZE[:-8], 4, "cut short"),
        (BLOCK_MAZE[:-4], 5, "row 5 of the maze has 4 cells"),
        (BLOCK_MAZE.replace("### # #", "### ##"), 3, "row 3 of the maze has 6 cells"),
        (BLOCK_MAZE.replace("### # #", "### X #"), 3, "`X`"),
        (BLOCK_MAZE.replace("### # #", "###\t# #"), 3, "tab"),
        (POST_MAZE[:-14], 6, "cut short"),
        (POST_MAZE[:-28], 5, "cut short"),
        (POST_MAZE[:-5], 7, "9 characters wide"),
        (POST_MAZE.replace("|       |   |", "|      |   |"), 4, "under no post"),
        (POST_MAZE.replace("|       |   |", "|"), 4, "stops before"),
        (ROS.replace("0.196", "high"), 6, "from 0 to 1"),
        (ROS.replace("0, 0]", "0, 0"), 4, "not valid YAML"),
        (ROS.replace("floor", "lost"), 1, "no such file"),
        (ROS[:-19], 1, "needs `free_thresh`"),
        ("Dear reader,\nhello.\n", 1, "no known format"),
        (PGM[:-2], 1, "cut short"),
        (picture([[[255, 255, 255], [255, 0, 0]]]), 1, "(1, 0) is coloured"),
    ],
)
def test_refusals_give_the_place_and_the_cause(folder, text, line, cause):
    diagnostic = refusal(folder, "input", text)
    assert cause in diagnostic.message and diagnostic.line == line


@pytest.mark.parametrize(
    ("settings", "image", "free"),
    [
        (ROS, PGM, "(0,0) (1,0) (1,1) (2,1)"),
        (ROS.replace("negate: 0", "negate: true"), PGM, "(2,0)"),
        (ROS.replace("0.196", "0.2"), picture([[204, 203]]), "(0,0)"),
        (ROS + "mode: raw\n", picture([[0, 1, 19, 100, 255]]), "(0,0)"),
        (ROS.replace("negate: 0", "negate: 1") + "mode: raw\n", picture([[255, 0]]), "(1,0)"),
        (ROS, picture([[[255, 255, 90], [255, 120, 255]]]), "(1,0)"),
        (ROS, b"P2 3 1 15 15 0 14", "(0,0) (2,0)"),
        (ROS, picture([[65535, 300]], dtype=np.uint16), "(0,0)"),
        (ROS, picture([[[255, 255], [255, 0], [205, 255]]]), "(0,0)"),
        (ROS, picture(samples.GREYS, "RGB", "BMP"), "(0,0) (1,0) (1,1) (2,1)"),
    ],
)
def test_ros_occupancy(tmp_path, settings, image, free):
    save(tmp_path, "floor.pgm", image)
    assert load(tmp_path, "floor.yaml", settings).states == free.split()


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_black_and_white_images(tmp_path, mode):
    assert load(tmp_path, "plan.png", picture([[255, 0], [0, 255]], mode)).states == ["(0,0)", "(1,1)"]


@pytest.mark.parametrize("side", [5_000, 12_000, 100_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    small = picture([[255]])
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    message = refusal(tmp_path, "huge.png", huge).message
    assert f"{side * side:,}" in message and "20,000,000" in message


@pytest.mark.parametrize("image", ["../secret.pgm", "link.pgm", "notes.txt"])
def test_a_maps_image_stays_inside_the_root_and_is_never_quoted(tmp_path, image):
    (root := tmp_path / "docs").mkdir()
    (root / "link.pgm").symlink_to(save(tmp_path, "secret.pgm", PGM))
    save(root, "notes.txt", "P5 # password\nhunter2 x")
    save(root, "floor.yaml", ROS.replace("floor.pgm", image))
    with pytest.raises(qldsl.WorldError, match="damaged" if image == "notes.txt" else "outside the folder") as caught:
        build(Source('map "floor.yaml"'), Overrides(), Files([root]), root)
    assert "hunter2" not in str(caught.value)


def test_large_work_is_announced(tmp_path):
    with budget(100_000), pytest.raises(OverBudget):
        load(tmp_path, "cut.pgm", b"P5 1000 1000 255 ")


@pytest.mark.parametrize(("module", "name"), [("yaml", "floor.yaml"), ("PIL.Image", "plan.png")])
def test_a_missing_extra_names_its_command(folder, monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install ".[images]"' in cli("solve", folder / name, status=2).stderr


@pytest.mark.parametrize("name", FILES)
def test_import_and_standard_input_give_the_same_world(folder, monkeypatch, name):
    monkeypatch.chdir(folder)
    states = qldsl.load(name).states
    for options in ([], ["--from", states[0], "--to", states[1], "--discount", "0.75"])[name in GOALLESS :]:
        cli("import", name, "-o", "out.world", *options)
        shown = ["--format", "csv", "--show", "values,q,path"]
        direct = cli("solve", name, *shown, *options).stdout
        assert cli("solve", "out.world", *shown).stdout == direct
        assert cli("solve", "-", *shown, *options, stdin=FILES[name]).stdout == direct


@pytest.mark.parametrize("name", GOALLESS)
def test_a_map_with_no_goal_can_be_looked_at_but_not_solved(folder, name):
    for command in ("solve", "run", "trace", "compare"):
        result = cli(command, folder / name, status=1)
        assert "--to" in result.stderr and not result.stdout
    assert "--to" in cli("check", folder / name).stderr and "no goal yet" in cli("import", folder / name).stdout
    world = qldsl.load(folder / name)
    assert world.export("csv").count("\n") > len(world.states)
    with pytest.raises(qldsl.WorldError, match="goal="):
        world.solve()


def test_import_spares_its_inputs(folder):
    assert "overwrite" in cli("import", folder / "floor.yaml", "-o", folder / "floor.pgm", status=2).stderr
    assert "a world already" in cli("import", HOUSE, status=2).stderr


@pytest.mark.parametrize(
    ("name", "lines", "place", "value"),
    [
        ("terrain.map", "goal (4, 3)\nmoves 4\nreward -2 per step", (2, 0), -10),
        ("terrain.map", "goal (4, 0)\nfloor T", (2, 0), -2),
        ("terrain.map", "origin bottom-left (1, 1)\ngoal (5, 1)", (2, 1), -9 - math.sqrt(2)),
        ("blocks.txt", "", "S", -8),
        ("blocks.txt", "goal (1, 3)\nstart (5, 1)", (5, 1), -6),
        ("blocks.txt", "goal E reward 3\nreward -1 per step", "S", -4),
        ("blocks.txt", 'floor " "\nreward -2 entering " "', "S", -15),
        ("blocks.txt", "portal E -> S\ngoal (1, 1)", (5, 3), -2),
        ("posts.txt", "param n = 3\norigin bottom-left (n, n)", (3, 3), -4),
        ("floor.yaml", "goal (2, 1)", (0, 0), -3),
        ("plan.png", "goal (2, 0)", (0, 0), -4),
        ("labelled.csv", "goal yard\ndiscount 0.5", "hall", 50),
    ],
)
def test_the_worlds_own_statements_win(folder, name, lines, place, value):
    assert load(folder, "outer.world", f'map "{name}"\n{lines}').solve().value(place) == pytest.approx(value)


@pytest.mark.parametrize("rows", ["S 0 1\n1 0 G\n", "S.1\n10G\n", "S  0  1\n1  0  G\n"])
def test_a_file_of_the_languages_own_rows(tmp_path, rows):
    save(tmp_path, "rows.txt", rows)
    assert load(tmp_path, "outer.world", 'map "rows.txt"\nfloor 0\nobstacle 1').solve().value("S") == -3


def test_an_error_in_a_named_file_is_at_the_map_line(folder):
    save(folder, "cut.map", MOVING_AI[:-3])
    diagnostic = refusal(folder, "outer.world", 'goal (0, 0)\nmap "cut.map"')
    assert diagnostic.line == 2 and diagnostic.message.startswith("in `cut.map`, line 8, column 1: row 4")


@pytest.mark.parametrize("text", ["rooms 0, 1, 2\nstart 0, 1\ngoal 2, 1\n", "#####\n# S #\n#####\ngrid 3 x 1\n"])
def test_a_world_that_looks_like_another_format(tmp_path, text):
    assert len(load(tmp_path, "piped", text).states) == 3


def test_a_plain_world_loads_no_reader():
    code = f"import qldsl, sys; qldsl.load({str(HOUSE)!r}); print([m for m in sys.modules if 'qldsl.formats' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("plan", "steps"),
    [
        ("+-----+\n|  S  |\n+-- --+\n|  G  |\n+-----+\n", 2),
        ("+-----+\n|  S  |\n+---  +\n|  G  |\n+-----+\n", 4),
        ("+---+---+\n| S |   |\n|     G |\n|   |   |\n+---+---+\n", 5),
    ],
)
def test_a_doorway_is_never_read_as_a_wall(plan, steps, tmp_path):
    (path := tmp_path / "plan.txt").write_text(plan)
    with pytest.raises(qldsl.WorldError, match="this wall has a gap") as refused:
        qldsl.load(path)
    assert '--legend "+=wall,-=wall,|=wall"' in str(refused.value)
    assert len(qldsl.load(path, legend="+=wall,-=wall,|=wall").solve().path().actions) == steps
