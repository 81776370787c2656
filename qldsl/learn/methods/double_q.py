"""Double Q-learning (section 6.7).

For each step of each episode:
    Choose A from S, by a policy derived from the mean of Q_A and Q_B
    Take A, and observe R and S′
    On the toss of a coin, swap the two names in what follows
    Q_A(S, A) ← Q_A(S, A) + α [R + γ Q_B(S′, argmax_a Q_A(S′, a)) − Q_A(S, A)]
"""

from qldsl.learn.agent import Agent, Step, move_towards
from qldsl.learn.table import argmax_q, store
from qldsl.support.chance import LOW, draw
from qldsl.support.tiers import helper

TABLES = 3
"""The mean, Q_A and Q_B."""


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 6.10: one table picks, and the other judges."""
    table, coin = agent.table, draw(step.luck, 2)
    picker = 1 + (coin >> 63)
    row, judged = step.next_state + picker * agent.n_states & LOW, (3 - picker) * agent.n_actions
    favourite = table.greedy[row] if table.rival[row] < table.best[row] else argmax_q(table, row, draw(coin, 1))
    favourite -= picker * agent.n_actions
    ahead, other = table.q[favourite + judged & LOW], table.q[step.action + judged & LOW]
    new = move_towards(agent, step, step.reward + agent.discount * ahead, ahead, favourite, picker)
    store(table, step.state, step.action, (new + other) / 2, False)
    return 1
