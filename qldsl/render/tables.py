"""The sections that are tables, as columns of text for any format to set."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from qldsl.model.layout import STAY
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, members, offsets
from qldsl.render.digits import writer
from qldsl.report import Report, Table, Verdict
from qldsl.support.words import figure


def numerals(values: Floats, write: Callable[[float], str], null: str) -> list[str]:
    """Each distinct number is written once."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([null if value != value else write(value) for value in distinct.tolist()], object)[which].tolist()


def by_pair(report: Report, section: str) -> Floats:
    """The figures of `r`, `q`, `allowed`, or a mixed policy."""
    model, table = report.model, report.table
    if section in ("policy", "chances") and table.chances is not None:
        return table.chances
    return {"r": model.expected_reward, "q": table.q}.get(section, np.ones(model.n_pairs))


def verdict_fields(verdict: Verdict) -> dict[str, Any]:
    """Those that data formats hold. The last two stand only where they apply."""
    usual = ("optimal", "loss", "wrong", "unvisited", "q_error", "updates")
    predicted = ("policy", "close", "unvisited", "v_error", "rms_error", "updates")
    fields = {key: getattr(verdict, key) for key in (usual if verdict.policy is None else predicted)}
    return fields | {key: value for key in ("samples", "off") if (value := getattr(verdict, key))}


def action_texts(report: Report, states: Ints, tied: Callable[[tuple[str, ...]], str]) -> list[str]:
    """What each state does, in words; empty where it has no policy. `tied` writes its best actions."""
    model, table = report.model, report.table
    if table.chances is not None and table.is_mixed:
        taken = ([pair for pair in model.pairs(state) if table.best[pair]] for state in states.tolist())
        shares = [f" {figure(100 * chance, 3)}%" * (chance < 1) for chance in table.chances.tolist()]
        return [", ".join(model.pair_name(pair) + shares[pair] for pair in pairs) for pairs in taken]
    return list(map(tied, best_actions(model, table, states)))


def policy_heading(table: Table) -> str:
    return "best" if table.chances is None else "takes"


def matrix(model: Model, cells: list[str], missing: str) -> list[list[str]]:
    """A column for each action, headed by its name."""
    table = model.dense(np.array(cells, object), missing)
    return [[name, *column] for name, column in zip(model.column_names, table.T.tolist())]


def printed_matrix(report: Report, section: str) -> list[list[str]]:
    """`r`, `q` or `allowed` for people. As in the tutorials, -1 is "no door" wherever it cannot be a reward."""
    model = report.model
    is_shown = ~(model.doors_only & (model.pair_action == STAY) & ~model.live)  # an end's `stay` is no door
    is_tutorial = model.doors_only and not (model.expected_reward[is_shown] < 0).any()
    missing = "0" if section == "allowed" else {"r": "-1", "q": "0"}[section] if is_tutorial else "·"
    numbers = by_pair(report, section)
    write = writer(numbers, 6, report.style.digits if section == "q" else None)
    cells = np.where(is_shown, np.array(numerals(numbers, write, "null"), object), missing)
    return [[section.capitalize(), *model.state_names], *matrix(model, cells.tolist(), missing)]


def best_actions(model: Model, table: Table, states: Ints) -> list[tuple[str, ...]]:
    """Each state's best actions, the chosen one first. States that agree share one tuple."""
    rows, pairs = members(model.first_pair, states)
    pairs, rows = pairs[table.best[pairs]], rows[table.best[pairs]]
    order = np.argsort(2 * rows + (pairs != table.chosen[states][rows]), kind="stable")
    packed = model.pair_action[pairs[order]].astype(np.int32).tobytes()
    bounds = offsets(4 * np.bincount(rows, minlength=len(states))).tolist()
    keys = [packed[first:last] for first, last in pairwise(bounds)]
    named = {key: tuple(map(model.action_name, memoryview(key).cast("i"))) for key in set(keys)}
    return [named[key] for key in keys]
