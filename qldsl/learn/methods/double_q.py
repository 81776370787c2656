"""Double Q-learning (section 6.7).

For each step of each episode:
    Choose A from S, by a policy derived from the mean of Q_A and Q_B
    Take A, and observe R and S′
    On the toss of a coin, swap the two names in what follows
    Q_A(S, A) ← Q_A(S, A) + α [R + γ Q_B(S′, argmax_a Q_A(S′, a)) − Q_A(S, A)]
"""

from qldsl.learn.agent import Agent, Step, move_towards
from qldsl.learn.table import argmax_q, store
from qldsl.support.chance import draw
from qldsl.support.tiers import helper

TABLES = 3
"""The mean, Q_A and Q_B."""


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 6.10: one table picks, and the other judges."""
    table, coin = agent.table, draw(step.luck, 2)
    picker = 1 + (coin >> 63)
    row = step.next_state + picker * agent.n_states
    favourite = table.greedy[row] if table.rival[row] < table.best[row] else argmax_q(table, row, draw(coin, 1))
    favourite -= picker * agent.n_actions
    ahead = table.q[favourite + (3 - picker) * agent.n_actions]
    move_towards(agent, step, step.reward + agent.discount * ahead, ahead, favourite, picker)
    mean = (table.q[step.action + agent.n_actions] + table.q[step.action + 2 * agent.n_actions]) / 2
    store(table, step.state, step.action, mean, False)
    return 1
