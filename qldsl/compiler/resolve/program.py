"""A world's statements by kind, with the checks that every kind shares."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from qldsl.compiler.resolve.symbols import Kind, Symbols
from qldsl.source.diagnostics import Problems, Span
from qldsl.support.words import WORD, is_plain, listed, normal, quoted, unquoted
from qldsl.syntax import statements as st
from qldsl.syntax.vocabulary import CLAUSES

Statement = TypeVar("Statement", bound=st.Statement)

_DECLARES: dict[str, Kind] = {"rooms": "room", "area": "area", "var": "variable", "item": "item", "param": "parameter"}


class Program:
    def __init__(
        self,
        statements: Sequence[st.Statement],
        problems: Problems,
        symbols: Symbols,
        advance: Callable[[int], None] = lambda _: None,
    ) -> None:
        self.statements, self.problems, self.symbols, self._advance = statements, problems, symbols, advance
        self._by_kind: dict[type, list[Any]] = defaultdict(list)
        for statement in statements:
            self._by_kind[type(statement)].append(statement)
        for action in self.all(st.Action):
            self.all(st.Broken).extend(line for line in action.block or () if isinstance(line, st.Broken))
        self._broken_words: dict[str, set[str]] = defaultdict(set)
        for broken in self.all(st.Broken):
            self._broken_words[broken.keyword] |= set(_words(normal(broken.text)))
            if symbols.is_wanted and broken.keyword in _DECLARES:
                self._declare_half_typed(broken)

    def all(self, kind: type[Statement]) -> list[Statement]:
        return self._by_kind[kind]

    def each(self, kind: type[Statement]) -> Iterator[Statement]:
        """The same, for the one reader whose work on them counts as progress."""
        for statement in self._by_kind[kind]:
            yield statement
            self._advance(1)

    def only(self, statements: Sequence[Statement], what: str) -> Statement | None:
        """The first of some statements of which a world may have one."""
        for again in statements[1:]:
            message = f"a second {what}: the first is on {self.problems.line(statements[0].span, again.span)}"
            is_one_line = not again.span.text.endswith(("{", ","))
            self.problems.error(again.span, message, "keep one of them", write="" if is_one_line else None)
        return statements[0] if statements else None

    def lacks(self, *keywords: str) -> bool:
        """Whether a statement of one of these kinds, or of no known kind, failed to parse."""
        return any(keyword in self._broken_words for keyword in (*keywords, "", "include"))

    def may_declare(self, name: str, *keywords: str) -> bool:
        """Whether the name stands in such a statement; with no keywords, in any that failed to parse."""
        if not self._broken_words:
            return False
        kinds = (*keywords, "") if keywords else tuple(self._broken_words)
        words = [self._broken_words.get(kind, set()) for kind in kinds]
        return "include" in self._broken_words or any(
            (name.isdigit() and ".." in found) or all(part in found for part in _words(name) or [name])
            for found in words
            if found
        )

    def is_well_formed(self, name: st.Name) -> bool:
        """Check a name where it is declared. The lexer lets symbols through, to be explained here."""
        if not name.text:
            self.problems.error(name.span, "a name cannot be empty", "put something between the quotes")
        elif name.bare and not name.text.isascii() and not is_plain(name.text):
            message = "a name with anything but letters, digits, `_` and hyphens needs quotes"
            self.problems.error(name.span, message, write=quoted(name.text))
        return bool(name.text)

    def clauses(self, clauses: Sequence[st.Clause], owner: str) -> dict[str, st.Clause]:
        found: dict[str, st.Clause] = {}
        for clause in clauses:
            if clause.keyword not in CLAUSES[owner]:
                takes = listed([f"`{keyword}`" for keyword in CLAUSES[owner]])
                self.problems.error(clause.span, f"{owner} takes no `{clause.keyword}`", f"it takes {takes}")
            elif clause.keyword in found:
                hint = "join the two lists with a comma" if clause.keyword in ("needs", "sets") else "keep one of them"
                self.problems.error(clause.span, f"a second `{clause.keyword}` for {owner}", hint)
            else:
                found[clause.keyword] = clause
        return found

    def _declare_half_typed(self, broken: st.Broken) -> None:
        """Or its names would vanish from the editor at each keystroke."""
        code, (start, _, source) = re.sub("#.*", lambda comment: " " * len(comment[0]), broken.text), broken.span
        for word in list(WORD.finditer(code))[1 : None if broken.keyword == "rooms" else 2]:
            name = st.Name(unquoted(word[0]), Span(start + word.start(), start + word.end(), source))
            self.symbols.declare(_DECLARES[broken.keyword], name, broken)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\.\.|[^\w\s]", text)
