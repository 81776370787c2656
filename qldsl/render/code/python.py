"""A policy as a module for Python and MicroPython that imports nothing. Users' names stand only in escaped strings."""

import keyword
from collections.abc import Iterable, Iterator

from qldsl.model.model import Model
from qldsl.render.code.lookup import Lookup, identifiers, lookup_of
from qldsl.report import Report

_ROW = 28
_HEX = "\\x"
_INDEX = """

def _index(part, value, indices):
    key = value if value in indices or value is None else str(value)
    if key not in indices:
        raise ValueError("%s cannot be %r" % (part, value))
    return indices[key]
"""


def report(found: Report) -> str:
    return "".join(line + "\n" for line in _lines(found.model, lookup_of(found)))


def _lines(model: Model, lookup: Lookup) -> Iterator[str]:
    # Two lines of our own come first, since Python obeys a `coding:` in either.
    yield '"""Written by qldsl. Call act with the parts of a state."""'
    yield ""
    yield from (f"# {ascii(note)[1:-1]}" for note in lookup.notes)
    yield ""
    yield from ("ACTIONS = (", *(f"    {name!a}," for name in model.column_names), ")")
    if any(axis.role == "room" for axis in lookup.axes):
        yield from _numbering("_ROOMS", model.layout.rooms)
    for index, axis in enumerate(lookup.axes):
        if axis.role == "variable":
            yield from _numbering(f"_VALUES_{index}", axis.values)
    if len(model.layers.goals):
        yield from _numbering("_GOALS", model.layers.goals.tolist())
    data = lookup.entries.astype(lookup.entries.dtype.newbyteorder("<")).tobytes()
    yield "_TABLE = ("
    yield from (f'    b"\\x{data[at : at + _ROW].hex(" ").replace(" ", _HEX)}"' for at in range(0, len(data), _ROW))
    yield ")"
    yield from _helpers(model)
    yield from _function(model, lookup)


def _helpers(model: Model) -> Iterator[str]:
    grid, rooms = model.layout.grid, model.layout.rooms.count
    yield _INDEX
    if model.layout.n_cells:
        xs, ys = (
            range(first, first + size) for first, size in ((grid.first_x, grid.width), (grid.first_y, grid.height))
        )
        row = f"({grid.y(0)} - y)" if grid.from_bottom else f"(y - {grid.first_y})" if grid.first_y else "y"
        shift = f" + {rooms - grid.first_x}" if rooms != grid.first_x else ""
        yield from ("", "def _cell(x, y):")
        yield f"    if x is None or y is None or not ({xs[0]} <= x <= {xs[-1]} and {ys[0]} <= y <= {ys[-1]}):"
        yield '        raise ValueError("there is no cell (%r, %r)" % (x, y))'
        yield from (f"    return {row} * {grid.width} + x{shift}", "")


def _function(model: Model, lookup: Lookup) -> Iterator[str]:
    axes, width = lookup.axes, lookup.entries.itemsize
    names = identifiers((axis.name for axis in axes), lambda name: name != "ACTIONS" and not keyword.iskeyword(name))
    role = {axis.role: name for axis, name in zip(axes, names)}
    renamed = [(name, axis.name) for axis, name in zip(axes, names) if name != axis.name]
    is_mixed = "x" in role and "room" in role
    parameters = [f"{name}=None" for name in names] if renamed or is_mixed else names
    yield from ("", f"def act({', '.join(parameters)}{', **_named' if renamed else ''}):")
    yield '''    """The action's name; None at an end, and where there is no state or no policy."""'''
    for name, own in renamed:
        yield f"    {name} = _named.pop({own!a}, {name})"
    if renamed:
        yield from ("    for _part in _named:", '        _index("a part", _part, {})')
    yield f"    _at = {0 if model.layout.is_placeless else _place(*map(role.get, ('x', 'y', 'room')))}"
    for index, (axis, name) in enumerate(zip(axes, names)):
        if axis.role in ("item", "variable"):
            values = f"_VALUES_{index}" if axis.role == "variable" else "{False: 0, True: 1}"
            yield f'    _at += _index("{name}", {name}, {values}) * {lookup.strides[axis.name]}'
    if len(model.layers.goals):
        yield f"    _goal = {_place(*map(role.get, ('goal_x', 'goal_y', 'goal')))}"
        yield from (
            "    if _goal not in _GOALS:",
            "        return None",
            f"    _at += _GOALS[_goal] * {lookup.goal_stride}",
        )
    bytes_in_order = (f"_TABLE[_at * {width} + {byte}] << {8 * byte}" for byte in range(width))
    yield f"    _entry = {' | '.join(bytes_in_order) if width > 1 else '_TABLE[_at]'}"
    yield "    return ACTIONS[_entry - 1] if _entry else None"


def _place(x: str | None, y: str | None, room: str | None) -> str:
    in_room, on_grid = f'_index("{room}", {room}, _ROOMS)', f"_cell({x}, {y})"
    return f"{on_grid} if {room} is None else {in_room}" if x and room else in_room if room else on_grid


def _numbering(name: str, values: Iterable[object]) -> list[str]:
    return [f"{name} = {{", *(f"    {value!a}: {index}," for index, value in enumerate(values)), "}"]
