"""Textbook graph algorithms, from networkx for small graphs and from SciPy, slow to import, for large."""

from typing import Any

import networkx as nx
import numpy as np

from qldsl.model.rows import Floats, Ints, Mask

_SMALL = 20_000


def components(size: int, sources: Ints, targets: Ints) -> Ints:
    """A label for each node's strongly connected component."""
    if len(sources) + size > _SMALL:
        from scipy.sparse.csgraph import connected_components

        matrix = _matrix(size, sources, targets, np.ones(len(sources)))
        return connected_components(matrix, connection="strong")[1]
    graph = nx.DiGraph()
    graph.add_edges_from(zip(sources.tolist(), targets.tolist()))
    labels = np.arange(size)
    for component in nx.strongly_connected_components(graph):
        labels[list(component)] = min(component)
    return labels


def likeliest_route(sources: Ints, targets: Ints, chances: Floats, start: int, goals: Mask) -> list[int]:
    """The likeliest route to any goal, of which one must be reachable. Repeated edges add up."""
    size = len(goals)
    edges, which = np.unique(sources.astype(np.int64) * size + targets, return_inverse=True)
    sources, targets = np.divmod(edges, size)
    # The small toll keeps a certain step from weighing 0, which SciPy reads as no edge.
    lengths = 1e-9 - np.log(np.minimum(np.bincount(which, chances), 1))
    if len(sources) + size > _SMALL:
        from scipy.sparse.csgraph import dijkstra

        distance, before = dijkstra(_matrix(size, sources, targets, lengths), indices=start, return_predecessors=True)
        route = [int(np.where(goals, distance, np.inf).argmin())]
        while route[-1] != start:
            route.append(int(before[route[-1]]))
        return route[::-1]
    backward = nx.DiGraph()
    backward.add_nodes_from(ends := np.flatnonzero(goals).tolist())
    backward.add_weighted_edges_from(zip(targets.tolist(), sources.tolist(), lengths.tolist()))
    return nx.multi_source_dijkstra(backward, ends, start)[1][::-1]


def _matrix(size: int, sources: Ints, targets: Ints, weights: Floats) -> Any:
    from scipy.sparse import csr_array

    return csr_array((weights, (sources.astype(np.int32), targets.astype(np.int32))), shape=(size, size))
