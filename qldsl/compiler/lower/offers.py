"""Which doors and actions each state is offered, with every family spelt out."""

from math import prod
from typing import NamedTuple

import numpy as np

from qldsl.compiler.formulas import Read, reads, shape_of
from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.candidates import Candidates, Kind
from qldsl.compiler.lower.grouping import RowsByKey, Shapes, distinct
from qldsl.compiler.lower.space import Space
from qldsl.compiler.plan import ALWAYS, FIRST_LOCAL, Rule, count_landings
from qldsl.compiler.states import States, layers_with
from qldsl.model.layers import Layers
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Floats, Ints
from qldsl.support import limits, prices
from qldsl.support.budget import spend

_CANDIDATES = 1 << 18
"""Tried at once."""
_FEW = 100
"""A `block` that closes no more pairs than this is looked up with the others."""
_PLAIN = Kind(0, (), (), ())


class Offers(NamedTuple):
    """In the order of their states, and there: doors by destination, then actions as written."""

    state: Ints
    action: Ints
    rule: Ints
    fault: Ints
    indices: Floats
    """A column for each index of the widest family."""

    def take(self, rows: Ints) -> "Offers":
        return Offers._make(column[rows] for column in self)

    def states(self, space: Space) -> States:
        states = space.states(self.state)
        states.given = {Read("local", FIRST_LOCAL - index): column for index, column in enumerate(self.indices.T)}
        return states


def find_offers(space: Space, other_outcomes: int) -> tuple[Offers, Actions]:
    layers, rules = space.layers, space.plan.ways.rules
    source, action, rule = _offered(space)
    strides = [layers.stride(variable) for variable in range(len(layers.variables))]
    offset = np.array([sum([value * strides[v] for v, value in each.needs.values]) for each in rules], np.int32)
    kinds = list(Shapes(map(_kind, rules)).split(rule))
    size = np.array([count_landings(each.branches) for each in rules], float)
    count = other_outcomes + sum(size[rule[rows]].sum() * _count_layers(layers, kind) for kind, rows, _ in kinds)
    space.check_outcomes(count, space.plan.largest)
    spend(prices.OUTCOME * int(count))

    width, none = max((len(kind.ranges) for kind, _, _ in kinds), default=0), np.zeros(0, np.int32)
    found, so_far = [Offers(none, none, none, none, np.zeros((0, width)))], other_outcomes
    for kind, rows, constants in kinds:
        every = layers_with(layers, kind.items, kind.pinned)
        at_once = len(every) if kind.ranges else _CANDIDATES // len(rows) + 1  # a family is judged whole
        for free in np.split(every, range(at_once, len(every), at_once)):
            slot = np.tile(rows.astype(np.int32), len(free))
            states = States(space.plan.layout, layers, source[slot], (free[:, None] + offset[rule[rows]]).ravel())
            states.given = {part: np.tile(own, len(free)) if np.ndim(own) else own for part, own in constants.items()}
            candidates = Candidates(states, slot, rule[slot], np.zeros_like(slot))
            found.append(_narrowed(space, kind, candidates, width, so_far))
            so_far += len(found[-1].state)
    offers = Offers(*map(np.concatenate, zip(*found)))
    del found
    if (np.diff(key := offers.state.astype(np.int64) * len(rule) + offers.action) < 0).any():
        offers = offers.take(np.argsort(key, kind="stable"))
    offers, actions = _named(space, offers._replace(action=action[offers.action]))
    return _less_closed(space, offers, actions), actions


def _offered(space: Space) -> tuple[Ints, Ints, Ints]:
    """The source, action and rule of each door and action: doors by destination, then actions as written."""
    graph, rules, bundles = space.plan.ways[:3]
    keyed = [part for u, out in graph.adjacency() for v, keys in out.items() for k in keys for part in (u, v, k)]
    edges = [np.array(keyed, np.int32).reshape(-1, 3).T]
    for rule, sources, targets in bundles:
        ends = np.meshgrid(sources, sources[:1] if targets is None else targets, np.int32(rule))
        edges.append(np.stack([each.ravel() for each in ends]).astype(np.int32))
    source, target, rule_of = np.concatenate(edges, axis=1)
    named = np.array([-1 if rule.action is None else rule.action for rule in rules], np.int32)[rule_of]
    action = np.where(named < 0, target + FIRST_DOOR, named)
    order = np.lexsort((rule_of, np.where(named < 0, target, len(space.standable)), source))
    order = order[space.standable[source[order]]]
    pairs = np.stack([source[order], action[order], rule_of[order]])
    is_new = np.ones(len(order), bool)  # an action with several outcomes has an edge for each
    is_new[1:] = (pairs[:, 1:] != pairs[:, :-1]).any(axis=0)
    return pairs[0, is_new], pairs[1, is_new], pairs[2, is_new]


def _kind(rule: Rule) -> tuple[Kind, list[float]]:
    needs, constants = rule.needs, list[float]()
    if needs is ALWAYS and not rule.indices:
        return _PLAIN, constants
    ranges = tuple((shape_of(index.first, constants), shape_of(index.last, constants)) for index in rule.indices)
    pinned = tuple([variable for variable, _ in needs.values])
    return Kind(needs.items, pinned, shape_of(needs.rest, constants), ranges), constants


def _count_layers(layers: Layers, kind: Kind) -> int:
    return layers.count // (prod(len(layers.variables[each].values) for each in kind.pinned) << kind.items.bit_count())


def _narrowed(space: Space, kind: Kind, found: Candidates, width: int, so_far: int) -> Offers:
    """For now, `action` holds the slot."""
    reads_index = bool(reads([kind.rest], "local"))
    if kind.rest and not reads_index:
        found = found.meeting(space, kind.rest)
    for index in range(len(kind.ranges)):
        found = found.spelt_out(space, index, kind, so_far)
    if reads_index:
        found = found.meeting(space, kind.rest)
    states, indices = found.states, np.zeros((len(found.slot), width))
    for index in range(len(kind.ranges)):
        indices[:, index] = np.nan_to_num(states.given[Read("local", FIRST_LOCAL - index)])
    return Offers(space.number(states.place, states.layer), found.slot, found.rule, found.fault, indices)


def _named(space: Space, offers: Offers) -> tuple[Offers, Actions]:
    rules = space.plan.ways.rules
    widths = np.array([len(rule.indices) for rule in rules], np.int32)[offers.rule]
    rows = np.flatnonzero(widths)
    some, which = distinct([offers.action[rows], widths[rows], *offers.indices[rows].T])
    if len(some) > limits.LISTED_NAMES:
        span = rules[offers.rule[rows[0]]].span
        space.problems.too_large(span, f"this makes {len(some):,} actions", limits.LISTED_NAMES)
    spend(prices.LISTED_NAME * len(some))
    columns = (
        offers.action[rows[some]].tolist(),
        widths[rows[some]].tolist(),
        offers.indices[rows[some]].astype(np.int64).tolist(),
    )
    actions = Actions(space.plan, [(family, tuple(own[:width])) for family, width, own in zip(*columns)])
    offers.action[rows] = np.array(actions.numbers, np.int32)[which]
    return offers._replace(action=actions.renumbered(offers.action)), actions


def _less_closed(space: Space, offers: Offers, actions: Actions) -> Offers:
    if not space.plan.ways.closed:
        return offers
    place, is_open = space.place_of(offers.state), np.ones(len(offers.state), bool)
    by_place, keys = RowsByKey(place, len(space.standable)), [np.zeros(0, np.int64)]
    for where, numbers in space.plan.ways.closed:
        meant = actions.meant_by(numbers)
        if len(where) * len(meant) <= _FEW:
            keys.append(np.add.outer(where.astype(np.int64) * actions.count, meant).ravel())
            continue
        rows = by_place.rows(where)
        spend(prices.STATE * len(rows))
        is_open[rows] &= ~np.isin(offers.action[rows], meant)
    is_open &= ~np.isin(place.astype(np.int64) * actions.count + offers.action, np.concatenate(keys))
    return offers.take(np.flatnonzero(is_open))
