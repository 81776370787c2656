"""What a fence's options put in its HTML."""

import pytest

from qldsl.embed import figure
from tests.embed.documents import GOOD, GRID, fence, outcome

MARKS = {"source": "<code", "picture": "<svg", "table": "<table", "verdict": "Verdict", "map": "Policy&#10;"}


@pytest.mark.parametrize(
    ("body", "head", "parts"),
    [
        (GOOD, "", "source picture verdict"),
        (GOOD, "show=none", "source"),
        (GOOD, "show=q source=false", "picture table"),
        (GOOD, "show=r", "source table"),
        (GOOD, "picture=false", "source table verdict"),
        (GOOD, "solve", "source picture"),
        (GRID, "iterations=0,1", "source picture"),
        (GRID, "method=policy-iteration picture=false", "source map"),
        (GOOD, "show=world source=false", "picture"),
        (GRID, "show=policy", "source picture"),
        (GRID, "show=policy picture=false", "source map"),
    ],
)
def test_its_parts(body, head, parts, here):
    [html] = outcome(fence(body, head), here, present=figure.whole).shown
    assert [part for part, mark in MARKS.items() if mark in html] == parts.split()
    assert "<b>hall" not in html


def test_a_world_too_large_to_draw_says_what_to_write(here):
    body = "rooms 0..600\ndoor 0..599 -> 600\ngoal 600\n"
    assert "`picture=false`" in outcome(fence(body), here, present=figure.whole).diagnostics[0].message
    assert outcome(fence(body, "picture=false"), here, present=figure.whole).ready
