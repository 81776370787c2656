"""From a file, a text or statements to a World."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qldsl.api import options
from qldsl.api.building import build
from qldsl.api.world import World
from qldsl.compiler.compile import Overrides
from qldsl.source.diagnostics import Diagnostic, Source, WorldError
from qldsl.source.files import Files, Unreadable, decode, read_bounded, reason
from qldsl.syntax.parser import parse

Params = Mapping[str, float | str] | None


def load(
    path: str | os.PathLike[str],
    params: Params = None,
    *,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
    missing: float | str | None = None,
) -> World:
    """Compile a `.world` file, or any that `qldsl import` reads. Raises WorldError if it is wrong or unreadable.

    `missing` is what means "no door" in an R matrix: a number, or "empty" if every number is a reward.
    """
    overrides = options.overrides(params, discount, start, goal)._replace(reading=reading(missing))
    return load_file(Path(path), overrides, Files())


def loads(
    text: str, params: Params = None, *, discount: float | None = None, start: Any = None, goal: Any = None
) -> World:
    """Compile the text of a world. A `map "file"` in it is relative to the current folder."""
    return build(Source(text), options.overrides(params, discount, start, goal), Files())


def reading(missing: Any = None) -> dict[str, Any]:
    """The options that say how to read another format, checked, as Overrides holds them."""
    return {} if missing is None else {"missing": no_door(missing)}


def no_door(missing: Any) -> float | None:
    """The number that means "no door" in an R matrix; NaN if only an empty cell does."""
    if missing is None:
        return None
    if str(missing).lower() in ("empty", "none", "nan", "-inf", ""):
        return math.nan
    return math.inf if missing == math.inf else options.number("`missing`, unless it is `empty`,", missing)


def load_file(path: Path, overrides: Overrides, files: Files) -> World:
    return load_bytes(read_file(path, files), path, overrides, files)


def read_file(path: Path, files: Files) -> bytes:
    """The user's own choice of file, which unlike one that a world names may be a pipe."""
    try:
        with path.open("rb") as stream:
            files.read_paths.append(path.resolve())
            return read_bounded(stream)
    except (OSError, Unreadable) as error:
        why = reason(error) if isinstance(error, OSError) else str(error)
        raise WorldError([Diagnostic("error", f"cannot read this file: {why}", str(path))]) from None


def load_bytes(data: bytes, path: Path, overrides: Overrides, files: Files) -> World:
    if path.suffix.lower() == ".world":
        return build(decode(data, str(path)), overrides, files, path.parent, path.stem)
    from qldsl.formats.read.foreign import ForeignFile

    file = ForeignFile(data, path, files, overrides.reading, overrides.goal)
    return build(file.source, overrides, files, path.parent, path.stem, parse if file.is_world else file.read)
