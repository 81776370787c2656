"""Turns a place where parsing stopped into a message that a person can act on."""

import re
from collections.abc import Callable, Set
from typing import NamedTuple

from qldsl.methods import SETTINGS
from qldsl.settings import OTHER_NAMES
from qldsl.source.diagnostics import LINE_END, Problems, Source
from qldsl.support.words import closest, listed, quoted
from qldsl.syntax.guesses import GUESSES
from qldsl.syntax.habits import HABITS, SHORTHANDS
from qldsl.syntax.lines import CLOSING_LINE, WORD, begins_statement, first_word, statement_end, statement_start, word_at
from qldsl.syntax.statements import Broken
from qldsl.syntax.vocabulary import BLOCK_LINES, OTHER_WORDS, SPELLINGS, STATEMENTS

_FOUND = re.compile(r'"[^"\n]*"|\w+(?:[-.]\w+)*|<-+>?|-+>|\S')
_VARIABLE = re.compile(r"\w+\s+([\w-]+)\s*(?:=|:|\sin\s|\sfrom\s|\s)\s*(-?\w+)\s*(?:\.\.\.?|[-–]|\sto\s)\s*([-\w]+)")
_LOOP = re.compile(r"for\s+(\w+)\s+in\b\s*(?:range\((?:(\w+),\s*)?(\w+)\)|(\S+\.\.[^\s:{]+))?", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(?!(?:reward|needs|sets|let)\b)(\w+)\s*(?:=(?!=)|[-+*/]=|\+\+|--)", re.IGNORECASE)
_KNOWN_WORDS = (STATEMENTS, SPELLINGS, OTHER_WORDS, SETTINGS, OTHER_NAMES)
_GUESSED = 160
"""The longest line that is guessed at, since those patterns backtrack."""

_ELSEWHERE = {
    "if": "a condition goes after `needs` or `when`, or in a value, as in `reward if n > 3 then 1 else 0 per step`",
    "while": "a world has no loops: it says what each step does, and `goal when CONDITION` ends the episode",
    "def": "a world has no functions of its own; in an action's block, `let` names a value",
    "sets": "`sets` goes with a door, an action or `each step`, as in `each step sets n = n + 1`",
}
_SIGNS = {
    "NUMBER": "a number",
    "NAME": "a name",
    "STRING": "a name in quotes",
    "PARAMETER": "a name",
    "WORD": "a name",
    "CELL": "a cell",
    "LPAR": "`(`",
    "ARROW": "`->`",
    "BOTH_WAYS": "`<->`",
    "_EQUALS": "`=`",
    "RPAR": "`)`",
    "_COMMA": "`,`",
    "DRAWING": "`{`",
    "_OPEN": "`{`",
    "_CLOSE": "`}`",
    "_NL": "the end of the line",
}
_UNSAID = {
    "PLUS", "MINUS", "STAR", "SLASH", "CARET", "MOD", "_CROSS", "PERCENT", "COMPARISON", "_DOTS", "_IS",
    "IF", "NOT", "LABEL", "CALLED", "BROKEN",
}  # fmt: skip


class Mistake(NamedTuple):
    problems: Problems
    source: Source
    position: int
    expected: Set[str]
    block: str
    """The keyword of the block that it is in, if any."""
    may_begin: Callable[[str], bool]
    """Whether a world may begin with this text."""

    def explain(self, resumed: int) -> Broken:
        """Report it, and return the text to skip. All before `resumed` is dealt with."""
        source, position, in_block = self.source, self.position, bool(self.block)
        start = statement_start(source, position, in_block, resumed)
        line_start = first_word(source, source.line_span(position)[0])
        word = word_at(source, start)
        keyword = self.block or SPELLINGS.get(word, word)
        end = statement_end(source, position, in_block)
        if line_start > start and begins_statement(source, line_start):
            end = len(source.text[:line_start].rstrip())
            self._dangling(source.line_span(max(end - 1, 0))[0])
        elif self._lacks_keyword(start, word) or self._guess(start if in_block else max(start, line_start), start):
            keyword = keyword if keyword in STATEMENTS else ""
        elif keyword not in STATEMENTS:
            keyword = self._unknown_statement(start, word)
        elif not in_block and source.text.startswith("{", position) and keyword in ("map", "learn", *BLOCK_LINES):
            end = self._unclosed(keyword)
        elif not self._habit_or_typo(start if in_block else max(start, line_start), start):
            self._unexpected(self._block_hint(word) if in_block else _like(STATEMENTS[keyword].examples))
        return Broken(keyword, source.text[start:end], source.span(start, max(end, start)))

    def _error(self, start: int, end: int, message: str, hint: str = "", write: str | None = None) -> None:
        self.problems.error(self.source.span(start, end), message, hint, write=write)

    def _parses(self, statement: int, start: int, end: int, word: str) -> bool:
        """Whether the statement is right to the end of this line, with the word in place of `start` to `end`."""
        text = self.source.text[statement:start] + word + self.source.code(end)
        if text.endswith("{"):
            return self.may_begin(f"{text}\n}}\n")
        return self.may_begin(f"{self.block} x {{\n{text.removesuffix('}')}\n}}" if self.block else f"{text}\n")

    def _guess(self, start: int, statement: int) -> bool:
        code = self.source.code(start)
        for pattern, replacement, message in GUESSES if len(code) <= _GUESSED and self.block != "learn" else ():
            mended = re.sub(pattern, replacement, code, flags=re.IGNORECASE)
            if mended != code and self._parses(statement, start, start + len(code), mended):
                self._rewrite(start, mended, message)
                return True
        return False

    def _lacks_keyword(self, start: int, word: str) -> bool:
        """Report a bare assignment."""
        found, is_known = _ASSIGNMENT.match(self.source.code(start)), any(word in each for each in _KNOWN_WORDS)
        if not found or self.block in ("learn", "policy") or (is_known and not self.block):
            return False
        is_variable = bool(re.search(rf"(?im:^[^\S\n]*var)\s+{found[1]}\b", self.source.text))
        for_variable, for_other = ("sets", "let") if self.block else ("start", "param")
        meant = for_variable if is_variable else for_other
        if not self.block and not self._parses(start, start, start, f"{meant} "):
            return False
        code = found.string
        for pattern, replacement, _ in SHORTHANDS:
            code = re.sub(pattern, replacement, code)
        self._rewrite(start, f"{meant} {code}", "a line starts with a keyword")
        return True

    def _rewrite(self, start: int, mended: str, message: str) -> None:
        """Report the words that differ between the rest of the line and `mended`."""
        code = self.source.code(start)
        before = code[: _in_common(code, mended)].rstrip().rfind(" ") + 1
        backwards = code[before + 1 :][::-1]
        after = backwards[: _in_common(backwards, mended[before:][::-1])].rfind(" ") + 1
        self._error(start + before, start + len(code) - after, message, write=mended[before : len(mended) - after])

    def _dangling(self, line: int) -> None:
        source = self.source
        while line > 0 and not source.code(line):
            line = source.line_span(line - 1)[0]
        code = source.code(line)
        joint, end = "," if code.endswith(",") else code[-2:], line + len(code)
        self._error(end - len(joint), end, f"this line ends with `{joint}`, but nothing of its list follows", write="")

    def _unknown_statement(self, start: int, word: str) -> str:
        """Report a line that starts with no keyword, and return the keyword that was probably meant."""
        code, end = self.source.code(start), start + (len(word) or 1)
        rest = code[len(word) :].lstrip(" =:")
        setting = OTHER_NAMES.get(word, word)
        if setting in SETTINGS and (setting != "starts" or rest.lower() in ("anywhere", "exploring")):
            called = "" if setting == word else f"is called `{setting}` here, and "
            block = f"learn q-learning {{ {setting} {rest} }}"
            self._error(start, LINE_END, f"`{word}` {called}belongs in a `learn` block", write=block)
            return "learn"
        if loop := _LOOP.match(code):
            index = f"{loop[1]} in {loop[4] or (f'{loop[2] or 0}..{loop[3]} - 1' if loop[3] else '0..9')}"
            hint = "a range names many places, as in `rooms 0..9`, and a family many actions"
            self._error(start, LINE_END, "a world has no loops", hint, f"action go({index}) -> here")
            return ""
        if word in _ELSEWHERE:
            self._error(start, end, f"there is no statement `{word}`", _ELSEWHERE[word])
            return "expect"  # it declares nothing
        if word in OTHER_WORDS:
            variable = _VARIABLE.fullmatch(code)
            keyword = "var" if variable and OTHER_WORDS[word] == "rooms" and "=" in code else OTHER_WORDS[word]
            rest = "{} = {}..{}".format(*variable.groups()) if variable and keyword == "var" else rest
            self._error(start, LINE_END, f"`{word}` is called `{keyword}` here", write=f"{keyword} {rest}")
            return keyword
        if (keyword := closest(word, STATEMENTS) or "") and self._parses(start, start, end, keyword):
            self._error(start, end, f"there is no statement `{word}`", f"did you mean `{keyword}`?", keyword)
            return keyword
        if code.startswith("}"):
            self._error(start, end, "this `}` closes nothing", write="")
        elif code.startswith("//"):
            self._error(start, start + 2, "a comment starts with `#`", write="#")
            return "expect"  # a comment declares nothing
        elif "->" in code and self._parses(start, start, start, "door "):
            self._error(start, LINE_END, "a statement starts with a keyword", write=f"door {code}")
            return "door"
        else:
            hint = "a line starts with one of: " + ", ".join(STATEMENTS)
            self._error(start, end, f"there is no statement `{word[:40] or code[:1]}`", hint)
        return ""

    def _unclosed(self, keyword: str) -> int:
        """Report a `{` that opens no proper block, and return where to read on."""
        source, brace = self.source, self.position
        end = source.line_span(brace)[1]
        closing = CLOSING_LINE.search(source.text, end)
        if keyword == "map":
            if source.code(brace) == "{":
                span = source.span(brace, brace + 1)
                self.problems.error(span, "this map is never closed", "after its last row,", add=["}"])
            else:
                hint = "end this line after `{`, and put `}` alone on a line after the last row"
                self._error(brace, LINE_END, "a map's rows go on lines of their own", hint)
            return end if "}" in source.text[brace:end] else closing.end() if closing else len(source.text)
        if "_OPEN" not in self.expected:
            self._unexpected(_like(STATEMENTS[keyword].examples))
            return statement_end(source, brace, False)
        last = "setting" if keyword == "learn" else "line"
        self._error(brace, brace + 1, f"this `{keyword}` block is never closed", f"put `}}` after its last {last}")
        while end < len(source.text):
            start = first_word(source, end + 1)
            is_inside = word_at(source, start) in SETTINGS if keyword == "learn" else start > end + 1
            if source.code(start) and not is_inside:
                break
            end = source.line_span(end + 1)[1]
        return end

    def _block_hint(self, word: str) -> str:
        if self.block == "action" and word in ("if", "else", "elif"):
            return "put the choice in a value, as in `reward if n > 3 then 1 else 0`"
        if self.block in BLOCK_LINES:
            return f"{_like(BLOCK_LINES[self.block])}, one to a line"
        if (name := OTHER_NAMES.get(word, word)) in SETTINGS:
            return f"{_like(tuple(f'{name} {example}' for example in SETTINGS[name].examples))}, one setting a line"
        return "a `learn` block holds the settings " + listed(list(SETTINGS), most=len(SETTINGS))

    def _habit_or_typo(self, start: int, statement: int) -> bool:
        source, position, expected = self.source, self.position, self.expected
        code, at = source.code(start), position - start
        if len(code) > 1000:
            return False
        if not code and position >= len(source.text):
            self._dangling(source.line_span(position)[0])
            return True
        for pattern, replacement, message in HABITS:
            if found := next((f for f in re.finditer(pattern, code, re.I) if f.start() <= at <= f.end()), None):
                self._error(start + found.start(), start + found.end(), message, write=found.expand(replacement))
                return True
        if code[at : at + 1] in ('"', "“") and "STRING" in expected:
            self._error(position, LINE_END, "this quote is never closed", write=quoted(code[at + 1 :]))
            return True
        if not (following := WORD.match(code, at)):
            return False
        end = start + following.end()
        meant = closest(following[0], [_keyword(name) for name in expected if name not in (*_SIGNS, *_UNSAID)])
        if meant and self._parses(statement, position, end, meant):
            self._error(position, end, f"expected `{meant}`, not `{following[0]}`", write=meant)
            return True
        words = re.search(r"[\w-]+ +$", code[:at])
        if words and "_COMMA" in expected and "PLUS" not in expected and not meant:
            both = code[words.start() : following.end()]
            self._unexpected(f"put a comma between two names, or quotes round one with a space: {quoted(both)}")
            return True
        return False

    def _unexpected(self, hint: str) -> None:
        source, position, wanted = self.source, self.position, set(self.expected) - _UNSAID
        if "NUMBER" in wanted:  # which speaks for all that may begin a number
            wanted -= {"LPAR", "STRING"} if "LABEL" in self.expected else {"LPAR", "STRING", "WORD"}
        if "NAME" in wanted:  # a range may begin wherever a name does
            wanted -= {"NUMBER", "STRING"}
        if "PLUS" in self.expected:
            wanted.discard("LPAR")
        keywords = sorted(f"`{_keyword(name)}`" for name in wanted if name not in _SIGNS)
        signs = list(dict.fromkeys(said for name, said in _SIGNS.items() if name in wanted))
        choices = listed(keywords + signs, most=12, joint="or") or "`..`"
        if found := _FOUND.match(source.code(position)):
            self._error(position, position + found.end(), f"expected {choices}, not `{found[0][:40]}`", hint)
        else:
            line = source.line_span(position)[0]
            end = line + len(source.code(line))
            self._error(end, end, f"the line ends too soon: expected {choices}", hint)


def _in_common(first: str, second: str) -> int:
    """The length of the beginning that they share."""
    return next((at for at, (a, b) in enumerate(zip(first, second)) if a != b), min(len(first), len(second)))


def _keyword(terminal: str) -> str:
    return "on exit" if terminal == "ON" else terminal.strip("_").lower()


def _like(examples: tuple[str, ...]) -> str:
    return "write it like " + listed([f"`{example}`" for example in examples], joint="or")
