"""First-visit Monte Carlo prediction (section 5.1).

For each episode:
    Follow the policy to the end
    For the first time that each S came:
        G ← the discounted rewards from then on
        V(S) ← V(S) + α [G − V(S)], which with α = 1 / visits is the mean of the returns
"""

from qldsl.learn.agent import Agent, V
from qldsl.learn.exploring import follow
from qldsl.learn.returns import new_first_visits, note_step, update_first_visits
from qldsl.support.tiers import helper

IS_LATE = True
remember, act, update = new_first_visits, follow, note_step


@helper
def end_episode(agent: Agent) -> int:
    return update_first_visits(agent, agent.table.q[agent.memory.next_state[0]], V)
