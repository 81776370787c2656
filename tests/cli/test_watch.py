import json
import queue
import signal
import subprocess
import sys
import threading

import pytest

from tests.support import HOUSE, cli, command_line

FOLDER_COMMAND = """
import click
from qldsl.cli.watch import watchable

@click.command()
@click.argument("paths", nargs=-1)
@watchable("paths")
def listing(paths):
    from pathlib import Path
    click.echo(" ".join(file.name + "=" + file.read_text() for file in sorted(Path(paths[0]).rglob("*.*"))))

listing()
"""


class Watcher:
    def __init__(self, command, folder):
        self.process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
        )  # fmt: skip
        self._lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout), self._lines.put(None)]).start()

    def until(self, words="watching for changes"):
        """What it prints, up to a line with these words."""
        printed = ""
        while words not in printed:
            line = self._lines.get(timeout=180)
            assert line is not None, printed
            printed += line
        return printed


@pytest.fixture
def watch(tmp_path):
    watchers = []

    def start(*arguments, program=None):
        watchers.append(Watcher([*(program or command_line()), *arguments, "--watch"], tmp_path))
        return watchers[-1]

    yield start
    for watcher in watchers:
        watcher.process.kill()
        watcher.process.wait()


def save_by_renaming(path, text):
    path.with_name("draft").write_text(text)
    path.with_name("draft").replace(path)


def test_it_outlives_errors_and_renames_and_keeps_the_last_good_output(watch, tmp_path):
    world, out = tmp_path / "w.world", tmp_path / "out.json"
    world.write_text(HOUSE.read_text())
    watcher = watch("solve", "w.world", "-o", "out.json")
    watcher.until()
    good = out.read_text()
    save_by_renaming(world, "rooms a\ndoor a -> b")
    assert "there is no room `b`" in watcher.until()
    world.unlink()
    assert "cannot read this file" in watcher.until()
    assert out.read_text() == good
    save_by_renaming(world, HOUSE.read_text().replace("reward 100", "reward 10"))
    watcher.until()
    assert json.loads(out.read_text())["values"]["1"] == 10
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait(180) == 130


def test_it_follows_a_map_even_into_a_folder_that_is_yet_to_be_made(watch, tmp_path):
    (tmp_path / "w.world").write_text('world "Maze"\nmap "maps/m.txt"')
    watcher = watch("run", "w.world")
    assert "cannot read the map" in watcher.until()
    (tmp_path / "maps").mkdir()
    save_by_renaming(tmp_path / "maps/m.txt", "S.G")
    assert "3 states" in watcher.until()
    (tmp_path / "maps/m.txt").write_text("S...G")
    watcher.until("5 states")


def test_a_save_cuts_short_a_run_that_it_has_made_stale(watch, tmp_path):
    (tmp_path / "w.world").write_text("rooms a, b\nstart a\ndoor a -> a\nlearn sarsa { steps 1e14 }")
    watcher = watch("run", "w.world")
    watcher.until("warning")
    save_by_renaming(tmp_path / "w.world", HOUSE.read_text())
    assert "House" in watcher.until()


def test_a_folder_is_watched_whole(watch, tmp_path):
    (tmp_path / "a.world").write_text("1")
    watcher = watch(".", program=[sys.executable, "-c", FOLDER_COMMAND])
    assert "a.world=1" in watcher.until()
    (tmp_path / "new").mkdir()
    save_by_renaming(tmp_path / "new/b.md", "2")
    assert "a.world=1 b.md=2" in watcher.until()
    save_by_renaming(tmp_path / "new/b.md", "3")
    assert "b.md=3" in watcher.until()
    (tmp_path / "new/b.md").unlink()
    assert "b.md" not in watcher.until()


def test_what_no_edit_can_mend_is_bad_usage():
    assert "standard input" in cli("run", "-", "--watch", status=2).stderr
    assert "nonsense" in cli("run", HOUSE, "--watch", "--show", "nonsense", status=2).stderr
