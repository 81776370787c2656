"""GraphML: what `qldsl export` writes, or any graph whose edges are doors."""

import json
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from qldsl.formats.read import headings, rooms
from qldsl.formats.read.edges import Edge, door_statements
from qldsl.formats.read.objects import number
from qldsl.formats.read.process import Process
from qldsl.formats.read.reading import Given, Misread
from qldsl.formats.read.steps import indices_in, ordered_actions
from qldsl.model.rows import Mask
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import normal
from qldsl.syntax import statements as st

Attributes = dict[str, str]


class _Graph(NamedTuple):
    own: Attributes
    names: list[str]
    nodes: list[Attributes]
    edges: list[tuple[int, int, Attributes]]

    def marked(self, role: str, default: bool = False) -> Mask:
        return np.array([node.get(role, str(default)).strip().lower() in ("true", "1") for node in self.nodes])

    def named(self, nodes: Mask) -> st.Places:
        return rooms.places(self.names[node] for node in np.flatnonzero(nodes))


def read(given: Given) -> list[st.Statement] | Process:
    graph = _graph(_parsed(given.text), given.both_ways)
    discount = number(graph.own["discount"], "the discount") if "discount" in graph.own else None
    if discount is not None and not 0 <= discount <= 1:
        raise Misread(f"the discount must be between 0 and 1, not {discount:g}")
    goals, starts = graph.marked("goal"), graph.marked("start")
    ends = np.where(goals, graph.marked("end", default=True), graph.marked("end") | graph.marked("trap"))
    stated = [node.get("start_chance") for node, is_start in zip(graph.nodes, starts) if is_start]
    weights = np.array([number(each, "`start_chance`") for each in stated]) if any(stated) else None
    keys = list(dict.fromkeys(key for *_, data in graph.edges for key in data))
    role = {name: keys[column] for name, column in headings.roles(keys).items()}
    paid = role.get("reward") or role.get("cost", "")
    sign = 1 if "reward" in role else -1
    edges: list[Edge] = []
    for source, target, data in graph.edges:
        reward = sign * number(data[paid], f"`{paid}` on an edge") + 0.0 if paid in data else None
        rooms.check_reward(reward or 0.0, "an edge")
        edges.append((source, target, reward))
    if "action" in role or "chance" in role:
        process = _process(graph, edges, role.get("action", ""), role.get("chance", ""))
        known = np.flatnonzero(starts) if starts.any() else None
        says_goals = any("goal" in node for node in graph.nodes)
        process = process._replace(start_weights=weights)
        return process._replace(ends=ends, goals=goals if says_goals else None, starts=known, discount=discount)

    rooms.check_door_count(len(edges))
    has_goal = given.goal is not None or bool(goals.any())
    statements = door_statements(graph.names, edges, are_costs=sign < 0 and has_goal and discount is None)
    roles: list[st.Start | st.Goal | st.Trap] = [
        rooms.start(graph.named(starts), weights),
        st.Goal(graph.named(goals & ends)),
        st.Goal(graph.named(goals & ~ends), rooms.CONTINUING),
        st.Trap(graph.named(ends & ~goals), rooms.paying(0.0 if paid else None)),
    ]
    statements += [statement for statement in roles if statement.places]
    return statements if discount is None else [*statements, st.Discount(st.Expression.of(discount))]


def _process(graph: _Graph, edges: list[Edge], action_key: str, chance_key: str) -> Process:
    """An edge with no action is a door, unless it has a chance."""
    names = [
        normal(data.get(action_key) or ("go" if chance_key in data else graph.names[target]))
        for _, target, data in graph.edges
    ]
    actions = ordered_actions(names, graph.names)
    with suppress(ValueError, TypeError, RecursionError):  # the order that an export records
        actions = list(dict.fromkeys([*map(str, json.loads(graph.own.get("actions", ""))), *actions]))
    sources, targets, rewards = zip(*edges)
    plain = 0.0 if any(reward and reward > 0 for reward in rewards) else -1.0
    return Process(
        graph.names,
        actions,
        np.array(sources, np.int32),
        indices_in(actions, names),
        np.array([number(data.get(chance_key, 1), "a chance") for *_, data in graph.edges]),
        np.array(targets, np.int32),
        np.array([plain if reward is None else reward for reward in rewards]),
    )


def _parsed(text: str) -> ElementTree.Element:
    if (at := text.find("<!ENTITY")) >= 0 or (at := text.find("<!ATTLIST")) >= 0:  # either can swell without bound
        raise Misread("this GraphML declares XML entities or defaults, which are not read", "remove them", (at, at + 8))
    spend(prices.SPLIT_CHARACTER * len(text))
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line, column = error.position
        lead = len(text) - len(text.lstrip())
        at = lead + sum(len(each) + 1 for each in text[lead:].split("\n", line)[: line - 1]) + column
        at = min(at, len(text.rstrip()))
        raise Misread("this is not valid XML", "if the file was cut short, copy it again", (at, at + 1)) from None


def _graph(root: ElementTree.Element, both_ways: bool) -> _Graph:
    graphs = root.findall(".//{*}graph")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
        raise Misread("this GraphML must hold one graph, with no graphs inside it and no hyperedges")
    keys = root.findall("{*}key")
    key_names = {key.get("id"): key.get("attr.name", "") for key in keys}
    defaults = {
        owner: {
            key.get("attr.name", ""): default
            for key in keys[:100]
            if key.get("for", "all") in (owner, "all") and (default := key.findtext("{*}default"))
        }
        for owner in ("graph", "node", "edge")
    }

    def attributes(element: ElementTree.Element, owner: str) -> Attributes:
        own = {name: data.text for data in element if (name := key_names.get(data.get("key"))) and data.text}
        return defaults[owner] | own

    (graph,) = graphs
    elements = graph.findall("{*}node")
    nodes = [attributes(node, "node") for node in elements]
    index = {node.get("id", ""): position for position, node in enumerate(elements)}
    if not nodes or len(index) < len(nodes) or "" in index:
        raise Misread("this graph must have nodes, each with an id of its own")
    labels = [
        normal(data.get("label") or data.get("name") or (node.findtext(".//{*}NodeLabel") or "").strip())
        for node, data in zip(elements, nodes)
    ]
    edges = []
    is_directed = str(graph.get("edgedefault") != "undirected").lower()
    for edge in graph.findall("{*}edge"):
        source, target = edge.get("source", ""), edge.get("target", "")
        if source not in index or target not in index:
            raise Misread(f"the edge from `{source}` to `{target}` has an end that is no node")
        edges.append((index[source], index[target], data := attributes(edge, "edge")))
        if (both_ways or edge.get("directed", is_directed) == "false") and source != target:
            edges.append((index[target], index[source], data))
    names = labels if all(labels) and len(set(labels)) == len(labels) else [*map(normal, index)]
    return _Graph(attributes(graph, "graph"), names, nodes, edges)
