"""The sections that are tables, as columns of text for any format to set."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, offsets, runs
from qldsl.report import Report, Table


def numerals(values: Floats, write: Callable[[float], str], null: str) -> list[str]:
    """Each distinct number is written once."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([null if value != value else write(value) for value in distinct.tolist()], object)[which].tolist()


def by_pair(report: Report, section: str) -> Floats:
    """The figures of `r`, `q` or `allowed`."""
    model = report.model
    return {"r": model.expected_reward, "q": report.table.q}.get(section, np.ones(model.n_pairs))


def matrix(model: Model, cells: list[str], missing: str) -> list[list[str]]:
    """A column for each action, headed by its name."""
    table = model.dense(np.array(cells, object), missing)
    return [[name, *column] for name, column in zip(model.column_names, table.T.tolist())]


def is_tutorial_matrix(model: Model) -> bool:
    """Whether -1 can stand for "no door", as the tutorials have it."""
    return model.doors_only and not (model.expected_reward < 0).any()


def best_actions(model: Model, table: Table, states: Ints) -> list[tuple[str, ...]]:
    """Each state's best actions, the chosen one first. States that agree share one tuple."""
    counts = model.first_pair[states + 1] - model.first_pair[states]
    pairs, rows = runs(model.first_pair[states], counts), np.repeat(np.arange(len(states)), counts)
    pairs, rows = pairs[table.best[pairs]], rows[table.best[pairs]]
    order = np.argsort(2 * rows + (pairs != table.chosen[states][rows]), kind="stable")
    packed = model.pair_action[pairs[order]].astype(np.int32).tobytes()
    bounds = offsets(4 * np.bincount(rows, minlength=len(states))).tolist()
    keys = [packed[first:last] for first, last in pairwise(bounds)]
    named = {key: tuple(map(model.action_name, memoryview(key).cast("i"))) for key in set(keys)}
    return [named[key] for key in keys]
