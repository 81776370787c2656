"""Changes one thing that a world's text states. Comments and layout stay as they were."""

from collections.abc import Iterable, Sequence

from qldsl.source.diagnostics import Source
from qldsl.syntax import statements as st
from qldsl.syntax.lines import statement_end

Change = tuple[int, int, str]
"""This text takes the place of the one between two offsets."""


def changed(text: str, changes: Iterable[Change]) -> str:
    pieces, done = list[str](), 0
    for start, end, new in sorted(changes):
        pieces += text[done:start], new
        done = end
    return "".join(pieces) + text[done:]


class Restating:
    """`statements` has those of included files too. A line of the world's own overrides theirs."""

    def __init__(self, source: Source, statements: Sequence[st.Statement]) -> None:
        self.source, self.statements = source, statements

    def own(self, kind: type[st.Node]) -> list[st.Node]:
        return [each for each in self.statements if isinstance(each, kind) and each.span.source is self.source]

    def param(self, name: str, number: str) -> list[Change]:
        stated = [each.number for each in self.own(st.Param) if each.name.text == name]
        return [(*stated[0].span[:2], number) if stated else self.added(f"param {name} = {number}")]

    def discount(self, number: str) -> list[Change]:
        stated = [each.number for each in self.own(st.Discount)]
        return [(*stated[0].span[:2], number) if stated else self.added(f"discount {number}")]

    def start(self, place: str) -> list[Change]:
        """Makes it the only one."""
        if not (stated := self.own(st.Start)):
            return [self.added(f"start {place}")]
        first = stated[0]
        return [(first.places[0].span.start, self._code_end(first), place), *map(self.removed, stated[1:])]

    def goal(self, place: str) -> list[Change]:
        """Makes it the only one, with the clauses of the first."""
        stated = self.own(st.Goal)
        first = next((each for each in self.statements if isinstance(each, st.Goal)), None)
        if first and first.places and not first.any and first in stated:
            return [(first.places[0].span.start, first.places[-1].span.end, place), *map(self.removed, stated[1:])]
        line = f"goal {place} {self._clauses(first)}".rstrip()
        if not stated:
            return [self.added(line)]
        return [(stated[0].span.start, self._code_end(stated[0]), line), *map(self.removed, stated[1:])]

    def added(self, line: str, after: st.Statement | None = None) -> Change:
        """By default it follows the world itself, ahead of any learners and claims."""
        text = self.source.text
        world = [
            each
            for each in self.statements
            if each.span.source is self.source and not isinstance(each, st.Learn | st.Policy | st.Broken | st.Expect)
        ]
        if not (after := after or (world[-1] if world else None)):
            return len(text), len(text), "\n" * (text[-1:] not in ("", "\n")) + line + "\n"
        end = statement_end(self.source, after.span.start, in_block=False)
        return end, end, "\n" + line

    def removed(self, statement: st.Statement) -> Change:
        """A comment beside it stays."""
        text, end = self.source.text, self._code_end(statement)
        rest = text[end : self.source.line_span(end)[1]]
        if rest.strip():
            return statement.span.start, end + len(rest) - len(rest.lstrip()), ""
        return self.source.line_span(statement.span.start)[0], min(end + len(rest) + 1, len(text)), ""

    def _code_end(self, statement: st.Statement) -> int:
        source = statement.span.source or self.source
        last_line = source.line_span(statement_end(source, statement.span.start, in_block=False))[0]
        return last_line + len(source.code(last_line))

    def _clauses(self, goal: st.Goal | None) -> str:
        if not (goal and goal.clauses and goal.span.source):
            return ""
        return goal.span.source.text[goal.clauses[0].span.start : self._code_end(goal)]
