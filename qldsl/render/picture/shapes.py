"""SVG elements. They carry no ids, classes or style sheets, so pictures can share a page."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from qldsl.render.picture import palette
from qldsl.support.words import printable, width

Point = tuple[float, float]

FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
MEANINGS = {
    "start": "start",
    "goal": "goal",
    "trap": "trap",
    "goal if": "goal, on a condition",
    "trap if": "trap, on a condition",
    "entering": "reward for entering",
    "leaving": "reward for leaving",
    "r": "reward for the step",
    "letter": "letter on the map",
    "blank": "no state",
    "obstacle": "obstacle",
    "wall": "wall",
    "block": "closed one way",
    "portal": "portal",
    "lock": "lock",
    "item": "item",
    "wind": "wind, and its mean strength",
    "best": "best action",
    "tied": "tied",
    "taken": "action taken",
    "mixed": "taken by chance",
    "stay": "stay",
    "named": "an action that is no move",
    "+N": "how many more are tied, or mixed",
    "wedge": "Q of the move towards that side",
    "disc": "Q of staying",
    "underline": "best Q in the cell",
    "hollow": "tied, or taken by chance",
    "*": "tied, or mixed, with others",
    "jump": "jump",
    "paid jump": "reward for the jump",
    "chance": "chance",
    "path": "path",
    "?": "not learned",
    "×": "cannot finish",
}
"""Each kind of mark, and its words in the key."""

FILLS = {"start": palette.START, "goal": palette.GOAL, "trap": palette.TRAP}


class Panel(NamedTuple):
    """A part of a picture, with its top left corner at (0, 0)."""

    group: Element
    width: float
    height: float
    marks: frozenset[str] = frozenset()
    """Which of MEANINGS it uses."""


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.10g}"


def add(parent: Element, tag: str, **attributes: str | float) -> Element:
    """A child element; `stroke_width` stands for `stroke-width`."""
    written = {name.replace("_", "-"): v if isinstance(v, str) else number(v) for name, v in attributes.items()}
    return SubElement(parent, tag, written)


def card(width: float, height: float, title: str, description: str) -> Element:
    """An empty picture, with its text alternative."""
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}", "viewBox": f"0 0 {width:.0f} {height:.0f}"}
    root = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img", style="max-width:100%;height:auto")
    add(root, "title").text = printable(title)
    add(root, "desc").text = printable(description)
    add(root, "rect", x=0.5, y=0.5, width=width - 1, height=height - 1, rx=8, fill=palette.PAPER, stroke=palette.RULE)
    return root


def moved(parent: Element, x: float, y: float, then: str = "", **attributes: str | float) -> Element:
    return add(parent, "g", transform=f"translate({number(x)} {number(y)}){then}", **attributes)


def label(parent: Element, text: str, x: float, y: float, size: float, **attributes: str | float) -> None:
    """Text whose middle is at height `y`. This is the one way that users' words enter a picture."""
    add(parent, "text", x=x, y=y + 0.35 * size, font_size=size, **attributes).text = printable(text)


def text_width(text: str, size: float) -> float:
    """An estimate, since the reader's fonts are not known. It errs on the wide side."""
    text = printable(text)
    return size * (0.56 * width(text) + 0.2 * sum(c.isupper() or c in "mw%→" for c in text))


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def points(corners: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in corners)


def arrowhead(parent: Element, base: Point, tip: Point, half_width: float, colour: str) -> None:
    dx, dy = tip[0] - base[0], tip[1] - base[1]
    spread = half_width / (math.hypot(dx, dy) or 1)
    sides = [(base[0] - side * dy, base[1] + side * dx) for side in (spread, -spread)]
    add(parent, "polygon", points=points([tip, *sides]), fill=colour)


def arrow(parent: Element, tail: Point, tip: Point, thickness: float, colour: str = palette.INK) -> None:
    """A straight arrow, as one polygon."""
    length = math.dist(tail, tip)
    x, y = (tip[0] - tail[0]) / length, (tip[1] - tail[1]) / length
    neck, shaft, barb = length - 3.5 - 1.8 * thickness, thickness / 2, 1.8 + 1.2 * thickness
    side = [(0, shaft), (neck, shaft), (neck, barb)]
    around = [*side, (length, 0), *((along, -across) for along, across in reversed(side))]
    add(
        parent,
        "polygon",
        points=points((tail[0] + a * x - b * y, tail[1] + a * y + b * x) for a, b in around),
        fill=colour,
    )


def outline(parent: Element, role: str | None, x: float, y: float, rx: float, ry: float, fill: str) -> None:
    """A state's shape, the same as in DOT: a house to start, a double ring for a goal, an octagon for a trap."""
    style: dict[str, str | float] = {"fill": fill, "stroke": palette.INK, "stroke_width": 1.2}
    if role == "start":
        corners = [(-rx, ry * 0.85), (-rx, -ry * 0.3), (0, -ry), (rx, -ry * 0.3), (rx, ry * 0.85)]
    elif role == "trap":
        cut = 0.586 * ry
        half = [(cut - rx, -ry), (rx - cut, -ry), (rx, cut - ry), (rx, ry - cut)]
        corners = half + [(-a, -b) for a, b in half]
    else:
        for inset in (0, min(3.5, ry * 0.4)) if role == "goal" else (0,):
            a, b = rx - inset, ry - inset
            add(parent, "rect", x=x - a, y=y - b, width=2 * a, height=2 * b, rx=b, **style)
        return
    add(parent, "polygon", points=points((x + a, y + b) for a, b in corners), **style)


_TAGS = {
    "entering": (palette.PAPER, palette.INK),
    "leaving": (palette.INK, palette.PAPER),
    "paid jump": (palette.PAPER, palette.PORTAL_INK),
}
"""The colours of their text and their box."""
_PATH_STYLE: dict[str, str | float] = {"stroke": palette.TRAIL, "stroke_linecap": "round", "stroke_linejoin": "round"}
_ICONS: dict[str, tuple[str, dict[str, str | float]]] = {
    "obstacle": ("M-8-8h16v16h-16z", {"fill": palette.OBSTACLE}),
    "wall": ("M0-8v16", {"stroke": palette.INK, "stroke_width": 4}),
    "block": ("M0-8v16", {"stroke": palette.PORTAL_INK, "stroke_width": 4, "stroke_dasharray": "4 2"}),
    "portal": (
        "M0 0a1.8 1.8 0 0 1 3.6 0a3.6 3.6 0 0 1-7.2 0a5.4 5.4 0 0 1 10.8 0a7.2 7.2 0 0 1-14.4 0",
        {"stroke": palette.PORTAL_INK, "stroke_width": 1.4, "stroke_linecap": "round"},
    ),
    "lock": ("M-6-1h12v8h-12zM-4-1v-3a4 4 0 0 1 8 0v3h-2v-3a2 2 0 0 0-4 0v3z", {"fill": palette.OBSTACLE}),
    "item": ("M0-8l7 8l-7 8l-7-8z", {"fill": palette.ITEM, "stroke": palette.INK}),
    "wind": ("M-6-5l5 5l-5 5M1-5l5 5l-5 5", {"stroke": palette.WIND, "stroke_width": 1.8}),
    "hollow": ("M-4 0a4 4 0 0 1 8 0a4 4 0 0 1-8 0", {"stroke": palette.FAINT}),
    "blank": ("M-8-8h16v16h-16z", {"fill": palette.BLANK, "stroke": palette.RULE}),
    "stay": ("M-4 0a4 4 0 0 1 8 0a4 4 0 0 1-8 0", {"fill": palette.INK}),
    "named": ("M-4-4h8v8h-8z", {"fill": palette.INK}),
    "wedge": ("M-8-8h16v16h-16zl16 16m0-16l-16 16", {"stroke": palette.FAINT}),
    "disc": ("M-6 0a6 6 0 0 1 12 0a6 6 0 0 1-12 0", {"stroke": palette.FAINT}),
    "jump": ("M-9 0h18", {"stroke": palette.PORTAL_INK, "stroke_width": 2, "stroke_dasharray": "4 3"}),
    "chance": ("M-9 0h18", {"stroke": palette.FAINT, "stroke_width": 1.5, "stroke_dasharray": "4 3"}),
    "path": ("M-7 0h14", {**_PATH_STYLE, "stroke_width": 7}),
}


def mark(parent: Element, kind: str, x: float, y: float, radius: float = 8, turn: float = 0) -> None:
    """One of MEANINGS as an icon, turned clockwise by so many degrees."""
    if kind in FILLS:
        outline(parent, kind, x, y, radius, radius, FILLS[kind])
    elif kind in ("goal if", "trap if"):
        outline(add(parent, "g", stroke_dasharray="2 1.5"), kind[:4], x, y, radius, radius, FILLS[kind[:4]])
    elif kind in _TAGS:
        tag(parent, kind, "r", x, y, 10)
    elif kind == "letter":
        label(parent, "A", x, y, 11, text_anchor="middle", font_weight="bold")
    elif kind == "underline":
        label(parent, "Q", x, y, 11, text_anchor="middle", font_weight="bold", text_decoration="underline")
    elif kind in _ICONS:
        shape, style = _ICONS[kind]
        group = moved(parent, x, y, f"rotate({number(turn)})scale({number(radius / 8)})")
        add(group, "path", d=shape, **{"fill": "none", **style})
    elif kind in ("best", "tied", "taken", "mixed"):
        arrow(parent, (x - 9, y), (x + 9, y), 2.8 if kind in ("best", "taken") else 1.2)
    else:
        label(parent, kind, x, y, 1.7 * radius, text_anchor="middle")


def tag(parent: Element, kind: str, text: str, x: float, y: float, size: float) -> None:
    """A reward, in a box so that it does not pass for a value."""
    ink, paper = _TAGS[kind]
    across, down = max(text_width(text, size) + 5, 1.6 * size), size + 2
    box = {"x": x - across / 2, "y": y - down / 2, "width": across, "height": down}
    add(parent, "rect", rx=3, fill=paper, stroke=palette.INK, stroke_width=0.8, **box)
    label(parent, text, x, y, size, fill=ink, text_anchor="middle", font_weight="bold")


def trail(parent: Element, shape: str, thickness: float, colour: str = palette.TRAIL) -> None:
    """The path, as a broad stroke."""
    add(parent, "path", d=shape, fill="none", stroke_width=thickness, **_PATH_STYLE | {"stroke": colour})
