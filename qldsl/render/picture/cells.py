"""One layer of a grid as a panel, cell by cell."""

import math
from collections import Counter
from xml.etree.ElementTree import Element

import numpy as np

from qldsl.model.layout import DOWN, LEFT, RIGHT, STAY, STEPS, UP
from qldsl.model.model import FIRST_DOOR
from qldsl.render.picture import palette, shapes
from qldsl.render.picture.numerals import brief, signed
from qldsl.render.picture.routes import entrance, stretches
from qldsl.render.picture.scene import Scene, q_text, value_text
from qldsl.render.picture.shapes import Panel, Point, add, label, mark, points, shortened
from qldsl.report import Table

_SIDE = 60
"""A cell's side before the panel is scaled."""
_HALF = _SIDE / 2
_SMALLEST_ZOOM = 0.3
_MOST_JUMPS = 12


def cell_panel(scene: Scene, table: Table, layer: int, *, wedges: bool, with_path: bool) -> Panel:
    """The policy and values, or with `wedges`, Q."""
    return _Cells(scene, table, layer, wedges).panel(with_path)


def has_text(scene: Scene) -> bool:
    """Whether the cells are large enough for words and numbers."""
    return _zoom(scene) >= 0.6


def _zoom(scene: Scene) -> float:
    grid = scene.model.layout.grid
    widest = 900 if len(scene.layers) <= 2 else 410 if len(scene.layers) <= 6 else 265  # one, two or three abreast
    return min(1.3 if scene.shows("q") else 1, max(widest / (_SIDE * max(grid.width, grid.height)), _SMALLEST_ZOOM))


class _Cells:
    def __init__(self, scene: Scene, table: Table, layer: int, wedges: bool) -> None:
        self.scene, self.table, self.layer, self.wedges = scene, table, layer, wedges
        self.model, self.layout = scene.model, scene.model.layout
        grid, rooms = self.layout.grid, self.layout.rooms.count
        self.zoom, self.has_text = _zoom(scene), has_text(scene)
        pairs = scene.pairs_of(scene.states)
        moves = pairs[self.model.pair_action[pairs] < FIRST_DOOR]
        self.written = scene.numerals(table.q[moves]) if wedges else scene.value_numerals(table)
        self.marks: set[str] = set()
        states = scene.layer_states(layer)
        self.states = states[self.model.state_place[states] >= rooms]
        self.state_at = dict(zip(self.model.state_place[self.states].tolist(), self.states.tolist()))
        self.portals, self.locks, self.items = scene.portals, scene.locks, scene.waiting_items(layer)
        self.winds = scene.winds
        self.taken = {item.place for item in self.model.layers.items} - self.items.keys()
        # A character that covers much of the map is its floor, and only clutter unless the question's rules name it.
        tiles = Counter(map(chr, self.layout.tiles.tolist()))
        most = tiles.total() / (1 if scene.is_question else 3)
        self.landmarks = {tile for tile, count in tiles.items() if tile not in ". " and count <= most}
        self.group = Element("g", {"text-anchor": "middle"})
        self.left = 10 + 6 * max(len(str(grid.y(row))) for row in (0, grid.height - 1))
        self.top = 0 if grid.from_bottom else 16
        self.board = shapes.moved(self.group, self.left, self.top, f"scale({self.zoom:.4f})")
        self.floor = add(self.board, "g", stroke=palette.RULE)
        self.routes, self.above = add(self.board, "g"), add(self.board, "g")

    def panel(self, with_path: bool) -> Panel:
        grid, scene = self.layout.grid, self.scene
        is_shaded = scene.shows("values") and not self.wedges
        shades = scene.value_scale.colours(self.table.values[self.states]) if is_shaded else None
        fills = dict(zip(self.states.tolist(), shades or [palette.PAPER] * len(self.states)))
        for place in range(self.layout.rooms.count, self.layout.n_places):
            if (state := self.state_at.get(place)) is None:
                self._scenery(place)
            else:
                self._state(place, state, fills[state])
            if not self.wedges or state is None or self.model.ends[state]:
                self._tags(place, state)
        self._barriers()
        if scene.is_question or (scene.shows("policy") and not self.wedges):
            self._jumps()
        if with_path:
            self._path()
        self._coordinates()
        width, height = (_SIDE * self.zoom * cells for cells in (grid.width, grid.height))
        return Panel(self.group, self.left + width, height + 16, frozenset(self.marks))

    def _centre(self, place: int) -> Point:
        row, column = self.layout.row_and_column(place)
        return column * _SIDE + _HALF, row * _SIDE + _HALF

    def _square(self, place: int, fill: str, **attributes: str | float) -> None:
        x, y = self._centre(place)
        add(self.floor, "rect", x=x - _HALF, y=y - _HALF, width=_SIDE, height=_SIDE, fill=fill, **attributes)

    def _mark(self, kind: str, x: float, y: float, radius: float, turn: float = 0) -> None:
        self.marks.add(kind)
        mark(self.above, kind, x, y, radius, turn)

    def _write(self, text: str, x: float, y: float, size: float, **attributes: str | float) -> None:
        """Text that shrinks to fit a cell."""
        if self.has_text and text:
            size *= min(1, (_SIDE - 4) / (shapes.text_width(text, size) or 1))
            label(self.above, text, x, y, size, **attributes)

    def _tile(self, place: int) -> str:
        tile = chr(self.layout.tiles[place - self.layout.rooms.count]) if self.landmarks else ""
        return tile if tile in self.landmarks and place not in self.taken else ""

    def _tags(self, place: int, state: int | None) -> None:
        if self.has_text and not self.layout.obstacles[place]:
            x, y = self._centre(place)
            for row, (kind, text) in enumerate(self.scene.tags(place, self.layer, state).items()):
                self.marks.add(kind)
                shapes.tag(self.above, kind, text, x + 2, y - 22.5 + 13 * row, 10)

    def _scenery(self, place: int) -> None:
        """A cell where the agent never stands, in this layer."""
        x, y = self._centre(place)
        if self.layout.obstacles[place]:
            self.marks.add("obstacle")
            self._square(place, palette.OBSTACLE, stroke=palette.OBSTACLE)
            return
        kind, fill, words = None, palette.BLANK, ""
        if place in self.portals:
            kind, fill, words = "portal", palette.PORTAL, self.portals[place]
        elif place in self.items:
            kind, fill, words = "item", palette.PAPER, self.items[place]
        elif place in self.locks:
            kind = "lock"
        self._square(place, fill)
        if kind:
            self._mark(kind, x, y - 1, 13)
        else:
            self.marks.add("blank")
        self._write(shortened(words, 12), x, y + 21, 11)
        self._corner(place, ["lock"] if place in self.locks and kind != "lock" else [])

    def _state(self, place: int, state: int, fill: str) -> None:
        (x, y), role = self._centre(place), self.scene.role(state)
        if self.model.role(state) == "out of time":
            self._square(place, palette.BLANK, data_state=state)
            self._write("time up", x, y, 12, fill=palette.FAINT)
            return
        if role and self.model.ends[state]:
            self._square(place, shapes.FILLS[role], data_state=state, fill_opacity=0.45)
            self._mark(role, x, y + 3, 18)
            self._write(self._tile(place) or role[0].upper(), x, y + 3, 15, font_weight="bold")
            return
        self._square(place, fill, data_state=state)
        if self.wedges:
            self._wedges(state, x, y)
        else:
            has_number = self.scene.shows("values") and self.has_text
            if self.scene.shows("policy"):
                self._policy(state, x, y, reach=16 if has_number else 21)
            if has_number and not (np.isnan(self.table.values[state]) and self.scene.shows("policy")):
                self.marks.add(text := value_text(self.table, state, self.written))
                self._write(text, x, y + 22 * self.scene.shows("policy"), 11.5 if self.scene.shows("policy") else 15)
        kinds = [role, "portal" if place in self.portals else None, "lock" if place in self.locks else None]
        if role not in ("goal", "trap") and (pending := self.scene.pending_role(place)):
            self._mark(f"{pending} if", x, y + 3, 18)
        if place in self.portals and self.scene.is_question:
            self._write(shortened(self.portals[place], 12), x, y + 21, 11)
        self._corner(place, [kind for kind in kinds if kind])

    def _corner(self, place: int, kinds: list[str]) -> None:
        """Small marks along the top of a cell: what it is on the left, and its wind on the right."""
        x, y = self._centre(place)
        radius = 5.5 if self.wedges else 7 if self.has_text else 12
        for index, kind in enumerate(kinds):
            self._mark(kind, x - _HALF + (2 * index + 1) * (radius + 2), y - _HALF + radius + 2, radius)
        if (tile := self._tile(place)) and self.has_text and not self.wedges and (not kinds or self.scene.is_question):
            self.marks.add("letter")
            self._write(tile, x - 23, y - 21 + 15 * bool(kinds), 11, font_weight="bold")
        right, down = self.winds[place - self.layout.rooms.count].tolist()
        if (right or down) and not self.wedges:
            self._mark("wind", x + 22, y - 21, 6.5, math.degrees(math.atan2(down, right)))
            self._write(brief(math.hypot(right, down)), x + 22, y - 9, 9, fill=palette.WIND)

    def _policy(self, state: int, x: float, y: float, reach: float) -> None:
        model, table = self.model, self.table
        best = [pair for pair in model.pairs(state) if table.best[pair]]
        if not best:
            self._mark("?" if table.unknown[state] else "×", x, y, 9 if self.has_text else 20)
        named = []
        for pair in best:
            action, role = int(model.pair_action[pair]), table.role(state, pair)
            is_chosen = role in ("best", "taken")
            if action >= FIRST_DOOR:
                named.append(("→ " if self.scene.is_door(pair) else "") + model.pair_name(pair))
                continue
            self.marks.add(role)
            if action == STAY:
                self.marks.add("stay")
                add(self.above, "circle", cx=x, cy=y, r=5 if is_chosen else 3.5)
                continue
            dx, dy = (step * reach / math.hypot(*STEPS[action]) for step in STEPS[action])
            back = 0.8 if len(best) == 1 else 0
            thickness = (2.8 if is_chosen else 1.2) * (1 if self.has_text else 1.7)
            shapes.arrow(self.above, (x - back * dx, y - back * dy), (x + dx, y + dy), thickness)
        if named:
            more = f" +{len(named) - 1}" if named[1:] else ""
            self.marks |= {"+N"} if more and self.has_text else set()
            self._write(shortened(named[0], 12) + more, x, y - 20 * (len(named) < len(best)), 12, font_weight="bold")
            if not self.has_text:
                self.marks.add("named")
                add(self.above, "rect", x=x - 7, y=y - 7, width=14, height=14)

    def _wedges(self, state: int, x: float, y: float) -> None:
        model, table = self.model, self.table
        moves = sorted((int(model.pair_action[p]), p) for p in model.pairs(state) if model.pair_action[p] < FIRST_DOOR)
        has_diagonals = any(move % 2 for move, _ in moves)
        shades = self.scene.q_scale.colours(table.q[[pair for _, pair in moves]])
        for (move, pair), shade in zip(moves, shades):
            dx, dy = STEPS[move]
            paint: dict[str, str | float] = {"fill": shade, "stroke": palette.RULE, "stroke_width": 0.5}
            if move == STAY:
                add(self.floor, "circle", cx=x, cy=y, r=9, **paint)
            else:
                rim = [(x + _HALF * a, y + _HALF * b) for a, b in _rim(dx, dy, 1 / 3 if has_diagonals else 1)]
                add(self.floor, "polygon", points=points([(x, y), *rim]), **paint)
            self.marks.add(text := q_text(model, table, pair, self.written))
            self.marks.add("disc" if move == STAY else "wedge")
            size = min(8.5, (19 if has_diagonals else 27) / shapes.text_width(text, 1))
            weight = (
                {"font_weight": "bold", "text_decoration": "underline"}
                if table.best[pair] and table.chances is None
                else {}
            )
            self.marks |= {"underline"} if weight and self.has_text else set()
            self._write(text, x + dx * (19.5 if has_diagonals else 17), y + dy * 21.5, size, **weight)
        add(self.floor, "rect", x=x - _HALF, y=y - _HALF, width=_SIDE, height=_SIDE, fill="none", stroke=palette.FAINT)

    def _barriers(self) -> None:
        layout, walls = self.layout, []
        for cell in np.flatnonzero(layout.walls | layout.blocks).tolist():
            x, y = self._centre(cell + layout.rooms.count)
            for move, (dx, dy) in enumerate(STEPS[:STAY]):
                if move in (UP, RIGHT, DOWN, LEFT) and layout.walls[cell] >> move & 1:
                    walls.append("M" + points((x + _HALF * a, y + _HALF * b) for a, b in _rim(dx, dy, 1)))
                elif layout.blocks[cell] >> move & 1:
                    away = 22 if move % 2 else 27
                    self._mark("block", x + away * dx, y + away * dy, 8, math.degrees(math.atan2(dy, dx)))
        width, height = layout.grid.width * _SIDE, layout.grid.height * _SIDE
        add(self.above, "rect", width=width, height=height, fill="none", stroke=palette.FAINT, stroke_width=1.5)
        if walls:
            self.marks.add("wall")
            add(self.above, "path", d="".join(walls), stroke=palette.INK, stroke_width=5, stroke_linecap="round")

    def _jumps(self) -> None:
        """Where a chosen action leads, or in the question any action, if that is sure and no neighbour."""
        scene, model, rooms = self.scene, self.model, self.layout.rooms.count
        pairs = scene.pairs_of(self.states) if scene.is_question else self.table.chosen[self.states]
        jumps: dict[tuple[int, int], set[float]] = {}
        for pair in pairs[pairs >= 0].tolist():
            state, outcome = int(model.pair_state[pair]), model.first_outcome[pair]
            place, landing = model.state_place[[state, model.next_state[outcome]]].tolist()
            is_sure = len(model.outcomes(pair)) == 1 and self.table.role(state, pair) != "mixed"
            if not is_sure or landing < rooms or self.winds[place - rooms].any():  # wind has marks of its own
                continue
            portal = entrance(scene, pair, landing)
            if portal is not None and scene.is_question:  # and so have portals
                continue
            tail = place if portal is None else portal
            if math.dist(self._centre(tail), self._centre(landing)) > 1.5 * _SIDE:
                jumps.setdefault((tail, landing), set()).update([model.reward[outcome]] * (portal is None))
        for (tail, head), paid in jumps.items() if len(jumps) <= _MOST_JUMPS else []:
            self._jump(self._centre(tail), self._centre(head), signed(paid.pop()) if len(paid) == 1 else "")

    def _jump(self, tail: Point, head: Point, reward: str) -> None:
        """A dashed arc that keeps to one side, clear of the arrows on its way."""
        length = math.dist(tail, head)
        (x, y), dx, dy = tail, (head[0] - tail[0]) / length, (head[1] - tail[1]) / length
        start, bend, base, tip = (
            (x + along * dx + across * dy, y + along * dy - across * dx)
            for along, across in ((12, 18), (length / 2, 34), (length - 18, 19), (length - 9, 16))
        )
        self.marks.add("jump")
        shape = f"M{points([start])}Q{points([bend, base])}"
        add(self.above, "path", d=shape, fill="none", stroke=palette.PORTAL_INK, stroke_width=2, stroke_dasharray="4 3")
        shapes.arrowhead(self.above, base, tip, 4.5, palette.PORTAL_INK)
        if reward and self.has_text:
            self.marks.add("paid jump")
            middle = [(a + 2 * b + c) / 4 for a, b, c in zip(start, bend, base)]
            shapes.tag(self.above, "paid jump", reward, middle[0], middle[1], 10)

    def _path(self) -> None:
        runs = stretches(self.scene, self.layer)
        strokes = ["M" + "L".join(points([self._centre(place)]) for place in run.tolist()) for run in runs]
        if strokes:
            self.marks.add("path")
            shapes.trail(self.routes, "".join(strokes), 5 if self.wedges else 13 if self.has_text else 24)

    def _coordinates(self) -> None:
        grid, side = self.layout.grid, _SIDE * self.zoom
        group = add(self.group, "g", fill=palette.FAINT)
        every = math.ceil((6 + 6 * max(len(str(grid.x(column))) for column in (0, grid.width - 1))) / side)
        y = grid.height * side + 10 if grid.from_bottom else 7
        for column in range(0, grid.width, every):
            label(group, str(grid.x(column)), self.left + (column + 0.5) * side, y, 10)
        for row in range(grid.height):
            label(group, str(grid.y(row)), self.left / 2 - 1, self.top + (row + 0.5) * side, 10)


def _rim(dx: int, dy: int, share: float) -> list[Point]:
    """Where a move's wedge meets the edge of a cell from −1 to 1. A straight move has this share of its side."""
    if dx and dy:
        return [(dx * share, dy), (dx, dy), (dx, dy * share)]
    return [(dx - dy * share, dy + dx * share), (dx + dy * share, dy - dx * share)]
