"""What only a real process shows: signals, pipes, locales, terminals and limits."""

import os
import select
import signal
import subprocess
import sys

import pytest

from tests.support import HOUSE, ROOT, WORLDS, cli, command_line, process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's terminals, signals and limits")


def limited(kind, amount):
    import resource

    return lambda: resource.setrlimit(getattr(resource, kind), (amount, amount))


def on_a_terminal(*arguments, until, env=None):
    """Start a command with a terminal for its stderr, and read from that until some text shows."""
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 60))
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    running = subprocess.Popen(
        command_line(*arguments),
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=inherited | (env or {}),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    shown = b""
    while until not in shown:
        assert select.select([screen], [], [], 120)[0], shown
        assert len(shown) < 100_000, shown[-200:]
        shown += os.read(screen, 4096)
    return running, shown


@pytest.mark.parametrize(
    ("command", "bar", "result"),
    [
        (["run", "--episodes", "1e12"], b" episodes", "Verdict: optimal"),
        (["compare", "--seeds", "20000"], b" runs", " runs "),
    ],
)
def test_ctrl_c_prints_what_was_done_and_spares_the_old_file(tmp_path, command, bar, result):
    (tmp_path / "old.txt").write_text("old")
    running, _ = on_a_terminal(*command, WORLDS / "cliff.world", "-o", tmp_path / "old.txt", until=bar)
    running.send_signal(signal.SIGINT)
    assert result in running.communicate(timeout=120)[0].decode()
    assert running.returncode == 130
    assert (tmp_path / "old.txt").read_text() == "old"


def test_a_long_solve_shows_its_progress(tmp_path):
    (tmp_path / "big.world").write_text("grid 500 x 500\nslip 0.2\ngoal (0,0)\ndiscount 0.999")
    running, shown = on_a_terminal("solve", tmp_path / "big.world", until=b" [00:", env={"NUMBA_DISABLE_JIT": "1"})
    running.send_signal(signal.SIGINT)
    running.communicate(timeout=120)
    assert running.returncode == 130
    assert any(name in shown for name in (b"compiling", b"checking", b"solving"))


def test_colour_is_for_terminals_that_want_it():
    bad = ROOT / "tests" / "bad" / "chances.world"
    for env, is_coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        running, shown = on_a_terminal("check", bad, until=b"hint", env=env)
        running.communicate()
        assert (b"\x1b[" in shown) == is_coloured
    assert "\x1b" not in process("check", bad).stderr


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "big.world").write_text("grid 70 x 70\ngoal (0,0)")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command_line("solve", tmp_path / "big.world", "--show", "q"), **pipes) as running:
        running.stdout.read(10)
        running.stdout.close()
        assert running.stderr.read() == b""


def test_a_bare_locale_a_narrow_terminal_and_no_home(tmp_path):
    path = tmp_path / "mi salón.world"
    path.write_bytes((WORLDS / "tolls.world").read_bytes())
    env = {"LANG": "C", "LC_ALL": "C", "COLUMNS": "20", "HOME": "/dev/null/home", "PYTHONPATH": str(ROOT)}
    done = process("run", path, "--from", "café", env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == cli("run", path, "--from", "café").stdout


def test_a_full_disk_leaves_the_old_file(tmp_path):
    (tmp_path / "out.json").write_text("old")
    done = process(
        "solve",
        HOUSE,
        "-o",
        tmp_path / "out.json",
        preexec_fn=limited("RLIMIT_FSIZE", 100),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr) == (1, f"error: cannot write {tmp_path / 'out.json'}: file too large\n")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.json", "old")]


def test_output_never_overwrites_an_input(tmp_path):
    (tmp_path / "map.txt").write_text("S.G")
    (tmp_path / "a.world").write_text('map "map.txt"')
    (tmp_path / "link.txt").symlink_to(tmp_path / "a.world")
    for name in ("a.world", "map.txt", "link.txt"):
        assert (
            "overwrite an input"
            in cli("run", tmp_path / "a.world", "--format", "text", "-o", tmp_path / name, status=2).stderr
        )
    assert (tmp_path / "map.txt").read_text() == "S.G"


@pytest.mark.parametrize("name", ["rooms", "doors", "goals", "items", "outcomes"])
def test_what_is_too_large_is_refused_in_little_memory(name):
    done = process("run", ROOT / "tests" / "bad" / f"too-many-{name}.world", preexec_fn=limited("RLIMIT_AS", 2**30))
    assert done.returncode == 1
    assert "past the limit of" in done.stderr


def test_a_map_that_is_a_device_or_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for target in ("/dev/zero", "pipe", "."):
        (tmp_path / "a.world").write_text(f'map "{target}"')
        assert "not an ordinary file" in cli("run", tmp_path / "a.world", status=1).stderr


def test_too_much_text(tmp_path):
    with (tmp_path / "big.world").open("wb") as stream:
        stream.truncate(70_000_000)
    assert "70,000,000 bytes, past the limit of 64 MB" in cli("run", tmp_path / "big.world", status=1).stderr


@pytest.mark.parametrize(("encoding", "place"), [("cp1252", ":2:10:"), ("utf-16", ":1:1:"), ("utf-16-le", ":1:2:")])
def test_a_file_that_is_not_utf8(tmp_path, encoding, place):
    (tmp_path / "a.world").write_bytes("rooms a\nrooms café\n".encode(encoding))
    printed = cli("run", tmp_path / "a.world", status=1).stderr
    assert f"{place} error: this file is not UTF-8 text" in printed
    assert "Save As" in printed


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in cli("compare", HOUSE, "--scheduler", "tcp://127.0.0.1:1", status=2).stderr
