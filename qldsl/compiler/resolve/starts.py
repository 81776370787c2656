"""Reads where episodes begin."""

import numpy as np

from qldsl.compiler.formulas import UNKNOWN
from qldsl.compiler.plan import Lock, Starts
from qldsl.compiler.resolve.cells import NONE
from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.options import Given, as_usage_error
from qldsl.compiler.resolve.places import each_once
from qldsl.compiler.resolve.portals import Portals
from qldsl.compiler.states import States
from qldsl.model.rows import Floats, Ints, Mask, marked
from qldsl.source.diagnostics import Span
from qldsl.syntax import statements as st


def read_starts(declared: Declared, portals: Portals, locks: list[Lock], option: Given | None) -> Starts:
    """With `option` in place of the world's own."""
    program, _, places, inventory = declared
    layers, chances = inventory.layers.starting(), None

    def check(span: Span, where: Ints, locked: Mask) -> None:
        places.refuse_clash(span, where, portals.is_entrance, "a portal, so it cannot be a start")
        places.refuse_clash(span, where, locked, "locked, so it cannot be a start")

    statements = program.all(st.Start)
    stated = [(start.span, places.resolve(start.places, "a start")) for start in program.each(st.Start)]
    if not stated and not program.lacks("start") and len(drawn := places.drawn("S")):
        stated = [(places.drawing.where("S"), drawn)]
    every = each_once(np.concatenate([where for _, where in stated])) if stated else None
    locked = _locked(declared, locks, NONE if every is None else every, layers)
    for span, where in stated:
        check(span, where, locked)
    if every is not None and any(start.shares for start in statements):
        program.only(statements, "`start` beside one with chances")
        chances = _chances(declared, next(start for start in statements if start.shares))[every]
        every, chances = every[chances > 0], chances[chances > 0]
    if option and option.holdings:
        layers = inventory.layers.starting(option.holdings)
    if option and option.places is not None:
        every, chances = option.places, None
        with as_usage_error(declared):
            check(option.span, every, _locked(declared, locks, every, layers))
    return Starts(every, chances, layers)


def _locked(declared: Declared, locks: list[Lock], starts: Ints, layers: Ints) -> Mask:
    """The starts whose lock is shut in one of these layers."""
    layout = declared.places.layout
    is_start, locked = marked(layout.n_places, starts), np.zeros(layout.n_places, bool)
    for lock in locks:
        if lock.needs.rest != UNKNOWN and len(own := lock.places[is_start[lock.places]]):
            states = States(layout, declared.inventory.layers, np.tile(own, len(layers)), layers.repeat(len(own)))
            locked[states.place[states.holds(lock.needs) == 0]] = True
    return locked


def _chances(declared: Declared, start: st.Start) -> Floats:
    """For each place. Those of one alternative share its chance evenly."""
    chances, forms = np.zeros(declared.places.layout.n_places), iter(start.places)
    for (count, _), chance in zip(start.shares, declared.numbers.shares([chance for _, chance in start.shares])):
        where = declared.places.resolve([next(forms) for _ in range(count)])
        chances[where] += chance / max(len(where), 1)
    return chances
