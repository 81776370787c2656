"""A fixed policy's values, from its linear equations V = r + γPV."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints, Mask, Rows, runs, sums
from qldsl.solve.elimination import eliminate
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.extras import optional

DENSE = 600
"""Up to this many states NumPy solves the equations in less time than SciPy takes to load."""
UNDERFLOW = 1e-300
"""Smaller numbers have too few digits to tell apart."""
_REFINEMENTS = 8

Inverse = Callable[[Floats], Floats]
"""Solves the equations roughly, for any rewards."""


class Evaluation(NamedTuple):
    values: Floats
    fine: Floats
    """What rounding `values` to doubles left over. It keeps the difference of two close values right."""
    sizes: Floats
    """The values that the policy would have if each reward were |reward|."""


class _Equations:
    """Written in differences: r − leak × V(s) + Σ weight × (V(next) − V(s)) = 0.

    No chance is then taken from 1, so a tiny chance of leaving keeps all its digits.
    """

    def __init__(self, rows: Rows, states: Ints, pairs: Ints) -> None:
        self.size = size = len(states)
        number = np.full(rows.n_states, -1, np.int32)
        number[states] = np.arange(size)
        counts = rows.first_outcome[pairs + 1] - rows.first_outcome[pairs]
        outcomes = runs(rows.first_outcome[pairs], counts)
        source, target = np.repeat(np.arange(size), counts), number[rows.next_state[outcomes]]
        chance, reward = rows.chance[outcomes], rows.reward[outcomes]
        self.reward, self.magnitude = sums(source, chance * reward, size), sums(source, chance * np.abs(reward), size)
        self.leak = rows.leak + rows.discount * sums(source, chance * (target < 0), size)
        inner = (target >= 0) & (target != source)
        self.source, self.target, self.weight = source[inner], target[inner], rows.discount * chance[inner]
        self.diagonal = self.leak + sums(self.source, self.weight, size)

    def residual(self, values: Floats, fine: Floats, reward: Floats) -> Floats:
        rise = (values[self.target] - values[self.source]) + (fine[self.target] - fine[self.source])
        return reward - self.leak * values - self.leak * fine + sums(self.source, self.weight * rise, self.size)


def evaluate_policy(rows: Rows, states: Ints, pairs: Ints) -> Evaluation:
    """Each of `states` takes its pair, and all others are worth 0. At discount 1 the pairs must finish for certain."""
    equations = _Equations(rows, states, pairs)
    whole = np.zeros((3, rows.n_states))
    whole[:, states] = _by_inverse(equations) or eliminate(
        equations.source, equations.target, equations.weight, equations.leak, equations.reward, equations.magnitude
    )
    return Evaluation(*whole)


def _by_inverse(equations: _Equations) -> Evaluation | None:
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, RuntimeError):  # singular, as doubles see it
        return next(filter(None, (_refined(equations, inverse) for inverse in _inverses(equations))), None)
    return None


def _refined(equations: _Equations, inverse: Inverse) -> Evaluation | None:
    """Iterative refinement, until each state is right on its own scale. None if the inverse is too rough."""
    if not np.abs(inverse(equations.leak) - 1).max(initial=0.0) <= 1e-3:  # all chance leaks away in the end
        return None
    values, fine = inverse(equations.reward), np.zeros(equations.size)
    if (sizes := _sizes(equations, inverse)) is None:
        return None
    for _ in range(_REFINEMENTS):
        correction = inverse(equations.residual(values, fine, equations.reward))
        if not np.isfinite(correction).all():
            break
        fine += correction
        rounded = values + fine
        values, fine = rounded, fine - (rounded - values)
        if (np.abs(correction) <= 1e-13 * sizes + UNDERFLOW).all():
            return Evaluation(values + 0.0, fine, np.maximum(sizes, np.abs(values)))
    return None


def _sizes(equations: _Equations, inverse: Inverse) -> Floats | None:
    """An iterative inverse errs by a share of the largest, which may be all that it finds for a small one."""
    sizes = inverse(equations.magnitude)
    if sizes.min(initial=np.inf) >= 1e-2 * sizes.max(initial=0.0):
        return sizes
    for _ in range(_REFINEMENTS):
        sizes = sizes + (growth := inverse(equations.residual(sizes, np.zeros_like(sizes), equations.magnitude)))
        if (np.abs(growth) <= 1e-3 * sizes + UNDERFLOW).all():
            return sizes.clip(0)
    return None


def _inverses(equations: _Equations) -> Iterator[Inverse]:
    """The likeliest to be quick comes first."""
    size, edges = equations.size, (equations.source, equations.target)
    if size <= DENSE:
        spend(prices.SMALL_SOLVE + size**3 // prices.DENSE_PRODUCTS_A_TURN)
        matrix = np.diag(equations.diagonal)
        np.subtract.at(matrix, edges, equations.weight)
        # The transpose needs no pivoting, which would mix large states' rounding into small ones.
        yield np.linalg.inv(matrix.T).T.__matmul__
    elif sparse := optional("scipy.sparse"):
        from scipy.sparse.linalg import LinearOperator, bicgstab, splu

        def roughly(reward: Floats) -> Floats:
            """In a long episode, what settles last is the part of the values that all states share."""
            return reward / equations.diagonal + reward.sum() / equations.leak.sum()

        def iterative(reward: Floats) -> Floats:
            scale = np.abs(reward).max() or 1.0
            rough = LinearOperator(system.shape, roughly, dtype=float)
            values, failed = bicgstab(system, reward / scale, rtol=1e-6, maxiter=150, M=rough)
            return values * (np.nan if failed else scale) * _leads_to(system, reward != 0)

        spend(prices.SPARSE_ENTRY * (size + len(equations.source)))
        system = sparse.diags_array(equations.diagonal) - sparse.csr_array((equations.weight, edges), (size, size))
        if len(equations.source) > size and _is_tangled(abs(system)):
            yield iterative
        # The diagonal dominates, so it needs no pivoting, and a symmetric ordering fills in least.
        yield splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def _is_tangled(graph: Any) -> bool:
    """Such a graph mixes fast, and would fill a factorisation in. A map's widest front is near √size."""
    from scipy.sparse.csgraph import connected_components, dijkstra

    parts = connected_components(graph, directed=False)[1]
    steps = dijkstra(graph, directed=False, indices=(parts == np.bincount(parts).argmax()).argmax(), unweighted=True)
    return int(np.bincount(steps[np.isfinite(steps)].astype(int)).max()) ** 2 > 20 * len(parts)


def _leads_to(system: Any, targets: Mask) -> Mask:
    """Anywhere else, a value is exactly 0."""
    from scipy.sparse.csgraph import dijkstra

    if targets.all() or not targets.any():
        return targets
    return np.isfinite(dijkstra(abs(system.T), indices=np.flatnonzero(targets), unweighted=True, min_only=True))
