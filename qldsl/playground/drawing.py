"""The picture, and what the page must know to put an agent or a pointer on it."""

from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, tostring

from qldsl.api.result import Result
from qldsl.model.model import Model
from qldsl.render.listed import cut
from qldsl.render.picture.palette import INK
from qldsl.render.picture.shapes import FONT, Panel
from qldsl.render.picture.svg import Picture
from qldsl.report import Report, Table
from qldsl.support.errors import UsageError
from qldsl.support.words import printable

_FEW_DOORS = 40


def final(result: Result, shows_q: bool) -> Report:
    """The report that is drawn and downloaded."""
    report = result.report("svg", ("values", "policy", "path"))
    has_cells = bool(report.model.layout.n_cells)
    is_q = not result.predicts and (shows_q if has_cells else report.model.n_pairs <= _FEW_DOORS and not report.parts)
    has_wedges = is_q and has_cells and Picture(replace(report, sections=("q",))).has_wedges
    sections = ("q", "path") if has_wedges else ("values", "policy", "path", *["q"] * (is_q and not has_cells))
    return replace(report, sections=sections)


class _InParts(Picture):
    """The page sets the key and the notes itself, so that the drawing gets the room, and keeps still as they change."""

    def parts(self, table: Table, is_final: bool) -> dict[str, Any]:
        svg, marks = self.svg(table, is_final=is_final), self._body.marks
        key = [_alone(entry, width=f"{(entry.width + 4) / 12:.2f}em") for entry in self._key(marks)]
        return {"svg": svg, "key": "".join(key), "notes": list(map(printable, self._notes(True) * is_final))}

    def _card(self, body: Panel, is_final: bool) -> str:
        self._body = body
        size = {"width": f"{body.width:.0f}", "height": f"{body.height:.0f}"}
        return _alone(body, role="img", **size, **{"aria-label": printable(self._description(is_final))})


def _alone(panel: Panel, **attributes: str) -> str:
    frame = {"viewBox": f"-2 -2 {panel.width + 4:.0f} {panel.height + 4:.0f}", "font-family": FONT, "fill": INK}
    root = Element("svg", frame | attributes, xmlns="http://www.w3.org/2000/svg")
    root.append(panel.group)
    return tostring(root, "unicode")


class Easel:
    """Draws any table in the frame and the colours of one report, so that nothing jumps while a learner runs."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._pictures: dict[int | None, _InParts] = {}

    def drawn(self, table: Table | None = None, agent: int | None = None) -> dict[str, Any]:
        """The report's own table by default, with its path. Otherwise the agent's layer is the one that is drawn."""
        model = self._report.model
        try:
            picture = self._picture(None)
            if agent is not None and agent < model.n_states and (picture.cells or not picture.scene.drawn[agent]):
                picture = self._picture(agent)
            parts = picture.parts(self._report.table if table is None else cut(model, table), table is None)
        except UsageError as error:
            return {"absence": f"Not drawn: {error}.", **_grid(model)}
        states = picture.scene.states[:0] if picture.is_bitmap or self._report.parts else picture.scene.states
        places = dict(zip(states.tolist(), model.state_place[states].tolist()))
        return {**parts, "places": places, "hasQ": not (picture.is_bitmap or self._report.predicts), **_grid(model)}

    def _picture(self, agent: int | None) -> _InParts:
        report = self._report
        layer = None if agent is None else int(report.model.state_layer[agent])
        if layer not in self._pictures:
            if agent is not None:
                report = replace(
                    report, paths=[report.paths[0]._replace(state_numbers=[agent])], highlight=False, whole=False
                )
            self._pictures[layer] = _InParts(report)
        return self._pictures[layer]


def _grid(model: Model) -> dict[str, int]:
    return {"rooms": model.layout.rooms.count, "width": model.layout.grid.width, "height": model.layout.grid.height}
