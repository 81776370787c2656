"""Traces and comparisons as text."""

from collections.abc import Callable
from itertools import groupby

from qldsl.render.text.columns import aligned
from qldsl.render.text.sections import caption, header, paragraphs, section
from qldsl.report import ComparisonReport, Estimate, Trace, Update
from qldsl.support.words import counted, figure


def trace(trace: Trace) -> str:
    report = trace.report
    blocks = [caption(report)]
    for episode, group in groupby(zip(trace.updates, trace.discounts), lambda each: each[0].episode):
        rows, step = [], 0
        for update, discount in group:
            if update.error is None:
                rows.append((_step(update), _arithmetic(update, discount)))
                continue
            if update.step != step:  # a step's first update is of its own entry
                error = f"{_target(update, discount)} − {_factor(update.old)} = {figure(update.error)}"
                rows.append((_step(update), f"δ = {error}"))
            change = " × ".join(map(_factor, (update.rate, update.error, update.eligibility or 0.0)))
            rows.append(("", f"{_entry(update)} ← {figure(update.old)} + {change} = {figure(update.new)}"))
            step = update.step
        blocks.append([f"{trace.unit} {episode}", *aligned(list(map(list, zip(*rows))), left=2)])
    return paragraphs(blocks + [section(report, name) for name in report.sections])


def _step(update: Update) -> str:
    if update.planned:
        return f"  planned, with a bonus of {figure(update.bonus)}" if update.bonus else "  planned"
    step = f"  {update.state} → {update.next_state}"
    if update.span and update.span > 1:
        step += f" in {update.span:,} steps"
    return step + (f", then {update.next_action}" if update.next_action and update.table == "Q" else "")


def _arithmetic(update: Update, discount: float) -> str:
    target = _target(update, discount)
    if update.rate != 1:
        target = f"{figure(1 - update.rate)} × {_factor(update.old)} + {figure(update.rate)} × ({target})"
    return f"{_entry(update)} ← {target} = {figure(update.new)}"


def _target(update: Update, discount: float) -> str:
    power = f"^{update.span}" if update.span and update.span > 1 else ""
    return f"{figure(update.reward)} + {figure(discount, 15)}{power} × {_factor(update.ahead)}"


def _entry(update: Update) -> str:
    if update.table == "V":
        return f"V({update.state})"
    return f"{'Q' if update.table == 'Q' else f'Q_{update.table}'}({update.state}, {update.action})"


def _factor(number: float) -> str:
    return f"({figure(number)})" if number < 0 else figure(number)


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
        ("RMS error", "rms_error", lambda error: figure(error, 3)),
        ("mean RMS error", "mean_rms_error", lambda error: figure(error, 3)),
        ("updates to policy", "updates_to_policy", lambda updates: f"{updates:,.0f}"),
        ("updates to table", "updates_to_table", lambda updates: f"{updates:,.0f}"),
        ("reward an episode", "reward", lambda reward: figure(reward, 3)),
    ]
    measures = [measure for measure in measures if any(measure[1] in cell.measures for cell in cells)]
    digits = comparison.style.digits
    for title, key, write in measures:
        if digits is not None and not key.startswith("updates"):
            write = _fixed(digits, key in ("optimal", "loss"))
        columns.append([title, *(_estimate(getattr(cell, key), cell.runs, write) for cell in cells)])
    for plot in comparison.plots:
        if plot.wholes not in [[getattr(cell, key) for cell in cells] for _, key, _ in measures]:
            write = (lambda share: f"{share:.1%}") if plot.is_share else lambda number: figure(number, 3)
            write = write if digits is None else _fixed(digits, plot.is_share)
            wholes = (_estimate(whole, cell.runs, write) for whole, cell in zip(plot.wholes, cells))
            columns.append([f"plotted {plot.measure}", *wholes])
    notes = ["Updates count until the policy is first optimal, and until Q is first within 1% of the exact table."]
    notes *= not all(cell.rms_error for cell in cells)
    if any(cell.rms_error for cell in cells):
        notes += [
            "A prediction's RMS error is from its policy's exact V: at the end, and as a mean over its episodes.",
            "Its updates count until V is first within 1% of that.",
        ]
    partial = (runs for cell in cells for key in cell.measures if 0 < (runs := getattr(cell, key).runs) < cell.runs)
    if runs := next(partial, 0):
        have = f"{counted(runs, 'run')} {'has' if runs == 1 else 'have'}"
        notes.append(f'"in {runs}" means that only {have} that figure: the others never got there, or never finish.')
    heading = header(comparison.model, method, comparison.models) * comparison.style.caption
    return paragraphs([heading, aligned(columns, left=1 + len(varied)), notes])


def _fixed(digits: int, is_share: bool) -> Callable[[float], str]:
    return f"{{:z.{digits}{'%' if is_share else 'f'}}}".format


def _estimate(estimate: Estimate | None, runs: int, write: Callable[[float], str]) -> str:
    if estimate is None or estimate.mean is None:
        return "-"
    text = write(estimate.mean)
    if estimate.low is not None and estimate.high is not None and estimate.low != estimate.high:
        text += f" [{write(estimate.low)}, {write(estimate.high)}]"
    return text if estimate.runs == runs else f"{text} in {estimate.runs}"
