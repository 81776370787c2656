"""A learner's model of the world: the steps that it has taken, and how often each came."""

from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import GONE, NO_ACTION, REMEMBERED, Shape, Step, new_step
from qldsl.learn.renaming import Renaming
from qldsl.model.rows import offsets, runs
from qldsl.support.chance import LOW
from qldsl.support.tiers import Flat, helper

SEEN_BEFORE = -1


class Memory(NamedTuple):
    count: Flat
    reward: Flat
    next_state: Flat
    """By slot, of which each label has one. The reward is a mean, since it may be noisy."""
    state: Flat
    first: Flat
    last: Flat
    shift: Flat
    """By action: where it was taken, the range of the slots that it has filled, and their distance from its labels."""
    tried: Flat
    """The actions, as first taken. Its last number is how many there are."""
    replaces: bool
    """The world has changed and leaves nothing to chance, so an action's latest step is all the truth."""

    def carried(self, renaming: Renaming, shape: Shape) -> "Memory":
        """Old steps get slots just before their action's new labels. One that led to a lost state is forgotten."""
        order = self.tried[: self.tried[-1]]
        widths = (self.last[order] - self.first[order]).astype(np.int32)
        slots, actions = runs(self.first[order], widths), renaming.actions[np.repeat(order, widths)]
        kept = (self.count[slots] > 0) & (actions != GONE) & (renaming.states[self.next_state[slots]] != GONE)
        by_action = np.argsort(actions[kept], kind="stable")
        slots, actions = slots[kept][by_action], actions[kept][by_action]
        counts = np.bincount(actions, minlength=shape.n_actions)
        new, places = new_memory(shape, len(slots)), shape.first_label[actions] + np.arange(len(slots))
        new.count[places], new.reward[places] = self.count[slots], self.reward[slots]
        new.next_state[places] = renaming.states[self.next_state[slots]]
        new.shift[:-1] = offsets(counts)[1:]
        order = order[np.isin(renaming.actions[order], actions)]
        tried = new.tried[: len(order)] = renaming.actions[order]
        new.tried[-1], new.state[tried] = len(tried), renaming.states[self.state[order]]
        new.last[tried] = shape.first_label[tried] + new.shift[tried]
        new.first[tried] = new.last[tried] - counts[tried]
        return new._replace(replaces=shape.is_certain)


def new_memory(shape: Shape, old_steps: int = 0) -> Memory:
    state, first, last, shift, tried = np.zeros((5, shape.n_actions + 1), np.uint32)
    slots = int(shape.first_label[-1]) + old_steps
    by_slot = np.zeros(slots, np.int64), np.zeros(slots), np.zeros(slots, np.uint32)
    return Memory(*by_slot, state, first, last, shift, tried, False)


@helper
def record(memory: Memory, step: Step) -> int:
    """Returns the step's slot, or SEEN_BEFORE."""
    action = step.action
    slot = step.label + memory.shift[action] & LOW
    memory.count[slot] += 1
    if memory.count[slot] > 1:
        if step.reward != memory.reward[slot]:
            memory.reward[slot] += (step.reward - memory.reward[slot]) / memory.count[slot]
        return SEEN_BEFORE
    memory.reward[slot], memory.next_state[slot] = step.reward, step.next_state
    if memory.last[action] == 0:
        memory.state[action], memory.first[action] = step.state, slot
        memory.tried[memory.tried[-1]] = action
        memory.tried[-1] += 1
    memory.first[action] = slot if memory.replaces else min(memory.first[action], slot)
    memory.last[action] = slot + 1 if memory.replaces else max(memory.last[action], slot + 1)
    return slot


@helper
def times_taken(memory: Memory, action: int) -> int:
    total = 0
    for slot in range(memory.first[action], memory.last[action]):
        total += memory.count[slot]
    return total


@helper
def recall(memory: Memory, action: int, luck: int, number: int) -> Step:
    """One of the action's steps, by how often it came, so that chance is learned too."""
    slot = first = memory.first[action] + 0
    if first + 1 < memory.last[action]:
        pick = int((luck & LOW) * 2.0**-32 * times_taken(memory, action))
        for each in range(first, memory.last[action] - 1):
            pick -= memory.count[each]
            slot += pick >= 0
    reward, next_state = memory.reward[slot], memory.next_state[slot]
    return new_step(memory.state[action] + 0, action + 0, reward, next_state + 0, REMEMBERED, NO_ACTION, number, luck)
