"""Exact values by linear programming. `rows` maps each state that is no end to its actions' outcomes."""

import networkx as nx
import numpy as np
from scipy.optimize import linprog


def reaching(rows, targets):
    graph = nx.DiGraph((state, each.after) for state, row in rows.items() for step in row.values() for each in step)
    graph.add_node("target")
    graph.add_edges_from((state, "target") for state in targets)
    return nx.ancestors(graph, "target")


def sure_rows(rows, ends):
    """The actions after which the episode can be ended for certain."""
    alive = set(rows) | ends
    while True:
        sure = {
            state: {name: step for name, step in row.items() if all(each.after in alive for each in step)}
            for state, row in rows.items()
            if state in alive
        }
        if (finishing := reaching(sure, ends)) == alive:
            return sure
        alive = finishing


def equations(rows, discount):
    """For each action, V(state) − discount × E V(next) as a row, and its mean reward."""
    column = {state: index for index, state in enumerate(rows)}
    steps = [(state, step) for state, row in rows.items() for step in row.values()]
    matrix = np.zeros((len(steps), len(rows)))
    for line, (state, step) in zip(matrix, steps):
        line[column[state]] += 1
        for each in step:
            if each.after in column:
                line[column[each.after]] -= discount * each.chance
    return matrix, np.array([sum(each.chance * each.reward for each in step) for _, step in steps])


def gains_without_end(rows):
    """Whether some flow that never leaks into an end pays more than 0."""
    if not rows:
        return False
    matrix, rewards = equations(rows, 1)
    best = linprog(-rewards, A_eq=matrix.T, b_eq=np.zeros(len(rows)), bounds=(0, 1))
    assert best.success
    return -best.fun > 1e-7


def optimal_q(rows, ends, discount):
    """None for an action that has no value."""
    usable = sure_rows(rows, ends) if discount == 1 else rows
    values = {}
    if usable:
        matrix, rewards = equations(usable, discount)
        values = dict(zip(usable, linprog(np.ones(len(usable)), -matrix, -rewards, bounds=(None, None)).x))
    return {
        (state, name): sum(each.chance * (each.reward + discount * values.get(each.after, 0)) for each in step)
        if name in usable.get(state, ())
        else None
        for state, row in rows.items()
        for name, step in row.items()
    }
