"""Dyna-Q (section 8.2).

For each step of each episode:
    Act and update as Q-learning does
    Model(S, A) ← R, S′
    `planning` times:
        S, A ← a random state and action that were taken before
        R, S′ ← Model(S, A)
        Update as Q-learning does
"""

from qldsl.learn.agent import Agent, Shape, Step
from qldsl.learn.memory import Memory, new_memory, recall, record
from qldsl.learn.methods import q_learning
from qldsl.methods import Learner
from qldsl.support.chance import below, draw
from qldsl.support.tiers import helper


def remember(shape: Shape, learner: Learner) -> Memory:
    return new_memory(shape)


@helper
def update(agent: Agent, step: Step) -> int:
    model = agent.memory
    q_learning.update(agent, step)
    record(model, step)
    tried = model.tried[-1]
    for planned in range(1, 1 + agent.planning):
        luck = draw(agent.key, step.number + planned)
        action = model.tried[below(luck >> 32, tried)]
        q_learning.update(agent, recall(model, action, luck, step.number))
    return 1 + agent.planning
