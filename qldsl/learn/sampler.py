"""A world as a learner meets it: something to take steps in."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qldsl.learn import kernels
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, offsets, runs
from qldsl.search.survey import Survey
from qldsl.settings import Learner


class Outward(NamedTuple):
    """The usable rows, renumbered goal outward, so that a sweep reads memory in order. Ends share a last state."""

    arrays: tuple[Any, ...]
    pairs: Ints
    outcomes: Ints
    """The model's own numbers for each."""


class Sampler:
    def __init__(self, model: Model, survey: Survey) -> None:
        self.model, self.survey = model, survey
        self.cut = np.zeros(model.n_outcomes + 1, np.uint32)  # one spare, which sampling reads and ignores
        if model.n_outcomes > model.n_pairs:
            kernels.cut_points(model.n_outcomes, model.first_outcome, model.chance, self.cut)
        first_pair, first_outcome, next_state = map(unsigned, (model.first_pair, model.first_outcome, model.next_state))
        self.arrays = first_pair, first_outcome, self.cut, next_state, model.reward

    @cached_property
    def outward(self) -> Outward:
        model, usable, order = self.model, self.survey.usable, self.survey.order
        pairs = runs(model.first_pair[order], np.diff(model.first_pair)[order])
        pairs = pairs[usable[pairs]]
        fans = np.diff(model.first_outcome)[pairs]
        outcomes = runs(model.first_outcome[pairs], fans)
        number = np.full(model.n_states, len(order), np.uint32)
        number[order] = np.arange(len(order))
        first_pair = offsets(model.over_pairs(np.add, usable.astype(np.int32))[order])
        cut = np.append(self.cut[outcomes], np.uint32(0))
        arrays = unsigned(first_pair), unsigned(offsets(fans)), cut, number[model.next_state[outcomes]]
        return Outward((*arrays, model.reward[outcomes]), pairs, outcomes)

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
