"""The built playground in Chromium, served under a sub-path by a static host that adds no headers."""

import json
import threading
import time
from base64 import b64decode
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.chromium import PATIENCE, Browser
from tests.support import ROOT

DIST = ROOT / "playground" / "dist"
CONTROL = 2
IS_SETTLED = "document.body.dataset.current == 'true' && !document.body.matches('.running, [data-asking=true]')"

needs_build = pytest.mark.skipif(
    not (DIST / "index.html").exists(), reason="run `npm install && npm run build` in playground/"
)


class _Host(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        self.server.asked.append(path)
        is_withheld = self.server.withheld and path.endswith(self.server.withheld)
        return super().translate_path("/absent" if is_withheld else path.removeprefix("/course/play"))

    def log_message(self, *arguments):
        pass


@contextmanager
def served():
    """Its `address` is the page's. `asked` lists the requests, and those that end in `withheld` are not found."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Host, directory=DIST)) as server:
        server.address, server.asked, server.withheld = f"http://127.0.0.1:{server.server_port}/course/play/", [], ""
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Visitor(Browser):
    def visit(self, address):
        self.send("Page.navigate", url="about:blank")
        self.until("location.href == 'about:blank'")
        self.events = []
        self.send("Page.navigate", url=address)
        self.until("document.querySelector('#name')?.textContent")

    def reload(self):
        self.evaluate("window.isOld = true")
        self.events = []
        self.send("Page.reload")
        self.wait("Page.loadEventFired")
        self.until("!window.isOld && document.querySelector('#name')?.textContent")

    def until(self, expression):
        deadline = time.monotonic() + PATIENCE
        while (value := self.evaluate(expression)) in (None, False, ""):  # an element comes as {}
            assert time.monotonic() < deadline, f"{expression} never held: {self.text('#banner')}"
            time.sleep(0.02)
        return value

    def settle(self):
        """Twice, since one request may be about to follow another."""
        self.until(f"{IS_SETTLED} && new Promise(done => setTimeout(() => done({IS_SETTLED}), 30))")

    def resize(self, width, height, scheme="light"):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def centre(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self.box(element)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, *points):
        moves = [("mouseMoved", point) for point in points[1:]]
        for kind, (x, y) in [("mousePressed", points[0]), *moves, ("mouseReleased", points[-1])]:
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, selector, settles=True):
        self.drag(self.centre(selector))
        if settles:
            self.settle()

    def choose(self, selector, value):
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.value = {json.dumps(value)}; {element}.dispatchEvent(new Event('change'))")
        self.settle()

    def follow(self, fragment):
        """In this tab, with no new load."""
        self.evaluate("document.body.dataset.current = false")
        self.evaluate(f"history.replaceState(null, '', '#'); location.hash = {json.dumps(fragment)}")

    def pick(self, name):
        self.follow(f"#example={name}")
        self.settle()

    def write(self, text, settles=True):
        """In place of all that is there."""
        self.press("a", on=".cm-content", modifiers=CONTROL)
        self.send("Input.insertText", text=text)
        if settles:
            self.settle()

    @property
    def source(self):
        return self.evaluate("JSON.parse(sessionStorage['qldsl:tab']).page.text")

    def rows(self):
        rows = "[...document.querySelectorAll('#table tr')]"
        return self.evaluate(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")

    def download(self, format):
        """The file's name and text."""
        folder = self.folder / f"downloads-{next(self.numbers)}"
        self.send("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        self.events = [event for event in self.events if "download" not in event.get("method", "")]
        self.click("#download summary", settles=False)
        self.click(f"#formats [value={format}]", settles=False)
        while not any(each["state"] == "completed" for each in self.reported("Page.downloadProgress")):
            self.receive()
        [path] = folder.iterdir()
        return path.name, path.read_text("utf-8")

    def open_files(self, *paths):
        picker = self.send("Runtime.evaluate", expression="document.querySelector('#file')")["result"]
        self.send("DOM.setFileInputFiles", files=list(map(str, paths)), objectId=picker["objectId"])
        self.until("document.querySelector('#file').value == ''")
        self.settle()

    def screenshot(self, **options):
        return b64decode(self.send("Page.captureScreenshot", **options)["data"])
