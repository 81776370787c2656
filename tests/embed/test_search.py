"""A site's search finds the words round a picture, and nothing in it."""

import subprocess
import sys

import pytest

from tests.embed.documents import fence, write

WORLD = "grid 3x1\nstart (0,0)\ngoal (2,0) reward 900\ndiscount 0.83\n"
DRAWN = "747"
PAGE = f"# Home\n\nAardvark\n\n{fence(WORLD, 'solve')}\nZebra\n\n{fence(WORLD, 'solve')}\nYak\n"
MATERIAL = "theme: {name: material, font: false}\n"
SITES = {
    "mkdocs with the plug-in": ("mkdocs build", "plugins: [search, qldsl]", "search/search_index.json"),
    "sphinx": ("sphinx docs site", "", "searchindex.js"),
    "zensical": ("zensical build", "markdown_extensions: [qldsl]", "search.json"),
    "material": ("mkdocs build", f"{MATERIAL}markdown_extensions: [qldsl]", "search/search_index.json"),
    "material with the plug-in": ("mkdocs build", f"{MATERIAL}plugins: [search, qldsl]", "search/search_index.json"),
}


@pytest.mark.parametrize("site", SITES)
def test_a_picture_is_not_indexed(site, here):
    command, settings, index = SITES[site]
    write(here, {"mkdocs.yml": f"site_name: Test\n{settings}\n", "docs/index.md": PAGE})
    write(here, {"docs/conf.py": "extensions = ['qldsl', 'myst_parser']"})
    subprocess.run([sys.executable, "-m", *command.split()], check=True, capture_output=True, timeout=300)
    assert f">{DRAWN}</text>" in (here / "site" / "index.html").read_text(encoding="utf-8")
    indexed = (here / "site" / index).read_text(encoding="utf-8").lower()
    assert all(word in indexed for word in ("aardvark", "zebra", "yak", "grid"))
    assert DRAWN not in indexed and "least-width" not in indexed
