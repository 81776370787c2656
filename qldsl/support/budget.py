"""A cap on work, for worlds that strangers write. It counts loop turns and never reads the clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class OverBudget(Exception):
    """The work inside `budget` passed its cap, or was called off."""


_spender: ContextVar[Callable[[int], None] | None] = ContextVar("spender", default=None)


@contextmanager
def budget(turns: int, called_off: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Raise OverBudget from work in this block that would pass `turns`, each a few nanoseconds."""

    def spender(work: int) -> None:
        nonlocal turns
        turns -= work
        if turns < 0 or called_off():
            raise OverBudget

    token = _spender.set(spender)
    try:
        yield
    finally:
        _spender.reset(token)


def spend(work: int) -> None:
    """Announce work before doing it."""
    if spender := _spender.get():
        spender(work)
