"""Prioritized sweeping (section 8.4). Under chance, an update averages over all that the action has led to.

For each step of each episode:
    Take A, observe R and S′, and add them to Model(S, A)
    Queue S, A by how much an update would change Q(S, A), if that is over `threshold`
    `planning` times, while the queue is not empty:
        S, A ← the first in the queue
        Update as Q-learning does, from Model(S, A)
        Queue likewise each state and action that has led to S
"""

from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import NO_ACTION, Agent, Shape, Step, move_towards, new_step
from qldsl.learn.memory import Memory, new_memory, recall, record, times_taken
from qldsl.learn.table import max_q
from qldsl.methods import Learner
from qldsl.support.tiers import Flat, helper


class Sweeping(NamedTuple):
    model: Memory
    threshold: float
    queue: Flat
    """A tree of priorities: node i is the larger of nodes 2i and 2i + 1, and the second half are the actions."""
    latest: Flat
    earlier: Flat
    action: Flat
    """The labels that have led to a state, as a linked list that ends in -1; and each label's action."""


def remember(shape: Shape, learner: Learner) -> Sweeping:
    latest, earlier, action = (np.full(size, -1) for size in (shape.n_states, shape.n_labels, shape.n_labels))
    queue = np.zeros(2 * shape.n_actions)
    return Sweeping(new_memory(shape), learner.settings["threshold"].first, queue, latest, earlier, action)


@helper
def update(agent: Agent, step: Step) -> int:
    own, updates = agent.memory, 0
    if record(own.model, step):
        own.earlier[step.label], own.action[step.label] = own.latest[step.next_state], step.action
        own.latest[step.next_state] = step.label
    _offer(agent, step.action)
    while updates < max(agent.planning, 1) and own.queue[1] > 0:
        one = recall(own.model, _pop(own.queue), step.luck, step.number)
        reward, ahead = _expected(agent, one.action)
        mean = new_step(one.state, one.action, reward, one.next_state, one.label, NO_ACTION, one.number, one.luck)
        move_towards(agent, mean, reward + agent.discount * ahead, ahead)
        updates += 1
        label = own.latest[one.state]
        while label >= 0:
            _offer(agent, own.action[label])
            label = own.earlier[label]
    return updates


@helper
def _expected(agent: Agent, action: int) -> tuple[float, float]:
    """The mean of R, and of max_a Q(S′, a), over the times that the action was taken."""
    model, reward, ahead = agent.memory.model, 0.0, 0.0
    times = times_taken(model, action)
    for label in range(model.first[action], model.last[action]):
        reward += model.count[label] / times * model.reward[label]
        ahead += model.count[label] / times * max_q(agent.table, model.next_state[label])
    return reward, ahead


@helper
def _offer(agent: Agent, action: int) -> None:
    reward, ahead = _expected(agent, action)
    priority, queue = abs(reward + agent.discount * ahead - agent.table.q[action]), agent.memory.queue
    node = agent.n_actions + action if priority > agent.memory.threshold else 0
    while node and queue[node] < priority:
        queue[node], node = priority, node >> 1


@helper
def _pop(queue: Flat) -> int:
    node, leaves = 1, len(queue) >> 1
    while node < leaves:
        node = 2 * node + (queue[2 * node] < queue[node])
    queue[node], action = 0.0, node - leaves
    while node > 1:
        queue[node >> 1], node = max(queue[node], queue[node ^ 1]), node >> 1
    return action
