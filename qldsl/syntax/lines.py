"""Where statements begin and end, in text that may not parse."""

import re

from qldsl.source.diagnostics import Source
from qldsl.syntax.vocabulary import SPELLINGS, STATEMENTS

WORD = re.compile(r"\w[\w-]*")
CLOSING_LINE = re.compile(r"^[^\S\n]*\}[^\S\n]*(#.*)?$", re.MULTILINE)
_CONTINUES = re.compile(r"(,|(?<![\w-])or)$", re.IGNORECASE)


def first_word(source: Source, offset: int) -> int:
    line = source.text[offset : source.line_span(offset)[1]]
    return offset + len(line) - len(line.lstrip())


def word_at(source: Source, offset: int) -> str:
    found = WORD.match(source.text, offset)
    return found[0].lower() if found else ""


def begins_statement(source: Source, offset: int) -> bool:
    word = word_at(source, offset)
    rest = source.code(offset)[len(word) :].lstrip()
    return SPELLINGS.get(word, word) in STATEMENTS and rest[:1] not in ("", ",")


def statement_start(source: Source, position: int, in_block: bool, resumed: int) -> int:
    start = line = source.line_span(position)[0]
    if in_block:
        return first_word(source, max(start, source.text.rfind("{", start, position) + 1))
    while line > 0:
        line = source.line_span(line - 1)[0]
        code = source.code(line)
        if line < resumed or (code and not _CONTINUES.search(code[-4:])):
            break
        if code:
            start = line
    return first_word(source, start)


def statement_end(source: Source, position: int, in_block: bool) -> int:
    text = source.text
    start, end = source.line_span(position)
    code = source.code(start)
    if in_block:
        brace = code.find("}", position - start)
        return end if brace < 0 else start + brace
    if code.endswith("{") or text[end : end + 200].lstrip().startswith("{"):
        closing = CLOSING_LINE.search(text, end)
        return closing.end() if closing else len(text)
    while end < len(text) and _CONTINUES.search(code[-4:]):
        if begins_statement(source, first_word(source, end + 1)):
            break
        start, end = source.line_span(end + 1)
        code = source.code(start) or code
    return end
