"""`qldsl check` on documents and folders, and `qldsl render`."""

import errno
import os
import shutil

import pytest

from qldsl.embed.results import BEGIN, END
from tests.embed.documents import FALSE, GOOD, NESTED, SECRET, directive, fence, nested, write
from tests.support import HOUSE, cli


def test_check_reads_worlds_markdown_and_rest_in_a_folder(here):
    pages = {"docs/a.md": fence(GOOD) + fence(FALSE), "docs/b/c.rst": directive(FALSE), "docs/d.world": GOOD}
    write(here, pages | {"docs/.hidden/e.world": FALSE, "docs/node_modules/f.md": fence(FALSE)})
    result = cli("check", "docs", status=1)
    assert result.stdout == "4 worlds, 4 expectations: 2 errors\n"
    assert "docs/a.md:11:29: error" in result.stderr and "docs/b/c.rst:6:32: error" in result.stderr


@pytest.mark.parametrize("command", ["check", "render"])
def test_root_and_budget_are_options(command, here):
    write(here.parent, {"shared.world": GOOD, "project/page.md": fence("", "file=../shared.world")})
    assert "outside the folder" in cli(command, "page.md", status=1).stderr
    assert "budget" in cli(command, "page.md", "--root", "..", "--budget", "1e-6", status=1).stderr
    cli(command, "page.md", "--root", "..")


def test_check_quotes_nothing_that_a_folder_links_to_outside(here):
    write(here.parent, {"secret": SECRET, "page": fence(SECRET + "\n"), "project/map.world": 'map "../secret"'})
    (here / "link.world").symlink_to("../secret")
    (here / "link.md").symlink_to("../page")
    said = cli("check", ".", status=1).stderr
    assert said.count("outside the folder") == 3 and "hunter2" not in said


def test_check_does_not_ignore_a_world_option_for_a_document(here):
    write(here, {"page.md": fence(GOOD)})
    assert "each fence has its own" in cli("check", "page.md", "--discount", "0.5", status=2).stderr


def test_the_block_is_what_run_prints(here):
    write(here, {"README.md": f"before\n\n{fence(HOUSE.read_text())}\nafter\n"})
    assert "result is missing" in cli("render", "--check", "README.md", status=1).stderr
    cli("render", "README.md")
    block = f"{BEGIN}\n```text\n{cli('run', HOUSE).stdout}```\n{END}\n"
    assert (here / "README.md").read_text() == f"before\n\n{fence(HOUSE.read_text())}{block}\nafter\n"


def test_an_included_file_is_shown_and_followed(here):
    write(here, {"a.world": GOOD, "page.md": fence("", "file=a.world")})
    cli("render", "page.md")
    written = (here / "page.md").read_text()
    assert f"```text\n{GOOD}```" in written
    write(here, {"a.world": GOOD + "discount 0.5\n"})
    assert "page.md:1:1: error: this world's result is out of date" in cli("render", "--check", ".", status=1).stderr
    assert (here / "page.md").read_text() == written
    cli("render", "page.md")
    assert (here / "page.md").read_text().count("discount 0.5") == 2


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("place", NESTED)
def test_render_adds_only_its_block_and_only_once(place, ending, here):
    text = ("\ufeffé  \n\n" + nested(place, GOOD, "show=q,r")).rstrip("\n").replace("\n", ending)
    page = here / "page.md"
    page.write_bytes(text.encode())
    cli("render", page)
    written, inode = page.read_bytes(), page.stat().st_ino
    assert written.count(b"\n") == written.count(ending.encode()) > text.count("\n")
    assert "up to date" in cli("render", page).stdout
    assert (page.read_bytes(), page.stat().st_ino) == (written, inode)
    page.write_bytes(written.replace(b"show=q,r", b"show=none"))
    cli("render", page)
    assert page.read_bytes() == text.replace("show=q,r", "show=none").encode()


@pytest.mark.parametrize("name", ["```", "``````", END, BEGIN, "```world"])
def test_a_name_cannot_end_a_block(name, here):
    write(here, {"page.md": fence(GOOD.replace("<b>hall", name) + f'world "{name}"\n') + "after\n"})
    cli("render", "page.md")
    cli("render", "--check", "page.md")
    assert cli("check", "page.md").stdout == "1 world, 1 expectation: ok\n"
    assert (here / "page.md").read_text().endswith(f"```\n{END}\nafter\n")


def test_blank_lines_that_a_formatter_adds_are_kept(here):
    write(here, {"page.md": fence(GOOD)})
    cli("render", "page.md")
    write(here, {"page.md": (here / "page.md").read_text().replace(BEGIN, f"\n{BEGIN}\n")})
    cli("render", "--check", "page.md")


@pytest.mark.parametrize(
    "text",
    [
        fence(GOOD) + fence(FALSE),
        f"{fence(GOOD)}{BEGIN}\nmy own words\n{END}\n",
        f"{fence(GOOD)}{BEGIN}\n```text\nmy own code\n```\n",
        f"```world\n{GOOD}",
    ],
    ids=["false claim", "prose in a block", "no end marker", "unclosed"],
)
def test_a_page_with_an_error_is_left_alone(text, here):
    write(here, {"page.md": text})
    assert "page.md:" in cli("render", "page.md", status=1).stderr
    assert (here / "page.md").read_text() == text


@pytest.mark.parametrize(("fault", "status"), [(OSError(errno.ENOSPC, "No space left"), 1), (KeyboardInterrupt, 130)])
def test_a_failed_write_leaves_the_old_page(fault, status, here, monkeypatch):
    def fail(descriptor):
        raise fault

    write(here, {"page.md": fence(GOOD)})
    monkeypatch.setattr(os, "fsync", fail)
    said = cli("render", "page.md", status=status).stderr
    assert status == 130 or "left as it was: no space left" in said
    assert [(path.name, path.read_text()) for path in here.iterdir()] == [("page.md", fence(GOOD))]


def test_render_refuses_what_is_not_a_page_of_worlds(here):
    shutil.copy(HOUSE, here)
    write(here, {"plain.md": "text\n"})
    (here / "latin.md").write_bytes("é".encode("latin-1"))
    assert "not a Markdown file" in cli("render", "house.world", status=2).stderr
    assert "no `world` fence" in cli("render", "plain.md", status=2).stderr
    assert "not UTF-8" in cli("render", "latin.md", status=1).stderr


def test_a_row_of_backticks_cannot_end_a_block(here):
    write(here, {"a.world": 'map {\n```\nS.G\n}\nfloor "`"\n', "page.md": fence("", "file=a.world solve")})
    cli("render", "page.md")
    assert "````text\nmap {\n```\n" in (here / "page.md").read_text("utf-8")
    cli("render", "page.md", "--check")


def test_render_keeps_a_picture_under_each_fence(here):
    page, picture = here / "my page.md", here / "images" / "my page-2.svg"
    write(here, {page.name: fence(GOOD, "show=none") + "\n- item\n\n" + fence(GOOD, margin="    ")})
    cli("render", page.name, "--pictures", "images")
    assert "    ![A picture of the world above](images/my%20page-2.svg)\n" in page.read_text(encoding="utf-8")
    assert list(picture.parent.iterdir()) == [picture] and "garden" in picture.read_text(encoding="utf-8")
    cli("render", "--check", page.name)
    picture.unlink()
    assert "out of date" in cli("render", "--check", page.name, status=1).stderr
    write(here, {page.name: page.read_text(encoding="utf-8").replace("garden", "orchard")})
    cli("render", page.name)
    assert "orchard" in picture.read_text(encoding="utf-8") and page.read_text(encoding="utf-8").count("![") == 1


def test_render_puts_a_picture_only_where_it_may(here):
    write(here, {"a.md": fence(GOOD), "a-1.svg": "mine"})
    assert "did not write it" in cli("render", "a.md", "--pictures", ".", status=1).stderr
    assert (here / "a-1.svg").read_text() == "mine"
    cli("render", "a.md", "--pictures", "images")
    write(here, {"a.md": (here / "a.md").read_text(encoding="utf-8").replace("(images/", "(../")})
    assert "outside the folders" in cli("render", "a.md", status=1).stderr
    assert list(here.parent.iterdir()) == [here]


def test_render_leaves_quartos_and_mdxs_pages_alone(here):
    write(here, dict.fromkeys(("a.md", "b.qmd", "c.mdx"), fence(GOOD)))
    assert cli("render", ".").stdout == "a.md: 1 world, 1 result written\n"
