"""A report with other numbers than were found: scaled, rounded, or rid of rounding noise."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.report import Report, Rounds, Snapshot, Table
from qldsl.support.errors import UsageError
from qldsl.support.words import figure

_NOISE = 1e-13
"""As a share of the terms that cancelled."""
_STEPS_BACK = 30


def normalised(report: Report) -> Report:
    """With the largest Q at 100."""
    largest = float(np.fmax.reduce(report.table.values if report.predicts else report.table.q, initial=0.0))
    if largest < 1e-300:
        raise UsageError("`normalise` scales the largest Q to 100, and none here is above 0")
    report = _with_numbers(report, lambda numbers: numbers / largest * 100)
    said = f"; Q and V are scaled by 100 / {figure(largest)}"
    return replace(report, method=[report.method[0] + said, *report.method[1:]])


def rounded(report: Report, places: int) -> Report:
    return _with_numbers(report, lambda numbers: numbers.round(places) + 0.0)


def without_noise(report: Report) -> Report:
    """What is left where rewards of both signs cancel is 0. A number that is small in its own right stays."""
    reward = report.model.reward
    if not reward.min(initial=0) < 0 < reward.max(initial=0):
        return report
    return with_tables(report, lambda table: _without_noise(report.model, table))


def _without_noise(model: Model, table: Table) -> Table:
    q, values = np.abs(table.q), np.abs(table.values)
    suspect = _NOISE * (np.abs(model.reward).max() + np.fmax.reduce(values, initial=0.0))
    if not any(((each > 0) & (each < suspect)).any() for each in (q, values)):
        return table
    sizes = np.nan_to_num(values)
    for _ in range(_STEPS_BACK):
        terms = model.chance * (np.abs(model.reward) + model.discount * sizes[model.next_state])
        own = model.over_outcomes(np.add, terms)
        taken = model.over_pairs(np.maximum, own * (table.best if table.chances is None else table.chances))
        sizes = np.where(model.ends, 0.0, np.maximum(sizes, taken))
    return table._replace(
        q=np.where(q < _NOISE * own, 0.0, table.q), values=np.where(values < _NOISE * sizes, 0.0, table.values)
    )


def _with_numbers(report: Report, change: Callable[[Floats], Floats]) -> Report:
    return with_tables(report, lambda table: table._replace(q=change(table.q), values=change(table.values)))


def with_tables(report: Report, change: Callable[[Table], Table]) -> Report:
    def snapshots(pauses: int) -> Iterator[Snapshot]:
        for each in replay.snapshots(pauses) if replay else ():
            yield each._replace(table=change(each.table))

    replay, exact = report.replay, report.exact and change(report.exact)
    report = replace(report, table=change(report.table), exact=exact)
    report.replay = replay and replay._replace(snapshots=snapshots)
    if isinstance(report, Rounds):
        report.rounds = [each._replace(table=change(each.table)) for each in report.rounds]
    return report
