"""The values that each kind of draw may take, and their chances, for many arguments at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Mask

_TAIL = 1e-12


class Draw(NamedTuple):
    """Its functions take a column for each argument."""

    rule: str
    """What the arguments must be."""
    is_valid: Callable[..., Mask]
    ends: Callable[..., tuple[Floats | float, Floats | float]]
    """Its least and greatest values."""
    weights: Callable[..., Floats]
    """Given a table of values too, with a row for each of the arguments. They need not sum to 1."""


def _is_whole(number: Floats) -> Mask:
    return np.abs(number - np.rint(number)) <= 1e-9


def is_chance(number: Floats) -> Mask:
    return (number >= -1e-15) & (number <= 1 + 1e-15)


def _from_ratios(ratio: Floats) -> Floats:
    """Weights from each one's ratio to the one before. Logarithms keep a long product within range."""
    logs = np.log(ratio)
    logs[:, 0] = 0
    logs = logs.cumsum(axis=1)
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _binomial(value: Floats, tries: Floats, chance: Floats) -> Floats:
    weights = _from_ratios(np.maximum(np.rint(tries) - value + 1, 0) / value * chance.clip(0) / (1 - chance))
    return np.where(chance < 1, weights, value == np.rint(tries))


def _poisson(value: Floats, mean: Floats) -> Floats:
    weights = _from_ratios(mean / value)
    onwards = weights[:, ::-1].cumsum(axis=1)[:, ::-1]
    is_kept = onwards >= _TAIL * onwards[:, :1]
    is_last = is_kept & ~np.roll(is_kept, -1, axis=1)
    return np.where(is_last, onwards, weights * is_kept)


DRAWS = {
    "random": Draw(
        "`random` takes whole numbers, the lesser first",
        lambda first, last: _is_whole(first) & _is_whole(last) & (np.rint(first) <= np.rint(last)),
        lambda first, last: (np.rint(first), np.rint(last)),
        lambda value, first, last: (value <= np.rint(last)).astype(float),
    ),
    "flip": Draw(
        "`flip` takes a chance from 0 to 1",
        is_chance,
        lambda chance: (0.0, 1.0),
        lambda value, chance: np.where(value == 1, chance, 1 - chance).clip(0),
    ),
    "binomial": Draw(
        "`binomial` takes a whole number from 0 up, and a chance from 0 to 1",
        lambda tries, chance: _is_whole(tries) & (np.rint(tries) >= 0) & is_chance(chance),
        lambda tries, chance: (0.0, np.rint(tries)),
        _binomial,
    ),
    "poisson": Draw(
        "`poisson` takes a mean from 0 up",
        lambda mean: mean >= 0,
        lambda mean: (0.0, np.ceil(mean + 10 * np.sqrt(mean) + 25)),
        _poisson,
    ),
}
