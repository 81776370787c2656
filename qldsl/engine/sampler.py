"""A world as a learner meets it: something to take steps in."""

import numpy as np

from qldsl.engine import kernels
from qldsl.graph.survey import Survey
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints
from qldsl.settings import Learner


class Sampler:
    def __init__(self, model: Model, survey: Survey) -> None:
        self.model, self.survey = model, survey
        self.cut = np.zeros(model.n_outcomes + 1, np.uint32)  # one spare, which sampling reads and ignores
        if model.n_outcomes > model.n_pairs:
            kernels.cut_points(model.n_outcomes, model.first_outcome, model.chance, self.cut)
        first_pair, first_outcome, next_state = map(unsigned, (model.first_pair, model.first_outcome, model.next_state))
        self.arrays = first_pair, first_outcome, self.cut, next_state, model.reward

    def initial_table(self, learner: Learner) -> Floats:
        """Whatever `initial` says, an end is worth 0."""
        initial = learner.settings["initial"]
        if initial.kind == "random":
            values = np.random.default_rng(learner.whole("seed")).uniform(
                initial.first, initial.last, self.model.n_pairs
            )
            return np.where(self.model.live, values, 0.0)
        return np.where(self.model.live, initial.first, 0.0)


def unsigned(indices: Ints) -> Ints:
    """Compiled code checks a signed index for wrapping round, on every use."""
    return np.ascontiguousarray(indices, np.int32).view(np.uint32)


def stream(learner: Learner) -> int:
    """The key of the learner's random numbers."""
    return kernels.draw(1, learner.whole("seed")) >> 1
