"""`qldsl render`."""

from pathlib import Path
from typing import NamedTuple

import click

from qldsl.cli import shared, terminal
from qldsl.cli.check import budget_option, files_under, root_option
from qldsl.embed import documents, results, running
from qldsl.embed.kept_pictures import Kept, folder_of, kept
from qldsl.embed.ready import Ready
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import Files, Unreadable, reason
from qldsl.source.writing import write_file
from qldsl.support.errors import UsageError
from qldsl.support.words import counted, printable


@click.command()
@click.argument("paths", metavar="DOC.md…", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--check", "only_check", is_flag=True, help="Write nothing, and fail if a result is out of date.")
@click.option(
    "--pictures",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep an SVG of each world here, and show it in its block.",
)
@root_option
@budget_option
def render(
    paths: tuple[str, ...], only_check: bool, roots: tuple[Path, ...], budget: float, pictures: Path | None
) -> None:
    """Keep a result block under each `world` fence up to date.

    This is for Markdown that no plug-in builds, such as a README on GitHub.

    \b
    Examples:
      qldsl render README.md
      qldsl render README.md --pictures docs/images
      qldsl render --check README.md
    """
    found = list(files_under(paths, roots, documents.MARKDOWN))
    for path, _ in found:
        if path.suffix.lower() not in documents.MARKDOWN:
            raise UsageError(f"{path} is not a Markdown file; to draw a world, use `qldsl run FILE -o picture.svg`")
    worlds, failed = 0, False
    for path, within in found:
        try:
            worlds += _render(path, within, _Job(only_check, roots, budget, pictures))
        except WorldError as error:
            terminal.print_diagnostics(error.diagnostics)
            failed = True
    if failed:
        raise click.exceptions.Exit(terminal.WRONG)
    if not worlds:
        raise UsageError("there is no `world` fence here")


class _Job(NamedTuple):
    only_check: bool
    roots: tuple[Path, ...]
    budget: float
    pictures: Path | None


def _render(path: Path, within: list[Path] | None, job: _Job) -> int:
    """How many fences the document has. With any error in it, nothing is written."""
    files = shared.tracked_files(within)
    data = documents.read_bytes(path, files)
    slots, strays = results.slots(documents.as_document(data, path))
    if strays:
        raise WorldError(strays[:1])
    diagnostics, changes, images = [], [], dict[Path, bytes]()
    for number, slot in enumerate(slots, 1):
        outcome, picture = _run(slot, path, number, job)
        diagnostics += outcome.diagnostics
        wanted = slot._replace(texts=outcome.shown, picture=picture.link if picture else "")
        drawn = {picture.path: picture.data} if picture and picture.data else {}
        if outcome.ready and (wanted != slot or drawn):
            changes.append(wanted)
            images |= drawn
            if job.only_check:
                state = "out of date" if slot.texts else "missing"
                command = f"qldsl render {path}" + f" --pictures {job.pictures}" * bool(job.pictures)
                diagnostics.append(slot.fence.error(f"this world's result is {state}", f"run `{command}`"))
    if running.has_errors(diagnostics):
        raise WorldError(diagnostics)
    terminal.print_diagnostics(diagnostics)
    if changes and documents.read_bytes(path, files) != data:  # a page may take a while, and its author may be typing
        raise _unwritten(path, "it changed while its worlds ran")
    for target, content in (images | {path: results.rewritten(data, changes)}).items() if changes else ():
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_file(target, content)
        except OSError as error:
            raise _unwritten(target, reason(error)) from None
    if slots:
        state = f"{counted(len(changes), 'result')} written" if changes else "up to date"
        click.echo(printable(f"{path}: {counted(len(slots), 'world')}, {state}"))
    return len(slots)


def _run(slot: results.Slot, page: Path, number: int, job: _Job) -> tuple[running.FenceRun, Kept | None]:
    """A block that has a picture keeps one, in the same folder."""
    folder, picture = job.pictures or (folder_of(page, slot.picture) if slot.picture else None), None

    def present(ready: Ready) -> list[str]:
        nonlocal picture
        try:
            files = Files([Path(), *job.roots, job.pictures or page.parent])
            picture = kept(ready, page, number, folder, files) if folder else None
        except Unreadable as error:
            raise UsageError(f"cannot keep this world's picture: {error}") from None
        return results.texts(ready)

    return running.run(slot.fence, shared.tracked_files([Path(), *job.roots]), job.budget, present), picture


def _unwritten(path: Path, why: str) -> WorldError:
    return WorldError([Diagnostic("error", f"cannot write this file, so it is left as it was: {why}", str(path))])
