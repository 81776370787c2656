"""From a file, a text or statements to a World."""

import gc
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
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
) -> World:
    """Compile a `.world` file. Raises WorldError if it is wrong, or cannot be read."""
    return load_file(Path(path), options.overrides(params, discount, start, goal), Files())


def loads(
    text: str, params: Params = None, *, discount: float | None = None, start: Any = None, goal: Any = None
) -> World:
    """Compile the text of a world. A `map "file"` in it is relative to the current folder."""
    return build(Source(text), options.overrides(params, discount, start, goal), Files())


def load_file(path: Path, overrides: Overrides, files: Files) -> World:
    """The user's own choice of file, which unlike one that a world names may be a pipe."""
    try:
        with path.open("rb") as stream:
            files.read_paths.append(path.resolve())
            data = read_bounded(stream)
    except (OSError, Unreadable) as error:
        why = reason(error) if isinstance(error, OSError) else str(error)
        raise WorldError([Diagnostic("error", f"cannot read this file: {why}", str(path))]) from None
    return load_bytes(data, path, overrides, files)


def load_bytes(data: bytes, path: Path, overrides: Overrides, files: Files) -> World:
    return build(decode(data, str(path)), overrides, files, path.parent, path.stem)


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
    with _without_collector():
        compiled = compile_world(
            read(problems), problems, title, overrides, partial(_read_map, problems, files, folder)
        )
    optimum, errors = Optimum(compiled.model), problems.errors
    check_errors(compiled, optimum, problems)
    if (
        errors and problems.errors == errors
    ):  # only `learn` or `expect` lines are wrong, so false claims can be told too
        check_claims(compiled.claims, optimum, problems)
    problems.raise_errors()
    rebuild = partial(build, source, files=files, folder=folder, title=title, read=read)
    return World(compiled, optimum, source, overrides, rebuild)


def _read_map(problems: Problems, files: Files, folder: Path, statement: st.MapFile) -> list[st.Statement]:
    name = statement.path.text
    try:
        text = decode(files.read(folder / name), str(folder / name)).text
    except Unreadable as error:
        problems.error(
            statement.path.span, f"cannot read the map `{name}`: {error}", "the path is relative to the world's file"
        )
    except WorldError as error:
        for diagnostic in error.diagnostics:
            problems.add(diagnostic)
    else:
        return [st.Map(text.split("\n"), None, statement.span)]
    return [st.Broken("map", "", statement.span)]


@contextmanager
def _without_collector() -> Iterator[None]:
    """Compiling makes many objects and frees few, and the cycle collector would rescan them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
