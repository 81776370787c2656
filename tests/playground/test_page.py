"""A visitor's five jobs, in Chromium. One load of Python serves all but the tests of loading."""

import csv
import io
import json
import re

import pytest

from qldsl.embed.links import fragment
from tests.chromium import launched, needs_chromium
from tests.playground.visitor import CONTROL, Visitor, needs_build, served
from tests.support import GALLERY, HOUSE, WORLDS, cli

pytestmark = [needs_chromium, needs_build]
MAZE = "# mine\nmap {\n  S . . .\n  . . . .\n  . . . G\n}\n"
DRAFTS = "Object.values(localStorage).map(each => JSON.parse(each).text)"


@pytest.fixture(scope="module")
def host():
    with served() as server:
        yield server


@pytest.fixture(scope="module")
def tab(host, tmp_path_factory):
    with launched(tmp_path_factory.mktemp("visitor"), Visitor) as visitor:
        yield visitor


@pytest.fixture
def page(host, tab):
    tab.resize(1440, 800)
    if not tab.evaluate("['idle', 'loading'].includes(document.body.dataset.python)"):
        tab.visit(host.address)
    tab.pick("house")
    tab.events = []
    yield tab
    assert not tab.reported("Runtime.exceptionThrown") and not tab.reported("Runtime.consoleAPICalled")
    assert not [each for each in tab.reported("Log.entryAdded") if each["entry"]["level"] == "error"]


def cell(page, state):
    return page.centre(f'#drawing [data-state="{state}"]')


def entries(text):
    """Of a CSV. A browser's matrix products may round otherwise."""
    cells = [each for row in csv.reader(io.StringIO(text)) for each in row]
    return [float(each) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", each) else each for each in cells]


def test_the_house_needs_no_python_and_its_absence_is_told(host, tab):
    host.withheld = ".wasm"
    try:
        tab.visit(host.address + "#example=house")
        tab.until("document.body.dataset.python == 'failed'")
    finally:
        host.withheld = ""
    assert "Python did not load" in tab.text("#banner") and "Q 51.2" in tab.text("#drawing")
    assert tab.rows()[4] == ["3", "·", "80", "51.2", "·", "80", "·"] and tab.text(".t-k") == "world"
    tab.click("#banner-action")
    assert tab.text("#status") == "Ready" and all(path.startswith("/course/play/") for path in host.asked)


def test_typing_with_errors_fixes_completion_and_hover(page):
    page.write("rooms hall, garden\ndoor hall -> garden\ngoal garden reward 7\n")
    assert page.rows()[1] == ["hall", "·", "7"] and page.text(".t-m") == "7"
    page.send("Input.insertText", text="strat hall")
    page.settle()
    assert "start" in page.text("#problems") and "garden" in page.text("#drawing") and page.text(".cm-lintRange-error")
    page.click("#problems .fix")
    assert page.source.endswith("\nstart hall") and not page.text("#problems")

    page.press("End", modifiers=CONTROL)
    page.send("Input.insertText", text="\ndisc")
    page.until("document.querySelector('.cm-tooltip-autocomplete [aria-selected]')?.textContent.startsWith('discount')")
    page.until("new Promise(done => setTimeout(() => done(true), 100))")  # the editor ignores a key that comes sooner
    page.press("Tab")
    assert page.source.endswith("\ndiscount")
    page.settle()
    x, y = page.centre(".t-k")
    page.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
    assert page.until("document.querySelector('.hover')?.textContent").startswith("rooms: ")


def test_a_late_answer_never_replaces_a_newer_one(page):
    page.write("grid 45 x 45\ngoal (0, 0)\nslip 0.2\n", settles=False)
    page.write("grid 2 x 3\ngoal (0, 0)\n")
    assert page.text("#summary").startswith("2 × 3")


def test_the_gallery_and_its_sliders(page):
    page.click("#browse")
    page.until("document.querySelector('#gallery [value=gusts]')")
    page.click("#gallery [value=gusts]", settles=False)
    page.until("document.querySelector('#name').textContent == 'gusts.world'")
    page.settle()
    before = page.source
    page.press("ArrowRight", on="#sliders [type=range]")
    page.settle()
    assert page.source == before.replace("height = 7", "height = 8") and page.text("#summary").startswith("10 × 8")
    x, y = page.centre("#sliders div:last-child [type=range]")
    page.drag((x + 30, y), (x + 10, y), (x, y))
    page.settle()
    assert "\ndiscount 0.5\n" in page.source and "discount 0.5;" in page.text("#summary")
    page.click("#undo")
    assert "discount" not in page.source and "height = 8" in page.source


def test_drawing_by_pointer_and_by_keys(page):
    page.write(MAZE)
    page.click("[value=toggle]")
    page.drag(cell(page, 1), cell(page, 3))
    page.settle()
    assert page.source == MAZE.replace("S . . .", "S # # #") and "9 states" in page.text("#summary")
    page.press("z", on="#picture", modifiers=CONTROL)
    page.settle()
    assert page.source == MAZE
    page.click("[value=goal]")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.press(key, on="#picture")
    page.settle()
    assert page.source == MAZE.replace(". G", ". .").replace("\n  . . . .", "\n  G . . .", 1)
    page.click("#tool-walk")


def test_stepping_an_episode_playing_and_finishing(page):
    page.choose("#learner", json.dumps({"learner": "blend", "method": None}, separators=(",", ":")))
    for _ in range(3):
        page.click("#step")
    trace = cli("trace", HOUSE, "--learner", "blend", "--steps", 3).stdout
    assert page.text("#updates b") == [line for line in trace.split("\n") if "←" in line][-1].split("  ")[-1]
    assert page.download("csv")[1] == cli("run", HOUSE, "--learner", "blend", "--steps", 3, "--format", "csv").stdout
    page.click("#episode")
    assert page.text("#moment").startswith("1 episode") and not page.evaluate("agent.hidden")
    page.click("#play", settles=False)
    page.until("document.querySelector('#curve svg')")
    page.click("#play")
    page.click("#finish")
    assert page.download("csv")[1] == cli("run", HOUSE, "--learner", "blend", "--format", "csv").stdout
    assert page.text("#verdict").startswith("Optimal after")

    page.write(page.source.replace("discount 0.8", "discount 0.5"))
    assert page.text("#moment").startswith("100 episodes") and page.rows()[1][5].startswith("50")
    page.choose("#settings [name=episodes]", "1")
    page.until("verdict.textContent.includes('try: ')")


def test_walking_by_arrow_keys(page):
    page.write(MAZE)
    for key in ("ArrowRight", "ArrowDown"):
        page.press(key, on="#picture")
        page.settle()
    assert page.text("#updates b") == "Q((1,0), down) ← -1 + 1 × 0 = -1" and page.text(".changed") == "-1"
    page.until("!document.getAnimations().length")
    assert page.centre("#agent") == pytest.approx(cell(page, 5), abs=1)
    page.pick("house")
    for _ in range(3):
        page.press("ArrowRight", on="#picture")
        page.settle()
    assert page.text("#updates b").endswith(", 5) ← 100 + 0.8 × 0 = 100")


def test_links_files_and_downloads(page, tmp_path):
    (path := tmp_path / "own.world").write_bytes(
        b"\xef\xbb\xbf" + (MAZE + 'world "é😀"\n').replace("\n", "\r\n").encode()
    )
    page.open_files(path)
    text = page.source
    assert page.download("world") == ("own.world", MAZE + 'world "é😀"\n')
    assert page.download("svg")[1].startswith("<svg")
    assert page.download("dot") == ("own.dot", cli("solve", path, "--format", "dot").stdout)
    page.click("#share")
    link = page.until("location.hash")
    page.pick("cliff")
    page.follow(link)
    page.settle()
    assert page.source == text and page.text("#title") == "é😀"


def test_a_strangers_link(page):
    page.write(mine := MAZE + "# before the link\n")
    name = '"<img src=x onerror=window.ran=1>"'
    text = f"world {name}\nrooms {name}, b\ndoor {name} -> b\ngoal b reward 1\n"
    page.follow(fragment({"name": "<b>x", "text": text, "pick": {"method": "sarsa", "settings": {"episodes": "3"}}}))
    page.settle()
    assert page.text("#moment").startswith("3 episodes") and page.text("#title") == name.strip('"')
    assert not page.evaluate("window.ran || document.querySelector('main img, #name b')")
    bad = {
        "damaged": fragment({"text": MAZE})[:-9],
        "cut short": fragment({"text": 5}),
        "2 MB": fragment({"text": " " * 10**7}),
    }
    for why, link in bad.items():
        page.evaluate(f"document.querySelector('#banner-close').click(); location.hash = '{link}'")
        page.until(f"document.querySelector('#banner-text').textContent.includes('{why}')")
        assert page.source == text
    page.click("#browse")
    page.click(".draft")
    assert page.source == mine


def test_a_reload_and_a_second_tab_lose_nothing(page, host):
    page.write(first := MAZE + "# first tab\n")
    second = Visitor(page.process, page.folder, page)
    second.visit(host.address)
    assert second.source == first
    second.write(MAZE + "# second tab\n", settles=False)
    second.close()
    page.reload()
    page.settle()
    assert page.source == first and {first, MAZE + "# second tab\n"} <= set(page.evaluate(DRAFTS))


def test_stop_ends_a_run_and_a_job_that_does_not_answer(page):
    page.write(MAZE + "learn sarsa {\n  episodes 1e9\n}\n")
    page.click("#finish", settles=False)
    page.until("document.querySelector('#curve svg')")
    page.click("#stop")
    assert page.text("#play") == "Play"
    page.write(large := "grid 400 x 400\ngoal (0, 0)\nslip 0.2\n", settles=False)
    page.until("document.body.dataset.python == 'busy'")
    page.click("#stop", settles=False)
    page.until("document.querySelector('#banner-text').textContent.startsWith('Stopped')")
    assert page.source == large
    page.write("grid 4000 x 4000\n")
    assert "qldsl solve" in page.text("#banner")
    page.write(MAZE)
    assert page.text("#summary").startswith("4 × 3") and page.evaluate("banner.hidden")


def test_every_gallery_world_has_the_command_lines_values(page):
    for path in GALLERY:
        if path.stem != "car-rental":
            page.pick(path.stem)
            wanted = entries(cli("solve", path, "--format", "csv").stdout)
            wanted = [each if isinstance(each, str) else pytest.approx(each, rel=1e-9) for each in wanted]
            assert page.text("#problems") == "" and page.evaluate("document.querySelector('#drawing svg') != null")
            assert entries(page.download("csv")[1]) == wanted, path.stem


def test_modules_that_are_seldom_needed_come_on_demand(page, host, tmp_path):
    page.pick("four-by-three")
    page.choose("#learner", '{"learner":null,"method":"batch-q"}')
    page.click("#finish")
    assert page.text("#verdict strong")[1:] in cli("run", WORLDS / "four-by-three.world").stdout
    (path := tmp_path / "doors.csv").write_text("-1,0,-1\n0,-1,100\n-1,0,100\n")
    page.open_files(path)
    assert page.text("#summary").startswith("3 states") and any("more-" in path for path in host.asked)


@pytest.mark.parametrize("size", [(320, 640), (800, 1000), (1366, 650), (1920, 1080)])
def test_nothing_overflows(page, size):
    page.resize(*size, "dark")
    page.pick("taxi")
    page.click("#step")
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    assert size[0] < 1100 or page.evaluate("document.documentElement.scrollHeight") == size[1]
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(14, 18, 22)"
