"""Rows of state, action, chance, next state and reward, as `action` statements."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from qldsl.formats.read import rooms
from qldsl.formats.read.process import ROUNDING, impossible_chance, wrong_sum
from qldsl.formats.read.reading import WHOLE
from qldsl.source.diagnostics import Span
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.syntax import statements as st


class Transition(NamedTuple):
    state: str
    action: str
    chance: float | None
    """None shares evenly what the others leave."""
    next_state: str
    reward: float | None
    """None is the plain reward."""


def trap(names: Collection[str], ways_in: Iterable[Transition]) -> st.Trap:
    """Where every way in states its own reward, the trap adds nothing to it."""
    inside = set(names)
    is_paid = all(row.reward is not None for row in ways_in if row.next_state in inside)
    return st.Trap(rooms.places(names), rooms.paying(0.0 if is_paid else None))


def actions(rows: Sequence[Transition]) -> list[st.Statement]:
    spend(prices.READ_STATEMENT * len(rows))
    groups: dict[tuple[str, str], list[Transition]] = defaultdict(list)
    for row in rows:
        groups[row.state, row.action].append(row)
    return [_action(group) for group in groups.values()]


def _action(rows: list[Transition]) -> st.Action:
    first = rows[0]
    where = f"action `{first.action}` at `{first.state}`"
    for row in rows:
        if row.chance is not None and not 0 <= row.chance <= 1 + ROUNDING:
            raise impossible_chance(where, row.chance)
        if row.reward is not None:
            rooms.check_reward(row.reward, where)
    total = math.fsum(row.chance or 0.0 for row in rows)
    shares_the_rest = any(row.chance is None for row in rows)
    if total > 1 + ROUNDING or (total < 1 - ROUNDING and not shares_the_rest):
        raise wrong_sum(where, total)
    scale = max(total, 1.0) if shares_the_rest else total
    outcomes = []
    for row in rows:
        chance = (
            () if row.chance is None or len(rows) == 1 else (st.Clause("chance", st.Expression.of(row.chance / scale)),)
        )
        outcomes.append(st.Outcome(st.Name(row.next_state), chance + rooms.paying(row.reward)))
    return st.Action([st.Name(first.action)], [st.Name(first.state)], outcomes, span=Span(*WHOLE))
