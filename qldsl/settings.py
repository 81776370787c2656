"""The one table of `learn` settings, which feeds the language's checks, the options and the keywords."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from qldsl.support.words import figure

METHODS = ("q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q")
ON_POLICY = ("sarsa", "expected-sarsa")
BUDGETS = ("episodes", "steps", "sweeps")
TOLERANCE = 1e-9

Kind = Literal["number", "schedule", "softmax", "random", "average", "anywhere", "falling"]


class Value(NamedTuple):
    """A setting's value. `first` and `last` are a schedule's ends or a random range, else equal."""

    kind: Kind
    first: float = 0.0
    last: float = 0.0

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
            "falling": "visits^-0.7",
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
        if value.kind == "random" and value.first > value.last:
            return "a random range goes from low to high"
        for number in (value.first, value.last):
            if not self.lowest <= number <= self.highest:
                bounds = f"between {figure(self.lowest)} and {figure(self.highest)}"
                return f"`{name}` must be {bounds}, not {figure(number)}"
            if self.whole and number != int(number):
                return f"`{name}` must be a whole number, not {figure(number)}"
        return None


SETTINGS = {
    "episodes": Setting("Train for this many episodes.", ("500",), lowest=1),
    "steps": Setting("Train for this many steps.", ("10000",), lowest=1),
    "sweeps": Setting("Update each action of each state in turn, this many times.", ("100",), lowest=1),
    "rate": Setting(
        "The weight of the new estimate, from 0 to 1.",
        ("0.5", "0.5 -> 0.1", "average"),
        ("number", "schedule", "average"),
        highest=1,
        whole=False,
    ),
    "explore": Setting(
        "The chance of a random action.",
        ("0.1", "1 -> 0.05", "softmax 2"),
        ("number", "schedule", "softmax"),
        highest=1,
        whole=False,
    ),
    "initial": Setting(
        "What the table starts from.", ("0", "random 0 to 100"), ("number", "random"), -1e15, whole=False
    ),
    "starts": Setting("Train from every state, not only the world's starts.", ("anywhere",), ("anywhere",)),
    "limit": Setting("The most steps in an episode; a cut episode still bootstraps.", ("500",), lowest=1),
    "planning": Setting("Dyna-Q's remembered updates after each real step.", ("50",), highest=1e6),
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
}
"""What the textbooks call these settings, for hints."""


class Learner(NamedTuple):
    """A method and the settings that were given for it."""

    name: str
    method: str
    settings: Mapping[str, Value]

    @property
    def budget(self) -> str | None:
        return next((name for name in self.settings if name in BUDGETS), None)

    def whole(self, name: str, default: int = 0) -> int:
        return int(self.settings[name].first) if name in self.settings else default

    def ignored(self) -> Iterator[tuple[str, str]]:
        """Each setting that would have no effect, with the reason."""
        budget = self.budget
        for name in self.settings:
            if name in BUDGETS and name != budget:
                yield name, f"`{budget}` is already the budget, and a learner has only one"
            elif name == "planning" and self.method != "dyna-q":
                yield name, f"only dyna-q plans, so {self.method} would ignore `planning`"
            elif budget == "sweeps" and (
                name in ("limit", "starts") or (name == "explore" and self.method not in ON_POLICY)
            ):
                yield name, f"sweeps take each action in turn, so they would ignore `{name}`"

    def __str__(self) -> str:
        title = self.method if self.name == self.method else f"{self.method} as {self.name}"
        used = [f"{name} {self.settings[name]}" for name in SETTINGS if name in self.settings]
        return f"{title}: {', '.join(used)}" if used else title


DEFAULT_LEARNER = Learner("q-learning", "q-learning", {})
