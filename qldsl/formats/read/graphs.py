"""A networkx graph: its nodes are rooms, and its edges doors or the outcomes of actions."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import networkx as nx

from qldsl.formats.read import rooms
from qldsl.formats.read.objects import distinct_names, name_of, number
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.transitions import Transition, actions, trap
from qldsl.syntax import statements as st

_NAMELESS = "go"


class Attributes(NamedTuple):
    """What the edges' attributes are called."""

    reward: str
    chance: str
    action: str
    cost: str | None


def graph_statements(graph: nx.Graph, attributes: Attributes, goals: list[str] | None) -> list[st.Statement]:
    if not graph:
        raise Misread("this graph has no nodes")
    rooms.check_door_count(graph.number_of_edges() * (1 if graph.is_directed() else 2))
    if attributes.cost and not any(attributes.cost in data for *_, data in graph.edges(data=True)):
        raise Misread(f"no edge has the attribute `{attributes.cost}`", "name the one that holds its cost")
    names = distinct_names(graph)
    edges = list(_edges(graph, attributes, dict(zip(graph, names))))
    # An action named after where it is sure to lead is a door, as in a graph from `to_networkx`.
    acting = [
        edge for edge in edges if edge.action and (edge.action != edge.next_state or edge.chance not in (1, None))
    ]
    taken = {(edge.state, edge.action) for edge in acting}
    doors = nx.DiGraph()
    for edge in edges:
        if (edge.state, edge.action) not in taken:
            before = doors.get_edge_data(edge.state, edge.next_state, {"reward": edge.reward})
            doors.add_edge(edge.state, edge.next_state, reward=_better(before["reward"], edge))
    outcomes = [edge for edge in edges if (edge.state, edge.action) in taken]
    roles = list(_roles(graph, names, edges, goals))
    has_goal = bool(goals) or any(isinstance(each, st.Goal) and not each.clauses for each in roles)
    # Costs on the way to a goal add up in full, even where one is 0 or less and the default would be 0.9.
    discount = [st.Discount(st.Expression.of(1))] * bool(attributes.cost and has_goal)
    return [rooms.declared(names), st.Doors(doors), *actions(outcomes), *roles, *discount]


def _edges(graph: nx.Graph, attributes: Attributes, name: Mapping[Any, str]) -> Iterator[Transition]:
    """Every way along an edge. A door has an empty action."""
    for source, neighbours in graph.adjacency():
        for target, found in neighbours.items():
            where = f"the edge from `{name[source]}` to `{name[target]}`"
            for key, data in found.items() if graph.is_multigraph() else [(None, found)]:
                chance, reward, cost = (
                    None if data.get(attribute) is None else number(data[attribute], f"`{attribute}` on {where}")
                    for attribute in (attributes.chance, attributes.reward, attributes.cost)
                )
                if cost is not None:
                    reward = (reward or 0.0) - cost
                if reward is not None:
                    rooms.check_reward(reward, where)
                nameless = key if isinstance(key, str) else _NAMELESS
                action = data.get(attributes.action, "" if chance is None else nameless)
                yield Transition(name[source], name_of(action), chance, name[target], reward)


def _better(reward: float | None, edge: Transition) -> float | None:
    """Of parallel edges, anyone would take the one that pays more."""
    if reward is not None and edge.reward is not None:
        return max(reward, edge.reward)
    if reward != edge.reward:
        message = f"of the edges from `{edge.state}` to `{edge.next_state}`, only some have a reward"
        raise Misread(message, "give each a reward, or an action of its own")
    return None


def _roles(
    graph: nx.Graph, names: list[str], edges: list[Transition], goals: list[str] | None
) -> Iterator[st.Statement]:
    starts, traps = {}, []
    ending: list[str] = []
    continuing: list[str] = []
    for name, data in zip(names, graph.nodes.values()):
        if data.get("start"):
            starts[name] = data.get("start_chance")
        if data.get("goal"):
            (ending if data.get("end", True) else continuing).append(name)
        elif (data.get("trap") or data.get("end")) and name not in (goals or ()):
            traps.append(name)
    if starts:
        weights = [number(each, "`start_chance`") for each in starts.values()] if any(starts.values()) else None
        yield rooms.start(rooms.places(starts), weights)
    if ending:
        yield st.Goal(rooms.places(ending))
    if continuing:
        yield st.Goal(rooms.places(continuing), rooms.CONTINUING)
    if traps:
        yield trap(traps, edges)
