"""What a method is given, and the one update that every method makes.

A method is a module in `methods/` whose functions run interpreted or compiled. Only `update` is needed.

    remember(shape, learner) -> memory    allocates the method's own arrays, in plain Python
    act(agent, state, luck) -> action     by default, `exploring.choose`
    update(agent, step) -> updates made
    end_episode(agent)
    TABLES                                how many copies of the Q table it keeps; the first is its result
"""

from typing import Any, NamedTuple

import numpy as np

from qldsl.learn.table import QTable, store
from qldsl.support.tiers import Flat, helper, record_type

NO_ACTION = REMEMBERED = -1
SCHEDULED, AVERAGE, FALLING = range(3)
LOG_FIELDS = ("step", "planned", "copy", "action", "next_state", "next_action", "reward", "old", "ahead", "rate", "new")

_RATES = 4096
_FALLING_RATES = np.array([max(visits, 1) ** -0.7 for visits in range(_RATES)])


class Shape(NamedTuple):
    """All that a method may know of a world before it takes a step."""

    n_states: int
    n_actions: int
    """Over all states."""
    n_labels: int


class Agent(NamedTuple):
    table: QTable
    memory: Any
    n_states: int
    n_actions: int
    discount: float
    rate: float
    rate_kind: int
    explore: float
    explore_cut: int
    """`explore` in 2^32 parts."""
    softmax: bool
    planning: int
    key: int
    """Of its random numbers."""
    logs: bool
    log: Flat
    """Its first number is where the next row of LOG_FIELDS goes."""


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    label: int
    """The same whenever the same thing happens, and close to the action's other labels; or REMEMBERED."""
    next_action: int
    """NO_ACTION, unless a route forces it."""
    number: int
    """Its place in the agent's random numbers. The `planning` places after it are the method's to use."""
    luck: int
    """The bits at that place."""


new_agent, new_step = record_type(Agent), record_type(Step)


@helper
def move_towards(
    agent: Agent, step: Step, target: float, ahead: float, next_action: int = NO_ACTION, copy: int = 0
) -> None:
    """Q(S, A) ← (1 − α) Q(S, A) + α × target. A trace shows the value `ahead`, and the action that has it."""
    table, rate, state, action = agent.table, agent.rate, step.state, step.action
    if copy:
        state, action = state + copy * agent.n_states, action + copy * agent.n_actions
    if agent.rate_kind != SCHEDULED:
        table.visits[action] += 1
        rate = 1 / table.visits[action] if agent.rate_kind == AVERAGE else _falling(table.visits[action])
    old, is_planned = table.q[action], step.label == REMEMBERED
    new = (1 - rate) * old + rate * target  # written so, rate 1 replaces the old value exactly
    store(table, state, action, new, is_planned)
    if agent.logs:
        log, at = agent.log, int(agent.log[0])
        log[at], log[at + 1], log[at + 2], log[at + 3] = step.number, is_planned, copy, step.action
        log[at + 4], log[at + 5], log[at + 6], log[at + 7] = step.next_state, next_action, step.reward, old
        log[at + 8], log[at + 9], log[at + 10], log[0] = ahead, rate, new, at + len(LOG_FIELDS)


@helper
def _falling(visits: int) -> float:
    """About visits^−0.7, from a table and a scale, because a power costs more than the rest of the update."""
    scale = 1.0
    while visits >= _RATES:
        visits, scale = visits >> 4, scale * _FALLING_RATES[16]
    return _FALLING_RATES[visits] * scale
