"""One kernel, two speeds: a plain function over flat arrays runs interpreted until Numba would pay.

Importing Numba costs more than a whole small job. A kernel allocates nothing, mutates its arrays in
place and returns scalars, so both tiers give the same bits and a run may change tier between calls.
Without Numba, kernels stay interpreted. Its disk cache notices edits to a kernel's own file only.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import make_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numpy as np

from qldsl.support.budget import spend
from qldsl.support.extras import optional

Function = TypeVar("Function", bound=Callable[..., Any])
Flat = Any
"""A flat array as a kernel sees it: a memoryview or a list when interpreted, an ndarray when compiled."""

PATIENCE = 1_500_000
"""The work, in simple loop turns, that is interpreted in about the time that Numba takes to load."""

_log = logging.getLogger("qldsl")
_lock = threading.RLock()
_unregistered: list[tuple[Callable[..., Any], Callable[..., Any]]] = []
_work_so_far = 0


def helper(function: Function) -> Function:
    """Mark a function that kernels call."""
    return compiled_as(function)(function)


def compiled_as(twin: Callable[..., Any]) -> Callable[[Function], Function]:
    """Mark a helper that does what `twin` does, in a way that suits the interpreter. Compiled code calls the twin."""

    def mark(function: Function) -> Function:
        _unregistered.append((function, twin))
        return function

    return mark


@compiled_as(lambda number: np.uint64(number))
def word(number: int) -> int:
    """The number as an unsigned 64-bit word."""
    return number & 0xFFFF_FFFF_FFFF_FFFF


@cache
def record_type(fields: type) -> Any:
    """What stands for a NamedTuple when interpreted: a class with slots, which is read three times as fast."""
    names, named = fields._fields, {"__doc__": fields.__name__}  # type: ignore[attr-defined]
    slotted = make_dataclass(fields.__name__, names, namespace=named, slots=True, eq=False, repr=False)
    return compiled_as(lambda *values: fields(*values))(slotted)


def renamed_for(*files: str | Path) -> Callable[[Function], Function]:
    """Numba's cache would miss an edit to a helper in another file, so let a kernel's name follow those files."""

    def rename(function: Function) -> Function:
        function.__qualname__ += f"_{_checksum(files):x}"
        return function

    return rename


@cache
def _checksum(files: tuple[str | Path, ...]) -> int:
    return crc32(b"".join(Path(file).read_bytes() for file in files))


def foresee(work: int) -> None:
    """Say that so much work is on its way, so that its first part is not interpreted in vain."""
    global _work_so_far
    _work_so_far = max(_work_so_far, work)


def is_worth_compiling(more_work: int = 0) -> bool:
    return _work_so_far + more_work >= PATIENCE and bool(_numba())


class Kernel:
    """A function that is called with an estimate of its work first: `kernel(work, *arguments)`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._compiled: Callable[..., Any] | None = None
        self._work = 0

    def __call__(self, work: int, *arguments: Any) -> Any:
        global _work_so_far
        spend(work)
        if self._compiled is None:
            self._work += work
            _work_so_far += work
            # Each kernel must earn its own compilation, which takes a second when the cache is cold.
            if self._work < PATIENCE // 20 or not is_worth_compiling():
                return interpret(self.function, work, *arguments)
            with _lock:
                self._compiled = self._compiled or _compile(self.function, arguments)
        return self._compiled(*arguments)


def viewed(argument: Any, view: Callable[[Any], Any] = memoryview) -> Any:
    """An argument of a kernel or a helper, as the interpreter reads it fastest."""
    if isinstance(argument, tuple):
        parts = [viewed(part, view) for part in argument]
        return tuple(parts) if type(argument) is tuple else record_type(type(argument))(*parts)
    return view(argument) if isinstance(argument, np.ndarray) else argument


def interpret(function: Callable[..., Any], work: int, *arguments: Any) -> Any:
    """A memoryview is indexed twice as fast as an ndarray, and a list twice as fast again, once it is made."""
    copies = []

    def view(array: Any) -> Any:
        if not 0 < 20 * len(array) < work or not array.flags.writeable:
            return array.data
        copies.append((array, array.tolist()))
        return copies[-1][1]

    try:
        return function(*viewed(arguments, view))
    finally:
        for array, copy in copies:
            array[:] = copy


def _compile(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    numba = _numba()
    while _unregistered:
        _register(numba, *_unregistered.pop())
    signature = tuple(map(numba.typeof, arguments))
    options = {"nogil": True, "error_model": "numpy", "_nrt": False}
    with suppress(Exception):
        return _cached(numba.njit(cache=True, **options)(function), signature)
    with numba.core.event.install_listener("numba:compile", _announcer()):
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


def _cached(compiled: Any, signature: tuple[Any, ...]) -> Any:
    """Numba's own way to its cache first loads all of its compiler and SciPy's BLAS, which doubles the wait.

    This is the rest of that way. It raises if there is no sound entry, or if Numba's insides have changed.
    """
    with _numba().core.compiler_lock.global_compiler_lock:
        compiled.add_overload(compiled._cache._load_overload(signature, compiled.targetctx))
    return compiled


@cache
def _numba() -> Any:
    numba = optional("numba")
    return None if numba is None or numba.config.DISABLE_JIT else numba


def _register(numba: Any, function: Callable[..., Any], twin: Callable[..., Any]) -> None:
    options = {"_nrt": False, "error_model": "numpy", "forceinline": True}
    numba.extending.overload(function, jit_options=options, strict=False)(lambda *arguments, **keywords: twin)


@cache
def _announcer() -> Any:
    from numba.core.event import Listener

    class Announcer(Listener):
        announced = False

        def on_start(self, started: Any) -> None:
            if not self.announced:
                self.announced = True
                _log.info("compiling for speed; later runs reuse the result")

        def on_end(self, ended: Any) -> None:
            pass

    return Announcer()
