"""Keeps a picture's text large enough to read: where it would shrink too far, the picture scrolls in its own box."""

import math
import re
from xml.etree.ElementTree import Element, fromstring

SMALLEST_TEXT = 9
"""In CSS pixels."""
_SCALE = re.compile(r"scale\(([\d.]+)")


def boxed(svg: str, *later: str) -> str:
    """The box also suits the `later` pictures that will take this one's place. Sites' searches pass over it."""
    least = max(map(least_width, (svg, *later)))
    return f'<div class="qldsl-picture" style="--least-width:{least}px" data-search-exclude="true">{svg.rstrip()}</div>'


def least_width(svg: str) -> int:
    """The width at which its smallest text is just large enough."""
    root = fromstring(svg)
    # Over, and never exactly: browsers round a height down.
    return math.ceil(float(root.attrib["width"]) * (SMALLEST_TEXT + 0.01) / _smallest_text(root))


def _smallest_text(element: Element) -> float:
    size = min(map(_smallest_text, element), default=math.inf)
    if element.text:
        size = min(size, float(element.get("font-size", math.inf)))
    if size < math.inf:
        size *= math.prod(map(float, _SCALE.findall(element.get("transform", ""))))
    return size
