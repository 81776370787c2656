"""The one outcome table, into which graph edges and lattice masks are both lowered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.model.rows import Ints, offsets, runs

EFFECT = np.dtype(
    [
        ("chance", np.float64),
        ("reward", np.float64),  # the door's or outcome's own; NaN if none is stated
        ("enters", np.bool_),
        ("bumps", np.bool_),
        ("diagonal", np.bool_),  # of the chosen move
        ("sets", np.int32),  # an index into the plan's distinct assignments; 0 is none
        ("portal", np.int32),  # the place entered on the way to the landing, or -1
    ],
    align=True,
)
"""All about an outcome but where it lands. Most outcomes share a few effects."""


class OutcomeTable(NamedTuple):
    """Actions of places, before items, variables, goals and the world's rewards come in."""

    source: Ints
    action: Ints
    fan: Ints
    """For each of those pairs, how many of the outcomes below are its."""
    landing: Ints
    effect: Ints
    effects: NDArray[Any]

    def take(self, pairs: Ints) -> "OutcomeTable":
        outcomes = runs(offsets(self.fan)[pairs], self.fan[pairs])
        by_pair = (column[pairs] for column in self[:3])
        return OutcomeTable(*by_pair, self.landing[outcomes], self.effect[outcomes], self.effects)  # type: ignore[call-arg]


def join(tables: Sequence[OutcomeTable]) -> OutcomeTable:
    tables = [table for table in tables if len(table.source)] or tables[:1]
    if len(tables) == 1:
        return tables[0]
    firsts = offsets(np.array([len(table.effects) for table in tables]))
    shifted = (table._replace(effect=table.effect + first) for table, first in zip(tables, firsts))
    return OutcomeTable(*map(np.concatenate, zip(*shifted)))


def by_source(table: OutcomeTable) -> OutcomeTable:
    """The pairs in the order of their places, and otherwise as they were."""
    if (table.source[1:] >= table.source[:-1]).all():
        return table
    return table.take(np.argsort(table.source, kind="stable"))
