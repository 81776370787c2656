"""A world written inside a document, and where in the document each part of it lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from qldsl.source.diagnostics import Diagnostic, Source

LANGUAGE, ALIAS = "world", "qldsl"


@dataclass(eq=False)
class HostPage:
    source: Source
    folder: Path
    """What the paths in its fences are relative to."""

    @cached_property
    def lines(self) -> list[str]:
        return self.source.text.split("\n")

    def as_expanded(self, text: str) -> "HostPage":
        """This page after snippets, macros and the like, whose lines are no longer the file's."""
        return HostPage(Source(text, f"{self.source.name} (as expanded)"), self.folder)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


@dataclass(eq=False)
class Fence:
    document: HostPage
    line: int
    """The line that opens it, counted from 1."""
    head: str
    """What follows the word `world` on that line."""
    body: Sequence[str]
    """The lines after that one, without the margin of any list, quote or directive around them."""
    closed: bool = True

    def text(self, row: int) -> str:
        """Row 0 is the head, and row 1 the first of the body."""
        return self.head if row == 0 else self.body[row - 1] if row <= len(self.body) else ""

    def quote(self, row: int) -> str:
        """A row as the document has it. Text that a build generated is in no document."""
        written, text = self.document.line(self.line + row), self.text(row)
        return written if "".join(written.split()).endswith("".join(text.split())) else text

    def margin(self, row: int) -> int:
        """How far right of its own columns a row lies in the document."""
        return len(self.quote(row).rstrip()) - len(self.text(row).rstrip()) if self.text(row).strip() else 0

    def error(self, message: str, hint: str = "", row: int = 0, columns: tuple[int, int] | None = None) -> Diagnostic:
        """An error at these offsets into a row, or at the whole of its line."""
        quote = self.quote(row)
        if columns is None:
            start, end = len(quote) - len(quote.lstrip(" \t>")), len(quote.rstrip())
        else:
            start, end = (max(column + self.margin(row), 0) for column in columns)
        return Diagnostic("error", message, self.document.source.name, self.line + row, start + 1, end + 1, quote, hint)


class Excerpt(Source):
    """A fence's world, whose positions are the document's: so is a line that a message mentions."""

    def __init__(self, fence: Fence, first_row: int) -> None:
        super().__init__("\n".join(fence.body[first_row - 1 :]), fence.document.source.name)
        self._fence, self._first_row = fence, first_row

    def position(self, offset: int) -> tuple[int, int]:
        line, column = super().position(offset)
        row = self._first_row + line - 1
        return self._fence.line + row, max(column + self._fence.margin(row), 1)
