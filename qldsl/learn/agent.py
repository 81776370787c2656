"""What a method is given, and the one update that every method makes.

A method is a module in `methods/` whose functions run interpreted or compiled. Only `update` is needed.

    remember(shape, learner) -> memory    allocates the method's own arrays, in plain Python
    memory.carried(renaming, shape)       the same memory in a changed world, in plain Python
    act(agent, state, luck) -> action     by default, `exploring.choose`
    update(agent, step) -> updates made
    end_episode(agent) -> updates made
    publish(agent)                        copies a table that it keeps elsewhere into the agent's
    TABLES                                how many copies of the Q table it keeps; the first is its result
    IS_LATE                               it holds updates back, so the end of the budget ends its episode

A prediction's table holds V: one entry for each state.
"""

from typing import Any, NamedTuple

import numpy as np

from qldsl.learn.table import QTable, store, store_and_rank
from qldsl.model.rows import Ints
from qldsl.settings import USUAL_EXPONENT
from qldsl.support.chance import LOW
from qldsl.support.tiers import Flat, helper, record_type

NO_ACTION = REMEMBERED = GONE = -1
Q, V = 0, -1
"""Which table an update is for. Further copies of Q count up from 1."""
RARE = 4
"""A bit in a kind of rate or of exploration that most loops are compiled without."""
SCHEDULED, AVERAGE, FALLING, POWER = 0, 1, 2, RARE
EPSILON, SOFTMAX, UCB = 0, 1, RARE
LOG_FIELDS = (
    "step", "planned", "copy", "action", "next_state", "next_action", "reward", "old", "ahead", "rate", "new",
    "span", "bonus", "error", "eligibility",
)  # fmt: skip
SPAN, BONUS, ERROR, ELIGIBILITY = range(-4, 0)
"""The fields that only some methods fill."""

_RATES = 4096
_FALLING_RATES = np.array([max(visits, 1) ** USUAL_EXPONENT for visits in range(_RATES)])


class Shape(NamedTuple):
    """All that a method may know of a world before it takes a step."""

    n_states: int
    n_actions: int
    """Over all states."""
    n_entries: int
    """Of its table."""
    first_label: Ints
    """For each action; and last, how many labels there are."""
    discount: float
    is_certain: bool


class Agent(NamedTuple):
    table: QTable
    memory: Any
    n_states: int
    n_actions: int
    discount: float
    rate: float
    """Or for a POWER of the visits, its exponent."""
    rate_kind: int
    explore: float
    explore_cut: int
    """`explore` in 2^32 parts."""
    explore_kind: int
    taken: Flat
    """Under UCB, how often each action has been."""
    policy: Any
    """For a prediction, the Lottery of each state's actions."""
    planning: int
    key: int
    """Of its random numbers."""
    logs: bool
    log: Flat
    """Its first number is where the next row of LOG_FIELDS goes."""
    is_restless: bool = False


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
    agent: Agent, step: Step, target: float, ahead: float, next_action: int = NO_ACTION, copy: int = Q
) -> float:
    """Q(S, A) ← (1 − α) Q(S, A) + α × target, which it returns. A trace shows the value `ahead`, and its action."""
    table, rate, state, entry = agent.table, agent.rate, step.state, step.action
    if copy:
        entry = state if copy == V else entry + copy * agent.n_actions & LOW
        state = state + max(copy, 0) * agent.n_states & LOW
    if agent.rate_kind != SCHEDULED:
        rate = rate_of_visit(agent, entry)
    old = table.q[entry]
    new = (1 - rate) * old + rate * target  # written so, rate 1 replaces the old value exactly
    if agent.is_restless and step.label != REMEMBERED:
        store_and_rank(table, state, entry, new)
    else:
        store(table, state, entry, new, step.label == REMEMBERED)
    if agent.logs:
        log_update(agent, step, copy, next_action, old, ahead, rate, new)
    return new


@helper
def rate_of_visit(agent: Agent, entry: int) -> float:
    """Count a visit. The usual power comes from a table and a scale, as it costs more than the rest of an update."""
    visits = agent.table.visits[entry] = agent.table.visits[entry] + 1
    if agent.rate_kind == AVERAGE:
        return 1 / visits
    if agent.rate_kind == POWER:
        return float(visits) ** agent.rate
    scale = 1.0
    while visits >= _RATES:
        visits, scale = visits >> 4, scale * _FALLING_RATES[16]
    return float(_FALLING_RATES[visits] * scale)


@helper
def earlier_step(state: int, action: int, reward: float, next_state: int, number: int) -> Step:
    """A real step whose update comes late, with all the reward since, and where the agent is now."""
    return new_step(state, action, reward, next_state, 0, NO_ACTION, number, 0)


@helper
def log_update(
    agent: Agent, step: Step, copy: int, next_action: int, old: float, ahead: float, rate: float, new: float
) -> None:
    log, at = agent.log, int(agent.log[0])
    log[at], log[at + 1], log[at + 2], log[at + 3] = step.number, step.label == REMEMBERED, copy, step.action
    log[at + 4], log[at + 5], log[at + 6], log[at + 7] = step.next_state, next_action, step.reward, old
    log[at + 8], log[at + 9], log[at + 10], log[0] = ahead, rate, new, at + len(LOG_FIELDS)


@helper
def annotate(agent: Agent, field: int, value: float) -> None:
    """Add to what a trace shows of the last update."""
    if agent.logs:
        agent.log[int(agent.log[0]) + field] = value
