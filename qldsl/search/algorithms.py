"""Textbook graph algorithms, from networkx for small graphs and from SciPy, slow to import, for large."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np

from qldsl.model.rows import Floats, Ints
from qldsl.support.extras import optional

_SMALL = 20_000


def components(size: int, sources: Ints, targets: Ints) -> Ints:
    """A label for each node's strongly connected component."""
    if len(sources) + size > _SMALL and (csgraph := optional("scipy.sparse.csgraph")):
        matrix = _matrix(size, sources, targets, np.ones(len(sources)))
        return csgraph.connected_components(matrix, connection="strong")[1]
    graph = nx.DiGraph()
    graph.add_edges_from(zip(sources.tolist(), targets.tolist()))
    labels = np.arange(size)
    for component in nx.strongly_connected_components(graph):
        labels[list(component)] = min(component)
    return labels


def likeliest_routes(
    size: int, sources: Ints, targets: Ints, chances: Floats, start: int
) -> tuple[Floats, Callable[[int], list[int]]]:
    """How unlikely the likeliest route to each node is, as −log of its chance; and that route. Edges add up."""
    edges, which = np.unique(sources.astype(np.int64) * size + targets, return_inverse=True)
    sources, targets = np.divmod(edges, size)
    # The small toll keeps a certain step from weighing 0, which SciPy reads as no edge.
    lengths = 1e-9 - np.log(np.minimum(np.bincount(which, chances), 1))
    if len(sources) + size > _SMALL and (csgraph := optional("scipy.sparse.csgraph")):
        matrix = _matrix(size, sources, targets, lengths)
        distance, before = csgraph.dijkstra(matrix, indices=start, return_predecessors=True)
    else:
        graph = nx.DiGraph()
        graph.add_node(start)
        graph.add_weighted_edges_from(zip(sources.tolist(), targets.tolist(), lengths.tolist()))
        earlier, found = nx.dijkstra_predecessor_and_distance(graph, start)
        distance, before = np.full(size, np.inf), {node: nodes[0] for node, nodes in earlier.items() if nodes}
        distance[list(found)] = list(found.values())

    def route_to(node: int) -> list[int]:
        route = [node]
        while route[-1] != start:
            route.append(int(before[route[-1]]))
        return route[::-1]

    return distance, route_to


def _matrix(size: int, sources: Ints, targets: Ints, weights: Floats) -> Any:
    from scipy.sparse import csr_array

    return csr_array((weights, (sources.astype(np.int32), targets.astype(np.int32))), shape=(size, size))
