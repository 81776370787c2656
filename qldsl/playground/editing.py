"""The language server's answers, as the page's editor takes them."""

from bisect import bisect_left
from functools import cache
from typing import Any

from pygments.token import STANDARD_TYPES, Name, Whitespace

from qldsl.embed.lexer import WorldLexer
from qldsl.lsp import hover
from qldsl.lsp.checking import Checked
from qldsl.lsp.completion import complete
from qldsl.lsp.document import Document
from qldsl.source.diagnostics import Diagnostic
from qldsl.support.words import printable

Json = dict[str, Any]


class Editing:
    """The editor counts in UTF-16 units, and Python in characters."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._wide = [at for at, character in enumerate(document.text) if character > "\uffff"]

    def colours(self) -> list[tuple[int, int, str]]:
        """Each with Pygments' name for its class."""
        return [
            (self._units(at), self._units(at + len(word)), STANDARD_TYPES[kind])
            for at, kind, word in WorldLexer().get_tokens_unprocessed(self.document.text)
            if word and kind not in (Name, Whitespace)
        ]

    def problem(self, found: Diagnostic) -> Json:
        """One in another file stands at the line that leads there."""
        name, message = self.document.source.name, found.message
        line, columns, fixes = found.line, (found.column, found.end_column), found.fixes
        if found.file != name:
            line = next((line for file, line in found.included_at if file == name), 1)
            message, columns, fixes = f"in {found.file}, line {found.line}: {message}", (1, 1 << 30), ()
        return {
            "severity": found.severity,
            "message": printable(message),
            "hint": printable(found.hint),
            "line": line,
            **self._range(line, *columns),
            "fixes": [
                {"title": printable(fix.title), "insert": fix.text, **self._range(fix.line, fix.column, fix.end_column)}
                for fix in fixes
            ],
        }

    def completions(self, at: int) -> Json:
        span, choices = complete(self.document, self._offset(at))
        options = [{"label": each.text, "detail": each.kind, "info": each.meaning} for each in choices]
        return {"from": self._units(span.start), "to": self._units(span.end), "options": options}

    def hover(self, at: int, checked: Checked | None) -> Json | None:
        if not (subject := hover.subject_at(self.document, self._offset(at))):
            return None
        html = _markdown().render(hover.with_values(subject, checked))
        return {"from": self._units(subject.span.start), "to": self._units(subject.span.end), "html": html}

    def _range(self, line: int, column: int, end_column: int) -> Json:
        source = self.document.source
        start, end = source.line_span(source.line_starts[min(line, len(source.line_starts)) - 1])
        first, last = (self._units(min(start + each - 1, end)) for each in (column, max(column, end_column)))
        return {"from": first, "to": last}

    def _units(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset) + self.document.has_mark

    def _offset(self, units: int) -> int:
        return bisect_left(range(len(self.document.text)), units, key=self._units)


@cache
def _markdown() -> Any:
    """With no links, images or HTML."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["backticks", "emphasis", "fence", "list"])
