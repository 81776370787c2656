"""Where each outcome leads, and what it pays. Rewards are applied only here."""

import math
from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from qldsl.compiler.formulas import Formula, constant
from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.closeness import Closeness
from qldsl.compiler.lower.scripts import past_the_limit
from qldsl.compiler.lower.space import Fault, Space
from qldsl.compiler.lower.table import OutcomeTable
from qldsl.compiler.plan import Payment
from qldsl.model.rows import Floats, Ints, Mask, marked, offsets
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend

_BLOCK = 1 << 16
"""Outcomes worked on at once: temporaries this small stay in the cache, and add nothing to the peak."""


class Steps(NamedTuple):
    """For each outcome."""

    next_state: Ints
    reward: Floats
    """NaN where the plain reward is not yet known."""
    picks: Mask
    """It picks up an item."""
    gains: Mask
    """A reward of its that depends on the state is positive."""
    fault: Ints


def take_steps(space: Space, table: OutcomeTable, actions: Actions, winner: Ints) -> Steps:
    count, firsts = len(table.landing), offsets(table.size)
    # Zeros take no memory until they are written to.
    steps = Steps(
        np.empty(count, np.int32),
        np.empty(count),
        np.zeros(count, bool),
        np.zeros(count, bool),
        np.zeros(count, np.int32),
    )
    tariff = _Tariff(space, table, actions, winner)
    for first, last in pairwise(np.unique(firsts.searchsorted([*range(0, count, _BLOCK), count])).tolist()):
        outcomes = slice(firsts[first], firsts[last])
        _Block(tariff, slice(first, last), outcomes, Steps._make(column[outcomes] for column in steps)).fill()
    return steps


class _Tariff:
    """What all blocks share. Each event has an amount for each thing that it may be about, and then one for none."""

    def __init__(self, space: Space, table: OutcomeTable, actions: Actions, winner: Ints) -> None:
        self.space, self.table, self.winner, plan = space, table, winner, space.plan
        self.has_faults, self.has_exits = table.effects["fault"].any(), table.effects["exits"].any()
        self.items_at = space.layers.items_at(np.arange(plan.layout.n_places))
        self.pays_anywhere = np.array([end.places is None and not end.on_exit for end in plan.ends.ranked] + [False])
        self.pays_entering = np.array([not end.on_exit for end in plan.ends.ranked] + [False])
        self.closeness = Closeness(space) if plan.rewards.unit == "closeness" else None
        self.amounts: dict[str, Floats] = {}
        self.computed: dict[str, list[tuple[Mask, Payment]]] = defaultdict(list)
        sizes = {
            "taking": actions.count,
            "bumping": 1,
            "item": 1 << len(space.layers.items),
            "end": len(plan.ends.ranked),
        }
        for payment in plan.rewards.payments:
            event, where, size = payment.event, payment.where, sizes.get(payment.event, plan.layout.n_places)
            if event == "taking":
                where = actions.meant_by(where)
            elif event == "item":  # what is picked up is a set of bits
                where = np.flatnonzero(np.arange(size) & sum(1 << bit for bit in where.tolist()))
            if event not in self.amounts:
                self.amounts[event] = np.full(size + 1, math.nan)
            if (amount := constant(payment.amount)) is None:
                spend(prices.ARRAY_PASS * (size + len(table.landing)))
                self.computed[event].append((marked(size + 1, where), payment))
            else:
                self.amounts[event][where] = _add(self.amounts[event][where], amount)


class _Block:
    def __init__(self, tariff: _Tariff, pairs: slice, outcomes: slice, out: Steps) -> None:
        self.tariff, self.space, self.pairs, self.out = tariff, tariff.space, pairs, out
        self.landing, self._effect = (column[outcomes].astype(np.intp) for column in tariff.table[3:5])

    @cached_property
    def state(self) -> Ints:
        return self._of_pairs(self.tariff.table.source)

    def fill(self) -> None:
        tariff, space, out, landing = self.tariff, self.space, self.out, self.landing
        layer: Any = self.state // np.int32(len(space.places)) if space.layers.count > 1 else 0
        after = layer + self._own("change") if space.layers.variables else layer
        picked = tariff.items_at[landing] & ~layer if space.layers.items else 0
        out.next_state[:] = space.number(landing, after | picked)
        stated = self._own("reward")
        if space.layers.items:
            out.picks[:] = picked != 0
        if not space.plan.rewards.plain:
            out.gains[:] = stated > 0
        if tariff.has_faults:
            out.fault[:] = self._own("fault")
        for event in tariff.amounts:
            for about in self._about(event, picked):
                stated = _add(stated, tariff.amounts[event][about])
                for is_about, payment in tariff.computed.get(event, ()):
                    paid = self._computed(payment.amount, payment.span, is_about[about])
                    stated = _add(stated, paid)
                    out.gains[:] |= (paid > 0) & (event != "item")
        is_plain = np.isnan(stated)
        out.reward[:] = np.where(is_plain, self._plain(is_plain, layer), stated)
        if (tariff.has_faults or tariff.computed or constant(space.plan.rewards.plain) is None) and out.fault.any():
            out.next_state[out.fault > 0] = self.state[out.fault > 0]  # so that no state arises only by a fault

    def _own(self, name: str) -> Any:
        return self.tariff.table.effects[name][self._effect]

    def _of_pairs(self, column: Ints) -> Ints:
        return np.repeat(column[self.pairs], self.tariff.table.size[self.pairs])

    def _about(self, event: str, picked: Any) -> list[Ints]:
        """For each outcome, what the event is about, or -1."""
        tariff = self.tariff
        match event:
            case "entering":
                found = [np.where(self._own("enters"), self.landing, -1)]
                portal = self._own("portal") if self.space.plan.layout.portals else None
                return found if portal is None else [*found, np.where(portal != self.landing, portal, -1)]
            case "leaving":
                return [self.space.places[self.state % len(self.space.places)]]
            case "taking":
                return [self._of_pairs(tariff.table.action)]
            case "bumping":
                return [self._own("bumps") - 1]
            case "item":
                return [np.broadcast_to(picked, len(self.landing))]
        end = tariff.winner[self.out.next_state]
        is_paid = (self._own("enters") & tariff.pays_entering[end]) | tariff.pays_anywhere[end]
        return [np.where(is_paid | self._own("exits") if tariff.has_exits else is_paid, end, -1)]

    def _computed(self, amount: Formula, span: Span, is_paid: Mask) -> Floats:
        def explain(row: int) -> Fault:
            return Fault(span, states.cause(row)[0]) if np.isnan(values[row]) else past_the_limit(span, values[row])

        rows, paid = np.flatnonzero(is_paid), np.full(len(is_paid), math.nan)
        states = self.space.states(self.state[rows])
        values = states.value(amount)
        is_faulty = ~(np.abs(values) <= limits.REWARD)
        paid[rows] = np.where(is_faulty, 0, values)
        self.out.fault[rows] += self.space.faults(is_faulty & (self.out.fault[rows] == 0), explain)
        return paid

    def _plain(self, is_plain: Mask, layer: Ints) -> Floats | float:
        rewards = self.space.plan.rewards
        amount: Any = constant(rewards.plain) if rewards.plain else math.nan
        if amount is None:
            amount = self._computed(rewards.plain, rewards.plain_span, is_plain)
        if self.tariff.closeness:
            return self.tariff.closeness.scaled(amount, self.landing, layer)
        return np.where(self._own("diagonal"), amount * math.sqrt(2), amount) if rewards.unit == "distance" else amount


def _add(first: Floats, second: Floats | float) -> Floats:
    """The sum of the rewards that are stated, and NaN where neither is."""
    return np.where(np.isnan(second), first, np.where(np.isnan(first), second, first + second))
