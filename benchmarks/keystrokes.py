"""How soon diagnostics follow a keystroke, through a real `qldsl lsp` process.

Each gallery world's last line is typed again, key by key, and then a comment, so that both
half-typed lines and whole checks are timed. Run: python benchmarks/keystrokes.py
"""

import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.lsp.editor import Editor
from tests.support import GALLERY

TARGET_MS = 50


def delays(editor: Editor, path: Path) -> list[float]:
    text = path.read_text(encoding="utf-8").rstrip()
    typed = text + "  # and each key here solves the world again"
    file = editor.open(path, text)
    file.diagnostics()
    found = []
    for length in range(text.rfind("\n") + 1, len(typed) + 1):
        began = time.perf_counter()
        file.type(typed[:length])
        file.diagnostics()
        found.append(1000 * (time.perf_counter() - began))
    file.close()
    return found


def main() -> int:
    began = time.perf_counter()
    editor = Editor()
    editor.open(GALLERY[0].with_name("first.world"), GALLERY[0].read_text(encoding="utf-8")).diagnostics()
    print(f"from launch to the first diagnostics: {time.perf_counter() - began:.2f} s")
    editor.take(lambda message: message.get("method") == "window/logMessage")
    print(f"from launch until the solver is loaded: {time.perf_counter() - began:.2f} s\n")
    print(f"{'world':<20}{'keys':>5}{'median':>9}{'95%':>9}{'worst':>9}  (ms)")
    worst = 0.0
    for path in GALLERY:
        found = delays(editor, path)
        median, high = statistics.median(found), statistics.quantiles(found, n=20)[-1]
        print(f"{path.stem:<20}{len(found):>5}{median:>9.1f}{high:>9.1f}{max(found):>9.1f}")
        worst = max(worst, *found)
    editor.quit()
    print(f"\nthe slowest keystroke took {worst:.1f} ms; the target is {TARGET_MS}")
    return int(worst > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
