"""A state as the parts that a robot knows: its place, its items and variables, and its goal."""

from typing import NamedTuple

from qldsl.model.layers import Variable
from qldsl.model.layout import RoomNames
from qldsl.model.model import Model, StateName

Part = int | bool | str


class Axis(NamedTuple):
    """One part of every state, and the values that it takes."""

    name: str
    role: str
    """x, y, room, item, variable, goal_x, goal_y or goal."""
    values: range | tuple[bool, bool] | list[str] | list[int] | RoomNames
    size: int
    is_number: bool = False


def axes_of(model: Model) -> list[Axis]:
    """In the order place, items, variables, goal. An item or variable named like a place's part gains a `_`."""
    layers = model.layers
    place = _place_axes(model, ("x", "y", "room"), *_kinds_of_place(model))
    goal = _place_axes(model, ("goal_x", "goal_y", "goal"), *_kinds_of_goal(model))
    held = [Axis(item.name, "item", (False, True), 2) for item in layers.items]
    held += [Axis(each.name, "variable", _values(each), len(each.values), each.is_number) for each in layers.variables]
    taken = {axis.name for axis in (*place, *goal)}
    for index, axis in enumerate(held):
        while held[index].name in taken:
            held[index] = axis._replace(name=held[index].name + "_")
        taken.add(held[index].name)
    return [*place, *held, *goal]


def indices_of(model: Model, state: int) -> list[int | None]:
    """The state's index along each axis; None along those of a cell in a room, and the other way round."""
    layers, layer = model.layers, int(model.state_layer[state])
    indices = _place_indices(model, int(model.state_place[state]), *_kinds_of_place(model))
    indices += [layer >> bit & 1 for bit in range(len(layers.items))]
    indices += [layers.value(layer, index) for index in range(len(layers.variables))]
    goal = layers.goal(layer)
    return indices if goal is None else indices + _place_indices(model, goal, *_kinds_of_goal(model))


def parts_of(model: Model, name: StateName) -> dict[str, Part]:
    """Empty for an end that `on exit` adds."""
    indices = indices_of(model, state) if (state := model.find(name)) < model.n_listed else []
    return {axis.name: axis.values[index] for axis, index in zip(axes_of(model), indices) if index is not None}


def _values(variable: Variable) -> range | list[int] | list[str]:
    if not variable.is_number:
        return variable.values
    numbers = list(map(int, variable.values))
    return run if list(run := range(numbers[0], numbers[0] + len(numbers))) == numbers else numbers


def _kinds_of_place(model: Model) -> tuple[bool, bool]:
    return model.layout.n_cells > 0, model.layout.rooms.count > model.layout.is_placeless


def _kinds_of_goal(model: Model) -> tuple[bool, bool]:
    """Whether `goal any` ranges over cells, and whether over rooms."""
    goals, rooms = model.layers.goals, model.layout.rooms.count
    return (bool(goals[-1] >= rooms), bool(goals[0] < rooms)) if len(goals) else (False, False)


def _place_axes(model: Model, names: tuple[str, str, str], has_cells: bool, has_rooms: bool) -> list[Axis]:
    (x, y, room), grid, rooms = names, model.layout.grid, model.layout.rooms
    across = Axis(x, x, range(grid.first_x, grid.first_x + grid.width), grid.width)
    down = Axis(y, y, range(grid.first_y, grid.first_y + grid.height), grid.height)
    return [across, down] * has_cells + [Axis(room, room, rooms, rooms.count)] * has_rooms


def _place_indices(model: Model, place: int, has_cells: bool, has_rooms: bool) -> list[int | None]:
    layout = model.layout
    cell: list[int | None] = [None, None]
    room: list[int | None] = [place]
    if place >= layout.rooms.count:
        row, column = layout.row_and_column(place)
        cell, room = [column, layout.grid.y(row) - layout.grid.first_y], [None]
    return cell * has_cells + room * has_rooms
