"""Expected Sarsa (section 6.6): Q-learning, with the mean under the exploring policy in place of the max.

Q(S, A) ← Q(S, A) + α [R + γ Σ_a π(a | S′) Q(S′, a) − Q(S, A)]
"""

from qldsl.learn.agent import Agent, Step, move_towards
from qldsl.learn.exploring import mean_q
from qldsl.support.tiers import helper


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 6.9."""
    ahead = mean_q(agent, step.next_state)
    move_towards(agent, step, step.reward + agent.discount * ahead, ahead)
    return 1
