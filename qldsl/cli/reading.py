"""The options that say how to read a file of another format."""

from collections.abc import Mapping
from typing import Any

import click

from qldsl.api.loading import reading

OPTIONS = (
    click.option("--missing", metavar="N|empty", help='What means "no door" in an R matrix, besides an empty cell.'),
)


def from_options(given: Mapping[str, Any]) -> dict[str, Any]:
    return reading(given.get("missing"))
