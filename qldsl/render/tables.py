"""The sections that are tables, as columns of text for any format to set."""

from collections.abc import Callable

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints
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


def best_actions(model: Model, table: Table, states: Ints) -> list[list[str]]:
    """Each state's best actions, the chosen one first."""
    chosen = table.chosen[states]
    found = [[name] if pair >= 0 else [] for name, pair in zip(model.pair_names(chosen), chosen.tolist())]
    row = np.full(model.n_states, -1, np.int32)
    row[states] = np.arange(len(states))
    others = np.flatnonzero(table.best)
    owners = model.pair_state[others]
    is_wanted = (row[owners] >= 0) & (table.chosen[owners] != others)
    for index, name in zip(row[owners[is_wanted]].tolist(), model.pair_names(others[is_wanted])):
        found[index].append(name)
    return found
