"""A row for each outcome. An end has no rows, as `from_transitions` expects."""

import csv
import io

import numpy as np

from qldsl.formats.read.headings import COLUMNS
from qldsl.model.model import Model
from qldsl.support.words import inert


def write(model: Model) -> str:
    states, actions = (np.array([*map(inert, names)], object) for names in (model.state_names, model.column_names))
    pair, landing, chance, reward = model.merged()
    columns = states[model.pair_state[pair]], actions[model.pair_column[pair]], chance, states[landing], reward + 0.0
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(zip(*(column[model.live[pair]].tolist() for column in columns)))
    return out.getvalue()
