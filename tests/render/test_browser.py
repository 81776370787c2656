"""The page in headless Chromium, driven by real key presses and pointer moves over its debugging pipe."""

from functools import cache

import pytest

from qldsl.embed import figure
from tests.chromium import launched, needs_chromium
from tests.embed.documents import fence, outcome
from tests.render.pictures import awkward_world, needs_layout
from tests.support import gallery, world

PHONE = {"width": 390, "height": 660}
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('svg text')].map(
    text => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)
))"""

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with launched(tmp_path_factory.mktemp("browser")) as tab:
        yield tab


@pytest.fixture
def phone(browser):
    browser.send("Emulation.setDeviceMetricsOverride", **PHONE, deviceScaleFactor=1, mobile=True)
    browser.send("Emulation.setTouchEmulationEnabled", enabled=True)
    yield browser
    browser.send("Emulation.setTouchEmulationEnabled", enabled=False)
    browser.send("Emulation.clearDeviceMetricsOverride")


@cache
def page_of(name):
    return gallery(name).learn().render("html")


@needs_layout
def test_the_slider_replays_training_and_hovering_gives_q(browser):
    browser.open(gallery("house").learn().render("html"))
    assert browser.text("#moment").endswith("100 episodes: optimal in 5 of 5 states")
    assert "Q 51.2" in browser.text("#picture")
    assert browser.hover(3) == [["3", "Q", "exact Q"], ["1", "80", "80"], ["2", "51.2", "51.2"], ["4", "80", "80"]]

    browser.press("Home", on="#slider")
    assert browser.text("#moment") == "0 updates: optimal in 0 of 5 states"
    assert "Q 51.2" not in browser.text("#picture")
    assert browser.hover(1) == [["1", "Q", "exact Q"], ["3", "0", "64"], ["5", "0", "100"]]

    browser.press("ArrowRight", on="#slider")
    assert 0 < int(browser.text("#moment").split()[0]) < 100
    browser.assert_quiet()


def test_play_starts_again_from_the_beginning(browser):
    browser.open(gallery("corners").learn().render("html"))
    script = "play.click(); const seen = [slider.value, play.textContent]; play.click(); [...seen, play.textContent]"
    assert browser.evaluate(script) == ["0", "Pause", "Play"]
    assert browser.hover(1)[1:3] == [["up", "none", "-2"], ["right", "none", "-3"]]
    browser.assert_quiet()


@needs_layout
def test_a_name_is_no_markup(browser):
    found, shown = awkward_world("</script><img src=x onerror=console.error(1)>")
    browser.open(found.solve().render("html"))
    assert browser.text("h1") == shown
    assert browser.hover(0) == [[shown, "Q"], [shown, "1"]]
    browser.assert_quiet()


def test_a_bitmap_loads_from_the_page_itself(browser):
    browser.open(gallery("gusts", params={"height": 60}).solve().render("html"))
    assert browser.evaluate("document.querySelectorAll('#picture image').length") == 1
    browser.assert_quiet()


@needs_layout
@pytest.mark.parametrize("name", ["taxi", "robot", "house", "gambler"])
def test_a_phone_can_read_every_frame_and_touch_the_controls(phone, name):
    phone.open(page_of(name))
    sizes = phone.evaluate(f"frames.map((_, frame) => (show(frame), {SMALLEST_TEXT}))")
    assert min(sizes) >= 9
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    controls = "[...document.querySelectorAll('button, input, summary')]"
    assert min(phone.evaluate(f"{controls}.map(control => control.offsetHeight)")) >= 44


def test_a_phone_can_read_a_fence(phone, tmp_path):
    body = "grid 14x3\nstart (0,0)\ngoal (13,2)\n"
    [html] = outcome(fence(body, "show=q,policy"), tmp_path, present=figure.whole).shown
    head = f'<meta name="viewport" content="width=device-width"><style>{figure.stylesheet()}</style>'
    phone.open(f'<!DOCTYPE html><meta charset="utf-8">{head}{html}')
    assert 9 <= phone.evaluate(SMALLEST_TEXT) < 9.1
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_only_a_picture_that_scrolls_says_so(phone):
    for cells, is_wider in ((2, False), (12, True)):
        phone.open(world(f"grid {cells}x1; start (0,0); goal (1,0)").solve().render("html", show="policy"))
        assert phone.evaluate("scroller.scrollWidth > scroller.clientWidth") == is_wider
        assert phone.evaluate("getComputedStyle(scroller, '::before').width != '0px'") == is_wider
        assert phone.box("drawings[0]")["top"] - phone.box("scroller")["top"] == 20 * is_wider


def assert_tip_is_beside(phone, cell):
    tip, cell = phone.box("tip"), phone.box(cell)
    assert 0 <= tip["left"] < tip["right"] <= PHONE["width"] and 0 <= tip["top"] < tip["bottom"] <= PHONE["height"]
    gaps = [a[near] - b[far] for a, b in ((tip, cell), (cell, tip)) for near, far in (("x", "right"), ("y", "bottom"))]
    assert 0 < max(gaps) < 10


@needs_layout
@pytest.mark.parametrize("name", ["taxi", "robot", "gambler"])
def test_a_tap_puts_the_tip_beside_the_state_and_on_the_screen(phone, name):
    phone.open(page_of(name))
    for share, where in ((0, "start"), (0.3, "center"), (0.5, "center"), (0.9, "end")):
        phone.tap(f"targets()[Math.floor({share} * targets().length)]", where)
        assert phone.focused() == f"State {phone.text('#tip th')}"
        assert_tip_is_beside(phone, "document.activeElement")
    phone.tap("document.querySelector('h1')")
    assert phone.evaluate("tip.hidden")
    phone.assert_quiet()


@needs_layout
def test_a_long_name_wraps_in_the_tip(phone):
    phone.open(awkward_world("wide" * 30)[0].solve().render("html"))
    phone.tap("targets()[0]")
    assert_tip_is_beside(phone, "targets()[0]")


def test_the_slider_and_the_picture_agree_after_back(browser):
    browser.open(page_of("corners"))
    browser.press("Home", on="#slider")
    # A listener for `unload` makes Back load the page again, as it does once the browser has dropped it.
    browser.evaluate("addEventListener('unload', () => {})")
    browser.open("<p>Elsewhere")
    browser.events = []
    browser.evaluate("history.back()")
    browser.wait("Page.loadEventFired")
    browser.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    assert browser.evaluate("drawings[slider.value].isConnected")
    assert browser.evaluate("frames[slider.value].caption") == browser.text("#moment")


@needs_layout
def test_a_state_keeps_the_focus_as_frames_pass_and_escape_closes_its_tip(browser):
    browser.open(page_of("taxi"))
    browser.evaluate("setInterval = (step) => (window.step = step, 1); play.click()")
    browser.press("Tab", on="#slider")
    name, before = browser.focused(), browser.text("#tip")
    assert name.startswith("State (0,0)")
    browser.evaluate("while (current < frames.length - 2) step()")
    assert browser.focused() == name and browser.text("#tip") != before
    assert browser.evaluate("[tip.hidden, ring.isConnected]") == [False, True]

    browser.press("Escape")
    browser.evaluate("step()")
    assert browser.focused() == name and browser.evaluate("tip.hidden")
    browser.press("Enter")
    assert not browser.evaluate("tip.hidden")
    browser.assert_quiet()


@pytest.mark.parametrize(("side", "after_tab"), [(4, "State (2,1)"), (12, None)])
def test_arrows_move_between_states_and_tab_leaves_a_crowd(browser, side, after_tab):
    browser.open(world(f"grid {side}x{side}; start (0,0); goal (3,3)").solve().render("html"))
    seen = []
    for key in ("Tab", "End", "Home", "ArrowRight", "ArrowDown", "Tab"):
        browser.press(key)
        seen.append(browser.focused())
    last = f"State ({side - 1},{side - 1})"
    assert seen == ["State (0,0)", last, "State (0,0)", "State (1,0)", "State (1,1)", after_tab]


def test_a_screen_reader_is_given_each_state_and_the_focused_one_s_q(browser):
    browser.open(world("grid 2x1; start (0,0); goal (1,0) reward 7").solve().render("html", show="policy"))
    browser.press("Tab")
    nodes = [node for node in browser.send("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
    states = {node["name"]["value"]: node for node in nodes if node["role"]["value"] == "image"}
    assert list(states) == ["State (0,0)", "State (1,0)"]
    assert "right 7" in states["State (0,0)"]["description"]["value"]
