"""Sets panels and words on lines."""

import textwrap
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from qldsl.render.picture import palette, shapes
from qldsl.render.picture.shapes import Panel, label, text_width
from qldsl.support.words import printable


def flow(panels: Sequence[Panel], width: float, gap: float, line_gap: float | None = None) -> Panel:
    """Panels side by side, on as many lines as it takes."""
    group = Element("g")
    x = y = right = bottom = 0.0
    for panel in panels:
        if x and x + panel.width > width:
            x, y = 0, bottom + (gap if line_gap is None else line_gap)
        shapes.moved(group, x, y).append(panel.group)
        right, bottom = max(right, x + panel.width), max(bottom, y + panel.height)
        x += panel.width + gap
    return Panel(group, right, bottom, frozenset().union(*(panel.marks for panel in panels)))


def paragraph(words: str, size: float, width: float, **style: str) -> Panel:
    group = Element("g", {} if style else {"fill": palette.FAINT})
    words = printable(words)
    lines = textwrap.wrap(words, max(int(len(words) * width / (text_width(words, size) or 1)), 1))
    for index, line in enumerate(lines):
        label(group, line, 0, (index + 0.5) * 1.3 * size, size, **style)
    return Panel(group, width, len(lines) * 1.3 * size)
