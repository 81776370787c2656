"""TD(0) prediction (section 6.1).

For each step of each episode:
    Take the action that the policy gives for S, and observe R and S′
    V(S) ← V(S) + α [R + γ V(S′) − V(S)]
"""

from qldsl.learn.agent import NO_ACTION, Agent, Step, V, move_towards
from qldsl.learn.exploring import follow
from qldsl.support.tiers import helper

act = follow


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 6.2."""
    ahead = agent.table.q[step.next_state]
    move_towards(agent, step, step.reward + agent.discount * ahead, ahead, NO_ACTION, V)
    return 1
