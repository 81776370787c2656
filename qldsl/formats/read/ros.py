"""ROS occupancy maps: a YAML file that names an image, and says how to read its greys."""

import math
from typing import Any, NamedTuple

import numpy as np

from qldsl.formats.read.image import decode_image, drawn
from qldsl.formats.read.reading import Given, Misread, Offsets
from qldsl.support.extras import require
from qldsl.syntax import statements as st

_LONGEST = 20_000
_NEGATE = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
_MODES = ("trinary", "scale", "raw")
_EXAMPLES = {"image": "map.pgm", "free_thresh": "0.196", "occupied_thresh": "0.65", "negate": "0", "mode": "trinary"}
_TYPED = str.maketrans("\t\u00a0“”‘’", "  \"\"''")


class _Field(NamedTuple):
    text: str
    span: Offsets = (0, 0)


def read(given: Given) -> list[st.Statement]:
    fields = _fields(given.text)
    for key in ("image", "free_thresh"):
        if key not in fields:
            hint = f"add a line such as `{key}: {_EXAMPLES[key]}`"
            raise Misread(f"a ROS map needs `{key}`, and this file has none", hint)
    free_up_to = _threshold(fields, "free_thresh")
    if "occupied_thresh" in fields:
        free_up_to = min(free_up_to, _threshold(fields, "occupied_thresh"))
    negate, mode = _NEGATE[_choice(fields, "negate", tuple(_NEGATE))], _choice(fields, "mode", _MODES)
    name, span = fields["image"]
    try:
        pixels = decode_image(given.read_file(name))
    except Misread as error:
        raise Misread(f"cannot read the image `{name}`: {error.message}", error.hint, span) from None

    shade = np.arange(3 * 255 + 1) / 3
    if mode == "raw":  # the grey is the occupancy itself, and nav2 applies nothing to it
        free = (shade.round() == 0)[pixels.brightness]
        hint, span = "with `mode: raw`, only black (0) is free", fields["mode"].span
    else:
        occupancy = shade / 255 if negate else (255 - shade) / 255
        free = (occupancy <= free_up_to + 1e-12)[pixels.brightness] & (pixels.alpha == 255)  # a clear pixel is unknown
        hint, span = "check `free_thresh` and `negate`", fields["free_thresh"].span
    if not free.any():
        raise Misread("this map has no free cell", hint, span)
    return [drawn(free)]


def _fields(text: str) -> dict[str, _Field]:
    """The settings that matter here. Nodes are never constructed, so tags run nothing and aliases cost nothing."""
    yaml = require("yaml", "images", "reading a ROS map")
    if len(text) > _LONGEST:
        message = f"this file has {len(text):,} characters, past the limit of {_LONGEST:,} for a ROS map's settings"
        raise Misread(message, "give the YAML file that `map_saver` wrote")
    try:
        root: Any = yaml.compose(text.translate(_TYPED).replace("%YAML:", "#YAML:"), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        at = min(mark.index if mark else getattr(error, "position", 0), len(text.rstrip()))
        raise Misread("this is not valid YAML", "write each setting like `free_thresh: 0.196`", (at, at + 1)) from None
    fields = {}
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if isinstance(key.value, str) and (name := key.value.lower()) in _EXAMPLES:
            span = value.start_mark.index, value.end_mark.index
            if not isinstance(value.value, str) or not value.value:
                raise Misread(f"`{name}` must be one value", f"write it like `{name}: {_EXAMPLES[name]}`", span)
            fields[name] = _Field(value.value, span)
    return fields


def _threshold(fields: dict[str, _Field], key: str) -> float:
    try:
        value = float(fields[key].text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise Misread(f"`{key}` must be a number from 0 to 1", f"{_EXAMPLES[key]} is usual", fields[key].span)
    return value


def _choice(fields: dict[str, _Field], key: str, choices: tuple[str, ...]) -> str:
    text, span = fields.get(key, _Field(_EXAMPLES[key]))
    if text.lower() not in choices:
        raise Misread(f"`{key}` must be one of {', '.join(choices)}", f"{_EXAMPLES[key]} is usual", span)
    return text.lower()
