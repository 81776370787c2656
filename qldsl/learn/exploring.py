"""The policy that a learner follows: ε-greedy, softmax, upper confidence bounds, or one that is given."""

import math

from qldsl.learn.agent import NO_ACTION, SOFTMAX, UCB, Agent, Step
from qldsl.learn.simulator import sample
from qldsl.learn.table import QTable, argmax_q
from qldsl.support.chance import LOW, below, draw
from qldsl.support.tiers import helper


@helper
def choose(agent: Agent, state: int, luck: int) -> int:
    """It reads the high half of `luck`, and the world the low."""
    table = agent.table
    if agent.explore_kind:
        if agent.explore_kind == UCB:
            return _most_hopeful(agent, state, draw(luck, 1))[0]
        return _softmax(table, state, agent.explore, draw(luck, 1))
    if luck >> 32 < agent.explore_cut:
        first = table.first[state]
        return first + below(draw(luck, 1), table.first[state + 1] - first)
    if table.rival[state] < table.best[state]:
        return table.greedy[state]
    return argmax_q(table, state, draw(luck, 1))


@helper
def follow(agent: Agent, state: int, luck: int) -> int:
    """An action of the policy whose values are predicted."""
    return agent.policy.prize[sample(agent.policy, state, luck >> 32)]


@helper
def choose_next(agent: Agent, step: Step) -> int:
    """The action to take after this step."""
    return choose(agent, step.next_state, draw(step.luck, 2)) if step.next_action == NO_ACTION else step.next_action


@helper
def mean_q(agent: Agent, state: int) -> float:
    """Σ_a π(a | state) Q(state, a), under this policy."""
    if agent.explore_kind == UCB:
        return _most_hopeful(agent, state, 0)[1]
    table, total, weights, is_soft = agent.table, 0.0, 0.0, agent.explore_kind == SOFTMAX
    for action in range(table.first[state], table.first[state + 1]):
        weight = math.exp((table.q[action] - table.best[state]) / agent.explore) if is_soft else 1.0
        total += weight * table.q[action]
        weights += weight
    if is_soft:
        return total / weights
    return (1 - agent.explore) * table.best[state] + agent.explore * total / weights


@helper
def _most_hopeful(agent: Agent, state: int, luck: int) -> tuple[int, float]:
    """Equation 2.10, where t counts this state's visits. Returns one of the top actions, and their mean Q."""
    q, taken, first, last = agent.table.q, agent.taken, agent.table.first[state] + 0, agent.table.first[state + 1] + 0
    time = 1
    for action in range(first, last):
        time += taken[action]
    log_time, top, chosen, ties, total = math.log(time), -math.inf, first, 0, 0.0
    for action in range(first, last):
        bound = q[action] + agent.explore * math.sqrt(log_time / taken[action]) if taken[action] else math.inf
        if bound > top:
            top, chosen, ties, total = bound, action, 1, q[action]
        elif bound == top:
            ties, total = ties + 1, total + q[action]
            chosen = chosen if below(draw(luck, ties), ties) else action
    return chosen, total / ties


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
