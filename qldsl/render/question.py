"""The world alone, as tables: all that is needed to work it out by hand."""

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import sums
from qldsl.render.tables import numerals
from qldsl.support.words import figure, listed


def facts(model: Model) -> list[str]:
    special = model.ends | model.goals | (False if model.exits is None else model.exits != 0)
    roles = {"Start": model.starts.tolist(), "Goal": [], "Trap": []}
    for state in np.flatnonzero(special).tolist():
        roles.get(model.role(state).capitalize(), []).append(state)
    return [
        f"{role}{'s' * (len(states) > 1)}: {listed(model.names(np.array(states[:20])), len(states), 20)}"
        for role, states in roles.items()
        if states
    ]


def steps(model: Model) -> list[list[str]]:
    """Columns, with a row for each outcome. A state or action is named in its first row only."""
    pairs = model.for_outcomes(np.arange(model.n_pairs))
    live = np.flatnonzero(model.live[pairs])
    noise = [] if model.noise is None else [model.noise]
    alike = np.column_stack([pairs, model.next_state, model.reward, *noise])[live]
    _, firsts, which = np.unique(alike, axis=0, return_index=True, return_inverse=True)
    outcomes, chances = live[np.sort(firsts)], sums(which, model.chance[live], len(firsts))[firsts.argsort()]
    pairs = pairs[outcomes]
    states = model.pair_state[pairs]

    def once(names: list[str], numbers: np.ndarray) -> list[str]:
        return [name * is_new for name, is_new in zip(names, (np.diff(numbers, prepend=-1) != 0).tolist())]

    landings = model.names(model.next_state[outcomes])
    for index in np.flatnonzero(model.exits[states]).tolist() if model.exits is not None else ():
        landings[index] = "(the end)"
    columns = [
        ["State", *once(model.names(states), states)],
        ["action", *once(model.pair_names(pairs), pairs)],
        ["leads to", *landings],
        ["chance", *numerals(chances, figure, "")],
        ["reward", *numerals(model.reward[outcomes], figure, "")],
    ]
    if model.noise is not None:
        columns.append(["normal noise, sd", *numerals(model.noise[outcomes], figure, "")])
    return columns if (chances < 1 - 1e-12).any() else columns[:3] + columns[4:]
