"""Aligned text. Written by hand because a million rows would take a table library a minute."""

import re
from collections.abc import Sequence
from itertools import starmap

from qldsl.support.words import printable, width

_is_narrow = re.compile("[ -~·×•←-↙─│]*").fullmatch
"""Whether each character is printable and one column wide, as those of a map are."""


def aligned(columns: Sequence[Sequence[str]], left: int = 1, gap: str = "  ") -> list[str]:
    """Lines of a table whose first `left` columns are set left, and the rest right."""
    padded, fields = [], []
    for index, column in enumerate(columns):
        joined = "".join(column)
        if _is_narrow(joined):
            padded.append(column)
            fields.append(f"{{:{'<' if index < left else '>'}{max(map(len, column))}}}")
            continue
        texts = {cell: printable(cell) for cell in set(column)}
        widths = {cell: width(text) for cell, text in texts.items()}
        widest = max(widths.values())
        for cell, text in texts.items():
            space = " " * (widest - widths[cell])
            texts[cell] = text + space if index < left else space + text
        padded.append([texts[cell] for cell in column])
        fields.append("{}")
    return [line.rstrip() for line in starmap(gap.join(fields).format, zip(*padded))]
