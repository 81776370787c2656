"""What every tool does with a fence: compile it, test its claims and find its result, confined and on a budget."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from qldsl.api.building import build
from qldsl.api.loading import load_bytes
from qldsl.api.world import World
from qldsl.compiler.compile import Overrides
from qldsl.embed import costs, options
from qldsl.embed.fence import Excerpt, Fence
from qldsl.embed.options import Options
from qldsl.embed.ready import Ready
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import Files, Unreadable
from qldsl.support.budget import OverBudget, budget, spend
from qldsl.support.errors import UsageError
from qldsl.support.words import figure, listed


@dataclass
class FenceRun:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    claims: int = 0
    shown: list[str] = field(default_factory=list)
    """What `present` made of it."""
    ready: Ready | None = None
    """None if there is an error, or if it is an answer that is left out."""


def run(
    fence: Fence,
    files: Files,
    allowance: float = 1,
    present: Callable[[Ready], list[str]] = lambda ready: [],
    extra_options: tuple[str, ...] = (),
    answers: bool = True,
) -> FenceRun:
    """Every fault is a diagnostic in the outcome. `allowance` multiplies the budget, which covers `present` too.

    Without `answers`, a fence that is marked as one is checked and not shown, and no source shows its claims.
    """
    outcome = FenceRun()
    try:
        with _as_diagnostics(fence, allowance):
            if not fence.closed:
                raise WorldError([fence.error("this fence is never closed", "end it with the marks that open it")])
            given = options.read(fence, extra_options)
            world = _checked(fence, given, metered := _Metered(files), outcome)
            if not has_errors(outcome.diagnostics):
                ready = Ready.of(given, world, fence.document.folder, metered.kept, answers)
                if answers or not given.get("answer"):
                    outcome.shown, outcome.ready = present(ready), ready
    except WorldError as error:
        outcome.diagnostics += error.diagnostics
    outcome.diagnostics = _in_the_document(fence, outcome.diagnostics)
    return outcome


def has_errors(diagnostics: list[Diagnostic]) -> bool:
    return any(each.severity == "error" for each in diagnostics)


@contextmanager
def _as_diagnostics(fence: Fence, allowance: float) -> Iterator[None]:
    try:
        with budget(int(min(max(0, allowance), 1e9) * costs.BUDGET)):
            yield
    except (OverBudget, MemoryError):
        message = f"this world needs more work than a fence's budget of {figure(allowance)} allows"
        hint = "make it smaller, or learn or show less; or raise `budget` in the site's config, or give `--budget`"
        raise WorldError([fence.error(message, hint)]) from None
    except UsageError as error:
        raise WorldError([fence.error(str(error))]) from None


class _Metered(Files):
    """Charges for each file that another reader reads, since parsing does not count its own work."""

    def __init__(self, files: Files) -> None:
        self._files, self.roots, self.read_paths = files, files.roots, files.read_paths
        self.kept: dict[Path, bytes] = {}

    def read(self, path: Path) -> bytes:
        data = self.kept[path] = self._files.read(path)
        spend(costs.of_text(len(data)))
        return data


def _checked(fence: Fence, given: Options, files: _Metered, outcome: FenceRun) -> World:
    overrides = given.overrides._replace(endless="iterations" in given.values)
    if (name := given.get("file")) is None:
        excerpt = Excerpt(fence, given.first_row)
        if not excerpt.text.strip():
            raise WorldError([fence.error("this fence is empty", "write a world in it, or give `file=NAME.world`")])
        spend(costs.of_text(len(excerpt.text)))
        title = given.get("title", "world").removesuffix(".world")
        world = claimed = build(excerpt, overrides, files, fence.document.folder, title)
    else:
        path = fence.document.folder / name
        try:
            data = files.read(path)
        except Unreadable as error:
            hint = "the path is relative to this page; `roots` in the site's config, or `--root`, allows more folders"
            raise WorldError([given.error(fence, "file", f"cannot read `{name}`: {error}", hint)]) from None
        del files.kept[path]
        world = claimed = load_bytes(data, path, overrides, files)
        if world.compiled.claims and given.overrides != Overrides():
            claimed = world.rebuild(Overrides())  # a file's claims are about the file, whatever one page changes
    if (policy := given.get("policy")) and policy not in world.policies:  # nor a file, which might be anywhere
        message = f"in a fence, `policy` can only be {listed([f'`{each}`' for each in world.policies], joint='or')}"
        raise WorldError([given.error(fence, "policy", message)])
    outcome.claims = len(claimed.compiled.claims)
    outcome.diagnostics += claimed.check() if outcome.claims else claimed.warnings
    return world


def _in_the_document(fence: Fence, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Quote the document's lines, margins and all; and say which fence a fault in another file came through."""
    name = fence.document.source.name
    own = [each._replace(source_line=fence.quote(each.line - fence.line)) for each in diagnostics if each.file == name]
    others = [each._replace(file=os.path.normpath(each.file)) for each in diagnostics if each.file != name]
    if has_errors(others) and not has_errors(own):
        own.append(fence.error(f"this fence includes {others[0].file}, which is wrong"))
    return own + others
