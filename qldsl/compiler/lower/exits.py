"""The ends that `on exit` adds."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qldsl.model.model import Model
from qldsl.model.rows import Ints


def with_added_ends(model: Model, exits: Ints) -> Model:
    """One for the goals' exits and one for the traps', where there are such. Each shows an `exit` of its own."""
    kinds = [(sign, name) for sign, name in ((1, "end"), (-1, "failure")) if (exits == sign).any()]
    if not kinds:
        return model
    added, names = np.arange(len(kinds)), []
    for index, (sign, name) in enumerate(kinds):
        model.next_state[model.first_outcome[model.first_pair[:-1][exits == sign]]] = model.n_states + index
        while model.layout.find(name) is not None:
            name += "_"
        names.append(name)
    like = np.array([(exits == sign).argmax() for sign, _ in kinds])

    def longer(column: NDArray[Any] | None, more: Any) -> Any:
        return column if column is None else np.append(column, np.broadcast_to(more, len(kinds)).astype(column.dtype))

    return replace(
        model,
        first_pair=longer(model.first_pair, model.n_pairs + 1 + added),
        first_outcome=longer(model.first_outcome, model.n_outcomes + 1 + added),
        next_state=longer(model.next_state, model.n_states + added),
        chance=longer(model.chance, 1),
        reward=longer(model.reward, 0),
        noise=longer(model.noise, 0),
        ends=longer(model.ends, True),
        goals=longer(model.goals, exits[like] > 0),
        state_place=longer(model.state_place, model.state_place[like]),
        state_layer=longer(model.state_layer, model.state_layer[like]),
        pair_action=longer(model.pair_action, model.pair_action[model.first_pair[like]]),
        out_of_time=longer(model.out_of_time, False),
        exits=longer(exits, 0),
        added_ends=tuple(names),
    )
