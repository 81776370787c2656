"""Builds the outcome table of every state: moves, doors and actions, under locks and through portals."""

import math

import numpy as np

from qldsl.compiler.formulas import reads
from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.estimates import check_estimates, count_ways, has_draws, sample_of
from qldsl.compiler.lower.grouping import distinct, rows_by_group
from qldsl.compiler.lower.lattice import count_outcomes, lower_lattice
from qldsl.compiler.lower.offers import find_offers
from qldsl.compiler.lower.rules import lower_rules
from qldsl.compiler.lower.scripts import USE_MEAN, each_step_bit, run_scripts
from qldsl.compiler.lower.space import Space
from qldsl.compiler.lower.table import OutcomeTable, by_source, join, new_effects
from qldsl.compiler.plan import Branch
from qldsl.model.layout import STAY, Layout
from qldsl.model.rows import Ints, Mask, marked, offsets, runs
from qldsl.support import prices
from qldsl.support.budget import spend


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


def lower_ways(space: Space) -> tuple[OutcomeTable, Actions]:
    """What each state is offered, in order."""
    offers, actions = find_offers(space, count_moves(space))
    locks = _Locks(space)
    ways = locks.less_barred(lower_rules(space, offers))
    table = join([*locks.moves(), ways])
    return _replaced(table) if len(ways.source) else table, actions


def completed(space: Space, table: OutcomeTable, exits: Mask, exit_action: int) -> OutcomeTable:
    """With `exit` as the one action of those states, and `stay` for any that has none."""
    if exits.any():
        table = table.take(np.flatnonzero(~exits[table.source]))
    idle = np.flatnonzero(~marked(space.count, table.source)).astype(np.int32)
    action, is_exit = np.where(exits[idle], exit_action, STAY).astype(np.int32), exits[idle].astype(np.int32)
    effects = new_effects(2, exits=[False, True], sets=[0, 0xFFFF_FFFF])
    alone = OutcomeTable(idle, action, np.ones_like(idle), space.places[idle % len(space.places)], is_exit, effects)
    table = _through_portals(space, by_source(join([table, alone])))
    _estimate_each_step(space, table)
    for branch in space.plan.each_step:
        table = _with_each_step(space, table, branch)
    return table


class _Locks:
    """States in which the same locks are shut share one table of moves."""

    def __init__(self, space: Space) -> None:
        self.space, locks = space, space.plan.locks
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

    def moves(self) -> list[OutcomeTable]:
        space, layout, tables = self.space, self.space.plan.layout, []
        cells = slice(layout.rooms.count, None)
        for group, rows in enumerate(rows_by_group(self._group) if layout.n_cells else ()):
            layers = np.unique(rows * self._stride // len(space.places)).astype(np.int32)
            solid = (layout.obstacles | self._locked[group])[cells]
            for table in lower_lattice(space.plan.lattice, layout, space.standable[cells], solid):
                tiled = (column if len(layers) == 1 else np.tile(column, len(layers)) for column in table[1:5])
                table = OutcomeTable(space.number(table.source, layers[:, None]).ravel(), *tiled, table.effects)  # type: ignore[call-arg]
                if self._stride < len(space.places):
                    table = table.take(np.flatnonzero(self._group[table.source] == group))
                tables.append(table)
        return tables

    def less_barred(self, table: OutcomeTable) -> OutcomeTable:
        """Without the actions that could lead into a removed room, or into a locked place from elsewhere."""
        layout = self.space.plan.layout
        if not (self._locked.any() or layout.obstacles[: layout.rooms.count].any()) or not len(table.source):
            return table
        state = np.repeat(table.source, table.size)
        is_barred = self._locked[self._group[state // self._stride], table.landing] | layout.obstacles[table.landing]
        is_barred &= table.landing != self.space.places[state % len(self.space.places)]
        return table.take(np.flatnonzero(~np.logical_or.reduceat(is_barred, offsets(table.size)[:-1])))


def _replaced(table: OutcomeTable) -> OutcomeTable:
    """Of a state's actions that share a name, keep the last, in the slot of the first."""
    key = table.source.astype(np.int64) << 32 | table.action
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    if len(firsts) == len(key):
        return table
    lasts = np.append(firsts[1:], len(key)) - 1
    return table.take(order[lasts][np.argsort(order[firsts])])


def _spread(table: OutcomeTable, copies: Ints) -> OutcomeTable:
    """Each outcome so many times."""
    size = np.add.reduceat(copies, offsets(table.size)[:-1]).astype(np.int32)
    return table._replace(size=size, landing=np.repeat(table.landing, copies), effect=np.repeat(table.effect, copies))


def _through_portals(space: Space, table: OutcomeTable) -> OutcomeTable:
    portals = space.plan.layout.portals
    if not portals:
        return table
    portal_at = np.full(len(space.standable), -1, np.int32)
    for index, (entrances, _) in enumerate(portals):
        portal_at[entrances] = index
    first_exit = offsets(np.array([len(exits) for _, exits in portals], np.int32))
    taken = (portal_at[table.landing] >= 0) & table.effects["enters"][table.effect]
    portal = portal_at[table.landing[taken]]
    exits = np.diff(first_exit)[portal]
    space.check_outcomes(len(taken) + exits.sum(dtype=float) - len(exits), space.plan.largest)
    effects = table.effects[table.effect[taken]]
    effects["chance"] /= exits
    effects["portal"] = table.landing[taken]
    copies = np.ones(len(taken), np.int32)
    copies[taken] = exits
    table, taken = _spread(table, copies), np.repeat(taken, copies)
    table.landing[taken] = np.concatenate([exits for _, exits in portals])[runs(first_exit[portal], exits)]
    table.effect[taken] = np.repeat(np.arange(len(effects)) + len(table.effects), exits)
    return table._replace(effects=np.concatenate([table.effects, effects]))


def _estimate_each_step(space: Space, table: OutcomeTable) -> None:
    scripts = [branch.script for branch in space.plan.each_step if has_draws(branch.script)]
    if not scripts:
        return
    rows = sample_of(len(table.landing))
    states = space.states(table.source[offsets(table.size).searchsorted(rows, "right") - 1])
    weights = np.full(len(rows), float(len(table.landing)))
    for script in scripts:
        is_set = table.effects["sets"][table.effect[rows]] & each_step_bit(space, script[-1].target) > 0
        weights *= np.where(is_set, 1, count_ways(space, [script] * len(rows), states))
        check_estimates(space, weights, script[-1].span, USE_MEAN)


def _with_each_step(space: Space, table: OutcomeTable, branch: Branch) -> OutcomeTable:
    """Pairs each outcome with those of one variable's script, unless it sets that variable itself."""
    formulas = [formula for step in branch.script for formula in step.formulas]
    numbers, stride = space.representatives(bool(reads(formulas, "cell")))
    row, own = run_scripts(space, [branch.script], np.zeros(len(numbers), np.int32), space.states(numbers))
    own = np.concatenate([own, new_effects(1)])
    counts = np.append(np.bincount(row), 1)
    source = np.repeat(table.source // np.int32(stride), table.size)
    source[(table.effects["sets"] & each_step_bit(space, branch.script[-1].target) > 0)[table.effect]] = len(numbers)
    if counts.max() > 1:
        space.check_outcomes(counts[source].sum(dtype=float), branch.script[-1].span, USE_MEAN)
        table, source = _spread(table, counts[source]), runs(offsets(counts)[source], counts[source])
    spend(prices.OUTCOME * len(source))
    _, kind = distinct([own["chance"], own["change"], own["fault"]])
    some, effect = distinct([table.effect, kind[source]])
    effects, added = table.effects[table.effect[some]], own[source[some]]
    effects["chance"] *= added["chance"]
    effects["change"] += added["change"]
    effects["fault"] = np.where(effects["fault"], effects["fault"], added["fault"])
    return table._replace(effect=effect.astype(np.int32), effects=effects)
