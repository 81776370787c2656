"""Finds the answer in a file: JSON, a workbook, an array, qldsl's own output, a map, a list or a table."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from qldsl.experiment import answers
from qldsl.experiment.answers import Answer, Question
from qldsl.formats.read import binary
from qldsl.formats.read.answer_cells import with_cell_names
from qldsl.formats.read.answer_csv import Labelled, read_answer, split_columns, without_numbering
from qldsl.formats.read.answer_list import Listing, read_bare, read_labelled
from qldsl.formats.read.answer_map import read_map, read_number_grid
from qldsl.formats.read.answer_words import spellings
from qldsl.formats.read.cells import is_figure
from qldsl.formats.read.reading import WHOLE, Misread
from qldsl.formats.read.sheet import Sheet
from qldsl.report import FORMAT_VERSION
from qldsl.source.diagnostics import Source, WorldError
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support.errors import UsageError
from qldsl.support.words import counted, normal

_SECTION = re.compile(r"(Policy|Values)(?:: the index of .*|((?: with | to ).*))?\n|(Policy|Values|Q)  +\S|state,")
_HEADING = re.compile(r"(?im)^(?:optimal )?(?:(policy)|values?(?: function)?|utilities):? *$")
_NOTHING = re.compile(r"(?i)|[-–—·?×#]|nan|none|null|cannot finish|\((goal|trap|out of time|cannot finish)\)")


def read_any(question: Question, given: Any) -> Answer:
    """A path, a map's rows, or whatever else `answers` reads."""
    if isinstance(given, str | os.PathLike):
        return _from_file(question, Path(given))
    model = question.model
    is_rows = isinstance(given, list) or (isinstance(given, np.ndarray) and given.ndim > 0)
    if is_rows and 0 < len(given) == model.layout.grid.height != model.n_states:
        return _from_rows(question, [row.tolist() if isinstance(row, np.ndarray) else row for row in given])
    return answers.from_object(question, given)


def _from_file(question: Question, path: Path) -> Answer:
    source = Source("")
    try:
        source = Source(_text_of(Files().read(path)))
        return (
            _from_json(question, source.text)
            or _from_sections(question, source.text)
            or _from_text(question, source.text)
        )
    except Unreadable as error:
        raise UsageError(str(error)) from None
    except Misread as error:
        where = "" if error.span == WHOLE else f"line {source.position(error.span[0])[0]}: "
        raise UsageError(where + error.message + f"; {error.hint}" * bool(error.hint)) from None


def _from_rows(question: Question, rows: Any) -> Answer:
    """A list, or a list of lists, as if it had been typed."""

    def written(item: Any, joints: str) -> str:
        if isinstance(item, list) and joints:
            return joints[0].join(written(each, joints[1:]) for each in item)
        return "·" if item is None or item == "" else str(item)

    try:
        return _from_text(question, written(rows, "\n\t/"))
    except Misread as error:
        raise UsageError(error.message) from None


def _text_of(data: bytes) -> str:
    if data.startswith(b"\x93NUMPY"):
        table = binary.array(data)
        return binary.array_as_csv(table[:, None] if table.ndim == 1 else table)
    if data.startswith(b"PK\3\4") and "xl/workbook.xml" in binary.members(data):
        return binary.workbook_as_csv(data)
    try:
        return normal(decode(data, "").text)
    except WorldError:
        raise Misread("this file is not UTF-8 text, xlsx or npy", "save it as text or CSV in UTF-8") from None


def _from_json(question: Question, text: str) -> Answer | None:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("["):  # as Python prints a list
            return None
        raise UsageError(f"this is not valid JSON: {error}") from None
    if isinstance(saved, list):
        return _from_rows(question, saved)
    if isinstance(saved.get("format"), int) and saved["format"] > FORMAT_VERSION:
        raise UsageError(f"this result has format {saved['format']}, which needs a newer qldsl")
    parts = {key.lower(): part for key, part in saved.items() if key not in question.model.state_numbers}
    policy = "chances" if "chances" in parts else "policy"
    readers = {
        "q": answers.from_q,
        "values": answers.from_values,
        "v": answers.from_values,
        policy: answers.from_mapping,
    }
    found = [
        read(question, parts[key]) if isinstance(parts[key], dict) else _from_rows(question, parts[key])
        for key, read in readers.items()
        if isinstance(parts.get(key), dict | list)
    ]
    if not found and isinstance(saved.get("format"), int):
        raise UsageError("this result holds no policy; save it with `--show policy` or `--show q`")
    return _merged(found) if found else answers.from_mapping(question, saved)


def _from_sections(question: Question, text: str) -> Answer | None:
    """Values, a policy and Q under their headings, as qldsl prints them. What else is there is passed over."""
    model, found = question.model, []
    if columns := split_columns(text):
        return _merged([_from_text(question, each) for each in columns])
    text = _HEADING.sub(lambda heading: "Policy" if heading[1] else "Values", text)
    blocks = [(head, block) for block in re.split(r"\n *\n", text) if (head := _SECTION.match(block.lstrip("\n")))]
    if len(blocks) < 2 and all(head[0] == "state," for head, _ in blocks):
        return None
    layers = {model.layer_name(layer): layer for layer in np.unique(model.state_layer).tolist()}
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for head, block in blocks:
        body = block.lstrip("\n").partition("\n")[2]
        layer = layers.get(head[2] or "")
        if head[1] and layer is not None and not question.valued[model.layer_states(layer)].any():
            continue
        if head[1] and (drawn := read_number_grid(body) or _map(question, body, layer, head[1] == "Values")):
            cells[head[1]] |= drawn
        elif head[3] in ("Policy", "Values"):
            cells[head[3]] |= {row[0]: row[2].strip() for line in body.split("\n") if (row := line.partition("  "))[2]}
        elif head[2]:
            raise UsageError(f"the map under `{head[0].strip()}` cannot be read; save it with `--format csv`")
        else:
            found.append(_printed_q(question, block) if head[3] else _from_text(question, body if head[1] else block))
    found += [_from_listing(question, Listing([*own], [*own.values()], name), True) for name, own in cells.items()]
    return _merged(found) if found else None


def _printed_q(question: Question, text: str) -> Answer:
    sheet = Sheet(re.sub("  +", "\t", text.lstrip("\n")), "\t")
    header, *rows = sheet.rows
    if any(len(row.cells) != len(header.cells) for row in rows):
        return _from_text(question, text)
    numbers = [sheet.numbers(row, range(1, len(row.cells))) for row in rows]
    return answers.from_labelled(question, Labelled([row.cells[0] for row in rows], header.cells[1:], numbers))


def _merged(parts: list[Answer]) -> Answer:
    lists, tables = [part for part in parts if part.lists_actions], [part for part in parts if part.q is not None]
    values = [part.values for part in parts if part.values is not None]
    if max(len(lists), len(tables), len(values)) > 1:
        raise UsageError("this file holds two answers of one kind; keep the one that is meant")
    return [*lists, *tables, *parts][0]._replace(q=tables[0].q if tables else None, values=next(iter(values), None))


def _map(question: Question, text: str, layer: int | None, has_values: bool) -> dict[str, str]:
    """A map of moves need not say `exit`, where there is nothing else to do."""
    model = question.model
    if layer is None or not model.layout.n_cells:
        return {}
    exits = np.zeros(model.n_states, bool) if model.exits is None else model.exits != 0
    cells = read_map(text, model, layer, question.valued & ~exits)
    if cells and exits.any():
        if has_values or any(map(is_figure, cells.values())):
            cells = read_map(text, model, layer, question.valued) or cells
        else:
            cells |= {state: "exit" for state in model.layer_states(layer) if exits[state]}
    return {model.state_names[state]: cell for state, cell in cells.items()}


def _from_text(question: Question, text: str) -> Answer:
    model = question.model
    states, actions, grid = model.state_names[: model.n_listed], question.actions, model.layout.grid
    text = with_cell_names(text, grid) if grid.width else text
    text = re.sub(r"(?s)^\s*(?:np\.)?array\((.*\])[^]]*$", r"\1", text)
    names_cells = len(re.findall(r"(?m)^\W*\(-?\d+, ?-?\d+\)", text[:10_000])) > 1
    if not names_cells and (drawn := _map(question, text, int(model.state_layer[model.starts[0]]), False)):
        return _from_listing(question, Listing([*drawn], [*drawn.values()]), True)
    text = without_numbering(text, states, actions)
    try:
        table = read_answer(text, states, actions)
    except Misread as error:
        table, fault = None, error
    else:
        fault = Misread("this table has no numbers")
    if isinstance(table, dict):
        return answers.from_mapping(question, table)
    orders = [states, model.names(np.flatnonzero(~model.ends)), model.layout.names(np.arange(model.layout.n_places))]
    listing = None
    if table is None or not _is_surely_q(question, table, actions):
        listing = read_labelled(text, question.is_place) or (
            read_bare(text, orders) if len(model.columns) > 1 else None
        )
    if listing and (listing.heading or 2 * len(listing.cells) >= len(orders[1]) or not is_figure(listing.cells[0])):
        return _from_listing(question, listing, False)
    if table is not None and np.size(table.rows) and not np.isnan(table.rows).all():
        return answers.from_labelled(question, table)
    is_like_a_map = grid.width and text.strip().count("\n") < min(grid.height + 3, len(states) - 1)
    if text.strip() and (is_like_a_map or not re.search(r"\d", text)):
        shape = f"a map of {counted(grid.height, 'row')} of {grid.width} cells, " * bool(grid.width)
        raise Misread(f"this is not {shape}a list with an answer for each of {len(states):,} states, or a Q table")
    raise fault


def _is_surely_q(question: Question, table: Labelled, actions: list[str]) -> bool:
    """A state's number and its value could pass for a bare table of two actions."""
    if table.actions is actions:
        return len(actions) > 2
    return len(table.actions) == len(actions) and set(table.actions) <= question.spellings(actions).keys()


def _from_listing(question: Question, listing: Listing, is_map: bool) -> Answer:
    """What a map leaves out, such as other layers, is left blank."""
    answers.refuse_twice("state", listing.states)
    cells = {
        state: None if _NOTHING.fullmatch(cell) or question.needs_nothing(state) else cell
        for state, cell in zip(listing.states, listing.cells)
    }
    blanks = dict.fromkeys(question.model.state_names if is_map else ())
    written = [cell for cell in cells.values() if cell]
    known = spellings(question.model.column_names)
    numerals = sum(is_figure(cell) and cell not in known for cell in written)
    if listing.holds_values is False or not (listing.holds_values or 2 * numerals > len(written)):
        return answers.from_mapping(question, blanks | cells)
    sheet = Sheet("\n".join(written), "\0")
    try:
        numbers = {state: sheet.numbers(row, [0])[0] for state, row in zip(filter(cells.get, cells), sheet.rows)}
    except Misread as error:
        raise Misread(error.message, error.hint) from None
    read = answers.from_values if listing.holds_values else answers.from_mapping
    return read(question, blanks | cells | numbers)
