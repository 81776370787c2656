"""What went wrong, where, and what to write instead."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Literal, NamedTuple, NoReturn

from qldsl.support.words import closest, printable, width, written

LINE_END = -1


class Span(NamedTuple):
    """Character offsets, the end excluded. An end of LINE_END is where that line's code stops."""

    start: int
    end: int
    source: "Source | None" = None
    """None in a statement that was made rather than parsed: it stands for the file that is being compiled."""

    def to(self, last: "Span") -> "Span":
        return Span(self.start, last.end, self.source)

    @property
    def text(self) -> str:
        """As far as the end of its first line."""
        return self.source.text[self.start : self.source.closed(self).end] if self.source else ""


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
    included_at: tuple[tuple[str, int], ...] = ()
    """The file and line of each `include` that led here, the nearest first."""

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
        lines += [f"{margin}= included from {printable(file)}:{line}" for file, line in self.included_at[:5]]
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

    included_at: Span | None = None
    is_option: bool = False
    """It is one line for good, so a hint cannot add another."""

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

    def span(self, start: int, end: int = LINE_END) -> Span:
        return Span(start, end, self)

    def line_span(self, offset: int) -> tuple[int, int]:
        end = self.text.find("\n", offset)
        return self.text.rfind("\n", 0, offset) + 1, len(self.text) if end < 0 else end

    def code(self, offset: int) -> str:
        """The line from this offset on, without its comment."""
        found = _CODE.match(self.text, offset)
        return found[0].rstrip() if found else ""

    def closed(self, span: Span) -> Span:
        """The span with a real end, on the line where it starts."""
        start, end, _ = span
        return self.span(
            start, start + len(self.code(start)) if end == LINE_END else min(end, self.line_span(start)[1])
        )

    def includers(self) -> Iterator[tuple[str, int]]:
        at = self.included_at
        while at and at.source:
            yield at.source.name, at.source.position(at.start)[0]
            at = at.source.included_at


class Problems:
    """Collects the diagnostics of a source, and of those that it brings in."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.errors = 0
        self._found: dict[tuple[str, int, str], Diagnostic] = {}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found.values(), key=lambda d: (d.file != self.source.name, d.file, d.line, d.column))

    def add(self, diagnostic: Diagnostic) -> None:
        self.errors += diagnostic.severity == "error"
        self._found.setdefault((diagnostic.file, diagnostic.line, diagnostic.message), diagnostic)

    def error(
        self, span: Span, message: str, hint: str = "", *, write: str | None = None, add: Sequence[str] = ()
    ) -> None:
        """Report an error. `write` is the text that belongs in the span, and `add` lines to choose from."""
        self.add(self.diagnostic("error", span, message, hint, write, add))

    def warning(self, span: Span, message: str, hint: str = "", *, write: str | None = None) -> None:
        self.add(self.diagnostic("warning", span, message, hint, write))

    def unknown(self, span: Span, message: str, word: str, known: Iterable[str], hint: str) -> None:
        """Report an unknown word: with the one that was likely meant, or failing that, `hint`."""
        meant = closest(word, known) if self.errors < 20 else None
        if meant is None:
            self.error(span, message, hint)
        else:
            self.error(span, message, f"did you mean `{written(meant)}`?", write=written(meant))

    def line(self, span: Span, seen_from: Span) -> str:
        """`line 3`, with its file if that is another."""
        source = span.source or self.source
        file = "" if source is (seen_from.source or self.source) else f" of {source.name}"
        return f"line {source.position(span.start)[0]}{file}"

    @contextmanager
    def set_aside(self, found: list[Diagnostic]) -> Iterator[None]:
        """What is reported in this block goes to `found`, and does not count against the world."""
        count, errors = len(self._found), self.errors
        yield
        found += reversed([self._found.popitem()[1] for _ in range(len(self._found) - count)])
        self.errors = errors

    def too_large(self, span: Span, size: str, limit: int, hint: str = "make the world smaller") -> NoReturn:
        """Refuse the world at once: whatever came next would be as large."""
        self.error(span, f"{size}, past the limit of {limit:,}", hint)
        raise WorldError(self.diagnostics)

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
        source = span.source or self.source
        start, end, _ = source.closed(span)
        line, column = source.position(start)
        first, last = source.line_span(start)
        end_column = column + end - start
        fixes, advice = [], ""
        if write is not None:
            mended = (source.text[first:start] + write + source.code(end)).strip()
            advice = f"write `{mended if len(mended) <= _EXCERPT else write}`" if mended else "remove this line"
            fixes.append(Fix(advice.capitalize()[0] + advice[1:], line, column, end_column, write))
        elif add and source.is_option:
            hint = ""
        elif add:
            advice = "add " + " or ".join(f"`{new}`" for new in add)
            # Order does not matter, so a new line is safe at the end of the file.
            at_line, at_column = source.position(len(source.text))
            lead = "\n" if at_column > 1 else ""
            fixes += [Fix(f"Add `{new}`", at_line, at_column, at_column, f"{lead}{new}\n") for new in add]
        if hint and advice:
            advice = {"?": f" {advice[0].upper()}{advice[1:]}", ",": f" {advice}"}.get(hint[-1], f": {advice}")
        place = source.name, line, column, end_column, source.text[first:last]
        return Diagnostic(severity, message, *place, hint + advice, tuple(fixes), tuple(source.includers()))
