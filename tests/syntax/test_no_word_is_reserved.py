"""Worlds from before numbers came into the state keep their meaning, whatever their names and spacing.

Each template is added to BASE, and comes with the value that room `a` then has. W stands for the name.
"""

import re

import pytest

from tests.support import world

BASE = "rooms a, b, c; door a <-> b <-> c; goal c; item k at b; var u = off, up; reward -1 per step; discount 1"
WORDS = """when not if then else and mod min max floor on exit let each horizon time x y with under taking leaving left
back q policy after set include random ucb flip normal mean end If NOT""".split()  # noqa: SIM905
NAMES = [*WORDS, "stand-by", "not-yet", "if-so", "2nd", "1-2", "007", "1e3", "n-1", "7"]

PLACES = [
    ("door a -> W; door W -> c reward -0.5", -1.5),
    ("door a,W->W,c reward -0.5; expect best at a = c; expect path W -> c; expect steps from W = 1", -0.5),
    ("door a -> W; goal W", -1),
    ("door a -> W; goal W reward 5; expect best at a = W", 5),
    ("door a -> W; goal W needs u = off reward 5", 5),
    ("door a -> W; trap W reward -0.5", -0.5),
    ("door a <-> W; goal W continuing; reward -3 entering W; start W, a; expect value at W=-3", -2),
    ("door a <-> W; item z at W reward 9", 6),
    ("door a -> W -> c reward 0; lock W needs k; start a", -2),
    ("door a -> W; portal W -> c", -1),
    ("area z = W; action go at z, a -> W chance 0.5 or c reward -0.5; door W -> c", -1.25),
    ("var v = W, a; action go at v -> c reward 0; action W at a -> c chance 0.5 or W", -1),
]
CONDITIONS = [
    ("item W at a; door a -> c needs W", -1),
    ("item W at a; door a -> c needs W reward -0.5", -0.5),
    ("item W at b; door a -> c needs u = off, W sets u = up; goal b needs W continuing", -2),
    ("item W at a; action go at a needs W->c", -1),
    ("var W = no, yes; door a -> a sets W = yes reward -0.25; door a -> c needs W=yes reward (-0.5)", -0.75),
    ("var v = no, W; start v = W; door a -> c needs v = W reward -0.5", -0.5),
    ("var v = no, W; action go at a -> a sets v = W or c; door a -> c needs v = W, u = off reward 0", -1),
    ("var W = a, b; action go at W -> c", -1),
    ("action W at a -> c; expect best at a = W", -1),
    ("action z, W at a -> c; expect best at a = z, W; learn sarsa as W { episodes 5 }", -1),
]
PARAMETERS = [
    ("door a -> c reward W", 1),
    ("door a -> c reward W needs u = off; reward -W-1 entering c", -1),
    ("door a -> c reward 2 * (W + 1) - (W - 1) - (W -1)", 4),
    ("door a -> c reward W - 0 # if this then that else not", 1),
    ("action go at a -> c chance W / 2 reward W or b; expect value at a = -W / 2 within W", -0.5),
    ("var v = no, W; start v = W; door a -> c needs v = W reward W", 1),
    ("item W at a; door a -> c needs W reward W", 1),
    ("var W = 0, 1; door a -> c needs W = 0 sets W = 1 reward W", 1),
    ("learn sarsa { rate 1 * W -> W; explore softmax W; initial random W to W }", -2),
    ("grid W + 1 x W; wind up W or W in (0, 0); slip W stuck in (0, 0); door a -> (W..W, 0); door (W, 0) -> c", -2),
]


def value_at_a(lines):
    loaded = world(f"{BASE}; {lines}")
    assert [each for each in loaded.check() if each.severity == "error"] == [], lines
    return loaded.solve().value("a")


@pytest.mark.parametrize(
    ("template", "value", "names"),
    [(f"rooms W; {template}", value, NAMES) for template, value in PLACES]
    + [(f"rooms z0; area W = z0; {template}", value, NAMES) for template, value in PLACES[:-1]]
    + [(template, value, NAMES) for template, value in CONDITIONS]
    + [(f"param W = 1; {template}", value, WORDS) for template, value in PARAMETERS],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_any_name_stands_anywhere(template, value, names):
    assert {name: value_at_a(template.replace("W", name)) for name in names} == dict.fromkeys(names, value)


@pytest.mark.parametrize(
    "lines",
    [
        "rooms if, then, else; door if -> then, else reward 5; action if at then -> else reward 1",
        "param if = 1; param then = 1; param else = 0; reward if - then - else - 1 entering b",
    ],
)
def test_if_then_and_else_may_share_a_line(lines):
    assert value_at_a(lines) == -2


@pytest.mark.parametrize(
    "one",
    ["1", "1.", "1e0", ".5e0+.5", "100%", "n-1", "n -1", "n- 1", "n-m", "3-n", "n-1e0", "n-1.0", "n-.5-.5", "n-100%",
     "n−1", "n*m-1", "n-(m)", "n-m-0", "--1", "n-01", "n-10e-1", "m×m"],
)  # fmt: skip
def test_tight_spellings_of_one(one):
    text = """param n=2; param m=1; grid 3x2; obstacle(N,0..N-1); start(0,0); goal(2,0)reward(N); reward -3*N per step
        wind up N or N in(0,1); slip N stuck in(2,0); discount N; action go at(0,0)->(N,N)chance N reward -2*(N)or here
        learn sarsa{rate N->N}; expect value at(0,0)=-4 within(N)/9""".replace("-3*N", "-3*(N)")
    spaced = text.replace("N", one)
    for each in {spaced, re.sub(r"(?<=[\d%]) (?=or|in\b|stuck|reward)", "", spaced)}:
        assert world(each).check() == [], each


@pytest.mark.parametrize(
    ("size", "last"), [("4x3", "(3,2)"), ("n-1x3", "(2,2)"), ("4xx", "(3,1)"), ("n-x x x", "(1,1)")]
)
def test_a_tight_grid(size, last):
    assert world(f"param n = 4; param x = 2; grid {size}; reward -5per step").states[-1] == last
