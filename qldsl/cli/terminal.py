"""Standard error: diagnostics, notes and progress. Colour and bars are for terminals only."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from qldsl.source.diagnostics import Diagnostic
from qldsl.support.words import printable

WRONG, BAD_USAGE, GAVE_UP, INTERRUPTED = 1, 2, 3, 130
_QUIET_SECONDS = 0.5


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
            print_note(record.getMessage())

    logger = logging.getLogger("qldsl")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [Notes()], False


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int | None, str], None] | None]:
    """A callback that draws a bar once the work has proved long."""
    began = time.monotonic()
    bar: Any = None

    def show(done: int, total: int | None, unit: str) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - began > _QUIET_SECONDS:
            from tqdm import tqdm

            bar = tqdm(total=total, initial=done, unit=f" {unit}", unit_scale=unit == "updates", leave=False)
        if bar is not None:
            bar.update(done - bar.n)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if bar is not None:
            bar.close()
