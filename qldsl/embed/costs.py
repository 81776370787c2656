"""A fence's budget, and the price of the work that the compiler and the engine do not count themselves."""

from qldsl.model.model import Model

BUDGET = 1_000_000_000
"""In the turns of `qldsl.budget`."""


def of_text(characters: int) -> int:
    return 2_000 * characters


def of_showing(model: Model, sections: tuple[str, ...], picture: bool) -> int:
    """Charged by `check` as by a build, so that both refuse the same fences."""
    return 0
