"""Puts the statements of other files in the place of each `include` and `map "file"`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from qldsl.source.diagnostics import Problems
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support import limits
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse

ReadMap = Callable[[Sequence[st.Statement], Path, st.MapFile], Sequence[st.Statement]]
"""Gives what the line stands for among these statements, from this folder; or reports why not and gives a Broken."""

_ONE_TO_A_WORLD = (st.Title, st.Discount, st.Bump, st.Horizon, st.Start, st.Goal, st.RewardPer)


def expand(
    statements: Sequence[st.Statement], problems: Problems, files: Files, folder: Path, read_map: ReadMap
) -> list[st.Statement]:
    """`folder` is that of the world's own file."""
    includer = _Includer(problems, files)
    whole = includer.expanded(statements, folder, (os.path.realpath(problems.source.name),))
    return [
        part
        for each in whole
        for part in (read_map(whole, includer.folders[id(each)], each) if isinstance(each, st.MapFile) else [each])
    ]


class _Includer:
    def __init__(self, problems: Problems, files: Files) -> None:
        self.problems, self.files = problems, files
        self.folders: dict[int, Path] = {}
        """Of each `map "file"`."""
        self._seen: set[str] = set()
        self._characters = len(problems.source.text)

    def expanded(self, own: Sequence[st.Statement], folder: Path, chain: tuple[str, ...]) -> list[st.Statement]:
        """`chain` holds the files that are being read, the innermost last."""
        self.folders |= {id(each): folder for each in own if isinstance(each, st.MapFile)}
        if not any(isinstance(each, st.Include) for each in own):
            return list(own)
        stated, found = set(map(_subject, own)) - {None}, list[st.Statement]()
        for each in own:
            for part in self._included(each, folder, chain) if isinstance(each, st.Include) else [each]:
                if part is each or _subject(part) not in stated:
                    found.append(part)
                elif isinstance(part, st.Start | st.Goal):
                    found.append(st.Replaced(part.places or [], part.span))
        return found

    def _included(self, line: st.Include, folder: Path, chain: tuple[str, ...]) -> list[st.Statement]:
        name, path = line.path.text, folder / line.path.text
        try:
            if path.suffix.lower() != ".world":
                raise Unreadable('it is no `.world` file; a map is read with `map "file"`')
            data, real = self.files.read(path), os.path.realpath(path)
            source = decode(data, os.path.normpath(path))
        except Unreadable as error:
            self.problems.error(
                line.path.span, f"cannot include `{name}`: {error}", "the path is relative to this file"
            )
            return [st.Broken("include", "", line.span)]
        if real in chain:
            circle = " → ".join(map(os.path.basename, [*chain[chain.index(real) :], real]))
            self.problems.error(line.path.span, f"these files include each other: {circle}", "remove one `include`")
            return []
        if real in self._seen:
            return []
        self._seen.add(real)
        self._characters += len(source.text)
        if len(chain) > limits.INCLUDES:
            self.problems.too_large(
                line.span, f"includes go {len(chain)} deep", limits.INCLUDES, "include them side by side"
            )
        if self._characters > limits.TEXT_BYTES:
            self.problems.too_large(line.span, f"this makes {self._characters:,} characters", limits.TEXT_BYTES)
        source.included_at = line.span
        kept = [each for each in parse(self.problems, source) if not isinstance(each, st.Learn | st.Expect)]
        return self.expanded(kept, path.parent, (*chain, real))


def _subject(statement: st.Statement) -> object:
    """What it is about, if another file's statement about the same replaces it."""
    if isinstance(statement, st.Param | st.StartValues):
        return type(statement), statement.name.text
    is_general = isinstance(statement, st.Moves | st.Slip) and not statement.places
    return type(statement) if is_general or isinstance(statement, _ONE_TO_A_WORLD) else None
