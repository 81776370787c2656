"""Every example in the docs runs, page by page, in a folder that holds the gallery.

A `console` fence is run by bash and must print what it shows, with `...` for anything. `pycon` is a
doctest, `python` is executed, and a fence with `title="name"` is first saved under that name.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support import GALLERY, ROOT, cli

PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs" / "book.md"})]
"""The book's commands are slow, and run in `experiment/test_book.py`."""
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_session(text):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in re.findall(r"(?ms)^\$ (.*?[^\\])$\n?(.*?)(?=^\$ |\Z)", text):
        if "| dot " in command and not shutil.which("dot"):  # pip cannot install that program
            continue
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"PATH": path},
        )
        printed = re.sub(r"(?m)^note: compiling.*\n", "", done.stdout)
        assert done.returncode == 0 or "error" in shown, printed
        assert not shown or doctest.OutputChecker().check_output(shown, printed, FLAGS), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for world in GALLERY:
        shutil.copy(world, tmp_path)
    names = {}
    for fence in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        language = fence.info.split(" ")[0] if fence.type == "fence" else None
        if language and (title := re.search(r'title="([^"]+)"', fence.info)):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(fence.content, encoding="utf-8")
        if language == "console":
            run_session(fence.content)
        elif language == "python":
            exec(fence.content, names)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(fence.content, names, page.name, str(page), fence.map[0])
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(session, clear_globs=False).failed
            names |= session.globs


def test_the_worlds_in_the_docs_are_right_and_the_readmes_results_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli("check", "README.md", "docs").stdout.endswith("ok\n")
    cli("render", "README.md", "--check")


def test_the_readmes_test_command_is_the_one_that_ci_runs():
    [command] = [line for line in (ROOT / "README.md").read_text(encoding="utf-8").splitlines() if "pytest -n" in line]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
