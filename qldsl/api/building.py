"""The one road to a World."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qldsl.api.world import World
from qldsl.check.errors import check_errors
from qldsl.check.expectations import check_claims
from qldsl.compiler.compile import Compiled, Overrides, compile_world
from qldsl.model.model import Model
from qldsl.solve.optimum import Optimum
from qldsl.source.diagnostics import Diagnostic, Problems, Source, WorldError
from qldsl.source.files import Files
from qldsl.support import limits
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse

Reader = Callable[[Problems], Sequence[st.Statement]]


def build(
    source: Source,
    overrides: Overrides,
    files: Files,
    folder: Path = Path(),
    title: str = "world",
    read: Reader = parse,
) -> World:
    """`read` gives the statements, and `map "file"` is relative to `folder`."""
    if len(source.text) > limits.TEXT_BYTES:
        message = f"this text has {len(source.text):,} characters, past the limit of {limits.TEXT_BYTES // 10**6} MB"
        raise WorldError([Diagnostic("error", message, source.name)])
    problems = Problems(source)
    statements = read(problems)

    def read_map(line: st.MapFile) -> list[st.Statement]:
        from qldsl.formats.read.foreign import read_map_file

        return read_map_file(statements, problems, overrides.reading, files, folder, line)

    compiled = compile_world(statements, problems, title, overrides, read_map)
    optimum, errors = Optimum(compiled.model), problems.errors
    check_errors(compiled, optimum, problems, overrides.endless)
    if (
        errors and problems.errors == errors
    ):  # only `learn` or `expect` lines are wrong, so false claims can be told too
        check_claims(compiled.claims, optimum, problems)
    problems.raise_errors()
    rebuild = partial(build, source, files=files, folder=folder, title=title, read=read)
    return World(compiled, optimum, source, overrides, rebuild)


def adopt(source: Source, overrides: Overrides, make: Callable[[Overrides], Model]) -> World:
    """A World whose Model `make` builds from arrays, with no statements behind it."""
    problems, compiled = Problems(source), Compiled(make(overrides))
    optimum = Optimum(compiled.model)
    check_errors(compiled, optimum, problems, overrides.endless)
    problems.raise_errors()
    return World(compiled, optimum, source, overrides, partial(adopt, source, make=make))
