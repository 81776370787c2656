"""Turns `let`, `reward` and `sets` into a script: steps in order, with each draw and each mean a step of its own."""

from collections.abc import Iterable, Sequence

from qldsl.compiler.formulas import UNKNOWN, Formula, Read, reads
from qldsl.compiler.plan import FIRST_LOCAL, REWARD, VARIANCE, Branch, Step
from qldsl.compiler.resolve.conditions import NO_LOCALS, Declared, Local, Locals, StateBinder
from qldsl.compiler.resolve.expressions import CONDITION, NUMBER, Typed
from qldsl.compiler.resolve.inventory import TIME
from qldsl.compiler.resolve.numbers import words_in
from qldsl.source.diagnostics import Span
from qldsl.support import limits
from qldsl.support.words import written
from qldsl.syntax import statements as st
from qldsl.syntax.expressions import Node, Tree

_FEW_NAMES = 3
"""A line that is the last to read more names than this is worked out an operator at a time."""


def plain_reward(lines: Sequence[st.Let | st.Clause]) -> tuple[Step, ...]:
    """The script of lines that only pay a plain number, as most do; else nothing."""
    if len(lines) != 1 or not isinstance(line := lines[0], st.Clause) or line.keyword != "reward" or not line.value:
        return ()
    amount = line.value.literal
    return (
        () if amount is None or abs(amount) > limits.REWARD else (Step("let", REWARD, ((amount,),), line.value.span),)
    )


def read_script(
    declared: Declared, statement: st.Statement, given: Iterable[st.Let | st.Clause], own: Locals
) -> tuple[Step, ...]:
    lines = [line for line in given if isinstance(line, st.Let) or line.keyword in ("reward", "sets")]
    if not lines:
        return ()
    if plain := plain_reward(lines):
        return plain
    script = Script(declared, statement, own)
    read = [set(words_in(line[1:])) if len(lines) > _FEW_NAMES else set() for line in lines]
    last_read = {word: index for index, words in enumerate(read) for word in words}
    for index, line in enumerate(lines):
        script.last_uses = sum(word in script.own and last_read[word] == index for word in read[index])
        if isinstance(line, st.Let):
            script.let(line)
        else:
            script.clause(line)
    return tuple(script.steps)


class Script:
    def __init__(self, declared: Declared, statement: st.Statement, own: Locals = NO_LOCALS) -> None:
        self.declared, self.statement, self.own = declared, statement, dict(own)
        self.steps: list[Step] = []
        self.last_uses = 0
        """How many names the line in hand is the last to read."""
        self._first_free = FIRST_LOCAL - len(own)
        self._set: dict[int, Formula] = {}

    def let(self, line: st.Let) -> None:
        binder = _ScriptBinder(self, line.value)
        formula = binder.formula(binder.anything)
        value = Typed(self.add("let", [formula], line.value.span), "" if formula == UNKNOWN else binder.kind)
        self.own[line.name.text] = Local(value, line.name)
        self.declared.program.symbols.declare("local", line.name, self.statement, line.name.span)

    def clause(self, clause: st.Clause) -> None:
        if clause.keyword == "reward" and clause.value:
            self._reward(clause.value)
        self.sets(clause.assignments)

    def sets(self, assignments: Iterable[st.Assignment]) -> None:
        inventory, problems = self.declared.inventory, self.declared.program.problems
        for name, value in assignments:
            if (variable := inventory.variable(name)) is None:
                continue
            if value is None:
                write = f"{written(name.text)} = {written(inventory.layers.variables[variable].values[-1])}"
                problems.error(name.span, f"`{name.text}` is a variable, so say which value", write=write)
            elif name.text == TIME and inventory.horizon:
                problems.error(
                    name.span, f"`{TIME}` counts the steps, and nothing else sets it", "use a `var` of your own"
                )
            else:
                binder = _ScriptBinder(self, value)
                formula = binder.formula(lambda node: binder.value_for(variable, node))  # noqa: B023
                if variable not in self._set:
                    self._set[variable] = formula
                    self.add("let", [formula], name.span.to(value.span), variable)
                elif formula != self._set[variable] and UNKNOWN not in (formula, self._set[variable]):
                    problems.error(name.span, f"`{name.text}` is set to two values", "keep one of them")

    def add(self, operation: str, formulas: list[Formula], span: Span, target: int | None = None) -> Formula:
        """Returns the formula that reads the result."""
        target = self._first_free - len(self.steps) if target is None else target
        self.steps.append(Step(operation, target, tuple(formulas), span))
        return (Read("local", target),)

    def _reward(self, number: st.Expression) -> None:
        variance: Formula = ()
        if not number.terms or (self.declared.is_constant(number, self.own) and not self._has_fault(number)):
            amount = self.declared.reward(number)
        else:
            binder = _ScriptBinder(self, number)
            amount = self.declared.bounded_reward(binder.formula(binder.reward), number)
            variance = binder.variance
        for target, formula in ((VARIANCE, variance), (REWARD, amount)):
            if formula:
                is_first = all(step.target != target for step in reversed(self.steps))
                total = formula if is_first else (Read("local", target), *formula, "+")
                self.add("let", [total], number.span, target)

    def _has_fault(self, constant: st.Expression) -> bool:
        """Whether the parameters' values spoil it."""
        if constant.literal is not None or not words_in(constant):
            return False
        with self.declared.program.problems.set_aside([]):
            return self.declared.numbers.value(constant) is None


def read_each_step(declared: Declared) -> list[Branch]:
    """A script for each variable, since a step may set some of them itself."""
    scripts: dict[str, Script] = {}
    for statement in declared.program.all(st.EachStep):
        for each in statement.assignments:
            scripts.setdefault(each.name.text, Script(declared, statement)).sets([each])
    branches = [Branch(None, script=tuple(script.steps)) for script in scripts.values() if script.steps]
    if declared.inventory.horizon:
        time, span = declared.inventory.variables[TIME], declared.program.all(st.Horizon)[0].span
        later = Read("variable", time), 1.0, "+", float(declared.inventory.horizon), "min"
        branches.append(Branch(None, script=(Step("let", time, (later,), span),)))
    return branches


class _ScriptBinder(StateBinder):
    def __init__(self, script: Script, expression: st.Expression) -> None:
        super().__init__(script.declared, expression, script.own)
        self.script, self._steps_before = script, len(script.steps)
        self.kind = ""
        self.variance: Formula = ()

    def spoilt(self, formula: Formula, why: str) -> Formula:
        """`1 / p` is no mistake in itself, so with `p` at 0 it counts only where it can happen."""
        return formula if words_in(self.expression) else super().spoilt(formula, why)

    def anything(self, node: Tree) -> Formula:
        formula, self.kind = self.bind(node)
        return formula

    def reward(self, node: Tree) -> Formula:
        mean, self.variance = self._with_noise(node)
        return mean

    def draw(self, call: st.Group, parts: list[Tree]) -> Typed:
        if call.head == "normal":
            hint = "the exact solution needs its mean alone, so nothing may depend on it"
            return self.fail(call.span, "`normal` can only be a reward, or a term added to one", hint)
        formulas = [self._with_noise(parts[0])[0]] if call.head == "mean" else list(map(self.number, parts))
        return Typed(UNKNOWN if reads(formulas, "unknown") else self.script.add(call.head, formulas, call.span), NUMBER)

    def after_operator(self, terms: list[float | Read | str], last: Formula) -> list[float | Read | str]:
        """Twenty dice have a hundred sums and 6^20 rolls, so a run is worked out as its draws come."""
        may_merge = len(self.script.steps) > self._steps_before or self.script.last_uses > _FEW_NAMES
        if may_merge and reads([last], "local") and not reads([tuple(terms)], "unknown"):
            return list(self.script.add("let", [tuple(terms)], self.span))
        return terms

    def _with_noise(self, node: Tree) -> tuple[Formula, Formula]:
        """A reward's mean, and the variance of the normal draws in it."""
        if not isinstance(node, Node) or not _has_normal(node):
            return self.number(node), ()
        if node.group and node.group.head.lower() == "normal" and len(node.parts) == 2 and node.group.joint == ",":
            return self.number(node.parts[0]), (*self.number(node.parts[1]), "variance")
        mean: list[float | Read | str] = []
        variance: list[float | Read | str] = []
        if node.head == "if":
            mean, variance = (list(each or (0.0,)) for each in self._with_noise(node.parts[-1]))
            for holds, then in reversed(list(zip(node.parts[::2], node.parts[1::2]))):
                condition, (own, noise) = self.of_kind(holds, CONDITION), self._with_noise(then)
                mean += *condition, *own, "if"
                variance += *condition, *(noise or (0.0,)), "if"
        elif node.head == "negate" or node.operators[:1] in (("+",), ("-",)):
            for part, operator in zip(node.parts, ("negate" * (node.head == "negate"), *node.operators)):
                own, noise = self._with_noise(part)
                mean += *own, *[operator] * bool(operator)
                variance += *noise, *["+"] * bool(noise and variance)
        else:
            return self.number(node), ()
        return tuple(mean), tuple(variance)


def _has_normal(node: Tree) -> bool:
    waiting = [node]
    while waiting:
        if isinstance(each := waiting.pop(), Node):
            if each.group and each.group.head.lower() == "normal":
                return True
            waiting += each.parts
    return False
