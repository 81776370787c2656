"""Traces and comparisons as text."""

from collections.abc import Callable
from itertools import groupby

from qldsl.render.text.columns import aligned
from qldsl.render.text.sections import header, paragraphs, section
from qldsl.report import ComparisonReport, Estimate, Trace, Update
from qldsl.support.words import counted, figure


def trace(trace: Trace) -> str:
    report = trace.report
    blocks = [header(report.model, report.method)]
    for episode, group in groupby(trace.updates, lambda update: update.episode):
        updates = list(group)
        steps = [
            "  planned"
            if u.planned
            else f"  {u.state} → {u.next_state}"
            + (f", then {u.next_action}" if u.next_action and u.table == "Q" else "")
            for u in updates
        ]
        sums = [_arithmetic(update, report.model.discount) for update in updates]
        blocks.append([f"{trace.unit} {episode}", *aligned([steps, sums], left=2)])
    return paragraphs(blocks + [section(report, name) for name in report.sections])


def _arithmetic(update: Update, discount: float) -> str:
    def factor(number: float) -> str:
        return f"({figure(number)})" if number < 0 else figure(number)

    target = f"{figure(update.reward)} + {figure(discount, 15)} × {factor(update.ahead)}"
    if update.rate != 1:
        target = f"{figure(1 - update.rate)} × {factor(update.old)} + {figure(update.rate)} × ({target})"
    table = "Q" if update.table == "Q" else f"Q_{update.table}"
    return f"{table}({update.state}, {update.action}) ← {target} = {figure(update.new)}"


def comparison(comparison: ComparisonReport) -> str:
    cells = comparison.cells
    varied = list(cells[0].varied) if cells else []
    method = [f"{counted(comparison.seeds, 'seed')} each; means, with 95% intervals in brackets"]
    method += dict.fromkeys(cell.settings for cell in cells)
    columns = [["learner", *(cell.learner for cell in cells)]]
    columns += [
        [name, *(v if isinstance(v := cell.varied[name], str) else figure(v) for cell in cells)] for name in varied
    ]
    if any(cell.runs < comparison.seeds for cell in cells):
        columns.append(["runs", *(str(cell.runs) for cell in cells)])
    measures: list[tuple[str, str, Callable[[float], str]]] = [
        ("optimal", "optimal", lambda share: f"{share:.0%}"),
        ("loss", "loss", lambda loss: f"{figure(100 * loss, 3)}%"),
        ("updates to policy", "updates_to_policy", lambda updates: f"{updates:,.0f}"),
        ("updates to table", "updates_to_table", lambda updates: f"{updates:,.0f}"),
        ("reward an episode", "reward", lambda reward: figure(reward, 3)),
    ]
    for title, key, write in measures:
        columns.append([title, *(_estimate(getattr(cell, key), cell.runs, write) for cell in cells)])
    notes = ["Updates count until the policy is first optimal, and until Q is first within 1% of the exact table."]
    partial = (runs for cell in cells for _, key, _ in measures if 0 < (runs := getattr(cell, key).runs) < cell.runs)
    if runs := next(partial, 0):
        have = f"{counted(runs, 'run')} {'has' if runs == 1 else 'have'}"
        notes.append(f'"in {runs}" means that only {have} that figure: the others never got there, or never finish.')
    return paragraphs(
        [header(comparison.model, method, comparison.models), aligned(columns, left=1 + len(varied)), notes]
    )


def _estimate(estimate: Estimate, runs: int, write: Callable[[float], str]) -> str:
    if estimate.mean is None:
        return "-"
    text = write(estimate.mean)
    if estimate.low is not None and estimate.high is not None and estimate.low != estimate.high:
        text += f" [{write(estimate.low)}, {write(estimate.high)}]"
    return text if estimate.runs == runs else f"{text} in {estimate.runs}"
