"""The language's meaning, as naively as it can be written: a state at a time, in dictionaries.

It reads the generator's data, and shares no code with the product.
"""

import itertools

from tests.generator import generate
from tests.reference.states import EXITED, label
from tests.reference.world import Reference

__all__ = ["EXITED", "Reference", "label", "valid_worlds"]


def valid_worlds(first_seed, count, is_wanted=lambda spec: True):
    """So many generated worlds that the reference accepts."""
    specs = filter(is_wanted, map(generate, itertools.count(first_seed)))
    return list(itertools.islice((spec for spec in specs if Reference(spec).refusal is None), count))
