"""A world's named policies, as a chance for each pair."""

from collections.abc import Iterator, Mapping

import numpy as np

from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.grouping import RowsByKey, rows_by_group
from qldsl.compiler.lower.space import GUARD_CONDITION
from qldsl.compiler.plan import Choice
from qldsl.compiler.states import States, layers_meeting
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, entries_of
from qldsl.source.diagnostics import Problems
from qldsl.support import prices
from qldsl.support.budget import spend


class Policies(Mapping[str, Floats]):
    """Their conditions are checked at once, and their chances worked out when asked for."""

    def __init__(
        self, model: Model, actions: Actions | None, choices: dict[str, list[Choice]], problems: Problems
    ) -> None:
        self._model, self._actions, self._choices = model, actions, choices
        self._lines = {name: _lines(model, own, problems) for name, own in choices.items() if own}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._choices:
            raise KeyError(name)
        model, weights = self._model, np.zeros(self._model.n_pairs)
        lines = self._lines.get(name, np.zeros(0, np.int32)) + 1
        for states in rows_by_group(lines):
            if not (line := lines[states[0]]) or not self._actions:
                continue
            pairs = entries_of(model.first_pair, states)
            for numbers, chance in self._choices[name][line - 1].shares:
                own = pairs[np.isin(model.pair_action[pairs], self._actions.meant_by(numbers))]
                sharers = np.unique(model.pair_state[own], return_counts=True)[1]
                weights[own] += chance / sharers.repeat(sharers)
        weights[model.for_pairs(model.over_pairs(np.add, weights) == 0)] = 1
        return weights / model.for_pairs(model.over_pairs(np.add, weights))

    def __iter__(self) -> Iterator[str]:
        return iter(self._choices)

    def __len__(self) -> int:
        return len(self._choices)


def _lines(model: Model, choices: list[Choice], problems: Problems) -> Ints:
    """For each state, the last line that is about it, or -1."""
    lines = np.full(model.n_states, -1, np.int32)
    by_place = RowsByKey(model.state_place, model.layout.n_places)
    by_layer = RowsByKey(model.state_layer, model.layers.count)
    for line, (_, places, needs) in reversed(list(enumerate(choices))):
        own = np.sort(by_layer.rows(layers_meeting(model.layers, needs)) if places is None else by_place.rows(places))
        spend(prices.STATE * len(own))
        own = own[(lines[own] < 0) & ~model.ends[own]]
        if needs.is_always:
            lines[own] = line
            continue
        states = States(model.layout, model.layers, model.state_place[own], model.state_layer[own])
        met = states.holds(needs)
        for row in np.flatnonzero(np.isnan(met))[:1].tolist():
            problems.error(needs.span, f"{states.cause(row)[0]}, at `{model.name(int(own[row]))}`", GUARD_CONDITION)
        lines[own[met == 1]] = line
    return lines
