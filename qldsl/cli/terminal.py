"""Standard error: diagnostics, notes and progress. Colour and bars are for terminals only."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import click

from qldsl.source.diagnostics import Diagnostic
from qldsl.support.progress import Stage, watched_by
from qldsl.support.words import printable

WRONG, BAD_USAGE, GAVE_UP, INTERRUPTED = 1, 2, 3, 130
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


def _styled(text: str, colour: str) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stderr.isatty()
    return text if plain else click.style(text, fg=colour, bold=True)


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        colour = "red" if diagnostic.severity == "error" else "yellow"
        print(diagnostic.render(partial(_styled, colour=colour)), end="\n\n", file=sys.stderr)


def print_error(message: str) -> None:
    print(_styled("error:", "red"), "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def print_note(message: str) -> None:
    print(_styled("note:", "cyan"), printable(message), file=sys.stderr)


def show_notes() -> None:
    """Print what the library logs, such as that it is compiling."""

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if sys.stderr.isatty():  # a bar may stand on this line
                print(end="\r\x1b[K", file=sys.stderr)
            print_note(record.getMessage())

    logger = logging.getLogger("qldsl")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [Notes()], False


def _layout(stage: Stage) -> str:
    if stage.total:
        return "{desc} |{bar}| {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]"
    return "{desc}: {n_fmt} {unit} [{elapsed}]" if stage.done else "{desc} [{elapsed}]"


@contextmanager
def _drawn(stage: Stage) -> Iterator[None]:
    """A bar, once the work has proved long. A thread draws it, so that its clock runs through one long step too."""
    over = threading.Event()

    def draw() -> None:
        if over.wait(_QUIET_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(desc=stage.name, initial=stage.done, bar_format="{desc}", leave=False) as bar:
            while not over.wait(_REDRAW_SECONDS):
                bar.n, bar.total, bar.unit, bar.bar_format = stage.done, stage.total, stage.unit, _layout(stage)
                bar.unit_scale = max(stage.done, stage.total or 0) >= 100_000
                bar.refresh()

    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield
    finally:
        over.set()
        drawer.join()


def showing_stages() -> AbstractContextManager[None]:
    return watched_by(_drawn if sys.stderr.isatty() else None)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int | None, str], None] | None]:
    """What `learn` and `compare` take as `progress`."""
    if not sys.stderr.isatty():
        yield None
        return
    stage = Stage("learning", unit="updates")

    def show(done: int, total: int | None, unit: str) -> None:
        stage.done, stage.total, stage.unit = done, total, unit

    with _drawn(stage), watched_by(None):
        yield show
