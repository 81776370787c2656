"""Sarsa (section 6.4).

For each step of each episode:
    Take A, and observe R and S′
    Choose A′ from S′, by a policy derived from Q, such as ε-greedy
    Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]
    A ← A′
"""

from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import NO_ACTION, Agent, Shape, Step, move_towards
from qldsl.learn.exploring import choose, choose_next
from qldsl.learn.renaming import Renaming
from qldsl.methods import Learner
from qldsl.support.tiers import Flat, helper


class Chosen(NamedTuple):
    next_action: Flat
    """A′, from one step to the next."""

    def carried(self, renaming: Renaming, shape: Shape) -> "Chosen":
        return Chosen(renaming.actions[self.next_action])


def remember(shape: Shape, learner: Learner) -> Chosen:
    return Chosen(np.full(1, NO_ACTION, np.int64))


@helper
def act(agent: Agent, state: int, luck: int) -> int:
    chosen = agent.memory.next_action[0]
    return choose(agent, state, luck) if chosen == NO_ACTION else chosen


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 6.7."""
    next_action = agent.memory.next_action[0] = choose_next(agent, step)
    ahead = agent.table.q[next_action]
    move_towards(agent, step, step.reward + agent.discount * ahead, ahead, next_action)
    return 1


@helper
def end_episode(agent: Agent) -> int:
    agent.memory.next_action[0] = NO_ACTION
    return 0
