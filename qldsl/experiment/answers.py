"""Anyone's policy, chances, values or Q table, from the shapes that Python holds them in."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np

from qldsl.formats.read.answer_csv import Labelled
from qldsl.formats.read.answer_words import meant, spellings
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Mask, sums
from qldsl.report import Table
from qldsl.solve.chain import normalised
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import ties
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal


class Illegal(UsageError):
    """An answer takes an action that its state does not have."""


class Question(NamedTuple):
    """The world that an answer is about."""

    optimum: Optimum
    may_be_partial: bool = False
    """States may be left out, which marking counts as blank."""
    numbering: tuple[str, ...] = ()
    """The actions in the order in which the answers number them, if that was said."""

    @property
    def model(self) -> Model:
        return self.optimum.model

    @property
    def valued(self) -> Mask:
        return self.optimum.survey.valued

    @property
    def actions(self) -> list[str]:
        """As the columns of a table without labels stand."""
        names = self.model.column_names
        return list(dict.fromkeys([*self.numbering, *names])) if self.numbering else names

    def spellings(self, actions: Sequence[str]) -> dict[str, str]:
        """A number that is itself an action's name stays that."""
        numbers = {str(number): name for number, name in enumerate(self.numbering) if name in actions}
        return spellings(actions) | {key: name for key, name in numbers.items() if key not in self.model.column_names}

    def state(self, name: str) -> int | None:
        model = self.model
        if (found := model.state_numbers.get(name)) is not None:
            return found
        if model.layout.is_placeless and len(model.layers.variables) == 1 and "=" not in name:
            name = f"{model.layers.variables[0].name}={name}"
        found = model.lookup(normal(name))
        return model.state_numbers.get(name.lower()) if found is None else found

    def is_wall(self, name: str) -> bool:
        """Or any other cell that is no state. People list those too."""
        place = None if name in self.model.state_numbers else self.model.layout.find(name)
        return place is not None and place >= self.model.layout.rooms.count and self.state(name) is None

    def is_place(self, name: str) -> bool:
        return self.state(name) is not None or self.is_wall(name)

    def needs_nothing(self, name: str) -> bool:
        return self.is_wall(name) if (state := self.state(name)) is None else bool(self.model.ends[state])


class Answer(NamedTuple):
    weights: Floats | Mask
    """Each pair's chance, or the pairs over which each state splits its choice evenly."""
    q: Floats | None = None
    """The Q values claimed, if any."""
    subject: str = "the given policy"
    is_named: bool = False
    values: Floats | None = None
    lists_actions: bool = True
    """Otherwise `weights` only follow from Q, or with no Q are empty."""

    @property
    def has_policy(self) -> bool:
        return self.lists_actions or self.q is not None

    @property
    def method(self) -> str:
        reading = ", ties split evenly" if self.weights.dtype == bool else ", with its rows read as chances"
        return f"The exact values of {self.subject}{reading * (not self.is_named)}"

    def everywhere(self, optimum: Optimum) -> tuple[Floats, str]:
        """Each pair's chance, even where the answer is silent; and what to call that policy."""
        model = optimum.model
        silent = ~model.over_pairs(np.logical_or, self.weights > 0) & ~model.ends
        filled = " (each action evenly where it gives none)" * bool(silent.any())
        return normalised(model, np.where(model.for_pairs(silent), 1, self.weights) * model.live), self.subject + filled


def numbering_of(model: Model, given: str | Iterable[str]) -> tuple[str, ...]:
    """From text such as `left,down,right,up`, or from a list."""
    known = spellings(model.column_names)
    parts = re.split(r",(?![^()]*\))", given) if isinstance(given, str) else map(str, given)
    names = [name for part in parts for name in meant(part, known)]
    if strange := [name for name in names if name not in known]:
        raise UsageError(f"`actions` names `{strange[0]}`, and the world's are {listed(model.column_names, most=12)}")
    if len(set(names)) < len(names):
        raise UsageError("`actions` names an action twice")
    return tuple(names)


def named_policy(model: Model, name: str, chances: Floats) -> Answer:
    subject = "the policy that picks each action evenly" if name == "random" else f"the policy {name}"
    return Answer(chances * model.live, subject=subject, is_named=True)


def from_object(question: Question, given: Any) -> Answer:
    model = question.model
    if hasattr(given, "iloc"):
        return _from_pandas(question, given)
    if callable(given):
        given = {name: given(name) for name in model.names(np.flatnonzero(~model.ends))}
    return from_mapping(question, given) if isinstance(given, Mapping) else _from_array(question, given)


def read_table(question: Question, home: Model, table: Table) -> Answer:
    """A result's policy. It goes by names if its `home` is another world."""
    weights = table.best if table.chances is None or not table.is_mixed else table.chances
    if home is question.model:
        return Answer(weights, table.q if table.chances is None else None)
    rows: dict[str, dict[str, float]] = {name: {} for name in home.state_names}
    for pair, action in zip(taken := np.flatnonzero(weights), home.pair_names(taken)):
        rows[home.state_names[home.pair_state[pair]]][action] = float(weights[pair])
    moved = np.nan_to_num(_entries(question, rows)[1])
    return Answer(moved if table.is_mixed else moved > 0)


def _from_pandas(question: Question, given: Any) -> Answer:
    """By its labels. Only the numbering that pandas gives by itself stands for the world's own order."""
    model, own = question.model, [str(label).lower() for label in getattr(given, "columns", ())]
    if "state" in own and "state" not in model.column_names:
        given = given.set_index(given.columns[own.index("state")])

    def labels(axis: Any, names: list[str]) -> list[str]:
        texts = [normal(str(label)) for label in axis]
        is_numbering = texts == list(map(str, range(len(names)))) and not set(texts) & set(names)
        return names if is_numbering else texts

    states = labels(given.index, model.state_names)
    if given.ndim == 2 and str(given.columns[0]).lower() in {"action", "best", "policy"} - set(model.column_names):
        given = given.iloc[:, 0]
    if given.ndim == 2 and [str(label).lower() for label in given.columns] in (["value"], ["v"]):
        return from_values(question, dict(zip(states, given.iloc[:, 0].tolist())))
    if given.ndim == 1:
        refuse_twice("state", states)
        return _from_actions(question, states, given.astype(object).where(given.notna(), None).tolist())
    try:
        rows = given.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise UsageError("this table holds more than numbers; a column of actions must be called `action`") from None
    return from_labelled(question, Labelled(states, labels(given.columns, question.actions), rows))


def from_labelled(question: Question, given: Labelled) -> Answer:
    model = question.model
    known = question.spellings(model.column_names)
    actions = [found[0] if len(found := meant(name, known)) == 1 else name for name in given.actions]
    _differ("actions", model.column_names, actions, model.column_names)
    refuse_twice("state", given.states)
    refuse_twice("action", actions)
    column = {name: index for index, name in enumerate(actions)}
    kept = [row for row, name in enumerate(given.states) if not question.is_wall(name)]
    table = np.full((model.n_states, len(column)), np.nan)
    table[_states(question, [given.states[row] for row in kept])] = np.reshape(given.rows, (-1, len(column)))[kept]
    return _from_array(question, table[:, [column[name] for name in question.actions]])


def _from_array(question: Question, given: Any) -> Answer:
    model = question.model
    try:
        table = np.asarray(given)
    except ValueError:
        raise UsageError("the rows of this table have different lengths") from None
    shape = model.n_states, len(model.columns)
    if model.added_ends and table.shape[:1] == (model.n_listed,):  # as a report has it
        table = np.concatenate([table, *[table[-1:]] * len(model.added_ends)])
    if table.shape == shape[:1]:
        actions = table.tolist()
        if table.dtype.kind in "iu" and not _are_values(question, dict(zip(model.state_names, actions))):
            actions = [None if i == -1 else question.actions[i] if 0 <= i < shape[1] else str(i) for i in actions]
        return from_mapping(question, dict(zip(model.state_names, actions)))
    if table.shape != shape or table.dtype.kind not in "biuf":
        raise UsageError(
            f"this table is {' × '.join(map(str, table.shape)) or 'no array'}, and the world needs numbers for "
            f"{shape[0]} states ({listed(model.state_names)}) × {shape[1]} actions ({listed(model.column_names)})"
        )
    if question.numbering:
        table = table[:, [question.actions.index(name) for name in model.column_names]]
    entries, whole = table[model.pair_state, model.pair_column].astype(float), np.nan_to_num(table.astype(float))
    rows = np.arange(shape[0]).repeat(shape[1])
    if not _are_chances(question, entries, model.pair_state) and _are_chances(question, whole.ravel(), rows):
        whole[model.pair_state, model.pair_column] = whole[~question.valued] = 0
        state, action = np.argwhere(whole)[0]
        lacking = f"{model.name(state)} has no action `{model.column_names[action]}`"
        raise Illegal(f"these rows are chances, and {lacking} to give one to")
    return _from_numbers(question, entries)


def _from_actions(question: Question, states: list[str], actions: list[Any]) -> Answer:
    """A whole number is an action's name if there is such an action, and otherwise its index."""
    names, known = question.actions, set(question.model.column_names)
    if _are_values(question, given := dict(zip(states, actions))):
        return from_values(question, given)

    def named(action: Any) -> Any:
        if not isinstance(action, Real) or action % 1:
            return action
        text = f"{action:.0f}"
        return names[int(text)] if text not in known and 0 <= int(text) < len(names) else text

    return from_mapping(question, dict(zip(states, map(named, actions))))


def from_mapping(question: Question, given: Mapping[Any, Any]) -> Answer:
    if _are_values(question, given):
        return from_values(question, given)
    taken, numbers = _entries(question, given)
    if not any(isinstance(entry, Mapping) for entry in given.values()):
        return Answer(taken)
    sure = normalised(question.model, taken)  # a state that names its action, beside others that give chances
    if taken.any() and _are_chances(question, np.fmax(numbers, sure), question.model.pair_state):
        numbers = np.fmax(numbers, sure)
    answer = _from_numbers(question, numbers)
    return answer if answer.q is None else answer._replace(weights=np.logical_or(answer.weights, taken))


def from_q(question: Question, given: Mapping[Any, Any]) -> Answer:
    return _greedy(question, _entries(question, given)[1])


def from_values(question: Question, given: Mapping[Any, Any]) -> Answer:
    model, values = question.model, np.full(question.model.n_states, np.nan)
    for state, value in _by_state(question, given):
        values[state] = _number(value, f"the value of {model.state_names[state]}")
    return Answer(np.zeros(model.n_pairs, bool), values=values, lists_actions=False)


def _are_values(question: Question, given: Mapping[Any, Any]) -> bool:
    """Whether they are numbers, and for the most part no action's name or index."""
    if not all(entry is None or isinstance(entry, Real) for entry in given.values()):
        return False
    numbers = {state: _number(entry, "an entry") for state, entry in _by_state(question, given) if entry == entry}
    if any(number % 1 for number in numbers.values()):
        return True
    known = {*spellings(question.model.column_names), *map(str, range(len(question.model.columns)))}
    if 2 * sum(f"{number:.0f}" in known for number in numbers.values()) < len(numbers):
        return True
    return bool(numbers) and np.allclose(question.optimum.table.values[list(numbers)], list(numbers.values()))


def _number(given: Any, what: str) -> float:
    """NaN for none, and for infinity, which marks a missing action."""
    if not isinstance(given, float | None | Real):
        raise UsageError(f"{what} is not a number")
    return float(given) if given is not None and abs(cast(float, given)) < 1e308 else np.nan


def _from_numbers(question: Question, entries: Floats) -> Answer:
    if _are_chances(question, entries, question.model.pair_state):
        return Answer(np.where(question.model.live, np.nan_to_num(entries).clip(0, 1), 0.0))
    return _greedy(question, entries)


def _are_chances(question: Question, entries: Floats, rows: Any) -> bool:
    """Whether each row that counts is in [0, 1] and sums to 1, as nearly as 0.33 three times does."""
    counts = question.valued
    entries, rows = np.nan_to_num(entries[counts[rows]]), rows[counts[rows]]
    if not len(entries) or entries.min() < 0 or entries.max() > 1:
        return False
    digits = next((digits for digits in (2, 3, 4, 5) if (entries.round(digits) == entries).all()), 6)
    slack = np.minimum(sums(rows, (entries > 0) * 0.5 * 10.0**-digits, len(counts)), 0.05) + 1e-12
    return bool((np.abs(sums(rows, entries, len(counts)) - 1) <= slack)[counts].all())


def _greedy(question: Question, q: Floats) -> Answer:
    q = np.where(question.model.live, np.where(np.isfinite(q), q, np.nan), 0.0)
    return Answer(ties(question.model, q)[1], q, lists_actions=False)


def _entries(question: Question, given: Mapping[Any, Any]) -> tuple[Mask, Floats]:
    """The pairs that are listed, and the numbers that are given for pairs."""
    model = question.model
    taken, numbers, names = np.zeros(model.n_pairs, bool), np.full(model.n_pairs, np.nan), model.pair_names()
    known = cache(question.spellings)
    for state, entry in _by_state(question, given):
        offered = {names[pair]: pair for pair in model.pairs(state)}
        spelt = known(tuple(offered))
        if isinstance(entry, Mapping):
            for action, value in entry.items():
                number = _number(value, f"the Q value of `{action}` at {model.state_names[state]}")
                for pair in _pairs(question, state, offered, spelt, action):
                    numbers[pair] = number
        else:
            for action in entry if isinstance(entry, list | set) else [entry]:
                taken[_pairs(question, state, offered, spelt, action)] = True
    return taken, numbers


def _pairs(question: Question, state: int, offered: dict[str, int], known: dict[str, str], action: Any) -> list[int]:
    model, text = question.model, str(action)
    if isinstance(action, float) and action.is_integer() and text not in known:
        text = f"{action:.0f}"
    if text in known:
        return [offered[known[text]]]
    own = model.state_names[state]
    names = ["stay" if name == own and name not in offered else name for name in meant(text, known)]
    if offered.keys() >= set(names):
        return [offered[name] for name in names]
    message = f"{own} has no action `{text[:60]}`, only {listed(list(offered))}"
    if text.isdecimal() and not question.numbering and text not in spellings(model.column_names):
        message += "; if these are actions' numbers, give `grade` their order with `--actions`"
    raise Illegal(message)


def _by_state(question: Question, given: Mapping[Any, Any]) -> list[tuple[int, Any]]:
    """The entries that say anything about a state that is no end."""
    names = [name for name in given if not question.is_wall(str(name))]
    entries = zip(_states(question, names), map(given.get, names))
    return [(state, entry) for state, entry in entries if entry is not None and not question.model.ends[state]]


def _states(question: Question, names: Iterable[Any]) -> list[int]:
    """Their numbers. Ends, and states that cannot finish, may be left out."""
    model, found = question.model, []
    for name in map(str, names):
        found.append(normal(name) if (state := question.state(name)) is None else model.state_names[state])
    is_excused = question.may_be_partial and found and model.state_numbers.keys() >= set(found)
    _differ("states", model.state_names, found, [] if is_excused else model.names(np.flatnonzero(question.valued)))
    return [model.state_numbers[name] for name in found]


def _differ(what: str, known: list[str], given: Sequence[str], needed: list[str]) -> None:
    present, allowed = set(given), set(known)
    faults = []
    if missing := [name for name in needed if name not in present]:
        faults.append(f"it lacks {listed(missing)}")
    if extra := [name for name in given if name not in allowed]:
        faults.append(f"the world has no {listed(extra, joint='or')}")
    if faults:
        raise UsageError(f"this table's {what} differ from the world's: {'; '.join(faults)}")


def refuse_twice(what: str, names: Sequence[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"the {what} {twice[0]} is in this table twice")
