"""Loops that can be kept up for ever."""

import numpy as np

from qldsl.model.rows import Ints, Mask, Rows
from qldsl.search.algorithms import components
from qldsl.search.reach import leads_to


def staying_pairs(rows: Rows, pairs: Mask) -> tuple[Mask, Ints]:
    """Those of `pairs` from whose every outcome `pairs` can lead back; and each state's strong component."""
    sources, outcomes = rows.for_outcomes(rows.pair_state), rows.for_outcomes(pairs)
    label = components(rows.n_states, sources[outcomes], rows.next_state[outcomes])
    return pairs & rows.over_outcomes(np.logical_and, label[rows.next_state] == label[sources]), label


def closed_loops(rows: Rows, taken: Mask) -> list[Ints]:
    """The pairs of each set of states that a policy never leaves. It stops where it takes no pair."""
    stops = leads_to(rows, ~rows.over_pairs(np.logical_or, taken), taken)
    if stops.all():
        return []
    endless = taken & rows.for_pairs(~stops)
    stays, label = staying_pairs(rows, endless)
    label = rows.for_pairs(label)
    closed = np.flatnonzero(endless & ~np.isin(label, label[endless & ~stays]))
    closed = closed[np.argsort(label[closed], kind="stable")]
    return np.split(closed, np.flatnonzero(np.diff(label[closed])) + 1)
