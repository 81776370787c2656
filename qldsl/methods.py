"""The registry of learning methods. It feeds the language, the options, the keywords, the editors and the docs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qldsl.settings import BUDGETS, COMMON, Setting, Value
from qldsl.support.words import listed


class Method(NamedTuple):
    """Its code is the module of its name in `learn/methods/`."""

    meaning: str
    settings: Mapping[str, Setting] = {}
    """Those that it takes beside the common ones."""
    defaults: Mapping[str, float] = {}
    on_policy: bool = False
    """Its target depends on how it explores."""
    samples_its_policy: bool = False
    """So its own exploration counts as chance."""


BATCH_Q = "batch-q"
"""The one method that takes no single steps, and so no setting but `seed`. Its code is `learn/batch.py`."""

_PLANNING = {"planning": Setting("The most remembered updates after each real step.", ("50",), highest=1e6)}

METHODS = {
    BATCH_Q: Method("Takes each action many times, and replays it all until the table is right."),
    "q-learning": Method("Learns the best policy's values, whatever it does while it explores."),
    "sarsa": Method(
        "Learns the values of the policy that it follows, exploration included.",
        on_policy=True,
        samples_its_policy=True,
    ),
    "expected-sarsa": Method("Sarsa that averages over its next action instead of sampling it.", on_policy=True),
    "double-q": Method("Two tables, one to pick the next action and one to value it, against overestimates."),
    "dyna-q": Method(
        "Q-learning that also replays remembered steps, `planning` of them after each real one.",
        _PLANNING,
        {"planning": 10},
    ),
    "prioritized-sweeping": Method(
        "Replays the remembered steps whose values would change most, working back from each surprise.",
        _PLANNING | {"threshold": Setting("A change no larger than this is not replayed.", ("1e-4",), whole=False)},
        {"planning": 10, "threshold": 0, "rate": 1},
    ),
}

_OWN = {name: setting for method in METHODS.values() for name, setting in method.settings.items()}
SETTINGS = dict(sorted((COMMON | _OWN).items(), key=lambda entry: entry[0] == "seed"))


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
        budget, method = self.budget, METHODS[self.method]
        for name in self.settings:
            if self.method == BATCH_Q and name != "seed":
                yield name, f"{BATCH_Q} runs until its table is right, so it would ignore `{name}`"
            elif name in BUDGETS and name != budget:
                yield name, f"`{budget}` is already the budget, and a learner has only one"
            elif name in _OWN and name not in method.settings:
                takers = listed([each for each, entry in METHODS.items() if name in entry.settings])
                yield name, f"{self.method} would ignore `{name}`: it is only for {takers}"
            elif budget == "sweeps" and (name in ("limit", "starts") or (name == "explore" and not method.on_policy)):
                yield name, f"sweeps take each action in turn, so they would ignore `{name}`"

    def without_ignored(self) -> "Learner":
        ignored = dict(self.ignored())
        return self._replace(settings={name: value for name, value in self.settings.items() if name not in ignored})

    def __str__(self) -> str:
        title = self.method if self.name == self.method else f"{self.method} as {self.name}"
        used = [f"{name} {self.settings[name]}" for name in SETTINGS if name in self.settings]
        return f"{title}: {', '.join(used)}" if used else title
