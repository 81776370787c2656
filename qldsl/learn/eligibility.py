"""Accumulating traces. Only the entries whose trace has not faded are listed, so the table's size costs nothing."""

import math
from typing import NamedTuple

import numpy as np

from qldsl.learn import agent as agents
from qldsl.learn.agent import GONE, NO_ACTION, SCHEDULED, Agent, Shape, Step, V, annotate, earlier_step
from qldsl.learn.renaming import Renaming
from qldsl.learn.table import store
from qldsl.methods import Learner
from qldsl.support.tiers import Flat, helper

FADED = 1e-12
DIVERGED = 1e100
"""Too high a rate makes these traces overshoot without end. Values stop here, so that they stay numbers."""


class Traces(NamedTuple):
    fading: float
    """λ."""
    state: Flat
    action: Flat
    trace: Flat
    rate: Flat
    """The list, oldest first. A rate is the one of the entry's last visit."""
    count: Flat
    next_action: Flat

    def carried(self, renaming: Renaming, shape: Shape) -> "Traces":
        new, actions = _traces(shape, self.fading), renaming.actions[self.action[: self.count[0]]]
        kept = np.flatnonzero(actions != GONE)
        count = new.count[0] = len(kept)
        new.state[:count], new.action[:count] = renaming.states[self.state[kept]], actions[kept]
        new.trace[:count], new.rate[:count] = self.trace[kept], self.rate[kept]
        return new._replace(next_action=renaming.actions[self.next_action])


def new_traces(shape: Shape, learner: Learner) -> Traces:
    return _traces(shape, learner.settings["lambda"].first)


def _traces(shape: Shape, fading: float) -> Traces:
    (state, action), (trace, rate) = np.zeros((2, shape.n_entries), np.int64), np.zeros((2, shape.n_entries))
    return Traces(fading, state, action, trace, rate, np.zeros(1, np.int64), np.full(1, NO_ACTION, np.int64))


def lasting(decay: float) -> float:
    """The most steps that a trace outlives its last visit."""
    return math.inf if decay >= 1 else 2 + math.log(FADED * (1 - decay)) / math.log(max(decay, FADED))


@helper
def spread_error(agent: Agent, step: Step, ahead: float, next_action: int, table: int) -> int:
    """δ = R + γ ahead − Q(S, A), and then for each entry Q ← Q + α δ z. Returns how many there were."""
    traces, q = agent.memory, agent.table.q
    visited = step.state if table == V else step.action
    error = step.reward + agent.discount * ahead - q[visited]
    count = _fade_and_visit(agent, step, visited, table)
    for place in range(count - 1, -1, -1):
        state, action, trace = traces.state[place], traces.action[place], traces.trace[place]
        entry, rate = (
            state if table == V else action,
            agent.rate if agent.rate_kind == SCHEDULED else traces.rate[place],
        )
        old = q[entry]
        new = min(max(old + rate * error * trace, -DIVERGED), DIVERGED)
        store(agent.table, state, entry, new, False)
        if agent.logs:
            logged = earlier_step(state, action, step.reward, step.next_state, step.number)
            agents.log_update(agent, logged, table, next_action, old, ahead, rate, new)
            annotate(agent, agents.ERROR, error)
            annotate(agent, agents.ELIGIBILITY, trace)
    return count


@helper
def clear_traces(agent: Agent) -> int:
    agent.memory.count[0], agent.memory.next_action[0] = 0, NO_ACTION
    return 0


@helper
def _fade_and_visit(agent: Agent, step: Step, visited: int, table: int) -> int:
    """z ← γλz, and then z(S, A) ← z(S, A) + 1, which moves to the end of the list."""
    traces, kept, own = agent.memory, 0, 0.0
    decay = agent.discount * traces.fading
    for place in range(traces.count[0]):
        trace = decay * traces.trace[place]
        if (traces.state[place] if table == V else traces.action[place]) == visited:
            own = trace
        elif trace > FADED:
            traces.state[kept], traces.action[kept] = traces.state[place], traces.action[place]
            traces.trace[kept], traces.rate[kept] = trace, traces.rate[place]
            kept += 1
    traces.state[kept], traces.action[kept], traces.trace[kept] = step.state, step.action, own + 1
    if agent.rate_kind != SCHEDULED:
        traces.rate[kept] = agents.rate_of_visit(agent, visited)
    traces.count[0] = kept + 1
    return kept + 1
