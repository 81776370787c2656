"""From a file, a text or statements to a World."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qldsl import limits
from qldsl.analysis.expectations import check_claims
from qldsl.analysis.optimum import Optimum
from qldsl.analysis.soundness import check_errors
from qldsl.api import options
from qldsl.api.files import Files, Unreadable, decode, read_bounded, reason
from qldsl.api.world import World
from qldsl.collector import without_collector
from qldsl.compiler.compile import Overrides, compile_world
from qldsl.diagnostics import Diagnostic, Problems, Source, WorldError
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse

Params = Mapping[str, float | str] | None
Reader = Callable[[Problems], Sequence[st.Statement]]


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
    overrides = options.overrides(params, discount, start, goal)._replace(missing=no_door(missing))
    return load_file(Path(path), overrides, Files())


def loads(
    text: str, params: Params = None, *, discount: float | None = None, start: Any = None, goal: Any = None
) -> World:
    """Compile the text of a world. A `map "file"` in it is relative to the current folder."""
    return build(Source(text), options.overrides(params, discount, start, goal), Files())


def no_door(missing: Any) -> float | None:
    """The `missing` option, as Overrides holds it."""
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
    from qldsl.api.foreign import ForeignFile

    file = ForeignFile(data, path, overrides, files)
    return build(file.source, overrides, files, path.parent, path.stem, parse if file.is_world else file.read)


def build(
    source: Source,
    overrides: Overrides,
    files: Files,
    folder: Path = Path(),
    title: str = "world",
    read: Reader = parse,
) -> World:
    """The one road to a World: `read` gives the statements, and `map "file"` is relative to `folder`."""
    if len(source.text) > limits.TEXT_BYTES:
        message = f"this text has {len(source.text):,} characters, past the limit of {limits.TEXT_BYTES // 10**6} MB"
        raise WorldError([Diagnostic("error", message, source.name)])
    problems = Problems(source)
    with without_collector():
        statements = read(problems)
        read_map = partial(read_map_file, statements, problems, overrides, files, folder)
        compiled = compile_world(statements, problems, title, overrides, read_map)
    optimum, errors = Optimum(compiled.model), problems.errors
    check_errors(compiled, optimum, problems)
    if (
        errors and problems.errors == errors
    ):  # only `learn` or `expect` lines are wrong, so false claims can be told too
        check_claims(compiled.claims, optimum, problems)
    problems.raise_errors()
    rebuild = partial(build, source, files=files, folder=folder, title=title, read=read)
    return World(compiled, optimum, source, overrides, rebuild)


def read_map_file(
    own: Sequence[st.Statement],
    problems: Problems,
    overrides: Overrides,
    files: Files,
    folder: Path,
    statement: st.MapFile,
) -> list[st.Statement]:
    from qldsl.api.foreign import ForeignFile

    name = statement.path.text
    try:
        file = ForeignFile(files.read(folder / name), folder / name, overrides, files)
    except Unreadable as error:
        problems.error(
            statement.path.span, f"cannot read the map `{name}`: {error}", "the path is relative to the world's file"
        )
    except WorldError as error:
        for diagnostic in error.diagnostics:
            problems.add(diagnostic)
    else:
        return file.read_into(own, statement, problems)
    return [st.Broken("map", "", statement.span)]
