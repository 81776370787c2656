"""What C and Python share: the table of actions, the way into it, and safe identifiers."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from qldsl.model.parts import Axis, axes_of
from qldsl.model.rows import Ints
from qldsl.report import Report
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import counted


class Lookup(NamedTuple):
    """`entries[layer * places + place]` is 1 more than the action's index, or 0 if there is none."""

    entries: Ints
    """In the fewest bytes that hold them."""
    axes: list[Axis]
    strides: dict[str, int]
    """For each item and variable, how far one step along it moves in the table."""
    goal_stride: int
    notes: list[str]
    """What the policy is, in users' text that must still be escaped."""


def lookup_of(report: Report) -> Lookup:
    model, chosen = report.model, report.table.chosen
    layers, places = model.layers, model.layout.n_places
    spend(prices.ARRAY_ENTRY * layers.count * places)
    entries = np.zeros((layers.count, places), np.min_scalar_type(len(model.columns)))
    entries[model.state_layer, model.state_place] = np.where(chosen < 0, 0, model.pair_column[chosen] + 1)
    axes = axes_of(model)
    steps = [1 << bit for bit in range(len(layers.items))] + [*map(layers.stride, range(len(layers.variables)))]
    held = [axis.name for axis in axes if axis.role in ("item", "variable")]
    notes = [f"World: {model.title}", *report.method]
    if lacking := int(np.count_nonzero((chosen < 0) & ~model.ends)):
        notes.append(f"There is no policy in {counted(lacking, 'state')}.")
    strides = {name: step * places for name, step in zip(held, steps)}
    return Lookup(entries.ravel(), axes, strides, layers.per_goal * places, notes)


def identifiers(names: Iterable[str], is_free: Callable[[str], bool], prefix: str = "") -> list[str]:
    """Distinct ASCII identifiers that resemble the names. A name that already is one keeps it."""
    names = [prefix + name for name in names]
    stems = [re.sub(r"[\W_]+", "_", _unaccented(name), flags=re.ASCII).strip("_")[:50] for name in names]
    exact = {name for name, stem in zip(names, stems) if name == stem and name.isidentifier() and is_free(name)}
    taken, found = set(exact), []
    for index, (name, stem) in enumerate(zip(names, stems)):
        if name in exact:
            exact.remove(name)
        else:
            stem = name = stem if stem.isidentifier() else f"part_{stem}"
            if name in taken or not is_free(name):
                name = f"{stem}_{index}"
            while name in taken or not is_free(name):
                name = f"part_{name}"
            taken.add(name)
        found.append(name)
    return found


def _unaccented(name: str) -> str:
    return name if name.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
