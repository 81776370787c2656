"""`qldsl grade`."""

from pathlib import Path
from typing import Any

import click

from qldsl.api.marks import read_within
from qldsl.cli import shared
from qldsl.render import formats
from qldsl.report import MarkSheet


@click.command()
@shared.file_argument
@click.argument("answers", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--within", metavar="N|N%", help="How far a number may miss, such as 0.05 or 2%. Default: 1%.")
@click.option("--actions", metavar="NAME,…", help="The order in which answers number the actions, from 0.")
@shared.world_options
@shared.output_options(formats(MarkSheet))
def grade(file: str, answers: tuple[str, ...], within: str | None, actions: str | None, **given: Any) -> None:
    """Mark a class's answers: Q tables, values, lists of actions, or maps of arrows.

    \b
    Examples:
      qldsl grade house.world answers/*.csv
      qldsl grade four-by-three.world answers/* --within 0.005 -o marks.csv
      qldsl grade frozen-lake.world answers/*.npy --actions left,down,right,up
    """
    read_within(within)
    world, output = shared.prepare(file, given, formats(MarkSheet))
    output.spare(paths := list(map(Path, answers)))
    output.write(world.grade(paths, within, actions).render(output.format))
