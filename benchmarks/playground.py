"""The playground in Chromium, as `npm start` serves it: its size, and how soon it shows, works and redraws.

Each load has a new profile, so nothing is cached. Build it first, and run: python benchmarks/playground.py
With `--picture`, it makes docs/images/playground.png instead.
"""

import io
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.chromium import launched
from tests.playground.visitor import CONTROL, DIST, Visitor, served
from tests.support import ROOT

FIRST_PICTURE_MS, REDRAW_MS = 1000, 200
LOADS, EDITS = 3, 15
WORLDS = ("house", "four-by-three", "cliff", "dyna-maze", "taxi")

# These run in the page, by its own clock.
NOTE_WHEN_READY = """new MutationObserver(() => {
    if (document.body?.dataset.current == 'true') window.ready ??= performance.now();
    if (document.querySelector('#drawing svg') && !window.isDrawn) {
        window.isDrawn = true;
        requestAnimationFrame(() => setTimeout(() => window.drawn = performance.now()));
    }
}).observe(document, {subtree: true, childList: true, attributeFilter: ['data-current']})"""
TIME_AN_EDIT = """window.redrawn = new Promise(done => addEventListener('beforeinput', ({timeStamp}) => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    new MutationObserver((_, own) => (own.disconnect(), painted())).observe(drawing, {childList: true});
}, {once: true})); 0"""


@contextmanager
def visitor() -> Iterator[Visitor]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, launched(Path(folder), Visitor) as tab:
        tab.resize(1440, 800)
        yield tab


@contextmanager
def started() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["node", DIST.parent / "node_modules/sirv-cli/bin.js", DIST, "--gzip", "--brotli", "--quiet"]
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)]) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def sizes() -> dict[str, int]:
    """Of what a first visit fetches, as it is and compressed."""
    with served() as host, visitor() as tab:
        tab.visit(host.address)
        tab.settle()
    files = {DIST / (path.removeprefix("/course/play/") or "index.html") for path in host.asked}
    return {
        name: sum((packed if (packed := Path(f"{file}{suffix}")).exists() else file).stat().st_size for file in files)
        for name, suffix in (("plain", ""), ("gzip", ".gz"), ("Brotli", ".br"))
    }


def load(tab: Visitor, address: str) -> tuple[float, float]:
    """Milliseconds to the first picture, and until an edit would be answered."""
    tab.send("Page.addScriptToEvaluateOnNewDocument", source=NOTE_WHEN_READY)
    tab.visit(address)
    return tab.until("window.drawn"), tab.until("window.ready")


def redraws(tab: Visitor, name: str) -> list[float]:
    """Each edit gives the world another reward, and so other values to lay out."""
    tab.pick(name)
    tab.press("End", on=".cm-content", modifiers=CONTROL)
    tab.send("Input.insertText", text=f"\nreward -1 leaving {'3' if name == 'house' else '(1, 1)'} #")
    tab.settle()
    for _ in range(len(f" leaving {'3' if name == 'house' else '(1, 1)'} #")):
        tab.press("ArrowLeft")
    found = []
    for text in "." + "5" * (EDITS - 1):
        tab.evaluate(TIME_AN_EDIT)
        tab.send("Input.insertText", text=text)
        found.append(tab.evaluate("redrawn"))
        tab.settle()
    return found


def picture() -> None:
    from PIL import Image

    with served() as host, visitor() as tab:
        tab.visit(host.address + "#example=cliff")
        tab.settle()
        for _ in range(40):
            tab.click("#episode")
        for _ in range(7):
            tab.click("#step")
        tab.until("!document.getAnimations().length")
        image = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    image.quantize(256, Image.Quantize.MEDIANCUT).save(ROOT / "docs" / "images" / "playground.png", optimize=True)


def main() -> int:
    print("first visit: " + ", ".join(f"{size / 1e6:.1f} MB {name}" for name, size in sizes().items()))
    loads, slowest = [], 0.0
    with started() as address:
        for _ in range(LOADS):
            with visitor() as tab:
                loads.append(load(tab, address))
        first, ready = map(min, zip(*loads))
        print(f"best of {LOADS}: first picture {first:.0f} ms (target {FIRST_PICTURE_MS}), editing {ready:.0f} ms\n")
        print(f"{'redraw after an edit':<22}{'median':>8}{'worst':>8}  (ms; target {REDRAW_MS})")
        with visitor() as tab:
            load(tab, address)
            for name in WORLDS:
                found = redraws(tab, name)
                print(f"{name:<22}{statistics.median(found):>8.0f}{max(found):>8.0f}")
                slowest = max(slowest, statistics.median(found))
    return int(first > FIRST_PICTURE_MS or slowest > REDRAW_MS)


if __name__ == "__main__":
    sys.exit(picture() if "--picture" in sys.argv else main())
