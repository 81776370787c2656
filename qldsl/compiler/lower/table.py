"""The one outcome table, into which graph edges and lattice masks are both lowered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.model.rows import Ints, offsets, runs

_EFFECT = np.dtype(
    [
        ("chance", np.float64),
        ("reward", np.float64),  # the door's or outcome's own; NaN if none is stated
        ("variance", np.float64),  # of the normal draws in that reward
        ("change", np.int32),  # what its `sets` add to the layer
        ("sets", np.uint32),  # a bit for each variable that it sets, so that `each step` does not
        ("portal", np.int32),  # the place entered on the way to the landing, or -1
        ("fault", np.int32),  # a code from Space.faults, or 0
        ("enters", np.bool_),
        ("bumps", np.bool_),
        ("diagonal", np.bool_),  # of the chosen move
        ("exits", np.bool_),
    ],
    align=True,
)
Effects = NDArray[Any]
"""All about outcomes but where they land. Most of a grid's share a few effects."""


def new_effects(count: int, **columns: Any) -> Effects:
    effects = np.zeros(count, _EFFECT)
    for name, column in ({"chance": 1.0, "reward": np.nan, "portal": -1} | columns).items():
        effects[name] = column
    return effects


def join_effects(parts: Sequence[Effects]) -> Effects:
    """As raw bytes, since NumPy would copy a field at a time."""
    return np.concatenate([np.zeros(0, np.uint8), *(part.view(np.uint8) for part in parts)]).view(_EFFECT)


class OutcomeTable(NamedTuple):
    """Actions of states, before items, `each step`, ends and the world's rewards come in."""

    source: Ints
    """A state; or in a table that serves many layers, a place."""
    action: Ints
    size: Ints
    """For each of those pairs, how many of the outcomes below are its."""
    landing: Ints
    effect: Ints
    effects: Effects

    def take(self, pairs: Ints) -> "OutcomeTable":
        outcomes = runs(offsets(self.size)[pairs], self.size[pairs])
        by_pair = (column[pairs] for column in self[:3])
        return OutcomeTable(*by_pair, self.landing[outcomes], self.effect[outcomes], self.effects)  # type: ignore[call-arg]

    def spread(self, copies: Ints) -> "OutcomeTable":
        """Each outcome so many times."""
        size = np.add.reduceat(copies, offsets(self.size)[:-1]).astype(np.int32)
        return self._replace(size=size, landing=np.repeat(self.landing, copies), effect=np.repeat(self.effect, copies))


def empty_table() -> OutcomeTable:
    none = np.zeros(0, np.int32)
    return OutcomeTable(none, none, none, none, none, new_effects(0))


def join(tables: Sequence[OutcomeTable]) -> OutcomeTable:
    tables = [table for table in tables if len(table.source)] or tables[:1]
    if len(tables) == 1:
        return tables[0]
    firsts = offsets(np.array([len(table.effects) for table in tables]))
    *columns, effects = zip(*(table._replace(effect=table.effect + first) for table, first in zip(tables, firsts)))
    return OutcomeTable._make([*map(np.concatenate, columns), join_effects(effects)])


def by_source(table: OutcomeTable) -> OutcomeTable:
    """The pairs in the order of their states, and otherwise as they were."""
    if (table.source[1:] >= table.source[:-1]).all():
        return table
    return table.take(np.argsort(table.source, kind="stable"))
