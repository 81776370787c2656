"""Builds the outcome table: moves, doors and actions, under locks and through portals.

It is made for a few states at a time, since a world's whole table would be many times larger than its Model.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from qldsl.compiler.lower.each_step import EachStep
from qldsl.compiler.lower.lattice import count_outcomes
from qldsl.compiler.lower.locks import Locks
from qldsl.compiler.lower.offers import find_offers
from qldsl.compiler.lower.rules import Rules
from qldsl.compiler.lower.scripts import USE_MEAN
from qldsl.compiler.lower.space import FEWER, Space
from qldsl.compiler.lower.table import OutcomeTable, by_source, join, join_effects, new_effects
from qldsl.compiler.resolve.actions import EXIT
from qldsl.model.layout import STAY, Layout
from qldsl.model.rows import Ints, Mask, entries_of, marked, offsets, runs, sums
from qldsl.support import limits

SLAB = 1 << 17
"""About how many outcomes are made at once."""


def portal_masks(layout: Layout) -> tuple[Mask, Mask]:
    """The entrances, and the places that can be stood on."""
    entrances, exits = (
        marked(layout.n_places, np.concatenate([np.zeros(0, np.int32), *(portal[side] for portal in layout.portals)]))
        for side in (0, 1)
    )
    return entrances, ~layout.obstacles & (~entrances | exits)


def count_moves(space: Space) -> int:
    """About how many outcomes the moves have, found before any is made."""
    layout = space.plan.layout
    on_grid = space.standable[layout.rooms.count :]
    moves = count_outcomes(space.plan.lattice, on_grid)
    per_cell = math.ceil(moves / max(int(on_grid.sum()), 1))
    through_portals = sum(len(entrances) * per_cell * (len(exits) - 1) for entrances, exits in layout.portals)
    return (moves + through_portals) * space.layers.count


class Outcomes:
    def __init__(self, space: Space, moves: int, exits: Mask) -> None:
        """`moves` is the count of their outcomes, and `exits` are the states whose one action is `exit`."""
        self.space, self._exits = space, exits
        self._offers, self.actions = find_offers(space, moves)
        self._first_offer = offsets(np.bincount(self._offers.state, minlength=space.count))
        self._exit_action = int(self.actions.renumbered(np.array(space.plan.ways.named.get(EXIT, 0))))
        self._locks, self._rules, self._portals = Locks(space), Rules(space), _Portals(space)
        ways = self._rules.estimate(self._offers, self._portals.landings())
        self._each_step = [EachStep(space, branch.script) for branch in space.plan.each_step]
        splits = math.prod(each.mean_ways for each in self._each_step)
        self._per_state = max(moves / space.count, 1) * splits
        self._per_offer = ways / max(len(self._offers.state), 1) * splits
        self.expected = self._per_state * space.count + ways * splits
        """About how many there will be."""
        has_draws = self._rules.has_draws or any(each.has_draws for each in self._each_step)
        self._hint = USE_MEAN if has_draws else FEWER
        if self.expected > limits.OUTCOMES / 2:
            self._refuse_by_sample()

    def slabs(self) -> Iterator[tuple[Ints, OutcomeTable]]:
        """Runs of states, in order, each with its table."""
        count, made, first = self.space.count, 0, 0

        def before(state: int) -> float:
            return self._first_offer[state] * self._per_offer + state * self._per_state

        while first < count:
            last = bisect_left(range(count), before(first) + SLAB, first + 1, key=before)
            table = self._table(states := np.arange(first, last, dtype=np.int32))
            for each in self._each_step:
                table = each.added_to(table)
            made, first = made + len(table.landing), last
            self.space.check_outcomes(made, self.space.plan.largest, self._hint, "" if last == count else "at least ")
            yield states, table

    def _table(self, states: Ints) -> OutcomeTable:
        """That of some states, in rising order, before `each step`."""
        space, table = self.space, self._locks.moves(states)
        if len(rows := entries_of(self._first_offer, states)):
            table = _replaced(join([table, self._locks.less_barred(self._rules.lower(self._offers.take(rows)))]))
        if self._exits[states].any():
            table = table.take(np.flatnonzero(~self._exits[table.source]))
        idle = states[~marked(states[-1] + 1 - states[0], table.source - states[0])[states - states[0]]]
        is_exit = self._exits[idle].astype(np.int32)
        action = np.where(is_exit, self._exit_action, STAY).astype(np.int32)
        effects = new_effects(2, exits=[False, True], sets=[0, 0xFFFF_FFFF])
        alone = OutcomeTable(idle, action, np.ones_like(idle), space.place_of(idle), is_exit, effects)
        return self._portals.passed(by_source(join([table, alone])))

    def _refuse_by_sample(self) -> None:
        """Only if the sample's mean is past the limit by far more than chance could explain."""
        count = self.space.count
        size = int(np.clip(8 * SLAB * count / self.expected, 8, 1024))
        if size > count / 4:
            return
        states = np.sort(np.random.default_rng(0).choice(count, size, replace=False)).astype(np.int32)
        table = self._table(states)
        ways, span = np.ones(len(table.landing)), self.space.plan.largest
        for each in (each for each in self._each_step if each.has_draws):
            ways, span = np.minimum(ways * each.ways(table), 1e100), each.span
        totals = sums(np.repeat(states.searchsorted(table.source), table.size), ways) * count
        # A small sample may miss a kind of state altogether, however alike its own are.
        doubt = 4 * totals.std() / math.sqrt(size) + totals.mean() * min(5 / size, 0.5)
        if totals.mean() - doubt > limits.OUTCOMES:
            self.space.check_outcomes(float(f"{totals.mean():.1e}"), span, self._hint, "about ")


def _replaced(table: OutcomeTable) -> OutcomeTable:
    """Of a state's actions that share a name, keep the last, in the slot of the first."""
    key = table.source.astype(np.int64) << 32 | table.action
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    if len(firsts) == len(key):
        return table
    lasts = np.append(firsts[1:], len(key)) - 1
    return table.take(order[lasts][np.argsort(order[firsts])])


class _Portals:
    def __init__(self, space: Space) -> None:
        self.space, portals = space, space.plan.layout.portals
        self._portal_at = np.full(len(space.standable), -1, np.int32)
        for index, (entrances, _) in enumerate(portals):
            self._portal_at[entrances] = index
        self._counts = np.array([len(exits) for _, exits in portals], np.int32)
        self._firsts = offsets(self._counts)
        self._exits = np.concatenate([np.zeros(0, np.int32), *(exits for _, exits in portals)])

    def landings(self) -> Ints:
        """For each place, on how many one may land by entering it."""
        return np.append(self._counts, np.int32(1))[self._portal_at]

    def passed(self, table: OutcomeTable) -> OutcomeTable:
        """With each outcome that enters a portal landing on its exits."""
        if not len(self._counts):
            return table
        taken = (self._portal_at[table.landing] >= 0) & table.effects["enters"][table.effect]
        portal = self._portal_at[table.landing[taken]]
        exits = self._counts[portal]
        self.space.check_outcomes(len(taken) + exits.sum(dtype=float) - len(exits), self.space.plan.largest)
        effects = table.effects.take(table.effect[taken])
        effects["chance"] /= exits
        effects["portal"] = table.landing[taken]
        copies = np.ones(len(taken), np.int32)
        copies[taken] = exits
        table, taken = table.spread(copies), np.repeat(taken, copies)
        table.landing[taken] = self._exits[runs(self._firsts[portal], exits)]
        table.effect[taken] = np.repeat(np.arange(len(effects)) + len(table.effects), exits)
        return table._replace(effects=join_effects([table.effects, effects]))
