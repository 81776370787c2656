"""The one road to a World."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qldsl.api.world import World
from qldsl.check.errors import check_errors
from qldsl.check.expectations import check_claims
from qldsl.compiler.compile import Overrides, compile_world, of_model
from qldsl.compiler.includes import expand
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.solve.optimum import Optimum
from qldsl.source.diagnostics import Diagnostic, Problems, Source, WorldError
from qldsl.source.files import Files
from qldsl.support import limits
from qldsl.support.collector import collector_paused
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
    """`read` gives the statements, and the files that they name are relative to `folder`."""
    if len(source.text) > limits.TEXT_BYTES:
        message = f"this text has {len(source.text):,} characters, past the limit of {limits.TEXT_BYTES // 10**6} MB"
        raise WorldError([Diagnostic("error", message, source.name)])
    problems = Problems(source)
    with collector_paused():
        statements = expanded(read(problems), problems, overrides, files, folder)
        compiled = compile_world(statements, problems, title, overrides)
    optimum, errors = Optimum(compiled.model), problems.errors
    check_errors(compiled, optimum, problems, overrides.endless)
    if errors and problems.errors == errors:  # only `learn` or `expect` is wrong, so false claims can be told too
        check_claims(compiled, optimum, problems)
    problems.raise_errors()
    rebuild = partial(build, source, files=files, folder=folder, title=title, read=read)
    return World(
        compiled._replace(learners=[_beside(folder, each) for each in compiled.learners]),
        optimum,
        source,
        overrides,
        rebuild,
        files,
    )


def _beside(folder: Path, learner: Learner) -> Learner:
    """A file that a world's learner names is relative to the world's own."""
    files = {name: v._replace(text=str(folder / v.text)) for name, v in learner.settings.items() if v.kind == "file"}
    return learner._replace(settings={**learner.settings, **files})


def adopt(source: Source, overrides: Overrides, make: Callable[[Overrides], Model]) -> World:
    """A World whose Model `make` builds from arrays, with no statements behind it."""
    problems = Problems(source)
    compiled = of_model(make(overrides), problems)
    optimum = Optimum(compiled.model)
    check_errors(compiled, optimum, problems, overrides.endless)
    problems.raise_errors()
    return World(compiled, optimum, source, overrides, partial(adopt, source, make=make))


def expanded(
    statements: Sequence[st.Statement], problems: Problems, overrides: Overrides, files: Files, folder: Path
) -> list[st.Statement]:
    """With those of the files that they name. The compiler cannot import the readers of other formats itself."""

    def read_map(own: Sequence[st.Statement], beside: Path, line: st.MapFile) -> list[st.Statement]:
        from qldsl.formats.read.foreign import read_map_file

        return read_map_file(own, problems, overrides.reading, files, beside, line)

    return expand(statements, problems, files, folder, read_map)
