"""Reads doors and actions into the floor plan's graph, and portals and locks beside it."""

import math
from collections.abc import Iterable

import networkx as nx
import numpy as np

from qldsl.compiler.plan import Branch, Bundle, Lock, Rule
from qldsl.compiler.resolve.inventory import ALWAYS, Inventory, Needs
from qldsl.model.layout import MOVES
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import NOWHERE, Span
from qldsl.support import limits
from qldsl.support.budget import spend
from qldsl.support.words import figure
from qldsl.syntax import statements as st

_WIDE = 2_000
"""A statement with more edges than this rides beside the graph as arrays."""
_PLAIN_DOOR = (Branch(None, 1.0, math.nan, ()),)


class Links:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.places = inventory.places
        self.scope = inventory.scope
        self.problems = inventory.problems
        self.layout = inventory.places.layout
        self.graph = nx.MultiDiGraph()
        self.rules: list[Rule] = []
        self.bundles: list[Bundle] = []
        self.action_numbers: dict[str, int] = {}
        self.is_portal = np.zeros(self.layout.n_places, bool)
        self.outcomes = 0
        self.widest: tuple[int, Span] = (0, NOWHERE)
        self._doors = 0
        if self.layout.rooms.count <= 100 * _WIDE:
            self.graph.add_nodes_from(range(self.layout.rooms.count))
        for door in self.scope.all(st.Door):
            self._door(door)
        for action in self.scope.all(st.Action):
            self._action(action)
        for portal in self.scope.all(st.Portal):
            self._portal(portal)
        self.locks = [
            Lock(self.places.resolve(lock.places), inventory.needs(lock.conditions)) for lock in self.scope.all(st.Lock)
        ]
        self.layout.locks += [lock.places for lock in self.locks]

    def _door(self, door: st.Door) -> None:
        needs, branches = ALWAYS, _PLAIN_DOOR
        if door.clauses:
            clauses = self.scope.clauses(door.clauses, "a door", "reward", "needs", "sets")
            needs, branches = self._needs(clauses), (self._branch(None, 1.0, clauses),)
        rule = len(self.rules)
        self.rules.append(Rule(None, needs, branches, door.span))
        sides = [self.places.room(side) or self.places.resolve(side, "the end of a door") for side in door.sides]
        for left, right, both_ways in zip(sides, sides[1:], door.both_ways):
            count = len(left) * len(right) * (1 + both_ways)
            self._doors += count
            if self._doors > limits.DOORS:
                self.scope.too_large(door.span, f"this makes {self._doors:,} doors", limits.DOORS)
            self._count(count, door.span)
            for sources, targets in ((left, right), (right, left))[: 1 + both_ways]:
                if count > _WIDE:
                    self.bundles.append(Bundle(rule, np.asarray(sources), np.asarray(targets)))
                else:
                    self._join(rule, sources, targets)

    def _join(self, rule: int, sources: Iterable[int], targets: Iterable[int]) -> None:
        for source in sources:
            for target in targets:
                self.graph.add_edge(int(source), int(target), rule)

    def _action(self, action: st.Action) -> None:
        before, outcomes = action.clauses, action.outcomes
        if len(outcomes) == 1:  # with one outcome it is plain what every clause belongs to
            clauses = self.scope.clauses(before + outcomes[0].clauses, "an action", "needs", "chance", "reward", "sets")
            stated = [clauses]
        else:
            clauses = self.scope.clauses(before, "an action, before its `->`,", "needs")
            stated = [self.scope.clauses(o.clauses, "an outcome", "chance", "reward", "sets") for o in outcomes]
        needs = self._needs(clauses)
        every = [
            self._branch(self.places.resolve([o.place], "a destination") if o.place else None, chance, own)
            for o, chance, own in zip(outcomes, self._chances(action, stated), stated)
        ]
        branches = tuple(branch for branch in every if branch.chance > 0)
        fan = sum(1 if b.destinations is None else len(b.destinations) for b in branches)
        names = self.scope.names(action.labels)
        for sources, values in self._sources(action.places):
            self._count(len(sources) * fan * len(names), action.span)
            for name in names:
                rule = len(self.rules)
                met = Needs(needs.items, tuple(sorted(needs.values + values)))
                self.rules.append(Rule(self._number(name), met, branches, action.span))
                if len(sources) * fan > _WIDE:
                    self.bundles.append(Bundle(rule, sources, None))
                    continue
                for branch in branches:
                    if branch.destinations is None:
                        self.graph.add_edges_from((source, source, rule) for source in sources.tolist())
                    else:
                        self._join(rule, sources, branch.destinations)

    def _count(self, outcomes: int, span: Span) -> None:
        self.outcomes += outcomes
        if outcomes > self.widest[0]:
            self.widest = outcomes, span
        if self.outcomes > limits.OUTCOMES:
            self.scope.too_large(span, f"this makes {self.outcomes:,} outcomes", limits.OUTCOMES)
        spend(500 * min(outcomes, _WIDE))

    def _sources(self, forms: st.Places) -> list[tuple[Ints, tuple[tuple[int, int], ...]]]:
        """Where an action is offered, and the variable's value that this asks for, if any."""
        plain, found = [], []
        for form in forms:
            index = self.inventory.variable(form.text) if isinstance(form, st.Name) else None
            if index is None:
                if not (isinstance(form, st.Name) and self.scope.broken_mentions(form.text, "var")):
                    plain.append(form)
                continue
            for value, name in enumerate(self.inventory.layers.variables[index].values):
                if (named := self.places.named(name)) is not None:
                    found.append((named[~self.layout.obstacles[named]], ((index, value),)))
        return [(self.places.resolve(plain), ()), *found]

    def _number(self, name: st.Name) -> int:
        """An action named like a move or a door takes its number, and so replaces it."""
        self.scope.is_well_formed(name)
        if name.text in MOVES and self.layout.rooms.find(name.text) is None:
            return MOVES.index(name.text)
        place = self.layout.find(name.text)
        if place is not None and self.layout.name(place) == name.text:
            return FIRST_DOOR + place
        return FIRST_DOOR + self.layout.n_places + self.action_numbers.setdefault(name.text, len(self.action_numbers))

    def _chances(self, action: st.Action, stated: list[dict[str, st.Clause]]) -> list[float]:
        numbers = [clauses["chance"].number if "chance" in clauses else None for clauses in stated]
        given = {i: self.places.numbers.share(n, "a chance") for i, n in enumerate(numbers) if n}
        known = {index: chance for index, chance in given.items() if chance is not None}
        total, unstated = math.fsum(known.values()), len(stated) - len(given)
        if len(known) < len(given):
            return [1.0] * len(stated)
        if total > 1 + 1e-9 or (total < 1 - 1e-9 and not unstated):
            last = numbers[max(known)]
            rest = 1 - total + known[max(known)]
            self.problems.error(
                last.span if last else action.span,
                f"the chances sum to {figure(total, 12)}, not 1",
                "" if rest >= 0 else "lower them, and leave one out for it to take what is left",
                write=figure(rest, 12) if rest >= 0 else None,
            )
            return [1.0] * len(stated)
        if total > 1 - 1e-9:
            return [known.get(index, 0.0) / total for index in range(len(stated))]
        return [known.get(index, (1 - total) / unstated) for index in range(len(stated))]

    def _needs(self, clauses: dict[str, st.Clause]) -> Needs:
        return self.inventory.needs(clauses["needs"].conditions) if "needs" in clauses else ALWAYS

    def _branch(self, destinations: Ints | None, chance: float, clauses: dict[str, st.Clause]) -> Branch:
        sets = self.inventory.sets(clauses["sets"].conditions) if "sets" in clauses else ()
        return Branch(destinations, chance, self.places.numbers.stated(clauses), sets)

    def _portal(self, portal: st.Portal) -> None:
        left = self.places.resolve(portal.entrances, "a destination" if portal.both_ways else "")
        right = self.places.resolve(portal.destinations, "a destination")
        for entrances, destinations in ((left, right), (right, left))[: 1 + portal.both_ways]:
            if len(twice := entrances[self.is_portal[entrances]]):
                hint = "for several destinations, name them with one `area`"
                self.problems.error(portal.span, f"`{self.layout.name(twice[0])}` is already a portal", hint)
            self.is_portal[entrances] = True
            self._count(len(entrances) * len(destinations), portal.span)
            self.layout.portals.append((entrances, destinations))
