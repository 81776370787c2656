"""n-step TD prediction (section 7.1).

For each step of each episode:
    Take the action that the policy gives, and observe R and S′
    For the state S of n steps ago:
        G ← the n discounted rewards since, + γⁿ V(S′)
        V(S) ← V(S) + α [G − V(S)]
When the episode ends, do the same for the states still waiting, with the rewards that they have.
"""

from qldsl.learn.agent import Agent, Step, V
from qldsl.learn.exploring import follow
from qldsl.learn.window import new_window, update_oldest, update_the_rest
from qldsl.support.tiers import helper

IS_LATE = True
remember, act = new_window, follow


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 7.2."""
    return update_oldest(agent, step, V)


@helper
def end_episode(agent: Agent) -> int:
    return update_the_rest(agent, V)
