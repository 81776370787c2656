"""A report as one SVG picture: a heading, panels and a key, on a white card that reads on any page."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, tostring

import numpy as np

from qldsl.model.layout import STAY
from qldsl.render.picture import palette, shapes
from qldsl.render.picture.bitmap import bitmap_panel
from qldsl.render.picture.cells import cell_panel
from qldsl.render.picture.numbers import NumberChart
from qldsl.render.picture.palette import Scale
from qldsl.render.picture.rooms import RoomGraph
from qldsl.render.picture.scene import Scene, brief
from qldsl.render.picture.shapes import FONT, Panel, add, card, label, shortened, text_width
from qldsl.render.slices import has_numbers
from qldsl.render.text import sections as text
from qldsl.report import Report, Round, Rounds, Table
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import counted, figure, printable

MOST_LAYERS = 24
MOST_CELLS, MOST_ACROSS = 4_000, 50
"""Past so many cells in all, or so many along a side, a cell is a pixel."""
_PAGE, _STRIP, _NARROWEST, _PAD, _GAP = 900, 1_000, 340, 16, 16


def report(report: Report) -> str:
    return Picture(report).svg(report.table) + "\n"


def rounds(report: Rounds) -> str:
    return Picture(report).strip(report.rounds) + "\n"


class Picture:
    """Its layout and colours are fixed by the report, so each snapshot of a run can be drawn in the same frame."""

    def __init__(self, report: Report, *, has_heading: bool = True) -> None:
        self.has_heading = has_heading
        self.scene = scene = Scene(report, MOST_LAYERS)
        model, layout = scene.model, scene.model.layout
        self.cells = layout.n_cells * len(scene.layers)
        self.is_bitmap = self.cells > MOST_CELLS or max(layout.grid.width, layout.grid.height) > MOST_ACROSS
        self.has_wedges = scene.shows("q") and bool(self.cells) and not self.is_bitmap
        rooms = scene.states[model.state_place[scene.states] < layout.rooms.count]
        if self.cells and len(scene.layers) > 1 and len(rooms):  # an end once will do, not once for each layer
            is_first = np.isin(rooms, rooms[np.unique(model.state_place[rooms], return_index=True)[1]])
            rooms = rooms[is_first] if model.ends[rooms].all() else rooms
        self.chart = NumberChart(scene, report.parts) if report.parts and has_numbers(report.parts) else None
        if self.chart:
            scene.states = self.chart.states
        self.rooms = RoomGraph(scene, rooms) if len(rooms) and not self.chart else None

    def svg(self, table: Table, *, is_final: bool = True) -> str:
        """The path and the verdict belong to the final table alone."""
        return self._card(_page(self._panels(table, with_path=is_final and self.scene.shows("path"))), is_final)

    def strip(self, rounds: Sequence[Round]) -> str:
        """A solver's rounds, in one scale of colours. The path belongs to the last."""
        scene, blocks = self.scene, []
        scene.tables = [each.table for each in rounds]
        for each in rounds:
            panels = _page(self._panels(each.table, with_path=each is rounds[-1] and scene.shows("path")))
            width = max(panels.width, 120)
            name = paragraph(f"Round {each.name}", 13, width, font_weight="bold")
            blocks.append(flow([name, panels, paragraph(each.note, 11.5, width)], 0, 3))
        return self._card(flow(blocks, max(_STRIP, blocks[0].width), 1.5 * _GAP), is_final=True)

    def _card(self, body: Panel, is_final: bool) -> str:
        scene = self.scene
        width = max(body.width, _NARROWEST)
        title = shortened(scene.model.title, 100)
        method = f"Discount {figure(scene.model.discount, 15)}. {scene.report.method[0]}."
        heading = flow([paragraph(title, 17, width, font_weight="bold"), paragraph(method, 11.5, width)], 0, 2)
        notes = [paragraph(note, 11.5, width) for note in self._notes(is_final)]
        parts = [*[heading] * self.has_heading, body, flow(self._key(body.marks), width, 14, 6), *notes]
        whole = flow([part for part in parts if part.height], 0, 10)
        root = card(round(width + 2 * _PAD), round(whole.height + 2 * _PAD), title, self._description(is_final))
        shapes.moved(root, _PAD, _PAD, font_family=FONT, fill=palette.INK).append(whole.group)
        return tostring(root, "unicode")

    def _panels(self, table: Table, with_path: bool) -> list[Panel]:
        spend(self.cells * (prices.PIXEL if self.is_bitmap else prices.DRAWN_CELL))
        if self.chart:
            spend(len(self.chart.states) * prices.DRAWN_CELL)
            return self.chart.panels(table)
        scene, panels = self.scene, []
        has_plain = not self.has_wedges or scene.shows("policy") or scene.shows("values")
        for layer in scene.layers if self.cells else []:
            caption = scene.caption(layer)
            if self.is_bitmap:
                panels.append(_captioned(bitmap_panel(scene, table, layer, with_path=with_path), caption))
            elif has_plain:
                panels.append(_captioned(cell_panel(scene, table, layer, wedges=False, with_path=with_path), caption))
            if self.has_wedges:
                wedges = cell_panel(scene, table, layer, wedges=True, with_path=with_path and not has_plain)
                panels.append(_captioned(wedges, f"Q, {caption}" if caption else ""))
        if self.rooms:
            caption = scene.caption(scene.layers[0]) if len(scene.layers) == 1 and not self.cells else ""
            panels.append(_captioned(self.rooms.panel(table, with_path=with_path), caption))
        return panels

    def _key(self, marks: frozenset[str]) -> list[Panel]:
        entries = (
            [_ramp("value", self.scene.value_scale)]
            if self.scene.shows("values") and not (self.chart and len(self.chart.axes) == 1)
            else []
        )
        entries += [_ramp("Q", self.scene.q_scale)] if self.has_wedges else []
        for kind, meaning in shapes.MEANINGS.items():
            if kind in marks:
                group = Element("g")
                shapes.mark(group, kind, 9, 9, 7.5)
                label(group, meaning, 23, 9, 11.5)
                entries.append(Panel(group, 23 + text_width(meaning, 11), 18))
        return entries

    def _notes(self, is_final: bool) -> list[str]:
        """What a reader must know in order not to be misled."""
        report, notes = self.scene.report, []
        if self.chart:
            notes += [f"With {self.chart.caption}; `--from` picks other values."] * bool(self.chart.caption)
            notes += ["A sample of the states is drawn."] * self.chart.is_sampled
        if self.is_bitmap and self.scene.shows("policy"):
            notes.append("Arrows are drawn for a sample of the cells.")
        if self.scene.shows("q") and self.cells and not self.has_wedges:
            notes.append("These cells are too small for Q; `--format csv` lists it.")
        elif self.has_wedges and (self.scene.model.pair_action[self.scene.pairs_of(self.scene.states)] > STAY).any():
            notes.append("Wedges show the Q of moves; `--format csv` lists every action's.")
        if self.rooms and self.scene.shows("q") and self.rooms.is_unlabelled:
            notes.append("There are too many doors to label; `--format csv` lists Q.")
        if hidden := len(report.path_layers) - len(self.scene.layers):
            notes.append(f"The path goes on through {counted(hidden, 'more layer')}.")
        if is_final and report.verdict and not report.verdict.optimal:  # as a prediction never is
            notes.append(text.verdict(report.verdict)[0] + ".")
        elif is_final and report.verdict and report.verdict.off:
            notes.append("The policy is optimal, but Q is more than 1% off.")
        return notes

    def _description(self, is_final: bool) -> str:
        report = self.scene.report
        lines = text.header(report.model, report.method)
        if is_final:
            first = replace(report, whole=False, paths=report.paths[:1])
            lines.append("Path: " + text.section(first, "path")[1])
        return ". ".join(shortened(line.rstrip("."), 1000) for line in lines) + "."


def _page(panels: Sequence[Panel]) -> Panel:
    return flow(panels, max(_PAGE, *(panel.width for panel in panels)), _GAP)


def flow(panels: Sequence[Panel], width: float, gap: float, line_gap: float | None = None) -> Panel:
    """Panels side by side, on as many lines as it takes."""
    group = Element("g")
    x = y = right = bottom = 0.0
    for panel in panels:
        if x and x + panel.width > width:
            x, y = 0, bottom + (gap if line_gap is None else line_gap)
        shapes.moved(group, x, y).append(panel.group)
        right, bottom = max(right, x + panel.width), max(bottom, y + panel.height)
        x += panel.width + gap
    return Panel(group, right, bottom, frozenset().union(*(panel.marks for panel in panels)))


def paragraph(words: str, size: float, width: float, **style: str) -> Panel:
    group = Element("g", {} if style else {"fill": palette.FAINT})
    words = printable(words)
    lines = textwrap.wrap(words, max(int(len(words) * width / (text_width(words, size) or 1)), 1))
    for index, line in enumerate(lines):
        label(group, line, 0, (index + 0.5) * 1.3 * size, size, **style)
    return Panel(group, width, len(lines) * 1.3 * size)


def _captioned(panel: Panel, caption: str) -> Panel:
    if not caption:
        return panel
    words = paragraph(shortened(caption, 200), 12, max(panel.width, 120), font_weight="bold")
    return flow([words, panel], 0, 2)


def _ramp(name: str, scale: Scale) -> Panel:
    group, left, right = Element("g"), f"{name}: {brief(scale.low)}", brief(scale.high)
    x, shades = text_width(left, 11.5) + 4, palette.SHADES[::4]
    label(group, left, x - 4, 9, 11.5, text_anchor="end")
    for index, shade in enumerate(shades):
        add(group, "rect", x=x + 8 * index, y=3, width=8 * (len(shades) - index), height=12, fill=shade)
    length = 8 * len(shades)
    add(group, "rect", x=x, y=3, width=length, height=12, fill="none", stroke=palette.RULE)
    label(group, right, x + length + 4, 9, 11.5)
    return Panel(group, x + length + 4 + text_width(right, 11.5), 18)
