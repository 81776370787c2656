"""What tests share."""

import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

import qldsl
from qldsl.cli import qldsl as command

ROOT = Path(__file__).parent.parent
WORLDS = ROOT / "worlds"
GALLERY = sorted(WORLDS.glob("*.world"))
LIGHT = [path for path in GALLERY if path.stem not in ("car-rental", "blackjack")]
"""Those that are quick to put through everything."""
HOUSE = WORLDS / "house.world"
HARD = ROOT / "tests" / "numbers"
ONE_STEP = ["q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q"]
"""The methods that update each step that they take."""


def world(lines, **keywords):
    """A world written on one line, with `;` for each line break."""
    return qldsl.loads("\n".join(line.strip() for line in lines.split(";")), **keywords)


def gallery(name, **keywords):
    return qldsl.load(WORLDS / f"{name}.world", **keywords)


def hard(name, lines="", **keywords):
    """A world whose numbers are hard to get right, and perhaps some more lines."""
    return qldsl.loads((HARD / f"{name}.world").read_text("utf-8") + lines.replace("; ", "\n"), **keywords)


def walk(states=5, **keywords):
    """Sutton and Barto's example 6.2, in which the random policy's value at room k is k / (states + 1)."""
    doors = " <-> ".join(map(str, range(states + 2)))
    ends = f"start {(states + 1) // 2}; goal {states + 1} reward 1; trap 0; reward 0 per step"
    return world(f"rooms 0..{states + 1}; door {doors}; {ends}; discount 1", **keywords)


def gambler():
    """Sutton and Barto's example 4.3."""
    bets = [(cash, bet) for cash in range(1, 100) for bet in range(1, min(cash, 100 - cash) + 1)]
    actions = "; ".join(f"action {bet} at {cash} -> {cash + bet} chance 0.4 or {cash - bet}" for cash, bet in bets)
    return world(f"rooms 0..100; goal 100 reward 1; trap 0; discount 1; {actions}")


def cli(*arguments, stdin=None, status=0):
    """Run a command in this process, and check its exit status. The result has `stdout` and `stderr`."""
    result = CliRunner().invoke(command, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def command_line(*arguments):
    return [sys.executable, "-m", "qldsl", *map(str, arguments)]


def process(*arguments, **keywords):
    """Run a command in a process of its own."""
    return subprocess.run(command_line(*arguments), capture_output=True, encoding="utf-8", timeout=300, **keywords)
