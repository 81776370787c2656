"""A report as tables and lines of words, for a markup language to set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qldsl.render import question
from qldsl.render.tables import policy_heading, printed_matrix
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
    model, is_policy = report.model, name == "policy"
    layers = np.unique(model.state_layer).tolist()
    shown = layers if report.whole else report.path_layers
    states = np.flatnonzero(np.isin(model.state_layer, shown))
    is_room = model.state_place[states] < model.layout.rooms.count
    for layer in shown if model.layout.n_cells else ():
        cells = np.array(model.layer_states(layer))
        cells = cells[model.state_place[cells] >= model.layout.rooms.count]
        texts, notes = text.policy_marks(report, cells) if is_policy else (text.value_texts(report, cells, 4, "×"), [])
        yield from ([name.capitalize() + model.layer_name(layer)], Tabular(map_columns(model, cells, texts)), notes)
    if len(rooms := states[is_room]):
        entries = text.policy_texts(report, rooms) if is_policy else text.value_texts(report, rooms, 6, "cannot finish")
        heading = policy_heading(report.table) if is_policy else "V"
        yield Tabular([[name.capitalize(), *model.names(rooms)], [heading, *entries]], 1 + is_policy)
    if len(shown) < len(layers):
        yield [f"({len(layers) - len(shown):,} of {len(layers):,} layers are left out; `--show {name}` has them all)"]
