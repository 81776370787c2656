"""What a `learn` setting may be, and those that every method has."""

from typing import Any, Literal, NamedTuple

from qldsl.support.words import figure, quoted, written

BUDGETS = ("episodes", "steps", "sweeps")
TOLERANCE = 1e-9
"""How far an exact value may miss, as a share of its state's own size."""
CLOSE = 0.01

RANDOM_POLICY = "random"
USUAL_EXPONENT = -0.7

Kind = Literal[
    "number", "schedule", "softmax", "ucb", "random", "average", "falling", "anywhere", "exploring", "name", "file",
    "table",
]  # fmt: skip


class Value(NamedTuple):
    """A setting's value. `first` and `last` are a schedule's ends or a random range, else equal."""

    kind: Kind
    first: float = 0.0
    last: float = 0.0
    text: str = ""
    """A name, or a file's path."""
    table: Any = None
    """What Python gave as a warm start."""

    @classmethod
    def of(cls, number: float) -> "Value":
        return cls("number", float(number), float(number))

    def __str__(self) -> str:
        first, last = figure(self.first), figure(self.last)
        amount = first if self.first == self.last else f"{first} -> {last}"
        return {
            "number": amount,
            "schedule": amount,
            "softmax": f"softmax {amount}",
            "random": f"random {first} to {last}",
            "ucb": f"ucb {first}",
            "falling": f"visits^{figure(self.first, 15)}",
            "name": written(self.text),
            "file": quoted(self.text),
            "table": "a given table",
        }.get(self.kind, self.kind)


class Setting(NamedTuple):
    meaning: str
    examples: tuple[str, ...]
    kinds: tuple[Kind, ...] = ("number",)
    lowest: float = 0
    highest: float = 1e15
    whole: bool = True

    def fault(self, name: str, value: Value) -> str | None:
        """What is wrong with this value, if anything."""
        if value.kind not in self.kinds:
            return f"`{name}` cannot be {value}"
        if value.kind == "softmax":
            return None if min(value.first, value.last) > 0 else "a softmax temperature must be above 0"
        if value.kind == "ucb":
            return None if 0 <= value.first <= 1e15 else "the weight after `ucb` must be between 0 and 1e15"
        if value.kind == "falling":
            return None if -1 <= value.first < 0 else "the power of `visits` must be below 0, and at least -1"
        if value.kind == "random" and value.first > value.last:
            return "a random range goes from low to high"
        for number in (value.first, value.last):
            if not self.lowest <= number <= self.highest:
                bounds = f"between {figure(self.lowest)} and {figure(self.highest)}"
                return f"`{name}` must be {bounds}, not {figure(number)}"
            if self.whole and number != int(number):
                return f"`{name}` must be a whole number, not {figure(number)}"
        return None


COMMON = {
    "episodes": Setting("Train for this many episodes.", ("500",), lowest=1),
    "steps": Setting("Train for this many steps.", ("10000",), lowest=1),
    "sweeps": Setting("Update each action of each state in turn, this many times.", ("100",), lowest=1),
    "rate": Setting(
        "The weight of the new estimate, from 0 to 1.",
        ("0.5", "0.5 -> 0.1", "average", "visits ^ -0.7"),
        ("number", "schedule", "average", "falling"),
        highest=1,
        whole=False,
    ),
    "explore": Setting(
        "The chance of a random action.",
        ("0.1", "1 -> 0.05", "softmax 2", "ucb 2"),
        ("number", "schedule", "softmax", "ucb"),
        highest=1,
        whole=False,
    ),
    "initial": Setting(
        "What the table starts from.",
        ("0", "random 0 to 100", '"table.csv"'),
        ("number", "random", "file", "table"),
        -1e15,
        whole=False,
    ),
    "starts": Setting(
        "Train from every state, not only the world's starts; `exploring` draws the first action too.",
        ("anywhere", "exploring"),
        ("anywhere", "exploring"),
    ),
    "limit": Setting("The most steps in an episode; a cut episode still bootstraps.", ("500",), lowest=1),
    "seed": Setting("The seed of the random numbers.", ("7",)),
}

OTHER_NAMES = {
    "alpha": "rate",
    "α": "rate",
    "lr": "rate",
    "learning_rate": "rate",
    "epsilon": "explore",
    "eps": "explore",
    "ε": "explore",
    "max_steps": "limit",
    "λ": "lambda",
    "n_step": "lookahead",
    "kappa": "bonus",
    "κ": "bonus",
}
"""What the textbooks call these settings, for hints."""
OTHER_OPTIONS = {**OTHER_NAMES, "gamma": "discount", "normalize": "normalise"}
"""The same for the options of a command or a fence, which take more than settings."""
