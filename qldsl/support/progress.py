"""Long work says how far it has come. Nothing hears it unless a shell listens."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar


class Stage:
    def __init__(self, name: str, total: int | None = None, unit: str = "") -> None:
        self.name, self.total, self.unit, self.done = name, total, unit, 0

    def advance(self, count: int) -> None:
        self.done += count


Watcher = Callable[[Stage], AbstractContextManager[object]]
"""Entered for as long as the stage lasts. It reads the stage whenever it likes."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def stage(name: str, total: int | None = None, unit: str = "") -> Iterator[Callable[[int], None]]:
    """Call what this yields with each amount done. A stage within another is part of it, and is not shown."""
    current, watcher = Stage(name, total, unit), _watcher.get()
    if watcher is None:
        yield current.advance
        return
    with watcher(current), watched_by(None):
        yield current.advance
