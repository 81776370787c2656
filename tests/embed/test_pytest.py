import subprocess
import sys

from tests.embed.documents import FALSE, GOOD, SECRET, directive, fence, write


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300).stdout


def test_worlds_and_fences_are_collected(here):
    pages = {"a.world": GOOD, "b.md": fence(GOOD + "rooms attic\n") + fence(FALSE), "c.rst": directive(GOOD)}
    write(here, pages | {"d.md": fence("", "file=../shared/e.world"), "f.md": fence("", "file=../secret")})
    write(here, {"../shared/e.world": GOOD, "../secret": SECRET, "pytest.ini": "[pytest]\nworlds_roots = ../shared"})
    said = run_pytest("--worlds")
    assert "2 failed, 4 passed" in said
    assert "b.md::world-2 FAILED" in said and "b.md:12:29: error" in said
    assert "b.md:6: WorldWarning" in said
    assert "outside the folder" in said and "hunter2" not in said and "running.py" not in said


def test_a_run_that_does_not_ask_loads_and_collects_nothing(here):
    test = """
import sys

def test_modules():
    loaded = {name for name in sys.modules if name.startswith(("qldsl", "numpy"))}
    assert loaded == {"qldsl", "qldsl.embed", "qldsl.embed.pytest_plugin"}
"""
    write(here, {"false.world": FALSE, "page.md": fence(FALSE), "test_own.py": test})
    said = run_pytest()
    assert "collected 1 item" in said and "1 passed" in said
