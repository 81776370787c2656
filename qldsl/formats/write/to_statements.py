"""What was read as arrays or as a graph, in the statements that a person would write."""

from collections import defaultdict

import numpy as np

from qldsl.formats.read import rooms
from qldsl.formats.read.transitions import Transition, actions, trap
from qldsl.model.model import Model
from qldsl.syntax import statements as st


def spelt_out(statement: st.Statement) -> list[st.Statement]:
    if not isinstance(statement, st.Doors):
        return [statement]
    room = {name: index for index, name in enumerate(statement.graph)}
    return rooms.doors([*room], {(room[a], room[b]): reward for a, b, reward in statement.graph.edges(data="reward")})


def model_statements(model: Model) -> list[st.Statement]:
    """The rooms, doors or actions, goals and traps of a Model that has only rooms."""
    names, pair = model.state_names, model.for_outcomes(np.arange(model.n_pairs))
    state, action_names = model.pair_state[pair], model.pair_names()
    is_idle = model.ends.copy()
    is_idle[state[(state != model.next_state) | (model.reward != 0)]] = False
    columns = pair, state, model.chance, model.next_state, model.reward
    outcomes = list(zip(*(column[~is_idle[state]].tolist() for column in columns)))
    statements: list[st.Statement] = [rooms.declared(names)]
    if model.doors_only:
        statements += rooms.doors(names, {(source, target): reward for _, source, _, target, reward in outcomes})
    else:
        statements += actions([Transition(names[s], action_names[p], c, names[n], r) for p, s, c, n, r in outcomes])
        # An end with no action would get `stay`, a column that the table never had.
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for end in np.flatnonzero(is_idle).tolist():
            alike[tuple(action_names[own] for own in model.pairs(end))].append(names[end])
        stay = [st.Outcome(None, rooms.paying(0.0))]
        statements += [st.Action([*map(st.Name, own)], rooms.places(ends), stay) for own, ends in alike.items()]
    for is_goal, clauses in ((model.goals & model.ends, ()), (model.goals & ~model.ends, rooms.CONTINUING)):
        if is_goal.any():
            statements.append(st.Goal(rooms.places(model.names(np.flatnonzero(is_goal))), clauses))
    if len(traps := np.flatnonzero(model.ends & ~model.goals)):
        statements.append(trap(model.names(traps), ()))
    return statements
