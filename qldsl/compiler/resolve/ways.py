"""Reads doors and actions into the floor plan's graph, and edits it for the rooms and doors that are closed."""

from collections.abc import Iterable

import networkx as nx
import numpy as np

from qldsl.compiler.formulas import Formula, Read
from qldsl.compiler.plan import (
    ALWAYS,
    FIRST_LOCAL,
    REWARD,
    Branch,
    Bundle,
    Index,
    Needs,
    Rule,
    Step,
    Ways,
    count_landings,
)
from qldsl.compiler.resolve.actions import ActionNames
from qldsl.compiler.resolve.cells import NONE
from qldsl.compiler.resolve.conditions import Declared, Local, Locals
from qldsl.compiler.resolve.expressions import NUMBER, Typed
from qldsl.compiler.resolve.movement import names_moves
from qldsl.compiler.resolve.scripts import plain_reward, read_script
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import NOWHERE, Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.syntax import statements as st

_WIDE = 2_000
"""A statement with more edges than this rides beside the graph as arrays."""
_NARROW, _CROWDED = 16, 20_000
"""So does any but a narrow one, once so many edges have been asked for."""
_PLAIN_DOOR: tuple[Branch, ...] = (Branch(None),)


class WaysReader:
    def __init__(self, declared: Declared, names: ActionNames) -> None:
        self.declared, self.names = declared, names
        self.program, self.numbers, self.places, self.inventory = declared
        self.problems, self.layout = self.program.problems, self.places.layout
        self.graph = nx.MultiDiGraph()
        self.rules: list[Rule] = []
        self.bundles: list[Bundle] = []
        self.widest: tuple[int, Span] = (0, NOWHERE)
        self._everywhere = np.flatnonzero(~self.layout.obstacles) if self.program.all(st.Action) else NONE
        self._paid: dict[tuple[Formula, ...], tuple[Branch, ...]] = {}
        self._doors = self._outcomes = 0

    def read(self) -> Ways:
        program = self.program
        for door in program.each(st.Door):
            self._door(door)
        for doors in program.all(st.Doors):
            self._graph(doors)
        for action in program.each(st.Action):
            self._action(action)
        clauses = st.nodes_in([program.all(st.Goal), program.all(st.Trap)], st.Clause)
        if any(clause.keyword == "on exit" for clause in clauses):
            self.names.declare_exit()
        closed = [closure for block in program.each(st.Block) for closure in self._block(block)]
        self._remove_rooms()
        return Ways(self.graph, self.rules, self.bundles, self.names.named, self.names.members, closed)

    def _door(self, door: st.Door) -> None:
        needs, branches = ALWAYS, _PLAIN_DOOR
        if script := plain_reward(door.clauses):
            branches = self._paying(script)
        elif door.clauses:
            clauses = self.program.clauses(door.clauses, "a door")
            needs = self._needs(clauses, {})
            branches = (Branch(None, script=read_script(self.declared, door, clauses.values(), {})),)
        rule, places = self._rule(Rule(None, needs, branches, door.span)), self.places
        role = "the end of a door"
        sides = [places.room(side) or places.resolve(side, role, keep_rooms=True).tolist() for side in door.sides]
        for index, both_ways in enumerate(door.both_ways):
            left, right = sides[index], sides[index + 1]
            count = len(left) * len(right) * (1 + both_ways)
            self._doors += count
            if self._doors > limits.DOORS:
                self.problems.too_large(door.span, f"this makes {self._doors:,} doors", limits.DOORS)
            self._count(count, door.span)
            join = self._bundle if count > _NARROW and self._is_wide(count) else self._join
            join(rule, left, right)
            if both_ways:
                join(rule, right, left)

    def _paying(self, script: tuple[Step, ...]) -> tuple[Branch, ...]:
        """Doors that pay the same plain number share their one outcome."""
        amount = script[0].formulas
        return self._paid.get(amount) or self._paid.setdefault(amount, (Branch(None, script=script),))

    def _graph(self, doors: st.Doors) -> None:
        """Doors that pay alike share a rule."""
        rules: dict[float | None, int] = {}
        room = self.layout.rooms.find
        for source, target, reward in doors.graph.edges(data="reward"):
            if reward not in rules:
                script = () if reward is None else (Step("let", REWARD, ((reward,),), doors.span),)
                rules[reward] = self._rule(Rule(None, ALWAYS, (Branch(None, script=script),), doors.span))
            self.graph.add_edge(room(source), room(target), rules[reward])

    def _action(self, action: st.Action) -> None:
        shared = None  # by the labels that are no family
        for label in action.labels:
            own, indices = self._indices(label, action) if isinstance(label, st.Family) else ({}, ())
            if indices:
                needs, branches = self._body(action, own)
            else:
                needs, branches = shared = shared or self._body(action, own)
            numbers, landings = self.names.declare(label, action), count_landings(branches)
            for sources, value in self._sources(action.places):
                if value and dict(needs.values).get(value[0], value[1]) != value[1]:
                    continue
                met = needs._replace(values=tuple(sorted({*needs.values, value}))) if value else needs
                self._count(len(sources) * landings * len(numbers), action.span)
                for number in numbers:
                    rule = self._rule(Rule(number, met, branches, action.span, indices))
                    if self._is_wide(len(sources) * landings):
                        self.bundles.append(Bundle(rule, sources, None))
                    else:
                        self._offer(rule, sources.tolist(), branches)

    def _offer(self, rule: int, sources: list[int], branches: tuple[Branch, ...]) -> None:
        for branch in branches:
            if branch.destinations is not None:
                self._join(rule, sources, branch.destinations.tolist())
                continue
            for source in sources:
                self.graph.add_edge(source, source, rule)

    def _indices(self, family: st.Family, action: st.Action) -> tuple[Locals, tuple[Index, ...]]:
        own: dict[str, Local] = {}
        indices = []
        for name, first, last in family.indices:
            if name.text in own:
                self.problems.error(name.span, f"two indices are called `{name.text}`", "rename one of them")
                continue
            local, ends = FIRST_LOCAL - len(own), [self.declared.number(end, own) for end in (first, last)]
            indices.append(Index(local, ends[0], ends[1], first.span.to(last.span)))
            own[name.text] = Local(Typed((Read("local", local),), NUMBER), name)
            self.program.symbols.declare("local", name, action, name.span)
        return own, tuple(indices)

    def _body(self, action: st.Action, own: Locals) -> tuple[Needs, tuple[Branch, ...]]:
        clauses, outcomes = self.program.clauses, action.outcomes
        if action.block is not None:
            return self._block_body(action, own)
        if len(outcomes) == 1:  # with one outcome it is plain what every clause belongs to
            stated = [shared := clauses(action.clauses + outcomes[0].clauses, "an action")]
        else:
            shared = clauses(action.clauses, "an action, before its `->`,")
            stated = [clauses(outcome.clauses, "an outcome") for outcome in outcomes]
        given = [each["chance"].value if "chance" in each else None for each in stated]
        if all(chance is None or not chance.terms or self.declared.is_constant(chance, own) for chance in given):
            chances = [(chance,) for chance in self.numbers.shares(given)]
        else:
            chances = [self.declared.number(chance, own) if chance else () for chance in given]  # type: ignore[misc]
        branches = [
            Branch(
                self._destinations(outcome),
                chance,
                read_script(self.declared, action, each.values(), own),
                (at or action).span,
            )
            for outcome, chance, each, at in zip(outcomes, chances, stated, given)
        ]
        return self._needs(shared, own), tuple(branch for branch in branches if branch.chance != (0.0,))

    def _block_body(self, action: st.Action, own: Locals) -> tuple[Needs, tuple[Branch, ...]]:
        lines: list[st.Let | st.Clause] = list(action.clauses)
        arrows: list[st.Outcome] = []
        for line in action.block or ():
            if isinstance(line, st.Outcome):
                if arrows:
                    span = line.place.span if line.place else action.span
                    self.problems.error(
                        span, "a second `->` in this block", "for one of several places, name an `area`"
                    )
                arrows.append(line)
                lines += line.clauses
            elif not isinstance(line, st.Broken):
                lines.append(line)
        once = [line for line in lines if isinstance(line, st.Clause) and line.keyword not in ("reward", "sets")]
        needs = self._needs(self.program.clauses(once, "an action's block"), own)
        return needs, (
            Branch(
                self._destinations(arrows[0]) if arrows else None, script=read_script(self.declared, action, lines, own)
            ),
        )

    def _needs(self, clauses: dict[str, st.Clause], own: Locals) -> Needs:
        return self.declared.needs(clauses["needs"].value, own) if "needs" in clauses else ALWAYS

    def _destinations(self, outcome: st.Outcome) -> Ints | None:
        return self.places.resolve([outcome.place], "a destination", keep_rooms=True) if outcome.place else None

    def _sources(self, forms: st.Places | None) -> list[tuple[Ints, tuple[int, int] | None]]:
        """Where an action is offered, and the variable's value that this asks for, if any."""
        if forms is None:
            return [(self._everywhere, None)]
        plain, found = [], list[tuple[Ints, tuple[int, int] | None]]()
        for form in forms:
            if isinstance(form, st.Name) and (
                form.text in self.inventory.variables or self.program.may_declare(form.text, "var")
            ):
                if (index := self.inventory.variable(form)) is not None:
                    for value, name in enumerate(self.inventory.layers.variables[index].values):
                        if (named := self.places.named(name)) is not None:
                            found.append((named[~self.layout.obstacles[named]], (index, value)))
            else:
                plain.append(form)
        return [(self.places.resolve(plain), None), *found]

    def _rule(self, rule: Rule) -> int:
        self.rules.append(rule)
        return len(self.rules) - 1

    def _join(self, rule: int, sources: Iterable[int], targets: Iterable[int]) -> None:
        for source in sources:
            for target in targets:
                self.graph.add_edge(source, target, rule)

    def _bundle(self, rule: int, sources: Iterable[int], targets: Iterable[int]) -> None:
        self.bundles.append(Bundle(rule, np.array(sources, np.int32), np.array(targets, np.int32)))

    def _is_wide(self, edges: int) -> bool:
        return edges > (_WIDE if self._outcomes < _CROWDED else _NARROW)

    def _count(self, outcomes: int, span: Span) -> None:
        self._outcomes += outcomes
        if outcomes > self.widest[0]:
            self.widest = outcomes, span
        if self._outcomes > limits.OUTCOMES:
            self.problems.too_large(span, f"this makes {self._outcomes:,} outcomes", limits.OUTCOMES)
        spend(prices.EDGE * min(outcomes, _WIDE))

    def _block(self, block: st.Block) -> Iterable[tuple[Ints, list[int]]]:
        """Takes doors out of the graph. Lowering closes the rest, since only it knows a family's actions."""
        where = self.places.resolve(block.places)
        for form in block.actions:
            if self.layout.n_cells == 0 and names_moves(self.declared, self.names, form, alone=True):
                continue
            closed = where[where < self.layout.rooms.count] if names_moves(self.declared, self.names, form) else where
            if len(closed) and (numbers := self.names.find(form)):
                yield closed, numbers
                self._remove_doors(closed, [number - FIRST_DOOR for number in numbers])

    def _remove_doors(self, sources: Ints, targets: list[int]) -> None:
        graph, wanted = self.graph, set(targets)
        for source in graph.nbunch_iter(sources.tolist() if len(graph) else []):
            leads_to = graph.succ[source]
            for target in [each for each in min(wanted, leads_to, key=len) if each in wanted and each in leads_to]:
                doors = [rule for rule in leads_to[target] if self.rules[rule].action is None]
                graph.remove_edges_from((source, target, rule) for rule in doors)

    def _remove_rooms(self) -> None:
        """With each go its doors. Lowering drops the actions that could lead there, which may turn on the state."""
        is_gone = self.layout.obstacles
        self.graph.remove_nodes_from(np.flatnonzero(is_gone[: self.layout.rooms.count]).tolist())
        self.bundles = [
            Bundle(rule, sources, None if targets is None else targets[~is_gone[targets]])
            for rule, sources, targets in self.bundles
        ]
