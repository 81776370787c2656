"""A fence's budget, and the price of the work that the compiler and the engine do not count themselves."""

import numpy as np

from qldsl.model.model import Model
from qldsl.report import QUESTION
from qldsl.support import prices

BUDGET = 1_000_000_000
"""In the unit of `support/prices.py`."""


def of_text(characters: int) -> int:
    return prices.READ_CHARACTER * characters


def of_showing(model: Model, sections: tuple[str, ...]) -> int:
    """Sections that are asked for by name are never summarised, and any entry may be as wide as a name."""
    layers = int(np.count_nonzero(np.diff(model.state_layer))) + 1
    sizes = {
        **dict.fromkeys(("r", "q", "allowed"), model.n_states * len(model.columns)),
        **dict.fromkeys(("policy", "values"), layers * model.layout.n_places),
        QUESTION: len(model.chance),
    }
    entries, per_name = sum(sizes.get(name, 0) for name in sections), prices.WRITTEN_CHARACTER * _widest_name(model)
    return model.n_states * (prices.SHOWN_STATE + per_name) + entries * (prices.SHOWN_ENTRY + per_name)


def _widest_name(model: Model) -> int:
    items = sum(len(item.name) for item in model.layers.items)
    variables = sum(len(variable.name) + max(map(len, variable.values)) for variable in model.layers.variables)
    return max(map(len, [*model.layout.rooms, *model.action_names]), default=0) + items + variables
