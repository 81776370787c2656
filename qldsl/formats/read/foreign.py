"""Hands a file of another format to its reader, whether it stands alone or a `map` line names it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from qldsl.formats.read import detect
from qldsl.formats.read.merging import merged
from qldsl.formats.read.reading import Given, Misread
from qldsl.source.diagnostics import NOWHERE, Problems, Source, Span, WorldError
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support.words import listed
from qldsl.syntax import statements as st


class ForeignFile:
    def __init__(
        self, data: bytes, path: Path, files: Files, reading: Mapping[str, Any], goal: str | None = None
    ) -> None:
        self.format: detect.Format | None
        if detect.is_image(data):
            self.source, self.format = Source("", str(path)), detect.IMAGE
        else:
            self.source = decode(data, str(path))
            self.format = detect.detect(self.source.text, path.suffix.lower())
        self._suffix = path.suffix.lower()
        self._given = Given(self.source.text, data, partial(_beside, files, path), goal=goal, **reading)

    @property
    def is_world(self) -> bool:
        return self.format is detect.WORLD

    def read(self, problems: Problems) -> list[st.Statement]:
        """The statements of the file as a world of its own."""
        if self.format is None:
            known = listed([each.name for each in (detect.WORLD, *detect.FOREIGN)], most=9, joint="or")
            problems.error(NOWHERE, "this file is of no known format", f"give {known}")
            raise WorldError(problems.diagnostics)
        return reported(partial(_read, self.format, self._given), problems)

    def read_into(self, own: Sequence[st.Statement], line: st.MapFile, problems: Problems) -> list[st.Statement]:
        """The statements that a world's `map` line stands for. An error quotes that line, and not the file."""
        named = {name.text for each in own if not isinstance(each, st.Map | st.Title) for name in st.names_in(each)}
        is_rows = self.format in (None, detect.WORLD) or (self.format is detect.MATRIX and self._is_drawn())
        format = detect.BLOCK_MAZE if is_rows or self.format is None else self.format
        try:
            return list(merged(_read(format, self._given._replace(named=named, goal=None)), own, line.span))
        except Misread as error:
            place = ", line {}, column {}".format(*self.source.position(error.span[0])) if self.source.text else ""
            problems.error(line.path.span, f"in `{line.path.text}`{place}: {error.message}", error.hint)
        if format in (detect.MATRIX, detect.TRANSITIONS):  # its rooms are unknown, so all else would be noise
            problems.raise_errors()
        return [st.Broken("map", "", line.span)]

    def _is_drawn(self) -> bool:
        """Rows such as `0 1 0` are a drawing, whose digits the world names."""
        cells = self.source.text.split()
        return self._suffix not in (".csv", ".tsv") and (
            all(len(cell) == 1 for cell in cells) or not set(self.source.text) & set(",;\t-−")
        )


def reported(read: Callable[[], list[st.Statement]], problems: Problems) -> list[st.Statement]:
    try:
        return read()
    except Misread as error:
        problems.error(Span(*error.span), error.message, error.hint)
        raise WorldError(problems.diagnostics) from None


def _read(format: detect.Format, given: Given) -> list[st.Statement]:
    return import_module(f"qldsl.formats.read.{format.reader}").read(given)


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
