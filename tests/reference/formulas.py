"""What an expression is worth, given the value of each name."""

import itertools
import math
import operator
from collections import Counter

PLAIN = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "mod": operator.mod,
    "^": operator.pow, "negative": operator.neg, "not": operator.not_, "min": min, "max": max, "abs": abs,
    "floor": math.floor, "ceil": math.ceil, "sqrt": math.sqrt, "normal": lambda mean, deviation: mean,
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Fault(Exception):
    """The world asks for something that cannot be."""


def checked(chance):
    if not 0 <= chance <= 1:
        raise Fault
    return chance


def binomial(n, p):
    return {k: math.comb(int(n), k) * checked(p) ** k * (1 - p) ** (n - k) for k in range(int(n) + 1)}


DRAWS = {
    "random": lambda low, high: dict.fromkeys(range(int(low), int(high) + 1), 1 / (high - low + 1)),
    "flip": lambda p: binomial(1, p),
    "binomial": binomial,
    "poisson": lambda mean: {k: math.exp(-mean) * mean**k / math.factorial(k) for k in range(25)},
}


def spread(node, names, cases=()):
    """Each value that it can have, with its chance. `cases` are the ways in which the `let` lines can have fallen."""
    if not isinstance(node, tuple):
        return {names[node] if isinstance(node, str) else node: 1}
    kind, *parts = node
    if kind in ("value", "has"):
        return {parts[0] if kind == "value" else names[parts[0]]: 1}
    if kind == "mean":
        return {sum(p * q * each for p, case in cases for each, q in spread(parts[0], case, cases).items()): 1}
    found = Counter()
    if kind in ("if", "and", "or"):
        yes, no = {"if": parts[1:], "and": (parts[1], False), "or": (True, parts[1])}[kind]
        for holds, p in spread(parts[0], names, cases).items():
            for each, q in spread(yes if holds else no, names, cases).items():
                found[each] += p * q
        return found
    for picked in itertools.product(*(spread(part, names, cases).items() for part in parts)):
        operands, chance = [each for each, _ in picked], math.prod(p for _, p in picked)
        try:
            results = DRAWS[kind](*operands) if kind in DRAWS else {PLAIN[kind](*operands): 1}
        except ZeroDivisionError:
            raise Fault from None
        for each, q in results.items():
            if q:
                found[each] += chance * q
    return found


def value(node, names):
    [only] = spread(node, names)
    return only


def holds(condition, names):
    return condition is None or value(condition, names)


def nodes(node):
    yield node
    for part in node[1:] if isinstance(node, tuple) and node[0] != "value" else ():
        yield from nodes(part)


def variance(node):
    return sum(each[2] ** 2 for each in nodes(node) if isinstance(each, tuple) and each[0] == "normal")


def is_constant(node, params):
    return not any(
        each not in params if isinstance(each, str) else isinstance(each, tuple) and each[0] in DRAWS
        for each in nodes(node)
    )


def shared(chances):
    """Those that are None share what is left."""
    left = 1 - sum(checked(chance) for chance in chances if chance is not None)
    if left < -1e-9 or (left > 1e-9 and None not in chances):
        raise Fault
    return [left / chances.count(None) if chance is None else chance for chance in chances]
