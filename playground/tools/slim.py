"""Makes networkx load only the algorithms that qldsl names. As it comes, it loads all 300 of its modules at once."""

import re
import site
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

SITE = Path(site.getsitepackages()[0])
_FIRST_UNNEEDED = "from networkx import generators"
_ON_DEMAND = """
def __getattr__(name):
    from importlib import import_module
    if name not in (homes := {homes!r}):
        raise AttributeError(name)
    return getattr(import_module(homes[name]), name)
"""


def networkx() -> None:
    whole = import_module("networkx")
    homes = {name: each.__module__ for name, each in vars(whole).items() if callable(each)}
    code = "".join(path.read_text("utf-8") for path in (SITE / "qldsl").rglob("*.py"))
    named = set(re.findall(r"\bnx\.(\w+)", code))
    for path in (SITE / "networkx").glob("*/**/__init__.py"):
        if path.parent.name not in ("utils", "classes"):
            path.write_text("")
    top = SITE / "networkx" / "__init__.py"
    text = top.read_text("utf-8")
    top.write_text(text[: text.index(_FIRST_UNNEEDED)] + _ON_DEMAND.format(homes=homes), "utf-8")
    for name in sys.modules.keys() - _LOADED_BEFORE:
        if name.partition(".")[0] not in ("numpy", "slim"):  # NumPy cannot be loaded twice
            del sys.modules[name]
    invalidate_caches()
    for name in named:
        getattr(import_module("networkx"), name)


_LOADED_BEFORE = set(sys.modules)
