"""Reads anyone's policy, chances or Q table, in the shapes that people have them."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qldsl.formats.read.answer_csv import Labelled, read_answer
from qldsl.formats.read.reading import WHOLE, Misread
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Mask, sums
from qldsl.report import FORMAT_VERSION, Table
from qldsl.solve.chain import normalised
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import ties
from qldsl.source.diagnostics import Source, WorldError
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal


class Answer(NamedTuple):
    weights: Floats | Mask
    """Each pair's chance, or the pairs over which each state splits its choice evenly."""
    q: Floats | None = None
    """The Q values claimed, if any."""
    subject: str = "the given policy"
    is_named: bool = False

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


def named_policy(model: Model, name: str, chances: Floats) -> Answer:
    subject = "the policy that picks each action evenly" if name == "random" else f"the policy {name}"
    return Answer(chances * model.live, subject=subject, is_named=True)


def read_policy(optimum: Optimum, given: Any) -> Answer:
    model = optimum.model
    if isinstance(given, str | os.PathLike):
        try:
            return _from_file(optimum, Path(given))._replace(subject=f"the policy in {given}")
        except (UsageError, Unreadable) as error:
            raise UsageError(f"{given}: {error}") from None
        except WorldError as error:
            raise UsageError(str(error)) from None
    if hasattr(given, "iloc"):
        return _from_pandas(optimum, given)
    if callable(given):
        given = {name: given(name) for name in model.names(np.flatnonzero(~model.ends))}
    return _from_mapping(optimum, given) if isinstance(given, Mapping) else _from_array(optimum, given)


def read_table(optimum: Optimum, home: Model, table: Table) -> Answer:
    """A result's policy. It goes by names if its `home` is another world."""
    weights = table.best if table.chances is None or not table.is_mixed else table.chances
    if home is optimum.model:
        return Answer(weights, table.q if table.chances is None else None)
    rows: dict[str, dict[str, float]] = {name: {} for name in home.state_names}
    for pair, action in zip(taken := np.flatnonzero(weights), home.pair_names(taken)):
        rows[home.state_names[home.pair_state[pair]]][action] = float(weights[pair])
    moved = np.nan_to_num(_entries(optimum, rows)[1])
    return Answer(moved if table.is_mixed else moved > 0)


def _from_file(optimum: Optimum, path: Path) -> Answer:
    source = decode(Files().read(path), str(path))
    if not source.text.lstrip().startswith("{"):
        return _from_csv(optimum, source)
    try:
        saved = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"this is not valid JSON: {error}") from None
    if not isinstance(saved.get("format"), int):
        return _from_mapping(optimum, saved)
    if saved["format"] > FORMAT_VERSION:
        raise UsageError(f"this result has format {saved['format']}, which needs a newer qldsl")
    q = _greedy(optimum, _entries(optimum, saved["q"])[1]) if isinstance(saved.get("q"), dict) else None
    policy = next((saved[key] for key in ("chances", "policy") if isinstance(saved.get(key), dict)), None)
    if policy is not None:
        return _from_mapping(optimum, policy)._replace(q=q and q.q)
    if q is None:
        raise UsageError("this result holds no policy; save it with `--show policy` or `--show q`")
    return q


def _from_csv(optimum: Optimum, source: Source) -> Answer:
    try:
        answer = read_answer(
            source.text, optimum.model.state_names[: optimum.model.n_listed], optimum.model.column_names
        )
    except Misread as error:
        where = "" if error.span == WHOLE else f"line {source.position(error.span[0])[0]}: "
        raise UsageError(where + error.message + f"; {error.hint}" * bool(error.hint)) from None
    return _from_mapping(optimum, answer) if isinstance(answer, dict) else _from_labelled(optimum, answer)


def _from_pandas(optimum: Optimum, given: Any) -> Answer:
    """By its labels. Only the numbering that pandas gives by itself stands for the world's own order."""
    model, own = optimum.model, [str(label).lower() for label in getattr(given, "columns", ())]
    if "state" in own and "state" not in model.column_names:
        given = given.set_index(given.columns[own.index("state")])

    def labels(axis: Any, names: list[str]) -> list[str]:
        texts = [normal(str(label)) for label in axis]
        is_numbering = texts == list(map(str, range(len(names)))) and not set(texts) & set(names)
        return names if is_numbering else texts

    states = labels(given.index, model.state_names)
    if given.ndim == 2 and str(given.columns[0]).lower() in {"action", "best", "policy"} - set(model.column_names):
        given = given.iloc[:, 0]
    if given.ndim == 1:
        _refuse_twice("state", states)
        return _from_actions(optimum, states, given.astype(object).where(given.notna(), None).tolist())
    try:
        rows = given.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise UsageError("this table holds more than numbers; a column of actions must be called `action`") from None
    return _from_labelled(optimum, Labelled(states, labels(given.columns, model.column_names), rows))


def _from_labelled(optimum: Optimum, given: Labelled) -> Answer:
    model = optimum.model
    _differ("actions", model.column_names, given.actions, model.column_names)
    _refuse_twice("state", given.states)
    _refuse_twice("action", given.actions)
    column = {name: index for index, name in enumerate(given.actions)}
    table = np.full((model.n_states, len(column)), np.nan)
    table[_states(optimum, given.states)] = np.reshape(given.rows, (-1, len(column)))
    return _from_array(optimum, table[:, [column[name] for name in model.column_names]])


def _from_array(optimum: Optimum, given: Any) -> Answer:
    model = optimum.model
    try:
        table = np.asarray(given)
    except ValueError:
        raise UsageError("the rows of this table have different lengths") from None
    shape = model.n_states, len(model.columns)
    if model.added_ends and table.shape[:1] == (model.n_listed,):  # as a report has it
        table = np.concatenate([table, *[table[-1:]] * len(model.added_ends)])
    if table.shape == shape[:1]:
        actions = table.tolist()
        if table.dtype.kind in "iu":
            actions = [None if i == -1 else model.column_names[i] if 0 <= i < shape[1] else str(i) for i in actions]
        return _from_mapping(optimum, dict(zip(model.state_names, actions)))
    if table.shape != shape or table.dtype.kind not in "biuf":
        raise UsageError(
            f"this table is {' × '.join(map(str, table.shape)) or 'no array'}, and the world needs numbers for "
            f"{shape[0]} states ({listed(model.state_names)}) × {shape[1]} actions ({listed(model.column_names)})"
        )
    entries, whole = table[model.pair_state, model.pair_column].astype(float), np.nan_to_num(table.astype(float))
    if not _are_chances(optimum, entries, model.pair_state) and _are_chances(
        optimum, whole.ravel(), np.indices(shape)[0].ravel()
    ):
        whole[model.pair_state, model.pair_column] = whole[~optimum.survey.valued] = 0
        state, action = np.argwhere(whole)[0]
        lacking = f"{model.name(state)} has no action `{model.column_names[action]}`"
        raise UsageError(f"these rows are chances, and {lacking} to give one to")
    return _from_numbers(optimum, entries)


def _from_actions(optimum: Optimum, states: list[str], actions: list[Any]) -> Answer:
    """A whole number is an action's name if there is such an action, and otherwise its index."""
    names, known = optimum.model.column_names, set(optimum.model.column_names)

    def named(action: Any) -> Any:
        if not isinstance(action, Real) or action % 1:
            return action
        text = f"{action:.0f}"
        return names[int(text)] if text not in known and 0 <= int(text) < len(names) else text

    return _from_mapping(optimum, dict(zip(states, map(named, actions))))


def _from_mapping(optimum: Optimum, given: Mapping[Any, Any]) -> Answer:
    taken, numbers = _entries(optimum, given)
    if not any(isinstance(entry, Mapping) for entry in given.values()):
        return Answer(taken)
    sure = normalised(optimum.model, taken)  # a state that names its action, beside others that give chances
    if taken.any() and _are_chances(optimum, np.fmax(numbers, sure), optimum.model.pair_state):
        numbers = np.fmax(numbers, sure)
    answer = _from_numbers(optimum, numbers)
    return answer if answer.q is None else answer._replace(weights=np.logical_or(answer.weights, taken))


def _from_numbers(optimum: Optimum, entries: Floats) -> Answer:
    if _are_chances(optimum, entries, optimum.model.pair_state):
        return Answer(np.where(optimum.model.live, np.nan_to_num(entries).clip(0, 1), 0.0))
    return _greedy(optimum, entries)


def _are_chances(optimum: Optimum, entries: Floats, rows: Any) -> bool:
    """Whether each row that counts is in [0, 1] and sums to 1, as nearly as 0.33 three times does."""
    counts = optimum.survey.valued
    entries, rows = np.nan_to_num(entries[counts[rows]]), rows[counts[rows]]
    if not len(entries) or entries.min() < 0 or entries.max() > 1:
        return False
    digits = next((digits for digits in (2, 3, 4, 5) if (entries.round(digits) == entries).all()), 6)
    slack = np.minimum(sums(rows, (entries > 0) * 0.5 * 10.0**-digits, len(counts)), 0.05) + 1e-12
    return bool((np.abs(sums(rows, entries, len(counts)) - 1) <= slack)[counts].all())


def _greedy(optimum: Optimum, q: Floats) -> Answer:
    q = np.where(optimum.model.live, np.where(np.isfinite(q), q, np.nan), 0.0)
    return Answer(ties(optimum.model, q)[1], q)


def _entries(optimum: Optimum, given: Mapping[Any, Any]) -> tuple[Mask, Floats]:
    """The pairs that are listed, and the numbers that are given for pairs."""
    model = optimum.model
    taken, numbers, names = np.zeros(model.n_pairs, bool), np.full(model.n_pairs, np.nan), model.pair_names()
    for state, entry in zip(_states(optimum, given), given.values()):
        if model.ends[state] or entry is None:
            continue
        offered = {names[pair]: pair for pair in model.pairs(state)}
        if isinstance(entry, Mapping):
            for action, value in entry.items():
                if value is not None and not isinstance(value, Real):
                    raise UsageError(f"the Q value of `{action}` at {model.name(state)} is not a number")
                numbers[_pair(model, state, offered, action)] = np.nan if value is None else value
        else:
            for action in entry if isinstance(entry, list | set) else [entry]:
                taken[_pair(model, state, offered, action)] = True
    return taken, numbers


def _pair(model: Model, state: int, offered: dict[str, int], action: Any) -> int:
    name = normal(str(action))
    pair = offered.get(name, offered.get(name.replace(" ", "")))
    if pair is None and model.doors_only and name == model.name(state):
        pair = offered.get("stay")
    if pair is None:
        raise UsageError(f"{model.name(state)} has no action `{name}`, only {listed(list(offered))}")
    return pair


def _states(optimum: Optimum, names: Iterable[Any]) -> list[int]:
    """Their numbers. Ends, and states that cannot finish, may be left out."""
    model, found = optimum.model, []
    for name in map(str, names):
        state = None if name in model.state_numbers else model.lookup(normal(name))
        found.append(normal(name) if state is None else model.name(state))
    _differ("states", model.state_names, found, model.names(np.flatnonzero(optimum.survey.valued)))
    return [model.state_numbers[name] for name in found]


def _differ(what: str, known: list[str], given: Sequence[str], needed: list[str]) -> None:
    present, allowed = set(given), set(known)
    missing, extra = ([name for name in needed if name not in present], [name for name in given if name not in allowed])
    faults = [f"it lacks {listed(missing)}"] * bool(missing) + [f"the world has no {listed(extra, joint='or')}"] * bool(
        extra
    )
    if faults:
        raise UsageError(f"this table's {what} differ from the world's: {'; '.join(faults)}")


def _refuse_twice(what: str, names: Sequence[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"the {what} {twice[0]} is in this table twice")
