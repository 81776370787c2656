"""A fixed policy's values, from its linear equations."""

import numpy as np

from qldsl.model.rows import Floats, Ints, Rows, runs, sums
from qldsl.support.budget import spend

DENSE = 600
"""Up to this many states NumPy solves the equations in less time than SciPy takes to load."""


def solve_linear(rows: Rows, states: Ints, pairs: Ints) -> Floats:
    """Solve V = r + γPV where each of `states` takes its pair and all others are worth 0.

    At discount 1 those pairs must finish for certain.
    """
    size = len(states)
    number = np.full(rows.n_states, -1, np.int32)
    number[states] = np.arange(size)
    counts = rows.first_outcome[pairs + 1] - rows.first_outcome[pairs]
    outcomes = runs(rows.first_outcome[pairs], counts)
    source, target, chance = (
        np.repeat(np.arange(size), counts),
        number[rows.next_state[outcomes]],
        rows.chance[outcomes],
    )
    pay = sums(source, chance * rows.reward[outcomes], size)
    leaves = source != target
    # Summing what leaves, rather than taking what stays from 1, keeps a tiny chance of leaving exact.
    diagonal = (1 - rows.discount) + rows.discount * sums(source, chance * leaves, size)
    inner = leaves & (target >= 0)
    source, target, weight = source[inner], target[inner], -rows.discount * chance[inner]
    if size <= DENSE:
        spend(size**3 // 50 + 10_000)
        matrix = np.diag(diagonal)
        np.add.at(matrix, (source, target), weight)
        return np.linalg.solve(matrix, pay).astype(np.float64, copy=False)
    return _solve_sparse(diagonal, source, target, weight, pay)


def _solve_sparse(diagonal: Floats, source: Ints, target: Ints, weight: Floats, pay: Floats) -> Floats:
    from scipy import sparse
    from scipy.sparse.linalg import bicgstab, splu

    size = len(pay)
    spend(1000 * (size + len(source)))
    matrix = sparse.csc_array((weight, (source, target)), shape=(size, size)) + sparse.diags_array(diagonal)
    if len(source) > size:
        # A tangled graph mixes fast, and would fill a factorisation in; a map does neither.
        with np.errstate(all="ignore"):
            values, _ = bicgstab(matrix, pay, rtol=1e-15, maxiter=60)
            if np.abs(matrix @ values - pay).max() <= 1e-13 * np.abs(values).max():
                return values + bicgstab(matrix, pay - matrix @ values, rtol=1e-3, maxiter=60)[0]
    # The diagonal dominates, so it needs no pivoting, and a symmetric ordering fills in least.
    factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return factors.solve(pay)
