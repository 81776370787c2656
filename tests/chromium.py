"""Headless Chromium, driven by real key presses and pointer moves over its debugging pipe."""

import json
import os
import select
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import pytest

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
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 120
KEYS = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowRight": 39, "ArrowDown": 40}
KEYS |= {"ArrowLeft": 37, "ArrowUp": 38, "z": 90, "a": 65, " ": 32}

needs_chromium = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="Chromium is not on the PATH")


class Browser:
    """One tab. `events` holds all that it has reported since the page was opened."""

    def __init__(self, process, folder, beside=None):
        """A tab `beside` another borrows the pipe from it, until it is closed."""
        self.process, self.folder, self.beside = process, folder, beside
        self.numbers, self.unread = (beside.numbers, beside.unread) if beside else (count(1), b"")
        self.events, self.session = [], {}
        self.target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **self.target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.session = {}
        self.send("Target.closeTarget", **self.target)
        self.beside.unread = self.unread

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
        self.wait("Page.loadEventFired")

    def wait(self, method):
        while not self.reported(method):
            self.receive()

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def text(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').textContent")

    def press(self, key, on=None, modifiers=0):
        if on:
            self.evaluate(f"document.querySelector('{on}').focus()")
        for kind in ("keyDown", "keyUp"):
            self.send(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEYS[key], modifiers=modifiers
            )

    def box(self, element):
        return self.evaluate(f"{element}.getBoundingClientRect().toJSON()")

    def focused(self):
        return self.evaluate("document.activeElement.getAttribute('aria-label')")

    def tap(self, element, where="center"):
        """It is scrolled into view first."""
        self.evaluate(f"{element}.scrollIntoView({{block: '{where}', inline: '{where}'}})")
        box = self.box(element)
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.evaluate("window.tapped = new Promise(done => addEventListener('click', () => done(), {once: true})); 0")
        self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[finger])
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.evaluate("tapped")

    def hover(self, state):
        """The rows of the table that appears."""
        box = self.box(f"document.querySelector('[data-state=\"{state}\"]')")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        rows = "[...document.querySelectorAll('#tip:not([hidden]) tr')]"
        return self.evaluate(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")

    def assert_quiet(self):
        for method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            assert not self.reported(method)
        fetched = {sent["request"]["url"] for sent in self.reported("Network.requestWillBeSent")}
        assert {address for address in fetched if not address.startswith("data:")} == {self.address}


@contextmanager
def launched(folder, kind=Browser):
    options = ["--headless", "--remote-debugging-pipe", "--window-size=1300,900", f"--user-data-dir={folder}"]
    options += OFFLINE + ["--no-sandbox"] * (os.geteuid() == 0)
    # Chromium reads commands from descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield kind(process, folder)
        finally:
            process.terminate()
