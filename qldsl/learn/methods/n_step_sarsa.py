"""n-step Sarsa (section 7.2).

For each step of each episode:
    Take A, observe R and S′, and choose A′ as Sarsa does
    For the state S and action A of n steps ago:
        G ← the n discounted rewards since, + γⁿ Q(S′, A′)
        Q(S, A) ← Q(S, A) + α [G − Q(S, A)]
When the episode ends, do the same for the steps still waiting, with the rewards that they have.
"""

from qldsl.learn.agent import Agent, Q, Step
from qldsl.learn.exploring import choose_next
from qldsl.learn.methods import sarsa
from qldsl.learn.window import new_window, update_oldest, update_the_rest
from qldsl.support.tiers import helper

IS_LATE = True
remember, act = new_window, sarsa.act


@helper
def update(agent: Agent, step: Step) -> int:
    """Equation 7.5."""
    agent.memory.next_action[0] = choose_next(agent, step)
    return update_oldest(agent, step, Q)


@helper
def end_episode(agent: Agent) -> int:
    return update_the_rest(agent, Q)
