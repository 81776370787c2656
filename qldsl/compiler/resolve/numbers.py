"""Parameters and arithmetic."""

import math
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from qldsl.compiler.resolve.scope import Scope
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, figure, listed
from qldsl.syntax import statements as st


def definition_order(needs: dict[str, list[str]]) -> tuple[list[str], list[list[str]]]:
    """Names, each after those that it needs; and the cycles that had to be cut."""
    needs = dict(needs)
    cycles: list[list[str]] = []
    while True:
        try:
            return list(TopologicalSorter(needs).static_order()), cycles
        except CycleError as error:
            cycles.append(error.args[1][::-1])
            needs.update({name: [] for name in (needs if len(cycles) >= limits.ERRORS else cycles[-1])})


class Numbers:
    """Evaluates numbers. A wrong one is reported once and is None from then on."""

    def __init__(self, scope: Scope, overrides: Mapping[str, float]) -> None:
        self.scope = scope
        self.problems = scope.problems
        self.failed = False
        declared: dict[str, st.Param] = {}
        for param in scope.all(st.Param):
            scope.is_well_formed(param.name)
            first = declared.setdefault(param.name.text, param)
            if first is not param:
                scope.only([first, param], f"parameter `{param.name.text}`")
        for name in overrides:
            if name not in declared and not scope.is_broken("param"):
                known = f"; it has {listed(list(declared))}" if declared else ""
                raise UsageError(f"this world has no parameter `{name}`{did_you_mean(name, declared) or known}")
        self.params: dict[str, float | None] = dict.fromkeys(declared)
        order, cycles = definition_order(
            {name: [n.text for n in st.names_in(p.number) if n.text in declared] for name, p in declared.items()}
        )
        for cycle in cycles:
            message = f"`{cycle[0]}` is defined by itself: {' → '.join(cycle[:9])}"
            self.problems.error(declared[cycle[0]].name.span, message, "give one of them a plain number")
        for name in order:
            self.params[name] = overrides[name] if name in overrides else self.value(declared[name].number)

    def value(self, number: st.Number) -> float | None:
        result = self._evaluate(number)
        self.failed |= result is None
        return result

    def _evaluate(self, number: st.Number) -> float | None:
        if number.depth > limits.BRACKETS:
            message = f"brackets go {number.depth:,} deep, past the limit of {limits.BRACKETS}"
            self.problems.error(number.span, message, "name the inner parts with `param`")
            return None
        stack: list[float] = []
        known = True
        for term in number.terms:
            if isinstance(term, float):
                stack.append(term)
            elif isinstance(term, st.Name):
                value = self._parameter(term)
                known &= value is not None
                stack.append(math.nan if value is None else value)
            elif term == "negate":
                stack[-1] = -stack[-1]
            elif term == "%":
                stack[-1] /= 100
            else:
                right, left = stack.pop(), stack.pop()
                if term == "/" and right == 0:
                    self.problems.error(number.span, "this divides by zero", "change the divisor")
                    return None
                stack.append(
                    left + right
                    if term == "+"
                    else left - right
                    if term == "-"
                    else left * right
                    if term == "*"
                    else left / right
                )
            if known and not math.isfinite(stack[-1]):
                self.problems.error(number.span, "this number is too large to be finite", "keep it below 1e308")
                return None
        return stack[0] + 0.0 if known else None

    def _parameter(self, name: st.Name) -> float | None:
        if name.text not in self.params and not self.scope.broken_mentions(name.text, "param"):
            hint = f"declare it with `param {name.text} = 1`, or write a number"
            self.problems.unknown(name.span, f"there is no parameter `{name.text}`", name.text, self.params, hint)
        return self.params.get(name.text)

    def between(self, number: st.Number, what: str, lowest: float, highest: float) -> float | None:
        value = self.value(number)
        if value is None or lowest <= value <= highest:
            return value
        self.failed = True
        message = f"{what} must be between {lowest:g} and {highest:g}, not {value:.12g}"
        if highest == 1 and 10 <= value <= 100:
            self.problems.error(number.span, message, "for a percentage,", write=f"{figure(value)}%")
        else:
            self.problems.error(
                number.span, message, "for the nearest allowed,", write=f"{min(max(value, lowest), highest):g}"
            )
        return None

    def share(self, number: st.Number, what: str) -> float | None:
        """A number in [0, 1]. Arithmetic such as 1 - 0.9 - 0.1 may miss an end by rounding."""
        value = self.value(number)
        if value is not None and len(number.terms) > 1 and min(abs(value), abs(value - 1)) < 1e-15:
            return float(round(value))
        return None if value is None else self.between(number, what, 0, 1)

    def whole(self, number: st.Number, what: str) -> int | None:
        value = self.value(number)
        if value is None:
            return None
        if abs(value - round(value)) > 1e-9:
            self.problems.error(number.span, f"{what} must be whole, not {figure(value, 12)}", write=str(round(value)))
            return None
        return round(value)

    def reward(self, number: st.Number) -> float:
        return self.between(number, "a reward", -limits.REWARD, limits.REWARD) or 0.0

    def stated(self, clauses: Mapping[str, st.Clause]) -> float:
        """The `reward` among these clauses, or NaN if none is stated."""
        clause = clauses.get("reward")
        return self.reward(clause.number) if clause and clause.number else math.nan
