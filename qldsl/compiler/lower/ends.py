"""Which states are goals, traps, exits, or out of time."""

from typing import NamedTuple

import numpy as np

from qldsl.compiler.formulas import reads
from qldsl.compiler.lower.space import Space
from qldsl.compiler.states import layers_meeting
from qldsl.model.rows import Ints, Mask


class Endings(NamedTuple):
    """Over states."""

    winner: Ints
    """Its index among the plan's ends, or one past the last."""
    ends: Mask
    goals: Mask
    exits: Ints
    """1 for a goal's, and -1 for a trap's."""
    out_of_time: Mask


def find_endings(space: Space) -> Endings:
    plan, layers, size = space.plan, space.layers, len(space.places)
    ranked = plan.ends.ranked
    by_place = np.full(len(space.standable), len(ranked), np.int32)
    every_layer = np.arange(layers.count, dtype=np.int32)
    conditional = []
    for index, end in reversed(list(enumerate(ranked))[plan.ends.any_goal :]):
        if end.places is not None and end.needs.is_always:
            by_place[end.places] = index
        else:
            conditional.append((index, end))
    winner = np.tile(by_place[space.places], layers.count)
    for index, end in conditional:
        meeting = layers_meeting(layers, end.needs)[:, None]
        stride = size if end.places is None and not reads([end.needs.rest], "cell") else 1
        places = space.places[::stride] if end.places is None else end.places[space.standable[end.places]]
        numbers = space.number(places, meeting).ravel()
        met = np.add.outer(numbers[space.holds(end.needs, numbers, stride)], np.arange(stride, dtype=np.int32)).ravel()
        winner[met] = np.minimum(winner[met], index)
    if len(layers.goals):
        winner[space.number(layers.goals[every_layer // layers.per_goal], every_layer)] = 0

    def where(*flags: bool) -> Mask:
        return np.array([*flags, False])[winner]

    is_goal, is_exit = where(*(end.is_goal for end in ranked)), where(*(end.on_exit for end in ranked))
    ends = where(*(not end.continuing and not end.on_exit for end in ranked))
    is_late = (
        np.zeros(layers.count, bool)
        if plan.horizon is None
        else layers.value(every_layer, len(layers.variables) - 1) == plan.horizon
    )
    is_late, goals = is_late.repeat(size), is_goal & ~is_exit
    exits = np.where(is_goal, 1, -1).astype(np.int8) * is_exit
    return Endings(winner, ends | is_late, goals, exits, is_late & ~ends & ~goals)
