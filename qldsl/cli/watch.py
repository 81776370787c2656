"""`--watch`: run a command again whenever a file that it read is saved."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from qldsl.cli import shared, terminal
from qldsl.source.diagnostics import WorldError
from qldsl.source.stamps import Stamp, stamp
from qldsl.support.budget import OverBudget, budget
from qldsl.support.errors import UsageError

Command = Callable[..., None]

_LOOK_SECONDS = 0.2


def watchable(argument: str) -> Callable[[Command], Command]:
    """Add `--watch` to a command whose `argument` holds a path, or several. Folders are watched whole."""

    def decorate(command: Command) -> Command:
        @click.option("--watch", is_flag=True, help="Run again whenever an input is saved, until Ctrl-C.")
        @wraps(command)
        def watching(watch: bool, **given: Any) -> None:
            if not watch:
                return command(**given)
            named = [given[argument]] if isinstance(given[argument], str) else given[argument]
            if "-" in named:
                raise UsageError("`--watch` needs a file, not standard input")
            return _keep_running(partial(command, **given), _Inputs(map(Path, named)))

        return watching

    return decorate


class _Inputs:
    """The files that a result depends on, and how each stood when the run began."""

    def __init__(self, named: Iterable[Path]) -> None:
        self._named = [path.absolute() for path in named]
        self._read: set[Path] = set()
        self._before: dict[Path, Stamp | None] = {}
        self._began = 0
        self._looked = 0.0

    def begin_run(self) -> None:
        self._began = time.time_ns()
        self._before = {path: stamp(path) for path in self._survey()[0]}

    def end_run(self, read: set[Path], is_whole: bool) -> None:
        """A run that failed may not have come to all its files, so those of earlier runs are kept."""
        self._read = read if is_whole else self._read | read
        for path in self._read - self._before.keys():
            now = stamp(path)
            self._before[path] = None if now and now.modified > self._began else now

    def saved_meanwhile(self) -> bool:
        """Cheap enough to ask in the midst of a run."""
        if time.monotonic() - self._looked < _LOOK_SECONDS:
            return False
        self._looked = time.monotonic()
        return self._differ(self._before)

    def wait_for_save(self) -> None:
        from watchfiles import watch

        while True:
            folders = self._survey()[1]
            # Folders are watched, as a file's own watch is lost when an editor saves by renaming.
            events = watch(
                *folders,
                watch_filter=None,
                recursive=False,
                debounce=300,
                rust_timeout=200,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            with closing(events), suppress(FileNotFoundError):
                for turn, changes in enumerate(events):
                    if changes or turn == 0:  # the first look finds what was saved before the watch began
                        files, folders_now = self._survey()
                        if self._differ(files | self._before.keys()):
                            return
                        if folders_now != folders:
                            break

    def _differ(self, files: Iterable[Path]) -> bool:
        return any(stamp(path) != self._before.get(path) for path in files)

    def _survey(self) -> tuple[set[Path], set[Path]]:
        """The files that matter now, and the folders in which a change to them would show."""
        files, folders = set(self._read), set()
        for path in self._named:
            if not path.is_dir():
                files.add(path)
                continue
            from qldsl.embed import documents

            files.update(documents.walk(path, (documents.WORLD, *documents.FINDERS)))
            for folder, inner, _ in os.walk(path):
                inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
                folders.add(Path(folder))
        return files, folders | {next(filter(os.path.isdir, file.parents)) for file in files}


def _keep_running(command: Callable[[], None], inputs: _Inputs) -> None:
    meta = click.get_current_context().meta
    has_read = False
    while True:
        tracked = meta[shared.TRACKED] = []
        is_whole = is_stale = False
        inputs.begin_run()
        try:
            with budget(sys.maxsize, called_off=inputs.saved_meanwhile):
                command()
            is_whole = True
        except OverBudget:
            is_stale = True
        except WorldError as error:
            terminal.print_diagnostics(error.diagnostics)
        except UsageError as error:
            if not (has_read or any(files.read_paths for files in tracked)):
                raise  # the options are wrong, and no edit can mend them
            terminal.print_error(str(error))
        except MemoryError:
            terminal.print_error("this needs more memory than there is")
        except click.exceptions.Exit:
            pass  # the command has said why
        has_read = True
        inputs.end_run({path for files in tracked for path in files.read_paths}, is_whole)
        if not is_stale:
            terminal.print_note("watching for changes; Ctrl-C stops")
            inputs.wait_for_save()
        terminal.print_note(f"a file changed at {time.strftime('%H:%M:%S')}; running again")
