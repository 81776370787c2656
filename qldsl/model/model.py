"""The Model: compressed rows with names. R is a view of it, never the storage."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qldsl.model.layers import EMPTY_HANDS, Holdings, Layers
from qldsl.model.layout import MOVES, STAY, Layout
from qldsl.model.naming import split_name
from qldsl.model.rows import Floats, Ints, Mask, Rows, sums
from qldsl.model.terms import Terms
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, figure, normal

FIRST_DOOR = len(MOVES)
"""Actions are numbered: the moves, then a door to each place, then the names that only `action` gives."""

StateName = str | int | tuple[int, int]


class PlainReward(NamedTuple):
    amount: float | str
    """An expression, as written, if it depends on the state."""
    unit: str

    def __str__(self) -> str:
        return f"{self.amount if isinstance(self.amount, str) else figure(self.amount)} per {self.unit}"


@dataclass(eq=False, repr=False)
class Model(Rows):
    """States are ordered by layer, and within a layer by place."""

    title: str
    layout: Layout
    layers: Layers
    state_place: Ints
    state_layer: Ints
    pair_action: Ints
    action_names: list[str]
    """The names after the last door."""
    general_moves: tuple[int, ...]
    doors_only: bool
    goals: Mask
    """Over states. An end that is no goal is a trap, unless time ran out."""
    starts: Ints
    """The first is the one that paths begin at."""
    plain: PlainReward
    start_chances: Floats | None = None
    """None if the starts are equally likely."""
    noise: Floats | None = None
    """For each outcome, the standard deviation of a normal draw that is added to its reward. None if there is none."""
    out_of_time: Mask | None = None
    """The ends that are only a horizon's."""
    exits: Ints | None = None
    """Over states: 1 where the one action is a goal's `exit`, and -1 where it is a trap's."""
    added_ends: tuple[str, ...] = ()
    """The names of the last states, to which those lead. They borrow the place and layer of an exit."""
    terms: Terms = field(default_factory=Terms)

    @property
    def n_listed(self) -> int:
        """The states that reports show."""
        return self.n_states - len(self.added_ends)

    @cached_property
    def start_distribution(self) -> Floats:
        """Over states."""
        even = np.full(len(self.starts), 1 / len(self.starts))
        return sums(self.starts, even if self.start_chances is None else self.start_chances, self.n_states)

    def role(self, state: int) -> str:
        """`goal`, `trap`, `out of time`, or nothing."""
        leads_to = 0 if self.exits is None else self.exits[state]
        if self.goals[state] or leads_to > 0:
            return "goal"
        if self.out_of_time is not None and self.out_of_time[state]:
            return "out of time"
        return "trap" if self.ends[state] or leads_to < 0 else ""

    def name(self, state: int) -> str:
        return self.names(np.array([state]))[0]

    def layer_name(self, layer: int) -> str:
        """What follows the place in a state's name, such as ` with key to (3,3)`."""
        holdings, goal = self.layers.holdings(layer), self.layers.goal(layer)
        held = " with " * (not self.layout.is_placeless) + ", ".join(holdings) if holdings else ""
        return held if goal is None else f"{held} to {self.layout.name(goal)}"

    def names(self, states: Ints) -> list[str]:
        names = self.layout.names(self.state_place[states])
        layers = self.state_layer[states].tolist()
        tails = {layer: self.layer_name(layer) for layer in set(layers)}
        if any(tails.values()):
            names = [place + tails[layer] for place, layer in zip(names, layers)]
        for index in np.flatnonzero(np.asarray(states) >= self.n_listed).tolist():
            names[index] = self.added_ends[states[index] - self.n_listed]
        return names

    @cached_property
    def state_names(self) -> list[str]:
        return self.names(np.arange(self.n_states))

    @cached_property
    def state_numbers(self) -> dict[str, int]:
        return {name: state for state, name in enumerate(self.state_names)}

    def action_name(self, action: int) -> str:
        place = action - FIRST_DOOR
        if place < 0:
            return MOVES[action]
        if place < self.layout.n_places:
            return self.layout.name(place)
        return self.action_names[place - self.layout.n_places]

    def pair_name(self, pair: int) -> str:
        return self.action_name(int(self.pair_action[pair]))

    def pair_names(self, pairs: Ints | slice = slice(None)) -> list[str]:
        actions = self.pair_action[pairs].tolist()
        names = {action: self.action_name(action) for action in set(actions)}
        return [names[action] for action in actions]

    def layer_states(self, layer: int) -> range:
        first, last = self.state_layer[: self.n_listed].searchsorted(np.array([layer, layer + 1], np.int32))
        return range(first, last)

    def state_at(self, place: int, layer: int) -> int | None:
        within = self.layer_states(layer)
        state = within.start + int(self.state_place[within.start : within.stop].searchsorted(np.int32(place)))
        return state if state in within and self.state_place[state] == place else None

    def fresh_state(self, place: int, goal: int | None = None, held: Holdings = EMPTY_HANDS) -> int | None:
        """The state at a place that holds this, and otherwise first values; under `goal any`, bound for `goal`."""
        layers = self.layers
        layer = sum(held.values.get(i, v.starts[0]) * layers.stride(i) for i, v in enumerate(layers.variables))
        layer |= held.items | int(layers.items_at(np.array([place]))[0])
        if goal is None:
            return self.state_at(place, layer) if len(layers.goals) <= 1 else None
        bound = np.flatnonzero(layers.goals == goal)
        return self.state_at(place, layer + int(bound[0]) * layers.per_goal) if len(bound) else None

    def lookup(self, name: str, goal: str | None = None) -> int | None:
        """The state with this name, in which what is left out is as in `fresh_state`."""
        place, held = self.layout.find(name) if name else None, None
        if place is None:
            try:
                at, held, to = split_name(self.layers, name)
            except UsageError:
                return None
            place = self.layout.find(at) if at else int(self.state_place[self.starts[0]]) if held else None
            goal = to if goal is None else goal
        bound = None if goal is None else self.layout.find(goal)
        if place is None or (goal is not None and bound is None):
            return None
        return self.fresh_state(place, bound, held or EMPTY_HANDS)

    def find(self, name: StateName, goal: StateName | None = None) -> int:
        text, to = normal(str(name)), None if goal is None else normal(str(goal))
        whole = text if to is None else f"{text} to {to}"
        state = vars(self).get("state_numbers", {}).get(whole)  # which is quicker, once it is there
        state = self.lookup(text, to) if state is None else state
        state = self.state_numbers.get(whole) if state is None else state
        if state is not None:
            return state
        if to is None and len(self.layers.goals) > 1 and self.layout.find(text) is not None:
            raise UsageError(f"with `goal any`, a state has a goal too, as in `{self.name(self.starts[0])}`")
        try:
            split_name(self.layers, text)
        except UsageError as error:
            raise UsageError(f"there is no state `{whole}`: {error}") from None
        raise UsageError(f"there is no state `{whole}`{did_you_mean(whole, self.state_names)}")

    @cached_property
    def columns(self) -> Ints:
        """The actions that head a table of states × actions. With doors only, they are the rooms."""
        if self.doors_only:
            return np.flatnonzero(~self.layout.obstacles) + FIRST_DOOR
        used = np.flatnonzero(np.bincount(self.pair_action))
        general = np.array([move for move in self.general_moves if move in used], int)
        others = used[~np.isin(used, general)]
        return np.concatenate([general, others[np.argsort(others == STAY, kind="stable")]])  # a mere `stay` goes last

    @cached_property
    def column_names(self) -> list[str]:
        return [self.action_name(action) for action in self.columns.tolist()]

    @cached_property
    def pair_column(self) -> Ints:
        column, actions = np.zeros(self.columns.max() + 1, np.int32), self.pair_action
        column[self.columns] = np.arange(len(self.columns))
        if self.doors_only:  # a room with no door stays, which stands in its own column
            actions = np.where(actions == STAY, self.state_place[self.pair_state] + FIRST_DOOR, actions)
        return column[actions]

    def dense(self, by_pair: NDArray[Any], missing: Any = np.nan) -> NDArray[Any]:
        """A figure for each pair, as a table of states × actions."""
        shape = self.n_states, len(self.columns)
        if shape[0] * shape[1] > limits.DENSE_ENTRIES:
            raise UsageError(
                f"a table of {shape[0]:,} states × {shape[1]:,} actions has {shape[0] * shape[1]:,} entries, "
                f"past the limit of {limits.DENSE_ENTRIES:,}; JSON and `to_sparse()` hold only those that exist"
            )
        table = np.full(shape, missing, by_pair.dtype)
        table[self.pair_state, self.pair_column] = by_pair
        return table
