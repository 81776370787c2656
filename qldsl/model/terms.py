"""What a world says that its outcomes no longer show. Only pictures read it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from qldsl.model.rows import Ints
from qldsl.source.diagnostics import Span


class Posted(NamedTuple):
    """A reward that belongs to places."""

    event: str
    """`entering`, `leaving`, `item`, `goal` or `trap`."""
    places: Ints | None
    """None after `when`."""
    amount: float | None
    """NaN if it depends on the state, and None for an end that states no reward."""
    is_sure: bool = True
    """False for an end with a condition."""
    on_exit: bool = False


class Terms(NamedTuple):
    posted: Sequence[Posted] = ()
    """Where several ends hold, the first wins."""
    rules: Sequence[Span] = ()
    """The statements that a drawing cannot stand for. One that was made rather than parsed has no text."""
    ways: Sequence[Span] = ()
    """The doors and actions, for which a graph can."""
    params: Mapping[str, float] = {}
    slips: bool = False
