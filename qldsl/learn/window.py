"""n-step returns: the last n steps, each waiting for its update. A step costs the same however large n is."""

from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import GONE, NO_ACTION, SPAN, Agent, Shape, Step, V, annotate, earlier_step, move_towards
from qldsl.learn.renaming import Renaming
from qldsl.methods import Learner
from qldsl.support.tiers import Flat, helper


class Window(NamedTuple):
    state: Flat
    action: Flat
    number: Flat
    reward: Flat
    """A ring of n slots. When it comes round, each reward becomes the discounted sum from there to the last slot."""
    powers: Flat
    """Of the discount, up to n."""
    lap: Flat
    """The discounted sum of the rewards since the ring came round."""
    length: Flat
    next_state: Flat
    next_action: Flat
    """One number each: the episode's steps so far, and where it has come to."""

    def carried(self, renaming: Renaming, shape: Shape) -> "Window":
        return self._replace(
            state=renaming.states[self.state],
            action=renaming.actions[self.action],
            powers=shape.discount ** np.arange(len(self.powers)),
            next_state=renaming.states[self.next_state],
            next_action=renaming.actions[self.next_action],
        )


def new_window(shape: Shape, learner: Learner) -> Window:
    n = learner.whole("lookahead")
    state, action, number = np.zeros((3, n), np.int64)
    length, next_state, next_action = np.array([[0], [0], [NO_ACTION]], np.int64)
    powers = shape.discount ** np.arange(n + 1)
    return Window(state, action, number, np.zeros(n), powers, np.zeros(1), length, next_state, next_action)


@helper
def update_oldest(agent: Agent, step: Step, table: int) -> int:
    """Take a step in, and update the one that now has its n rewards."""
    window = agent.memory
    n, length = len(window.reward), window.length[0] + 1
    slot = (length - 1) % n
    window.state[slot], window.action[slot], window.number[slot] = step.state, step.action, step.number
    window.reward[slot], window.length[0], window.next_state[0] = step.reward, length, step.next_state
    window.lap[0] += window.powers[slot] * step.reward
    if slot == n - 1:
        _sum_backwards(window, n)
        window.lap[0] = 0.0
    return _update(agent, length - n, table) if length >= n else 0


@helper
def update_the_rest(agent: Agent, table: int) -> int:
    window, updates = agent.memory, 0
    n, length = len(window.reward), window.length[0]
    _sum_backwards(window, length % n)
    for time in range(max(length - n + 1, 0), length):
        updates += _update(agent, time, table)
    window.length[0], window.lap[0], window.next_action[0] = 0, 0.0, NO_ACTION
    return updates


@helper
def _update(agent: Agent, time: int, table: int) -> int:
    window = agent.memory
    n, span = len(window.reward), window.length[0] - time
    slot, next_state, next_action = time % n, window.next_state[0], window.next_action[0]
    if window.action[slot] == GONE:
        return 0
    reward = window.reward[slot] + (window.powers[n - slot] * window.lap[0] if slot + span > n else 0.0)
    ahead = agent.table.q[next_state if table == V else next_action]
    step = earlier_step(window.state[slot], window.action[slot], reward, next_state, window.number[slot])
    move_towards(agent, step, reward + window.powers[span] * ahead, ahead, next_action, table)
    annotate(agent, SPAN, span)
    return 1


@helper
def _sum_backwards(window: Window, slots: int) -> None:
    for slot in range(slots - 2, -1, -1):
        window.reward[slot] += window.powers[1] * window.reward[slot + 1]
