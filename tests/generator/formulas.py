"""Random expressions and conditions. Each is a number, a name, or a tuple of an operator and its operands."""

NUMBER_VALUES = [[0, 1], [0, 1, 2], [-1, 0, 1], [0, 1, 2, 3], [1, 2, 5], [2, 0, 1]]


class Formulas:
    def __init__(self, rng, variables, numbers, items, risk):
        """`numbers` are the names that an expression may read. `risk` is how often one may have a fault."""
        self.rng, self.variables, self.numbers, self.items, self.risk = rng, variables, numbers, items, risk
        self.named = {name: values for name, values in variables.items() if isinstance(values[0], str)}

    def given(self, *names):
        return Formulas(self.rng, self.variables, [*self.numbers, *names, *names], self.items, self.risk)

    def safe(self):
        return Formulas(self.rng, self.variables, self.numbers, self.items, 0)

    def is_risky(self):
        return self.rng.random() < self.risk

    def whole(self, depth=2, draws=False):
        rng = self.rng
        if depth == 0 or rng.random() < 0.2:
            if draws and rng.random() < 0.5:
                return self.draw()
            return rng.choice(self.numbers) if rng.random() < 0.7 else rng.randint(0, 3)

        def part():
            return self.whole(depth - 1, draws)

        def quotient():
            divisor = self.whole(depth - 1)
            divided = rng.choice([("mod", part(), divisor), ("floor", ("/", part(), divisor))])
            return divided if self.is_risky() else ("if", ("=", divisor, 0), part(), divided)

        return rng.choice(
            [
                lambda: (rng.choice("+-*"), part(), part()),
                lambda: ("-", part(), part()),
                lambda: (rng.choice(["min", "max"]), part(), part()),
                lambda: (rng.choice(["abs", "negative"]), part()),
                lambda: ("mod", part(), rng.choice([2, 3, -2])),
                lambda: ("^", self.whole(0), rng.choice([2, ("^", 2, 0)])),
                lambda: (rng.choice(["floor", "ceil"]), rng.choice([("/", part(), 2), ("sqrt", ("abs", part()))])),
                lambda: ("if", self.condition(depth - 1), part(), part()),
                quotient,
            ]
        )()

    def draw(self):
        rng, count = self.rng, ("mod", self.whole(0), 3)
        return rng.choice(
            [
                ("random", rng.choice([0, -1, ("negative", count)]), rng.choice([1, count])),
                ("flip", self.chance()),
                ("binomial", count, self.chance()),
                ("min", ("poisson", rng.choice([0.5, count])), 2),
            ]
        )

    def chance(self):
        rng = self.rng
        if self.is_risky():
            return "/", self.whole(0), 2
        return rng.choice([0.25, "p", ("/", ("mod", self.whole(1), 3), 2), ("if", self.condition(0), 0, 0.5)])

    def condition(self, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.15:
            return "not", self.condition(depth - 1)
        if depth and rng.random() < 0.1:
            divisor, (joint, guard) = rng.choice(self.numbers), rng.choice([("and", "!="), ("or", "=")])
            return joint, (guard, divisor, 0), (">", ("/", 3, divisor), 1)
        if depth and rng.random() < 0.45:
            return rng.choice(["and", "or"]), self.condition(depth - 1), self.condition(depth - 1)
        if self.items and rng.random() < 0.3:
            return "has", rng.choice(self.items)
        if self.named and rng.random() < 0.4:
            name = rng.choice(list(self.named))
            return rng.choice(["=", "=", "!="]), name, ("value", rng.choice(self.named[name]))
        left = self.whole(depth) if rng.random() < 0.3 else rng.choice(self.numbers)
        return rng.choice(["=", "=", "!=", "<", "<=", ">", ">="]), left, self.whole(min(depth, 1) * rng.randint(0, 1))

    def value_of(self, name, draws=False):
        rng, values = self.rng, self.variables[name]

        def literal():
            return ("value", rng.choice(values)) if name in self.named else rng.choice(values)

        if rng.random() < 0.3:
            return literal()
        if name in self.named or max(values) - min(values) >= len(values):
            return "if", ("=", self.draw(), 1) if draws and rng.random() < 0.5 else self.condition(1), literal(), name
        amount = (rng.choice("+-"), name, self.whole(rng.randint(0, 1), draws))
        if self.is_risky():
            return rng.choice([amount, ("/", name, 2)])
        wrapped = ("+", ("mod", amount, len(values)), min(values))
        return rng.choice([wrapped, ("max", min(values), ("min", amount, max(values)))])

    def amount(self, draws=False):
        rng = self.rng
        amount = self.whole(2, draws)
        return rng.choice([amount, ("/", amount, 4), ("-", -1, ("abs", amount)), ("negative", ("abs", amount))])
