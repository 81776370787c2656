"""The options that say how to read a file of another format."""

from collections.abc import Mapping
from typing import Any

import click

from qldsl.api.loading import reading
from qldsl.formats.read.reading import KINDS

OPTIONS = (
    click.option("--as", "kind", type=click.Choice(list(KINDS), case_sensitive=False), help="What a table is."),
    click.option("--legend", metavar="SYMBOL=ROLE,…", help='A grid\'s symbols, as in "0=floor,1=wall,2=start,3=goal".'),
    click.option("--missing", metavar="N|empty", help='What means "no door" in an R matrix, besides an empty cell.'),
    click.option("--both-ways", is_flag=True, help="Each of a list's edges also leads back."),
)


def from_options(given: Mapping[str, Any]) -> dict[str, Any]:
    return reading(given.get("missing"), given.get("kind"), given.get("legend"), given.get("both_ways", False))
