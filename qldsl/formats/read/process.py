"""A decision process as arrays, with a row for each outcome."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qldsl.formats.read.reading import WHOLE, Misread, Offsets
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import figure

ROUNDING = 1e-6
"""Chances in single precision sum to 1 within this."""


class Numbered(Sequence[str]):
    """The names 0, 1, 2 and so on, which need never be spelt out."""

    def __init__(self, size: int) -> None:
        self._numbers = range(size)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        return [*map(str, self._numbers[index])] if isinstance(index, slice) else str(self._numbers[index])


class Process(NamedTuple):
    states: Sequence[str]
    actions: list[str]
    state: Ints
    action: Ints
    chance: Floats | None
    """None in a log, where each row is one step that was seen."""
    next_state: Ints
    reward: Floats
    done: Mask | None = None
    """Whether each step ends the episode."""
    offset: Ints | None = None
    """Where each row stands in the text."""
    ends: Mask | None = None
    """Over states. Those with no row end the episode too."""
    goals: Mask | None = None
    starts: Ints | None = None
    start_weights: Floats | None = None
    """In proportion to their chances."""
    discount: float | None = None
    is_typed: bool = False
    """The names come from the rows, so one may be misspelt."""

    def take(self, rows: Ints | Mask) -> "Process":
        if rows.dtype == bool and rows.all():
            return self
        names = "state", "action", "chance", "next_state", "reward", "done", "offset"
        return self._replace(**{name: column[rows] for name in names if (column := getattr(self, name)) is not None})

    def span(self, row: int) -> Offsets:
        return WHOLE if self.offset is None else (int(self.offset[row]), WHOLE[1])

    def pair_name(self, row: int) -> str:
        return f"action `{self.actions[self.action[row]]}` at `{self.states[self.state[row]]}`"


def check_size(states: int, outcomes: int) -> None:
    for size, what, limit in ((states, "states", limits.STATES), (outcomes, "outcomes", limits.OUTCOMES)):
        if size > limit:
            raise Misread(f"this makes {size:,} {what}, past the limit of {limit:,}", "make the world smaller")
    if not outcomes:
        raise Misread("there are no transitions", "give rows of state, action, chance, next state and reward")
    spend(prices.ARRAY_ENTRY * (states + outcomes))


def likely_goals(way_in: Floats) -> Mask:
    """A table does not say which ends are goals: take those that pay to enter, or failing that, cost least.

    `way_in` is what entering each state pays, and -inf for all but the ends that can be entered.
    """
    return (way_in > 0) | ((way_in == way_in.max()) & (way_in > -np.inf))


def impossible_chance(pair: str, chance: float, span: Offsets = WHOLE) -> Misread:
    return Misread(f"{pair} has a chance of {figure(chance)}", "a chance is from 0 to 1", span)


def wrong_sum(pair: str, total: float, span: Offsets = WHOLE) -> Misread:
    message = f"the chances of {pair} sum to {figure(total, 12)}, not 1"
    return Misread(message, "give each of its outcomes once, with enough digits", span)
