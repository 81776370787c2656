"""A file's statements by kind, with the checks that every kind shares."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from qldsl.model.layout import PLAIN_INTEGER
from qldsl.source.diagnostics import Problems, Span
from qldsl.support import limits
from qldsl.support.budget import spend
from qldsl.support.words import is_plain, listed, normal, quoted
from qldsl.syntax import statements as st

Kind = TypeVar("Kind", bound=st.Statement)


class Scope:
    def __init__(self, statements: Sequence[st.Statement], problems: Problems) -> None:
        self.statements = statements
        self.problems = problems
        self._by_kind: dict[type, list[Any]] = defaultdict(list)
        for statement in statements:
            self._by_kind[type(statement)].append(statement)
        self._broken_words: dict[str, set[str]] = defaultdict(set)
        for broken in self.all(st.Broken):
            self._broken_words[broken.keyword] |= set(_words(normal(broken.text)))

    def all(self, kind: type[Kind]) -> list[Kind]:
        return self._by_kind[kind]

    def only(self, statements: Sequence[Kind], what: str) -> Kind | None:
        """The first of some statements of which a world may have one."""
        for again in statements[1:]:
            message = f"a second {what}: the first is on line {self.problems.line(statements[0].span)}"
            is_one_line = not self.problems.source.code(again.span[0]).endswith(("{", ","))
            self.problems.error(again.span, message, "keep one of them", write="" if is_one_line else None)
        return statements[0] if statements else None

    def is_broken(self, *keywords: str) -> bool:
        """Whether a statement of one of these kinds, or of no known kind, failed to parse."""
        return any(keyword in self._broken_words for keyword in (*keywords, ""))

    def broken_mentions(self, name: str, *keywords: str) -> bool:
        """Whether the name stands in such a statement; with no keywords, in any that failed to parse."""
        kinds = (*keywords, "") if keywords else tuple(self._broken_words)
        words = [self._broken_words.get(kind, set()) for kind in kinds]
        return any(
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

    def numbers_in(self, label: st.Range) -> range:
        """A range of rooms, or an empty one if it is wrong."""
        first, last = label.first.text, label.last.text
        if not (PLAIN_INTEGER.fullmatch(first) and PLAIN_INTEGER.fullmatch(last)):
            if max(len(first), len(last)) > 18 and (first + last).isdigit():
                self.too_large(label.span, "this range has more than 10^18 names", limits.STATES)
            else:
                message = "a range goes from one plain integer to another"
                self.problems.error(label.span, message, "write it like `0..5`, or list the names with commas")
            return range(0)
        if int(first) > int(last):
            self.problems.error(label.span, "a range must ascend", write=f"{last}..{first}")
            first, last = last, first
        return range(int(first), int(last) + 1)

    def names(self, labels: Iterable[st.Label]) -> list[st.Name]:
        """The labels with each range spelt out."""
        names: list[st.Name] = []
        for label in labels:
            if isinstance(label, st.Name):
                names.append(label)
            elif len(names) + len(numbers := self.numbers_in(label)) > limits.LISTED_NAMES:
                self.too_large(label.span, f"this list has {len(names) + len(numbers):,} names", limits.LISTED_NAMES)
            else:
                spend(3000 * len(numbers))
                names += [st.Name(str(number), label.span) for number in numbers]
        return names

    def clauses(self, clauses: st.Clauses, owner: str, *allowed: str) -> dict[str, st.Clause]:
        found: dict[str, st.Clause] = {}
        for clause in clauses:
            if clause.keyword not in allowed:
                takes = listed([f"`{keyword}`" for keyword in allowed])
                self.problems.error(clause.span, f"{owner} takes no `{clause.keyword}`", f"it takes {takes}")
            elif clause.keyword in found:
                hint = "join the two lists with a comma" if clause.conditions else "keep one of them"
                self.problems.error(clause.span, f"a second `{clause.keyword}` for {owner}", hint)
            else:
                found[clause.keyword] = clause
        return found

    def too_large(self, span: Span, size: str, limit: int, hint: str = "make the world smaller") -> None:
        """Refuse the world at once: whatever came next would be as large."""
        self.problems.error(span, f"{size}, past the limit of {limit:,}", hint)
        self.problems.raise_errors()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\.\.|[^\w\s]", text)
