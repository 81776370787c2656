"""Real builds, with the plain theme and with Material."""

import logging
import re
import subprocess
import sys
from unittest.mock import Mock

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from tests.embed.documents import (
    EVERY_FENCE,
    FALSE,
    FENCES,
    GOOD,
    GRID,
    SECRET,
    SNIPPETS,
    fence,
    line_of,
    nested,
    write,
)
from tests.support import GALLERY, ROOT, cli

THEMES = {
    "plain": "markdown_extensions: [admonition, def_list, md_in_html]\n",
    "material": """theme: {name: material, font: false}
markdown_extensions:
  - admonition
  - def_list
  - footnotes
  - md_in_html
  - pymdownx.details
  - pymdownx.snippets
  - pymdownx.superfences: {preserve_tabs: true}
  - pymdownx.tabbed: {alternate_style: true}
""",
}


def site(folder, page, theme="plain", plugin="qldsl"):
    write(folder, {"mkdocs.yml": f"site_name: Test\nplugins: [{plugin}]\n{THEMES[theme]}", "docs/index.md": page})


def built(folder, dirty=False):
    config = load_config(str(folder / "mkdocs.yml"))
    config.plugins.on_startup(command="build", dirty=dirty)
    build(config, dirty=dirty)
    html = (folder / "site" / "index.html").read_text(encoding="utf-8")
    return html.partition("</html>")[0]  # the plain theme adds the time after it


@pytest.mark.parametrize("theme", THEMES)
def test_a_good_page(theme, here):
    page = fence(GOOD + 'world "<i>title"\n', 'title="<u>caption" show=q,path') + fence(GRID) * 2
    site(here, f"{page}\n````markdown\n{fence(FALSE)}````\n", theme)
    html = built(here)
    assert html.count('class="qldsl-world"') == html.count('role="img"') == 3
    for name in ("b>hall", "i>title", "u>caption"):
        assert f"&lt;{name}".replace(">", "&gt;") in html and f"<{name}" not in html
    assert "```world" in re.sub("<[^>]*>", "", html)
    identifiers = re.findall(r' id="([^"]*)"', html)
    assert len(identifiers) == len(set(identifiers))
    assert "assets/qldsl.css" in html and (here / "site" / "assets" / "qldsl.css").exists()
    assert built(here) == html


@pytest.mark.parametrize("theme", THEMES)
def test_a_false_claim_fails_every_build(theme, here):
    page = "---\ntitle: Front matter\n---\n\n" + nested("admonition", FALSE)
    site(here, page, theme)
    for options in ([], ["--dirty"]):
        command = [sys.executable, "-m", "mkdocs", "build", *options]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert f"docs/index.md:{line_of(page, 'expect')}:33: error" in done.stderr


@pytest.mark.parametrize(
    ("place", "around"),
    [
        ("list", "li"),
        ("tight list", "li"),
        ("quote", "blockquote"),
        ("quote in a list", "blockquote"),
        ("folded admonition", "details"),
        ("definition", "dd"),
    ],
)
def test_a_figure_stays_inside_its_container(place, around, here):
    site(here, nested(place, GOOD), "material")
    before = built(here).split("<article")[1].split('class="qldsl-world"')[0]
    assert before.count(f"<{around}") == before.count(f"</{around}>") + 1


def test_check_and_the_build_find_the_same_fences(here):
    site(here, EVERY_FENCE, "material")
    write(here, SNIPPETS)
    html = built(here)
    assert html.count('class="qldsl-world"') == FENCES and "```" not in html
    assert cli("check", "docs").stdout == f"{FENCES} worlds, {FENCES} expectations: ok\n"


def test_a_snippets_fence_is_checked(here, caplog):
    site(here, '--8<-- "part.md"\n', "material")
    write(here, {"part.md": fence(FALSE)})
    with pytest.raises(Abort):
        built(here)
    assert "docs/index.md (as expanded):5:29: error" in caplog.text


def test_a_block_that_render_wrote_is_not_shown_twice(here):
    site(here, fence(GOOD))
    plain = built(here)
    cli("render", "docs")
    assert built(here) == plain


def test_only_the_config_widens_the_root(here, caplog):
    write(here.parent, {"shared/a.world": GOOD, "secret": SECRET})
    page = fence("", "file=../../shared/a.world")
    site(here, page + fence("", "file=../../secret"))
    with pytest.raises(Abort):
        built(here)
    assert caplog.text.count("outside the folder") == 2 and "hunter2" not in caplog.text
    site(here, page, plugin="{qldsl: {roots: [../shared]}}")
    assert "&lt;b&gt;hall" in built(here)
    site(here, page, plugin="{qldsl: {roots: [../shared], budget: 0.000001}}")
    with pytest.raises(Abort):
        built(here)
    assert "budget" in caplog.text


def test_an_included_file_is_a_dependency(here):
    site(here, fence("", "file=../a.world"))
    write(here, {"a.world": GOOD})
    built(here)
    write(here, {"a.world": GOOD.replace("garden", "orchard")})
    assert "orchard" in built(here, dirty=True)
    config, server = load_config(), Mock()
    build(config)
    config.plugins["qldsl"].on_serve(server, config=config, builder=None)
    server.watch.assert_called_once_with(str(here / "a.world"))


def test_the_projects_own_site(tmp_path, caplog):
    build(load_config(str(ROOT / "mkdocs.yml"), site_dir=str(tmp_path)))
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING] == []
    shown = re.findall(r"file=\.\./worlds/(\S+)", (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8"))
    assert sorted(shown) == sorted(path.name for path in GALLERY)
    assert (tmp_path / "gallery" / "index.html").read_text(encoding="utf-8").count('role="img"') == len(GALLERY)


@pytest.mark.parametrize("answers", [True, False])
def test_a_published_world_file_gives_no_answer_away(answers, here):
    site(here, fence("", "file=flat.world"), plugin=f"qldsl: {{answers: {answers}}}")
    write(here, {"docs/flat.world": GOOD})
    built(here)
    published = (here / "site" / "flat.world").read_text("utf-8")
    assert "rooms" in published and ("expect" in published) == answers
