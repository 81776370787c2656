"""A fixed policy's values, each right on its own scale."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from qldsl.model.rows import Floats, Ints, Rows
from qldsl.solve.equations import Equations
from qldsl.solve.inverses import Inverse, inverses

UNDERFLOW = 1e-300
"""Smaller numbers have too few digits to tell apart."""
_REFINEMENTS = 8


class Evaluation(NamedTuple):
    values: Floats
    fine: Floats
    """What rounding `values` to doubles left over. It keeps the difference of two close values right."""
    sizes: Floats
    """The values that the policy would have if each reward were |reward|."""


def evaluate_policy(rows: Rows, states: Ints, pairs: Ints) -> Evaluation:
    """Each of `states` takes its pair, and all others are worth 0. At discount 1 the pairs must finish for certain."""
    equations = Equations(rows, states, rows.first_outcome[pairs + 1] - rows.first_outcome[pairs]).take(pairs)
    whole = np.zeros((3, rows.n_states))
    whole[:, states] = _by_inverse(equations) or _in_decimals(equations)
    return Evaluation(*whole)


def _in_decimals(equations: Equations) -> Floats:
    from qldsl.solve.elimination import eliminate

    return eliminate(*equations.edges(), equations.leak, equations.reward, equations.magnitude)


def _by_inverse(equations: Equations) -> Evaluation | None:
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, RuntimeError):  # singular, as doubles see it
        tried = (_refined(equations, inverse) for inverse in inverses(equations, 1e-6))
        return next(filter(None, tried), None)
    return None


def _refined(equations: Equations, inverse: Inverse) -> Evaluation | None:
    """Iterative refinement, until each state is right on its own scale. None if the inverse is too rough."""
    if not np.abs(inverse(equations.leak) - 1).max(initial=0.0) <= 1e-3:  # all chance leaks away in the end
        return None
    values, fine = inverse(equations.reward), np.zeros(equations.size)
    if (sizes := _sizes(equations, inverse)) is None:
        return None
    # A sum of very many outcomes rounds by more than a few digits, however often it is refined.
    precision = np.clip(2e-17 * np.diff(equations.first).max(initial=0), 1e-13, 1e-10)
    for _ in range(_REFINEMENTS):
        correction = inverse(equations.residual(fine, equations.residual(values, equations.reward)))
        if not np.isfinite(correction).all():
            break
        fine += correction
        rounded = values + fine
        values, fine = rounded, fine - (rounded - values)
        if (np.abs(correction) <= precision * sizes + UNDERFLOW).all():
            return Evaluation(values + 0.0, fine, np.maximum(sizes, np.abs(values)))
    return None


def _sizes(equations: Equations, inverse: Inverse) -> Floats | None:
    """An iterative inverse errs by a share of the largest, which may be all that it finds for a small one."""
    sizes = inverse(equations.magnitude)
    if sizes.min(initial=np.inf) >= 1e-2 * sizes.max(initial=0.0):
        return sizes
    for _ in range(_REFINEMENTS):
        sizes = sizes + (growth := inverse(equations.residual(sizes, equations.magnitude)))
        if (np.abs(growth) <= 1e-3 * sizes + UNDERFLOW).all():
            return sizes.clip(0)
    return None
