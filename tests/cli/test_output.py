"""Writing a result loses nothing."""

import os
import subprocess
import sys

import pytest

import qldsl
from qldsl.cli import terminal
from qldsl.support.words import quoted
from tests.support import HOUSE, cli, command_line

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links and owners as POSIX has them")


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_appended_to(tmp_path, name):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run(command_line("solve", HOUSE, "-o", name), stdout=stream, check=True)
    assert log.read_text("utf-8").startswith("earlier\nHouse:")


def test_a_write_protected_file_is_refused(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("kept")
    path.chmod(0o444)
    assert "write-protected" in cli("solve", HOUSE, "-o", path, status=1).stderr
    assert path.read_text() == "kept"


@pytest.mark.parametrize("before", ["short", "long" * 1000])
def test_hard_links_stay(tmp_path, before):
    (tmp_path / "a.txt").write_text(before)
    os.link(tmp_path / "a.txt", tmp_path / "b.txt")
    cli("solve", HOUSE, "-o", tmp_path / "a.txt")
    assert (tmp_path / "b.txt").read_text("utf-8") == cli("solve", HOUSE).stdout


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_stays(tmp_path):
    path = tmp_path / "theirs.txt"
    path.touch(0o640)
    os.chown(path, 1234, 4321)
    cli("solve", HOUSE, "-o", path)
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (1234, 4321, 0o640)
    assert path.stat().st_size


def test_a_path_that_cannot_be_is_an_error(tmp_path):
    (tmp_path / "loop.txt").symlink_to("loop.txt")
    assert "symbolic links" in cli("solve", HOUSE, "-o", tmp_path / "loop.txt", status=1).stderr
    assert "too long" in cli("solve", HOUSE, "-o", tmp_path / ("x" * 300 + ".txt"), status=1).stderr


@pytest.mark.parametrize("show", ["q", "policy"])
@pytest.mark.parametrize(
    "names",
    [
        ["1.0", "1", "01"],
        ["a; b", "a", "b"],
        ["best", "tied", "state"],
        ["=1", " x", 'say "a,  b"'],
        ["nan", "-", "1e3"],
    ],
    ids="|".join,
)
def test_our_own_csv_reads_back_whatever_the_rooms_are_called(tmp_path, names, show):
    rooms = ", ".join(map(quoted, names))
    w = qldsl.loads(f"rooms {rooms}, hub, g\ndoor hub <-> {rooms}\ndoor {rooms} -> g\ngoal g")
    (tmp_path / "saved.csv").write_text(w.solve().render("csv", show), "utf-8")
    graded = w.evaluate(tmp_path / "saved.csv")
    assert graded.verdict.optimal
    assert sorted(graded.policy["hub"]) == sorted(names)


def test_a_note_spells_out_control_characters(capsys):
    terminal.print_note("a\x1b[2Jb.txt is left as it was")
    assert capsys.readouterr().err == "note: a\\x1b[2Jb.txt is left as it was\n"
