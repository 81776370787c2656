"""Optional dependencies."""

from functools import cache
from importlib import import_module
from typing import Any

from qldsl.support.errors import UsageError


def require(module: str, extra: str, purpose: str) -> Any:
    """Import a module that an extra brings, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise UsageError(
            f'{purpose} needs the extra `{extra}`; in a checkout of qldsl, run: pip install ".[{extra}]"'
        ) from None


@cache
def optional(module: str) -> Any:
    """A module that only makes things faster or finer, or None where it cannot be had."""
    try:
        return import_module(module)
    except ImportError:
        return None
