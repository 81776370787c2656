"""How near a cell is to a goal."""

import math

import numpy as np

from qldsl.compiler.lower.space import Space
from qldsl.model.rows import Floats, Ints, marked
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.extras import optional

_SLOW = 100_000_000
"""Of rows with goals, times cells. Past this, importing SciPy pays."""


class Closeness:
    def __init__(self, space: Space) -> None:
        self.layers, self.grid = space.layers, space.plan.layout.grid
        self._distance = None
        if not space.plan.ends.any_goal:
            goals = np.concatenate(
                [goal.places for goal in space.plan.ends.goals if goal.places is not None] or [np.zeros(0, int)]
            )
            is_goal = marked(len(space.standable), goals).reshape(self.grid.height, self.grid.width)
            self._distance = _distances(is_goal).ravel()

    def scaled(self, amount: Floats | float, cells: Ints, layer: Ints) -> Floats:
        if self._distance is None:
            goals, width = self.layers.goals[layer // self.layers.per_goal], self.grid.width
            distance = np.hypot(cells // width - goals // width, cells % width - goals % width)
        else:
            distance = self._distance[cells]
        across = math.hypot(self.grid.width - 1, self.grid.height - 1) or 1.0
        return amount * np.maximum(across - distance, 0) / across


def _distances(is_goal: np.ndarray) -> Floats:
    """To the nearest goal: first within each row that has one, and then over those rows."""
    if np.count_nonzero(is_goal.any(axis=1)) > np.count_nonzero(is_goal.any(axis=0)):
        return _distances(is_goal.T).T
    if np.count_nonzero(is_goal.any(axis=1)) * is_goal.size > _SLOW and (ndimage := optional("scipy.ndimage")):
        spend(prices.CELL * is_goal.size)
        return ndimage.distance_transform_edt(~is_goal)
    height, width = is_goal.shape
    squares, columns = np.full(is_goal.shape, np.inf), np.arange(width)
    for row in np.flatnonzero(is_goal.any(axis=1)).tolist():
        spend(prices.ARRAY_PASS * is_goal.size)
        left = np.maximum.accumulate(np.where(is_goal[row], columns, -np.inf))
        right = np.minimum.accumulate(np.where(is_goal[row], columns, np.inf)[::-1])[::-1]
        along = np.minimum(columns - left, right - columns)
        np.minimum(squares, along**2 + (np.arange(height)[:, None] - row) ** 2, out=squares)
    return np.sqrt(squares)
