"""Someone's map of moves or of values, laid over the grid that it is about.

People separate cells in many ways, and add or leave out coordinates, borders, walls and ends. Each way to read the
text is tried, and the one that best fits the world's own shape is taken.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from qldsl.formats.read.answer_words import ALPHABETS, WORDS
from qldsl.formats.read.cells import is_figure
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.sheet import Sheet
from qldsl.model.model import Model
from qldsl.model.rows import Mask

Row = list[str]
IsEntry = Callable[[str], bool]

_FILLER = re.compile(
    r"[^\w↑→↓←^<>]*|[xgthfco]|goal|wall|trap|pit|hole|cliff|start|end|exit|term\w*|block\w*|none|nan|null"
)
_KEY = re.compile(r"\((([a-z] |[?×] |where a cell).*)\)")
_INTEGER = re.compile(r"-?\d{1,9}")
_MOST_NOTES, _MOST_MARGIN, _MOST_A_CELL = 40, 12, 500


class _Line(NamedTuple):
    """A row of the world's grid."""

    y: int
    first_cell: int
    asked: list[int]
    """The columns that need an entry."""
    open: list[int]
    """Those that are no obstacle."""


def read_map(text: str, model: Model, layer: int, asked: Mask) -> dict[int, str]:
    """What is written for each of the `asked` states of a layer. Empty if the text is no map of this grid."""
    layout, grid = model.layout, model.layout.grid
    if len(text) > _MOST_A_CELL * (layout.n_cells + _MOST_NOTES):
        return {}
    lines = [line for line in re.sub(r"\][\s,]*\[", "\n", text).split("\n") if line.strip(" \t,;")]
    within = np.array(model.layer_states(layer))
    states = within[asked[within] & (model.state_place[within] >= layout.rooms.count)]
    if not len(states) or len(lines) > 2 * grid.height + _MOST_NOTES:
        return {}
    cells = model.state_place[states] - layout.rooms.count
    is_asked, is_open = np.isin(np.arange(layout.n_cells), cells), ~layout.obstacles[layout.rooms.count :]
    world = [
        _Line(
            grid.y(row),
            first,
            *(np.flatnonzero(each[first : first + grid.width]).tolist() for each in (is_asked, is_open)),
        )
        for row, first in enumerate(range(0, layout.n_cells, grid.width))
    ]
    keys = [found[1] for line in lines if (found := _KEY.fullmatch(line.strip()))]
    key = {entry[0]: entry[2:] for each in keys for entry in each.split(", ") if re.match("[a-z] ", entry)}
    lines = [re.sub(r"[][]|(?<!\w)'|'(?!\w)", "", line) for line in lines if not _KEY.fullmatch(line.strip())]
    least, best = len(states) / 3, dict[int, str]()
    split = cache(_split)
    for alphabet in (*ALPHABETS, None):  # numbers last, since coordinates could pass for values
        if best and least < 1:
            break
        for misfit, reading in _readings(lines, world, grid.width, alphabet, key, split):
            if misfit < least:
                least, best = misfit, reading
            if not least:
                break
    return {state: best[cell] for state, cell in zip(states.tolist(), cells.tolist())} if best else {}


def read_number_grid(text: str) -> dict[str, str]:
    """The cells, by state, of the grid that qldsl prints for a world of numbers. Its columns are set right."""
    header, *lines = text.split("\n")
    if not (axes := re.match(r" *(\S+) (?:\\ (\S+)|(?= *\+0 ))", header)):
        return {}
    heads = {found.end(): found[0] for found in re.finditer(r"\S+", header) if _INTEGER.fullmatch(found[0].lstrip("+"))}
    others = "".join(f", {found}" for found in re.findall(r"[( ]with (.*?); `--from`", text))
    cells = {}
    for side, *row in filter(None, (list(re.finditer(r"\S+", line)) for line in lines)):
        for cell in (cell for cell in row if _INTEGER.fullmatch(side[0]) and cell.end() in heads):
            head = heads[cell.end()]
            name = f"{axes[1]}={side[0]}, {axes[2]}={head}" if axes[2] else f"{axes[1]}={int(side[0]) + int(head)}"
            cells[name + others] = cell[0].rstrip("*")
    return cells


def _readings(
    lines: list[str],
    world: list[_Line],
    width: int,
    alphabet: dict[str, str] | None,
    key: dict[str, str],
    split: Callable[[str, str], list[Row]],
) -> Iterator[tuple[float, dict[int, str]]]:
    """Each with its misfit: the cells that it leaves without an entry, and a little for each other oddity."""
    is_entry = cache(_entry_test(alphabet, key))
    spelt = cache(partial(_spelt, is_entry=is_entry, key=key))
    plain = [line for line in lines if not _is_prose(line, is_entry, alphabet or {})]
    for text, separator in product(dict.fromkeys(map("\n".join, (plain, lines))), [*"\t;,| ", ""]):
        rows = [row for row in split(text, separator) if any(map(is_entry, row))]
        for pairs in _paired(rows, world, width):
            margin = min(next((i for i, cell in enumerate(row) if is_entry(cell)), 0) for row, _ in pairs)
            for skipped in range(min(margin, _MOST_MARGIN) + 1):
                fits = [_fit(row, line, skipped, width, separator, is_entry) for row, line in pairs]
                if (misfit := sum(each for each, _ in fits)) < np.inf:
                    yield misfit, {cell: spelt(written) for _, found in fits for cell, written in found.items()}


def _entry_test(alphabet: dict[str, str] | None, key: dict[str, str]) -> IsEntry:
    """For moves in this alphabet, or for numbers."""

    def is_entry(cell: str) -> bool:
        if cell in ("?", "×") or alphabet is None:
            return cell in ("?", "×") or is_figure(cell)
        parts = re.findall(r"[^\s,;/|&+]+", cell if "s" in alphabet else _without_start(cell))
        return bool(parts) and all(
            part.lower() in (*WORDS, "or") or all(each in key or each.lower() in alphabet for each in part)
            for part in parts
        )

    return is_entry


def _without_start(cell: str) -> str:
    return re.sub(r"^S(?![A-Za-z]{3})|(?<![A-Za-z])S$", "", cell).strip()


def _spelt(cell: str, is_entry: IsEntry, key: dict[str, str]) -> str:
    """Without the map's own marks. S is the start unless the map is in compass points."""
    cell = cell if is_entry("S") else _without_start(cell)
    if cell.lower() not in WORDS and is_entry(cell) and any(character in key for character in cell):
        return ", ".join(key.get(character, character) for character in cell)
    return "" if _FILLER.fullmatch(cell.lower()) and (cell in ("?", "×") or not is_entry(cell)) else cell


def _is_prose(line: str, is_entry: IsEntry, alphabet: dict[str, str]) -> bool:
    """A title, a name or a key."""
    words = re.findall(r"[^\s,;|\"]+", line)
    others = [word.lower() for word in words if not is_entry(word)]
    prose = [
        word
        for word in others
        if re.search(r"[^\W\d_]{3}", word) and not _FILLER.fullmatch(word) and set(word) - {*alphabet, *"#.gtxshfwco"}
    ]
    return bool(prose) and (len(prose) >= len(words) - len(others) or prose[0].endswith(":"))


def _split(text: str, separator: str) -> list[Row]:
    """With no separator, a cell is a character."""
    if not separator:
        return [re.findall(r"^ *-?\d+|.", line.rstrip()) for line in text.replace('"', "").split("\n")]
    text = re.sub("[|│]", " ", text) if separator == " " else text
    with suppress(Misread):
        return [row.cells for row in Sheet(text, separator).rows] if separator in text + " " else []
    return []


def _paired(rows: list[Row], world: list[_Line], width: int) -> Iterator[list[tuple[Row, _Line]]]:
    """Rows with the world's, with and without what may be coordinates. A row that needs no entry may be missing."""
    bodies = [body for ruler, body in ((rows[:1], rows[1:]), (rows[-1:], rows[:-1])) if _is_ruler(ruler, width)]
    asked = [line for line in world if line.asked]
    for body in (*bodies, rows):
        firsts = [next(index for index, cell in enumerate(row) if cell.strip()) for row in body]
        labels = [row[first].strip().rstrip(":") for row, first in zip(body, firsts)]
        bare = [row[first + 1 :] for row, first in zip(body, firsts)]
        by_y = dict(zip(labels, bare))
        fitting = [lines for lines in (asked, [line for line in world if line.open], world) if len(lines) == len(body)]
        if body is rows or not _counts(labels):  # numbers that count down the side, under a ruler, are one too
            yield from (list(zip(body, lines)) for lines in fitting[:1])
        if len(by_y) == len(body) and {str(line.y) for line in world} >= by_y.keys() >= {str(line.y) for line in asked}:
            yield [(by_y[str(line.y)], line) for line in asked]
        yield from (list(zip(bare, lines)) for lines in fitting[:1] if _counts(labels))


def _is_ruler(rows: list[Row], width: int) -> bool:
    numbers = [cell for row in rows for cell in row if is_figure(cell)]
    return len(numbers) == width and _counts(numbers)


def _counts(cells: list[str]) -> bool:
    """Whether they are whole numbers that go up by one, or down."""
    return all(map(_INTEGER.fullmatch, cells)) and {int(a) - int(b) for a, b in pairwise(cells)} in ({1}, {-1}, set())


def _fit(
    row: Row, line: _Line, skipped: int, width: int, separator: str, is_entry: IsEntry
) -> tuple[float, dict[int, str]]:
    """By position; or if the row is short because its walls or ends are left out, in order."""
    window, entries = row[skipped : skipped + width], list(filter(is_entry, row))
    misfit, found = np.inf, {}
    least = width if separator == " " else max(line.asked, default=-1) + 1
    if len(window) >= least and not any(map(is_entry, row[skipped + width :])):
        found = dict(enumerate(window))
        outside = sum(bool(cell.strip()) for cell in row[:skipped] + row[skipped + width :]) + width - len(window)
        misfit = sum(not is_entry(window[column]) for column in line.asked) + outside / 1e6
    if misfit >= 1 and len(row) < width + 2 * skipped and " " not in row[skipped:]:
        for columns in (line.open, line.asked):
            if len(columns) == len(entries):
                misfit, found = 1e-3, dict(zip(columns, entries))
    return misfit, {line.first_cell + column: found[column].strip() for column in line.asked if found}
