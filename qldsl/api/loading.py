"""From a file, a text or statements to a World."""

import math
import os
import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from qldsl.api import options
from qldsl.api.building import adopt, build
from qldsl.api.world import World
from qldsl.compiler.compile import Overrides
from qldsl.model.model import Model
from qldsl.source.diagnostics import Diagnostic, Problems, Severity, Source, WorldError
from qldsl.source.files import Files, Unreadable, decode, read_bounded, reason
from qldsl.support.errors import UsageError
from qldsl.support.words import listed
from qldsl.syntax import statements as st

if TYPE_CHECKING:
    from qldsl.formats.read.process import Process
    from qldsl.formats.read.process_model import Named

Params = Mapping[str, float | str] | None


def load(
    path: str | os.PathLike[str],
    params: Params = None,
    *,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
    kind: str | None = None,
    legend: str | Mapping[Any, str] | None = None,
    missing: float | str | None = None,
    both_ways: bool = False,
    endless: bool = False,
) -> World:
    """Compile a `.world` file, or any that `qldsl import` reads. Raises WorldError if it is wrong or unreadable.

    `kind` says what a table is: matrix, grid, rewards, edges, transitions or log. `legend` gives a grid's symbols
    their roles, as in "0=floor,1=wall". `missing` is what means "no door" in an R matrix: a number, or "empty" if
    every number is a reward. With `both_ways`, each edge also leads back. With `endless`, a world that gains without
    end at discount 1 loads too, for `solve(iterations=…)`.
    """
    how = reading(missing, kind, legend, both_ways)
    overrides = options.overrides(params, discount, start, goal)._replace(reading=how, endless=endless)
    return load_file(Path(path), overrides, Files())


def loads(
    text: str,
    params: Params = None,
    *,
    discount: float | None = None,
    start: Any = None,
    goal: Any = None,
    endless: bool = False,
) -> World:
    """Compile the text of a world. The files that it names are relative to the current folder."""
    return build(Source(text), options.overrides(params, discount, start, goal)._replace(endless=endless), Files())


def reading(missing: Any = None, kind: Any = None, legend: Any = None, both_ways: bool = False) -> dict[str, Any]:
    """The options that say how to read another format, checked, as Overrides holds them."""
    given = {"kind": kind, "legend": legend, "missing": no_door(missing), "both_ways": bool(both_ways) or None}
    given = {name: value for name, value in given.items() if value is not None}
    if not given:
        return given
    from qldsl.formats.read.legend import parse
    from qldsl.formats.read.reading import KINDS

    kinds, said = set(KINDS), ""
    if kind is not None:
        given["kind"] = kind = str(kind).lower()
        if kind not in KINDS:
            raise UsageError(f"a table cannot be read as `{kind}`, only as {listed(list(KINDS), most=9, joint='or')}")
        kinds, said = {kind}, f"--as {kind}"
    for name, own in (("legend", {"grid", "rewards"}), ("missing", {"matrix"}), ("both_ways", {"edges"})):
        if name in given:
            option = "--" + name.replace("_", "-")
            if not kinds & own:
                raise UsageError(f"`{option}` is for {KINDS[min(own)]}, so it does not go with `{said}`")
            kinds, said = kinds & own, said or option
    return given if legend is None else given | {"legend": parse(legend)}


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
    if file.is_world:
        return build(file.source, overrides, files, path.parent, path.stem)
    content = file.read()
    if not isinstance(content, list):
        return from_process(content, file.source, path.stem, overrides)
    world = from_statements(content, file.source, path.stem, overrides)
    model = world.model
    prefers_nothing = model.reward.max() <= 0 or model.reward.min() == model.reward.max()
    return _Goalless(world) if prefers_nothing and not model.goals.any() else world


def from_statements(statements: list[st.Statement], source: Source, title: str, overrides: Overrides) -> World:
    return build(source, overrides, Files(), title=title, read=partial(_already_read, statements))


def from_process(
    process: "Process", source: Source, title: str, overrides: Overrides, start: "Named" = None, goal: "Named" = None
) -> World:
    """`start` and `goal` hold unless the Overrides name others."""
    return adopt(source, overrides, partial(_model, process, source, title, start, goal))


def _already_read(statements: list[st.Statement], problems: Problems) -> list[st.Statement]:
    return statements


def _model(
    process: "Process", source: Source, title: str, start: "Named", goal: "Named", overrides: Overrides
) -> Model:
    from qldsl.formats.read.foreign import reported
    from qldsl.formats.read.process_model import model_of

    start, goal = (own if text is None else text for text, own in ((overrides.start, start), (overrides.goal, goal)))
    return reported(partial(model_of, process, title, overrides.discount, start, goal), Problems(source))


class _Goalless(World):
    """A map with no goal and nothing to gain. It can be looked at and exported, but any policy would be optimal."""

    def __init__(self, world: World) -> None:
        vars(self).update(vars(world), warnings=[])

    def check(self) -> list[Diagnostic]:
        return [self._lack("warning")]

    @property
    def optimum(self) -> NoReturn:
        raise WorldError([self._lack("error")])

    def _lack(self, severity: Severity) -> Diagnostic:
        example = self.model.name(self.model.n_states - 1)
        hint = f"give one with `--to`, as in `--to {shlex.quote(example)}`; in Python, `goal=`"
        return Diagnostic(
            severity, "this file marks no goal, so there is nothing to solve", self.source.name, hint=hint
        )
