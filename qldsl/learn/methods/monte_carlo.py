"""On-policy first-visit Monte Carlo control (section 5.4; with exploring starts, 5.3).

For each episode:
    Follow a policy derived from Q, such as ε-greedy, to the end
    For the first time that each S, A came:
        G ← the discounted rewards from then on
        Q(S, A) ← Q(S, A) + α [G − Q(S, A)], which with α = 1 / visits is the mean of the returns
"""

from qldsl.learn.agent import Agent, Q
from qldsl.learn.exploring import mean_q
from qldsl.learn.returns import new_first_visits, note_step, update_first_visits
from qldsl.support.tiers import helper

IS_LATE = True
remember, update = new_first_visits, note_step


@helper
def end_episode(agent: Agent) -> int:
    return update_first_visits(agent, mean_q(agent, agent.memory.next_state[0]), Q)
