"""A learner's model of the world: the steps that it has taken, and how often each came."""

from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import NO_ACTION, REMEMBERED, Shape, Step, new_step
from qldsl.support.chance import LOW
from qldsl.support.tiers import Flat, helper


class Memory(NamedTuple):
    count: Flat
    reward: Flat
    next_state: Flat
    """By label."""
    state: Flat
    first: Flat
    last: Flat
    """By action: where it was taken, and the range of the labels that it has had."""
    tried: Flat
    """The actions, as first taken. Its last number is how many there are."""


def new_memory(shape: Shape) -> Memory:
    state, first, last, tried = np.zeros((4, shape.n_actions + 1), np.uint32)
    labels = shape.n_labels
    return Memory(np.zeros(labels, np.int64), np.zeros(labels), np.zeros(labels, np.uint32), state, first, last, tried)


@helper
def record(memory: Memory, step: Step) -> bool:
    """Returns whether this has never happened before."""
    label, action = step.label, step.action
    memory.count[label] += 1
    if memory.count[label] > 1:
        return False
    memory.reward[label], memory.next_state[label] = step.reward, step.next_state
    if memory.last[action] == 0:
        memory.state[action], memory.first[action] = step.state, label
        memory.tried[memory.tried[-1]] = action
        memory.tried[-1] += 1
    memory.first[action], memory.last[action] = min(memory.first[action], label), max(memory.last[action], label + 1)
    return True


@helper
def times_taken(memory: Memory, action: int) -> int:
    total = 0
    for label in range(memory.first[action], memory.last[action]):
        total += memory.count[label]
    return total


@helper
def recall(memory: Memory, action: int, luck: int, number: int) -> Step:
    """One of the action's steps, by how often it came, so that chance is learned too."""
    label = first = memory.first[action] + 0
    if first + 1 < memory.last[action]:
        pick = int((luck & LOW) * 2.0**-32 * times_taken(memory, action))
        for each in range(first, memory.last[action] - 1):
            pick -= memory.count[each]
            label += pick >= 0
    reward, next_state = memory.reward[label], memory.next_state[label]
    return new_step(memory.state[action] + 0, action + 0, reward, next_state + 0, REMEMBERED, NO_ACTION, number, luck)
