"""GraphML: the graph of `World.to_networkx`, written a line at a time, since a tree of it would not fit in memory."""

import json
from collections.abc import Iterator
from xml.sax.saxutils import escape

from qldsl.model.model import Model
from qldsl.model.rows import marked
from qldsl.support.words import printable

_KEYS = {
    "graph": {"name": "string", "discount": "double", "actions": "string"},
    "node": {
        "label": "string", "start": "boolean", "start_chance": "double", "goal": "boolean", "end": "boolean",
        "x": "int", "y": "int",
    },
    "edge": {"action": "string", "chance": "double", "reward": "double"},
}  # fmt: skip


def write(model: Model) -> str:
    return "".join(line + "\n" for line in _lines(model))


def _lines(model: Model) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in _KEYS.items():
        for key, kind in keys.items():
            yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>'
    yield f'<graph edgedefault="directed">{_data("name", _text(model.title))}{_data("discount", model.discount)}'
    yield _data("actions", escape(json.dumps([printable(name) for name in model.column_names])))
    layout, roles = (
        model.layout,
        {"start": marked(model.n_states, model.starts), "goal": model.goals, "end": model.ends},
    )
    for state, (name, place) in enumerate(zip(model.state_names, model.state_place.tolist())):
        data = [_data(role, "true" if holds[state] else "false") for role, holds in roles.items()]
        if model.start_chances is not None and roles["start"][state]:
            data.append(_data("start_chance", float(model.start_distribution[state])))
        if layout.rooms.count <= place and state < model.n_listed:
            row, column = layout.row_and_column(place)
            data += [_data("x", layout.grid.x(column)), _data("y", layout.grid.y(row))]
        yield f'<node id="n{state}">{_data("label", _text(name))}{"".join(data)}</node>'  # few names are valid ids
    pair, landing, chances, rewards = model.merged()
    actions = [_data("action", _text(name)) for name in model.column_names]
    columns = model.pair_state[pair], landing, model.pair_column[pair], chances, rewards
    for source, target, action, chance, reward in zip(*(column.tolist() for column in columns)):
        ends = f'source="n{source}" target="n{target}"'
        yield f"<edge {ends}>{actions[action]}{_data('chance', chance)}{_data('reward', reward)}</edge>"
    yield "</graph>\n</graphml>"


def _text(name: str) -> str:
    return escape(printable(name))


def _data(key: str, value: object) -> str:
    return f'<data key="{key}">{value}</data>'
