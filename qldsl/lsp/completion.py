"""What may be written at the cursor. The parser says which kinds of word fit, and the symbols say which names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from lark import Token

from qldsl.compiler.resolve.symbols import PLACES, Kind, Symbols
from qldsl.lsp.document import Document
from qldsl.methods import SETTINGS
from qldsl.model.layout import MOVES
from qldsl.settings import BUDGETS
from qldsl.source.diagnostics import Span
from qldsl.support.words import quoted, unquoted, written
from qldsl.syntax import statements as st
from qldsl.syntax import vocabulary
from qldsl.syntax.parser import read_tokens

_SIGNS = {"ARROW": ("->", "Leads one way."), "BOTH_WAYS": ("<->", "Leads both ways.")}
_CLAUSES = {clause.split()[0] for clauses in vocabulary.CLAUSES.values() for clause in clauses}
_CELLS_ONLY = {"floor", "moves", "wall", "slip", "wind"}
_ON_THE_STATE = {"needs", "when", "sets", "chance", "reward", "let"}
_DECLARING = {"world", "rooms", "area", "item", "var", "as", "policy", "include"}
_LOCAL = re.compile(r"(?:(?<=let )|(?<=[(,])\s*(?=\w+ in\b))(\w+)")
"""In an action that may be half typed."""
_LONGEST, _LISTED = 20_000, 200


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
    if block and block[0] == "learn":
        return span, list(_in_learn_block(document.symbols, block[1]))
    opening = f"{block[0]} x {{" if block else ""
    # A line may go on from the one before; but if that one is wrong, this is a fresh start.
    for start in (min(statement.span.start, line) if statement and not block else line, line):
        start = max(start, span.start - len(block[1].rpartition("\n")[2])) if block else start
        if span[0] - start < _LONGEST and (read := _read(opening, document.text[start : span[0]])):
            tokens, accepted = read
            if "NAME" not in accepted and "NUMBER" in accepted and "-" in document.text[span[0] : offset]:
                span = span._replace(start=document.text.rindex("-", span[0], offset) + 1)  # `1-alpha` is a subtraction
            own = _LOCAL.findall(
                document.text[min(statement.span.start, line) if statement else line : line if block else span.start]
            )
            choices = [*_names(document, tokens, accepted, own), *_keywords(tokens, accepted)]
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
        return Span(start + max(map(before.rfind, '"“”„')), offset)
    if word:
        return word
    if before.endswith("-") and (word := document.word_at(offset - 1)):
        return Span(word.start, offset)
    arrow = re.search(r"(<-?|-)$", before[-2:])
    return Span(offset - len(arrow[0]) if arrow else offset, offset)


def _open_block(document: Document, offset: int) -> tuple[str, str] | None:
    """If the offset is within braces, closed or not: their statement's keyword, and the code since `{`."""
    statement = document.statement_at(offset)
    while isinstance(statement, st.Broken) and "{" not in statement.text:
        statement = document.statement_at(statement.span.start - 1)
    keyword = statement.keyword if isinstance(statement, st.Broken) else type(statement).__name__.lower()
    if statement is None or isinstance(statement, st.Map) or keyword not in ("learn", "map", "action", "policy"):
        return None
    _, brace, inside = re.sub("#.*", "", document.text[statement.span.start : offset]).partition("{")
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
        if "name" in setting.kinds:
            yield from _declared(symbols, "policy")


def _read(opening: str, text: str) -> tuple[list[Token], Set[str]] | None:
    """The tokens of the unfinished statement that ends a text, and the terminals that may follow."""
    if not (read := read_tokens(opening + text + "#\n}" * bool(opening), len(opening + text))):
        return None
    tokens, accepted = read
    last_line = max((index + 1 for index, token in enumerate(tokens) if token.type == "_NL"), default=0)
    return tokens if opening else tokens[last_line:], accepted


def _keyword(terminal: str) -> str:
    """The keyword that a terminal of the grammar stands for, or nothing."""
    word = terminal.strip("_").lower()
    return word if word in vocabulary.STATEMENTS or word in vocabulary.KEYWORDS else ""


def _keywords(tokens: list[Token], accepted: Set[str]) -> Iterator[Choice]:
    words = set(map(_keyword, accepted))
    if not tokens:
        yield from (Choice(word, "keyword", each.meaning) for word, each in vocabulary.STATEMENTS.items())
        return
    kinds = [_keyword(token.type) for token in tokens]
    if words >= _CLAUSES:  # the grammar takes any clause anywhere, and the compiler is stricter
        fitting = {clause.split()[0] for clause in vocabulary.CLAUSES.get(_owner(tokens, kinds), ())}
        outcome = max((index for index, kind in enumerate(kinds) if kind == "or"), default=0)
        words -= (_CLAUSES - fitting) | (_CLAUSES & set(kinds[outcome:]))
    if "NAME" in accepted or _ON_THE_STATE.isdisjoint(kinds) or kinds[-1] == "sets" or tokens[-1].type == "_EQUALS":
        words -= {"if", "not"}
    words -= {"mod"}
    yield from (Choice(sign, "keyword", meaning) for name, (sign, meaning) in _SIGNS.items() if name in accepted)
    for word in sorted(words - {""}):
        yield Choice(
            word + " exit" * (word == "on"),
            "keyword",
            vocabulary.KEYWORDS.get(word) or vocabulary.STATEMENTS[word].meaning,
        )


def _owner(tokens: list[Token], kinds: list[str]) -> str:
    """What the clauses that come next would belong to."""
    types = {token.type for token in tokens}
    if kinds[0] == "action":
        return (
            "an action's block"
            if "_OPEN" in types
            else "an outcome"
            if "ARROW" in types
            else "an action, before its `->`,"
        )
    return f"`{kinds[0]} {kinds[1]}`" if kinds[1] in ("any", "when") else f"a{'n' * (kinds[0] == 'item')} {kinds[0]}"


def _names(document: Document, tokens: list[Token], accepted: Set[str], own: list[str]) -> Iterator[Choice]:
    symbols, keywords = document.symbols, [word for token in tokens if (word := _keyword(token.type))]
    if not keywords:
        return
    statement, latest = keywords[0], keywords[-1]
    clause = next(word for word in reversed(keywords) if word not in ("and", "or", "not", "if", "then", "else", "mod"))
    equals = max((index for index, token in enumerate(tokens) if token.type in ("_EQUALS", "_IS")), default=0)
    values = document.values(unquoted(tokens[equals - 1])) if equals == len(tokens) - 1 and clause != "let" else []
    if values and not all(value.lstrip("-").isdigit() for value in values):
        yield from (Choice(written(value), "value") for value in values)
    elif "NUMBER" in accepted and "NAME" not in accepted:
        if clause in _ON_THE_STATE or (statement == "action" and clause == "in"):
            yield from _declared(symbols, *["item"] * ("NOT" in accepted), "variable")  # type: ignore[arg-type]
            if document.declared and any(each.is_number for each in document.declared.inventory.layers.variables):
                yield from (Choice(name, "function", each.meaning) for name, each in vocabulary.FUNCTIONS.items())
            yield from (Choice(name, "local") for name in own)
        yield from _declared(symbols, "parameter")
    elif "PARAMETER" in accepted and statement == "after":
        yield from _declared(symbols, "parameter")
    elif "NAME" not in accepted:
        return
    elif latest in ("sets", "with") and not (statement == "expect" and equals == len(tokens) - 1):
        yield from _declared(symbols, *["item"] * (latest == "with"), "variable")  # type: ignore[arg-type]
    elif latest == "under":
        yield from [*_declared(symbols, "policy"), Choice("random", "policy")]
    elif "CALLED" in accepted and latest != "action":
        if latest == "block" or (document.declared and document.declared.places.drawing.statement):
            yield from (Choice(move, "move") for move in MOVES)
        yield from _declared(symbols, "action", "room")
    elif latest == "moves":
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
    for numbers, _, _ in symbols.ranges[: _LISTED * ("room" in kinds)]:
        for number in numbers[:_LISTED]:  # which lists it
            symbols.find(str(number), "room")
    for symbol in list(symbols.table.values()):
        if symbol.kind in kinds and (symbol.kind != "map character" or symbol.name not in ".#"):
            yield Choice((quoted if symbol.name.lower() in keywords else written)(symbol.name), symbol.kind)


def _described(meanings: Mapping[str, str], kind: str) -> Iterator[Choice]:
    return (Choice(word, kind, meaning) for word, meaning in meanings.items())
