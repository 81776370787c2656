"""A legend: which of a grid's symbols are floor, walls, starts, goals and traps."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from qldsl.formats.read.cells import without_point
from qldsl.support.errors import UsageError
from qldsl.support.words import listed, normal

MARKS = {"floor": ".", "wall": "#", "start": "S", "goal": "G", "trap": "T"}
ROLES = tuple(MARKS)
USUAL = {".": "floor", " ": "floor", "#": "wall", "█": "wall", "S": "start", "G": "goal"}
FILL_IN = f"each `?` is {listed(ROLES, joint='or')}"
MOST_SYMBOLS = 16

_ENTRY = re.compile(r"(.+?)=\s*(\w+|\?)\s*(?:[,;]|$)", re.DOTALL)
_EXAMPLE = '"0=floor,1=wall,2=start,3=goal"'


def parse(given: Any) -> dict[str, str]:
    """From text such as `0=floor,1=wall`, or from a dictionary."""
    entries: list[tuple[Any, Any]] = [*given.items()] if isinstance(given, Mapping) else []
    at, text = 0, "" if isinstance(given, Mapping) else str(given).rstrip()
    while found := _ENTRY.match(text, at):
        entries.append((found[1], found[2]))
        at = found.end()
    if at < len(text) or not entries or (text and any("=" in symbol.strip()[1:-1] for symbol, _ in entries)):
        raise UsageError(f"a legend is SYMBOL=ROLE, with commas between, as in {_EXAMPLE}; this is `{given}`")
    legend: dict[str, str] = {}
    for key, value in entries:
        symbol, role = _symbol(key), str(value).lower().replace("obstacle", "wall")
        if role not in ROLES:
            raise UsageError(f"in the legend, `{symbol}` must be {listed(ROLES, joint='or')}, not `{value}`")
        if legend.setdefault(symbol, role) != role:
            raise UsageError(f"the legend makes `{symbol}` both {legend[symbol]} and {role}")
    return legend


def _symbol(key: Any) -> str:
    text = normal(str(int(key) if isinstance(key, bool) else key)).strip()
    if len(text) > 1 and text[0] == text[-1] in "\"'":
        text = text[1:-1].strip()
    return " " if text in ("", "space") else without_point(text)


def template(symbols: Iterable[str], known: Mapping[str, str]) -> str:
    """The option, with a `?` for each symbol that has no role yet."""
    entries = {**known, **dict.fromkeys(symbols, "?")}
    text = ",".join(f"{'space' if symbol == ' ' else symbol[:20]}={role}" for symbol, role in entries.items())
    return "--legend " + (shlex.quote(text) if set(text) & set('"$`\\!') else f'"{text}"')
