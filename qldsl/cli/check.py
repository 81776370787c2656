"""`qldsl check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from qldsl.cli import shared, terminal
from qldsl.diagnostics import UsageError, WorldError
from qldsl.words import counted


@click.command()
@click.argument("paths", metavar="PATH…", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
@shared.world_options
def check(paths: tuple[str, ...], **given: Any) -> None:
    """Report errors and warnings, and test `expect` lines.

    \b
    Example:
      qldsl check house.world worlds/
    """
    worlds = claims = errors = warnings = 0
    for file in _files(paths):
        try:
            world = shared.open_world(file, given, shared.tracked_files())
            diagnostics = world.check()
            claims += len(world.compiled.claims)
        except WorldError as error:
            diagnostics = error.diagnostics
        terminal.print_diagnostics(diagnostics)
        worlds += 1
        errors += sum(each.severity == "error" for each in diagnostics)
        warnings += sum(each.severity == "warning" for each in diagnostics)
    if not worlds:
        raise UsageError("there is no world to check here")
    found = [counted(count, noun) for count, noun in ((errors, "error"), (warnings, "warning")) if count]
    click.echo(f"{counted(worlds, 'world')}, {counted(claims, 'expectation')}: {', '.join(found) or 'ok'}")
    if errors:
        raise click.exceptions.Exit(terminal.WRONG)


def _files(paths: tuple[str, ...]) -> Iterator[str]:
    for path in paths:
        yield from map(str, sorted(Path(path).rglob("*.world"))) if Path(path).is_dir() else [path]
