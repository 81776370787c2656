"""A report as tables and lines of words, for a markup language to set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from qldsl.render import question
from qldsl.render.tables import printed_matrix
from qldsl.render.text import sections as text
from qldsl.render.text.maps import bare_map, map_columns
from qldsl.report import CHANGING, QUESTION, Report, Rounds


class Tabular(NamedTuple):
    columns: Sequence[Sequence[str]]
    """Each begins with its heading."""
    left: int = 1
    """How many hold words, and are set left."""


Block = Tabular | Sequence[str]


def of_report(report: Report) -> Iterator[Block]:
    yield text.caption(report)
    yield from of_sections(report, report.sections)


def of_sections(report: Report, names: Sequence[str]) -> Iterator[Block]:
    if isinstance(report, Rounds):
        for round, each in zip(report.rounds, report.each):
            yield [round.caption]
            for name in (name for name in names if name in CHANGING):
                yield from _section(each, name)
        names = [name for name in names if name not in CHANGING]
    for name in names:
        yield from _section(report, name)


def _section(report: Report, name: str) -> Iterator[Block]:
    model = report.model
    if name == QUESTION:
        yield from [Tabular(map_columns(model, *bare_map(model)))] if model.layout.n_cells else []
        yield from (question.facts(model), Tabular(question.steps(model), 3))
    elif name in ("policy", "values") and text.fits(report):
        yield from _by_state(report, name)
    elif name in ("r", "q", "allowed") and text.matrix_fits(report):
        yield Tabular(printed_matrix(report, name))
    else:
        yield [line.strip() for line in text.section(replace(report, parts=None), name)]


def _by_state(report: Report, name: str) -> Iterator[Block]:
    maps, rooms, notes = text.shown(report, name)
    for title, cells in maps:
        texts, legend = text.map_marks(report, name, cells)
        yield from ([title], Tabular(map_columns(report.model, cells, texts)), legend)
    if len(rooms):
        yield Tabular(*text.room_columns(report, name, rooms))
    yield notes
