"""Report → text, or an image's bytes. A format's module is imported only when it is asked for."""

from importlib import import_module
from typing import Any

from qldsl.report import ComparisonReport, MarkSheet, Report, Rounds, Trace
from qldsl.support.errors import UsageError
from qldsl.support.words import listed

_RENDERERS: dict[type, dict[str, str]] = {
    Report: {
        "text": "text.sections.report",
        "json": "data.json.report",
        "csv": "data.csv.report",
        "dot": "picture.dot.report",
        "svg": "picture.svg.report",
        "html": "page.page.report",
        "gif": "typeset.images.film",
        "tex": "typeset.latex.report",
        "md": "typeset.markdown.report",
        "h": "code.c.report",
        "py": "code.python.report",
    },
    Rounds: {
        "text": "text.rounds.report",
        "json": "data.json.rounds",
        "csv": "data.csv.rounds",
        "svg": "picture.svg.rounds",
        "html": "page.page.rounds",
        "gif": "typeset.images.film",
        "tex": "typeset.latex.report",
        "md": "typeset.markdown.report",
    },
    MarkSheet: {"text": "text.marks.marks", "csv": "data.csv.marks"},
    Trace: {"text": "text.experiments.trace", "json": "data.json.trace", "csv": "data.csv.trace"},
    ComparisonReport: {
        "text": "text.experiments.comparison",
        "json": "data.json.comparison",
        "csv": "data.csv.comparison",
        "svg": "picture.curves.comparison",
        "html": "page.page.comparison",
    },
}
_FROM_SVG = ("png", "pdf")
BINARY = (*_FROM_SVG, "gif")


def formats(kind: type) -> list[str]:
    return [*_RENDERERS[kind], *_FROM_SVG * ("svg" in _RENDERERS[kind])]


def render(found: Report | MarkSheet | Trace | ComparisonReport, format: str) -> Any:
    """Bytes in a BINARY format, and otherwise text."""
    if format not in (known := formats(type(found))):
        raise UsageError(f"there is no format `{format}` for this; use {listed(known, most=len(known), joint='or')}")
    if format in _FROM_SVG:
        return _renderer(f"typeset.images.{format}")(render(found, "svg"))
    return _renderer(_RENDERERS[type(found)][format])(found)


def _renderer(name: str) -> Any:
    module, function = name.rsplit(".", 1)
    return getattr(import_module(f"{__name__}.{module}"), function)
