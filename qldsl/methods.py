"""The registry of learning methods. It feeds the language, the options, the keywords, the editors and the docs."""

from collections.abc import Iterator, Mapping
from numbers import Number
from os import PathLike
from typing import Any, NamedTuple

from qldsl.settings import BUDGETS, COMMON, RANDOM_POLICY, Setting, Value
from qldsl.support.words import listed


class Method(NamedTuple):
    """Its code is the module of its name in `learn/methods/`."""

    meaning: str
    settings: Mapping[str, Setting] = {}
    """Those that it takes beside the common ones."""
    defaults: Mapping[str, Value] = {}
    on_policy: bool = False
    """Its target depends on how it explores."""
    samples_its_policy: bool = False
    """So its own exploration counts as chance."""
    variants: Mapping[str, str] = {}
    """The module that takes over when a setting is given."""


BATCH_Q = "batch-q"
"""The one method that takes no single steps, and so no setting but `seed`. Its code is `learn/batch.py`."""

_PLANNING = {"planning": Setting("The most remembered updates after each real step.", ("50",), highest=1e6)}
_POLICY = {"policy": Setting("The policy whose values are predicted.", (RANDOM_POLICY,), ("name",))}
_LOOKAHEAD = {"lookahead": Setting("The rewards in a return, before it bootstraps.", ("4",), lowest=1, highest=1e5)}
_LAMBDA = {"lambda": Setting("How slowly eligibility traces fade, from 0 to 1.", ("0.9",), highest=1, whole=False)}
_BONUS = {"bonus": Setting("Planning adds this × √(steps since an action was tried).", ("0.001",), whole=False)}
_NO_VARIANT = {"lookahead": Value.of(1), "lambda": Value.of(0), "bonus": Value.of(0)}

METHODS = {
    BATCH_Q: Method("Takes each action many times, and replays it all until the table is right."),
    "q-learning": Method(
        "Learns the best policy's values, whatever it does while it explores.",
        _LAMBDA,
        variants={"lambda": "q_lambda"},
    ),
    "sarsa": Method(
        "Learns the values of the policy that it follows, exploration included.",
        _LOOKAHEAD | _LAMBDA,
        on_policy=True,
        samples_its_policy=True,
        variants={"lookahead": "n_step_sarsa", "lambda": "sarsa_lambda"},
    ),
    "expected-sarsa": Method("Sarsa that averages over its next action instead of sampling it.", on_policy=True),
    "double-q": Method("Two tables, one to pick the next action and one to value it, against overestimates."),
    "dyna-q": Method(
        "Q-learning that also replays remembered steps, `planning` of them after each real one.",
        _PLANNING | _BONUS,
        {"planning": Value.of(10)},
        variants={"bonus": "dyna_q_plus"},
    ),
    "prioritized-sweeping": Method(
        "Replays the remembered steps whose values would change most, working back from each surprise.",
        _PLANNING | {"threshold": Setting("A change no larger than this is not replayed.", ("1e-4",), whole=False)},
        {"planning": Value.of(10), "threshold": Value.of(0), "rate": Value.of(1)},
    ),
    "td": Method(
        "Predicts the values of a `policy`, from each step's reward and the next state's value.",
        _POLICY | _LOOKAHEAD | _LAMBDA,
        {"policy": Value("name", text=RANDOM_POLICY)},
        variants={"lookahead": "n_step_td", "lambda": "td_lambda"},
    ),
    "monte-carlo": Method(
        "Averages whole returns: to predict the values of a `policy`, or with none, to improve its own.",
        _POLICY,
        {"rate": Value("average")},
        on_policy=True,
        variants={"policy": "monte_carlo_prediction"},
    ),
}

RUN_SETTINGS = (*BUDGETS, "limit", "starts", "seed")
"""Those that the loop reads, and so all that a user's own class takes from a world's learner."""

_SPECIAL = {name: setting for method in METHODS.values() for name, setting in method.settings.items()}
SETTINGS = dict(sorted((COMMON | _SPECIAL).items(), key=lambda entry: entry[0] == "seed"))


class OwnClass(NamedTuple):
    """A user's own learner, and the keywords for it."""

    make: type
    keywords: Mapping[str, Any]


class Learner(NamedTuple):
    """A method and the settings that were given for it."""

    name: str
    method: str
    settings: Mapping[str, Value]
    own: OwnClass | None = None
    """If there is one, `method` is only its name."""

    @property
    def entry(self) -> Method:
        return Method("A user's own class.", _POLICY) if self.own else METHODS[self.method]

    @property
    def is_batch(self) -> bool:
        return self.method == BATCH_Q and not self.own

    @property
    def predicts(self) -> bool:
        """It learns a given policy's V, not Q. A user's class decides that for itself."""
        return not self.own and "policy" in self.entry.settings and "policy" in {**self.entry.defaults, **self.settings}

    @property
    def variant(self) -> str | None:
        """The setting that picks other code for the method."""
        given = (name for name in self.settings if name in self.entry.variants)
        return next((name for name in given if self.settings[name] != _NO_VARIANT.get(name)), None)

    @property
    def module(self) -> str:
        """Its code, in `learn/methods/`."""
        if self.own:
            return "own"
        return self.entry.variants[variant] if (variant := self.variant) else self.method.replace("-", "_")

    @property
    def needs_episodes(self) -> bool:
        return self.predicts or self.module == "monte_carlo" or self.variant in ("lookahead", "lambda")

    @property
    def budget(self) -> str | None:
        return next((name for name in self.settings if name in BUDGETS), None)

    def whole(self, name: str, default: int = 0) -> int:
        return int(self.settings[name].first) if name in self.settings else default

    def ignored(self) -> Iterator[tuple[str, str]]:
        """Each setting that would have no effect, with the reason."""
        method, variant = self.entry, self.variant
        budgets = [name for name in self.settings if name in BUDGETS and not (name == "sweeps" and self.needs_episodes)]
        budget = budgets[0] if budgets else None
        for name, value in self.settings.items():
            if self.is_batch and name != "seed":
                yield name, f"{BATCH_Q} runs until its table is right, so it would ignore `{name}`"
            elif name in BUDGETS and name not in budgets:
                subject = f"`{variant}`" if variant and not self.predicts else self.method
                yield name, f"{subject} follows episodes, and sweeps have none: the budget is `episodes` or `steps`"
            elif name in BUDGETS and name != budget:
                yield name, f"`{budget}` is already the budget, and a learner has only one"
            elif name in _SPECIAL and name not in method.settings:
                takers = listed([each for each, entry in METHODS.items() if name in entry.settings])
                yield name, f"{self.method} would ignore `{name}`: it is only for {takers}"
            elif name in method.variants and name != variant and value != _NO_VARIANT.get(name):
                yield name, f"`{variant}` already says how far a return looks, so `{name}` would be ignored"
            elif self.predicts and (name == "explore" or value.kind == "exploring"):
                yield name, f"a prediction takes only its policy's actions, so it would ignore `{name} {value}`"
            elif budget == "sweeps" and (name in ("limit", "starts") or (name == "explore" and not method.on_policy)):
                yield name, f"sweeps take each action in turn, so they would ignore `{name}`"

    def without_ignored(self) -> "Learner":
        ignored = dict(self.ignored())
        return self._replace(settings={name: value for name, value in self.settings.items() if name not in ignored})

    def __str__(self) -> str:
        title = self.method if self.name == self.method else f"{self.method} as {self.name}"
        used = [f"{name} {self.settings[name]}" for name in SETTINGS if name in self.settings]
        if self.own:
            used += [f"{name} {brief(value)}" for name, value in self.own.keywords.items() if name not in self.settings]
        return f"{title}: {', '.join(used)}" if used else title


def brief(given: Any) -> str:
    """Any Python value in a few words, which are the same in every process."""
    if isinstance(given, str | Number | PathLike | None):
        return str(given)
    if isinstance(given, tuple | list) and len(given) <= 5:
        return f"({', '.join(map(brief, given))})"
    return getattr(given, "__name__", None) or f"a given {type(given).__name__}"
