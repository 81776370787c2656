"""What all the runs of one learner share, whatever their seeds. It is worked out once, and can be pickled."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qldsl.learn.defaults import complete
from qldsl.learn.renaming import Renaming
from qldsl.learn.simulator import Lottery, has_noise, is_chancy, lottery
from qldsl.learn.table import QTable
from qldsl.learn.watching import Yardstick, yardstick
from qldsl.methods import Learner
from qldsl.model.rows import Floats, Ints, unsigned
from qldsl.report import Table
from qldsl.search.reach import reachable
from qldsl.solve.chain import Chain
from qldsl.solve.optimum import Optimum, leeway_of
from qldsl.solve.ties import choose, ties


class Phase(NamedTuple):
    """The world from some step on."""

    steps: int
    optimum: Optimum
    policy: Floats | None = None
    """Each pair's chance, if the learner may predict."""


class Truth(NamedTuple):
    """The entries of a table that are graded, their exact values, and how far each may miss and be within 1%."""

    entries: Ints
    exact: Floats
    leeway: Floats


class Stage:
    """A phase, as one learner meets it."""

    def __init__(self, phase: Phase, learner: Learner, before: "Stage | None") -> None:
        self.steps, self.optimum, self.policy = phase
        model = self.model = phase.optimum.model
        self._earlier = before and before.model
        self.first_pair: int = before.first_pair + before.model.n_pairs if before else 0
        """A run numbers its stages' pairs end to end."""
        is_anywhere = "starts" in learner.settings
        starts = np.arange(model.n_states) if is_anywhere else model.starts
        chances = np.ones(len(starts)) if is_anywhere or model.start_chances is None else model.start_chances
        is_open = ~model.ends[starts] & (chances > 0)
        self.starts, self._start_chances = unsigned(starts[is_open]), chances[is_open]
        self.is_weighted = bool((self._start_chances != self._start_chances[:1]).any())
        self.itinerary = unsigned(np.flatnonzero(model.live & (learner.budget == "sweeps")))
        self.noise = model.noise if model.noise is not None and has_noise(model) else np.zeros(0)

    @cached_property
    def renaming(self) -> Renaming:
        """From the stage before."""
        assert self._earlier
        return Renaming(self._earlier, self.model)

    @cached_property
    def start_lottery(self) -> Lottery:
        """Empty if the starts are equally likely."""
        chances = self._start_chances / self._start_chances.sum() * self.is_weighted
        return lottery(np.array([0, len(chances)]), chances, self.starts)

    @cached_property
    def policy_lottery(self) -> Lottery:
        assert self.policy is not None
        return lottery(self.model.first_pair, self.policy, np.arange(self.model.n_pairs))

    @cached_property
    def policy_table(self) -> Table:
        """The policy and its exact V. It has no Q, like a prediction."""
        model, chances = self.model, self.policy
        assert chances is not None
        values = Chain(model, model.goals, chances, np.arange(model.n_states)).values()
        chosen = choose(model, model.goals, ties(model, chances)[1] & (chances > 0), model.chance)[0]
        return Table(np.full(model.n_pairs, np.nan), values, chances > 0, chosen, np.zeros(len(values), bool), chances)

    @cached_property
    def v_truth(self) -> Truth:
        """For the states that training can reach under the policy."""
        model, table = self.model, self.policy_table
        states = np.flatnonzero(reachable(model, self.starts, table.best) & ~model.ends & ~np.isnan(table.values))
        return Truth(unsigned(states), table.values[states], leeway_of(table.values[states]))

    @cached_property
    def q_truth(self) -> Truth:
        """For the pairs that any policy can reach from a start."""
        optimum = self.optimum
        pairs = np.flatnonzero(optimum.survey.usable & self.model.for_pairs(optimum.reached))
        return Truth(unsigned(pairs), optimum.table.q[pairs], optimum.leeway[pairs])

    @cached_property
    def yardstick(self) -> Yardstick:
        return yardstick(self.optimum, self.q_truth.entries)


class Course:
    """A learner, and the worlds that it will meet. `warm` is the table that it starts from, with NaN for "as usual"."""

    def __init__(self, given: Learner, phases: Sequence[Phase], warm: Floats | None = None) -> None:
        self.given, self.phases, self.warm = given, phases, warm
        models = [phase.optimum.model for phase in phases]
        self.is_certain = not any(map(is_chancy, models))
        is_mixed = any(phase.policy is not None and (phase.policy % 1).any() for phase in phases)
        self.learner = complete(models[0], given, is_mixed or not self.is_certain)
        self.module, self.predicts = self.learner.module, self.learner.predicts
        self.first_table: QTable | None = None
        """As every run begins, once one has made it, if it is small and the seed has no part in it."""
        self.stages: list[Stage] = []
        for phase in phases:
            self.stages.append(Stage(phase, self.learner, self.stages[-1] if self.stages else None))

    @property
    def suits_batch(self) -> bool:
        """Whether batch Q-learning is worth advising: it would learn the same world, and is no user's rival."""
        return len(self.stages) == 1 and not self.learner.own

    def action_names(self, pairs: Ints) -> list[str]:
        """Of pairs that are numbered over all the stages, and come in the stages' order."""
        parts = ((stage.model, pairs.astype(np.int64) - stage.first_pair) for stage in self.stages)
        return [name for model, own in parts for name in model.pair_names(own[(own >= 0) & (own < model.n_pairs)])]
