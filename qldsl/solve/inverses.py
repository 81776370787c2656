"""Ways to solve a policy's equations roughly, for any rewards. Refinement makes any of them exact."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from qldsl.model.rows import Floats, Mask
from qldsl.solve.equations import Equations
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.extras import optional

DENSE = 600
"""Up to this many states NumPy solves the equations in less time than SciPy takes to load."""
SMALL = 10_000
"""With few states, and fewer outcomes than this, no faster method is worth compiling."""
_WIDE = 100
"""With few states and rows as long as this, the matrix may as well be dense."""

Inverse = Callable[[Floats], Floats]


def sweep_and_shift(equations: Equations) -> Inverse:
    """One sweep, with a guess at what settles last in a long episode: the part that all values share."""
    leak = equations.leak.sum()
    return lambda reward: reward + reward.sum() * (1 / leak - 1 / len(reward))


def inverses(equations: Equations, error: float) -> Iterator[Inverse]:
    """The likeliest to be quick comes first. An iterative one stops when its `error` is this share of the rewards."""
    if equations.size > DENSE or SMALL < equations.work < _WIDE * equations.size:
        from qldsl.solve.thin import thin_inverse

        if thin := thin_inverse(equations):
            yield thin
    if equations.size <= DENSE:
        yield _dense(equations)
    elif sparse := optional("scipy.sparse"):
        source, target, weight = equations.edges()
        spend(prices.SPARSE_ENTRY * (equations.size + len(source)))
        steps = sparse.csr_array((weight, (source, target)), (equations.size,) * 2)
        system = sparse.diags_array(equations.diagonal()) - steps
        if len(source) > equations.size and _is_tangled(steps):
            yield _iterative(system, steps, equations.leak.sum(), error)
        yield _factorised(system.tocsc())


def _dense(equations: Equations) -> Inverse:
    spend(prices.SMALL_SOLVE + equations.size**3 // prices.DENSE_PRODUCTS_A_TURN)
    source, target, weight = equations.edges()
    matrix = np.diag(equations.diagonal())
    np.subtract.at(matrix, (source, target), weight)
    # The transpose needs no pivoting, which would mix large states' rounding into small ones.
    return np.linalg.inv(matrix.T).T.__matmul__


def _iterative(system: Any, steps: Any, leak: float, error: float) -> Inverse:
    from scipy.sparse.linalg import LinearOperator, bicgstab

    diagonal, backward = system.diagonal(), steps.T.tocsr()
    rough = LinearOperator(system.shape, lambda reward: reward / diagonal + reward.sum() / leak, dtype=float)

    def inverse(reward: Floats) -> Floats:
        scale = np.abs(reward).max() or 1.0
        values, failed = bicgstab(system, reward / scale, rtol=error, maxiter=150, M=rough)
        return values * (np.nan if failed else scale) * _reached(backward, reward != 0)

    return inverse


def _factorised(system: Any) -> Inverse:
    """The diagonal dominates, so it needs no pivoting. A symmetric ordering fills in least, but crawls on a hub."""
    from scipy.sparse.linalg import splu

    has_hub = int(max(np.diff(system.indptr).max(), np.bincount(system.indices).max())) ** 2 > 100 * system.shape[0]
    ordering = "COLAMD" if has_hub else "MMD_AT_PLUS_A"
    return splu(system, ordering, diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def _is_tangled(graph: Any) -> bool:
    """Such a graph mixes fast, and would fill a factorisation in. A map's widest front is near √size."""
    from scipy.sparse.csgraph import connected_components, dijkstra

    parts = connected_components(graph, directed=False)[1]
    steps = dijkstra(graph, directed=False, indices=(parts == np.bincount(parts).argmax()).argmax(), unweighted=True)
    return int(np.bincount(steps[np.isfinite(steps)].astype(int)).max()) ** 2 > 20 * len(parts)


def _reached(backward: Any, paying: Mask) -> Mask:
    """The states that lead to a paying one. Anywhere else, a value is exactly 0."""
    from scipy.sparse.csgraph import dijkstra

    if paying.all() or not paying.any():
        return paying
    return np.isfinite(dijkstra(backward, indices=np.flatnonzero(paying), unweighted=True, min_only=True))
