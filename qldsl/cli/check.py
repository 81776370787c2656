"""`qldsl check`."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import click

from qldsl.cli import shared, terminal
from qldsl.cli.watch import watchable
from qldsl.embed import documents, running
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.support.errors import UsageError
from qldsl.support.words import counted

root_option = click.option(
    "--root",
    "roots",
    metavar="FOLDER",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Let fences read files here too, beside the current folder.",
)
budget_option = click.option(
    "--budget",
    metavar="N",
    type=click.FloatRange(0, 1e9, min_open=True),
    default=1,
    help="Multiply the work that one fence may take.",
)


@click.command()
@click.argument("paths", metavar="PATH…", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
@shared.world_options
@root_option
@budget_option
@watchable("paths")
def check(paths: tuple[str, ...], roots: tuple[Path, ...], budget: float, **given: Any) -> None:
    """Report errors and warnings, and test `expect` lines.

    Each PATH is a world, a Markdown or reST file with `world` fences, or a folder of these.

    \b
    Example:
      qldsl check house.world README.md docs/
    """
    worlds = claims = errors = warnings = 0
    for path, within in files_under(paths, roots, (documents.WORLD, *documents.FINDERS)):
        for diagnostics, claimed in _checked(path, within, roots, budget, given):
            terminal.print_diagnostics(diagnostics)
            worlds += 1
            claims += claimed
            errors += sum(each.severity == "error" for each in diagnostics)
            warnings += sum(each.severity == "warning" for each in diagnostics)
    if not worlds:
        raise UsageError("there is no world to check here")
    found = [counted(count, noun) for count, noun in ((errors, "error"), (warnings, "warning")) if count]
    click.echo(f"{counted(worlds, 'world')}, {counted(claims, 'expectation')}: {', '.join(found) or 'ok'}")
    if errors:
        raise click.exceptions.Exit(terminal.WRONG)


def files_under(
    paths: tuple[str, ...], roots: tuple[Path, ...], suffixes: Collection[str]
) -> Iterator[tuple[Path, list[Path] | None]]:
    """Each file, and the folders that it must lie in: one that was found, not named, may be a stranger's link."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from ((found, [Path(), path, *roots]) for found in documents.walk(path, suffixes))
        else:
            yield path, None


def _checked(
    path: Path, within: list[Path] | None, roots: tuple[Path, ...], budget: float, given: shared.Given
) -> Iterator[tuple[list[Diagnostic], int]]:
    """For each world in the file, its diagnostics and how many claims it makes."""
    files = shared.tracked_files(within)
    try:
        if path.suffix.lower() in documents.FINDERS:
            for fence in documents.fences_in(path, files, shared.tracked_files(within or [Path(), *roots])):
                if any(given.values()):
                    raise UsageError(f"the options that change a world are not for {path}: each fence has its own")
                outcome = running.run(fence, shared.tracked_files([Path(), *roots]), budget)
                yield outcome.diagnostics, outcome.claims
        else:
            if within:
                documents.read_bytes(path, files)  # refuses a link that leads outside, or a pipe
            world = shared.open_world(str(path), given, files)
            yield world.check(), len(world.compiled.claims)
    except WorldError as error:
        yield error.diagnostics, 0
