"""The table that `initial` gives, matched to a world by name. What it leaves out is NaN."""

from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from qldsl.formats.read.reading import Misread
from qldsl.learn.renaming import Renaming
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.report import Table
from qldsl.settings import COMMON
from qldsl.source.diagnostics import WorldError
from qldsl.source.files import Files, Unreadable
from qldsl.support.errors import UsageError
from qldsl.support.words import figure, listed, normal


def warm_start(model: Model, learner: Learner, files: Files) -> Floats | None:
    """By pair, or for a prediction, by state. None unless `initial` is a file or a table."""
    initial, predicts = learner.settings.get("initial"), learner.predicts
    if initial is None or initial.kind not in ("file", "table"):
        return None
    from qldsl.experiment.saved_tables import read_table

    try:
        given = initial.table if initial.kind == "table" else read_table(model, files, Path(initial.text), predicts)
        entries = np.where(~model.ends if predicts else model.live, _entries(model, given, predicts), np.nan)
        if np.isnan(entries).all():
            raise UsageError(f"it has no number for this world, whose states are {listed(model.state_names)}")
        if np.nanmax(np.abs(entries)) > (most := COMMON["initial"].highest):
            raise UsageError(f"its numbers must be between {figure(-most)} and {figure(most)}")
    except (UsageError, Unreadable, Misread) as error:
        why = error.message if isinstance(error, Misread) else error
        raise UsageError(f"{learner.name} cannot start from {initial}: {why}") from None
    except WorldError as error:
        raise UsageError(str(error)) from None
    return entries


def _entries(model: Model, given: Any, predicts: bool) -> Floats:
    if isinstance(table := getattr(given, "table", None), Table):
        if given.predicts and not predicts:
            raise UsageError("a prediction has V, and this learner needs Q")
        home, renaming = given.world.model, Renaming(given.world.model, model)
        if predicts:
            return renaming.by_state(table.values, np.full(model.n_states, np.nan))
        return renaming.by_action(
            np.where(home.for_pairs(table.unknown), np.nan, table.q), np.full(model.n_pairs, np.nan)
        )
    if hasattr(given, "iloc"):
        given = dict(
            given.items() if given.ndim == 1 else ((name, dict(row.items())) for name, row in given.iterrows())
        )
    if isinstance(given, Mapping):
        return _by_name(model, given, predicts)
    shape = (model.n_states,) if predicts else (model.n_states, len(model.columns))
    try:
        array = np.asarray(given, float)
    except (TypeError, ValueError):
        raise UsageError(f"it must be an array of numbers, of shape {shape}") from None
    if model.added_ends and array.shape[:1] == (model.n_listed,):  # as a report has it
        array = np.concatenate([array, *[array[-1:]] * len(model.added_ends)])
    if array.shape != shape:
        needed = "V, by state" if predicts else "Q, by state and action"
        raise UsageError(f"it has the shape {array.shape}, and this learner needs {shape}: {needed}")
    return array if predicts else array[model.pair_state, model.pair_column]


def _by_name(model: Model, given: Mapping[Any, Any], predicts: bool) -> Floats:
    """States and actions that the world lacks are passed over."""
    entries, actions = np.full(model.n_states if predicts else model.n_pairs, np.nan), model.pair_names()
    for name, row in given.items():
        state = model.state_numbers.get(text := normal(str(name)), model.state_numbers.get(text.replace(" ", "")))
        if state is None or row is None:
            continue
        if isinstance(row, Mapping) == predicts:
            raise UsageError(
                "it holds Q, and a prediction needs V" if predicts else "it needs a number for each action"
            )
        if predicts:
            entries[state] = _number(row, name)
            continue
        row = {normal(str(action)): value for action, value in row.items()}
        for pair in model.pairs(state):
            entries[pair] = _number(row.get(actions[pair], row.get(model.column_names[model.pair_column[pair]])), name)
    return entries


def _number(given: Any, state: Any) -> float:
    try:
        if given is None or isinstance(given, Real | str):
            return np.nan if given is None or given == "" else float(given)
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"an entry for {state} is not a number")
