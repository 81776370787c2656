"""Tables as programs write them: JSON, and the brackets of MATLAB and Python."""

import json
import re
from collections.abc import Iterator
from typing import Any

from qldsl.formats.read.reading import WHAT_IS_READ, WHOLE, Misread, Offsets, filled_lines
from qldsl.support.words import listed

Found = list[tuple[list[str], Offsets]]
"""Each row's cells, and where it stands."""

_STRING = r""""(?:\\.|[^"\\\n])*+"|(?<![\]\w])'[^'\n]*+'"""
_PREAMBLE = r"\s*+(?:[%#]|//|import |from \S+ import |clear\b|clc\b|\w+ *= *[-\d.]).*+"
_OPENING = re.compile(rf"(?:{_PREAMBLE})*+\s*+(?P<name>[\w.]+ *=\s*)?(?:[\w.]+\(\s*)*+(?=\[\s*[^\]\s])")
_OBJECT = re.compile(r'(?:\s*+(?://|```).*+)*+\s*\{\s*["/]')
_WALLS = r"#(?:[ \t,;]++[#.SG])++(?=[ \t,;]*+[\]\n])|#(?=[,;\]])"  # `# . G` is a row, not a remark
_REMARK = re.compile(rf"({_STRING}|{_WALLS})|(?:[%#]|//).*|\.\.\..*\n")
_BRACKET = re.compile(rf"{_STRING}|[\[\]]")
_CELL = re.compile(rf"{_STRING}|[^\s,;]+")
_FLAT_ROW = re.compile(rf"(?:{_STRING}|[^;\n])++")
_CLOSING = re.compile(r"(\s*(, *(dtype *= *)?[\w.]+ *)?\))*+[ \t,]*+(;|\n|$)")
_INFINITY = re.compile(r"(?:np|numpy|math)\.(?=inf|nan)", re.IGNORECASE)
_JSON_ROW = re.compile(rf'\[(?:{_STRING}|[^\[\]{{}}"])*+\]|\{{(?:{_STRING}|[^{{}}"])*+\}}')


def is_bracketed(text: str) -> bool:
    return bool(_OBJECT.match(text) or _OPENING.match(text))


def bracketed_rows(text: str) -> Found | None:
    """None if the text is not of this kind."""
    if not is_bracketed(text):
        return None
    try:
        return _json_rows(text)
    except (ValueError, RecursionError) as error:
        if opening := _OPENING.match(text):
            return _code_rows(text, opening)
        at = min(getattr(error, "pos", 0), len(text.rstrip()))
        raise Misread("this is not valid JSON", "look for a missing comma, quote or bracket", (at, at + 1)) from None


def _json_rows(text: str) -> Found:
    lines = [line.text.strip() for line in filled_lines(text)]
    is_json_lines = len(lines) > 1 and all(line[0] == "{" and line[-1] == "}" for line in lines)
    try:
        document = json.loads(f"[{','.join(lines)}]" if is_json_lines else text)
    except json.JSONDecodeError:
        document = json.loads(text)  # for the error's true place
    tables = list(_tables(document, ""))
    # A list of names beside a table is no rival to it.
    tables = [(key, rows) for key, rows in tables if not isinstance(rows[0], str)] or tables
    if len(tables) > 1:
        keys = listed([f"`{key}`" for key, _ in tables])
        raise Misread(f"this JSON holds several tables: {keys}", f"keep only the one that is the world; {WHAT_IS_READ}")
    if not tables:
        return []
    ((key, rows),) = tables
    start = max(text.find(f'"{key}"'), 0) if key else 0
    places = (found.span() for found in _JSON_ROW.finditer(text, start))
    header = [(list(rows[0]), WHOLE)] if isinstance(rows[0], dict) else []
    if header:
        rows = [[row.get(name) for name in rows[0]] for row in rows]
    elif isinstance(rows[0], list) and all(isinstance(cell, list) for cell in rows[0]):
        return []
    return [*header, *(([*map(_json_cell, row)], next(places, WHOLE)) for row in rows)]


def _tables(value: Any, key: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _tables(inner, name)
    elif isinstance(value, list) and set(map(type, value)) in ({list}, {dict}, {str}):
        yield key, value


def _json_cell(value: Any) -> str:
    if type(value) in (int, float, str):
        return str(value).strip()
    if isinstance(value, list):
        return f"({','.join(map(_json_cell, value))})"
    return "null" if value is None else str(int(value) if isinstance(value, bool) else value)


def _code_rows(text: str, opening: re.Match[str]) -> Found | None:
    start = opening.end()
    code = " " * start + _REMARK.sub(lambda found: found[1] or " " * len(found[0]), text[start:])
    opened: list[int] = []
    outer: list[Offsets] = []
    inner: list[Offsets] = []
    for found in _BRACKET.finditer(code):
        if found[0] == "[":
            opened.append(found.end())
            if len(opened) > 2:
                return []
        elif found[0] == "]" and opened:
            (inner if len(opened) == 2 else outer).append((opened.pop(), found.start()))
    if opened:
        raise Misread(
            "this `[` is never closed", "if the file was cut short, copy it again", (opened[-1] - 1, opened[-1])
        )
    for _, end in outer:
        if not _CLOSING.match(code, end + 1):
            if not opening["name"] and not inner:  # a CSV whose first cell has brackets
                return None
            raise Misread("something is done to this table after its `]`", "save the result instead", (end, end + 2))
    if len(outer) > 1 and (inner or opening["name"]):
        raise Misread("this is a second table", "keep only the one that is the world", outer[1])
    spans = inner or [found.span() for span in outer for found in _FLAT_ROW.finditer(code, *span)]
    rows = [(_CELL.findall(_INFINITY.sub("", code[first:last])), (first, last)) for first, last in spans]
    if not inner and all(cell[0] in "'\"" for cells, _ in rows for cell in cells):  # a string for each row
        return [([*map(str.strip, cell[1:-1])], span) for cells, span in rows for cell in cells]
    return [
        ([cell[1:-1].strip() if cell[0] in "'\"" else cell for cell in cells], span) for cells, span in rows if cells
    ]
