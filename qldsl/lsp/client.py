"""Fits an answer to what the editor said that it understands."""

from typing import Any

from lsprotocol import types
from markdown_it import MarkdownIt
from pygls.capabilities import get_capability

APPLY_FIX = "qldsl.applyFix"
_FIRST_KINDS = range(1, 19)
"""Of symbols and of completions alike, those that every editor knows."""


class Client:
    def __init__(self, capabilities: types.ClientCapabilities) -> None:
        self._capabilities = capabilities

    def _has(self, name: str) -> Any:
        return get_capability(self._capabilities, name)

    def hover(self, text: str) -> types.MarkupContent:
        return _markup(text, self._has("text_document.hover.content_format"))

    def completions(self, items: list[types.CompletionItem]) -> list[types.CompletionItem]:
        formats = self._has("text_document.completion.completion_item.documentation_format")
        knows_all = self._has("text_document.completion.completion_item_kind.value_set")
        for item in items:
            item.kind = item.kind if knows_all or item.kind in _FIRST_KINDS else types.CompletionItemKind.Value
            if isinstance(item.documentation, str):
                content = _markup(item.documentation, formats)
                item.documentation = content if formats else content.value
        return items

    def outline(self, uri: str, symbols: list[types.DocumentSymbol], around: str | None = None) -> list[Any]:
        is_tree = self._has("text_document.document_symbol.hierarchical_document_symbol_support")
        knows_all = self._has("text_document.document_symbol.symbol_kind.value_set")
        found: list[Any] = []
        for each in symbols:
            each.kind = each.kind if knows_all or each.kind in _FIRST_KINDS else types.SymbolKind.Variable
            parts = self.outline(uri, list(each.children or ()), each.name)
            flat = types.SymbolInformation(types.Location(uri, each.range), each.name, each.kind, container_name=around)
            found += [each] if is_tree else [flat, *parts]
        return found

    def fixes(self, actions: list[types.CodeAction]) -> list[Any]:
        """An editor that takes only commands gets one that asks it to make the edit."""
        if self._has("text_document.code_action.code_action_literal_support"):
            for action in () if self._has("text_document.code_action.is_preferred_support") else actions:
                action.is_preferred = None
            return actions
        can_edit = self._has("workspace.apply_edit")
        return [types.Command(action.title, APPLY_FIX, arguments=[action.edit]) for action in actions if can_edit]


def _markup(text: str, formats: list[types.MarkupKind] | None) -> types.MarkupContent:
    if types.MarkupKind.Markdown in (formats or ()):
        return types.MarkupContent(types.MarkupKind.Markdown, text)
    blocks = (
        "".join("\n" if "break" in part.type else part.content for part in block.children or [block]).rstrip("\n")
        for block in MarkdownIt().parse(text)
    )
    return types.MarkupContent(types.MarkupKind.PlainText, "\n".join(filter(None, blocks)))
