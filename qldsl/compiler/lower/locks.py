"""What locks shut in each state, and the grid's moves that are left."""

import numpy as np

from qldsl.compiler.formulas import may_fail, reads
from qldsl.compiler.lower.grouping import distinct, rows_by_group
from qldsl.compiler.lower.lattice import lower_lattice
from qldsl.compiler.lower.space import Space
from qldsl.compiler.lower.table import OutcomeTable, by_source, empty_table, join
from qldsl.compiler.plan import Lock
from qldsl.model.rows import Ints, marked, offsets, runs
from qldsl.source.diagnostics import NOWHERE
from qldsl.support import prices
from qldsl.support.budget import spend


class Locks:
    """States in which the same locks are shut are a group, and share one table of moves."""

    def __init__(self, space: Space) -> None:
        self.space, locks = space, _joined(space.plan.locks)
        numbers, self._stride = space.representatives(bool(reads([lock.needs.rest for lock in locks], "cell")))
        self._group: Ints = np.zeros(len(numbers), np.int32)
        is_shut = np.zeros((1, 0), bool)
        for lock in locks:
            shut = ~space.holds(lock.needs, numbers, self._stride)
            some, group = distinct([self._group, shut.astype(np.int8)])
            is_shut, self._group = np.column_stack([is_shut[self._group[some]], shut[some]]), group
        spend(prices.OUTCOME_TABLE * len(is_shut))
        self._locked = np.zeros((len(is_shut), len(space.standable)), bool)
        for index, lock in enumerate(locks):
            self._locked[:, lock.places] |= is_shut[:, index, None]
        shut_exits = [self._locked[:, exits].any(axis=1) for _, exits in space.plan.layout.portals if locks]
        for (entrances, _), is_barred in zip(space.plan.layout.portals, shut_exits):
            self._locked[:, entrances] |= np.reshape(is_barred, (-1, 1))
        self._bars = self._locked.any() or space.plan.layout.obstacles[: space.plan.layout.rooms.count].any()
        self._moves = self._every_move()
        self._first_pair = offsets(np.bincount(self._moves.source, minlength=len(is_shut) * len(space.places)))
        self._first_outcome = offsets(self._moves.size)

    def moves(self, states: Ints) -> OutcomeTable:
        moves, size = self._moves, len(self.space.places)
        if not len(moves.source):
            return moves
        own = self._group[states // self._stride] * size + states % size
        counts = self._first_pair[own + 1] - self._first_pair[own]
        pairs: Ints | slice
        outcomes: Ints | slice
        if (np.diff(own) == 1).all():
            pairs = slice(self._first_pair[own[0]], self._first_pair[own[-1] + 1])
            outcomes = slice(self._first_outcome[pairs.start], self._first_outcome[pairs.stop])
        else:
            pairs, first = runs(self._first_pair[own], counts), self._first_outcome[self._first_pair[own]]
            outcomes = runs(first, self._first_outcome[self._first_pair[own + 1]] - first)
        columns = moves.action[pairs], moves.size[pairs], moves.landing[outcomes], moves.effect[outcomes]
        return OutcomeTable(np.repeat(states, counts), *columns, moves.effects)

    def less_barred(self, table: OutcomeTable) -> OutcomeTable:
        """Without the actions that could lead into a removed room, or into a locked place from elsewhere."""
        if not self._bars or not len(table.source):
            return table
        state, obstacles = np.repeat(table.source, table.size), self.space.plan.layout.obstacles
        is_barred = self._locked[self._group[state // self._stride], table.landing] | obstacles[table.landing]
        is_barred &= table.landing != self.space.place_of(state)
        return table.take(np.flatnonzero(~np.logical_or.reduceat(is_barred, offsets(table.size)[:-1])))

    def _every_move(self) -> OutcomeTable:
        """Its sources count places as states do, but with a group for each layer."""
        space, layout, tables = self.space, self.space.plan.layout, [empty_table()]
        cells = slice(layout.rooms.count, None)
        for group, rows in enumerate(rows_by_group(self._group) if layout.n_cells else ()):
            standable = space.standable if self._stride > 1 else marked(layout.n_places, space.place_of(rows))
            solid = layout.obstacles | self._locked[group]
            sources = space.index[cells] + group * len(space.places)
            tables += lower_lattice(space.plan.lattice, layout, standable[cells], solid[cells], sources)
        return by_source(join(tables))


def _joined(locks: list[Lock]) -> list[Lock]:
    """Those that need the same, as one. A condition that may have a fault keeps its own line, to be blamed."""
    alike: dict[object, list[Lock]] = {}
    for lock in locks:
        key = lock.needs if may_fail(lock.needs.rest) else lock.needs._replace(span=NOWHERE)
        alike.setdefault(key, []).append(lock)
    return [Lock(np.concatenate([each.places for each in own]), own[0].needs) for own in alike.values()]
