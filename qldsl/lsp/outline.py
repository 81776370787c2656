"""A world's landmarks, in the order that they are written."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qldsl.lsp.document import Document
from qldsl.source.diagnostics import Span
from qldsl.support.words import written
from qldsl.syntax import statements as st

_WHOLE_LINES: dict[type, str] = {
    st.Include: "title", st.Horizon: "end",
    st.Grid: "grid", st.MapFile: "grid", st.Start: "end", st.Goal: "end", st.Trap: "end",
    st.ExpectNumber: "claim", st.ExpectBest: "claim", st.ExpectPath: "claim",
}  # fmt: skip
_NAMED: dict[type, str] = {
    st.Title: "title",
    st.Param: "parameter",
    st.Area: "area",
    st.Item: "item",
    st.Policy: "policy",
}


class Landmark(NamedTuple):
    name: str
    kind: str
    span: Span
    """All of it."""
    focus: Span
    """What to select on going there."""
    parts: Sequence["Landmark"] = ()


def outline(document: Document) -> list[Landmark]:
    starts = [statement.span.start for statement in document.statements]
    return [
        landmark
        for statement, following in zip(document.statements, [*starts[1:], len(document.text)])
        for landmark in _landmarks(document, statement, _extent(document, statement.span.start, following))
    ]


def _extent(document: Document, start: int, following: int) -> Span:
    """A statement runs to its last line of code before the next one."""
    line = following
    while line > start:
        line = max(document.source.line_span(line - 1)[0], start)
        if code := document.source.code(line):
            return document.source.span(start, line + len(code))
    return document.source.span(start, start)


def _landmarks(document: Document, statement: st.Statement, span: Span) -> Iterator[Landmark]:
    def named(
        label: st.Label | st.Member | st.Family | st.Expression,
        kind: str,
        whole: Span | None = None,
        parts: Sequence[Landmark] = (),
    ) -> Landmark:
        name = written(label.text) if isinstance(label, st.Name) else label.span.text
        return Landmark(name, kind, whole or label.span, label.span, parts)

    line = document.source.closed(statement.span)
    match statement:
        case st.Title() | st.Param() | st.Area() | st.Item() | st.Policy():
            yield named(statement.name, _NAMED[type(statement)], span)
        case st.Rooms():
            yield from (named(label, "room") for label in statement.labels)
        case st.Action():
            yield from (named(label, "action", span) for label in statement.labels)
        case st.Variable():
            yield named(statement.name, "variable", span, [named(label, "value") for label in statement.values])
        case st.Learn():
            settings = [named(setting.name, "setting") for setting in statement.settings]
            yield named(statement.name or statement.method, "learner", span, settings)
        case st.Map():
            yield Landmark("map", "grid", span, line)
        case _ if type(statement) in _WHOLE_LINES:
            yield Landmark(line.text, _WHOLE_LINES[type(statement)], span, line)
