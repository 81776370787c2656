"""A pause in garbage collection."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collector() -> Iterator[None]:
    """For work that makes many objects and frees few, which the collector would rescan again and again."""
    if was_enabled := gc.isenabled():  # only the thread that turns it off turns it on
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
