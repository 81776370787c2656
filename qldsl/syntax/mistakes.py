"""Turns a place where parsing stopped into a message that a person can act on."""

import re
from collections.abc import Set

from qldsl.methods import SETTINGS
from qldsl.settings import OTHER_NAMES
from qldsl.source.diagnostics import LINE_END, Problems, Source
from qldsl.support.words import closest, listed, quoted
from qldsl.syntax.statements import Broken
from qldsl.syntax.vocabulary import OTHER_WORDS, SPELLINGS, STATEMENTS

_WORD = re.compile(r"\w[\w-]*")
_FOUND = re.compile(r'"[^"\n]*"|\w+(?:[-.]\w+)*|<-+>?|-+>|\S')
_CONTINUES = re.compile(r"(,|(?<![\w-])or)$", re.IGNORECASE)
_CLOSING_LINE = re.compile(r"^[^\S\n]*\}[^\S\n]*(#.*)?$", re.MULTILINE)

_SIGNS = {
    "NUMBER": "a number",
    "NAME": "a name",
    "STRING": "a name in quotes",
    "PARAMETER": "a name",
    "LEFT": "a cell",
    "ARROW": "`->`",
    "BOTH_WAYS": "`<->`",
    "_EQUALS": "`=`",
    "RIGHT": "`)`",
    "_COMMA": "`,`",
    "DRAWING": "`{`",
    "_OPEN": "`{`",
    "_CLOSE": "`}`",
    "_NL": "the end of the line",
}
_UNSAID = {"PLUS", "MINUS", "STAR", "SLASH", "_CROSS", "PERCENT", "_DOTS", "BROKEN", "$END"}

# (pattern, replacement, message): a rewrite of the line that mends a likely slip.
_SLIPS = [
    (r"(?<=[\s=-])(\d+),(\d+)(?![^(]*\))", r"\1.\2", "decimals are written with a point, not a comma"),
    (r"^(doors?|portal)\s+(.+?)\s*(?:<-+|←)(?![->])\s*(\([^)]*\)|\S+)", r"\1 \3 -> \2", "arrows point to the right"),
    (
        r"^(doors?|portal)(\s.+?)\s*(?:<-{2,}>|<=>|<>|--(?!>)|—|\s[-–]\s)\s*",
        r"\1\2 <-> ",
        "`<->` joins places both ways, and `->` one way",
    ),
    (
        r"^(doors?|portal)(\s.+?)\s*(?:-{2,}>|=>|(?<![-−–])>|\sto\s)\s*",
        r"\1\2 -> ",
        "`->` leads one way, and `<->` both ways",
    ),
    (r"^(doors?)\s+(\w+)[-–](\w+)$", r"\1 \2 <-> \3", "a door needs an arrow"),
    (r"^(reward\s.+?)\s(?:at|in|on|for)\s", r"\1 entering ", "a place pays for `entering` it"),
    (r"^(doors?\s+[\w-]+)\s+(?:and\s+)?([\w-]+)$", r"\1 <-> \2", "a door needs an arrow"),
    (r"(?<=[\w\")])\s+(?:and|&&?)\s+", ", ", "a list is separated by commas"),
    (r"^(\w+)\s*[=:]\s*", r"\1 ", "no sign comes between a keyword and its value"),
    (r"\s*;$", "", "a statement ends with its line, without `;`"),
    (r"'([^']*)'|‘([^’]*)’", r'"\1\2"', "names are quoted with double quotes"),
    (r"\s*//\s*", "  # ", "a comment starts with `#`"),
    (r"(?<=\d)(?:\.{3}|…)(?=\d)", "..", "a range has two dots"),
    (r"^(grid\s+\w+)\s*(?:[,*]|\sby\s|\s)\s*(\w+)$", r"\1 x \2", "a grid is its width, `x` and its height"),
    (r"^(param\s+\w+)\s+(?=[-\d.])", r"\1 = ", "a parameter's value follows `=`"),
    (r"^(reward\s+\S+)$", r"\1 per step", "a reward must say what it is for"),
    (r"\[([^\]]*,[^\]]*)\]", r"(\1)", "a cell is written in round brackets"),
]


def explain(problems: Problems, position: int, expected: Set[str], in_block: bool, resumed: int) -> Broken:
    """Report the mistake at `position`, and return the text to skip. All before `resumed` is dealt with."""
    source = problems.source
    position = min(position, len(source.text))
    start = _statement_start(source, position, in_block, resumed)
    line_start = _first_word(source, source.line_span(position)[0])
    word = _word_at(source, start)
    keyword = SPELLINGS.get(word, word)
    end = _statement_end(source, position, in_block)
    if line_start > start and _begins_statement(source, line_start):
        end = len(source.text[:line_start].rstrip())
        last_line = source.line_span(max(end - 1, 0))[0]
        _dangling(problems, last_line)
    elif in_block:
        _setting(problems, start, position, expected)
    elif keyword not in STATEMENTS:
        keyword = _unknown_statement(problems, start, word)
    elif source.text.startswith("{", position) and keyword in ("map", "learn"):
        end = _unclosed(problems, keyword, position)
    elif not _slip(problems, max(start, line_start), position, expected):
        examples = listed([f"`{example}`" for example in STATEMENTS[keyword].examples], joint="or")
        _unexpected(problems, position, expected, f"write it like {examples}")
    return Broken(keyword, source.text[start:end], (start, max(end, start)))


def _first_word(source: Source, offset: int) -> int:
    line = source.text[offset : source.line_span(offset)[1]]
    return offset + len(line) - len(line.lstrip())


def _word_at(source: Source, offset: int) -> str:
    found = _WORD.match(source.text, offset)
    return found[0].lower() if found else ""


def _begins_statement(source: Source, offset: int) -> bool:
    word = _word_at(source, offset)
    rest = source.code(offset)[len(word) :].lstrip()
    return SPELLINGS.get(word, word) in STATEMENTS and rest[:1] not in ("", ",")


def _statement_start(source: Source, position: int, in_block: bool, resumed: int) -> int:
    start = line = source.line_span(position)[0]
    if in_block:
        return _first_word(source, max(start, source.text.rfind("{", start, position) + 1))
    while line > 0:
        line = source.line_span(line - 1)[0]
        code = source.code(line)
        if line < resumed or (code and not _CONTINUES.search(code[-4:])):
            break
        if code:
            start = line
    return _first_word(source, start)


def _statement_end(source: Source, position: int, in_block: bool) -> int:
    text = source.text
    start, end = source.line_span(position)
    code = source.code(start)
    if in_block:
        brace = code.find("}", position - start)
        return end if brace < 0 else start + brace
    if code.endswith("{") or text[end : end + 200].lstrip().startswith("{"):
        closing = _CLOSING_LINE.search(text, end)
        return closing.end() if closing else len(text)
    while end < len(text) and _CONTINUES.search(code[-4:]):
        if _begins_statement(source, _first_word(source, end + 1)):
            break
        start, end = source.line_span(end + 1)
        code = source.code(start) or code
    return end


def _dangling(problems: Problems, line: int) -> None:
    source = problems.source
    while line > 0 and not source.code(line):
        line = source.line_span(line - 1)[0]
    code = source.code(line)
    joint = "," if code.endswith(",") else code[-2:]
    span = line + len(code) - len(joint), line + len(code)
    problems.error(span, f"this line ends with `{joint}`, but nothing of its list follows", write="")


def _unknown_statement(problems: Problems, start: int, word: str) -> str:
    """Report a line that starts with no keyword, and return the keyword that was probably meant."""
    code = problems.source.code(start)
    span = start, start + (len(word) or 1)
    rest = code[len(word) :].lstrip(" =:")
    setting = OTHER_NAMES.get(word, word)
    if setting in SETTINGS and (setting != "starts" or rest.lower() == "anywhere"):
        called = "" if setting == word else f"is called `{setting}` here, and "
        block = f"learn q-learning {{ {setting} {rest} }}"
        problems.error((start, LINE_END), f"`{word}` {called}belongs in a `learn` block", write=block)
        return "learn"
    if word in OTHER_WORDS:
        keyword = OTHER_WORDS[word]
        problems.error((start, LINE_END), f"`{word}` is called `{keyword}` here", write=f"{keyword} {rest}")
        return keyword
    if keyword := closest(word, STATEMENTS) or "":
        problems.error(span, f"there is no statement `{word}`", f"did you mean `{keyword}`?", write=keyword)
    elif code.startswith("}"):
        problems.error(span, "this `}` closes nothing", write="")
    elif code.startswith("//"):
        problems.error((start, start + 2), "a comment starts with `#`", write="#")
        return "expect"  # a comment declares nothing
    elif "->" in code:
        problems.error((start, LINE_END), "a statement starts with a keyword", write=f"door {code}")
        return "door"
    else:
        message = f"there is no statement `{word[:40] or code[:1]}`"
        problems.error(span, message, "a line starts with one of: " + ", ".join(STATEMENTS))
    return keyword


def _unclosed(problems: Problems, keyword: str, brace: int) -> int:
    """Report a `{` that opens no proper block, and return where to read on."""
    source = problems.source
    end = source.line_span(brace)[1]
    code = source.code(brace)
    if keyword == "map":
        closing = _CLOSING_LINE.search(source.text, end)
        if code == "{":
            problems.error((brace, brace + 1), "this map is never closed", "after its last row,", add=["}"])
        else:
            hint = "end this line after `{`, and put `}` alone on a line after the last row"
            problems.error((brace, LINE_END), "a map's rows go on lines of their own", hint)
        return end if "}" in source.text[brace:end] else closing.end() if closing else len(source.text)
    problems.error((brace, brace + 1), "this `learn` block is never closed", "put `}` after its last setting")
    while end < len(source.text):
        start = _first_word(source, end + 1)
        if source.code(start) and _word_at(source, start) not in SETTINGS:
            break
        end = source.line_span(end + 1)[1]
    return end


def _setting(problems: Problems, start: int, position: int, expected: Set[str]) -> None:
    word = _word_at(problems.source, start)
    name = OTHER_NAMES.get(word, word)
    if _slip(problems, start, position, expected):
        return
    if name in SETTINGS:
        examples = listed([f"`{name} {example}`" for example in SETTINGS[name].examples], joint="or")
        hint = f"write it like {examples}, one setting a line"
    else:
        hint = "a `learn` block holds the settings " + listed(list(SETTINGS), most=len(SETTINGS))
    _unexpected(problems, position, expected, hint)


def _slip(problems: Problems, start: int, position: int, expected: Set[str]) -> bool:
    code = problems.source.code(start)
    at = position - start
    if len(code) > 1000:
        return False
    if not code and position >= len(problems.source.text):
        _dangling(problems, problems.source.line_span(position)[0])
        return True
    for pattern, replacement, message in _SLIPS:
        found = next((f for f in re.finditer(pattern, code, re.IGNORECASE) if f.start() <= at <= f.end()), None)
        if found:
            span = start + found.start(), start + found.end()
            problems.error(span, message, write=found.expand(replacement))
            return True
    if code[at : at + 1] in ('"', "“") and "STRING" in expected:
        problems.error((position, LINE_END), "this quote is never closed", write=quoted(code[at + 1 :]))
        return True
    words = re.search(r"[\w-]+ +$", code[:at])
    following = _WORD.match(code, at)
    keywords = [name.strip("_").lower() for name in expected if name not in _SIGNS and name not in _UNSAID]
    if following and (meant := closest(following[0], keywords)):
        message = f"expected `{meant}`, not `{following[0]}`"
        problems.error((position, start + following.end()), message, write=meant)
        return True
    if words and following and "_DOTS" in expected and "PLUS" not in expected:
        both = code[words.start() : following.end()]
        hint = f"put a comma between two names, or quotes round one with a space: {quoted(both)}"
        _unexpected(problems, position, expected, hint)
        return True
    return False


def _unexpected(problems: Problems, position: int, expected: Set[str], hint: str) -> None:
    wanted = set(expected) - _UNSAID
    if "NUMBER" in wanted:
        wanted -= {"PARAMETER", "LEFT"}
    if "NAME" in wanted:
        wanted -= {"STRING"}
    keywords = sorted(f"`{name.strip('_').lower()}`" for name in wanted if name not in _SIGNS)
    signs = list(dict.fromkeys(said for name, said in _SIGNS.items() if name in wanted))
    choices = listed(keywords + signs, most=12, joint="or")
    found = _FOUND.match(problems.source.code(position))
    if found:
        problems.error((position, position + found.end()), f"expected {choices}, not `{found[0][:40]}`", hint)
    else:
        line = problems.source.line_span(position)[0]
        end = line + len(problems.source.code(line))
        problems.error((end, end), f"the line ends too soon: expected {choices}", hint)
