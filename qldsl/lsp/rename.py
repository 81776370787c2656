"""Finds a name's uses, and renames it only where the world would stay the same."""

import re
from collections.abc import Iterator
from contextlib import suppress
from zlib import crc32

import numpy as np

from qldsl.api.building import build
from qldsl.compiler.compile import Overrides
from qldsl.compiler.resolve.symbols import PLACES, Symbol
from qldsl.embed.restating import changed
from qldsl.lsp.document import Document
from qldsl.model.layout import MOVES, PLAIN_INTEGER
from qldsl.source.diagnostics import Span, WorldError
from qldsl.support.budget import OverBudget, budget
from qldsl.support.words import WORD, normal, quoted, unquoted, written
from qldsl.syntax import statements as st

Edit = tuple[Span, str]

_BUDGET = 200_000_000
_IMPLIED = {"S": (st.Start, "start"), "G": (st.Goal, "goal")}


class Refused(Exception):
    """The message says why this cannot be renamed."""


def references(symbol: Symbol, with_declaration: bool = True) -> list[Span]:
    """A map character is declared by the cells that are drawn with it."""
    start, end, source = symbol.declaration
    uses = [span for span in symbol.mentions if span.source is not source or not start <= span.start < end]
    return sorted(uses + (_drawn(symbol) or [symbol.declaration]) * with_declaration, key=lambda span: span.start)


def _drawn(symbol: Symbol) -> list[Span]:
    """The cells of a map that are drawn with a character."""
    drawing = symbol.statement
    if not isinstance(drawing, st.Map) or drawing.offset is None:
        return []
    cells = (drawing.offset + found.start() for found in re.finditer(re.escape(symbol.name), "\n".join(drawing.rows)))
    return [Span(cell, cell + 1, drawing.span.source) for cell in cells]


def check_renamable(document: Document, symbol: Symbol) -> None:
    name, line = symbol.name, document.source.position
    for statement in document.statements:
        if isinstance(statement, st.Broken) and name in map(unquoted, WORD.findall(statement.text)):
            raise Refused(f"Line {line(statement.span[0])[0]} has `{name}` and does not parse: mend it first.")
    for source in {span.source for span in references(symbol)} - {document.source, None}:
        raise Refused(f"`{name}` stands in {source and source.name} too.")
    if symbol.kind in PLACES and (covering := _range_with(document, name)):
        raise Refused(f"`{name}` is part of the range on line {line(covering.start)[0]}: list its rooms first.")
    if symbol.kind == "action" and name in MOVES and _has_grid(document):
        raise Refused(f"The action `{name}` replaces the move of that name.")
    if symbol.kind == "map character":
        if not _drawn(symbol):
            raise Refused(f"`{name}` is drawn in another file.")
        _check_character(document, name)


def rename(document: Document, symbol: Symbol, new_name: str) -> list[Edit]:
    check_renamable(document, symbol)
    typed = new_name.strip()
    name = unquoted(typed) if WORD.fullmatch(typed) else normal(typed)
    if not name or not name.isprintable():
        raise Refused("A name needs at least one character, and all on one line.")
    if symbol.kind == "map character":
        if len(name) != 1 or name == "}":
            raise Refused("A map character is one character, other than `}`.")
        _check_character(document, name)
    if name != symbol.name:
        _check_free(document, symbol, name)
    before = _meaning(document)
    for form in (written, quoted):  # quotes save a name that would read as a keyword, as in `goal "any"`
        edits = sorted(_edits(document, symbol, name, form(name)), key=lambda edit: edit[0].start)
        if _meaning(_edited(document, edits)) == before:
            return edits
    if symbol.kind in ("parameter", "local"):
        raise Refused(f"A {symbol.kind}'s name is letters, digits and `_`, and no keyword of its lines: not `{name}`.")
    raise Refused(f"`{name}` already means something else in this world.")


def _has_grid(document: Document) -> bool:
    return bool(document.declared and document.declared.places.drawing.statement)


def _range_with(document: Document, name: str) -> Span | None:
    ranges = document.symbols.ranges if PLAIN_INTEGER.fullmatch(name) else []
    return next((label for numbers, label, _ in ranges if int(name) in numbers), None)


def _check_character(document: Document, character: str) -> None:
    if character in ".# ":
        raise Refused(f"`{character}` has a fixed meaning in a map.")
    if character in _IMPLIED:
        kind, keyword = _IMPLIED[character]
        if not any(isinstance(each, kind) for each in document.statements):
            raise Refused(f"With no `{keyword}` line, `{character}` in a map is the {keyword}: add that line first.")


def _check_free(document: Document, symbol: Symbol, name: str) -> None:
    symbols = document.symbols
    if symbol.owner:
        if name in document.values(str(symbol.owner)):
            raise Refused(f"`{symbol.owner}` already has a value `{name}`.")
        return
    kinds = (*PLACES, "variable") if symbol.kind in (*PLACES, "variable") else (symbol.kind,)
    if other := symbols.find(name, *kinds):
        raise Refused(f"The {other.kind} `{name}` already has that name.")
    if symbol.kind in ("room", "action") and name in MOVES and _has_grid(document):
        raise Refused(f"`{name}` is a move.")


def _edits(document: Document, symbol: Symbol, name: str, form: str) -> Iterator[Edit]:
    for span in symbol.mentions:
        word = document.word_at(span.start + 1) if symbol.kind == "item" else None
        number = unquoted(word.text).removeprefix(symbol.name) if word else ""
        yield (word, written(name + number)) if word and number else (span, form)
    if symbol.kind == "map character":
        yield from ((span, name) for span in _drawn(symbol))


def _edited(document: Document, edits: list[Edit]) -> Document:
    return document.with_text(changed(document.text, ((start, end, new) for (start, end, _), new in edits)))


def _meaning(document: Document) -> object:
    """Which mentions are of the same thing, whatever it is called; and the Model, if it is small enough to make."""
    numbers: dict[Symbol, int] = {}
    mentions = [(symbol.kind, numbers.setdefault(symbol, len(numbers))) for _, symbol in document.symbols.mentions]
    arrays = []
    with suppress(WorldError, OverBudget), budget(_BUDGET):
        model = build(document.source, Overrides(), document.files, document.path.parent).model
        _, firsts, which = np.unique(model.pair_action, return_index=True, return_inverse=True)
        own = vars(model) | {"pair_action": firsts[which]}  # a name may decide an action's number
        arrays = [crc32(each.tobytes()) for each in own.values() if isinstance(each, np.ndarray)]
    characters = document.declared and len(document.declared.places.drawing.characters)
    return mentions, list(map(type, document.statements)), characters, arrays
