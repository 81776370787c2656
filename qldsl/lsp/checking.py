"""What `qldsl check` would say of a document, within a budget of work."""

import gc
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from qldsl.api.building import build
from qldsl.api.world import World
from qldsl.compiler.compile import Overrides
from qldsl.source.diagnostics import Diagnostic, Problems, Source, WorldError
from qldsl.source.files import Files
from qldsl.source.stamps import Stamp, stamp
from qldsl.support.budget import OverBudget, budget
from qldsl.syntax import statements as st
from qldsl.syntax.parser import parse

BUDGET = 2_000_000_000
"""Loop turns for one version of one file."""

# Just large enough that each of the solver's loops is worth compiling. The dead end brings in one more of them.
_EXERCISE = """
grid 150 x 150
start (0, 0)
goal (149, 149)
slip 0.1
moves none at (75, 75)
discount 1
expect success from (0, 0) = 1
"""


class Checked(NamedTuple):
    diagnostics: list[Diagnostic]
    world: World | None = None
    """Solved, if it is there."""
    is_over_budget: bool = False
    maps: Mapping[Path, Stamp | None] = {}
    """The other files that were read, as they stood."""

    def maps_changed(self) -> bool:
        return any(stamp(path) != before for path, before in self.maps.items())


class _StampedFiles(Files):
    def __init__(self) -> None:
        super().__init__()
        self.stamps: dict[Path, Stamp | None] = {}

    def read(self, path: Path) -> bytes:
        self.stamps[path] = stamp(path)
        return super().read(path)


def check(source: Source, path: Path, called_off: Callable[[], bool]) -> Checked:
    files = _StampedFiles()
    with budget(BUDGET, called_off):
        return check_with(source, path, files)._replace(maps=files.stamps)


def check_with(source: Source, path: Path, files: Files) -> Checked:
    """Within the caller's budget."""
    so_far = Problems(source)

    def read(problems: Problems) -> list[st.Statement]:
        nonlocal so_far
        so_far = problems
        return parse(problems)

    try:
        world = build(source, Overrides(), files, path.parent, path.stem, read)
        return Checked(world.check(), world)
    except WorldError as error:
        return Checked(error.diagnostics)
    except (OverBudget, MemoryError):
        return Checked(so_far.diagnostics, None, True)


def warm_up(called_off: Callable[[], bool]) -> None:
    """Load the compiled solver now. Left alone, it would load in the midst of some later keystroke."""
    for _ in range(2):  # the first round's earliest loops run before Numba is loaded
        check(Source(_EXERCISE), Path(), called_off)
    gc.freeze()  # Numba leaves so many objects that scanning them would cost a keystroke 70 ms
