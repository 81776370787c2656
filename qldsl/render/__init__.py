"""Report → str. A format's module is imported only when it is asked for."""

from importlib import import_module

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
        "h": "code.c.report",
        "py": "code.python.report",
    },
    Rounds: {
        "text": "text.rounds.report",
        "json": "data.json.rounds",
        "csv": "data.csv.rounds",
        "svg": "picture.svg.rounds",
        "html": "page.page.rounds",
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


def formats(kind: type) -> list[str]:
    return list(_RENDERERS[kind])


def render(found: Report | MarkSheet | Trace | ComparisonReport, format: str) -> str:
    renderers = _RENDERERS[type(found)]
    if format not in renderers:
        raise UsageError(f"there is no format `{format}` for this; use {listed(list(renderers), most=9, joint='or')}")
    module, function = renderers[format].rsplit(".", 1)
    return getattr(import_module(f"{__name__}.{module}"), function)(found)
