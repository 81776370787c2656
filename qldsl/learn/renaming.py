"""One world's states and actions in another, matched by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qldsl.learn.agent import GONE
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.report import Table


class Renaming:
    """`states` and `actions` give each old number's new one, or GONE. Both end in GONE, so what is GONE stays so.

    Only an action that can be taken in both worlds has a new number.
    """

    def __init__(self, old: Model, new: Model) -> None:
        self._old, self._new = old, new
        self.states: Ints = np.array([*(new.state_numbers.get(name, GONE) for name in old.state_names), GONE])
        numbers: dict[str, int] = {}
        old_keys, new_keys = (
            np.array([numbers.setdefault(name, len(numbers)) for name in model.pair_names()]) for model in (old, new)
        )
        old_keys += self.states[old.pair_state] * len(numbers)
        new_keys += new.pair_state.astype(np.int64) * len(numbers)
        found = _positions(old_keys, new_keys)
        self.actions: Ints = np.append(np.where(old.live & new.live[found], found, GONE), GONE)
        self._live_states = np.where(np.append(old.ends, True) | new.ends[self.states], GONE, self.states)

    def by_state(self, old: NDArray[Any], blank: NDArray[Any]) -> NDArray[Any]:
        """`blank`, filled with the figures of the states that are an end in neither world."""
        return _moved(self._live_states, old, blank)

    def by_action(self, old: NDArray[Any], blank: NDArray[Any]) -> NDArray[Any]:
        return _moved(self.actions, old, blank)

    def by_outcome(self, old: Ints, counts: Ints) -> None:
        """Add to `counts` those of the steps that still lead where they did."""
        before, new = self._old, self._new
        pairs, landings = before.for_outcomes(self.actions[:-1]), self.states[before.next_state]
        new_keys = new.for_outcomes(np.arange(new.n_pairs)) * new.n_states + new.next_state
        found = _positions(pairs * new.n_states + landings, new_keys)
        kept = (found != GONE) & (landings != GONE)
        np.add.at(counts, found[kept], old[kept])

    def table(self, old: Table) -> Table:
        """Whatever is new has not been learned."""
        new = self._new
        return Table(
            self.by_action(old.q, np.full(new.n_pairs, np.nan)),
            self.by_state(old.values, np.where(new.ends, 0.0, np.nan)),
            self.by_action(old.best, np.zeros(new.n_pairs, bool)),
            self.by_state(self.actions[old.chosen], np.full(new.n_states, GONE)),
            self.by_state(old.unknown, ~new.ends),
            None if old.chances is None else self.by_action(old.chances, np.zeros(new.n_pairs)),
        )


def _positions(keys: Ints, among: Ints) -> Ints:
    order = np.argsort(among, kind="stable")
    nearest = order[np.searchsorted(among[order], keys).clip(max=len(order) - 1)]
    return np.where(among[nearest] == keys, nearest, GONE)


def _moved(numbers: Ints, old: NDArray[Any], blank: NDArray[Any]) -> NDArray[Any]:
    kept = np.flatnonzero(numbers != GONE)
    blank[numbers[kept]] = old[kept]
    return blank
