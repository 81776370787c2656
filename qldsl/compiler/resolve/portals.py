"""Reads portals and locks."""

from typing import NamedTuple

import numpy as np

from qldsl.compiler.plan import Lock
from qldsl.compiler.resolve.conditions import Declared
from qldsl.model.rows import Ints, Mask
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.syntax import statements as st


class Portals(NamedTuple):
    joined: list[tuple[Ints, Ints]]
    """Entrances and destinations."""
    is_entrance: Mask


def read_portals(declared: Declared) -> Portals:
    program, _, places, inventory = declared
    portals, outcomes = Portals([], np.zeros(places.layout.n_places, bool)), 0
    for portal in program.each(st.Portal):
        left = places.resolve(portal.entrances, "a destination" if portal.both_ways else "")
        right = places.resolve(portal.destinations, "a destination")
        for entrances, destinations in ((left, right), (right, left))[: 1 + portal.both_ways]:
            if len(twice := entrances[portals.is_entrance[entrances]]):
                hint = "for several destinations, name them with one `area`"
                program.problems.error(portal.span, f"`{places.layout.name(twice[0])}` is already a portal", hint)
            portals.is_entrance[entrances] = True
            portals.joined.append((entrances, destinations))
            if (outcomes := outcomes + len(entrances) * len(destinations)) > limits.OUTCOMES:
                program.problems.too_large(portal.span, f"this makes {outcomes:,} outcomes", limits.OUTCOMES)
            spend(prices.NAMED_PLACE * len(entrances) * len(destinations))
    for item, statement in zip(inventory.layers.items, inventory.item_statements):
        why = "a portal, so no item can lie there"
        places.refuse_clash(statement.span, np.array([item.place]), portals.is_entrance, why)
    return portals


def read_locks(declared: Declared) -> list[Lock]:
    locks = declared.program.each(st.Lock)
    return [Lock(declared.places.resolve(lock.places), declared.needs(lock.condition)) for lock in locks]
