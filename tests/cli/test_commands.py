import csv
import io
import json

import pytest

import qldsl
from qldsl.cli import qldsl as group
from tests.support import GALLERY, HOUSE, WORLDS, cli

ESCAPES = '"\x1b]0;x\x07\x9b"'
HOSTILE = f'world "\x1b[31mred"\nrooms "=1+1", {ESCAPES}\ndoor "=1+1" -> {ESCAPES}\ngoal {ESCAPES}\n'


def as_json(*arguments, **keywords):
    return json.loads(cli(*arguments, "--format", "json", **keywords).stdout, parse_constant=pytest.fail)


def test_json_holds_every_section_by_default():
    found = as_json("run", HOUSE, "--from", 2)
    assert list(found) == ["format", "title", "discount", "r", "allowed", "q", "values", "policy", "path", "verdict"]
    assert (found["format"], found["title"], found["discount"]) == (1, "House", 0.8)
    assert found["path"] == {"states": list("2315"), "actions": list("315"), "reward": 100, "reaches_goal": True}
    assert list(found["verdict"]) == ["optimal", "loss", "wrong", "unvisited", "q_error", "updates"]
    assert (found["policy"]["3"], found["policy"]["5"]) == (["1", "4"], [])
    assert (found["q"]["5"], found["r"]["5"]) == ({"1": 0, "4": 0, "5": 0}, {"1": 0, "4": 0, "5": 100})
    assert list(as_json("solve", HOUSE, "--show", "values"))[3:] == ["values"]


def test_what_cannot_finish_is_null():
    found = as_json("solve", WORLDS / "thin-walls.world")
    assert (found["values"]["(4,1)"], found["q"]["(4,1)"]["up"], found["policy"]["(4,1)"]) == (None, None, [])
    assert "× cannot finish" in cli("solve", WORLDS / "thin-walls.world").stdout


def test_a_path_with_chance_is_the_likeliest_route():
    path = as_json("solve", WORLDS / "frozen-lake.world")["path"]
    assert (path["states"][0], path["states"][-1], path["reaches_goal"]) == ("(0,0)", "(3,3)", True)
    assert path["success"] == pytest.approx(14 / 17)
    assert path["mean_steps"] > len(path["actions"])


@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_every_section_in_every_format(path):
    sections = "r,allowed,q,values,policy,path,verdict"
    for format in ("text", "csv", "json"):
        printed = cli("run", path, "--steps", 300, "--show", sections, "--format", format).stdout
        assert "nan" not in printed.lower().replace("cannot", "")
        assert printed == cli("run", path, "--steps", 300, "--show", sections, "--format", format).stdout


def test_a_large_table_is_summarised_unless_it_is_asked_for():
    text = "grid 100 x 100\nstart (0,0)\ngoal (99,99)\n"
    brief = cli("solve", "-", stdin=text).stdout
    assert len(brief.splitlines()) < 15
    assert "`--show policy` prints it whole" in brief
    whole = cli("solve", "-", "--show", "policy,path", stdin=text).stdout
    assert whole.count("↓") == 9900
    assert "…" not in whole


def test_users_text_stays_text():
    for command in (["run"], ["trace"], ["compare", "--seeds", 2]):
        for format in ("text", "csv", "json"):
            printed = cli(*command, "-", "--format", format, stdin=HOSTILE).stdout
            assert not {"\x1b", "\x07", "\x9b"} & set(printed)
            if format == "csv":
                assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(printed)) for cell in row)
    assert as_json("solve", "-", stdin=HOSTILE)["title"] == "\x1b[31mred"
    assert "\x1b" not in cli("run", "-", stdin=HOSTILE + 'goal "\x1b[2J"', status=1).stderr


def test_the_suffix_picks_the_format(tmp_path):
    for name, start in (("a.json", "{"), ("a.csv", "state,"), ("a.dot", "digraph"), ("a.txt", "House")):
        assert cli("solve", HOUSE, "-o", tmp_path / name).stdout == ""
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "slip=1"], "no parameter `slip`"),
        (["--set", "slip"], "NAME=VALUE"),
        (["--discount", "1.5"], "between 0 and 1"),
        (["--discount", "0,8"], "such as 0.5"),
        (["--from", "attic"], "no room `attic`"),
        (["--to", "(0,0)"], "no grid"),
        (["--show", "polcy"], "did you mean `policy`"),
        (["--rate", "fast"], "give it like `0.5`"),
        (["--tolerance", "0"], "above 0"),
        (["-o", "out.xyz"], "add `--format`"),
        (["-o", "no/such/folder.json"], "no such folder"),
    ],
)
def test_bad_usage(arguments, message):
    result = cli("run", HOUSE, *arguments, status=2)
    assert message in result.stderr
    assert not result.stdout


def test_examples():
    assert len(cli("example").stdout.splitlines()) == len(GALLERY)
    assert cli("example", "tolls").stdout == (WORLDS / "tolls.world").read_text(encoding="utf-8")
    assert "did you mean `house`" in cli("example", "hose", status=2).stderr


def test_help_has_an_example_for_each_command():
    assert qldsl.__version__ in cli("--version").stdout
    for name in group.list_commands(None):
        assert f"  qldsl {name}" in cli(name, "--help").stdout
        assert f"  qldsl {name}" in cli("--help").stdout


@pytest.mark.parametrize(
    ("given", "meant"), [("--alpha", "--rate"), ("--epsilon", "--explore"), ("--gamma", "--discount")]
)
def test_an_option_in_the_books_words_is_translated(given, meant):
    assert meant in cli("run", WORLDS / "house.world", given, "0.5", status=2).stderr


def test_a_csv_export_says_how_to_read_it_back(tmp_path):
    said = cli("export", WORLDS / "house.world", "-o", tmp_path / "house.csv").stderr
    assert "`--discount 0.8`" in said
