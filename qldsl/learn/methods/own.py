"""A user's own class, as a method. The loop runs it interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qldsl.learn.agent import Agent, Step
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Mask
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import listed


@dataclass
class Task:
    """What a user's class is told. If the world will change, the numbers cover all that it will ever have."""

    n_states: int
    n_actions: int
    allowed: Mask
    """States × actions. It changes in place when the world does."""
    discount: float
    rng: "np.random.Generator"


class Guest:
    """An instance of the class, and the way between its numbers and the world's."""

    def __init__(self, learner: Learner, models: Sequence[Model], seed: int) -> None:
        assert learner.own
        self._name = learner.method
        self._state_numbers = _numbered([model.state_names for model in models])
        self._action_numbers = _numbered([model.column_names for model in models])
        self._shape = len(self._state_numbers), len(self._action_numbers)
        if self._shape[0] * self._shape[1] > limits.DENSE_ENTRIES:
            size = f"{self._shape[0]:,} states × {self._shape[1]:,} actions"
            raise UsageError(f"{self._name} would need a table of {size}, past the limit of {limits.DENSE_ENTRIES:,}")
        self._task = Task(*self._shape, np.zeros(self._shape, bool), 0.0, np.random.default_rng(seed))
        self.enter(models[0])
        self.instance = learner.own.make(self._task, **learner.own.keywords)
        self.predicts = getattr(self.instance, "Q", None) is None
        if self.predicts and getattr(self.instance, "V", None) is None:
            raise UsageError(f"{self._name} needs a `Q` (states × actions) or a `V` (states); set one in `__init__`")
        if not self.predicts and "policy" in learner.settings:
            raise UsageError(f"{self._name} has a `Q`, so it would ignore `policy`: that grades a class with only `V`")

    def enter(self, model: Model) -> None:
        self._model = model
        self._rows = np.array([self._state_numbers[name] for name in model.state_names])
        columns = np.array([self._action_numbers[name] for name in model.column_names])[model.pair_column]
        self._entries = self._rows[model.pair_state], columns
        self._task.allowed[:], self._task.discount = False, float(model.discount)
        self._task.allowed[self._entries] = True
        self.states, self.actions, self.ends = self._rows.tolist(), columns.tolist(), model.ends.tolist()
        self.offered: dict[int, dict[int, int]] = {}
        """For each state that has been visited, its actions' pairs."""

    def pair(self, state: int, action: Any) -> int:
        model = self._model
        offered = self.offered[state] = {self.actions[pair]: pair for pair in model.pairs(state)}
        if np.ndim(action) == 0 and (pair := offered.get(np.asarray(action).item())) is not None:
            return pair
        self.table()  # a NaN there would be the real cause
        choices = listed([f"{number} (`{model.pair_name(pair)}`)" for number, pair in offered.items()], most=10)
        given = repr(action.item() if isinstance(action, np.generic) else action)[:60]
        raise UsageError(
            f"{self._name}.act({self.states[state]}) returned {given}, which is not an allowed action: "
            f"the state {model.name(state)} has {choices}; see `task.allowed`"
        )

    def table(self) -> Floats:
        """Its V by state or its Q by pair. An end is worth 0, whatever it says."""
        model, letter = self._model, "V" if self.predicts else "Q"
        shape, given = self._shape[: 1 if self.predicts else 2], getattr(self.instance, letter)
        try:
            table = np.asarray(given, float)
        except (TypeError, ValueError):
            raise UsageError(f"{self._name}.{letter} must be an array of numbers, of shape {shape}") from None
        if table.shape != shape:
            raise UsageError(f"{self._name}.{letter} has the shape {table.shape}, and this world needs {shape}")
        values = (
            np.where(~model.ends, table[self._rows], 0)
            if self.predicts
            else np.where(model.live, table[self._entries], 0)
        )
        if not np.isfinite(values).all():
            at = int(np.isfinite(values).argmin())
            place = model.name(at) if self.predicts else f"{model.name(model.pair_state[at])}, `{model.pair_name(at)}`"
            raise UsageError(
                f"{self._name}.{letter} has become {'NaN' if np.isnan(values[at]) else 'infinite'} at {place}"
            )
        return values


def _numbered(lists: list[list[str]]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(name for names in lists for name in names))}


def act(agent: Agent, state: int, luck: int) -> int:
    guest = agent.memory
    action = guest.instance.act(guest.states[state])
    try:
        return guest.offered[state][action]
    except (KeyError, TypeError):
        return guest.pair(state, action)


def update(agent: Agent, step: Step) -> int:
    guest, landing = agent.memory, step.next_state
    states = guest.states
    guest.instance.update(
        states[step.state], guest.actions[step.action], step.reward, states[landing], guest.ends[landing]
    )
    return 1


def end_episode(agent: Agent) -> int:
    if end := getattr(agent.memory.instance, "end_episode", None):
        end()
    return 0


def publish(agent: Agent) -> None:
    """Copy its table to where the run reads it."""
    agent.table.q[:] = agent.memory.table().data
