"""What may be written at the cursor. The parser says which kinds of word fit, and the symbols say which names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from lark import Token, UnexpectedInput

from qldsl.lsp.document import Document
from qldsl.lsp.symbols import PLACES, Kind, Symbols, unquoted
from qldsl.methods import SETTINGS
from qldsl.model.layout import MOVES
from qldsl.settings import BUDGETS
from qldsl.source.diagnostics import Span
from qldsl.support.words import quoted, written
from qldsl.syntax import statements as st
from qldsl.syntax import vocabulary
from qldsl.syntax.parser import lark_parser

_SIGNS = {"ARROW": ("->", "Leads one way."), "BOTH_WAYS": ("<->", "Leads both ways.")}
_CLAUSES = {clause for clauses in vocabulary.CLAUSES.values() for clause in clauses}
_CELLS_ONLY = {"floor", "obstacle", "moves", "wall", "block", "slip", "wind"}
_DECLARING = {"world", "rooms", "area", "item", "var", "as"}
_LONGEST = 20_000


class Choice(NamedTuple):
    text: str
    kind: str
    """A symbol's kind, or `keyword`, `setting`, `method`, `move` or `example`."""
    meaning: str = ""


def complete(document: Document, offset: int) -> tuple[Span, list[Choice]]:
    """The text to replace, and what may replace it."""
    span = _begun(document, offset)
    if document.map_at(offset) or document.is_in_comment(offset):
        return span, []
    statement, line = document.statement_at(span[0]), document.source.line_span(offset)[0]
    block = _open_block(document, span[0])
    if block and block[0] == "map":
        return span, []
    if block:
        return span, list(_in_learn_block(document.symbols, block[1]))
    # A line may go on from the one before; but if that one is wrong, this is a fresh start.
    for start in (min(statement.span[0], line) if statement else line, line):
        if span[0] - start < _LONGEST and (read := _read(document.text[start : span[0]])):
            tokens, accepted = read
            if "NAME" not in accepted and "NUMBER" in accepted and "-" in document.text[span[0] : offset]:
                span = document.text.rindex("-", span[0], offset) + 1, span[1]  # `1-alpha` is a subtraction
            choices = [*_names(document.symbols, tokens, accepted), *_keywords(tokens, accepted)]
            return span, list({choice.text: choice for choice in choices}.values())
    return span, []


def _begun(document: Document, offset: int) -> Span:
    """The word, the arrow or the open quotation that the cursor is in."""
    word = document.word_at(offset)
    start = document.source.line_span(offset)[0]
    before = document.text[start:offset]
    if word and word[0] < offset and document.text[word[0]] in '"“”„':
        return word
    if len(re.findall(r'(?<!\\)["“”„]', before)) % 2:
        return start + max(map(before.rfind, '"“”„')), offset
    if word:
        return word
    if before.endswith("-") and (word := document.word_at(offset - 1)):
        return word[0], offset
    arrow = re.search(r"(<-?|-)$", before[-2:])
    return offset - len(arrow[0]) if arrow else offset, offset


def _open_block(document: Document, offset: int) -> tuple[str, str] | None:
    """If the offset is within braces, closed or not: their statement's keyword, and the code since `{`."""
    statement = document.statement_at(offset)
    while isinstance(statement, st.Broken) and "{" not in statement.text:
        statement = document.statement_at(statement.span[0] - 1)
    keyword = (
        "learn" if isinstance(statement, st.Learn) else statement.keyword if isinstance(statement, st.Broken) else ""
    )
    if statement is None or keyword not in ("learn", "map"):
        return None
    _, brace, inside = re.sub("#.*", "", document.text[statement.span[0] : offset]).partition("{")
    return (keyword, inside) if brace and "}" not in inside else None


def _in_learn_block(symbols: Symbols, inside: str) -> Iterator[Choice]:
    *earlier, current = [line.lower().split() for line in inside.split("\n")]
    given = {words[0] for words in earlier if words}
    if not current:
        given |= set(BUDGETS) if given & set(BUDGETS) else set()
        yield from (Choice(name, "setting", each.meaning) for name, each in SETTINGS.items() if name not in given)
    elif setting := SETTINGS.get(current[0]):
        if len(current) == 1:
            yield from (Choice(example, "example", setting.meaning) for example in setting.examples)
        if "number" in setting.kinds:
            yield from _declared(symbols, "parameter")


def _read(text: str) -> tuple[list[Token], Set[str]] | None:
    """The tokens of the unfinished statement that ends a text, and the terminals that may follow."""
    parser = lark_parser().parse_interactive(text, start="start")
    try:
        tokens = parser.exhaust_lexer()
    except UnexpectedInput:
        return None
    last_line = max((index + 1 for index, token in enumerate(tokens) if token.type == "_NL"), default=0)
    return tokens[last_line:], parser.accepts()


def _keyword(terminal: str) -> str:
    """The keyword that a terminal of the grammar stands for, or nothing."""
    word = terminal.strip("_").lower()
    return word if word in vocabulary.STATEMENTS or word in vocabulary.KEYWORDS else ""


def _keywords(tokens: list[Token], accepted: Set[str]) -> Iterator[Choice]:
    words = set(map(_keyword, accepted))
    if not tokens:
        yield from (Choice(word, "keyword", each.meaning) for word, each in vocabulary.STATEMENTS.items())
        return
    if words >= _CLAUSES:  # the grammar takes any clause anywhere, and the compiler is stricter
        kinds = [_keyword(token.type) for token in tokens]
        fitting = set(vocabulary.CLAUSES.get(kinds[0], ()))
        if kinds[0] == "action":
            fitting &= fitting - {"needs"} if any(token.type == "ARROW" for token in tokens) else {"needs"}
        fitting -= {"needs"} if "any" in kinds else set()
        outcome = max((index for index, kind in enumerate(kinds) if kind == "or"), default=0)
        words -= (_CLAUSES - fitting) | (_CLAUSES & set(kinds[outcome:]))
    yield from (Choice(sign, "keyword", meaning) for name, (sign, meaning) in _SIGNS.items() if name in accepted)
    for word in sorted(words - {""}):
        yield Choice(word, "keyword", vocabulary.KEYWORDS.get(word) or vocabulary.STATEMENTS[word].meaning)


def _names(symbols: Symbols, tokens: list[Token], accepted: Set[str]) -> Iterator[Choice]:
    if "NUMBER" in accepted:
        yield from _declared(symbols, "parameter")
    if "NAME" not in accepted or "STRING" not in accepted:
        return
    keywords = [word for token in tokens if (word := _keyword(token.type))]
    statement, latest = keywords[0], keywords[-1]
    equals = max((index for index, token in enumerate(tokens) if token.type == "_EQUALS"), default=0)
    if latest in ("needs", "sets") and equals != len(tokens) - 1:
        yield from _declared(symbols, *(("item", "variable") if latest == "needs" else ("variable",)))
    elif latest in ("needs", "sets") or (statement == "start" and equals):
        yield from (Choice(written(value), "value") for value in symbols.values(unquoted(tokens[equals - 1])))
    elif statement == "expect" and equals:
        yield from _declared(symbols, "action", "room")
        if any(isinstance(each, st.Grid | st.Map | st.MapFile) for each in symbols.statements):
            yield from (Choice(move, "move") for move in MOVES)
    elif latest in ("moves", "block"):
        yield from (Choice(move, "move") for move in MOVES)
        yield from _described(vocabulary.MOVE_SETS, "move")
    elif latest in ("wall", "wind"):
        yield from (Choice(side, "move") for side in MOVES[:8:2])
    elif latest == "origin":
        yield from _described(vocabulary.CORNERS, "keyword")
    elif latest == "learn":
        yield from _described(vocabulary.METHOD_MEANINGS, "method")
    elif latest == "action":
        yield from _declared(symbols, "action")
    elif latest not in _DECLARING or (latest == "area" and equals):
        yield from _declared(symbols, *(PLACES[1:] if statement in _CELLS_ONLY else PLACES), taken=accepted)
        is_source = statement == "action" and all(token.type != "ARROW" for token in tokens)
        if is_source or (statement == "start" and len(tokens) == 1):
            yield from _declared(symbols, "variable")


def _declared(symbols: Symbols, *kinds: Kind, taken: Iterable[str] = ()) -> Iterator[Choice]:
    """A name that would read as one of the `taken` terminals is quoted, as in `goal "any"`."""
    keywords = set(map(_keyword, taken))
    for symbol in symbols.of_kind(*kinds):
        if symbol.kind != "map character" or symbol.name not in ".#":
            yield Choice((quoted if symbol.name.lower() in keywords else written)(symbol.name), symbol.kind)


def _described(meanings: Mapping[str, str], kind: str) -> Iterator[Choice]:
    return (Choice(word, kind, meaning) for word, meaning in meanings.items())
