"""The `qldsl` command. Each command's module, and NumPy with it, loads only when it is run."""

import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

from qldsl import __version__
from qldsl.cli import terminal
from qldsl.source.diagnostics import WorldError
from qldsl.support.errors import UsageError

_COMMANDS = {
    "run": "worlds",
    "solve": "worlds",
    "check": "check",
    "trace": "experiments",
    "compare": "experiments",
    "grade": "grade",
    "import": "convert",
    "export": "convert",
    "render": "render",
    "example": "example",
    "lsp": "lsp",
}


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        commands = vars(import_module(f"{__name__}.{_COMMANDS[name]}")).values()
        return next(each for each in commands if isinstance(each, click.Command) and each.name == name)

    def invoke(self, context: click.Context) -> object:
        try:
            with terminal.showing_stages():
                return super().invoke(context)
        except click.NoSuchOption as error:
            from qldsl.settings import OTHER_OPTIONS

            meant = OTHER_OPTIONS.get(error.option_name.lstrip("-").replace("-", "_"))
            if error.ctx and any(f"--{meant}" in each.opts for each in error.ctx.command.params):
                raise click.UsageError(f"`{error.option_name}` is called `--{meant}` here", error.ctx) from None
            raise
        except WorldError as error:
            terminal.print_diagnostics(error.diagnostics)
            context.exit(terminal.WRONG)
        except UsageError as error:
            terminal.print_error(str(error))
            context.exit(terminal.BAD_USAGE)
        except MemoryError:
            terminal.print_error("this needs more memory than there is; make the world smaller")
            context.exit(terminal.WRONG)
        except KeyboardInterrupt:
            context.exit(terminal.INTERRUPTED)
        except BrokenPipeError:  # as with `| head`: the reader has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            context.exit(0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="qldsl", message="%(prog)s %(version)s")
def qldsl() -> None:
    """Compile reinforcement-learning worlds, learn them, and grade the result.

    \b
    Examples:
      qldsl example house > house.world
      qldsl run house.world
      qldsl solve house.world --show values
      qldsl check house.world
      qldsl trace house.world --route 1,5 --route 3,1
      qldsl compare house.world --seeds 100
      qldsl grade house.world answers/*.csv
      qldsl import maze.txt -o maze.world
      qldsl export house.world --format prism
      qldsl render README.md
      qldsl lsp
    """


def main() -> None:
    # Nothing here gains from BLAS threads, and starting them is a tenth of a small run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and compiling make many objects and free few, which the collector would rescan again and again.
    gc.set_threshold(1_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    terminal.show_notes()
    users_code: set[str] = set()
    try:
        qldsl(prog_name="qldsl", obj=users_code)
    finally:
        if users_code:
            _flush_open_files()
        else:
            gc.freeze()  # spares the exit a scan of every object


def _flush_open_files() -> None:
    """A user's learner may leave its log open, and the collector can close a file before flushing its buffer."""
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):  # closed already, or a broken pipe
                each.flush()
