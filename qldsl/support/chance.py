"""Random numbers as a hash of their place in a stream, so that pausing a run never changes it."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from qldsl.support.tiers import compiled_as, helper, word

LOW = 0xFFFF_FFFF
_WORD = 0xFFFF_FFFF_FFFF_FFFF


@helper
def draw(key: int, index: int) -> int:
    """The 64 bits at `index` of the stream `key`, by SplitMix64 (Steele, Lea and Flood, 2014). Each can key more."""
    bits = word(key + index * 0x9E37_79B9_7F4A_7C15)
    bits = (bits ^ (bits >> 30)) * 0xBF58_476D_1CE4_E5B9 & _WORD
    bits = (bits ^ (bits >> 27)) * 0x94D0_49BB_1331_11EB & _WORD
    return bits ^ (bits >> 31)


@helper
def below(bits: int, count: int) -> int:
    """A whole number under `count`, from the low half of the bits."""
    return (bits & LOW) * count >> 32 & LOW


@helper
def standard_normal(bits: int) -> float:
    """From the two halves of the bits, by the Box-Muller transform."""
    radius = math.sqrt(-2 * math.log(((bits & LOW) + 0.5) * 2.0**-32))
    return radius * math.cos(2 * math.pi * ((bits >> 32) * 2.0**-32))


def _one_by_one(key: int, start: int, stop: int, stride: int) -> Iterator[tuple[int, int]]:
    """Each draw is made a turn early, so that it is ready after a branch that the processor got wrong."""
    bits = draw(key, start)
    while start < stop:
        ready, bits = bits, draw(key, start + stride)
        yield start, ready
        start += stride


@compiled_as(_one_by_one)
def draws(key: int, start: int, stop: int, stride: int) -> Iterator[tuple[int, int]]:
    """Each index of a range, with its draw. NumPy draws ten times as fast as the interpreter."""
    batches = (
        np.arange(first, min(first + 1024 * stride, stop), stride, dtype=np.uint64)
        for first in range(start, stop, 1024 * stride)
    )
    return zip(range(start, stop, stride), chain.from_iterable(draw(key, batch).tolist() for batch in batches))  # type: ignore
