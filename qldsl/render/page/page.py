"""A report or a comparison as one HTML page, which needs no network."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import replace
from hashlib import sha256
from importlib.resources import files

from qldsl.render.page.html import MOST_ENTRIES, heading, paragraph, preformatted, safe, section_html
from qldsl.render.page.legible import boxed
from qldsl.render.page.playback import Playback
from qldsl.render.picture import curves
from qldsl.render.picture.svg import Picture
from qldsl.render.text import experiments as lab
from qldsl.render.text import sections as text
from qldsl.report import ComparisonReport, Report, Rounds
from qldsl.support.errors import UsageError

_FEW_CELLS, _FEW_COLUMNS, _FEW_ROWS, _MOST_SOURCE = 60, 5, 16, 100_000


def report(report: Report) -> str:
    if report.is_question:
        return _question(report)
    model = report.model
    try:
        picture, absence = Picture(_pictured(report), has_heading=False), ""
    except UsageError as error:
        picture, absence = None, _note(error)
    playback = Playback(report, picture)
    parts = [absence or _figure(playback)]
    parts += [section_html(report, name) for name in ("verdict", "path") if name in report.sections]
    if charts := playback.charts():
        parts.append(_or_note(lambda: curves.draw("Learning curves", charts)))
    for name in report.sections:
        is_in_picture = name in ("policy", "values") and model.layout.n_cells and picture and not report.whole
        if name not in ("verdict", "path") and not is_in_picture:
            is_open = report.whole or model.n_states <= _FEW_ROWS or model.n_states > MOST_ENTRIES
            parts.append(_details(heading(name), section_html(report, name), is_open))
    if report.source:
        lines = report.source[:_MOST_SOURCE].expandtabs(4).rstrip("\n").split("\n")
        cut = paragraph(f"The first {_MOST_SOURCE:,} characters.") if len(report.source) > _MOST_SOURCE else ""
        parts.append(_details("Source", preformatted(lines) + cut, len(lines) <= 60))
    return _page(model.title, [*_caption(report), *parts], _asset("page.js") if picture else "")


def comparison(comparison: ComparisonReport) -> str:
    figures = preformatted(lab.comparison(comparison).rstrip("\n").split("\n"))
    title = comparison.model.title
    heading = [_title(title)] * comparison.style.caption
    return _page(title, [*heading, _or_note(lambda: curves.comparison(comparison)), figures], "")


def rounds(report: Rounds) -> str:
    if report.is_question:
        return _question(report)
    strip = _or_note(lambda: Picture(report, has_heading=False).strip(report.rounds))
    is_open = report.whole or not strip.startswith("<div")
    tables = [_details(heading(name), section_html(report, name), is_open) for name in report.sections]
    return _page(report.model.title, [*_caption(report), strip, *tables], "")


def _question(report: Report) -> str:
    """The picture alone. Even the source would give answers away, in its `expect` lines."""
    picture = _or_note(lambda: Picture(report, has_heading=False).svg(report.table))
    return _page(report.model.title, [*_caption(report), picture], "")


def _caption(report: Report) -> list[str]:
    lines = [text.summary(report.model), *([] if report.is_question else report.method)]
    return [_title(report.model.title), *map(paragraph, lines)] if report.style.caption else []


def _title(title: str) -> str:
    return f"<h1>{safe(title)}</h1>"


def _pictured(report: Report) -> Report:
    """Unless they were asked for, R and Q stay out of a picture that they would crowd. Hovering still gives Q."""
    layout, layers = report.model.layout, len(report.path_layers)
    has_few_cells = layout.n_cells * layers <= _FEW_CELLS and layout.grid.width <= _FEW_COLUMNS
    if report.whole or (has_few_cells and layout.rooms.count * layers <= _FEW_ROWS):
        return report
    return replace(report, sections=tuple(name for name in report.sections if name not in ("r", "q")))


def _figure(playback: Playback) -> str:
    *earlier, last = playback.frames
    controls = ""
    if earlier:
        # With autocomplete, Back would restore the slider's place and tell no script.
        slider = '<input id="slider" type="range" autocomplete="off" aria-label="Training" '
        slider += f'max="{len(earlier)}" value="{len(earlier)}">'
        moment = f'<output id="moment" for="slider">{safe(last.caption)}</output>'
        controls = f'<div id="controls"><button id="play" type="button">Play</button>{slider}{moment}</div>'
        controls += "".join(map(paragraph, playback.reconciliation()))
    letter, frames = (
        "V" if playback.report.predicts else "Q",
        [{"caption": f.caption, "q": f.q} for f in playback.frames],
    )
    data = {"states": playback.states(), "frames": frames, "letter": letter}
    # With no `<` left, nothing in a name can close the script.
    script = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    hint = f"Point at a state, tap it or Tab to it, to see its {letter}. Arrow keys move on, and Escape closes it."
    hint = hint if data["states"] else "These cells are too small to point at."
    box = boxed(last.svg, *(frame.svg for frame in earlier))
    return "\n".join(
        [
            f'{controls}<div id="picture">{box}</div>{paragraph(hint)}<div id="tip" role="tooltip" hidden></div>',
            *(f"<template>{frame.svg}</template>" for frame in earlier),
            f'<script id="data" type="application/json">{script}</script>',
        ]
    )


def _or_note(draw: Callable[[], str]) -> str:
    """The rest of a page is still of use where a drawing cannot be made."""
    try:
        return boxed(draw())
    except UsageError as error:
        return _note(error)


def _note(error: UsageError) -> str:
    return f'<p class="note">Not drawn: {safe(str(error))}</p>'


def _details(summary: str, content: str, is_open: bool) -> str:
    return f"<details{' open' * is_open}><summary>{summary}</summary>{content}</details>"


def _asset(name: str) -> str:
    return (files("qldsl.render.page") / name).read_text("utf-8")


def _page(title: str, parts: Iterable[str], script: str) -> str:
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    body = "\n".join(parts)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{safe(title)}</title>
<style>{_asset("page.css")}</style>
</head>
<body>
{body}
<script>{script}</script>
</body>
</html>
"""
