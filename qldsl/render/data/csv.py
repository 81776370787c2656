"""CSV. Several sections follow each other, with an empty row between."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from qldsl.render.tables import action_texts, best_actions, by_pair, matrix, numerals, verdict_fields
from qldsl.report import ComparisonReport, Estimate, MarkSheet, Plotted, Report, Rounds, Trace
from qldsl.support.words import inert

Rows = Iterable[Sequence[object]]
_MOST_MISSES = 500
"""A spreadsheet's cell holds 32,767 characters."""


def write(*tables: Rows) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for index, rows in enumerate(tables):
        out.write("\n" * bool(index))
        writer.writerows(rows)
    return out.getvalue()


def report(report: Report) -> str:
    return write(*(_section(report, name) for name in report.sections))


def rounds(report: Rounds) -> str:
    """Long tables, which begin with the round. Values and the policy share one."""
    model, by_state = report.model, [name for name in report.sections if name in ("values", "policy")]
    states: list[Sequence[object]] = [["round", "state", *(name.removesuffix("s") for name in by_state)]]
    q: list[Sequence[object]] = [["round", "state", *map(inert, model.column_names)]]
    for number, each in zip((each.number for each in report.rounds), report.each):
        columns = [
            numerals(each.table.values, _number, "") if name == "values" else _policy_cells(each) for name in by_state
        ]
        states += [(number, *row) for row in zip(map(inert, model.state_names), *columns)]
        q += [(number, *row) for row in list(_section(each, "q"))[1:]] if "q" in report.sections else []
    tables: dict[str, Rows] = {"q": q, **dict.fromkeys(by_state[:1], states)}
    return write(*(tables.get(name) or _section(report, name) for name in report.sections if name not in by_state[1:]))


def _policy_cells(report: Report) -> list[str]:
    texts = action_texts(report, np.arange(report.model.n_states), _list)
    return list(map(inert, texts)) if report.table.is_mixed else texts


def marks(sheet: MarkSheet) -> str:
    rows: list[Sequence[object]] = [("submission", "result", "holds", "right", "total", "loss", "wrong", "note")]
    for mark in sheet.marks:
        score = (mark.right, mark.total) if mark.holds else (None, None)
        rows.append((mark.name, mark.result, mark.holds, *score, mark.loss, mark.misses(_MOST_MISSES), mark.note))
    return write(map(_cells, rows))


def trace(trace: Trace) -> str:
    fields = trace.fields
    return write([fields, *map(_cells, map(attrgetter(*fields), trace.updates))])


def comparison(comparison: ComparisonReport) -> str:
    """One long table: a row for each measure of each cell, and for each point of its curves."""
    if comparison.plots:
        return write(map(_cells, _plots(comparison.plots)))
    varied = list(comparison.cells[0].varied) if comparison.cells else []
    rows: list[Sequence[object]] = [["learner", *varied, "measure", "x", *Estimate._fields]]
    for cell in comparison.cells:
        key = cell.learner, *cell.varied.values()
        rows += [(*key, measure, None, *getattr(cell, measure)) for measure in cell.measures]
        for name, curve in cell.curves.items():
            rows += [(*key, f"{name}_curve", *point, None, cell.runs) for point in zip(*curve)]
    return write(map(_cells, rows))


def _plots(plots: Sequence[Plotted]) -> Iterator[Sequence[object]]:
    """A row for each point that is drawn."""
    yield (
        "learner",
        *(plots[0].lines[0].varied if plots[0].lines else ()),
        "measure",
        "x",
        "mean",
        "low",
        "high",
        "runs",
    )
    for plot in plots:
        for learner, varied, *columns in plot.lines:
            yield from ((learner, *varied.values(), plot.measure, *point) for point in zip(*columns))


def _cells(row: Iterable[object]) -> list[object]:
    return [
        inert(cell) if isinstance(cell, str)
        else str(cell).lower() if isinstance(cell, bool)
        else _number(cell) if isinstance(cell, float)
        else cell
        for cell in row
    ]  # fmt: skip


def _list(names: Sequence[str]) -> str:
    """Names in one cell. One that would not split off cleanly is quoted, as in CSV."""
    return "; ".join('"' + n.replace('"', '""') + '"' if re.search('[;"]|^ ', n) else n for n in map(inert, names))


def _number(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def _section(report: Report, name: str) -> Iterator[Sequence[object]]:
    model = report.model
    if name == "path":
        path = report.paths[0]
        yield "step", "state", "action"
        yield from map(_cells, zip(range(len(path.states)), path.states, [*path.actions, ""]))
        return
    if name == "verdict" and (verdict := report.verdict):
        fields = verdict_fields(verdict)
        yield list(fields)
        yield [_list(value) if isinstance(value, list) else _cells([value])[0] for value in fields.values()]
        return
    if name == "values":
        columns = [["value", *numerals(report.table.values, _number, "")]]
    elif name == "policy" and not report.table.is_mixed:
        best = best_actions(model, report.table, np.arange(model.n_states))
        columns = [
            ["best", *(inert(actions[0]) if actions else "" for actions in best)],
            ["tied", *(_list(actions[1:]) for actions in best)],
        ]
    else:
        columns = matrix(model, numerals(by_pair(report, name), _number, ""), "0" if name == "allowed" else "")
        for column in columns:
            column[0] = inert(column[0])
    yield from zip(["state", *map(inert, model.state_names)], *columns)
