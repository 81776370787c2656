"""Real conversions by pandoc."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest

from tests.embed.documents import FALSE, GOOD, GRID, OPENINGS, SECRET, fence, write
from tests.support import ROOT, cli

pytestmark = pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
FILTER = shutil.which("qldsl-pandoc", path=sysconfig.get_path("scripts"))


def braced(body, options=""):
    return f"```{{.world {options}}}\n{body}```\n\n"


def pandoc(text, *options, **environment):
    command = ["pandoc", "--filter", FILTER, *options]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", env=os.environ | environment)
    assert "Traceback" not in done.stderr
    return done


def test_html_has_inline_pictures(here):
    page = (
        "\n".join(f"```{opening}\n{GOOD}```\n" for opening in OPENINGS[:-1])
        + f"\n- item\n\n{fence(GRID, margin='    ')}"
    )
    html = pandoc(page).stdout
    assert html.count('role="img"') == len(OPENINGS) and "<b>hall" not in html and not list(here.iterdir())


@pytest.mark.parametrize(
    "page", [braced(FALSE), fence(FALSE, "show=q"), f"[^1]\n\n[^1]:\n{fence(FALSE, margin='    ')}"]
)
def test_no_false_claim_passes(page, here):
    done = pandoc(page)
    assert done.returncode and "1 error in this document's worlds" in done.stderr


def test_under_quarto_an_error_has_the_files_line(here):
    write(here, {"in/a.qmd": (page := "text\n\n" + braced(FALSE, "show=q"))})
    assert "in/a.qmd:7:" in pandoc(page, QUARTO_DOCUMENT_PATH="in", QUARTO_DOCUMENT_FILE="a.qmd").stderr


def test_a_page_cannot_widen_its_root(here):
    write(here.parent, {"shared/a.world": GOOD, "secret": SECRET})
    done = pandoc('---\nqldsl: {roots: [".."]}\n---\n\n' + braced("", "file=../secret"))
    assert "outside the folder" in done.stderr and "hunter2" not in done.stderr
    assert pandoc(braced("", "file=../shared/a.world"), QLDSL_ROOTS="../shared").returncode == 0


@pytest.mark.parametrize("reader", ["markdown", "commonmark_x"])
def test_a_block_that_render_wrote_gives_no_answer_away(reader, here):
    write(here, {"page.md": braced(GOOD, ".answer") + "After.\n"})
    cli("render", "page.md", "--pictures", "pictures")
    html = pandoc("", "page.md", "-f", reader, "-M", "answers=false").stdout
    assert "After." in html and not re.search("garden|<img|render", html)


@pytest.mark.parametrize("reader", ["gfm", "commonmark"])
def test_a_reader_that_would_drop_the_answer_mark_is_refused(reader, here):
    done = pandoc(fence(GOOD, "answer"), "-f", reader, "-M", "answers=false")
    assert done.returncode and not done.stdout and "commonmark_x" in done.stderr
    assert "garden" in pandoc(fence(GOOD), "-f", reader).stdout


def test_answers_are_left_out(here):
    html = pandoc(braced(GOOD, "show=world") + braced(GRID, ".answer"), "-M", "answers=false").stdout
    assert html.count('class="qldsl-world"') == 1 and "expect" not in html


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_pdf_has_a_picture_and_tables(here):
    page = braced("grid 3 x 3\nmoves 8\ngoal (2,2)\n", "show=q") + braced(GOOD.replace("->", "↔"), "trace=true")
    latex = pandoc(page, "-t", "latex").stdout
    assert r"\includegraphics" in latex and r"\begin{tabular}" in latex
    done = pandoc(page, "-o", "a.pdf")
    assert done.returncode == 0 and (here / "a.pdf").stat().st_size > 10_000, done.stderr


def test_the_documented_lua_line_runs_the_filter(here):
    [line] = re.findall(r"```lua\n(.*)", (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8"))
    write(here, {"qldsl.lua": line, "a.md": braced(GRID)})
    path = os.pathsep.join([os.path.dirname(FILTER), os.environ["PATH"]])
    done = subprocess.run(["pandoc", "a.md", "-L", "qldsl.lua"], capture_output=True, env=os.environ | {"PATH": path})
    assert b'role="img"' in done.stdout
