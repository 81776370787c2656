"""`--method mine.py:Mine`: a user's own learner, from a file."""

import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from qldsl.api import options
from qldsl.methods import SETTINGS
from qldsl.source.files import Files, Unreadable
from qldsl.support.errors import UsageError
from qldsl.support.words import listed

_WORDS = {"true": True, "false": False, "none": None}
_MODULE = "<learner>"
"""No module can be imported by this name, so Dask sends its classes whole."""


def load_class(text: str, files: Files) -> type:
    file, _, name = text.rpartition(":")
    if not file or not name.isidentifier():
        raise UsageError(f"name a file and a class in it, as in `mine.py:Mine`, not `{text}`")
    try:
        files.read(Path(file))
    except Unreadable as error:
        raise UsageError(f"cannot read {file}: {error}") from None
    _loaded_files().add(file)
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    with faults_explained():
        names = runpy.run_path(file, run_name=_MODULE)
    if not isinstance(names.get(name), type):
        classes = [key for key, value in names.items() if isinstance(value, type) and value.__module__ == _MODULE]
        raise UsageError(f"{file} has no class `{name}`" + f", only {listed(classes)}" * bool(classes))
    return names[name]


def _loaded_files() -> set[str]:
    return click.get_current_context().find_root().ensure_object(set)


def plain(name: str, text: str) -> str | float | None:
    """An option's value as a class would want it: a number, True, False or None, if it is one."""
    if name not in SETTINGS and name != "discount" and text.strip().lower() in _WORDS:
        return _WORDS[text.strip().lower()]
    with suppress(UsageError):
        if name != "policy":
            number = options.number(name, text)
            return int(text) if re.fullmatch(r"\s*[-+]?[0-9]+\s*", text) else number
    return text


@contextmanager
def faults_explained() -> Iterator[None]:
    """An exception in the user's code is told with its file and line."""
    try:
        yield
    except Exception as error:
        loaded = _loaded_files()
        frames = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__) if f.filename in loaded]
        if isinstance(error, SyntaxError) and loaded and not frames:
            frames = [(error.filename or min(loaded), error.lineno or 1)]
        if not frames:
            raise
        message = error.msg if isinstance(error, SyntaxError) else error
        raise UsageError(f"{frames[-1][0]}:{frames[-1][1]}: {type(error).__name__}: {message}") from None
