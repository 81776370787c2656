"""Real builds, from reST and from MyST."""

import re
import shutil
import subprocess
import sys
from textwrap import indent
from xml.etree import ElementTree
from zipfile import ZipFile

from tests.embed.documents import FALSE, GOOD, GRID, OPENINGS, SECRET, directive, fence, line_of, write
from tests.support import cli


def project(folder, pages, extensions=("qldsl", "myst_parser"), settings=""):
    index = "Home\n====\n\n.. toctree::\n   :glob:\n\n   *\n"
    conf = f"extensions = {list(extensions)}\nmyst_enable_extensions = ['colon_fence']\n{settings}"
    write(folder / "docs", {"conf.py": conf, "index.rst": index, **pages})


def sphinx(*options, status=0):
    command = [sys.executable, "-m", "sphinx", "-q", "--no-color", *options, "docs", "out"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def pages(body):
    """Each has a world at the top level, one with options in each of the two forms, and nested ones."""
    rest = directive(body) + directive(body, "source=false", ":title: <u>caption\n:show: q\n")
    myst = fence(body, 'title="<u>caption" show=q') + f"```{{world}}\n:source: false\n\n{body}```\n"
    myst += f"\n- item\n\n{fence(body, margin='  > ')}\n:::::{{tip}}\n````{{note}}\n{fence(body)}````\n:::::\n"
    myst += f"\n```{{eval-rst}}\n{directive(body)}```\n\n````md\n{fence(FALSE)}````\n"
    return {
        "a.rst": f"A\n=\n\n{rest}.. note::\n\n{indent(directive(body), '   ')}",
        "b.md": f"---\nauthor: x\n---\n# B\n\n{myst}",
    }


def test_good_pages(here):
    project(here, pages(GOOD))
    assert sphinx("-W") == ""
    built = {name: (here / "out" / f"{name}.html").read_text(encoding="utf-8") for name in "ab"}
    assert [html.count('role="img"') for html in built.values()] == [3, 5]
    for html in built.values():
        assert "&lt;b&gt;hall" in html and "<b>hall" not in html
        assert "&lt;u&gt;caption" in html and "<u>" not in html
        assert '<span class="k">door</span>' in html
    assert (here / "out" / "_static" / "qldsl.css").exists()
    sphinx("-E")
    assert (here / "out" / "b.html").read_text(encoding="utf-8") == built["b"]
    sphinx("-b", "text")
    assert "Verdict: optimal" in (here / "out" / "a.txt").read_text(encoding="utf-8")


def test_every_way_to_name_the_language(here):
    openings = [*OPENINGS, 'world linenums="7" hl_lines="2"']
    project(here, {"a.md": "# A\n\n" + "".join(f"```{opening}\n{GOOD}```\n" for opening in openings)})
    assert sphinx("-W") == ""
    html = (here / "out" / "a.html").read_text(encoding="utf-8")
    assert html.count('role="img"') == len(openings) and '<span class="hll"><span class="linenos"> 8</span>' in html


def test_a_false_claim_in_an_included_page_is_found_under_any_name(here):
    write(here, {"part.md": f"```{{ .world }}\n{FALSE}```\n"})
    project(here, {"a.md": "# A\n\n```{include} ../part.md\n```\n"})
    assert "is 1, not 2" in sphinx(status=1)


def test_a_false_claim_fails_every_build_where_check_says(here):
    project(here, pages(FALSE) | {f"more{number}.rst": "More\n====\n" for number in range(5)})
    places = [line.split(": ")[0] for line in cli("check", "docs", status=1).stderr.split("\n") if "error" in line]
    assert len(places) == 8 and f"docs/b.md:{line_of(pages(FALSE)['b.md'], 'expect')}:29" in places
    for options in (["-j", "2"], []):
        assert [line.split(": ")[0] for line in sphinx(*options, status=1).split("\n") if "ERROR" in line] == places
    project(here, pages(GOOD))
    assert sphinx() == ""


def test_an_included_file_is_a_dependency_and_only_the_config_widens_the_root(here):
    page = "A\n=\n\n" + directive("", "file=../worlds/a.world")
    write(here, {"worlds/a.world": GRID, "secret": SECRET})
    project(here, {"a.rst": page}, ["qldsl"], "qldsl_roots = ['../worlds']")
    sphinx()
    write(here, {"worlds/a.world": FALSE, "docs/b.rst": "B\n=\n\n" + directive('map "../secret"\n')})
    said = sphinx(status=1)
    assert "docs/a.rst:4:1: ERROR: this fence includes worlds/a.world" in said
    assert "outside the folder" in said and "hunter2" not in said


def test_latex_gets_pictures_and_tables(here):
    diagonal = "grid 3 x 3\nmoves 8\nstart (0,0)\ngoal (2,2)\n"
    project(here, {"a.md": "# A\n\n" + fence(diagonal, "show=policy picture=false") + fence(GOOD.replace("->", "↔"))})
    assert sphinx("-W", "-b", "latex") == ""
    [tex], [picture] = (here / "out").glob("*.tex"), (here / "out").glob("qldsl-*.pdf")
    assert all(part in tex.read_text(encoding="utf-8") for part in (picture.name, r"\begin{tabular}", r"\searrow"))
    if shutil.which("pdflatex"):
        done = subprocess.run(["pdflatex", "-halt-on-error", tex.name], cwd=tex.parent, capture_output=True, input=b"")
        assert done.returncode == 0, done.stdout[-1000:]


def test_an_epub_declares_its_svg(here):
    project(here, {"a.md": "# A\n\n" + fence(GOOD), "b.md": "# B\n"})
    sphinx()  # which reads every page, and makes no LaTeX tables
    sphinx("-b", "epub")
    [book] = (here / "out").glob("*.epub")
    manifest = ElementTree.fromstring(ZipFile(book).read("content.opf"))
    assert [item.get("href") for item in manifest.iter() if item.get("properties") == "svg"] == ["a.xhtml"]
    assert ElementTree.fromstring(ZipFile(book).read("a.xhtml")).find(".//{*}svg") is not None


def test_no_file_of_a_site_without_answers_has_one(here):
    page = "# A\n\n" + fence(GRID, "show=world") + fence(GOOD, "answer")
    project(here, {"a.md": page}, settings="qldsl_answers = False")
    cli("render", "docs/a.md")
    sphinx("-d", "cache")
    texts = [path.read_bytes() for path in (here / "out").rglob("*") if path.is_file() and "_static" not in path.parts]
    assert any(b"qldsl-world" in text for text in texts) and not any(
        re.search(b"expect|garden", text) for text in texts
    )
