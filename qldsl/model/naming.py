"""Reads a state's name as it is printed: `hall with key, charge=3 to lab`, or `cash=50`."""

import re

from qldsl.model.layers import Holdings, Layers
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean

_WITH = re.compile(r" with (?=([^\s,=]+))")


def split_name(layers: Layers, name: str) -> tuple[str, Holdings | None, str | None]:
    """Its place, which may be empty, what it holds, and its goal."""
    bits = {item.name: 1 << bit for bit, item in enumerate(layers.items)}
    variables = {variable.name: index for index, variable in enumerate(layers.variables)}
    # A room's own name may hold these words, so they count from the first `with` that something known follows.
    known_after = (each for each in _WITH.finditer(name) if each[1] in bits or each[1] in variables)
    first = next((each.start() for each in known_after), 0)
    room, name = name[:first], name[first:]
    name, to, goal = name.rpartition(" to ") if " to " in name else (name, "", "")
    place, has_place, held = f" {name}".partition(" with ")
    if not has_place and "=" in name and layers.variables:
        place, held = "", name
    items, values = 0, {}
    for part in re.split(r"\s*,\s*", held.strip()) if held else ():
        key, is_value, value = (each.strip() for each in part.partition("="))
        if key not in (known := variables if is_value else bits):
            raise UsageError(f"there is no {'variable' if is_value else 'item'} `{key}`{did_you_mean(key, known)}")
        if not is_value:
            items |= bits[key]
        elif value in (variable := layers.variables[variables[key]]).values:
            values[variables[key]] = variable.values.index(value)
        else:
            raise UsageError(f"`{key}` has no value `{value}`; its values are {variable.listed()}")
    return (room + place).strip(), Holdings(items, values) if held else None, goal.strip() if to else None
