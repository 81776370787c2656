"""What went wrong, where, and what to write instead."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from qldsl.support.words import closest, printable, width, written

LINE_END = -1


class Span(NamedTuple):
    """Character offsets, the end excluded. An end of LINE_END is where that line's code stops."""

    start: int
    end: int


NOWHERE = Span(0, LINE_END)
Severity = Literal["error", "warning"]

_CODE = re.compile(r'(?:[^"“#\n]+|"(?:\\.|[^"\\\n])*"|“[^”\n]*”|["“])*+')
_EXCERPT = 100


class Fix(NamedTuple):
    """An edit that follows a hint: `text` replaces the columns from `column` up to `end_column`."""

    title: str
    line: int
    column: int
    end_column: int
    text: str


class Diagnostic(NamedTuple):
    """One error or warning. Lines and columns count characters from 1."""

    severity: Severity
    message: str
    file: str
    line: int = 1
    column: int = 1
    end_column: int = 1
    source_line: str = ""
    hint: str = ""
    fixes: tuple[Fix, ...] = ()

    def __str__(self) -> str:
        return self.render(str)

    def render(self, stress: Callable[[str], str]) -> str:
        """`stress` is applied to the severity and the carets."""
        lines = [
            f"{printable(self.file)}:{self.line}:{self.column}: {stress(self.severity + ':')} {printable(self.message)}"
        ]
        margin = " " * (len(str(self.line)) + 2)
        if self.source_line.strip():
            before, marked, after = self._excerpt()
            lines.append(f" {self.line} | {before}{marked}{after}")
            lines.append(f"{margin}| {' ' * width(before)}{stress('^' * max(width(marked), 1))}")
        if self.hint:
            lines.append(f"{margin}= hint: {printable(self.hint)}")
        return "\n".join(lines)

    def _excerpt(self) -> list[str]:
        text, start = self.source_line, self.column - 1
        end = min(self.end_column - 1, start + _EXCERPT)
        before = text[:start] if start <= _EXCERPT else "…" + text[start - _EXCERPT // 2 : start]
        after = text[end:] if len(text) - end <= _EXCERPT else text[end : end + _EXCERPT // 2] + "…"
        return [printable(part.replace("\t", "    ")) for part in (before, text[start:end], after)]


class WorldError(Exception):
    """The world is wrong. `diagnostics` holds every error found, and any warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Source:
    """A text, with its line ends made uniform, and the name that diagnostics give it."""

    def __init__(self, text: str, name: str = "<world>") -> None:
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_span(self, offset: int) -> Span:
        end = self.text.find("\n", offset)
        return self.text.rfind("\n", 0, offset) + 1, len(self.text) if end < 0 else end

    def code(self, offset: int) -> str:
        """The line from this offset on, without its comment."""
        found = _CODE.match(self.text, offset)
        return found[0].rstrip() if found else ""

    def closed(self, span: Span) -> Span:
        """The span with a real end, on the line where it starts."""
        start, end = span
        if end == LINE_END:
            return start, start + len(self.code(start))
        return start, min(end, self.line_span(start)[1])


class Problems:
    """Collects the diagnostics of one source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.errors = 0
        self._found: dict[tuple[str, int, str], Diagnostic] = {}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found.values(), key=lambda d: (d.file != self.source.name, d.line, d.column))

    def add(self, diagnostic: Diagnostic) -> None:
        self.errors += diagnostic.severity == "error"
        self._found.setdefault((diagnostic.file, diagnostic.line, diagnostic.message), diagnostic)

    def error(
        self, span: Span, message: str, hint: str = "", *, write: str | None = None, add: Sequence[str] = ()
    ) -> None:
        """Report an error. `write` is the text that belongs in the span, and `add` lines to choose from."""
        self.add(self.diagnostic("error", span, message, hint, write, add))

    def warning(self, span: Span, message: str, hint: str = "", *, add: Sequence[str] = ()) -> None:
        self.add(self.diagnostic("warning", span, message, hint, None, add))

    def unknown(self, span: Span, message: str, word: str, known: Iterable[str], hint: str) -> None:
        """Report an unknown word: with the one that was likely meant, or failing that, `hint`."""
        meant = closest(word, known) if self.errors < 20 else None
        if meant is None:
            self.error(span, message, hint)
        else:
            self.error(span, message, f"did you mean `{written(meant)}`?", write=written(meant))

    def line(self, span: Span) -> int:
        return self.source.position(span[0])[0]

    def raise_errors(self) -> None:
        if self.errors:
            raise WorldError(self.diagnostics)

    def diagnostic(
        self,
        severity: Severity,
        span: Span,
        message: str,
        hint: str = "",
        write: str | None = None,
        add: Sequence[str] = (),
    ) -> Diagnostic:
        source = self.source
        start, end = source.closed(span)
        line, column = source.position(start)
        first, last = source.line_span(start)
        end_column = column + end - start
        fixes, advice = [], ""
        if write is not None:
            mended = (source.text[first:start] + write + source.code(end)).strip()
            advice = f"write `{mended if len(mended) <= _EXCERPT else write}`" if mended else "remove this line"
            fixes.append(Fix(advice.capitalize()[0] + advice[1:], line, column, end_column, write))
        elif add:
            advice = "add " + " or ".join(f"`{new}`" for new in add)
            # Order does not matter, so a new line is safe at the end of the file.
            at_line, at_column = source.position(len(source.text))
            lead = "\n" if at_column > 1 else ""
            fixes += [Fix(f"Add `{new}`", at_line, at_column, at_column, f"{lead}{new}\n") for new in add]
        if hint and advice:
            advice = {"?": f" {advice[0].upper()}{advice[1:]}", ",": f" {advice}"}.get(hint[-1], f": {advice}")
        text = source.text[first:last]
        return Diagnostic(severity, message, source.name, line, column, end_column, text, hint + advice, tuple(fixes))
