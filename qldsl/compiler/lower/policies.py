"""A world's named policies, as a chance for each pair."""

from collections.abc import Iterator, Mapping

import numpy as np

from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.space import GUARD_CONDITION
from qldsl.compiler.plan import Choice
from qldsl.compiler.states import States
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, marked, runs, sums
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
        model, weights = self._model, np.zeros(self._model.n_pairs)
        for line, choice in enumerate(self._choices[name]):
            states = np.flatnonzero(self._lines[name] == line)
            pairs = runs(model.first_pair[states], np.diff(model.first_pair)[states])
            for numbers, chance in choice.shares if self._actions else ():
                own = pairs[np.isin(model.pair_action[pairs], self._actions.meant_by(numbers))]  # type: ignore[union-attr]
                weights[own] += chance / sums(model.pair_state[own], np.ones(len(own)))[model.pair_state[own]]
        weights[model.for_pairs(model.over_pairs(np.add, weights) == 0)] = 1
        return weights / model.for_pairs(model.over_pairs(np.add, weights))

    def __iter__(self) -> Iterator[str]:
        return iter(self._choices)

    def __len__(self) -> int:
        return len(self._choices)


def _lines(model: Model, choices: list[Choice], problems: Problems) -> Ints:
    """For each state, the last line that is about it, or -1."""
    lines = np.full(model.n_states, -1, np.int32)
    for line, (_, places, needs) in reversed(list(enumerate(choices))):
        spend(prices.STATE * model.n_states)
        is_open = (lines < 0) & ~model.ends
        own = np.flatnonzero(
            is_open if places is None else is_open & marked(model.layout.n_places, places)[model.state_place]
        )
        states = States(model.layout, model.layers, model.state_place[own], model.state_layer[own])
        met = states.holds(needs)
        for row in np.flatnonzero(np.isnan(met))[:1].tolist():
            problems.error(needs.span, f"{states.cause(row)[0]}, at `{model.name(int(own[row]))}`", GUARD_CONDITION)
        lines[own[met == 1]] = line
    return lines
