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
from qldsl.source.diagnostics import Diagnostic, Span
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
        document, is_own = self.document, found.file == self.document.source.name
        span = document.span_of(found)
        return {
            "severity": found.severity,
            "message": printable(("" if is_own else f"in {found.file}, line {found.line}: ") + found.message),
            "hint": printable(found.hint),
            "line": document.source.position(span.start)[0],
            **self._range(span),
            "fixes": [
                {"title": printable(fix.title), "insert": fix.text, **self._range(document.span_of(fix))}
                for fix in found.fixes * is_own
            ],
        }

    def completions(self, at: int) -> Json:
        span, choices = complete(self.document, self._offset(at))
        options = [{"label": each.text, "detail": each.kind, "info": each.meaning} for each in choices]
        return {**self._range(span), "options": options}

    def hover(self, at: int, checked: Checked | None) -> Json | None:
        if not (subject := hover.subject_at(self.document, self._offset(at))):
            return None
        html = _markdown().render(hover.with_values(subject, checked))
        return {**self._range(subject.span), "html": html}

    def _range(self, span: Span) -> Json:
        start, end, _ = self.document.source.closed(span)
        return {"from": self._units(start), "to": self._units(max(start, end))}

    def _units(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset) + self.document.has_mark

    def _offset(self, units: int) -> int:
        return bisect_left(range(len(self.document.text)), units, key=self._units)


@cache
def _markdown() -> Any:
    """With no links, images or HTML."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["backticks", "emphasis", "fence", "list"])
