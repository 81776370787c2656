"""`qldsl render`."""

from pathlib import Path

import click

from qldsl.cli import shared, terminal
from qldsl.cli.check import budget_option, files_under, root_option
from qldsl.embed import documents, results, running
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import reason
from qldsl.source.writing import write_file
from qldsl.support.errors import UsageError
from qldsl.support.words import counted, printable


@click.command()
@click.argument("paths", metavar="DOC.md…", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--check", "only_check", is_flag=True, help="Write nothing, and fail if a result is out of date.")
@root_option
@budget_option
def render(paths: tuple[str, ...], only_check: bool, roots: tuple[Path, ...], budget: float) -> None:
    """Keep a result block under each `world` fence up to date.

    This is for Markdown that no plug-in builds, such as a README on GitHub.

    \b
    Examples:
      qldsl render README.md
      qldsl render --check README.md
    """
    found = list(files_under(paths, roots, documents.MARKDOWN))
    for path, _ in found:
        if path.suffix.lower() not in documents.MARKDOWN:
            raise UsageError(f"{path} is not a Markdown file; to draw a world, use `qldsl run FILE -o picture.svg`")
    worlds, failed = 0, False
    for path, within in found:
        try:
            worlds += _render(path, within, only_check, roots, budget)
        except WorldError as error:
            terminal.print_diagnostics(error.diagnostics)
            failed = True
    if failed:
        raise click.exceptions.Exit(terminal.WRONG)
    if not worlds:
        raise UsageError("there is no `world` fence here")


def _render(path: Path, within: list[Path] | None, only_check: bool, roots: tuple[Path, ...], budget: float) -> int:
    """How many fences the document has. With any error in it, nothing is written."""
    files = shared.tracked_files(within)
    data = documents.read_bytes(path, files)
    slots, strays = results.slots(documents.as_document(data, path))
    if strays:
        raise WorldError(strays[:1])
    diagnostics, changes = [], []
    for slot in slots:
        outcome = running.run(slot.fence, shared.tracked_files([Path(), *roots]), budget, results.texts)
        diagnostics += outcome.diagnostics
        if outcome.ready and outcome.shown != slot.texts:
            changes.append((slot, outcome.shown))
            if only_check:
                state = "out of date" if slot.texts else "missing"
                diagnostics.append(slot.fence.error(f"this world's result is {state}", f"run `qldsl render {path}`"))
    if running.has_errors(diagnostics):
        raise WorldError(diagnostics)
    terminal.print_diagnostics(diagnostics)
    if changes:
        if documents.read_bytes(path, files) != data:  # a page may take a while, and its author may be typing
            raise _unwritten(path, "it changed while its worlds ran")
        try:
            write_file(path, results.rewritten(data, changes))
        except OSError as error:
            raise _unwritten(path, reason(error)) from None
    if slots:
        state = f"{counted(len(changes), 'result')} written" if changes else "up to date"
        click.echo(printable(f"{path}: {counted(len(slots), 'world')}, {state}"))
    return len(slots)


def _unwritten(path: Path, why: str) -> WorldError:
    return WorldError([Diagnostic("error", f"cannot write this file, so it is left as it was: {why}", str(path))])
