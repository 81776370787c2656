"""Markdown, with GitHub's tables."""

import re

from qldsl.render.typeset.blocks import Block, Tabular, of_report
from qldsl.report import Report
from qldsl.support.words import printable

_MARKUP = re.compile(r"[\\`*_\[\]#!{}]|[<>&|~$@^]|:(?=\S)|(?<=www)\.")
_OPENS_A_BLOCK = re.compile(r"^(\s*\d*)([-+=.):])")


def report(report: Report) -> str:
    return "\n\n".join(filter(None, map(_block, of_report(report)))) + "\n"


def plain(words: str) -> str:
    """Entities, since dialects differ in what a backslash may escape."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", printable(words))


def _block(block: Block) -> str:
    if not isinstance(block, Tabular):
        lines = (_OPENS_A_BLOCK.sub(lambda found: f"{found[1]}&#{ord(found[2])};", plain(line)) for line in block)
        return "  \n".join(line.strip() for line in lines)
    top, *rows = (f"| {' | '.join(map(plain, row))} |" for row in zip(*block.columns))
    rule = "|" + "".join("---|" if index < block.left else "--:|" for index in range(len(block.columns)))
    return "\n".join([top, rule, *rows])
