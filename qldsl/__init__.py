"""A declarative language and compiler for reinforcement-learning worlds.

Names load on first use, because pytest and the docs builders import this package on every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qldsl.api.comparing import Comparison as Comparison
    from qldsl.api.comparing import compare as compare
    from qldsl.api.importing import from_arrays as from_arrays
    from qldsl.api.importing import from_function as from_function
    from qldsl.api.importing import from_gymnasium as from_gymnasium
    from qldsl.api.importing import from_log as from_log
    from qldsl.api.importing import from_matrix as from_matrix
    from qldsl.api.importing import from_networkx as from_networkx
    from qldsl.api.importing import from_sparse as from_sparse
    from qldsl.api.importing import from_transitions as from_transitions
    from qldsl.api.loading import load as load
    from qldsl.api.loading import loads as loads
    from qldsl.api.result import Result as Result
    from qldsl.api.world import World as World
    from qldsl.source.diagnostics import Diagnostic as Diagnostic
    from qldsl.source.diagnostics import WorldError as WorldError
    from qldsl.support.errors import UsageError as UsageError

__version__ = "0.2.0"

_HOMES = {
    "load": "api.loading",
    "loads": "api.loading",
    "compare": "api.comparing",
    "Comparison": "api.comparing",
    "from_matrix": "api.importing",
    "from_networkx": "api.importing",
    "from_gymnasium": "api.importing",
    "from_transitions": "api.importing",
    "from_function": "api.importing",
    "from_log": "api.importing",
    "from_sparse": "api.importing",
    "from_arrays": "api.importing",
    "World": "api.world",
    "Result": "api.result",
    "Diagnostic": "source.diagnostics",
    "UsageError": "support.errors",
    "WorldError": "source.diagnostics",
}
__all__ = list(_HOMES)
_HOOKS = {"setup": "embed.sphinx", "load_ipython_extension": "embed.jupyter", "makeExtension": "embed.extension"}
"""What Sphinx, IPython and Python-Markdown look for in a module that they are told to load."""


def __getattr__(name: str) -> Any:
    home = _HOMES.get(name) or _HOOKS.get(name)
    if home is None:
        raise AttributeError(f"module 'qldsl' has no attribute {name!r}")
    return getattr(import_module(f"qldsl.{home}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
