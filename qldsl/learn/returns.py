"""An episode's first visits, and their returns. It needs room for the table's entries, however long the episode."""

from typing import NamedTuple

import numpy as np

from qldsl.learn.agent import GONE, NO_ACTION, SPAN, Agent, Shape, Step, V, annotate, earlier_step, move_towards
from qldsl.learn.renaming import Renaming
from qldsl.methods import Learner
from qldsl.support.tiers import Flat, helper


class FirstVisits(NamedTuple):
    state: Flat
    action: Flat
    number: Flat
    reward: Flat
    discount: Flat
    """In order. The last two are over the steps from this first visit up to the next."""
    is_listed: Flat
    """By entry."""
    count: Flat
    last_number: Flat
    next_state: Flat
    by_state: bool

    def carried(self, renaming: Renaming, shape: Shape) -> "FirstVisits":
        count = self.count[0]
        new = _first_visits(shape, count, self.by_state)
        for column in ("number", "reward", "discount"):
            getattr(new, column)[:count] = getattr(self, column)[:count]
        new.state[:count], new.action[:count] = (
            renaming.states[self.state[:count]],
            renaming.actions[self.action[:count]],
        )
        new.is_listed[(new.state if self.by_state else new.action)[:count][new.action[:count] != GONE]] = True
        return new._replace(count=self.count, last_number=self.last_number, next_state=renaming.states[self.next_state])


def new_first_visits(shape: Shape, learner: Learner) -> FirstVisits:
    return _first_visits(shape, 0, learner.predicts)


def _first_visits(shape: Shape, spare: int, by_state: bool) -> FirstVisits:
    size = shape.n_entries + spare
    (state, action, number), (reward, discount) = np.zeros((3, size), np.int64), np.zeros((2, size))
    count, last_number, next_state = np.zeros((3, 1), np.int64)
    is_listed = np.zeros(shape.n_entries, bool)
    return FirstVisits(state, action, number, reward, discount, is_listed, count, last_number, next_state, by_state)


@helper
def note_step(agent: Agent, step: Step) -> int:
    visits = agent.memory
    entry, last = step.state if visits.by_state else step.action, visits.count[0] - 1
    if not visits.is_listed[entry]:
        last += 1
        visits.is_listed[entry], visits.count[0] = True, last + 1
        visits.state[last], visits.action[last], visits.number[last] = step.state, step.action, step.number
        visits.reward[last], visits.discount[last] = 0.0, 1.0
    visits.reward[last] += visits.discount[last] * step.reward
    visits.discount[last] *= agent.discount
    visits.last_number[0], visits.next_state[0] = step.number, step.next_state
    return 0


@helper
def update_first_visits(agent: Agent, ahead: float, table: int) -> int:
    """Move each towards its return, the last first. `ahead` stands for the rest of an episode that was cut."""
    visits, reward, discount, updates = agent.memory, 0.0, 1.0, 0
    for place in range(visits.count[0] - 1, -1, -1):
        reward, discount = visits.reward[place] + visits.discount[place] * reward, visits.discount[place] * discount
        state, action, number = visits.state[place], visits.action[place], visits.number[place]
        if action != GONE:
            visits.is_listed[state if table == V else action] = False
            step = earlier_step(state, action, reward, visits.next_state[0], number)
            move_towards(agent, step, reward + discount * ahead, ahead, NO_ACTION, table)
            annotate(agent, SPAN, visits.last_number[0] - number + 1)
            updates += 1
    visits.count[0] = 0
    return updates
