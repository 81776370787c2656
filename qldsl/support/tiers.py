"""One kernel, two speeds: a plain function over flat arrays runs interpreted until Numba would pay.

Importing Numba costs more than a whole small job. A kernel allocates nothing, mutates its arrays in
place and returns scalars, so both tiers give the same bits and a run may change tier between calls.
Numba's disk cache notices edits to a kernel's own file only: keep its helpers there.
"""

import logging
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np

from qldsl.support.budget import spend

Function = TypeVar("Function", bound=Callable[..., Any])
Flat = Any
"""A flat array as a kernel sees it: a memoryview when interpreted, an ndarray when compiled."""

PATIENCE = 1_500_000
"""The work, in simple loop turns, that is interpreted in about the time that Numba takes to load."""

_log = logging.getLogger("qldsl")
_lock = threading.RLock()
_unregistered: list[Callable[..., Any]] = []
_interpreted_work = 0


def helper(function: Function) -> Function:
    """Mark a function that kernels call."""
    _unregistered.append(function)
    return function


def word(number: int) -> int:
    """The number as an unsigned 64-bit word: a mask when interpreted, and a free cast when compiled."""
    return number & 0xFFFF_FFFF_FFFF_FFFF


class Kernel:
    """A function that is called with an estimate of its work first: `kernel(work, *arguments)`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._compiled: Callable[..., Any] | None = None
        self._work = 0

    def __call__(self, work: int, *arguments: Any) -> Any:
        global _interpreted_work
        spend(work)
        if self._compiled is None:
            self._work += work
            # Each kernel must earn its own compilation, which takes a second when the cache is cold.
            earned = self._work >= PATIENCE // 20
            if not (earned and ("numba" in sys.modules or _interpreted_work + work >= PATIENCE)):
                _interpreted_work += work
                return self.function(*_as_views(arguments))
            with _lock:
                self._compiled = self._compiled or _compile(self.function, arguments)
        return self._compiled(*arguments)


def _as_views(argument: Any) -> Any:
    """Interpreted, a memoryview is indexed twice as fast as an ndarray, and gives Python's own numbers."""
    if isinstance(argument, tuple):
        return tuple(map(_as_views, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


def _compile(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    numba = _numba()
    while _unregistered:
        numba.extending.register_jitable(_nrt=False, error_model="numpy", forceinline=True)(_unregistered.pop())
    signature = tuple(map(numba.typeof, arguments))
    options = {"nogil": True, "error_model": "numpy", "_nrt": False}
    try:
        compiled = numba.njit(cache=True, **options)(function)
        try:
            compiled.compile(signature)
        except Exception:  # a damaged cache fails in any way that unpickling can
            compiled.recompile()  # this empties it
            compiled.compile(signature)
    except (RuntimeError, OSError):  # no cache folder can be written
        compiled = numba.njit(**options)(function)
        compiled.compile(signature)
    return compiled


@cache
def _numba() -> Any:
    import numba
    import numba.extending
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, started: Any) -> None:
            if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("qldsl."):
                self.announced = True
                _log.info("compiling for speed; later runs reuse the result")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    numba.extending.overload(word, jit_options={"forceinline": True})(lambda number: lambda number: np.uint64(number))
    return numba
