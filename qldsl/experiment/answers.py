"""Reads anyone's policy or Q table, in the shapes that people have them."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from qldsl.api.result import Result
from qldsl.formats.read.answer_csv import read_answer
from qldsl.formats.read.reading import WHOLE, Misread
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Mask
from qldsl.report import FORMAT_VERSION
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import ties
from qldsl.source.diagnostics import Source, WorldError
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal

Policy = tuple[Mask, Floats | None]
"""The pairs taken, and the Q values claimed, if any."""


def read_policy(optimum: Optimum, given: Any) -> tuple[Mask, Floats | None, str]:
    model = optimum.model
    if isinstance(given, str) and given == "random":
        return model.live, None, "The exact values of the policy that picks each action evenly"
    if isinstance(given, str | os.PathLike):
        try:
            return *_from_file(optimum, Path(given)), f"The exact values of the policy in {given}, ties split evenly"
        except (UsageError, Unreadable) as error:
            raise UsageError(f"{given}: {error}") from None
        except WorldError as error:
            raise UsageError(str(error)) from None
    if isinstance(given, Result):
        same = given.world.model is model
        policy = (given.table.best, given.table.q) if same else _from_mapping(optimum, given.policy)
    elif isinstance(given, Mapping):
        policy = _from_mapping(optimum, given)
    elif callable(given):
        policy = _from_mapping(optimum, {name: given(name) for name in model.names(np.flatnonzero(~model.ends))})
    else:
        policy = _from_array(optimum, given)
    return *policy, "The exact values of the given policy, ties split evenly"


def _from_file(optimum: Optimum, path: Path) -> Policy:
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
    tables = [_from_mapping(optimum, saved[key]) for key in ("policy", "q") if isinstance(saved.get(key), dict)]
    if not tables:
        raise UsageError("this result holds no policy; save it with `--show policy` or `--show q`")
    return tables[0][0], tables[-1][1]


def _from_csv(optimum: Optimum, source: Source) -> Policy:
    model = optimum.model
    try:
        answer = read_answer(source.text, model.state_names, model.column_names)
    except Misread as error:
        where = "" if error.span == WHOLE else f"line {source.position(error.span[0])[0]}: "
        raise UsageError(where + error.message + f"; {error.hint}" * bool(error.hint)) from None
    if isinstance(answer, dict):
        return _from_mapping(optimum, answer)
    _differ("actions", model.column_names, answer.actions, model.column_names)
    for what, names in (("state", answer.states), ("action", answer.actions)):
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise UsageError(f"the {what} {twice[0]} is in this table twice")
    column = {name: index for index, name in enumerate(answer.actions)}
    table = np.full((model.n_states, len(column)), np.nan)
    table[_states(optimum, answer.states)] = np.reshape(answer.rows, (-1, len(column)))
    return _from_array(optimum, table[:, [column[name] for name in model.column_names]])


def _from_array(optimum: Optimum, given: Any) -> Policy:
    model = optimum.model
    try:
        table = np.asarray(given)
    except ValueError:
        raise UsageError("the rows of this table have different lengths") from None
    shape = model.n_states, len(model.columns)
    if table.shape == shape[:1]:
        actions = table.tolist()
        if table.dtype.kind in "iu":
            actions = [model.column_names[index] if 0 <= index < shape[1] else str(index) for index in actions]
        return _from_mapping(optimum, dict(zip(model.state_names, actions)))
    if table.shape != shape or table.dtype.kind not in "biuf":
        raise UsageError(
            f"this table is {' × '.join(map(str, table.shape)) or 'no array'}, and the world needs numbers for "
            f"{shape[0]} states ({listed(model.state_names)}) × {shape[1]} actions ({listed(model.column_names)})"
        )
    return _greedy(optimum, table[model.pair_state, model.pair_column].astype(float))


def _greedy(optimum: Optimum, q: Floats) -> Policy:
    q = np.where(np.isfinite(q), q, np.nan)
    q[~optimum.model.live] = 0.0
    # Only near-equal entries of one row tie: far from a goal, whole rows are tiny beside the largest value.
    best = optimum.model.for_pairs(ties(optimum.model, q, 0)[0])
    return (q >= best - 10 * optimum.tolerance * np.abs(best)) & optimum.model.live, q


def _from_mapping(optimum: Optimum, given: Mapping[Any, Any]) -> Policy:
    model = optimum.model
    taken, q = np.zeros(model.n_pairs, bool), np.full(model.n_pairs, np.nan)
    names, is_q = model.pair_names(), False
    for state, entry in zip(_states(optimum, given), given.values()):
        if model.ends[state] or entry is None:
            continue
        offered = {names[pair]: pair for pair in model.pairs(state)}
        if isinstance(entry, Mapping):
            is_q = True
            for action, value in entry.items():
                if value is not None and not isinstance(value, Real):
                    raise UsageError(f"the Q value of `{action}` at {model.name(state)} is not a number")
                q[_pair(model, state, offered, action)] = np.nan if value is None else value
        else:
            for action in entry if isinstance(entry, list | set) else [entry]:
                taken[_pair(model, state, offered, action)] = True
    return _greedy(optimum, q) if is_q else (taken, None)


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
        place = None if name in model.state_numbers else model.layout.find(normal(name))
        state = None if place is None else model.fresh_state(place)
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
