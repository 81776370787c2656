"""The Model, for other tools. A format's module is imported only when it is asked for."""

from importlib import import_module

from qldsl.model.model import Model
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.words import listed

FORMATS = ("prism", "npz", "csv", "graphml")


def export(model: Model, format: str) -> str | bytes:
    if format not in FORMATS:
        raise UsageError(f"there is no export format `{format}`; use {listed(FORMATS, joint='or')}")
    spend(prices.EXPORTED_OUTCOME * model.n_outcomes)
    return import_module(f"{__package__}.to_{format}").write(model)
