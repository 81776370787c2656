"""Hands a file of another format to its reader, whether it stands alone or a `map` line names it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from qldsl.formats.read import detect
from qldsl.formats.read.merging import merged
from qldsl.formats.read.reading import KINDS, Given, Misread, unknown_format
from qldsl.formats.read.unread import refuse_known
from qldsl.source.diagnostics import Diagnostic, Problems, Source, Span, WorldError
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support.collector import collector_paused
from qldsl.syntax import statements as st

if TYPE_CHECKING:
    from qldsl.formats.read.process import Process

Content = TypeVar("Content")
_TEXT_SUFFIXES = ("", ".txt", ".csv", ".tsv", ".map", ".maze", ".lay", ".yaml", ".yml", ".json", ".graphml", ".m")


class ForeignFile:
    def __init__(
        self, data: bytes, path: Path, files: Files, reading: Mapping[str, Any], goal: str | None = None
    ) -> None:
        name, separator = str(path), ""
        if found := reported(partial(_binary, data), Problems(Source("", name))):
            self.format, self.source, separator = found[0], Source(found[1], name), ","
        else:
            self.source = _decoded(data, path)
            self.format = detect.detect(self.source.text, path.suffix.lower(), bool(reading))
        self.description = self.format.name
        """What the file is. Reading a table makes this exact."""
        beside, name = partial(_beside, files, path), "-" if name == "<stdin>" else name
        self._given = Given(self.source.text, data, beside, name, separator, goal=goal, **reading)

    @property
    def is_world(self) -> bool:
        return self.format is detect.WORLD

    def read(self) -> "list[st.Statement] | Process":
        """The file as a world of its own."""
        return reported(partial(self._read, self._given), Problems(self.source))

    def read_into(self, own: Sequence[st.Statement], line: st.MapFile, problems: Problems) -> list[st.Statement]:
        """The statements that a world's `map` line stands for. An error quotes that line, and not the file."""
        named = {name.text for each in own if not isinstance(each, st.Map | st.Title) for name in st.names_in(each)}
        given = self._given._replace(named=named, goal=None)
        says_kind = given.kind or given.missing is not None
        if self.is_world or (not says_kind and any(isinstance(each, st.Floor | st.Obstacle) for each in own)):
            given = given._replace(kind=given.kind or "grid")
        try:
            content = self._read(given)
            if not isinstance(content, list):
                raise Misread("this is a whole world, not a map", "turn it into one with `qldsl import`")
            return list(merged(content, own, line.span))
        except Misread as error:
            place = ", line {}, column {}".format(*self.source.position(error.span[0])) if self.source.text else ""
            problems.error(line.path.span, f"in `{line.path.text}`{place}: {error.message}", error.hint)
        if self.format in (detect.TABLE, detect.GRAPHML, detect.NPZ) and given.kind not in ("grid", "rewards"):
            problems.raise_errors()  # it may have had rooms, so all else would be noise
        return [st.Broken("map", "", line.span)]

    @collector_paused()
    def _read(self, given: Given) -> "list[st.Statement] | Process":
        format = self.format
        if format is detect.WORLD or given.legend or given.kind not in (None, "grid"):
            if format not in (detect.WORLD, detect.TABLE, detect.BLOCK_MAZE, detect.POST_MAZE):
                option = "--legend" if given.legend else "--as"
                raise Misread(f"this is {format.name}, and `{option}` is for tables and text mazes", "leave it out")
            format = detect.TABLE
        elif format is detect.BLOCK_MAZE and given.named is not None:
            format, given = detect.TABLE, given._replace(kind="grid")  # its symbols may be longer than a character
        content = import_module(f"qldsl.formats.read.{format.reader}").read(given)
        if format is detect.TABLE:
            kind, content = content
            self.description = KINDS[kind]
            if given.both_ways and kind != "edges" and given.named is None:
                raise Misread(f"this is {KINDS[kind]}, and `--both-ways` is for edges", "leave it out")
        return content


def reported(read: Callable[[], Content], problems: Problems) -> Content:
    try:
        return read()
    except Misread as error:
        problems.error(Span(*error.span), error.message, error.hint)
        raise WorldError(problems.diagnostics) from None


def _binary(data: bytes) -> tuple[detect.Format, str] | None:
    """The format of a file that is not text, and for a table, its CSV."""
    if detect.is_image(data):
        return detect.IMAGE, ""
    refuse_known(data)
    if not data.startswith((b"\x93NUMPY", b"PK\3\4")):
        return None
    from qldsl.formats.read import binary

    if data.startswith(b"\x93NUMPY"):
        return detect.TABLE, binary.array_as_csv(binary.array(data))
    members = binary.members(data)
    if "xl/workbook.xml" in members:
        return detect.TABLE, binary.workbook_as_csv(data)
    if not members or not all(name.endswith(".npy") for name in members):
        raise unknown_format()
    if len(members) == 1:
        return detect.TABLE, binary.array_as_csv(*binary.arrays(data).values())
    return detect.NPZ, ""


def _decoded(data: bytes, path: Path) -> Source:
    try:
        return decode(data, str(path))
    except WorldError:
        if path.suffix.lower() in _TEXT_SUFFIXES:
            raise
        unknown = unknown_format()
        message = f"{unknown.message}, and is not UTF-8 text"
        raise WorldError([Diagnostic("error", message, str(path), hint=unknown.hint)]) from None


def _beside(files: Files, path: Path, name: str) -> bytes:
    try:
        return files.read(path.parent / name)
    except Unreadable as error:
        raise Misread(str(error), "the path is relative to the file that names it") from None


def read_map_file(
    own: Sequence[st.Statement],
    problems: Problems,
    reading: Mapping[str, Any],
    files: Files,
    folder: Path,
    statement: st.MapFile,
) -> list[st.Statement]:
    """The statements that `map "file"` stands for, or a Broken one if it has reported why there are none."""
    name = statement.path.text
    try:
        file = ForeignFile(files.read(folder / name), folder / name, files, reading)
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
