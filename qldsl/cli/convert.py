"""`qldsl import` and `qldsl export`."""

import sys
from pathlib import Path
from typing import Any

import click

from qldsl.cli import shared, terminal
from qldsl.formats.write.export import FORMATS
from qldsl.support.errors import UsageError
from qldsl.support.words import figure, listed

_SUFFIXES = {".nm": "prism", ".pm": "prism"}


@click.command("import")
@shared.file_argument
@shared.loading_options
@click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Write here.")
def import_(file: str, **given: Any) -> None:
    """Rewrite a map, a maze, a table or a graph as a .world file.

    It reads Moving AI and ROS maps, text and micromouse mazes, black and white images, GraphML, exported npz, and
    tables in text, JSON, xlsx or npy. The other commands read these directly too.

    \b
    Examples:
      qldsl import arena.map --from "(1,11)" --to "(30,40)" -o arena.world
      qldsl import maze.csv --legend "0=floor,1=wall,2=start,3=goal"
      qldsl import rewards.csv --discount 0.8
    """
    from qldsl.cli.rewriting import rewrite

    output, files = shared.Output(given | {"format": "world"}, ["world"]), shared.tracked_files()
    text = rewrite(*shared.read_input(file, files), shared.overrides(given), files)
    output.spare(files.read_paths)
    output.write(text)


@click.command()
@shared.file_argument
@shared.world_options
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="Needed unless `-o` shows it.")
@click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Write here; the suffix picks the format.")
def export(file: str, **given: Any) -> None:
    """Write a world's model for other tools.

    \b
    Examples:
      qldsl export house.world --format prism
      qldsl export house.world -o house.npz
    """
    suffix = Path(given["output"] or "").suffix.lower()
    if not (given["format"] or suffix):
        raise UsageError(f"add `--format` with {listed(FORMATS, joint='or')}")
    output, files = (
        shared.Output(given | {"format": given["format"] or _SUFFIXES.get(suffix)}, FORMATS),
        shared.tracked_files(),
    )
    if output.format == "npz" and not output.path and sys.stdout.isatty():
        raise UsageError("npz is not text; write it to a file, with `-o model.npz`")
    world = shared.open_world(file, given, files)
    output.spare(files.read_paths)
    output.write(world.export(output.format))
    if output.format == "csv" and output.path:
        terminal.print_note(f"CSV holds only the steps; read it back with `--discount {figure(world.discount, 15)}`")
