"""A fence's options, its confinement and its budget."""

import os
import shutil

import pytest
from PIL import Image

from qldsl.source.diagnostics import WorldError
from tests.embed.documents import FALSE, GOOD, GRID, SECRET, fence, outcome, write
from tests.support import HOUSE, WORLDS, cli

BIG = "grid {0} x {0}\nstart (0, 0)\ngoal (1, 1)\n".format


@pytest.mark.parametrize(
    ("head", "command"),
    [
        ("", "run"),
        ("show=policy,q from=2 source=false", "run --show policy,q --from 2"),
        ("learner=blend seed=3 rate='0.5->0.1'", "run --learner blend --seed 3 --rate 0.5->0.1"),
        ('METHOD=sarsa episodes="5" to=0 discount=1/2', "run --method sarsa --episodes 5 --to 0 --discount 1/2"),
        ("solve", "solve"),
        ("iterations=2 show=values", "solve --iterations 2 --show values"),
        ("policy=random", "solve --policy random"),
        ("policy=random iterations=0..2,inf", "solve --policy random --iterations 0,1,2,inf"),
        ("method=policy-iteration", "solve --method policy-iteration"),
        ("solve method=value-iteration show=q", "solve --method value-iteration --show q"),
    ],
)
def test_an_option_does_what_the_command_lines_does(head, command, here):
    shutil.copy(HOUSE, here)
    assert outcome(fence("", f"file=house.world {head}"), here).ready.text == cli(*command.split(), HOUSE).stdout


def test_options_may_be_fields_and_a_cell_needs_no_quotes(here):
    inline = outcome(fence(GRID, "from=(1, 0) show=path"), here).ready.text
    assert "(1,0) → (1,1) → (2,1)" in inline
    assert outcome(fence(f":from: (1, 0)\n:show: path\n\n{GRID}"), here).ready.text == inline


def test_a_fences_claims_are_tested_with_its_options(here):
    body = "param prize = 1\n" + FALSE.replace("reward 1", "reward prize")
    assert outcome(fence(body, "set=prize=2"), here).ready
    assert not outcome(fence(body), here).ready


def test_show_none_learns_nothing_but_still_checks(here):
    assert outcome(fence(GOOD, "show=none episodes=1e12"), here).ready.text is None
    assert [each.line for each in outcome(fence(FALSE, "show=none"), here).diagnostics] == [5]


@pytest.mark.parametrize(
    ("head", "marked", "message"),
    [
        ("shw=q", "shw=q", "did you mean `show`?"),
        ("alpha=1", "alpha=1", "it is called `rate` here"),
        ("from=garden show=polcy", "show=polcy", "did you mean `policy`?"),
        ("source=maybe", "source=maybe", "is `true` or `false`"),
        ("seed=1 seed=2", "seed=2", "given twice"),
        ("rate=2", "rate=2", "between 0 and 1"),
        ("discount=2", "discount=2", "between 0 and 1"),
        ("set=slip", "set=slip", "NAME=N"),
        ("title=", "title=", "needs a value"),
        ("solve episodes=5", "episodes=5", "would ignore `episodes`"),
        ("solve show=verdict", "show=verdict", "has no verdict"),
        ("policy=random iterations=2 show=verdict", "show=verdict", "has no verdict"),
        ("iterations=1,x", "iterations=1,x", "whole number"),
        ("iterations=2 method=sarsa", "method=sarsa", "would ignore `method`"),
        ("method=value-iteration rate=1", "rate=1", "would ignore `rate`"),
        ("file=a.world", "file=a.world", "both a `file` and a world"),
        ("policy=/etc/hostname", "policy=/etc/hostname", "can only be `random`"),
        ("budget=100", "budget=100", "no option `budget`"),
        ("roots=/", "roots=/", "no option `roots`"),
        ("from=attic", "```world from=attic", "`attic` cannot be a start"),
    ],
)
def test_a_wrong_option_is_marked(head, marked, message, here):
    [error] = outcome(fence(GOOD, head, "> "), here).diagnostics
    assert message in error.message
    assert (error.line, error.source_line[error.column - 1 : error.end_column - 1]) == (1, marked)


def test_a_wrong_included_file_is_reported_at_the_fence_and_in_the_file(here):
    write(here, {"false.world": FALSE})
    found = outcome("text\n\n" + fence("", "file=false.world"), here).diagnostics
    assert [(each.file, each.line) for each in found] == [("page.md", 3), (str(here / "false.world"), 4)]


@pytest.mark.parametrize("path", ["../secret.txt", "{outside}/secret.txt", "link.txt", "up/secret.txt", "../absent"])
@pytest.mark.parametrize("way", ["file", "map", "map in a file"])
def test_nothing_outside_the_root_is_read(way, path, here):
    write(here.parent, {"secret.txt": SECRET})
    (here / "link.txt").symlink_to("../secret.txt")
    (here / "up").symlink_to("..")
    path = path.format(outside=here.parent)
    write(here, {"inner.world": f'map "{path}"'})
    head = {"file": f'file="{path}"', "map": "", "map in a file": "file=inner.world"}[way]
    said = str(WorldError(outcome(fence("" if head else f'map "{path}"\n', head), here).diagnostics))
    assert "outside the folder" in said
    assert "hunter2" not in said


def test_a_maps_image_is_confined_too(here):
    Image.new("L", (2, 1), 255).save(here.parent / "secret.png")
    settings = "resolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
    write(here, {"map.yaml": f"image: ../secret.png\n{settings}"})
    page = fence('map "map.yaml"\ngoal (1, 0)\n')
    assert "outside the folder" in outcome(page, here).diagnostics[0].message
    write(here, {"map.yaml": f"image: open.png\n{settings}"})
    shutil.copy(here.parent / "secret.png", here / "open.png")
    assert outcome(page, here).ready.world.states == ["(0,0)", "(1,0)"]


def test_a_file_of_another_format_takes_its_options(here):
    write(here, {"r.csv": "0,5\n0,0\n"})
    ready = outcome(fence("", "file=r.csv missing=0 to=1 solve"), here).ready
    assert (ready.result.value("0"), ready.source) == (5, None)


def test_a_pipe_is_not_read(here):
    os.mkfifo(here / "pipe.world")
    assert "not an ordinary file" in outcome(fence("", "file=pipe.world"), here).diagnostics[0].message


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("show=none", BIG(4000)),
        ("", BIG(8) + "item coin at (2..7, 2..4) reward 1\n"),
        ("episodes=1e12", GRID),
        ("iterations=1e12", "grid 30 x 30\ndiscount 0.999999999\n"),
        ("show=r", "rooms 0..3000\ndoor 0..2999 -> 3000\ngoal 3000\n"),
        ("show=q", BIG(50) + f"item {'long' * 5000} at (2, 2)\n"),
        ("", GOOD + "# padding\n" * 50_000),
        ("file=long.world", ""),
    ],
    ids=["grid", "items", "episodes", "iterations", "table", "names", "text", "included text"],
)
def test_the_budget_stops_a_large_job(head, body, here):
    write(here, {"long.world": GOOD + "# padding\n" * 50_000})
    [error] = outcome(fence(body, head), here, allowance=0.1).diagnostics
    assert error.line == 1 and "budget" in error.message


def test_the_budget_can_be_raised():
    text = fence("", "file=taxi.world")
    assert not outcome(text, WORLDS, allowance=0.001).ready
    assert outcome(text, WORLDS).ready


def test_the_budget_counts_each_round_that_is_shown(here):
    body = "rooms 0..200\ndoor 0..199 -> 200\ngoal 200\n"
    assert outcome(fence(body, "iterations=99 show=q"), here).ready
    [error] = outcome(fence(body, "iterations=0..99 show=q"), here).diagnostics
    assert "budget" in error.message
