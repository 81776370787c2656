"""A world's exact optimum, worked out when first needed and then kept."""

from functools import cached_property

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import Table
from qldsl.search.reach import leads_to, reachable
from qldsl.search.survey import Survey, survey
from qldsl.settings import CLOSE, TOLERANCE
from qldsl.solve.exact import Solver
from qldsl.solve.ties import as_mask


def leeway_of(exact: Floats) -> Floats:
    """How far each entry of a table may miss and be within 1%. One near zero is judged by the others."""
    sizes = np.abs(exact)
    known = sizes[~np.isnan(sizes)]
    middle = (len(known) - 1) // 2
    floor = max(1e-4 * np.partition(known, middle)[middle], 1e-8 * known.max()) if len(known) else 0.0
    return np.maximum(CLOSE * sizes, floor)


class Optimum:
    def __init__(self, model: Model, tolerance: float = TOLERANCE) -> None:
        self.model = model
        self.tolerance = tolerance

    @cached_property
    def survey(self) -> Survey:
        return survey(self.model, self.model.goals)

    @cached_property
    def _solution(self) -> tuple[Table, Floats]:
        return Solver(self.model, self.survey, self.tolerance).finish().table(self.model.goals)

    @property
    def table(self) -> Table:
        return self._solution[0]

    @property
    def sizes(self) -> Floats:
        """Each state's own scale: the |rewards| that its policy can expect."""
        return self._solution[1]

    @cached_property
    def leeway(self) -> Floats:
        noise = 0.0 if self.model.noise is None else self.model.noise.max()
        return np.maximum(leeway_of(self.table.q), 1e-6 * noise)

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
