"""One version of an open file, and what is known of it without building its model."""

from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from qldsl.api.building import expanded
from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.resolver import Overrides, Resolved, resolve
from qldsl.compiler.resolve.symbols import PLACES, Mention, Symbols
from qldsl.source.diagnostics import Diagnostic, Fix, Problems, Source, Span, WorldError
from qldsl.source.files import Files
from qldsl.support.budget import OverBudget, budget
from qldsl.support.words import WORD, normal, unquoted
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse

_BUDGET = 200_000_000


class Document:
    def __init__(self, text: str, path: Path, files: Files | None = None) -> None:
        self.path, self.files = path, files or Files()
        self.source = Source(text, str(path))
        self.text = self.source.text
        self.has_mark = text.startswith("\ufeff")
        """The editor counts a byte-order mark as a column, and the Source does not."""

    @cached_property
    def statements(self) -> list[st.Statement]:
        try:
            return parse(Problems(self.source))
        except WorldError:  # too many mistakes to be a world
            return []

    @cached_property
    def _resolved(self) -> tuple[Symbols, Resolved | None]:
        problems, symbols = Problems(self.source), Symbols()
        with suppress(WorldError, OverBudget), budget(_BUDGET):
            statements = expanded(self.statements, problems, Overrides(), self.files, self.path.parent)
            return symbols, resolve(statements, problems, "", Overrides(), symbols)
        return symbols, None

    @property
    def symbols(self) -> Symbols:
        return self._resolved[0]

    @property
    def resolved(self) -> Resolved | None:
        """None if the world is too large to resolve."""
        return self._resolved[1]

    @property
    def declared(self) -> Declared | None:
        return self.resolved.declared if self.resolved else None

    def with_text(self, text: str) -> "Document":
        return Document(text, self.path, self.files)

    def span_of(self, marked: Diagnostic | Fix) -> Span:
        """One in another file stands at the line that leads there."""
        if isinstance(marked, Diagnostic) and marked.file != self.source.name:
            lines = [s for s in self.statements if isinstance(s, st.Include | st.MapFile)]
            own = [s for s in lines if (self.source.name, self.source.position(s.span.start)[0]) in marked.included_at]
            return (own or lines)[0].path.span if lines else Span(0, 0)
        start = self.source.line_starts[marked.line - 1] - 1
        return Span(start + marked.column, start + marked.end_column)

    def values(self, variable: str) -> list[str]:
        index = self.declared.inventory.variables.get(variable) if self.declared else None
        return list(self.declared.inventory.values[index])[:200] if self.declared and index is not None else []

    def statement_at(self, offset: int) -> st.Statement | None:
        """The last statement that starts at or before an offset."""
        index = bisect_right(self.statements, offset, key=lambda statement: statement.span.start)
        return self.statements[index - 1] if index else None

    def map_at(self, offset: int) -> st.Map | None:
        """The map in whose rows an offset lies."""
        statement = self.statement_at(offset)
        if isinstance(statement, st.Map) and statement.offset is not None:
            return statement if 0 <= offset - statement.offset < sum(len(row) + 1 for row in statement.rows) else None
        return None

    def is_in_comment(self, offset: int) -> bool:
        start = self.source.line_span(offset)[0]
        return "#" in self.text[start + len(self.source.code(start)) : offset]

    def word_at(self, offset: int) -> Span | None:
        """The word of code that the cursor is in, or just after."""
        start = self.source.line_span(offset)[0]
        words = WORD.finditer(self.text, start, start + len(self.source.code(start)))
        return next((self.source.span(*word.span()) for word in words if word.start() <= offset <= word.end()), None)

    def mention_at(self, offset: int) -> Mention | None:
        """The declared name under the cursor: in a statement, in a map's rows, or in a line that does not parse."""
        if self.map_at(offset):
            symbol = self.symbols.find(normal(self.text[offset]), "map character")
            return Mention(self.source.span(offset, offset + 1), symbol) if symbol else None
        own = (each for each in self.symbols.mentions if each.span.source is self.source)
        mention = next((each for each in own if each.span.start <= offset <= each.span.end), None)
        statement, word = self.statement_at(offset), self.word_at(offset)
        if not mention and word and isinstance(statement, st.Broken) and word[0] > statement.span.start:
            symbol = self.symbols.find(unquoted(word.text), *PLACES, "variable", "item", "parameter")
            return Mention(word, symbol) if symbol else None
        return mention
