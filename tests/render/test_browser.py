"""The page in headless Chromium, driven by real key presses and pointer moves over its debugging pipe."""

import json
import os
import select
import shutil
import subprocess
from itertools import count

import pytest

from tests.render.pictures import awkward_world, needs_layout
from tests.support import gallery

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PATIENCE = 120

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="Chromium is not on the PATH")


class Browser:
    """One tab. `events` holds all that it has reported since the page was opened."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.numbers, self.unread, self.events, self.session = count(1), b"", [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
            chunk = self.process.stdout.read(1 << 16)
            assert chunk, "Chromium has quit"
            self.unread += chunk
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        request = {"id": next(self.numbers), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self.receive()).get("id") != request["id"]:
            pass
        return answer["result"]

    def reported(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page):
        path = self.folder / f"{next(self.numbers)}.html"
        path.write_text(page, "utf-8")
        self.events, self.address = [], path.as_uri()
        self.send("Page.navigate", url=self.address)
        while not self.reported("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def text(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').textContent")

    def press(self, selector, key, code):
        self.evaluate(f"document.querySelector('{selector}').focus()")
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)

    def hover(self, state):
        """The rows of the table that appears."""
        box = self.evaluate(f"document.querySelector('[data-state=\"{state}\"]').getBoundingClientRect().toJSON()")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        rows = "[...document.querySelectorAll('#tip:not([hidden]) tr')]"
        return self.evaluate(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")

    def assert_quiet(self):
        for method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            assert not self.reported(method)
        fetched = {sent["request"]["url"] for sent in self.reported("Network.requestWillBeSent")}
        assert {address for address in fetched if not address.startswith("data:")} == {self.address}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    options = ["--headless", "--remote-debugging-pipe", "--window-size=1300,900", f"--user-data-dir={folder}"]
    options += OFFLINE + ["--no-sandbox"] * (os.geteuid() == 0)
    # Chromium reads commands from descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield Browser(process, folder)
        finally:
            process.terminate()


@needs_layout
def test_the_slider_replays_training_and_hovering_gives_q(browser):
    browser.open(gallery("house").learn().render("html"))
    assert browser.text("#moment").endswith("100 episodes: optimal in 5 of 5 states")
    assert "Q 51.2" in browser.text("#picture")
    assert browser.hover(3) == [["3", "Q", "exact Q"], ["1", "80", "80"], ["2", "51.2", "51.2"], ["4", "80", "80"]]

    browser.press("#slider", "Home", 36)
    assert browser.text("#moment") == "0 updates: optimal in 0 of 5 states"
    assert "Q 51.2" not in browser.text("#picture")
    assert browser.hover(1) == [["1", "Q", "exact Q"], ["3", "0", "64"], ["5", "0", "100"]]

    browser.press("#slider", "ArrowRight", 39)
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
