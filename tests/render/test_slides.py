"""Images, tables and numbers for slides and homework."""

import io
import json
import re
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest
from markdown_it import MarkdownIt
from PIL import Image

import qldsl
from qldsl.render.digits import writer
from tests.support import WORLDS, cli, gallery, world

HOUSE = WORLDS / "house.world"
NAMES = ["a_b & $x% #1", "\\input{no}~^", "<c>|*é*", "[x](y) `z`", "1. --"]
ODD = qldsl.from_transitions([(a, "go", 1, b, -1) for a, b in pairwise(NAMES)], goal=NAMES[-1])


def test_a_png_is_twice_the_size_of_its_svg(tmp_path):
    cli("solve", HOUSE, "-o", tmp_path / "a.png")
    width = int(re.search(r'width="(\d+)"', gallery("house").solve().render("svg"))[1])
    image = Image.open(tmp_path / "a.png")
    assert image.width == 2 * width and len(image.getcolors(1 << 24)) > 100


def test_a_pdf_of_a_comparison(tmp_path):
    cli("compare", HOUSE, "--seeds", 3, "-o", tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_gif_shows_training_or_rounds(tmp_path):
    assert Image.open(io.BytesIO(gallery("house").learn(episodes=3).render("gif"))).n_frames > 3
    assert Image.open(io.BytesIO(gallery("corners").solve(iterations="0..2").render("gif"))).n_frames == 3
    assert "shows training" in cli("solve", HOUSE, "-o", tmp_path / "a.gif", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_names_stay_text_in_markdown():
    tokens = MarkdownIt().enable("table").parse(ODD.solve().render("md", "q,policy,path"))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in inlines for part in parts} <= {"text", "hardbreak"}
    assert set(NAMES) <= {"".join(part.content for part in parts) for parts in inlines}
    assert [token.type for token in tokens].count("table_open") == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_tables_compile_with_no_package(tmp_path):
    diagonal = world("grid 30 x 3; moves 8; start (0,0); goal (2,2); wall right of (0,2)")
    tables = [
        ODD.solve().render("tex", "q,policy,path"),
        diagonal.learn().render("tex", "policy,values,q,verdict"),
        gallery("corners").solve(iterations="1,inf").render("tex"),
        gallery("four-by-three").solve().render("tex", "world"),
    ]
    assert r"\searrow" in tables[1] and r"\input" not in tables[0]
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{''.join(tables)}\end{{document}}", "utf-8"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0 and b"Overfull \\vbox" not in done.stdout, done.stdout[-1000:]


def test_normalising_gives_the_tutorials_table():
    house = world(HOUSE.read_text(encoding="utf-8").replace("reward 100", "reward 100 continuing").split("\nexpect")[0])
    text = house.solve().render(show="q", normalise=True, digits=0, caption=False)
    assert text.startswith("Q ") and text.splitlines()[4].split() == ["3", "0", "80", "51", "0", "80", "0"]
    assert "scaled by 100 / 500" in house.solve().render(normalise=True)
    assert "none here is above 0" in cli("solve", WORLDS / "cliff.world", "--normalise", status=2).stderr


def test_digits_reach_every_format():
    result = gallery("four-by-three").solve()
    for format in ("text", "md", "tex", "csv"):
        assert set(map(len, re.findall(r"\.(\d+)", result.render(format, "values,q", digits=2, caption=False)))) <= {
            1,
            2,
        }
    assert json.loads(result.render("json", "values", digits=2))["values"]["(1,1)"] == 0.75
    assert "<td>80.00</td>" in gallery("house").solve().render("html", "values", digits=2)
    with pytest.raises(qldsl.UsageError, match="0 to 15"):
        result.render(digits=-1)


@pytest.mark.parametrize(
    ("numbers", "written"),
    [
        ([0.7053082, 0.66, 0], "0.7053 0.6600 0"),
        ([-123.456, 7.23456], "-123.5 7.2"),
        ([-123.456, 1.23456], "-123.46 1.23"),
        ([80, 51.2, 100], "80 51.2 100"),
        ([-1e9, 0.00123], "-1000000000 0.00123"),
        ([1.5e-16, 2e-16], "1.5e-16 2e-16"),
    ],
)
def test_a_tables_numbers_share_their_places_unless_that_would_hide_one(numbers, written):
    assert " ".join(map(writer(np.array(numbers, float), 4), numbers)) == written


def test_rounding_noise_prints_as_zero_and_a_small_number_does_not():
    doors = "door a -> b; door b -> c reward 0.1; door c -> d reward 0.2; door d -> z reward -0.3"
    result = world(f"rooms a, b, c, d, tiny, z; {doors}; door tiny -> z reward 1e-17; goal z; discount 1").solve()
    assert 0 < abs(result.value("a")) < 1e-15
    values = dict(line.split() for line in result.render(show="values", caption=False).splitlines())
    assert (values["a"], values["b"], values["tiny"]) == ("0", "0", "1e-17")
    assert {*re.findall(r"\d\.?\d*e-1\d", result.render("dot"))} <= {"1.0e-17", "1e-17"}


def test_the_question_has_chances_and_rewards_and_no_answer():
    text = cli("run", WORLDS / "four-by-three.world", "--show", "world").stdout
    assert re.search(r"\(1,3\) +up +\(1,3\) +0.9 +-0.04\n +\(2,3\) +0.1 ", text) and "Trap: (4,2)" in text
    assert not re.search("[↑→←]|0.745|Verdict|batch-q", text)
    assert re.search(r"play\(1\) .* -0.1 +1\n", gallery("maximization-bias").solve().render(show="world"))
    assert "qldsl export" in cli("solve", HOUSE, "--show", "world", "--format", "json", status=2).stderr
    assert "no other section" in cli("solve", HOUSE, "--show", "world,q", status=2).stderr


def test_a_gif_of_a_heavy_picture_has_fewer_frames():
    run = world("grid 14x14; start (0,0); goal (13,13); slip 0.2").learn(steps=20_000)
    film = Image.open(io.BytesIO(run.render("gif")))
    assert 8 <= film.n_frames < 20


@pytest.mark.parametrize("format", ["text", "md", "tex", "html"])
def test_every_format_leaves_out_the_same_layers(format):
    result = world("rooms a, b, c; door a <-> b, c; start a; goal b; item key at c").solve()
    assert "(1 more layer; " in result.render(format)
    assert "more layer" not in result.render(format, "policy")


def test_a_typeset_map_explains_its_marks():
    result = world("grid 4x1; obstacle (1,0); start (2,0); goal (3,0)").solve()
    assert "(× cannot finish)" in result.render("md", "values")
