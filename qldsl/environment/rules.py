"""What a step and a reset do, in one environment or in many. Each takes at most one draw, from 0 up to 1."""

import math
from typing import NamedTuple

import numpy as np

from qldsl.learn.simulator import Lottery, lottery, sample, simulator
from qldsl.model.model import Model
from qldsl.model.rows import unsigned
from qldsl.support.chance import draw, standard_normal
from qldsl.support.tiers import Flat, helper, word

IDLE = -1
"""Stands for the pair of a masked action, and of any action once the episode has ended."""


class Rules(NamedTuple):
    first_outcome: Flat
    cut: Flat
    guide: Flat
    next_state: Flat
    reward: Flat
    chance: Flat
    noise: Flat
    is_drawn: Flat
    """The pairs that take a draw."""
    ends: Flat
    has_outcomes: bool
    """Whether any pair has more than one."""
    has_noise: bool
    masked_reward: float
    starts: Lottery


def rules_of(model: Model, masked_reward: float) -> Rules:
    world, is_drawn = simulator(model), np.diff(model.first_outcome) > 1
    if model.noise is not None:
        is_drawn |= model.over_outcomes(np.logical_or, model.noise != 0)
    starts = np.flatnonzero(model.start_distribution)
    return Rules(
        world.first_outcome, world.cut, world.guide, world.next_state, model.reward, model.chance,
        np.zeros(0) if model.noise is None else model.noise, is_drawn, model.ends,
        model.n_outcomes > model.n_pairs, model.noise is not None, masked_reward,
        lottery(np.array([0, len(starts)]), model.start_distribution[starts], unsigned(starts)),
    )  # fmt: skip


@helper
def take(rules: Rules, state: int, pair: int, drawn: float) -> tuple[float, int, float, bool]:
    """The chance of what happened, the next state, the reward, and whether the episode terminates."""
    if pair == IDLE:
        return 1.0, state, 0.0 if rules.ends[state] else rules.masked_reward, rules.ends[state]
    luck = math.floor(drawn * 2.0**32)
    outcome = sample(rules, pair, luck) if rules.has_outcomes else pair
    landing, reward = rules.next_state[outcome] + 0, rules.reward[outcome]
    if rules.has_noise and rules.noise[outcome]:
        reward += rules.noise[outcome] * standard_normal(draw(word(luck), 4))
    return rules.chance[outcome], landing, reward, rules.ends[landing]


@helper
def begin(rules: Rules, drawn: float) -> int:
    return rules.starts.prize[sample(rules.starts, 0, math.floor(drawn * 2.0**32))]
