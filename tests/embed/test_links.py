"""The "edit and run" link: what it holds, and where each host points it."""

import json
import re
import shutil
import zlib
from base64 import urlsafe_b64decode
from html import unescape
from urllib.parse import urljoin

import numpy as np
import pytest
from markdown import markdown

from qldsl.embed import links
from tests.embed.documents import GOOD, GRID, fence, outcome, write
from tests.embed.test_extension import build
from tests.embed.test_pandoc import braced, pandoc
from tests.embed.test_sphinx import project, sphinx
from tests.playground.asking import Asker
from tests.support import WORLDS

SLIPPERY = "param p = 0.1  # of a slip\n" + GRID + "slip p\n"
FILES = {
    "in/plan.world": "param cost = -1\ngrid 3 x 3\ngoal (2, 2) reward 5\nreward cost per step\n",
    "in/mine.world": 'include "plan.world"\n',
    "maze.txt": "S.#\n..G\n",
    "q.csv": "state,hall,garden\nhall,,3\n",
}


def page_in(fragment):
    return {"files": {}} | json.loads(zlib.decompress(urlsafe_b64decode(fragment.partition("#world=")[2] + "==")))


def addresses(html):
    return [unescape(each) for each in re.findall(r'<a href="([^"]*)"[^>]*>edit and run', html)]


@pytest.mark.parametrize(
    ("body", "head"),
    [
        (GOOD, ""),
        (SLIPPERY.replace("expect", "# expect"), "set=p=1/3 discount=0.5"),
        (GRID.replace("expect", "# expect"), "from=(1,0) to=(0,1)"),
        ("", "file=house.world from=2 discount=0.5"),
        ("", "file=in/mine.world set=cost=-2 to=(1,1)"),
        ('include "in/mine.world"\n', ""),
        ('map "maze.txt"\n', ""),
        ("rooms hall, garden\ndoor hall -> garden\ngoal garden\n", "method=sarsa initial=q.csv episodes=3"),
    ],
)
def test_it_opens_the_fences_own_world(body, head, here):
    write(here, FILES)
    shutil.copy(WORLDS / "house.world", here)
    ready = outcome(fence(body, head), here).ready
    page = page_in(links.of_fence(ready))
    asker = Asker()
    assert asker.open(page)["problems"] == []
    assert np.array_equal(asker.session._world.solve().Q, ready.world.solve().Q, equal_nan=True)
    assert asker.session._world.starts == ready.world.starts
    if "pick" in page:
        asker.show(page["pick"])
        asker.finish()
        assert asker("download", format="csv") == ready.result.render("csv")


@pytest.mark.parametrize(
    ("body", "head"),
    [
        ("", "file=maze.txt"),
        ("rooms a\naction stay at a -> a reward 1\ndiscount 1\n", "iterations=2"),
        ("rooms a, b\nvar n = 0..2\ndoor a -> b\ngoal b\n", 'from="a with n=2"'),
    ],
)
def test_there_is_none_where_it_would_be_another_world(body, head, here):
    write(here, FILES)
    assert links.of_fence(outcome(fence(body, head), here).ready) == ""


def test_without_answers_it_holds_only_what_the_page_shows(here):
    write(here, FILES)
    assert "expect" not in page_in(links.of_fence(outcome(fence(GOOD), here, answers=False).ready))["text"]
    for text in (fence(GOOD, "show=world"), fence(GOOD, "source=false"), fence('include "in/plan.world"\n')):
        assert links.of_fence(outcome(text, here, answers=False).ready) == ""


@pytest.mark.parametrize("address", ["javascript:alert(1)", "a b", "play/#x", 3])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(SystemExit, match="`playground` must be an address"):
        markdown("", extensions=["qldsl"], extension_configs={"qldsl": {"playground": address}})


@pytest.mark.parametrize("tool", ["zensical", "mkdocs", "plug-in"])
def test_a_relative_address_is_from_the_sites_root(tool, here):
    if tool == "plug-in":
        write(here, {"mkdocs.yml": "site_name: Test\nplugins: [{qldsl: {playground: play/}}]\n"})
    pages = dict.fromkeys(("docs/index.md", "docs/a/b.md"), fence(GRID))
    assert build(tool.replace("plug-in", "mkdocs"), here, pages, "{qldsl: {playground: play/}}").returncode == 0
    for folder in ("", "a/b/"):
        [address] = addresses((here / "site" / folder / "index.html").read_text("utf-8"))
        assert urljoin(f"https://example.org/course/{folder}", address).startswith("https://example.org/course/play/#")
        assert page_in(address)["text"] == GRID


@pytest.mark.parametrize(("builder", "page"), [("html", "a/b.html"), ("dirhtml", "a/b/index.html")])
def test_sphinx(builder, page, here):
    project(here, {"a/b.md": "---\norphan: true\n---\n# B\n\n" + fence(GRID)}, settings="qldsl_playground = 'play/'")
    sphinx("-b", builder)
    [address] = addresses((here / "out" / page).read_text("utf-8"))
    assert urljoin(f"https://example.org/course/{page}", address).startswith("https://example.org/course/play/#world=")


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_pandoc(here):
    front = "---\nqldsl:\n  playground: https://example.org/play/\n---\n\n"
    for done in (pandoc(front + braced(GRID)), pandoc(braced(GRID), "-M", "playground=https://example.org/play/")):
        [address] = addresses(done.stdout)
        assert address.startswith("https://example.org/play/#world=")
    assert not addresses(pandoc(braced(GRID)).stdout)
    assert "must be an address" in pandoc(braced(GRID), "-M", "playground=javascript:alert(1)").stderr
