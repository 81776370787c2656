"""Watkins's Q(λ), with accumulating traces (section 12.10).

For each step of each episode, whose traces z start at 0:
    Take A, observe R and S′, and choose A′ as Sarsa does
    z ← γλz, and z(S, A) ← z(S, A) + 1
    δ ← R + γ max_a Q(S′, a) − Q(S, A)
    Q ← Q + α δ z
    If A′ was not a best action, z ← 0
"""

from qldsl.learn.agent import NO_ACTION, Agent, Q, Step
from qldsl.learn.eligibility import clear_traces, new_traces, spread_error
from qldsl.learn.exploring import choose_next
from qldsl.learn.methods import sarsa
from qldsl.learn.table import max_q
from qldsl.support.tiers import helper

remember, act, end_episode = new_traces, sarsa.act, clear_traces


@helper
def update(agent: Agent, step: Step) -> int:
    next_action = agent.memory.next_action[0] = choose_next(agent, step)
    ahead = max_q(agent.table, step.next_state)
    explores = agent.table.q[next_action] < ahead
    updates = spread_error(agent, step, ahead, NO_ACTION, Q)
    if explores:
        agent.memory.count[0] = 0
    return updates
