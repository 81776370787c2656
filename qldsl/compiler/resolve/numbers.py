"""Parameters, and the numbers that depend on nothing else."""

import math
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from qldsl.compiler.formulas import constant
from qldsl.compiler.resolve.expressions import Binder
from qldsl.compiler.resolve.program import Program
from qldsl.model.layout import PLAIN_INTEGER
from qldsl.source.diagnostics import Span
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, figure, listed
from qldsl.syntax import statements as st
from qldsl.syntax.expressions import pieces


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


def words_in(node: object) -> list[str]:
    """The names in some arithmetic, with every hyphen read as a minus."""
    if isinstance(node, st.Name) and "-" not in node.text and not node.text[:1].isdigit():
        return [node.text]
    parts = (part for name in st.names_in(node) for part in (pieces(name) if name.bare else [name]))
    return [part.text for part in parts if isinstance(part, st.Name)]


class Numbers:
    """A number that is wrong is reported once, and is None from then on."""

    def __init__(self, program: Program, overrides: Mapping[str, float]) -> None:
        self.program, self.problems = program, program.problems
        declared: dict[str, st.Param] = {}
        for param in program.each(st.Param):
            program.is_well_formed(param.name)
            program.symbols.declare("parameter", param.name, param)
            first = declared.setdefault(param.name.text, param)
            if first is not param:
                program.only([first, param], f"parameter `{param.name.text}`")
        for name in overrides:
            if name not in declared and not program.lacks("param"):
                known = f"; it has {listed(list(declared))}" if declared else ""
                raise UsageError(f"this world has no parameter `{name}`{did_you_mean(name, declared) or known}")
        self.params: dict[str, float | None] = dict.fromkeys(declared)
        order, cycles = definition_order(
            {name: [word for word in words_in(p.number) if word in declared] for name, p in declared.items()}
        )
        for cycle in cycles:
            message = f"`{cycle[0]}` is defined by itself: {' → '.join(cycle[:9])}"
            self.problems.error(declared[cycle[0]].name.span, message, "give one of them a plain number")
        for name in order:
            self.params[name] = overrides[name] if name in overrides else self.value(declared[name].number)

    def value(self, number: st.Expression) -> float | None:
        if (literal := number.literal) is not None:
            return literal
        binder = Binder(self.program, self.params, number)
        return constant(binder.formula(binder.number))

    def bounded(self, value: float | None, span: Span, what: str, lowest: float, highest: float) -> float | None:
        if value is None or lowest <= value <= highest:
            return value
        message = f"{what} must be between {lowest:g} and {highest:g}, not {value:.12g}"
        if highest == 1 and 10 <= value <= 100:
            self.problems.error(span, message, "for a percentage,", write=f"{figure(value)}%")
        else:
            self.problems.error(
                span, message, "for the nearest allowed,", write=f"{min(max(value, lowest), highest):g}"
            )
        return None

    def share(self, number: st.Expression, what: str) -> float | None:
        """A number in [0, 1]. Arithmetic such as 1 - 0.9 - 0.1 may miss an end by rounding."""
        value = self.value(number)
        if value is not None and len(number.terms) > 1 and min(abs(value), abs(value - 1)) < 1e-15:
            return float(round(value))
        return self.bounded(value, number.span, what, 0, 1)

    def shares(self, chances: list[st.Expression | None]) -> list[float]:
        """Chances that sum to 1. Those that are not given share what is left."""
        if chances == [None]:
            return [1.0]
        given = {index: (self.share(each, "a chance"), each.span) for index, each in enumerate(chances) if each}
        known = {index: chance for index, (chance, _) in given.items() if chance is not None}
        total, unstated = math.fsum(known.values()), len(chances) - len(given)
        if len(known) < len(given):
            return [1.0] * len(chances)
        if total > 1 + 1e-9 or (total < 1 - 1e-9 and not unstated):
            rest = 1 - total + known[max(known)]
            self.problems.error(
                given[max(known)][1],
                f"the chances sum to {figure(total, 12)}, not 1",
                "" if rest >= 0 else "lower them, and leave one out for it to take what is left",
                write=figure(rest, 12) if rest >= 0 else None,
            )
            return [1.0] * len(chances)
        if total > 1 - 1e-9:
            return [known.get(index, 0.0) / total for index in range(len(chances))]
        return [known.get(index, (1 - total) / unstated) for index in range(len(chances))]

    def whole(self, number: st.Expression, what: str, least: float = -math.inf) -> int | None:
        value = self.value(number)
        if value is None:
            return None
        if abs(value - round(value)) > 1e-9:
            self.problems.error(number.span, f"{what} must be whole, not {figure(value, 12)}", write=str(round(value)))
        elif round(value) < least:
            self.problems.error(number.span, f"{what} must be at least {least}, not {round(value)}", write=str(least))
        else:
            return round(value)
        return None

    def counted(self, label: st.Range, least: float = 0) -> range:
        """Empty if it is wrong."""
        ends = label.first, label.last
        if any(isinstance(end, st.Name) and len(end.text) > 18 for end in ends):
            self.problems.too_large(label.span, "this range has more than 10^18 names", limits.STATES)
        is_letters = all(isinstance(end, st.Expression) and end.word for end in ends)
        is_letters &= self.params.keys().isdisjoint(words_in(ends))
        if is_letters or any(isinstance(end, st.Name) and not PLAIN_INTEGER.fullmatch(end.text) for end in ends):
            if not any(self.program.may_declare(word, "param") for word in words_in(ends)):
                message = "a range goes from one plain integer to another"
                self.problems.error(label.span, message, "write it like `0..5`, or list the names with commas")
            return range(0)
        first, last = (
            int(end.text) if isinstance(end, st.Name) else self.whole(end, "the end of this range", least)
            for end in ends
        )
        if first is None or last is None:
            return range(0)
        if max(abs(first), abs(last)) >= 10**18:
            self.problems.too_large(label.span, "this range has more than 10^18 names", limits.STATES)
        if first > last and all(isinstance(end, st.Name) for end in ends):
            self.problems.error(label.span, "a range must ascend", write=f"{last}..{first}")
        elif first > last:
            self.problems.error(label.span, f"a range must ascend, and {first}..{last} does not", "change its ends")
        return range(min(first, last), max(first, last) + 1)

    def listed(self, label: st.Range, least: float, before: int = 0) -> range:
        """A range that is about to be spelt out, after so many names."""
        numbers = self.counted(label, least)
        if (count := before + len(numbers)) > limits.LISTED_NAMES:
            self.problems.too_large(label.span, f"this list has {count:,} names", limits.LISTED_NAMES)
        spend(prices.LISTED_NAME * len(numbers))
        return numbers

    def as_range(self, name: str) -> str:
        """The range that a name such as `0-9` or `1-n` was likely meant for, if any."""
        first, _, last = name.partition("-")
        return f"{first}..{last}" if first.isdigit() and (last.isdigit() or last in self.params) else ""

    def names(self, labels: Iterable[st.Label | st.Expression], least: float = 0) -> list[st.Name]:
        """The labels with each range spelt out, and any arithmetic done."""
        names: list[st.Name] = []
        for label in labels:
            word = label.word if isinstance(label, st.Expression) else label
            if isinstance(word, st.Name):
                names.append(word)
            elif isinstance(label, st.Expression):
                names += [st.Name(str(n), label.span) for n in [self.whole(label, "a value")] if n is not None]
            elif isinstance(label, st.Range):
                names += [st.Name(str(number), label.span) for number in self.listed(label, least, len(names))]
        return names
