"""The result blocks that `qldsl render` keeps under a Markdown document's fences.

A block is found by its structure, a marker, perhaps a picture, text fences and a marker, and each of its fences is
longer than any run of backticks inside. So no name in a result can end a block or begin one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.token import Token

from qldsl.embed import markdown
from qldsl.embed.fence import Fence, HostPage
from qldsl.embed.ready import Ready
from qldsl.source.diagnostics import Diagnostic, Source
from qldsl.support.words import printable

BEGIN, END = "<!-- qldsl render: begin -->", "<!-- qldsl render: end -->"
_ALT = "A picture of the world above"
_PICTURE = re.compile(rf"!\[{_ALT}\]\(([\w%./~-]+\.svg)\)")


class Slot(NamedTuple):
    """A fence, and the lines after it that its block takes up: from 0, the end excluded."""

    fence: Fence
    start: int
    end: int
    texts: list[str]
    """What the block says now."""
    picture: str = ""
    """The link to its picture."""

    @property
    def margin(self) -> str:
        return markdown.margin(self.fence.document.line(self.fence.line + len(self.fence.body) + 1))


def slots(document: HostPage) -> tuple[list[Slot], list[Diagnostic]]:
    """And an error for each marker out of place, since the text around it may be the author's."""
    tokens = markdown.blocks(document, document.source.text)
    found, strays, index = [], [], 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if fence := markdown.as_fence(document, token):
            block = _block(tokens, index)
            end = markdown.lines_of(block[-1] if block else token)[1]
            texts = [part.content for part in block if part.type == "fence"]
            found.append(Slot(fence, markdown.lines_of(token)[1], end, texts, "".join(map(_link, block))))
            index += len(block)
        elif _is_marker(token, BEGIN) or _is_marker(token, END):
            stray = Fence(document, markdown.lines_of(token)[0] + 1, "", [])
            message = "this marker is not part of a whole result block right under a `world` fence"
            strays.append(stray.error(message, "delete the block with its markers, and run `qldsl render`"))
    return found, strays


def without_blocks(document: HostPage) -> HostPage:
    """For a build that draws its own results. Every other line keeps its number."""
    lines = list(document.lines)
    for slot in slots(document)[0]:
        lines[slot.start : slot.end] = [slot.margin.rstrip()] * (slot.end - slot.start)
    return HostPage(Source("\n".join(lines), document.source.name), document.folder)


def _is_marker(token: Token, marker: str) -> bool:
    return token.type == "html_block" and token.content.strip() == marker


def _link(token: Token) -> str:
    found = _PICTURE.fullmatch(token.content) if token.type == "inline" else None
    return found[1] if found else ""


def _block(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    if start < len(tokens) and _is_marker(tokens[start], BEGIN):
        has_picture = start + 2 < len(tokens) and _link(tokens[start + 2])  # within a paragraph
        for index in range(start + (4 if has_picture else 1), len(tokens)):
            if _is_marker(tokens[index], END):
                return tokens[start : index + 1]
            if (tokens[index].type, tokens[index].info.strip()) != ("fence", "text"):
                break
    return []


def texts(ready: Ready) -> list[str]:
    """What a fence's block should say. The page shows a fence's own source already, but not an included one."""
    parts = [ready.source if ready.options.get("file") else None, ready.text]
    return [
        "".join(printable(line.expandtabs(4)).rstrip() + "\n" for line in part.rstrip("\n").split("\n"))
        for part in parts
        if part
    ]


def rewritten(data: bytes, changes: Sequence[Slot]) -> bytes:
    """The document with these blocks. Every other byte stays, and new lines end as their fence does."""
    lines = data.splitlines(keepends=True)
    pieces, done = [], 0
    for slot in changes:
        opening = lines[slot.fence.line - 1]
        ending = opening[len(opening.rstrip(b"\r\n")) :]
        last = lines[slot.end - 1]
        block = [lines[slot.start - 1].rstrip(b"\r\n")]
        block += [(slot.margin + line).rstrip().encode() for line in _lines(slot)]
        pieces += [*lines[done : slot.start - 1], ending.join(block), last[len(last.rstrip(b"\r\n")) :]]
        done = slot.end
    return b"".join(pieces + lines[done:])


def _lines(slot: Slot) -> Iterator[str]:
    if slot.texts:
        yield BEGIN
        yield from [f"![{_ALT}]({slot.picture})"] * bool(slot.picture)
        for text in slot.texts:
            ticks = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            yield from (f"{ticks}text", *text.split("\n")[:-1], ticks)
        yield END
