"""Whatever the text, each request gets an answer or a refusal, and never a traceback."""

import random
from contextlib import suppress

import pytest

from qldsl.methods import METHODS
from tests.generator import generate, to_text
from tests.playground.asking import Asker, Refused, page
from tests.support import ROOT

ODD = [
    "",
    "\ufeffrooms a\ngoal a",
    "rooms a, b\ndoor a -> b\nstart b\ngoal b",
    "grid 1 x 1",
    "var n = 0..1",
    "grid 3 x 1\ngoal (2, 0) reward 1 on exit\ntrap (0, 0) reward -1 on exit\nlearn sarsa {\nsweeps 2\n}",
    "rooms a, b\ndoor a -> b\ngoal b reward 1e12\nparam tiny = 5e-324\nparam vast = 1.7e308\nlearn batch-q",
    'rooms "\ud800", b\ndoor "\ud800" -> b',
]
RANDOM = [to_text(generate(seed)) for seed in range(25)]
WRONG = [path.read_text("utf-8") for path in sorted((ROOT / "tests" / "bad").glob("*.world"))]


def visit(text, dice):
    asker, now = Asker(), page(text)

    def ask(kind, **arguments):
        with suppress(Refused):
            return asker(kind, **arguments)
        return {}

    size = len(text.encode("utf-16-le", "surrogatepass")) // 2
    checked = ask("check", page=now, is_new=True)
    assert all(0 <= each["from"] <= each["to"] <= size for each in checked.get("problems", []))
    assert all(0 <= start < end <= size for start, end, _ in ask("colours", page=now))
    for kind in ("hover", "complete"):
        ask(kind, page=now, at=dice.randint(0, size))
    for tool in ("toggle", "start", "goal", "floor"):
        ask("paint", page=now, tool=tool, places=[dice.randrange(9)])
    for slider in checked.get("sliders", []):
        assert asker("slide", page=now, name=slider["name"], value=0.123).count("0.123") == text.count("0.123") + 1
    for pick in (None, {"method": dice.choice(list(METHODS))}, {"method": "sarsa", "settings": {"episodes": "2"}}):
        ask("show", pick=pick, looks={"shows_q": dice.random() < 0.5, "shows_r": dice.random() < 0.3})
        ask("download", format=dice.choice(["svg", "dot", "csv"]))
        ask("step")
        ask("play", steps=20)
        frame = ask("walk")
        for _ in range(4):
            if actions := (frame.get("agent") or {}).get("actions"):
                frame = asker("walk", action=dice.choice(actions)["name"])
        ask("play", to_episodes_end=True)


@pytest.mark.parametrize("texts", [ODD, RANDOM, WRONG], ids=["odd", "random", "wrong"])
def test_every_request(texts):
    for seed, text in enumerate(texts):
        try:
            visit(text, random.Random(seed))
        except Exception as error:
            error.add_note(ascii(text))
            raise
