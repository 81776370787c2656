"""The policy that a learner follows: ε-greedy, or softmax."""

import math

from qldsl.learn.agent import NO_ACTION, Agent, Step
from qldsl.learn.table import QTable, argmax_q
from qldsl.support.chance import LOW, below, draw
from qldsl.support.tiers import helper


@helper
def choose(agent: Agent, state: int, luck: int) -> int:
    """It reads the high half of `luck`, and the world the low."""
    table = agent.table
    if agent.softmax:
        return _softmax(table, state, agent.explore, draw(luck, 1))
    if luck >> 32 < agent.explore_cut:
        first = table.first[state]
        return first + below(draw(luck, 1), table.first[state + 1] - first)
    if table.rival[state] < table.best[state]:
        return table.greedy[state]
    return argmax_q(table, state, draw(luck, 1))


@helper
def choose_next(agent: Agent, step: Step) -> int:
    """The action to take after this step."""
    return choose(agent, step.next_state, draw(step.luck, 2)) if step.next_action == NO_ACTION else step.next_action


@helper
def mean_q(agent: Agent, state: int) -> float:
    """Σ_a π(a | state) Q(state, a), under this policy."""
    table, total, weights = agent.table, 0.0, 0.0
    for action in range(table.first[state], table.first[state + 1]):
        weight = math.exp((table.q[action] - table.best[state]) / agent.explore) if agent.softmax else 1.0
        total += weight * table.q[action]
        weights += weight
    if agent.softmax:
        return total / weights
    return (1 - agent.explore) * table.best[state] + agent.explore * total / weights


@helper
def _softmax(table: QTable, state: int, temperature: float, luck: int) -> int:
    first, last, total = table.first[state] + 0, table.first[state + 1] + 0, 0.0
    for action in range(first, last):
        total += math.exp((table.q[action] - table.best[state]) / temperature)
    left = total * ((luck & LOW) + 0.5) / 2**32
    for action in range(first, last):
        left -= math.exp((table.q[action] - table.best[state]) / temperature)
        if left < 0:
            return action
    return last - 1
