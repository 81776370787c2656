"""Dyna-Q+ (section 8.3): Dyna-Q, in which what has long gone untried looks better to the planner.

`planning` times:
    S, A ← a random state that was visited, and any of its actions
    R, S′ ← Model(S, A); or if A was never taken, 0 and S
    Update as Q-learning does, with the reward R + κ √τ, where A was last taken τ steps ago
"""

import math
from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import BONUS, NO_ACTION, REMEMBERED, Agent, Shape, Step, annotate, new_step
from qldsl.learn.memory import Memory, new_memory, recall, record
from qldsl.learn.methods import q_learning
from qldsl.learn.renaming import Renaming
from qldsl.methods import Learner
from qldsl.support.chance import below, draw
from qldsl.support.tiers import Flat, helper


class Curious(NamedTuple):
    model: Memory
    bonus: float
    last_taken: Flat
    owner: Flat
    """By action: when it was last taken, and its state, or -1 until that is visited."""
    known: Flat
    """The actions of visited states. Its last number is how many there are."""

    def carried(self, renaming: Renaming, shape: Shape) -> "Curious":
        new = _curious(shape, self.model.carried(renaming, shape), self.bonus)
        renaming.by_action(self.last_taken, new.last_taken)
        known = np.flatnonzero(renaming.by_action(renaming.states[self.owner], new.owner) >= 0)
        new.known[: len(known)], new.known[-1] = known, len(known)
        return new


def remember(shape: Shape, learner: Learner) -> Curious:
    return _curious(shape, new_memory(shape), learner.settings["bonus"].first)


def _curious(shape: Shape, model: Memory, bonus: float) -> Curious:
    size = shape.n_actions
    return Curious(model, bonus, np.zeros(size, np.int64), np.full(size, -1, np.int64), np.zeros(size + 1, np.int64))


@helper
def update(agent: Agent, step: Step) -> int:
    own = agent.memory
    q_learning.update(agent, step)
    record(own.model, step)
    now = own.last_taken[step.action] = step.number // (1 + agent.planning) + 1
    for action in range(agent.table.first[step.state], agent.table.first[step.state + 1]):
        if own.owner[action] < 0:
            own.owner[action], own.known[own.known[-1]] = step.state, action
            own.known[-1] += 1
    for planned in range(1, 1 + agent.planning):
        luck = draw(agent.key, step.number + planned)
        action = own.known[below(luck >> 32, own.known[-1])]
        state, reward, next_state = own.owner[action], 0.0, own.owner[action]
        if own.model.last[action]:
            remembered = recall(own.model, action, luck, step.number)
            reward, next_state = remembered.reward, remembered.next_state
        bonus = own.bonus * math.sqrt(now - own.last_taken[action])
        hoped = new_step(state, action, reward + bonus, next_state, REMEMBERED, NO_ACTION, step.number, luck)
        q_learning.update(agent, hoped)
        annotate(agent, BONUS, bonus)
    return 1 + agent.planning
