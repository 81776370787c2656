"""The Q table. It keeps each row ranked as entries change, so that most steps scan no row."""

from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints, offsets, unsigned
from qldsl.support.chance import below
from qldsl.support.tiers import Flat, Kernel, helper


class QTable(NamedTuple):
    """A state's actions are numbered from `first[state]` up to `first[state + 1]`, so one number names an entry."""

    first: Flat
    q: Flat
    best: Flat
    greedy: Flat
    rival: Flat
    """For each state: its top value, the first action that has it, and a bound on the other actions' values."""
    visits: Flat


def new_table(first_pair: Ints, q: Floats) -> QTable:
    """`q` may hold several copies end to end, as if they were further states."""
    copies = len(q) // first_pair[-1]
    first = unsigned(first_pair if copies == 1 else offsets(np.tile(np.diff(first_pair), copies)))
    best, rival = np.empty((2, len(first) - 1))
    table = QTable(first, q, best, np.empty(len(best), np.uint32), rival, np.zeros(len(q), np.int64))
    _rank_all(len(q), table)
    return table


def is_restless(table: QTable) -> bool:
    """Whether `store_and_rank` suits it: its rows are narrow, and so many that they take long to settle."""
    return 5_000 < len(table.q) <= 5 * len(table.best)


def copy_of(table: QTable) -> QTable:
    return QTable(table.first, *[array.copy() for array in table[1:]])


@helper
def max_q(table: QTable, state: int) -> float:
    """max_a Q(state, a), which is 0 at an end."""
    return table.best[state]


@helper
def argmax_q(table: QTable, state: int, luck: int) -> int:
    """A best action, with ties broken at random."""
    best, q, first, last = table.best[state], table.q, table.first[state], table.first[state + 1]
    count = 0
    for action in range(first, last):
        count += 1 if q[action] == best else 0
    pick, passed, chosen = below(luck, count), 0, first + 0
    for action in range(first, last):
        passed += 1 if q[action] == best else 0
        chosen += 1 if passed <= pick else 0
    return chosen


@helper
def store(table: QTable, state: int, action: int, new: float, erratic: bool) -> None:
    """Set an entry. Where it is `erratic` whether it is the row's best, choosing without a branch is faster."""
    if erratic:
        old, top, second, leads = table.q[action], table.best[state], table.rival[state], action == table.greedy[state]
        table.q[action] = new
        table.best[state], table.rival[state] = (new if leads else top), max(second, -np.inf if leads else new)
        if not ((leads & (new > second)) | ((not leads) & (new < top)) | (new == old)):
            _rank(table, state)
    elif action == table.greedy[state] and new > table.rival[state]:
        table.q[action] = table.best[state] = new
    elif action != table.greedy[state] and new < table.best[state]:
        second = table.rival[state]
        table.q[action], table.rival[state] = new, new if new > second else second
    elif new != table.q[action]:
        table.q[action] = new
        _rank(table, state)


@helper
def store_and_rank(table: QTable, state: int, action: int, new: float) -> None:
    """Faster than `store` where most updates change their row's order, since it has no branch to get wrong."""
    table.q[action] = new
    _rank(table, state)


@helper
def _rank(table: QTable, state: int) -> None:
    q, first = table.q, table.first[state]
    greedy, best, rival = first + 0, q[first], -np.inf
    for action in range(first + 1, table.first[state + 1]):
        value = q[action]
        lesser = best if value > best else value
        rival = lesser if lesser > rival else rival
        greedy = action if value > best else greedy
        best = value if value > best else best
    table.greedy[state], table.best[state], table.rival[state] = greedy, best, rival


@Kernel
def _rank_all(table: QTable) -> None:
    for state in range(len(table.best)):
        _rank(table, state)
