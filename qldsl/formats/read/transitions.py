"""Rows of state, action, chance, next state and reward, as `action` statements."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from qldsl.formats.read import rooms
from qldsl.formats.read.reading import WHOLE, Misread, Offsets
from qldsl.source.diagnostics import Span
from qldsl.support.budget import spend
from qldsl.support.words import figure
from qldsl.syntax import statements as st

COLUMNS = ("state", "action", "chance", "next_state", "reward")
_SHOWN_AT_ENDS = 32
_ROUNDING = 1e-6
"""Chances in single precision sum to 1 within this."""


class Transition(NamedTuple):
    state: str
    action: str
    chance: float | None
    """None shares evenly what the others leave."""
    next_state: str
    reward: float | None
    """None is the plain reward."""
    span: Offsets = WHOLE


def transition_statements(
    rows: Sequence[Transition], goals: Collection[str] | None, states: Iterable[str] = ()
) -> list[st.Statement]:
    """A state with no row of its own is an end. `states` sets the order, which is otherwise the rows'."""
    if not rows:
        raise Misread("there are no transitions", "give rows of state, action, chance, next state and reward")
    acting = dict.fromkeys(row.state for row in rows)
    names = list(dict.fromkeys([*states, *acting, *(row.next_state for row in rows)]))
    if "" in names or not all(row.action for row in rows):
        raise Misread("a state or an action has an empty name")
    ends = [name for name in names if name not in acting]
    statements = [rooms.declared(names), *actions(rows)]
    if ends:  # an end with no action would get `stay`, a column that the table never had
        shown = [st.Name(name) for name in dict.fromkeys(row.action for row in rows)][:_SHOWN_AT_ENDS]
        statements.append(st.Action([*shown], rooms.places(ends), [st.Outcome(None, rooms.paying(0.0))]))
    if goals is None:
        best = best_ways_in(rows)
        goals = successes({end: best.get(end, -math.inf) for end in ends})
    wanted = set(goals)
    if chosen := [name for name in names if name in wanted]:
        statements.append(st.Goal(rooms.places(chosen)))
    if traps := [end for end in ends if end not in wanted]:
        statements.append(trap(traps, rows))
    return statements


def best_ways_in(rows: Iterable[Transition]) -> dict[str, float]:
    """The most that any step into each state pays."""
    best: dict[str, float] = {}
    for row in rows:
        if row.chance != 0:
            best[row.next_state] = max(best.get(row.next_state, -math.inf), row.reward or 0.0)
    return best


def successes(ends: Mapping[str, float]) -> list[str]:
    """A table does not say which ends are goals: take those that pay to enter, or failing that, cost least."""
    most = max(ends.values(), default=0.0)
    return [end for end, reward in ends.items() if reward > 0 or reward == most > -math.inf]


def trap(names: Collection[str], ways_in: Iterable[Transition]) -> st.Trap:
    """Where every way in states its own reward, the trap adds nothing to it."""
    inside = set(names)
    is_paid = all(row.reward is not None for row in ways_in if row.next_state in inside)
    return st.Trap(rooms.places(names), rooms.paying(0.0 if is_paid else None))


def actions(rows: Sequence[Transition]) -> list[st.Statement]:
    spend(5000 * len(rows))
    groups: dict[tuple[str, str], list[Transition]] = defaultdict(list)
    for row in rows:
        groups[row.state, row.action].append(row)
    return [_action(group) for group in groups.values()]


def _action(rows: list[Transition]) -> st.Action:
    first = rows[0]
    where = f"action `{first.action}` at `{first.state}`"
    for row in rows:
        if row.chance is not None and not 0 <= row.chance <= 1 + _ROUNDING:
            raise Misread(f"{where} has a chance of {figure(row.chance)}", "a chance is from 0 to 1", row.span)
        if row.reward is not None:
            rooms.check_reward(row.reward, where, row.span)
    total = math.fsum(row.chance or 0.0 for row in rows)
    shares_the_rest = any(row.chance is None for row in rows)
    if total > 1 + _ROUNDING or (total < 1 - _ROUNDING and not shares_the_rest):
        message = f"the chances of {where} sum to {figure(total, 12)}, not 1"
        raise Misread(message, "give each of its outcomes once, with enough digits", first.span)
    scale = max(total, 1.0) if shares_the_rest else total
    outcomes = []
    for row in rows:
        chance = (
            () if row.chance is None or len(rows) == 1 else (st.Clause("chance", st.Expression.of(row.chance / scale)),)
        )
        outcomes.append(st.Outcome(st.Name(row.next_state), chance + rooms.paying(row.reward)))
    return st.Action([st.Name(first.action)], [st.Name(first.state)], outcomes, span=Span(*first.span))
