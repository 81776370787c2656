"""`compare` as SVG and HTML."""

import re
from xml.etree import ElementTree

import pytest

import qldsl
from qldsl.render.picture import curves
from qldsl.report import Curve
from qldsl.support.words import printable
from tests.render.pictures import AWKWARD, SVG, needs_plot, texts, without
from tests.support import HOUSE, cli, gallery

pytestmark = needs_plot


@pytest.fixture(scope="module")
def comparison():
    return qldsl.compare(gallery("house"), seeds=4, vary={"rate": [1, 0.5]}, learner="replace")


def ids(svg):
    return set(re.findall(r' id="([^"]*)"', svg))


def test_each_cell_has_a_line_and_a_band_in_each_chart(comparison):
    svg = comparison.render("svg")
    assert {"replace, rate 1", "replace, rate 0.5", "Steps in an episode", "Largest |Q − exact Q|"} <= set(texts(svg))
    styles = [element.get("style", "") for element in ElementTree.fromstring(svg).iter()]
    for colour in ("#0072b2", "#d55e00"):
        assert sum(f"fill: {colour}; fill-opacity" in style for style in styles) == 3
        assert sum(f"stroke: {colour}" in style for style in styles) == 3 + 1


def test_charts_repeat_exactly_and_can_share_a_page(comparison):
    svg, other = comparison.render("svg"), qldsl.compare(gallery("corners"), seeds=1).render("svg")
    assert svg == comparison.render("svg")
    assert ids(svg) >= set(re.findall(r'(?:url\(|href=")#(\w+)', svg))
    assert not ids(svg) & ids(other)
    assert ElementTree.fromstring(svg).find(f".//{SVG}style") is None
    assert "Reward in an episode" not in texts(other)


def test_the_page_has_the_curves_and_the_table():
    page = cli("compare", HOUSE, "--seeds", 2, "--learner", "blend", "--format", "html").stdout
    assert "<svg " in page
    assert "updates to policy" in page


def test_a_terrible_start_does_not_flatten_the_rest():
    rewards = [-5000.0] + [-20.0 - episode % 7 for episode in range(99)]
    chart = curves.Chart("Reward", "episode", [Curve(list(range(1, 101)), rewards, rewards, rewards)])
    assert {"−24", "episode (early ones are off the chart)"} <= set(texts(curves.draw("Run", [chart])))


def test_names_stay_text():
    chart = curves.Chart("Reward", "episode", [Curve([1, 2], [0, 1], [0, 1], [0, 1])] * len(AWKWARD))
    assert set(map(printable, AWKWARD)) <= set(texts(curves.draw("Run", [chart], AWKWARD)))


def test_too_many_curves_are_refused():
    many = qldsl.compare(gallery("house"), seeds=1, vary={"episodes": list(range(1, 26))}, learner="blend")
    with pytest.raises(qldsl.UsageError, match="24 curves apart, and this has 25"):
        many.render("svg")


def test_without_matplotlib_the_extra_is_named(comparison, monkeypatch):
    without(monkeypatch, "matplotlib.style")
    with pytest.raises(qldsl.UsageError, match=r'pip install "\.\[plot\]"'):
        comparison.render("svg")
