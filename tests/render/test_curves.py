"""`compare` as SVG and HTML."""

import re
from xml.etree import ElementTree

import pytest

import qldsl
from qldsl.render.picture import curves
from qldsl.report import Curve
from qldsl.support.words import printable
from tests.render.pictures import AWKWARD, SVG, texts
from tests.support import HOUSE, ROOT, WORLDS, cli, gallery


@pytest.fixture(scope="module")
def comparison():
    return qldsl.compare(gallery("house"), seeds=4, vary={"rate": [1, 0.5]}, learner="replace")


def paths(svg):
    return list(ElementTree.fromstring(svg).iter(f"{SVG}path"))


def test_each_cell_has_a_line_in_each_chart_and_a_band_where_runs_differ(comparison):
    svg = comparison.render("svg")
    assert {"replace, rate 1", "replace, rate 0.5", "Steps in an episode", "Largest |Q − exact Q|"} <= set(texts(svg))
    for colour in ("#0072b2", "#d55e00"):
        assert sum(path.get("stroke") == colour for path in paths(svg)) == 3 + 1
        assert sum(path.get("fill") == colour for path in paths(svg)) == 2  # every episode pays the same


def test_charts_repeat_exactly_and_can_share_a_page(comparison):
    svg, other = comparison.render("svg"), qldsl.compare(gallery("corners"), seeds=1).render("svg")
    assert svg == comparison.render("svg")
    assert not re.search(r" id=| class=|<style", svg)
    assert "Reward in an episode" not in texts(other)


@pytest.mark.parametrize(
    "name", ["cliff", "four-by-three", "key-and-coins", "gambler", "question", "rounds", "compare", "regret"]
)
def test_the_pictures_in_the_docs_are_current(name, monkeypatch):
    monkeypatch.chdir(WORLDS)
    [command] = re.findall(rf"qldsl (.*) -o {name}.svg", (ROOT / "docs" / "pictures.md").read_text("utf-8"))
    assert cli(*command.split(), "--format", "svg").stdout == (ROOT / f"docs/images/{name}.svg").read_text("utf-8")


def test_the_page_has_the_curves_and_the_table():
    page = cli("compare", HOUSE, "--seeds", 2, "--learner", "blend", "--format", "html").stdout
    assert "<svg " in page
    assert "updates to policy" in page


def test_a_terrible_start_does_not_flatten_the_rest():
    rewards = [-5000.0] + [-20.0 - episode % 7 for episode in range(99)]
    chart = curves.Chart("Reward", "episode", [Curve(list(range(1, 101)), rewards, rewards, rewards)])
    assert {"-24", "episode (early ones are off the chart)"} <= set(texts(curves.draw("Run", [chart])))


def test_names_stay_text():
    chart = curves.Chart("Reward", "episode", [Curve([1, 2], [0, 1], [0, 1], [0, 1])] * len(AWKWARD))
    assert set(map(printable, AWKWARD)) <= set(texts(curves.draw("Run", [chart], AWKWARD)))


def test_too_many_curves_are_refused():
    many = qldsl.compare(gallery("house"), seeds=1, vary={"episodes": list(range(1, 26))}, learner="blend")
    with pytest.raises(qldsl.UsageError, match="24 curves apart, and this has 25"):
        many.render("svg")


def test_a_setting_that_diverges_runs_off_the_chart_and_no_further():
    errors = [0.3 + rate / 100 for rate in range(19)] + [1e100]
    curve = Curve(list(range(20)), errors, errors, errors)
    svg = curves.draw("Run", [curves.Chart("Error", "rate", [curve], list(range(20)), worse=1)])
    assert {"0.4", "rate (the worst are off the chart)"} <= set(texts(svg))
    heights = [float(y) for y in paths(svg)[-1].get("d").split()[1::2]]
    assert (len(heights), heights[-1]) == (20, 0)


def test_settings_that_grow_by_factors_get_a_logarithmic_axis():
    chart = curves.Chart("Error", "rate", [Curve([0, 1, 2], *[[1, 2, 3]] * 3)], [1, 0.01, 0.1])
    xs = [float(x) for x in paths(curves.draw("Run", [chart]))[-1].get("d")[1:].split()[::2]]
    assert xs[2] - xs[1] == pytest.approx(xs[1] - xs[0], abs=0.2)


@pytest.mark.parametrize("figures", [[0], [5, 5], [1e12, 1e12], [-1e100, 1e100], [1e-12, 2e-12]])
def test_any_figures_can_be_drawn(figures):
    curve = Curve(list(range(1, len(figures) + 1)), figures, figures, figures)
    svg = curves.draw("Run", [curves.Chart("Reward", "episode", [curve])])
    assert not re.search("nan|inf", svg)
    assert len(texts(svg)) > 5
