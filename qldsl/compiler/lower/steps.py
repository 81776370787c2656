"""What an outcome does in a layer: the state that it leads to, and its reward. Rewards are applied only here."""

import math
from collections.abc import Iterable

import numpy as np

from qldsl.compiler.lower.table import OutcomeTable
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.inventory import Assignments
from qldsl.model.layers import Layers
from qldsl.model.rows import Floats, Ints, Mask

_BLOCK = 1 << 16
"""Outcomes worked on at once: temporaries this small stay in the cache, and add nothing to the peak."""


class Steps:
    def __init__(self, plan: FloorPlan, layers: Layers, assignments: Iterable[Assignments], spots: Ints) -> None:
        """`spots` are the places that can be stood on. State `layer * len(spots) + i` is at `spots[i]`."""
        self.plan, self.layers, self.spots = plan, layers, spots
        size = plan.layout.n_places
        self.spot_of = np.zeros(size, np.int32)
        self.spot_of[spots] = np.arange(len(spots))
        self.items_at = layers.items_at(np.arange(size))
        self._goal_of = np.full(size, -1, np.int32)
        for index, goal in enumerate(plan.ends.goals):
            self._goal_of[goal.places] = index
        every = list(assignments)
        self._new_values = {
            variable: np.array([dict(sets).get(variable, -1) for sets in every], np.int32)
            for variable in {variable for sets in every for variable, _ in sets}
        }
        self._item_pay = np.full(1, math.nan)
        for reward in plan.pay.items:
            self._item_pay = np.concatenate([self._item_pay, _add(self._item_pay, np.array(reward))])
        self._goal_pay = np.array([goal.reward for goal in plan.ends.goals])
        is_close = plan.pay.plain.unit == "closeness"
        self._distance = self._distance_to_goals() if is_close and not plan.ends.any_goal else None
        self._plain_total = 0.0
        self._plain_count = 0

    @property
    def mean_plain(self) -> float:
        return self._plain_total / self._plain_count if self._plain_count else abs(self.plan.pay.plain.amount)

    def goal_met(self, place: Ints, layer: Ints) -> Ints:
        """The index of the goal that each of these states is, or -1. The arguments broadcast."""
        if len(self.layers.goals):
            return np.where(self.layers.goals[layer // self.layers.per_goal] == place, 0, -1)
        met = self._goal_of[place]
        for index, goal in enumerate(self.plan.ends.goals):
            if any(goal.needs):
                met = np.where((met == index) & ~goal.needs.holds(self.layers, layer), -1, met)
        return met

    def take(self, table: OutcomeTable, layers: Ints) -> tuple[Ints, Floats, Mask]:
        """For each layer and outcome: the next state, the reward, and whether an item is picked up."""
        shape = len(layers), len(table.landing)
        next_state, reward, picks = np.empty(shape, np.int32), np.empty(shape), np.zeros(shape, bool)
        effects, pay = table.effects, self.plan.pay
        own = _add(effects["reward"], np.where(effects["bumps"], pay.bumping, math.nan))
        columns = {name: np.ascontiguousarray(effects[name]) for name in ("enters", "diagonal", "sets", "portal")}
        pays_entering, pays_goal = not np.isnan(pay.entering).all(), not np.isnan(self._goal_pay).all()
        rows = max(_BLOCK // shape[1], 1)
        for top in range(0, shape[0], rows):
            layer = layers[top : top + rows, None]
            for left in range(0, shape[1], _BLOCK):
                block = slice(top, top + rows), slice(left, left + _BLOCK)
                landing, effect = (table.landing[block[1]].astype(np.intp), table.effect[block[1]].astype(np.intp))
                after, stated = layer, own[effect]
                for variable, values in self._new_values.items():
                    new = values[columns["sets"][effect]]
                    change = np.where(new < 0, 0, new - self.layers.value(layer, variable))
                    after = after + change * self.layers.stride(variable)
                if pays_entering:
                    stated = _add(stated, np.where(columns["enters"][effect], pay.entering[landing], math.nan))
                    if self.plan.layout.portals:
                        portal = columns["portal"][effect]
                        passed = (portal >= 0) & (portal != landing)
                        stated = _add(stated, np.where(passed, pay.entering[portal], math.nan))
                if self.layers.items:
                    picked = self.items_at[landing] & ~layer
                    after, picks[block] = after | picked, picked != 0
                    stated = _add(stated, self._item_pay[picked])
                if pays_goal:
                    goal = self.goal_met(landing, after)
                    stated = _add(
                        stated, np.where((goal >= 0) & columns["enters"][effect], self._goal_pay[goal], math.nan)
                    )
                reward[block] = np.where(
                    np.isnan(stated), self._plain(landing, layer, columns["diagonal"], effect), stated
                )
                next_state[block] = after * len(self.spots) + self.spot_of[landing]
        return next_state.ravel(), reward.ravel(), picks.ravel()

    def _plain(self, landing: Ints, layer: Ints, diagonal: Mask, effect: Ints) -> Floats | float:
        amount, unit = self.plan.pay.plain
        if unit == "step":
            return amount
        if unit == "distance":
            plain = np.where(diagonal[effect], amount * math.sqrt(2), amount)
        else:
            grid = self.plan.layout.grid
            if self._distance is None:
                distance = self._between(landing, self.layers.goals[layer // self.layers.per_goal])
            else:
                distance = self._distance[landing]
            across = math.hypot(grid.width - 1, grid.height - 1) or 1.0
            plain = amount * np.maximum(across - distance, 0) / across
        self._plain_total += float(np.abs(plain).sum())
        self._plain_count += plain.size
        return plain

    def _between(self, cells: Ints, others: Ints) -> Floats:
        width = self.plan.layout.grid.width
        return np.hypot(cells // width - others // width, cells % width - others % width)

    def _distance_to_goals(self) -> Floats:
        goals, grid = np.flatnonzero(self._goal_of >= 0), self.plan.layout.grid
        if len(goals) * len(self._goal_of) < 5_000_000:
            return self._between(np.arange(len(self._goal_of)), goals[:, None]).min(axis=0)
        from scipy.ndimage import distance_transform_edt

        return distance_transform_edt((self._goal_of < 0).reshape(grid.height, grid.width)).ravel()


def _add(first: Floats, second: Floats) -> Floats:
    """The sum of the rewards that are stated, and NaN where neither is."""
    return np.where(np.isnan(second), first, np.where(np.isnan(first), second, first + second))
