"""Optional dependencies."""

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
