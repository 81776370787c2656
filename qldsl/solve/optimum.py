"""A world's exact optimum, worked out when first needed and then kept."""

from functools import cached_property

import numpy as np

from qldsl.learn.sampler import Sampler
from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask
from qldsl.report import Table
from qldsl.search.reach import leads_to, reachable
from qldsl.search.survey import Survey, survey
from qldsl.settings import TOLERANCE
from qldsl.solve.exact import optimal_values, table_of
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import as_mask


class Optimum:
    def __init__(self, model: Model, tolerance: float = TOLERANCE) -> None:
        self.model = model
        self.tolerance = tolerance

    @cached_property
    def survey(self) -> Survey:
        return survey(self.model, self.model.goals)

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.model, self.survey)

    @cached_property
    def table(self) -> Table:
        values = optimal_values(self.model, self.survey, self.tolerance)
        return table_of(self.model, self.model.goals, backup(self.model, values), self.tolerance)

    @cached_property
    def taken(self) -> Mask:
        return as_mask(self.model, self.table.chosen)

    @cached_property
    def starts(self) -> Ints:
        """The starts that are graded: those with a value."""
        starts = self.model.starts
        return starts[~np.isnan(self.table.values[starts])]

    @cached_property
    def route(self) -> Mask:
        """The states that the optimum can reach from a start, less the ends."""
        return reachable(self.model, self.starts, self.taken) & self.survey.valued

    @cached_property
    def arrives(self) -> Mask:
        """The states from which the optimum can reach a goal."""
        return leads_to(self.model, self.model.goals, self.taken)

    @cached_property
    def reached(self) -> Mask:
        """The states that any policy can reach from a start."""
        return reachable(self.model, self.model.starts, self.model.live)
