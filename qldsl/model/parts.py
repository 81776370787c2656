"""A state as the parts that a robot knows: its place, its items and variables, and its goal."""

from qldsl.model.model import Model, StateName

Part = int | bool | str


def parts_of(model: Model, name: StateName) -> dict[str, Part]:
    state, layers = model.find(name), model.layers
    layer = int(model.state_layer[state])
    parts = _place(model, int(model.state_place[state]), "room", "")
    parts |= {item.name: bool(layer >> bit & 1) for bit, item in enumerate(layers.items)}
    parts |= {each.name: each.values[layers.value(layer, index)] for index, each in enumerate(layers.variables)}
    goal = layers.goal(layer)
    return parts if goal is None else parts | _place(model, goal, "goal", "goal_")


def _place(model: Model, place: int, as_room: str, prefix: str) -> dict[str, Part]:
    layout = model.layout
    if place < layout.rooms.count:
        return {as_room: layout.name(place)}
    row, column = layout.row_and_column(place)
    return {f"{prefix}x": layout.grid.x(column), f"{prefix}y": layout.grid.y(row)}
