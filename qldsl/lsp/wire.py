"""Between the compiler's offsets and records, and the protocol's."""

from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from qldsl.lsp.completion import Choice
from qldsl.lsp.document import Document
from qldsl.lsp.outline import Landmark
from qldsl.source.diagnostics import Diagnostic, Span
from qldsl.support.words import printable

_Symbol, _Item = types.SymbolKind, types.CompletionItemKind
_SYMBOL_KINDS = {
    "title": _Symbol.Module, "grid": _Symbol.Array, "room": _Symbol.Object, "area": _Symbol.Namespace,
    "parameter": _Symbol.Constant, "item": _Symbol.Key, "variable": _Symbol.Enum, "value": _Symbol.EnumMember,
    "action": _Symbol.Function, "end": _Symbol.Event, "learner": _Symbol.Class, "setting": _Symbol.Property,
    "claim": _Symbol.Boolean, "policy": _Symbol.Interface,
}  # fmt: skip
_ITEM_KINDS = {
    "keyword": _Item.Keyword, "setting": _Item.Property, "method": _Item.Class, "parameter": _Item.Constant,
    "variable": _Item.Enum, "value": _Item.EnumMember, "move": _Item.EnumMember, "action": _Item.Function,
    "example": _Item.Value, "item": _Item.Field, "function": _Item.Function, "policy": _Item.Interface,
}  # fmt: skip


class Wire:
    """For one document. Lines are the Source's, as pygls would also break them at a form feed or U+2028."""

    def __init__(self, document: Document, codec: PositionCodec) -> None:
        self.document, self.source, self.codec = document, document.source, codec

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self.source.line_starts):
            return len(self.source.text)
        start, end = self.source.line_span(self.source.line_starts[position.line])
        line = self.source.text[start:end]
        units = min(max(position.character - self._mark(position.line), 0), self.codec.client_num_units(line))
        return start + self.codec.position_from_client_units([line], types.Position(0, units)).character

    def range(self, span: Span) -> types.Range:
        start, end, _ = span if span.end >= span.start else self.source.closed(span)
        return types.Range(self._position(start), self._position(end))

    def location(self, uri: str, span: Span) -> types.Location:
        """`uri` is this document's; the span may be in a file that it includes."""
        if span.source is None or span.source is self.source:
            return types.Location(uri, self.range(span))
        path = Path(span.source.name)
        return types.Location(path.resolve().as_uri(), Wire(Document(span.source.text, path), self.codec).range(span))

    def edit(self, span: Span, text: str) -> types.TextEdit:
        return types.TextEdit(self.range(span), text)

    def diagnostic(self, found: Diagnostic) -> types.Diagnostic:
        elsewhere = "" if found.file == self.source.name else f"{found.file}:{found.line}:{found.column}: "
        lines = [elsewhere + found.message, *([f"hint: {found.hint}"] if found.hint else [])]
        severity = types.DiagnosticSeverity.Error if found.severity == "error" else types.DiagnosticSeverity.Warning
        message = "\n".join(map(printable, lines))
        return types.Diagnostic(self.range(self.document.span_of(found)), message, severity, source="qldsl")

    def notice(self, message: str, severity: types.DiagnosticSeverity) -> types.Diagnostic:
        """Something about the whole file."""
        return types.Diagnostic(self.range(Span(*self.source.line_span(0))), message, severity, source="qldsl")

    def completions(self, span: Span, choices: list[Choice]) -> list[types.CompletionItem]:
        replaced, is_quoted = self.range(span), self.source.text.startswith('"', span[0])
        return [
            types.CompletionItem(
                label=choice.text,
                kind=_ITEM_KINDS.get(choice.kind, _Item.Variable),
                detail=choice.kind,
                documentation=choice.meaning or None,
                sort_text=f"{order:06}",
                filter_text='"' * is_quoted + choice.text.removeprefix('"'),
                text_edit=types.TextEdit(replaced, choice.text),
            )
            for order, choice in enumerate(choices)
        ]

    def symbol(self, landmark: Landmark) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=printable(landmark.name),
            kind=_SYMBOL_KINDS[landmark.kind],
            range=self.range(landmark.span),
            selection_range=self.range(landmark.focus),
            detail=None if landmark.kind in ("grid", "end", "claim") else landmark.kind,
            children=[self.symbol(part) for part in landmark.parts],
        )

    def _position(self, offset: int) -> types.Position:
        line, column = self.source.position(offset)
        before = self.source.text[offset - column + 1 : offset]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1, units + self._mark(line - 1))

    def _mark(self, line: int) -> int:
        return self.codec.client_num_units("\ufeff") if line == 0 and self.document.has_mark else 0
