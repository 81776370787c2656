"""The key, which explains each mark and colour that a picture uses."""

from xml.etree.ElementTree import Element

import numpy as np

from qldsl.render.picture import palette, shapes
from qldsl.render.picture.numerals import cell_writer
from qldsl.render.picture.palette import Scale
from qldsl.render.picture.shapes import Panel, add, label, text_width

_STEPS, _STEP = 13, 8


def entries(marks: frozenset[str]) -> list[Panel]:
    found = []
    for kind, meaning in shapes.MEANINGS.items():
        if kind in marks:
            group = Element("g")
            shapes.mark(group, kind, 9, 9, 7.5)
            label(group, meaning, 23, 9, 11.5)
            found.append(Panel(group, 23 + text_width(meaning, 11), 18))
    return found


def ramp(name: str, scale: Scale, digits: int | None) -> Panel:
    written = cell_writer(np.array(scale), digits)
    group, left, right = Element("g"), f"{name}: {written(scale.low)}", written(scale.high)
    x, length = text_width(left, 11.5) + 4, _STEP * _STEPS
    label(group, left, x - 4, 9, 11.5, text_anchor="end")
    for index, shade in enumerate(scale.colours(np.linspace(scale.low, scale.high, _STEPS))):
        add(group, "rect", x=x + _STEP * index, y=3, width=length - _STEP * index, height=12, fill=shade)
    add(group, "rect", x=x, y=3, width=length, height=12, fill="none", stroke=palette.RULE)
    if scale.low < 0 < scale.high:
        zero = float(np.clip(length * scale.low / (scale.low - scale.high), 4, length - 4))
        label(group, "0", x + zero, 9, 10, text_anchor="middle")
    label(group, right, x + length + 4, 9, 11.5)
    return Panel(group, x + length + 4 + text_width(right, 11.5), 18)
