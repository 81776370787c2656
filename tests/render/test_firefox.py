"""The page in headless Firefox, over WebDriver: the parts of `test_browser.py` in which browsers differ most."""

import json
import re
import shutil
import subprocess
from http.client import HTTPConnection

import pytest

from tests.chromium import PATIENCE
from tests.render.pictures import needs_layout
from tests.render.test_browser import PHONE, SMALLEST_TEXT, page_of

GECKODRIVER, FIREFOX = shutil.which("geckodriver"), shutil.which("firefox") or shutil.which("firefox-esr")
TAB, ESCAPE, HOME, DOWN = "\ue004", "\ue00c", "\ue011", "\ue015"

pytestmark = [pytest.mark.skipif(not (GECKODRIVER and FIREFOX), reason="needs Firefox and geckodriver"), needs_layout]


class Firefox:
    def __init__(self, port, folder):
        self.connection, self.folder = HTTPConnection("127.0.0.1", port, timeout=PATIENCE), folder
        self.session = "/session"
        options = {"args": ["-headless", "--offline"], "prefs": {"network.dns.disabled": True}}
        self.session += "/" + self.send("", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})["sessionId"]

    def send(self, command, verb="POST", **params):
        self.connection.request(verb, self.session + command, json.dumps(params), {"Content-Type": "application/json"})
        answer = self.connection.getresponse()
        value = json.load(answer)["value"]
        assert answer.status == 200, value
        return value

    def open(self, page, name):
        (self.folder / name).write_text(page, "utf-8")
        self.send("/url", url=(self.folder / name).as_uri())

    def evaluate(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def press(self, key):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("/actions", actions=[{"type": "key", "id": "keys", "actions": strokes}])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with subprocess.Popen([GECKODRIVER, "--port", "0", "--log", "info"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            port = int(re.search(r"Listening on .*:(\d+)", driver.stdout.readline())[1])
            browser = Firefox(port, tmp_path_factory.mktemp("firefox"))
            yield browser
            browser.send("", "DELETE")
        finally:
            driver.terminate()


def test_the_keyboard_works_as_frames_pass(firefox):
    seen = "[document.activeElement.getAttribute('aria-label').slice(0, 11), tip.hidden]"
    firefox.open(page_of("taxi"), "taxi.html")
    firefox.evaluate("window.setInterval = (step) => (window.step = step, 1), play.click(), slider.focus()")
    for key, expected in (
        (TAB, ["State (0,0)", False]),
        (DOWN, ["State (0,1)", False]),
        (ESCAPE, ["State (0,1)", True]),
    ):
        firefox.press(key)
        firefox.evaluate("window.step()")
        assert firefox.evaluate(seen) == expected
    assert firefox.evaluate("slider.value") == "3"


def test_the_slider_and_the_picture_agree_after_back(firefox):
    firefox.open(page_of("taxi"), "taxi.html")
    firefox.evaluate("window.addEventListener('unload', () => {}), slider.focus()")
    firefox.press(HOME)
    firefox.open("<p>Elsewhere", "elsewhere.html")
    firefox.send("/back")
    captions = firefox.evaluate("JSON.parse(data.textContent).frames.map(frame => frame.caption)")
    assert captions[firefox.evaluate("slider.valueAsNumber")] == firefox.evaluate("moment.textContent")


def test_a_narrow_page_can_be_read(firefox):
    firefox.open(page_of("taxi"), "taxi.html")
    # Firefox's window cannot be as narrow as a phone.
    firefox.open(f'<iframe src="taxi.html" width="{PHONE["width"]}"></iframe>', "phone.html")
    firefox.send("/frame", id=0)
    assert firefox.evaluate(SMALLEST_TEXT) >= 9
    assert firefox.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
