"""One version of an open file, and what is known of it without building its model."""

from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from qldsl.compiler.resolve.drawing import read_drawing
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.places import Places
from qldsl.compiler.resolve.scope import Scope
from qldsl.formats.read.foreign import read_map_file
from qldsl.lsp.symbols import WORD, Mention, Symbols, unquoted
from qldsl.source.diagnostics import Problems, Source, Span, WorldError
from qldsl.source.files import Files
from qldsl.support.budget import OverBudget, budget
from qldsl.support.words import normal
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse

_PLACES_BUDGET = 200_000_000


class Document:
    def __init__(self, text: str, path: Path) -> None:
        self.path = path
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
    def places(self) -> Places | None:
        """The compiler's first stages, which go on past mistakes. None if the world is too large for them."""
        problems = Problems(self.source)
        with suppress(WorldError, OverBudget), budget(_PLACES_BUDGET):
            statements: list[st.Statement] = []
            for each in self.statements:
                if isinstance(each, st.MapFile):
                    statements += read_map_file(self.statements, problems, {}, Files(), self.path.parent, each)
                else:
                    statements.append(each)
            scope = Scope(statements, problems)
            numbers = Numbers(scope, {})
            return Places(scope, numbers, read_drawing(scope, numbers))
        return None

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.statements, self.places.drawing.characters if self.places else frozenset())

    def statement_at(self, offset: int) -> st.Statement | None:
        """The last statement that starts at or before an offset."""
        index = bisect_right(self.statements, offset, key=lambda statement: statement.span[0])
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
        return next((word.span() for word in words if word.start() <= offset <= word.end()), None)

    def mention_at(self, offset: int) -> Mention | None:
        """The declared name under the cursor: in a statement, in a map's rows, or in a line that does not parse."""
        if self.map_at(offset):
            symbol = self.symbols.find(normal(self.text[offset]), "map character")
            return Mention((offset, offset + 1), symbol) if symbol else None
        mention, statement, word = self.symbols.at(offset), self.statement_at(offset), self.word_at(offset)
        if not mention and word and isinstance(statement, st.Broken) and word[0] > statement.span[0]:
            name = unquoted(self.text[slice(*word)])
            symbol = self.symbols.find(name, "room", "area", "map character", "variable", "item", "parameter")
            return Mention(word, symbol) if symbol else None
        return mention
