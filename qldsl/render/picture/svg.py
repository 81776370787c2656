"""A report as one SVG picture: a heading, panels and a key, on a white card that reads on any page."""

from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import tostring

import numpy as np

from qldsl.model.layout import STAY
from qldsl.render.picture import key, palette, question, shapes
from qldsl.render.picture.bitmap import MOST_PIXELS, bitmap_panel
from qldsl.render.picture.cells import cell_panel, has_text
from qldsl.render.picture.flow import flow, paragraph
from qldsl.render.picture.numbers import NumberChart
from qldsl.render.picture.rooms import RoomGraph, drawn_rooms
from qldsl.render.picture.scene import Scene
from qldsl.render.picture.shapes import FONT, Panel, card, shortened, text_width
from qldsl.render.slices import has_numbers
from qldsl.render.text import sections as text
from qldsl.report import Report, Round, Rounds, Table
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import counted, figure, listed

MOST_LAYERS = 24
MOST_CELLS, MOST_ACROSS = 4_000, 50
"""Past so many cells in all, or so many along a side, a cell is a pixel."""
_PAGE, _STRIP, _NARROWEST, _PAD, _GAP = 900, 1_000, 340, 16, 16
_TALL = 520
"""Beneath a taller picture the key would be out of sight, so it goes above."""
_RULES_WIDTH = 560


def report(report: Report) -> str:
    return Picture(report).svg(report.table) + "\n"


def rounds(report: Rounds) -> str:
    return Picture(report).strip(report.rounds) + "\n"


class Picture:
    """Its layout and colours are fixed by the report, so each snapshot of a run can be drawn in the same frame."""

    def __init__(self, report: Report, *, has_heading: bool = True) -> None:
        self.has_heading = has_heading and report.style.caption
        self.scene = scene = Scene(report, MOST_LAYERS)
        layout = scene.model.layout
        self.cells = layout.n_cells * len(scene.layers)
        self.is_bitmap = self.cells > MOST_CELLS or max(layout.grid.width, layout.grid.height) > MOST_ACROSS
        self.has_wedges = scene.shows("q") and bool(self.cells) and not self.is_bitmap
        rooms = drawn_rooms(scene)
        is_cell = scene.model.state_place[scene.states] >= layout.rooms.count
        scene.states = scene.states[is_cell | np.isin(scene.states, rooms)]
        self.chart = NumberChart(scene, report.parts) if report.parts and has_numbers(report.parts) else None
        if self.chart:
            scene.states = self.chart.states
        self.rooms = RoomGraph(scene, rooms) if len(rooms) and not self.chart else None

    def svg(self, table: Table, *, is_final: bool = True) -> str:
        """The path and the verdict belong to the final table alone."""
        table = self.scene.report.table if self.scene.is_question else table
        return self._card(_page(self._panels(table, with_path=is_final and self.scene.shows("path"))), is_final)

    def strip(self, rounds: Sequence[Round]) -> str:
        """A solver's rounds, in one scale of colours. The path belongs to the last."""
        scene, blocks = self.scene, []
        if scene.is_question:
            return self.svg(scene.report.table)
        scene.tables = [each.table for each in rounds]
        for each in rounds:
            panels = _page(self._panels(each.table, with_path=each is rounds[-1] and scene.shows("path")))
            width = max(panels.width, 120)
            name = paragraph(f"Round {each.name}", 13, width, font_weight="bold")
            blocks.append(flow([name, panels, paragraph(each.note, 11.5, width)], 0, 3))
        return self._card(flow(blocks, max(_STRIP, blocks[0].width), 1.5 * _GAP), is_final=True)

    def _card(self, body: Panel, is_final: bool) -> str:
        scene = self.scene
        rules = self._rules()
        longest = max((text_width(line, 11.5) for line in rules), default=0)
        width = max(body.width, _NARROWEST, min(longest + 12, _RULES_WIDTH))
        title = shortened(scene.model.title, 100)
        heading = [paragraph(title, 17, width, font_weight="bold")]
        for method in scene.report.method[:1]:
            heading.append(paragraph(f"Discount {figure(scene.model.discount, 15)}. {method}.", 11.5, width))
        legend = flow(self._key(body.marks), width, 14, 6)
        parts = [flow(heading, 0, 2)] * self.has_heading
        parts += [legend, body] if body.height > _TALL else [body, legend]
        parts.append(flow([paragraph(note, 11.5, width) for note in self._notes(is_final)], 0, 3))
        parts.append(flow([_rule(line, width) for line in rules], 0, 1))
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
                caption = caption or self._plain_title
                panels.append(_captioned(cell_panel(scene, table, layer, wedges=False, with_path=with_path), caption))
            if self.has_wedges:
                wedges = cell_panel(scene, table, layer, wedges=True, with_path=with_path and not has_plain)
                panels.append(_captioned(wedges, f"Q, {scene.caption(layer)}".removesuffix(", ")))
        if self.rooms:
            caption = scene.caption(scene.layers[0]) if len(scene.layers) == 1 and not self.cells else ""
            panels.append(_captioned(self.rooms.panel(table, with_path=with_path), caption))
        return panels

    @property
    def _plain_title(self) -> str:
        """Beside a panel of Q, the other needs a name too."""
        return " and ".join(filter(self.scene.shows, ("policy", "values"))).capitalize() * self.has_wedges

    def _key(self, marks: frozenset[str]) -> list[Panel]:
        scene, digits = self.scene, self.scene.report.style.digits
        is_shaded = scene.shows("values") and not (self.chart and len(self.chart.axes) == 1)
        ramps = [key.ramp("value", scene.value_scale, digits)] if is_shaded else []
        ramps += [key.ramp("Q", scene.q_scale, digits)] if self.has_wedges else []
        return ramps + key.entries(marks)

    def _rules(self) -> list[str]:
        scene = self.scene
        is_whole_graph = self.rooms and not (self.cells or self.rooms.is_unlabelled or scene.left_out())
        return question.rules(scene, with_ways=not is_whole_graph) if scene.is_question else []

    def _notes(self, is_final: bool) -> list[str]:
        """What a reader must know in order not to be misled."""
        scene, report = self.scene, self.scene.report
        notes = [*(question.facts(scene) if scene.is_question else []), *scene.left_out()]
        is_small = bool(self.cells) and (self.is_bitmap or not has_text(scene))
        is_unlabelled = self.rooms and self.rooms.is_unlabelled
        if (is_small or self.chart or is_unlabelled) and (paid := list(dict.fromkeys(scene.rewards.in_words()))):
            notes.append(f"Rewards: {listed(paid, most=6)}.")
        if (is_small or (self.chart and not self.chart.has_numbers)) and scene.shows("values"):
            notes.append("These cells are too small for numbers; `--format csv` lists them.")
        if self.chart and scene.is_question:
            notes.append(question.NO_ACTIONS)
        elif is_unlabelled and scene.is_question:
            notes.append("There are too many doors to label.")
        if self.chart:
            notes += [f"With {self.chart.caption}; `--from` picks other values."] * bool(self.chart.caption)
            notes += ["A sample of the states is drawn."] * self.chart.is_sampled
        if max(scene.model.layout.grid[:2]) > MOST_PIXELS:
            notes.append("A sample of the cells is drawn.")
        if self.is_bitmap and self.scene.shows("policy"):
            notes.append("Arrows are drawn for a sample of the cells.")
        if self.scene.shows("q") and self.cells and not self.has_wedges:
            notes.append("These cells are too small for Q; `--format csv` lists it.")
        elif self.has_wedges and (self.scene.model.pair_action[self.scene.pairs_of(self.scene.states)] > STAY).any():
            notes.append("Wedges show the Q of moves; `--format csv` lists every action's.")
        if self.rooms and self.scene.shows("q") and self.rooms.is_unlabelled:
            notes.append("There are too many doors to label; `--format csv` lists Q.")
        if report.paths and (hidden := len(report.path_layers) - len(self.scene.layers)):
            notes.append(f"The path goes on through {counted(hidden, 'more layer')}.")
        if is_final and report.verdict and not report.verdict.optimal:  # as a prediction never is
            notes.append(text.verdict(report.verdict)[0] + ".")
        elif is_final and report.verdict and report.verdict.off:
            notes.append("The policy is optimal, but Q is more than 1% off.")
        return notes

    def _description(self, is_final: bool) -> str:
        report = self.scene.report
        lines = text.header(report.model, report.method * report.style.caption)
        if self.scene.is_question:
            lines += self._notes(is_final) + self._rules()
        elif is_final:
            first = replace(report, whole=False, paths=report.paths[:1])
            lines.append("Path: " + text.section(first, "path")[1])
        return ". ".join(shortened(line.rstrip("."), 1000) for line in lines) + "."


def _page(panels: Sequence[Panel]) -> Panel:
    return flow(panels, max(_PAGE, *(panel.width for panel in panels)), _GAP)


def _captioned(panel: Panel, caption: str) -> Panel:
    if not caption:
        return panel
    words = paragraph(shortened(caption, 200), 12, max(panel.width, 120), font_weight="bold")
    return flow([words, panel], 0, 2)


def _rule(line: str, width: float) -> Panel:
    indent = 12 * line.startswith(" ")
    words = paragraph(shortened(line.strip(), 400), 11.5, width - indent, fill=palette.INK)
    words.group.set("transform", f"translate({indent} 0)")
    return words
