"""TD(λ) prediction, with accumulating traces (section 12.2).

For each step of each episode, whose traces z start at 0:
    Take the action that the policy gives for S, and observe R and S′
    z ← γλz, and z(S) ← z(S) + 1
    δ ← R + γ V(S′) − V(S)
    V ← V + α δ z
"""

from qldsl.learn.agent import NO_ACTION, Agent, Step, V
from qldsl.learn.eligibility import clear_traces, new_traces, spread_error
from qldsl.learn.exploring import follow
from qldsl.support.tiers import helper

remember, act, end_episode = new_traces, follow, clear_traces


@helper
def update(agent: Agent, step: Step) -> int:
    """Equations 12.5 to 12.7."""
    return spread_error(agent, step, agent.table.q[step.next_state], NO_ACTION, V)
