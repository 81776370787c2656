"""Rows of state, action, chance, next state and reward, as `action` statements."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from qldsl.formats.read import rooms
from qldsl.formats.read.process import ROUNDING
from qldsl.formats.read.reading import WHOLE, Misread, Offsets
from qldsl.model.model import Model
from qldsl.source.diagnostics import Span
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import figure
from qldsl.syntax import statements as st


class Transition(NamedTuple):
    state: str
    action: str
    chance: float | None
    """None shares evenly what the others leave."""
    next_state: str
    reward: float | None
    """None is the plain reward."""
    span: Offsets = WHOLE


def model_statements(model: Model) -> list[st.Statement]:
    """The rooms, doors or actions, goals and traps of a Model that has only rooms."""
    names, pair = model.state_names, model.for_outcomes(np.arange(model.n_pairs))
    state, action_names = model.pair_state[pair], model.pair_names()
    is_idle = model.ends.copy()
    is_idle[state[(state != model.next_state) | (model.reward != 0)]] = False
    columns = pair, state, model.chance, model.next_state, model.reward
    outcomes = list(zip(*(column[~is_idle[state]].tolist() for column in columns)))
    statements: list[st.Statement] = [rooms.declared(names)]
    if model.doors_only:
        statements += rooms.doors(names, {(source, target): reward for _, source, _, target, reward in outcomes})
    else:
        statements += actions([Transition(names[s], action_names[p], c, names[n], r) for p, s, c, n, r in outcomes])
        # An end with no action would get `stay`, a column that the table never had.
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for end in np.flatnonzero(is_idle).tolist():
            alike[tuple(action_names[own] for own in model.pairs(end))].append(names[end])
        stay = [st.Outcome(None, rooms.paying(0.0))]
        statements += [st.Action([*map(st.Name, own)], rooms.places(ends), stay) for own, ends in alike.items()]
    for is_goal, clauses in ((model.goals & model.ends, ()), (model.goals & ~model.ends, rooms.CONTINUING)):
        if is_goal.any():
            statements.append(st.Goal(rooms.places(model.names(np.flatnonzero(is_goal))), clauses))
    if len(traps := np.flatnonzero(model.ends & ~model.goals)):
        statements.append(trap(model.names(traps), ()))
    return statements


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
            raise Misread(f"{where} has a chance of {figure(row.chance)}", "a chance is from 0 to 1", row.span)
        if row.reward is not None:
            rooms.check_reward(row.reward, where, row.span)
    total = math.fsum(row.chance or 0.0 for row in rows)
    shares_the_rest = any(row.chance is None for row in rows)
    if total > 1 + ROUNDING or (total < 1 - ROUNDING and not shares_the_rest):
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
