"""Finds the `world` fences of a Markdown document, in GitHub's, MkDocs', MyST's and pandoc's dialects at once."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, make_fence_rule
from markdown_it.token import Token

from qldsl.embed import rest
from qldsl.embed.fence import ALIAS, LANGUAGE, Fence, HostPage
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.support.errors import UsageError

_DEEPEST = 50
_INFO = re.compile(r"\s*(\{[^\s{}]+\}|\S*)(.*)", re.DOTALL)
_NAME = re.compile(rf"\.?(?:{LANGUAGE}|{ALIAS})|\{{(?:{LANGUAGE}|{ALIAS})\}}")
_MENTION = re.compile(f"{LANGUAGE}|{ALIAS}", re.IGNORECASE)
_ATTRIBUTES = re.compile(r"""\s*\{(?:\s*+(?![.}])(?:"[^"]*+"|'[^']*+'|[^\s}])++)*+\s*(\.[^\s}]+).*\}\s*""")
"""As in `{ #id .world title="x" }`, where the first class is the language."""
_INDENTING = re.compile(r"(?:!!!|\?\?\?\+?)[ \t]*[\w\"]|(?:===[!+]*|:)[ \t]+\S|\[\^[^\]]*\]:")
"""Opens an admonition, a folded one, a tab, a definition or a footnote."""
_VERBATIM_HTML = re.compile(r"<(?:!--|(?:pre|script|style|textarea)\b)", re.IGNORECASE)
_COLON_DIRECTIVE = re.compile(r":{3,}+[ \t]*\{\w[^\s{}]*\}")
_colon_fence = make_fence_rule(markers=(":",), disallow_marker_in_info=())


def find(document: HostPage) -> list[Fence]:
    """Every fence that some build would run, those in MyST directives included."""
    return list(_within(document, document.source.text, 0, 0))


def may_hold_worlds(text: str) -> bool:
    return bool(_MENTION.search(text))


def with_plain_names(document: HostPage) -> str:
    """The text with each fence's language written as `world`, for a build that knows it by no other name."""
    lines = list(document.lines)
    for fence in find(document):
        if opening := re.search("[`~]{3,}", lines[fence.line - 1]):
            lines[fence.line - 1] = f"{opening.string[: opening.end()]}{LANGUAGE} {fence.head}"
    return "\n".join(lines)


class Originals:
    """Puts a fence that a build found back in its place in the file.

    Front matter, snippets and MyST's nesting all move the lines that a build reports.
    """

    def __init__(self, document: HostPage) -> None:
        self.document = document

    def of(self, fence: Fence) -> Fence:
        """The file's next fence with the same words; or this one, if the build made it up."""
        alike = self._unclaimed.get(_words(fence))
        return alike.popleft() if alike else fence

    def with_body_of(self, fence: Fence) -> Fence:
        """Likewise, for a build that rewrites the options. A fence that only includes a file has nothing else."""
        alike = self._by_body.get(_words(fence)[bool(fence.head) :])
        return alike.popleft() if alike and any(fence.body) else fence

    @cached_property
    def _by_body(self) -> dict[tuple[str, ...], deque[Fence]]:
        by_body = defaultdict[tuple[str, ...], deque[Fence]](deque)
        for fence in sorted(chain(*self._unclaimed.values()), key=lambda fence: fence.line):
            by_body[_words(fence)[bool(fence.head.strip()) :]].append(fence)
        return by_body

    @cached_property
    def _unclaimed(self) -> dict[tuple[str, ...], deque[Fence]]:
        by_words = defaultdict[tuple[str, ...], deque[Fence]](deque)
        with suppress(WorldError, UsageError):  # the build's own lines will do
            for fence in find(self.document):
                by_words[_words(fence)].append(fence)
        return by_words


def _words(fence: Fence) -> tuple[str, ...]:
    return tuple(" ".join(words) for line in (fence.head, *fence.body) if (words := line.split()))


def blocks(document: HostPage, text: str) -> list[Token]:
    """The block tokens of this part of the document. What a MyST directive holds is left as the text of one fence."""
    return _parser(document.source.name.lower().endswith(".mdx")).parse(text if text.endswith("\n") else text + "\n")


def as_fence(document: HostPage, token: Token, offset: int = 0) -> Fence | None:
    """The token as a world, if it is one. It was parsed from a text that begins `offset` lines into the document."""
    name, head = _name(token)
    if not _NAME.fullmatch(name):
        return None
    first, end = lines_of(token)
    body = token.content.split("\n")[:-1]
    return Fence(document, offset + first + 1, head, body, closed=end - first == len(body) + 2)


def lines_of(token: Token) -> tuple[int, int]:
    """From 0, the end excluded."""
    first, end = token.map or (0, 0)
    return first, end


def margin(line: str) -> str:
    """What goes before a new line, for it to stay in the list or quote of this line that closes a fence."""
    before = line.rstrip().rstrip("`~:")
    return before + " " if before.endswith(">") else before


def _name(token: Token) -> tuple[str, str]:
    if token.type != "fence":
        return "", ""
    if found := _ATTRIBUTES.fullmatch(token.info):
        return found[1].lower(), token.info
    found = _INFO.match(token.info)
    return (found[1].lower(), found[2]) if found else ("", "")


def _within(document: HostPage, text: str, offset: int, depth: int) -> Iterator[Fence]:
    if depth > _DEEPEST:
        message = f"directives are nested more than {_DEEPEST} deep here"
        raise WorldError([Diagnostic("error", message, document.source.name, offset)])
    if not may_hold_worlds(text):
        return
    for token in blocks(document, text):
        name, inside = _name(token)[0], offset + lines_of(token)[0] + 1
        if fence := as_fence(document, token, offset):
            yield fence
        elif name == "{eval-rst}":
            yield from rest.find_in(document, token.content, inside)
        elif name.startswith("{") and name.endswith("}") and name[1:-1] not in rest.VERBATIM:
            yield from _within(document, token.content, inside, depth + 1)


@cache
def _parser(is_mdx: bool) -> MarkdownIt:
    unused = ["inline", "text_join", "reference"] + ["code"] * is_mdx  # MDX indents what its components hold
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * _DEEPEST}).disable(unused)
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.before("fence", "indenting", _indenting, {"alt": interrupts})
    parser.block.ruler.before("fence", "colon_directive", _colon_directive, {"alt": interrupts})
    parser.block.ruler.at("html_block", _verbatim_html, {"alt": interrupts})
    return parser


def _opens(pattern: re.Pattern[str], state: StateBlock, line: int) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    return not state.is_code_block(line) and bool(pattern.match(state.src, start, state.eMarks[line]))


def _indenting(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Python-Markdown's containers hold what is indented by four, which CommonMark takes for code."""
    if not _opens(_INDENTING, state, line):
        return False
    if not silent:
        outer = state.blkIndent
        state.blkIndent, state.line = state.sCount[line] + 4, line + 1
        state.push("indented_open", "div", 1)
        state.md.block.tokenize(state, line + 1, end)
        state.push("indented_close", "div", -1)
        state.blkIndent = outer
    return True


def _colon_directive(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Only with a name in braces, since mkdocstrings' `::: module` is never closed, and pandoc's hold Markdown."""
    return _opens(_COLON_DIRECTIVE, state, line) and _colon_fence(state, line, end, silent)


def _verbatim_html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A comment hides a fence, but in MkDocs a `<div>` or `<details>` does not."""
    return _opens(_VERBATIM_HTML, state, line) and html_block(state, line, end, silent)
