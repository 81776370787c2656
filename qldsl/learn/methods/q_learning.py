"""Q-learning (section 6.5).

For each step of each episode:
    Choose A from S, by a policy derived from Q, such as ε-greedy
    Take A, and observe R and S′
    Q(S, A) ← Q(S, A) + α [R + γ max_a Q(S′, a) − Q(S, A)]
"""

from qldsl.learn.agent import Agent, Step, move_towards
from qldsl.learn.exploring import choose
from qldsl.learn.table import max_q
from qldsl.support.tiers import helper

act = choose


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 6.8. Returns how many entries it changed."""
    ahead = max_q(agent.table, step.next_state)
    target = step.reward + agent.discount * ahead
    move_towards(agent, step, target, ahead)
    return 1
