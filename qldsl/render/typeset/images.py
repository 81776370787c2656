"""Pictures as PNG, PDF and GIF, converted from their SVG."""

import io
import math
import re
from collections.abc import Iterator
from typing import Any

from qldsl.render.picture.svg import Picture
from qldsl.report import Report, Rounds
from qldsl.support.errors import UsageError
from qldsl.support.extras import require

_SHARPNESS, _MOST_PIXELS = 2.0, 30e6
_FEWEST_PAUSES, _MOST_PAUSES, _FILM_PIXELS = 8, 30, 40e6
_LETTER_PIXELS, _SHAPE_PIXELS = 2_500, 800
"""The converter takes as long over a letter, or a shape, as over so many pixels."""
_FRAME_MS, _LAST_MS, _CAPTION = 300, 2500, 26


def converter() -> Any:
    return require("vl_convert", "images", "a picture as PNG, PDF or GIF")


def png(svg: str, sharpness: float = _SHARPNESS) -> bytes:
    width, height = _size(svg)
    scale = min(sharpness, (_MOST_PIXELS / (width * height)) ** 0.5)
    return converter().svg_to_png(svg, ppi=72 * scale)


def pdf(svg: str) -> bytes:
    return converter().svg_to_pdf(svg)


def film(report: Report) -> bytes:
    """A GIF of the training, or of a solver's rounds."""
    images = require("PIL.Image", "images", "a GIF")
    drawn = [images.open(io.BytesIO(png(_captioned(*frame), 1))) for frame in _frames(report)]
    size = max(each.width for each in drawn), max(each.height for each in drawn)
    frames = []
    while drawn:
        page, picture = images.new("RGB", size, "white"), drawn.pop(0)
        page.paste(picture, mask=picture)
        frames.append(page.quantize(method=images.Quantize.FASTOCTREE))
    out, times = io.BytesIO(), [_FRAME_MS] * (len(frames) - 1) + [_LAST_MS]
    frames[0].save(out, "GIF", save_all=True, append_images=frames[1:], duration=times, loop=0)
    return out.getvalue()


def _frames(report: Report) -> Iterator[tuple[str, str]]:
    picture = Picture(report)
    if isinstance(report, Rounds):
        picture.scene.tables = [each.table for each in report.rounds]
        yield from ((picture.svg(each.table, is_final=False), f"Round {each.name}") for each in report.rounds)
        return
    if not report.replay or report.is_question:
        raise UsageError("a GIF shows training or a solver's rounds: use `run`, or `solve --method`; or write a PNG")
    last = picture.svg(report.table)
    snapshots = report.replay.snapshots(int(min(max(_FILM_PIXELS / _work(last), _FEWEST_PAUSES), _MOST_PAUSES)))
    held = next(snapshots)
    for following in snapshots:  # the last is the report's own table, which has a path and a verdict too
        yield picture.svg(held.table, is_final=False), held.moment + "; the world has yet to change" * held.is_earlier
        held = following
    yield last, held.moment


def _work(svg: str) -> float:
    letters = sum(map(len, re.findall(">([^<]+)</text>", svg)))
    return math.prod(_size(svg)) + _LETTER_PIXELS * letters + _SHAPE_PIXELS * svg.count("/>")


def _captioned(svg: str, words: str) -> str:
    """The words are never a user's."""
    width, height = _size(svg)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height + _CAPTION:.0f}">'
        f'<text x="16" y="18" font-family="Liberation Sans" font-size="14">{words}</text>'
        f'<g transform="translate(0 {_CAPTION})">{svg}</g></svg>'
    )


def _size(svg: str) -> tuple[float, float]:
    width, height = re.findall(r' (?:width|height)="([\d.]+)"', svg[:300])[:2]
    return float(width), float(height)
