"""Which rounds of which solver `World.solve` was asked for."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from numbers import Real
from typing import Any

from qldsl.api import options
from qldsl.methods import brief
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import counted, did_you_mean

VALUE_ITERATION, POLICY_ITERATION = SOLVERS = "value-iteration", "policy-iteration"


def solver(method: Any, has_policy: bool) -> str | None:
    name = None if method is None else str(method).lower().replace("_", "-")
    if name is not None and name not in SOLVERS:
        known = f"; the solvers are {' and '.join(SOLVERS)}, and `run` has the learners"
        raise UsageError(f"there is no solver `{method}`{did_you_mean(name, SOLVERS) or known}")
    if name == VALUE_ITERATION and has_policy:
        raise UsageError(f"{name} takes no policy; leave out the method to evaluate one, or use {POLICY_ITERATION}")
    return name


def round_numbers(given: Any) -> list[float]:
    """Ascending, from a number, some numbers, or a text such as `0..3,10,inf`."""
    parts = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    numbers = list(islice((number for part in parts for number in _numbers(part)), limits.ROUNDS + 1))
    if not 0 < len(numbers) <= limits.ROUNDS:
        raise UsageError(f"`iterations` must name from 1 to {limits.ROUNDS} rounds")
    return sorted(set(numbers))


def is_one_round(given: Any) -> bool:
    """A list of one is still a list, so that a program's output has one shape."""
    return isinstance(given, Real) or (isinstance(given, str) and "," not in given and ".." not in given)


def header_of_sweeps(subject: str, number: float | None) -> str:
    """`subject` is the policy that is evaluated, if any, and `number` the one round that is shown."""
    what = f"Evaluation of {subject}" if subject else "Value iteration"
    if number is None or number == math.inf:
        return f"{what}, in rounds from zero; each round's policy is greedy for its values"
    rounds = counted(int(number), "round")
    return f"{what}, after {rounds} from zero; Q and the policy look one step ahead to these values"


def _numbers(part: Any) -> Iterable[float]:
    if str(part).strip().lower() in ("inf", "∞"):
        return [math.inf]
    if (run := re.fullmatch(r"\s*(\d{1,15})\.\.(\d{1,15})\s*", str(part))) and int(run[1]) <= int(run[2]):
        return range(int(run[1]), int(run[2]) + 1)
    try:
        number = options.number("", part)
    except UsageError:
        number = -1.0
    if number < 0 or not number.is_integer():
        raise UsageError(
            f"`iterations` must be a whole number from 0 up, or several as in `0..3,10,inf`, not `{brief(part)}`"
        )
    return [int(number)]
