"""Decides what a table is: from what the user says, or from evidence, and never by guessing."""

import re
import shlex

from qldsl.formats.read import block_maze, edges, headings, legend, matrix_csv, symbols, transitions_csv
from qldsl.formats.read.matrix_csv import Doubt
from qldsl.formats.read.process import Process
from qldsl.formats.read.reading import KINDS, WHAT_IS_READ, Given, Misread, unknown_format
from qldsl.formats.read.records import headed
from qldsl.formats.read.roles import described, grid_statements
from qldsl.formats.read.sheet import Sheet
from qldsl.syntax import statements as st

_WORD = re.compile(r"([a-z])(?!\1)([a-z])(?!\1|\2)[a-z]")


def read(given: Given) -> tuple[str, list[st.Statement] | Process]:
    """The table's kind, and what it says."""
    kind = given.kind or ("grid" if given.legend else None)
    if kind in ("grid", "rewards"):
        return kind, _grid(given)
    sheet = Sheet(given.text, given.separator)
    records = None if kind == "matrix" else headed(sheet)
    has_actions = bool(records and records.header and "action" in headings.roles(records.header.cells))
    if kind in ("transitions", "log") or (has_actions and not kind):
        process = transitions_csv.read(sheet, records, kind)
        return "log" if process.chance is None else "transitions", process
    if kind == "edges" or records:
        return "edges", edges.read(given, sheet, records)
    found = matrix_csv.read(given, sheet)
    if not isinstance(found, Doubt):
        return "matrix", found
    if given.named is not None and not (found.fault and given.named.isdisjoint(("-1", " "))):
        return "grid", _grid(given)
    return "grid", _unasked(given, sheet, found)


def _grid(given: Given) -> list[st.Statement]:
    if given.named is not None and not given.legend and given.kind != "rewards" and symbols.is_drawing(given):
        return block_maze.read(given)
    return grid_statements(symbols.read(given), given)


def _unasked(given: Given, sheet: Sheet, doubt: Doubt) -> list[st.Statement]:
    """A grid of the usual symbols needs no asking. For any other table, each reading that it allows is offered."""
    cells = [cell for row in sheet.rows[:100] for cell in row.cells if cell]
    try:
        grid = symbols.read(given)
    except Misread as error:
        if doubt.could_be:
            raise _question(given, "", {"--as matrix": KINDS["matrix"]}, doubt) from None
        is_numeric = 4 * sum(map(sheet.is_number, cells)) > 3 * len(cells) and not any(map(str.isalpha, cells[:1]))
        if doubt.fault or not (is_numeric or _is_maze(given.text)):
            raise doubt.fault or unknown_format() from None
        raise Misread(error.message, f"{error.hint}. If it is no grid: {WHAT_IS_READ}", error.span) from None
    counts, height, width = grid.counts, len(grid.rows), len(grid.rows[0])
    strange = {symbol: count for symbol, count in sorted(counts.items()) if symbol not in legend.USUAL}
    are_few = len(strange) <= legend.MOST_SYMBOLS
    is_drawing = isinstance(grid.rows[0], str) and not (width > 1 and any(row.extent == width for row in sheet.rows))
    if is_drawing and strange and not (are_few and _is_maze(given.text)):
        raise unknown_format()
    if not strange or (is_drawing and not doubt.could_be):
        return grid_statements(grid, given)  # which asks for a legend if it needs one
    readings = {"--as matrix": KINDS["matrix"]} if doubt.could_be else {}
    if are_few:
        readings[f"--as grid {legend.template(strange, {})}"] = f"a maze, where {legend.FILL_IN}"
    words = [symbol for symbol in strange if symbol not in grid.numbers]
    if sum(strange.values()) > 2 * sum(map(strange.__getitem__, words)) and len(words) <= legend.MOST_SYMBOLS:
        readings[f"--as rewards {legend.template(words, {}) if words else ''}".strip()] = KINDS["rewards"]
    for kind, widths in (("edges", (2, 3)), ("transitions", (5,)), ("log", (4, 5))):
        if width in widths and not is_drawing:
            readings[f"--as {kind}"] = KINDS[kind]
    if not readings:
        raise unknown_format()
    holding = f" of {height:,} × {width:,} cells" + (f", with {described(strange)}," if are_few else "")
    is_plain = are_few and not any(map(sheet.is_word, cells)) and len({row.extent for row in sheet.rows} - {0}) == 1
    raise _question(given, holding, readings, doubt, is_foreign=not is_plain)


def _is_maze(text: str) -> bool:
    """Whether most lines are equally long, and made of a few characters, unlike prose or code."""
    lines = [line.rstrip() for line in text[:100_000].split("\n") if line.strip()]
    alike = [line for line in lines if len(line) == len(lines[len(lines) // 2])]
    drawing = "".join(alike)
    are_few = len(set(drawing)) <= min(legend.MOST_SYMBOLS, 0.8 * len(drawing))
    return 2 * len(alike) > len(lines) and are_few and 2 * sum(map(bool, map(_WORD.search, alike))) < len(alike)


def _question(given: Given, holding: str, readings: dict[str, str], doubt: Doubt, is_foreign: bool = False) -> Misread:
    kinds = [kind.partition(",")[0] for kind in readings.values()]
    could_be = ", ".join(kinds[:-1]) + " or " * (len(kinds) > 1) + kinds[-1]
    message = f"this table{holding} may be {could_be}, and nothing in it says what it means"
    command = f"qldsl solve {shlex.quote(given.name)}"
    hints = [f"for {kind}: `{command} {options}`" for options, kind in readings.items()]
    hint = "; ".join(hints) + "; in Python, `kind=` and `legend=`" + (f". Else: {WHAT_IS_READ}" if is_foreign else "")
    if doubt.fault:
        return Misread(f"{message}; as an R matrix it fails, since {doubt.fault.message}", hint, doubt.fault.span)
    return Misread(message, hint)
