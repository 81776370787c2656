"""Where each outcome leads, and what it pays. Rewards are applied only here."""

import math
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qldsl.compiler.formulas import Formula, constant, shape_of
from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.closeness import Closeness
from qldsl.compiler.lower.grouping import Shapes, shape_and_constants
from qldsl.compiler.lower.scripts import past_the_limit
from qldsl.compiler.lower.space import Fault, Space
from qldsl.compiler.lower.table import OutcomeTable
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend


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


def take_steps(tariff: "Tariff", table: OutcomeTable) -> Steps:
    kinds = np.int32, np.float64, np.bool_, np.bool_, np.int32
    steps = Steps._make(np.zeros(len(table.landing), kind) for kind in kinds)
    _Slab(tariff, table, steps).fill()
    return steps


class _Sheet:
    """Rewards that depend on the state, are about different things, and differ only in their constants."""

    def __init__(self, which: Ints) -> None:
        self.which = which
        """For each thing, its reward's index, or -1."""
        self.amounts: list[Formula] = []
        self.spans: list[Span] = []

    def add(self, where: Ints, amount: Formula, span: Span) -> None:
        self.which[where] = len(self.amounts)
        self.amounts.append(amount)
        self.spans.append(span)

    @cached_property
    def shapes(self) -> Shapes[Formula]:
        return Shapes(map(shape_and_constants, self.amounts))


class Tariff:
    """Each event has an amount for each thing that it may be about, and then one for none."""

    def __init__(self, space: Space, actions: Actions, winner: Ints) -> None:
        self.space, self.winner, plan = space, winner, space.plan
        self.items_at = space.layers.items_at(np.arange(plan.layout.n_places))
        self.pays_anywhere = np.array([end.places is None and not end.on_exit for end in plan.ends.ranked] + [False])
        self.pays_entering = np.array([not end.on_exit for end in plan.ends.ranked] + [False])
        self.closeness = Closeness(space) if plan.rewards.unit == "closeness" else None
        self.amounts: dict[str, Floats] = {}
        self.computed: dict[str, list[_Sheet]] = defaultdict(list)
        latest: dict[tuple[str, Formula], _Sheet] = {}
        self.plain = _Sheet(np.zeros(1, np.int32))
        self.plain.add(np.zeros(1, np.int32), plan.rewards.plain, plan.rewards.plain_span)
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
                kind = event, shape_of(payment.amount, [])
                if kind not in latest or (latest[kind].which[where] >= 0).any():
                    spend(prices.ARRAY_PASS * size)
                    latest[kind] = _Sheet(np.full(size + 1, -1, np.int32))
                    self.computed[event].append(latest[kind])
                latest[kind].add(where, payment.amount, payment.span)
            else:
                self.amounts[event][where] = _add(self.amounts[event][where], amount)


class _Slab:
    def __init__(self, tariff: Tariff, table: OutcomeTable, out: Steps) -> None:
        self.tariff, self.space, self.table, self.out = tariff, tariff.space, table, out
        self.landing, self._effect = table.landing.astype(np.intp), table.effect.astype(np.intp)

    @cached_property
    def state(self) -> Ints:
        return np.repeat(self.table.source, self.table.size)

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
        if self.table.effects["fault"].any():
            out.fault[:] = self._own("fault")
        for event in tariff.amounts:
            for about in self._about(event, picked):
                stated = _add(stated, tariff.amounts[event][about])
                for sheet in tariff.computed.get(event, ()):
                    paid = self._computed(sheet, sheet.which[about])
                    stated = _add(stated, paid)
                    out.gains[:] |= (paid > 0) & (event != "item")
        is_plain = np.isnan(stated)
        out.reward[:] = np.where(is_plain, self._plain(is_plain, layer), stated)
        if out.fault.any():
            out.next_state[out.fault > 0] = self.state[out.fault > 0]  # so that no state arises only by a fault

    def _own(self, name: str) -> Any:
        return self.table.effects[name][self._effect]

    def _about(self, event: str, picked: Any) -> list[Ints]:
        """For each outcome, what the event is about, or -1."""
        tariff = self.tariff
        match event:
            case "entering":
                found = [np.where(self._own("enters"), self.landing, -1)]
                portal = self._own("portal") if self.space.plan.layout.portals else None
                return found if portal is None else [*found, np.where(portal != self.landing, portal, -1)]
            case "leaving":
                return [self.space.place_of(self.state)]
            case "taking":
                return [np.repeat(self.table.action, self.table.size)]
            case "bumping":
                return [self._own("bumps") - 1]
            case "item":
                return [np.broadcast_to(picked, len(self.landing))]
        end = tariff.winner[self.out.next_state]
        is_paid = (self._own("enters") & tariff.pays_entering[end]) | tariff.pays_anywhere[end]
        return [np.where(is_paid | self._own("exits"), end, -1)]

    def _computed(self, sheet: _Sheet, which: Ints) -> Floats:
        """`which` is each outcome's reward on the sheet, or -1."""

        def explain(row: int) -> Fault:
            span = sheet.spans[which[rows[row]]]
            return Fault(span, states.cause(row)[0]) if np.isnan(values[row]) else past_the_limit(span, values[row])

        spend(prices.ARRAY_PASS * len(which))
        rows, paid = np.flatnonzero(which >= 0), np.full(len(which), math.nan)
        if not len(rows):
            return paid
        [(amount, _, constants)], states = sheet.shapes.split(which[rows]), self.space.states(self.state[rows])
        states.given |= constants
        values = states.value(amount)
        is_faulty = ~(np.abs(values) <= limits.REWARD)
        paid[rows] = np.where(is_faulty, 0, values)
        self.out.fault[rows] += self.space.faults(is_faulty & (self.out.fault[rows] == 0), explain)
        return paid

    def _plain(self, is_plain: Mask, layer: Ints) -> Floats | float:
        rewards = self.space.plan.rewards
        amount: Any = constant(rewards.plain) if rewards.plain else math.nan
        if amount is None:
            amount = self._computed(self.tariff.plain, is_plain - 1)
        if self.tariff.closeness:
            return self.tariff.closeness.scaled(amount, self.landing, layer)
        return np.where(self._own("diagonal"), amount * math.sqrt(2), amount) if rewards.unit == "distance" else amount


def _add(first: Floats, second: Floats | float) -> Floats:
    """The sum of the rewards that are stated, and NaN where neither is."""
    return np.where(np.isnan(second), first, np.where(np.isnan(first), second, first + second))
