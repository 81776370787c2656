"""A pytest item for each `.world` file and each fence."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from qldsl.api import options
from qldsl.api.loading import load_bytes
from qldsl.compiler.compile import Overrides
from qldsl.embed import documents, running
from qldsl.embed.fence import Fence
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import Files
from qldsl.support.errors import UsageError


class WorldWarning(UserWarning):
    """A world's warning, for pytest's summary and its `-W` filters."""


class Collector:
    def __init__(self, config: pytest.Config) -> None:
        self.roots = [config.invocation_params.dir, *config.getini("worlds_roots")]
        try:
            self.budget = options.number("`worlds_budget`", config.getini("worlds_budget"))
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.suffix.lower() in (documents.WORLD, *documents.FINDERS):
            return WorldFile.from_parent(parent, path=file_path, collector=self)
        return None


class WorldFile(pytest.File):
    def __init__(self, *, collector: Collector, **node: Any) -> None:
        super().__init__(**node)
        self._collector = collector

    def collect(self) -> Iterator[pytest.Item]:
        # What the command line names is the user's own choice, wherever it lies.
        named = [path for path in (self.path, *self.path.parents) if self.session.isinitpath(path)]
        path, files = documents.short(self.path), Files([*self._collector.roots, *named])
        if path.suffix.lower() == documents.WORLD:
            yield WorldItem.from_parent(self, name="world", line=1, check=partial(self._check_file, path, files))
            return
        try:
            fences = documents.fences_in(path, files, files)
        except (WorldError, UsageError) as error:
            raise self.CollectError(str(error)) from None
        # Numbered, so that an item keeps its name when the prose above it changes.
        for number, fence in enumerate(fences, 1):
            check = partial(self._check_fence, fence)
            yield WorldItem.from_parent(self, name=f"world-{number}", line=fence.line, check=check)

    def _check_file(self, path: Path, files: Files) -> list[Diagnostic]:
        try:
            return load_bytes(documents.read_bytes(path, files), path, Overrides(), files).check()
        except WorldError as error:
            return error.diagnostics

    def _check_fence(self, fence: Fence) -> list[Diagnostic]:
        return running.run(fence, Files(self._collector.roots), self._collector.budget).diagnostics


class WorldItem(pytest.Item):
    def __init__(self, *, line: int, check: Callable[[], list[Diagnostic]], **node: Any) -> None:
        super().__init__(**node)
        self._line, self._check = line, check

    def runtest(self) -> None:
        diagnostics = self._check()
        if running.has_errors(diagnostics):
            pytest.fail(str(WorldError(diagnostics)), pytrace=False)
        for each in diagnostics:
            warnings.warn_explicit(each.message, WorldWarning, each.file, each.line)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, f"{self.path.name}:{self._line}"
