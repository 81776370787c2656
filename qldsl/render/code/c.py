"""A policy as a C99 header that includes nothing. Users' names stand only in escaped strings."""

import re
from collections.abc import Iterator, Sequence

from qldsl.model.layout import PLAIN_INTEGER
from qldsl.model.model import Model
from qldsl.model.parts import Axis
from qldsl.render.code.lookup import Lookup, identifiers, lookup_of
from qldsl.report import Report

_RESERVED = re.compile(
    "act|action_names|policy_.*|.*_t|linux|unix|errno|std(in|out|err)|complex|imaginary|noreturn|asm|typeof|"
    "auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long|"
    "register|restrict|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while|"
    # C++, since an Arduino sketch is that
    "align(as|of)|(and|or|xor|not)(_eq)?|bit(and|or)|bool|catch|class|compl|concept|const(eval|expr|init)|.*_cast|"
    "co_.*|decltype|delete|explicit|export|false|friend|mutable|namespace|new|noexcept|nullptr|operator|private|"
    "protected|public|requires|static_assert|template|this|thread_local|throw|true|try|type(id|name)|using|virtual"
)
_UNSAFE = re.compile(rb"[^-\w (),.:;=+]")
_TYPES = {1: "unsigned char", 2: "unsigned short", 4: "unsigned long"}
_SMALLEST_INT_MAX = 32_767
_ROW = 32


def report(found: Report) -> str:
    return "".join(line + "\n" for line in _lines(found.model, lookup_of(found)))


def _lines(model: Model, lookup: Lookup) -> Iterator[str]:
    axes, actions = lookup.axes, model.column_names
    names = identifiers((axis.name.lower() for axis in axes), _is_free)
    yield "/* Written by qldsl. Call act with the parts of a state."
    yield from (f" * {_escaped(note)}" for note in lookup.notes)
    yield from (" */", "#ifndef QLDSL_POLICY_H", "#define QLDSL_POLICY_H", "")
    taken: set[str] = set()
    yield from _enum("action", "ACTION", actions, taken, "at an end, and where there is no state or no policy")
    yield "/* Indexed by an action. */"
    yield "static const char *const action_names[] = {"
    yield from (f'    "{_escaped(name)}",' for name in [""] * _first_number(actions) + actions)
    yield from ("};", "")
    if any(axis.role == "room" for axis in axes):
        yield from _enum("room", "ROOM", [*model.layout.rooms], taken, "on the grid" if model.layout.n_cells else "")
    for axis, name in zip(axes, names):
        if axis.is_number and not isinstance(axis.values, range):
            yield from _array("long long", f"policy_values_{name}", list(axis.values))  # type: ignore[arg-type]
        elif axis.role == "variable" and not axis.is_number:
            yield from _enum(f"var_{name}", f"VAR_{name.upper()}", [*map(str, axis.values)], taken)
    yield from _array(_TYPES[lookup.entries.itemsize], "policy_table", lookup.entries.tolist())
    if len(model.layers.goals):
        yield from _array("long", "policy_goals", model.layers.goals.tolist())
    yield from _function(model, lookup, names)
    yield from ("", "#endif")


def _function(model: Model, lookup: Lookup, names: list[str]) -> Iterator[str]:
    role = {axis.role: name for axis, name in zip(lookup.axes, names)}
    yield f"static inline enum action act({', '.join(f'{_type(a, n)} {n}' for a, n in zip(lookup.axes, names))})"
    yield "{"
    for_goals = ", policy_goal = -1, policy_turn = 0" if len(model.layers.goals) else ""
    yield f"    long policy_at = {0 if model.layout.is_placeless else -1}{for_goals};"
    yield "    (void)action_names;"
    yield from _place(model, "policy_at", *map(role.get, ("x", "y", "room")))
    yield "    if (policy_at < 0) return ACTION_NONE;"
    for axis, name in zip(lookup.axes, names):
        if axis.role == "item":
            yield f"    if ({name}) policy_at += {lookup.strides[axis.name]}L;"
        elif axis.is_number and not isinstance(axis.values, range):
            yield "    {"
            yield "        long policy_index = 0;"
            yield f"        while (policy_values_{name}[policy_index] != {name})"
            yield f"            if (++policy_index == {axis.size}L) return ACTION_NONE;"
            yield f"        policy_at += policy_index * {lookup.strides[axis.name]}L;"
            yield "    }"
        elif axis.role == "variable":
            first = axis.values.start if isinstance(axis.values, range) else _first_number([*map(str, axis.values)])
            yield f"    if (!({_within(name, first, axis.size)})) return ACTION_NONE;"
            yield f"    policy_at += {_from(name, first)} * {lookup.strides[axis.name]}L;"
    if goals := len(model.layers.goals):
        yield from _place(model, "policy_goal", *map(role.get, ("goal_x", "goal_y", "goal")))
        yield f"    while (policy_turn < {goals}L && policy_goals[policy_turn] != policy_goal) policy_turn++;"
        yield f"    if (policy_turn == {goals}L) return ACTION_NONE;"
        yield f"    policy_at += policy_turn * {lookup.goal_stride}L;"
    shift = _first_number(model.column_names) - 1
    action = f"(enum action){_from('policy_table[policy_at]', -shift)}"
    yield f"    return policy_table[policy_at] ? {action} : ACTION_NONE;"
    yield "}"


def _place(model: Model, target: str, x: str | None, y: str | None, room: str | None) -> Iterator[str]:
    """Sets `target` to the place's number, if there is such a place."""
    grid, rooms = model.layout.grid, model.layout.rooms
    if room:
        first = _first_number([*rooms])
        yield f"    if ({_within(room, first, rooms.count)})"
        yield f"        {target} = {_from(room, first)};"
    if x and y:
        row = f"({grid.y(0)}L - {y})" if grid.from_bottom else _from(y, grid.first_y)
        tests = _within(x, grid.first_x, grid.width), _within(y, grid.first_y, grid.height)
        yield f"    if ({f'{room} == ROOM_NONE && ' if room else ''}{' && '.join(tests)})"
        yield f"        {target} = {row} * {grid.width}L + {_from(x, grid.first_x - rooms.count)};"


def _within(name: str, first: int, count: int) -> str:
    if not first:  # an enum may be unsigned, and compilers warn of comparing that with 0
        return f"(unsigned long){name} < {count}"
    return f"(long){name} >= {first} && (long){name} < {first + count}"


def _from(name: str, first: int) -> str:
    return f"((long){name} {'-' if first > 0 else '+'} {abs(first)})" if first else f"(long){name}"


def _type(axis: Axis, name: str) -> str:
    if isinstance(axis.values, range):
        return "long" if max(-axis.values.start, axis.values.stop) > _SMALLEST_INT_MAX else "int"
    return {"item": "int", "variable": "long long" if axis.is_number else f"enum var_{name}"}.get(
        axis.role, "enum room"
    )


def _enum(tag: str, prefix: str, values: list[str], taken: set[str], none_means: str = "") -> Iterator[str]:
    yield f"enum {tag} {{"
    if none_means:
        taken.add(f"{prefix}_NONE")
        yield f"    {prefix}_NONE = -1, /* {none_means} */"
    taken.add(prefix)
    constants = identifiers((value.upper() for value in values), lambda name: name not in taken, f"{prefix}_")
    taken.update(constants)
    for index, (constant, value) in enumerate(zip(constants, values), _first_number(values)):
        yield f'    {constant} = {index}, /* "{_escaped(value)}" */'
    yield from ("};", "")


def _first_number(values: Sequence[str]) -> int:
    """Names such as 1, 2, 3 stand for those very numbers, so that passing a plain number is right."""
    first = int(values[0]) if PLAIN_INTEGER.fullmatch(values[0]) else 0
    return first if first < 256 and all(value == str(n) for n, value in enumerate(values, first)) else 0


def _array(kind: str, name: str, values: list[int]) -> Iterator[str]:
    yield f"static const {kind} {name}[{len(values)}] = {{"
    yield from (f"    {','.join(map(str, values[at : at + _ROW]))}," for at in range(0, len(values), _ROW))
    yield from ("};", "")


def _is_free(name: str) -> bool:
    return not _RESERVED.fullmatch(name)


def _escaped(text: str) -> str:
    """ASCII that can end neither a string nor a comment, and holds no trigraph."""
    return _UNSAFE.sub(lambda found: b"\\%03o" % found[0][0], text.encode("utf-8", "replace")).decode()
