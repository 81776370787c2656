"""A world as something to take steps in."""

import math
from bisect import bisect_left
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Rows, offsets, unsigned
from qldsl.support.chance import LOW, below
from qldsl.support.tiers import Flat, Kernel, compiled_as


class Simulator(NamedTuple):
    first_outcome: Flat
    cut: Flat
    """For each outcome, the largest 32-bit draw that gives it or one before it."""
    guide: Flat
    """In a row of n outcomes, the first for each nth of the draws (Chen and Asau, 1974). Empty if rows are narrow."""
    next_state: Flat
    reward: Flat
    ends: Flat
    pair_state: Flat
    width: int
    """Of every row, if all have the same chances, as on a slippery map; else 0."""


class Lottery(NamedTuple):
    """Rows of things to `sample`, such as starts, or each state's actions."""

    first_outcome: Flat
    cut: Flat
    guide: Flat
    prize: Flat


_NONE = np.zeros(0, np.uint32)
_NARROW = 3
_simulators: WeakKeyDictionary[Rows, Simulator] = WeakKeyDictionary()


def simulator(rows: Rows) -> Simulator:
    """One for each world, however many runs there are."""
    if rows not in _simulators:
        first_outcome, next_state, pair_state = map(unsigned, (rows.first_outcome, rows.next_state, rows.pair_state))
        cut, guide = _cuts(rows.first_outcome, rows.chance) if rows.n_outcomes > rows.n_pairs else (_NONE, _NONE)
        _simulators[rows] = Simulator(
            first_outcome, cut, guide, next_state, rows.reward, rows.ends, pair_state, _width_if_alike(rows)
        )
    return _simulators[rows]


def _width_if_alike(rows: Rows) -> int:
    width = int(rows.first_outcome[1])
    is_even = width > 1 and (np.diff(rows.first_outcome) == width).all()
    return width if is_even and (rows.chance.reshape(-1, width) == rows.chance[:width]).all() else 0


def lottery(first: Ints, chances: Floats, prizes: Ints) -> Lottery:
    """What has no chance is left out, so that no rounding can draw it."""
    possible = chances > 0
    first = offsets(possible.astype(np.int32))[first]
    filled = first[np.diff(first, prepend=-1) > 0]
    return Lottery(unsigned(first), *_cuts(filled, chances[possible]), unsigned(prizes[possible]))


def has_noise(model: Model) -> bool:
    return model.noise is not None and bool(model.noise[model.for_outcomes(model.live)].any())


def is_chancy(model: Model) -> bool:
    """Whether a learner can see one action do different things."""
    return model.has_chance or has_noise(model)


def _cuts(first: Ints, chances: Floats) -> tuple[Ints, Ints]:
    """And the guide."""
    cut = np.zeros(len(chances) + 1, np.uint32)  # one spare, which sampling reads and ignores
    guide = np.zeros(len(chances), np.uint32) if len(chances) > _NARROW * (len(first) - 1) else _NONE
    _cut_points(len(chances) + len(guide), first, chances, cut, guide)
    return cut, guide


def _sample(world: Any, pair: int, luck: int) -> int:
    """The likely cases take no branch, which the processor could not predict."""
    low, first, cut = luck & LOW, world.first_outcome[pair], world.cut
    if len(world.guide):
        outcome = world.guide[first + below(low, world.first_outcome[pair + 1] - first) & LOW] + 0
        outcome += low > cut[outcome]
        while low > cut[outcome & LOW]:
            outcome += 1
        return outcome & LOW
    past_first = low > cut[first]
    outcome = first + past_first + (past_first & (low > cut[first + 1]))
    if low > cut[outcome]:
        last = world.first_outcome[pair + 1] - 1
        while outcome < last:
            middle = (outcome + last) >> 1
            outcome, last = (middle + 1, last) if low > cut[middle] else (outcome, middle)
        outcome &= LOW
    return outcome


@compiled_as(_sample)
def sample(world: Any, pair: int, luck: int) -> int:
    """An outcome by its chance, in anything with a `first_outcome`, a `cut` and a `guide`."""
    return bisect_left(world.cut, luck & LOW, world.first_outcome[pair], world.first_outcome[pair + 1] - 1)


def _outcome_of(world: Simulator, pair: int, luck: int) -> int:
    """Where rows are alike the first stands for all, so the processor can draw before it knows the pair."""
    return pair * world.width + sample(world, 0, luck) & LOW if world.width else sample(world, pair, luck)


@compiled_as(_outcome_of)
def outcome_of(world: Simulator, pair: int, luck: int) -> int:
    return sample(world, pair, luck)


@Kernel
def _cut_points(first_outcome: Flat, chance: Flat, cut: Flat, guide: Flat) -> None:
    for pair in range(len(first_outcome) - 1):
        total, first, last = 0.0, first_outcome[pair], first_outcome[pair + 1]
        guided = first + 0
        for outcome in range(first, last):
            total += chance[outcome]
            cut[outcome] = min(max(math.ceil(total * 2**32) - 1, 0), LOW) if outcome + 1 < last else LOW
            while len(guide) and guided <= first + (cut[outcome] * (last - first) >> 32):
                guide[guided] = outcome
                guided += 1
