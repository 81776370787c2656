"""Gathers the terms that a picture shows of a world."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from qldsl.compiler.formulas import Formula, constant
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.resolver import Overrides
from qldsl.model.terms import Posted, Terms
from qldsl.syntax import statements as st

_RULES = (
    st.Area, st.Moves, st.Block, st.Bump, st.Slip, st.Wind, st.Portal, st.Item, st.Variable, st.Lock, st.EachStep,
    st.Horizon, st.Trap, st.RewardEntering, st.RewardLeaving, st.RewardTaking, st.RewardBumping,
)  # fmt: skip


def terms_of(
    plan: FloorPlan, statements: Sequence[st.Statement], params: Mapping[str, float], overrides: Overrides
) -> Terms:
    def holds(statement: st.Statement) -> bool:
        """An option may have put another start or goal in its place."""
        if isinstance(statement, st.Start | st.StartValues):
            return overrides.start is None
        if isinstance(statement, st.Goal):
            return overrides.goal is None and statement.any == plan.ends.any_goal
        return isinstance(statement, _RULES)

    ways = [each.span for each in statements if isinstance(each, st.Door | st.Doors | st.Action)]
    slips = any(terrain.slips for terrain in plan.lattice.terrains)
    return Terms(list(_posted(plan)), [each.span for each in statements if holds(each)], ways, params, slips)


def _posted(plan: FloorPlan) -> Iterator[Posted]:
    for event, where, amount, _ in plan.rewards.payments:
        if event in ("entering", "leaving"):
            yield Posted(event, where, _amount(amount))
        elif event == "item":
            yield Posted(event, np.array([plan.layers.items[bit].place for bit in where], int), _amount(amount))
    for end in plan.ends.ranked:
        paid = _amount(end.reward) if end.reward else None
        yield Posted("goal" if end.is_goal else "trap", end.places, paid, end.needs.is_always, end.on_exit)


def _amount(formula: Formula) -> float:
    return math.nan if (amount := constant(formula)) is None else amount
