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
from qldsl.learn.memory import SEEN_BEFORE, Memory, new_memory, recall, record, times_taken
from qldsl.learn.renaming import Renaming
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
    """The memory's slots that have led to a state, as a linked list that ends in -1; and each slot's action."""

    def carried(self, renaming: Renaming, shape: Shape) -> "Sweeping":
        new = _sweeping(shape, self.model.carried(renaming, shape), self.threshold)
        priorities = renaming.by_action(self.queue[len(self.queue) // 2 :], np.zeros(shape.n_actions))
        for action in new.model.tried[: new.model.tried[-1]].tolist():
            _raise(new.queue, shape.n_actions + action, priorities[action])
            for slot in range(new.model.first[action], new.model.last[action]):
                _link(new, slot, action)
        return new


def remember(shape: Shape, learner: Learner) -> Sweeping:
    return _sweeping(shape, new_memory(shape), learner.settings["threshold"].first)


def _sweeping(shape: Shape, model: Memory, threshold: float) -> Sweeping:
    latest, earlier, action = (np.full(size, -1) for size in (shape.n_states, len(model.count), len(model.count)))
    return Sweeping(model, threshold, np.zeros(2 * shape.n_actions), latest, earlier, action)


@helper
def update(agent: Agent, step: Step) -> int:
    own, updates = agent.memory, 0
    slot = record(own.model, step)
    if slot != SEEN_BEFORE:
        _link(own, slot, step.action)
    _offer(agent, step.action)
    while updates < max(agent.planning, 1) and own.queue[1] > 0:
        one = recall(own.model, _pop(own.queue), step.luck, step.number)
        reward, ahead = _expected(agent, one.action)
        mean = new_step(one.state, one.action, reward, one.next_state, one.label, NO_ACTION, one.number, one.luck)
        move_towards(agent, mean, reward + agent.discount * ahead, ahead)
        updates += 1
        slot = own.latest[one.state]
        while slot >= 0:
            _offer(agent, own.action[slot])
            slot = own.earlier[slot]
    return updates


@helper
def _expected(agent: Agent, action: int) -> tuple[float, float]:
    """The mean of R, and of max_a Q(S′, a), over the times that the action was taken."""
    model, reward, ahead = agent.memory.model, 0.0, 0.0
    times = times_taken(model, action)
    for slot in range(model.first[action], model.last[action]):
        reward += model.count[slot] / times * model.reward[slot]
        ahead += model.count[slot] / times * max_q(agent.table, model.next_state[slot])
    return reward, ahead


@helper
def _offer(agent: Agent, action: int) -> None:
    reward, ahead = _expected(agent, action)
    priority = abs(reward + agent.discount * ahead - agent.table.q[action])
    if priority > agent.memory.threshold:
        _raise(agent.memory.queue, agent.n_actions + action, priority)


@helper
def _link(own: Sweeping, slot: int, action: int) -> None:
    state = own.model.next_state[slot]
    own.earlier[slot], own.action[slot], own.latest[state] = own.latest[state], action, slot


@helper
def _raise(queue: Flat, node: int, priority: float) -> None:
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
