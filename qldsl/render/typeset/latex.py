"""LaTeX to `\\input`, which needs no package."""

from collections.abc import Iterable, Iterator

from qldsl.render.typeset.blocks import Block, Tabular, of_report
from qldsl.report import Report
from qldsl.support.words import printable

_MATHEMATICAL = {
    "↑": "uparrow", "↗": "nearrow", "→": "rightarrow", "↘": "searrow", "↓": "downarrow", "↙": "swarrow",
    "←": "leftarrow", "↖": "nwarrow", "↔": "leftrightarrow", "•": "bullet", "·": "cdot", "×": "times", "∞": "infty",
    "≠": "neq", "≤": "leq", "≥": "geq", "γ": "gamma", "δ": "delta", "λ": "lambda", "│": "vert",
}  # fmt: skip
SYMBOLS = {sign: rf"\ensuremath{{\{name}}}" for sign, name in _MATHEMATICAL.items()} | {
    "−": r"\ensuremath{-}",
    "─": "--",
}
"""Those that qldsl reads or prints, and pdflatex may lack."""
_WORDED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_ESCAPES = str.maketrans(
    SYMBOLS
    | {sign: rf"\text{name}{{}}" for sign, name in _WORDED.items()}
    | {sign: rf"\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "-[]*`'\""}  # which could join a neighbour
)
_ROWS, _CHARACTERS = 40, 75
"""What fits a page."""


def report(report: Report) -> str:
    return typeset(of_report(report))


def typeset(blocks: Iterable[Block]) -> str:
    parts = (part for block in blocks for part in (_tables(block) if isinstance(block, Tabular) else _lines(block)))
    return "".join(f"\\par\\medskip\\noindent\n{part}\n" for part in parts) + "\\par\\medskip\n"


def plain(words: str) -> str:
    return printable(words).translate(_ESCAPES)


def _lines(lines: Iterable[str]) -> list[str]:
    text = "\\newline\n".join(plain(line) for line in lines if line.strip())
    return [text] if text else []


def _tables(table: Tabular) -> Iterator[str]:
    """One too large for a page comes in pieces, each with the headings."""
    widths = [max(map(len, column)) + 2 for column in table.columns]
    groups = [[0]]
    for index in range(1, len(widths)):
        if index >= max(table.left, 2) and sum(widths[each] for each in groups[-1]) + widths[index] > _CHARACTERS:
            groups.append([0])
        groups[-1].append(index)
    for group in groups:
        top, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in zip(*(table.columns[index] for index in group)))
        shape = "l|" + "".join("l" if index < table.left else "r" for index in group[1:])
        for first in range(0, len(rows), _ROWS):
            own = rows[first : first + _ROWS]
            yield "\n".join([rf"\begin{{tabular}}{{{shape}}}", top + r" \hline", *own, r"\end{tabular}"])


def _cell(text: str) -> str:
    is_negative = text[:1] == "-" and text[1:].replace(".", "", 1).isdigit() and text.isascii()
    return f"${text}$" if is_negative else plain(text)
