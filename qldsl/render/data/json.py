"""Strict JSON: no NaN, and null for "cannot finish" or "not yet learned"."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, marked
from qldsl.render.tables import best_actions, by_pair, numerals, verdict_fields
from qldsl.report import CHANGING, FORMAT_VERSION, ComparisonReport, Report, Rounds, Summary, Trace
from qldsl.support.words import UNPRINTABLE

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
_END = "\n  }"
_STATES_AT_ONCE = 4096
"""Their pieces stay in the cache."""


def report(report: Report) -> str:
    return _document(report.model, _sections(report))


def rounds(report: Rounds) -> str:
    """The last round's result, with a list of them all."""
    changing, entries = tuple(name for name in report.sections if name in CHANGING), []
    for each in report.rounds:
        head = {"round": _encode(None if each.number == np.inf else each.number), "note": _encode(each.note)}
        entries.append(_object(head | _sections(replace(report, table=each.table, sections=changing))))
    nested = _list([entry.replace("\n", "\n    ") for entry in entries])
    return _document(report.model, _sections(report) | {"rounds": nested})


def trace(trace: Trace) -> str:
    fields = trace.fields
    steps = [_encode({field: getattr(update, field) for field in fields}) for update in trace.updates]
    return _document(trace.report.model, {"steps": _list(steps), **_sections(trace.report)})


def comparison(comparison: ComparisonReport) -> str:
    def plain(value: Any) -> Any:
        value = value._asdict() if hasattr(value, "_asdict") else value
        return {key: plain(inner) for key, inner in value.items()} if isinstance(value, dict) else value

    def fields(cell: Summary) -> dict[str, Any]:
        return {key: getattr(cell, key) for key in ("learner", "settings", "varied", "runs", *cell.measures, "curves")}

    cells = _list([_encode(plain(fields(cell))) for cell in comparison.cells])
    plots = [
        _encode({"measure": plot.measure, "x_name": plot.x_name, "lines": list(map(plain, plot.lines))})
        for plot in comparison.plots
    ]
    sections = {"seeds": _encode(comparison.seeds), "cells": cells}
    return _document(comparison.model, sections | ({"plots": _list(plots)} if plots else {}))


def _document(model: Model, sections: dict[str, str]) -> str:
    """An entry a line, which reads and diffs well, and is many times faster than `indent`."""
    head = {"format": FORMAT_VERSION, "title": model.title, "discount": model.discount}
    return _object({key: _encode(value) for key, value in head.items()} | sections, "\n")


def _object(entries: dict[str, str], after: str = "") -> str:
    """An entry may be hundreds of megabytes, so each is copied only once."""
    pieces = [piece for key, value in entries.items() for piece in (",", f'\n  "{key}": ', value)]
    return "".join(["{", *pieces[1:], "\n}", after])


def _list(entries: list[str]) -> str:
    return "[\n    " + ",\n    ".join(entries) + "\n  ]" if entries else "[]"


def _sections(report: Report) -> dict[str, str]:
    keys = _keys(report.model) if set(report.sections) - {"path", "verdict"} else []
    names = [*report.sections, *["chances"] * ("policy" in report.sections and report.table.is_mixed)]
    return {name: _section(report, name, keys) for name in names}


def _section(report: Report, name: str, keys: list[str]) -> str:
    model = report.model
    if name == "path":
        path = report.paths[0]
        fields = ["states", "actions", "reward", "reaches_goal"] + ["loop"] * bool(path.loop)
        return _encode(
            {key: getattr(path, key) for key in fields + ["success", "mean_steps"] * (path.success is not None)}
        )
    if name == "verdict" and (verdict := report.verdict):
        found = verdict_fields(verdict)
        return _encode(found | ({"causes": [cause._asdict() for cause in verdict.causes]} if verdict.causes else {}))
    if name == "values":
        return _joined(keys, _numbers(report.table.values))
    if name == "policy":
        best = best_actions(model, report.table, np.arange(model.n_states))
        encoded = {actions: _encode(actions) for actions in set(best)}
        return _joined(keys, [encoded[actions] for actions in best])
    return _by_pair(model, keys, None if name == "allowed" else by_pair(report, name))


def _by_pair(model: Model, keys: list[str], figures: Floats | None) -> str:
    """For each state, an object of its actions' figures, or with no figures a list of its actions."""
    left, right = "[]" if figures is None else "{}"
    actions = np.flatnonzero(counts := np.bincount(model.pair_action))
    names = [_encode(model.action_name(action)) + ": " * (figures is not None) for action in actions.tolist()]
    labels = np.array([[f", {name}" for name in names], [left + name for name in names]], object)
    label_of = np.cumsum(counts > 0) - 1
    pieces = []
    for begin in range(0, model.n_states, _STATES_AT_ONCE):
        firsts = model.first_pair[begin : begin + _STATES_AT_ONCE + 1]
        pairs, firsts = slice(firsts[0], firsts[-1]), firsts - firsts[0]
        opens = marked(firsts[-1], firsts[:-1])
        cells = np.full((firsts[-1], 4), "", object)
        cells[firsts[:-1], 0] = keys[begin : begin + _STATES_AT_ONCE]
        cells[:, 1] = labels[opens.astype(np.intp), label_of[model.pair_action[pairs]]]
        cells[:, 2] = "" if figures is None else _numbers(figures[pairs])
        cells[firsts[1:] - 1, 3] = right
        pieces.append("".join(cells.ravel().tolist()))
    return "".join([*pieces, _END])


def _keys(model: Model) -> list[str]:
    """What comes before each state's entry."""
    names = model.state_names
    if _encode(every := "".join(names)) != f'"{every}"':
        names = [_encode(name)[1:-1] for name in names]
    keys = [f',\n    "{name}": ' for name in names]
    keys[0] = "{" + keys[0][1:]
    return keys


def _joined(keys: list[str], entries: list[str]) -> str:
    """One join is several times faster than a format for each entry."""
    parts = [_END] * (2 * len(keys) + 1)
    parts[:-1:2], parts[1::2] = keys, entries
    return "".join(parts)


def _numbers(values: Floats) -> list[str]:
    return numerals(values + 0.0, repr, "null")


def _encode(value: Any) -> str:
    text = _ENCODER.encode(value)
    return text if text.isprintable() else UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
