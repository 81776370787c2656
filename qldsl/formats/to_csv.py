"""A row for each outcome. An end has no rows, as `from_transitions` expects."""

import csv
import io

import numpy as np

from qldsl.formats.transitions import COLUMNS
from qldsl.model.model import Model
from qldsl.words import printable


def write(model: Model) -> str:
    states, actions = (np.array([*map(_text, names)], object) for names in (model.state_names, model.column_names))
    pair, landing, chance, reward = model.merged()
    columns = states[model.pair_state[pair]], actions[model.pair_column[pair]], chance, states[landing], reward + 0.0
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(zip(*(column[model.live[pair]].tolist() for column in columns)))
    return out.getvalue()


def _text(name: str) -> str:
    """With an apostrophe before anything that a spreadsheet would run as a formula."""
    return "'" * printable(name).lstrip().startswith(tuple("=+-@'")) + printable(name)
