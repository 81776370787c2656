"""Sarsa(λ), with accumulating traces (section 12.7).

For each step of each episode, whose traces z start at 0:
    Take A, observe R and S′, and choose A′ as Sarsa does
    z ← γλz, and z(S, A) ← z(S, A) + 1
    δ ← R + γ Q(S′, A′) − Q(S, A)
    Q ← Q + α δ z
"""

from qldsl.learn.agent import Agent, Q, Step
from qldsl.learn.eligibility import clear_traces, new_traces, spread_error
from qldsl.learn.exploring import choose_next
from qldsl.learn.methods import sarsa
from qldsl.support.tiers import helper

remember, act, end_episode = new_traces, sarsa.act, clear_traces


@helper
def update(agent: Agent, step: Step) -> int:
    next_action = agent.memory.next_action[0] = choose_next(agent, step)
    return spread_error(agent, step, agent.table.q[next_action], next_action, Q)
