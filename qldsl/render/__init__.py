"""Report → str. A format's module is imported only when it is asked for."""

from importlib import import_module

from qldsl.diagnostics import UsageError
from qldsl.report import ComparisonReport, Report, Trace
from qldsl.words import listed

_RENDERERS: dict[type, dict[str, str]] = {
    Report: {
        "text": "text.report",
        "json": "json.report",
        "csv": "csv.report",
        "dot": "dot.report",
        "svg": "svg.report",
        "html": "page.report",
    },
    Trace: {"text": "lab.trace", "json": "json.trace", "csv": "csv.trace"},
    ComparisonReport: {
        "text": "lab.comparison",
        "json": "json.comparison",
        "csv": "csv.comparison",
        "svg": "curves.comparison",
        "html": "page.comparison",
    },
}


def formats(kind: type) -> list[str]:
    return list(_RENDERERS[kind])


def render(found: Report | Trace | ComparisonReport, format: str) -> str:
    renderers = _RENDERERS[type(found)]
    if format not in renderers:
        raise UsageError(f"there is no format `{format}` for this; use {listed(list(renderers), most=9, joint='or')}")
    module, function = renderers[format].split(".")
    return getattr(import_module(f"{__name__}.{module}"), function)(found)
