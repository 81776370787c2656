"""Strict JSON: no NaN, and null for "cannot finish" or "not yet learned"."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.render.tables import best_actions, by_pair, numerals
from qldsl.report import FORMAT_VERSION, ComparisonReport, Report, Trace
from qldsl.words import UNPRINTABLE

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def report(report: Report) -> str:
    return _document(report.model, {name: _section(report, name) for name in report.sections})


def trace(trace: Trace) -> str:
    sections = {name: _section(trace.report, name) for name in trace.report.sections}
    return _document(
        trace.report.model, {"steps": _block("[]", [_encode(u._asdict()) for u in trace.updates]), **sections}
    )


def comparison(comparison: ComparisonReport) -> str:
    def plain(value: Any) -> Any:
        value = value._asdict() if hasattr(value, "_asdict") else value
        return {key: plain(inner) for key, inner in value.items()} if isinstance(value, dict) else value

    cells = _block("[]", [_encode(plain(cell)) for cell in comparison.cells])
    return _document(comparison.model, {"seeds": _encode(comparison.seeds), "cells": cells})


def _document(model: Model, sections: dict[str, str]) -> str:
    """An entry a line, which reads and diffs well, and is many times faster than `indent`."""
    head = {"format": FORMAT_VERSION, "title": model.title, "discount": model.discount}
    entries = {key: _encode(value) for key, value in head.items()} | sections
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in entries.items()) + "\n}\n"


def _block(brackets: str, entries: list[str]) -> str:
    return f"{brackets[0]}\n    " + ",\n    ".join(entries) + f"\n  {brackets[1]}" if entries else brackets


def _section(report: Report, name: str) -> str:
    model = report.model
    if name == "path":
        path = report.paths[0]
        keys = ["states", "actions", "reward", "reaches_goal"] + ["loop"] * bool(path.loop)
        return _encode(
            {key: getattr(path, key) for key in keys + ["success", "mean_steps"] * (path.success is not None)}
        )
    if name == "verdict" and (verdict := report.verdict):
        found = {key: getattr(verdict, key) for key in ("optimal", "loss", "wrong", "unvisited", "q_error", "updates")}
        return _encode(found | ({"causes": [cause._asdict() for cause in verdict.causes]} if verdict.causes else {}))
    if name == "values":
        rows = _numbers(report.table.values)
    elif name == "policy":
        best = map(tuple, best_actions(model, report.table, np.arange(model.n_states)))
        known: dict[tuple[str, ...], str] = {}
        rows = [known.get(actions) or known.setdefault(actions, _encode(actions)) for actions in best]
    else:
        names = model.pair_names()
        encoded = {action: _encode(action) for action in set(names)}
        entries = [encoded[action] for action in names]
        if name != "allowed":
            entries = [f"{action}: {number}" for action, number in zip(entries, _numbers(by_pair(report, name)))]
        left, right = "[]" if name == "allowed" else "{}"
        rows = [f"{left}{', '.join(entries[first:last])}{right}" for first, last in pairwise(model.first_pair.tolist())]
    return _block("{}", [f"{_encode(state)}: {row}" for state, row in zip(model.state_names, rows)])


def _numbers(values: Floats) -> list[str]:
    return numerals(values + 0.0, repr, "null")


def _encode(value: Any) -> str:
    text = _ENCODER.encode(value)
    return text if text.isprintable() else UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
