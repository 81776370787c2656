"""A fence's "edit and run" link. The playground's `link.js` reads the same format."""

import json
import os
import re
import zlib
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from qldsl.api import options as keywords
from qldsl.api.building import build
from qldsl.api.world import World
from qldsl.compiler.compile import Overrides
from qldsl.embed import costs
from qldsl.embed.ready import Ready, without_claims
from qldsl.embed.restating import Restating, changed
from qldsl.embed.shelf import Shelf
from qldsl.methods import SETTINGS
from qldsl.model.model import Model
from qldsl.report import QUESTION
from qldsl.source.diagnostics import Source, WorldError
from qldsl.support.budget import OverBudget, budget
from qldsl.support.errors import UsageError
from qldsl.support.words import figure, quoted, written

LABEL = "edit and run"
MOST_CHARACTERS = 200_000
"""Of a world in the playground."""
_LONGEST = 100_000
"""Of a link. Some browsers refuse longer ones."""
_ADDRESS = re.compile(r"(?:https?://|(?![^/]*:))[^\s\0-\x1f#\\]+", re.IGNORECASE)
_SAME = ("first_pair", "first_outcome", "next_state", "chance", "reward", "ends", "starts", "discount")


def address_fault(address: Any) -> str:
    """What is wrong with a site's `playground` setting, if anything."""
    if address is None or address == "" or (isinstance(address, str) and _ADDRESS.fullmatch(address)):
        return ""
    return f"must be an address with no `#`, such as https://example.org/play/ or play/, not {address!r}"


def from_page(address: str, page: str) -> str:
    """A relative address is from the site's root, and so is `page`."""
    is_relative = address and not address.startswith("/") and not is_whole(address)
    return "../" * page.removeprefix("./").lstrip("/").count("/") + address if is_relative else address


def is_whole(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def fragment(page: Mapping[str, Any]) -> str:
    packed = zlib.compress(json.dumps(page, separators=(",", ":")).encode(), 9)
    return "#world=" + urlsafe_b64encode(packed).decode().rstrip("=")


def to(playground: str, ready: Ready) -> str:
    return playground + own if playground and (own := of_fence(ready)) else ""


def of_fence(ready: Ready) -> str:
    """The fragment; or nothing, where it would open another world than the fence's, or give away what is withheld."""
    given, world = ready.options, ready.world
    name = Path(given.get("file") or given.get("title", "world")).name.removesuffix(".world") + ".world"
    if not given.get("file", name).lower().endswith(".world"):
        return ""
    if not ready.answers and (ready.source is None or ready.files or given.get("show") == (QUESTION,)):
        return ""
    folder = ready.folder / os.path.dirname(given.get("file", ""))
    files = {Path(os.path.relpath(path, folder)).as_posix(): data for path, data in ready.files.items()}
    text = world.source.text
    if world.overrides != Overrides() or files:
        text = _restated(world, files, name)
    text = text if ready.shows_claims else without_claims(text)
    if not text or len(text) > MOST_CHARACTERS:
        return ""
    page: dict[str, Any] = {"name": name, "text": text.strip("\n") + "\n"}
    page |= {"files": {path: b64encode(data).decode() for path, data in files.items()}} if files else {}
    if given.learning and not given.solves:
        settings = {key: value for key, value in given.learning.items() if key in SETTINGS}
        if "initial" in settings and (initial := keywords.setting("initial", settings["initial"])).kind == "file":
            settings["initial"] = quoted(Path(os.path.relpath(ready.folder / initial.text, folder)).as_posix())
        page["pick"] = {"learner": given.get("learner"), "method": given.get("method"), "settings": settings}
    return link if len(link := fragment(page)) <= _LONGEST else ""


def _restated(world: World, files: Mapping[str, bytes], name: str) -> str:
    """The text with the fence's options written in; or nothing, if that does not make the very same world."""
    overrides, restating = world.overrides, Restating(world.source, world.compiled.statements)
    changes = [each for key, value in overrides.params.items() for each in restating.param(key, _exactly(value))]
    changes += [] if overrides.discount is None else restating.discount(_exactly(overrides.discount))
    changes += [] if overrides.start is None else restating.start(_place(world.model, overrides.start))
    changes += [] if overrides.goal is None else restating.goal(_place(world.model, overrides.goal))
    text = changed(world.source.text, changes)
    with suppress(WorldError, UsageError, OverBudget), budget(costs.BUDGET):
        again = build(Source(text, name), Overrides(), Shelf(files))
        if all(np.array_equal(getattr(again.model, each), getattr(world.model, each)) for each in _SAME):
            return without_claims(text) if changes else text  # they are about the world as it was written
    return ""


def _exactly(number: float) -> str:
    return short if float(short := figure(number, 12)) == number else repr(number)


def _place(model: Model, option: str) -> str:
    place = model.layout.find(option)
    if place is None or len(option) == 1:
        return option
    return written(option) if place < model.layout.rooms.count else model.layout.name(place).replace(",", ", ")
