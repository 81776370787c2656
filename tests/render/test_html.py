"""The page and its fragments, as text. `test_browser.py` runs the page."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from qldsl.render.page.html import section_html
from qldsl.render.page.legible import least_width
from qldsl.render.text import sections as text
from qldsl.report import SECTIONS
from tests.render.pictures import AWKWARD, awkward_world, needs_layout, texts, without
from tests.support import HOUSE, cli, gallery, world


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.words.append(data)


def data(page):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', page)[1])


def rows(fragment):
    return [["".join(cell.itertext()) for cell in row] for row in ElementTree.fromstring(fragment).iter("tr")]


@needs_layout
def test_the_page_has_everything_and_is_the_same_each_time(tmp_path):
    cli("run", HOUSE, "-o", tmp_path / "house.html")
    page = (tmp_path / "house.html").read_text("utf-8")
    words = "\n".join(Parsed(page).words)
    for expected in ("door 3 <-> 1, 2, 4", "Verdict: optimal", "2 → 3 → 1 → 5", "r 0, Q 51.2", "Learning curves"):
        assert expected in words
    assert Parsed(page).tags.count("table") == 4
    assert page == cli("run", HOUSE, "--format", "html").stdout


@pytest.mark.parametrize("settings", [{"steps": 400}, {"steps": 400, "method": "double-q"}])
def test_frames_are_the_real_run(settings):
    found = gallery("four-by-three")
    frames = data(found.learn(seed=3, **settings).render("html"))["frames"]
    assert frames[0]["caption"].startswith("0 updates")
    assert frames[-1]["caption"].startswith("400 updates")
    for frame in frames[5::8] + frames[-1:]:
        shorter = found.learn(seed=3, **settings | {"steps": int(frame["caption"].split()[0])})
        assert list(map(float, frame["q"])) == pytest.approx(shorter.table.q[found.model.live], abs=1e-5)


def test_the_last_snapshot_of_an_automatic_run_is_its_result():
    learned = gallery("frozen-lake").learn()
    *_, last = learned.history.snapshots(3)
    assert last.updates == learned.updates
    np.testing.assert_array_equal(last.table.q, learned.table.q)


def test_snapshots_are_not_spent_before_the_first_reward():
    snapshots = list(gallery("dyna-maze").learn(episodes=5, planning=5).history.snapshots(20))
    assert sum(snapshot.table.q.any() for snapshot in snapshots) >= 15


def test_what_no_seed_can_replay_has_no_slider():
    found = gallery("corners")
    for result in (found.solve(), found.evaluate("random"), found.trace("up").result):
        assert 'id="slider"' not in result.render("html")
    assert "exact" in data(found.evaluate("random").render("html"))["states"]["1"]


def test_missing_extras_leave_the_rest_of_the_page(monkeypatch):
    without(monkeypatch, "pygraphviz")
    words = "\n".join(Parsed(gallery("house").learn().render("html")).words)
    for expected in ('pip install ".[graphviz]"', "Learning curves", "Verdict: optimal", "51.2"):
        assert expected in words


def test_a_large_world_makes_a_small_page():
    page = world("grid 120x120; start (0,0); goal (100,100)").learn().render("html")
    assert len(page) < 1_000_000
    assert "Q has 57,600 entries" in page
    assert len(data(page)["frames"]) > 2


def test_sections_are_tables():
    report = gallery("house").solve().report()
    assert rows(section_html(report, "r"))[2] == ["1", "-1", "-1", "-1", "0", "-1", "100"]
    assert rows(section_html(report, "q"))[4] == ["3", "0", "80", "51.2", "0", "80", "0"]
    assert "<td><b>80</b></td><td>51.2</td>" in section_html(report, "q")
    assert rows(section_html(report, "policy"))[4:] == [["3", "1 (tied: 4)"], ["4", "5"], ["5", "(goal)"]]
    assert rows(section_html(report, "values"))[3] == ["2", "64"]


@pytest.mark.parametrize("name", ["r", "q", "allowed"])
@pytest.mark.parametrize("cost", [0, -1])
def test_a_matrix_has_the_entries_of_the_text(name, cost):
    report = world(f"rooms a, b, c; door a <-> b reward {cost}; door b -> c; goal c reward 5").solve().report()
    assert rows(section_html(report, name)) == [line.split() for line in text.section(report, name)]


@pytest.mark.parametrize("name", SECTIONS)
@pytest.mark.parametrize("source", ["house", "key-and-coins", "warehouse"])
def test_a_fragment_is_one_line_that_says_something(source, name):
    fragment = section_html(gallery(source).learn().report("html", name), name)
    assert "\n" not in fragment
    assert "".join(ElementTree.fromstring(f"<div>{fragment}</div>").itertext()).lower().startswith(name)


@needs_layout
@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(name):
    found, shown = awkward_world(name)
    page = found.learn().render("html")
    assert Parsed(page).tags == Parsed(awkward_world("plain")[0].learn().render("html")).tags
    assert shown in Parsed(page).words
    assert data(page)["states"]["0"]["name"] == shown


@needs_layout
def test_a_notebook_gets_the_picture_and_the_verdict():
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    learned = gallery("house").learn()
    shown, _ = formatter.format(learned)
    assert "r 0, Q 51.2" in texts(shown["image/svg+xml"])
    assert shown["text/html"].startswith("<svg ")
    assert "Verdict: optimal" in shown["text/html"]
    assert shown["text/plain"] == str(learned)


def test_a_notebook_without_graphviz_gets_the_text(monkeypatch):
    without(monkeypatch, "pygraphviz")
    result = gallery("house").solve()
    assert result._repr_svg_() is None
    assert "51.2" in result._repr_html_()
    assert "[graphviz]" in result._repr_html_()


def test_the_page_says_why_an_optimal_policy_is_not_optimal_everywhere():
    learned = gallery("cliff").learn()
    words = " ".join(Parsed(learned.render("html")).words)
    assert "optimal in 36 of 37 states" in words and "Verdict: optimal" in words
    name = re.search(r"no optimal action in 1 state: (\S+)\. The policy never goes there from a start", words)[1]
    state = learned.world.model.find(name)
    assert not learned.world.solve().table.best[learned.table.chosen[state]]
    assert name not in learned.path().states


@pytest.mark.parametrize("steps", [5, 20_000])
def test_a_count_that_agrees_with_the_verdict_needs_no_excuse(steps):
    page = gallery("corners").learn(steps=steps).render("html")
    assert ("Verdict: optimal" in page) == ("optimal in 14 of 14" in data(page)["frames"][-1]["caption"])
    assert "The run ends with" not in page and "fail to finish" not in page


def test_the_page_says_why_optimal_choices_are_not_enough():
    found = world("rooms a, b, g; door a <-> b; door b -> g; start a; goal g reward 1; discount 1")
    page = found.learn(method="q-learning", steps=200, initial=5).render("html")
    assert "optimal in 2 of 2 states<" in page and "Verdict: not optimal" in page
    assert "together they fail to finish" in page


def test_the_tip_has_the_digits_that_were_asked_for():
    page = world("grid 2x1; start (0,0); goal (1,0) reward 7").solve().render("html", digits=2)
    assert "7.00" in data(page)["frames"][0]["q"]


@pytest.mark.parametrize("options", [{}, {"iterations": "0,1"}])
def test_a_page_can_go_without_its_caption(options):
    solved = gallery("corners").solve(**options)
    for caption in (True, False):
        page = solved.render("html", caption=caption)
        assert Parsed(page).tags.count("h1") == caption
        assert (f"<p>{text.summary(solved.world.model)}</p>" in page) == caption
        assert ("<p>" in page.partition("<svg")[0]) == caption


def test_a_question_has_the_picture_and_no_answer():
    found = world("grid 3x1; start (0,0); goal (2,0) reward 100; discount 0.77; expect value at (0,0) = 77")
    for result in (found.learn(), found.solve(iterations="0,1")):
        page = result.render("html", show="world")
        assert Parsed(page).tags.count("svg") == 1
        around = re.sub("<svg.*</svg>", "", page.partition("<body>")[2])
        assert Parsed(around).tags == ["h1", "p", "div", "script"] and "<script></script>" in around


def test_the_least_width_allows_for_scaled_text():
    svg = '<svg width="100"><text font-size="9">a</text><g transform="translate(1 2)scale(0.5)">{}</g></svg>'
    assert least_width(svg.format("")) == 101
    assert least_width(svg.format('<text font-size="12">b</text><text font-size="1"/>')) == 151
    assert least_width('<svg width="100"/>') == 0
