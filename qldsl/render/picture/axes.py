"""Two axes with round ticks, a title and a key."""

import math
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

from qldsl.render.picture import palette, shapes
from qldsl.render.picture.numerals import brief
from qldsl.render.picture.shapes import Panel, add, label, shortened, text_width
from qldsl.support.words import figure

_TEXT, _TOP, _BELOW = 11, 22, 36


class Axes:
    """Draw on `board`, whose y runs up the page, between `rule` and `panel`."""

    def __init__(self, title: str, x_name: str, width: float, height: float, y_name: str = "") -> None:
        self.title, self.x_name, self.y_name, self.width, self.height = title, x_name, y_name, width, height
        self.board = Element("g")
        self.key: dict[str, str] = {}

    def rule(
        self,
        x_ticks: Sequence[tuple[float, str]],
        y_ticks: Sequence[tuple[float, str]],
        xs: tuple[float, float],
        ys: tuple[float, float],
        is_ruled: bool,
    ) -> None:
        self._xs, self._ys = xs, ys
        self._left = 8 + max((text_width(text, _TEXT) for _, text in y_ticks), default=0) + 18 * bool(self.y_name)
        for at, text in x_ticks:
            label(self.board, text, self.x(at), self.height + 10, _TEXT, text_anchor="middle", fill=palette.FAINT)
        for at, text in y_ticks:
            label(self.board, text, -5, self.y(at), _TEXT, text_anchor="end", fill=palette.FAINT)
            if is_ruled:
                add(self.board, "path", d=f"M0 {self.y(at):.2f}h{self.width}", stroke=palette.BLANK)
        add(self.board, "rect", width=self.width, height=self.height, fill="none", stroke=palette.RULE)

    def x(self, at: Any) -> Any:
        return (at - self._xs[0]) / (self._xs[1] - self._xs[0]) * self.width

    def y(self, at: Any) -> Any:
        return (self._ys[1] - at) / (self._ys[1] - self._ys[0]) * self.height

    def panel(self, marks: set[str]) -> Panel:
        group, board, height = Element("g"), self.board, _TOP + self.height + _BELOW
        label(board, shortened(self.title, 70), 0, -12, 12, font_weight="bold")
        label(board, shortened(self.x_name, 70), self.width / 2, self.height + 27, 12, text_anchor="middle")
        if self.y_name:
            upright = shapes.moved(board, 7 - self._left, self.height / 2, "rotate(-90)")
            label(upright, shortened(self.y_name), 0, 0, 12, text_anchor="middle")
        x, width = math.inf, max(self.width, 160)
        for name, fill in self.key.items():
            if x + (length := 30 + text_width(name := shortened(name, 20), _TEXT)) > width:
                x, height = 0, height + 17
            add(board, "rect", x=x, y=height - _TOP - 14, width=12, height=12, fill=fill, stroke=palette.RULE)
            label(board, name, x + 16, height - _TOP - 8, _TEXT)
            x += length
        shapes.moved(group, self._left, _TOP).append(board)
        return Panel(group, self._left + width + 6, height, frozenset(marks & shapes.MEANINGS.keys()))


def padded(low: float, high: float) -> tuple[float, float]:
    margin = 0.05 * (high - low) or 0.5
    return low - margin, high + margin


def log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """For an axis whose places are logarithms to base 10, as `low` and `high` are."""
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / 7) or 1)
    numbers = [each * 10.0**power for power in powers for each in ((1, 2, 5) if high - low < 2 else (1,))]
    return [(math.log10(n), tick_text(n)) for n in numbers if low <= math.log10(n) <= high]


def tick_text(number: float) -> str:
    """As short as 20k or 1.5M."""
    for size, letter in ((1e12, ""), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= max(size, 1e4):
            return figure(number / size, 10) + letter if letter else f"{number:.6g}"
    return figure(number, 10)


def round_ticks(low: float, high: float, is_whole: bool, most: int = 6) -> list[tuple[float, str]]:
    """A few round numbers within the range."""
    if high - low <= 1e-9 * abs(high):
        return [(low, brief(low))]
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    step = max(next(unit * each for each in (1, 2, 5, 10) if (high - low) / (unit * each) <= most), is_whole)
    return [
        (n * step, figure(n * step, 10))
        for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
