"""Builds the outcome table for one set of conditions that hold."""

import math
from collections.abc import Mapping

import numpy as np

from qldsl.compiler.lower.lattice import count_outcomes, lower_lattice
from qldsl.compiler.lower.table import EFFECT, OutcomeTable, by_source, join
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.inventory import Assignments, Needs
from qldsl.model.layout import STAY
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Ints, Mask, marked, offsets, runs

_HERE, _DOOR = -1, -2


class Outcomes:
    """Lowers the plan's graph once, and its lattice once for each set of shut locks."""

    def __init__(self, plan: FloorPlan) -> None:
        self.plan = plan
        layout = plan.layout
        self.assignments: dict[Assignments, int] = {(): 0}
        self._portal = np.full(layout.n_places, -1, np.int32)
        for index, (entrances, _) in enumerate(layout.portals):
            self._portal[entrances] = index
        self._exits = np.concatenate([np.zeros(0, np.int32), *(exits for _, exits in layout.portals)])
        self._first_exit = offsets(np.array([len(exits) for _, exits in layout.portals], np.int32))
        self.is_portal: Mask = self._portal >= 0
        self.standable: Mask = ~layout.obstacles & (~self.is_portal | marked(layout.n_places, self._exits))
        distinct: dict[Needs, int] = {}
        self._rule_needs = np.array([distinct.setdefault(rule.needs, len(distinct)) for rule in plan.rules], int)
        self._needs = list(distinct)
        self.conditions = list(dict.fromkeys([*distinct, *(lock.needs for lock in plan.locks)]))
        self._pairs = self._offered()
        self._rule_rows = self._lower_rules()
        self._moves: tuple[tuple[bool, ...], list[OutcomeTable]] | None = None
        self._links: OutcomeTable | None = None

    def count(self) -> int:
        """About how many outcomes a layer has, found before any is made."""
        on_grid = self.standable[self.plan.layout.rooms.count :]
        moves = count_outcomes(self.plan.lattice, on_grid)
        links = int(self._rule_rows[0][self._pairs[2]].sum())
        per_cell = math.ceil(moves / max(int(on_grid.sum()), 1))
        fanned = sum(len(entrances) * per_cell * (len(exits) - 1) for entrances, exits in self.plan.layout.portals)
        return moves + links + fanned

    def table(self, holds: Mapping[Needs, bool]) -> OutcomeTable:
        """Every standable place's actions, in order."""
        shut = tuple(not holds[lock.needs] for lock in self.plan.locks)
        locked = self._locked(shut)
        moves, links = self._lattice(shut, locked), self._open_links(holds, locked)
        table = join([*moves, links])
        table = _replaced(table) if len(links.source) else table
        idle = np.flatnonzero(self.standable & ~marked(len(locked), table.source)).astype(np.int32)
        same = np.zeros(len(idle), np.int32)
        stay = np.array([(1.0, math.nan, False, False, False, 0, -1)], EFFECT)
        return self._through_portals(
            by_source(join([table, OutcomeTable(idle, same + STAY, same + 1, idle, same, stay)]))
        )

    def _offered(self) -> tuple[Ints, Ints, Ints]:
        """The source, action and rule of each door and action: doors by destination, then actions as written."""
        plan = self.plan
        keyed = (
            part for u, out in plan.graph.adjacency() for v, keys in out.items() for k in keys for part in (u, v, k)
        )
        edges = [np.fromiter(keyed, np.int32).reshape(-1, 3).T]
        for rule, sources, targets in plan.bundles:
            ends = np.meshgrid(sources, sources[:1] if targets is None else targets, np.int32(rule))
            edges.append(np.stack([each.ravel() for each in ends]).astype(np.int32))
        source, target, rule_of = np.concatenate(edges, axis=1)
        named = np.array([-1 if rule.action is None else rule.action for rule in plan.rules], np.int32)[rule_of]
        is_door = named < 0
        action = np.where(is_door, target + FIRST_DOOR, named)
        slot = np.where(is_door, target, plan.layout.n_places)
        order = np.lexsort((rule_of, slot, source))
        order = order[self.standable[source[order]]]
        pairs = np.stack([source[order], action[order], rule_of[order]])
        is_new = np.ones(len(order), bool)  # an action with several outcomes has an edge for each
        is_new[1:] = (pairs[:, 1:] != pairs[:, :-1]).any(axis=0)
        return pairs[0, is_new], pairs[1, is_new], pairs[2, is_new]

    def _lower_rules(self) -> tuple[Ints, Ints, Ints, np.ndarray]:
        """Each rule's count of outcomes, their destinations and effects, and the effects themselves."""
        counts, effect_of = [], []
        destinations: list[int] = []
        effects: list[tuple[object, ...]] = []
        for rule in self.plan.rules:
            before = len(destinations)
            for branch in rule.branches:
                own = [_DOOR if rule.action is None else _HERE]
                own = own if branch.destinations is None else branch.destinations.tolist()
                destinations += own
                effect_of += [len(effects)] * len(own)
                sets = self.assignments.setdefault(branch.sets, len(self.assignments))
                effects.append((branch.chance / len(own), branch.reward, own[0] != _HERE, False, False, sets, -1))
            counts.append(len(destinations) - before)
        return (
            np.array(counts, np.int32),
            np.array(destinations, np.int32),
            np.array(effect_of, np.int32),
            np.array(effects, EFFECT),
        )

    def _all_links(self) -> OutcomeTable:
        if self._links is None:
            source, action, rule = self._pairs
            counts, destinations, effect_of, effects = self._rule_rows
            count = counts[rule]
            rows = runs(offsets(counts)[rule], count)
            landing = destinations[rows]
            landing = np.where(landing == _DOOR, np.repeat(action - FIRST_DOOR, count), landing)
            landing = np.where(landing == _HERE, np.repeat(source, count), landing)
            self._links = OutcomeTable(source, action, count, landing, effect_of[rows], effects)
        return self._links

    def _open_links(self, holds: Mapping[Needs, bool], locked: Mask) -> OutcomeTable:
        links = self._all_links()
        offered = np.array([holds[needs] for needs in self._needs], bool)[self._rule_needs[self._pairs[2]]]
        if len(offered) and locked.any():
            barred = locked[links.landing] & (links.landing != np.repeat(links.source, links.fan))
            offered &= ~np.logical_or.reduceat(barred, offsets(links.fan)[:-1])
        return links if offered.all() else links.take(np.flatnonzero(offered))

    def _locked(self, shut: tuple[bool, ...]) -> Mask:
        locked = np.zeros(self.plan.layout.n_places, bool)
        for lock, is_shut in zip(self.plan.locks, shut):
            locked[lock.places] |= is_shut
        if any(shut):
            for entrances in [entrances for entrances, exits in self.plan.layout.portals if locked[exits].any()]:
                locked[entrances] = True
        return locked

    def _lattice(self, shut: tuple[bool, ...], locked: Mask) -> list[OutcomeTable]:
        layout, cells = self.plan.layout, slice(self.plan.layout.rooms.count, None)
        if not layout.n_cells:
            return []
        if self._moves is None or self._moves[0] != shut:
            solid = (layout.obstacles | locked)[cells]
            self._moves = shut, list(lower_lattice(self.plan.lattice, layout, self.standable[cells], solid))
        return self._moves[1]

    def _through_portals(self, table: OutcomeTable) -> OutcomeTable:
        if not self.plan.layout.portals:
            return table
        taken = self.is_portal[table.landing] & table.effects["enters"][table.effect]
        entered = table.landing[taken]
        portal = self._portal[entered]
        exits = np.diff(self._first_exit)[portal]
        effects = table.effects[table.effect[taken]]
        effects["chance"] /= exits
        effects["portal"] = entered
        copies = np.ones(len(taken), np.int32)
        copies[taken] = exits
        landing, effect, taken = (np.repeat(column, copies) for column in (table.landing, table.effect, taken))
        landing[taken] = self._exits[runs(self._first_exit[portal], exits)]
        effect[taken] = np.repeat(np.arange(len(effects)) + len(table.effects), exits)
        count = np.add.reduceat(copies, offsets(table.fan)[:-1]).astype(np.int32)
        return OutcomeTable(
            table.source, table.action, count, landing, effect, np.concatenate([table.effects, effects])
        )


def _replaced(table: OutcomeTable) -> OutcomeTable:
    """Of a place's actions that share a name, keep the last, in the slot of the first."""
    key = table.source.astype(np.int64) << 32 | table.action
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    if len(firsts) == len(key):
        return table
    lasts = np.append(firsts[1:], len(key)) - 1
    return table.take(order[lasts][np.argsort(order[firsts])])
