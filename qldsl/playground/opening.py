"""The gallery, and the files that a visitor opens."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from qldsl.embed.links import MOST_CHARACTERS
from qldsl.embed.shelf import Shelf
from qldsl.source.diagnostics import WorldError
from qldsl.source.files import decode
from qldsl.support.errors import UsageError
from qldsl.support.resources import bundled
from qldsl.support.words import quoted


@cache
def gallery() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(bundled("worlds").glob("*.world"), key=lambda p: p.stem)}


def shelf(files: Mapping[str, str]) -> Shelf:
    """The visitor's files, which come in Base64, before the gallery's."""
    try:
        return Shelf(gallery() | {name: b64decode(data) for name, data in files.items()})
    except ValueError:
        raise UsageError("the files that came with this world are damaged; open them again") from None


def opened(files: Mapping[str, str], lacks: Sequence[str]) -> dict[str, Any]:
    """A world's `name`, `text` and other `files`; or only `files`, if they are what the present world `lacks`."""
    wanted = {PurePosixPath(path).name: path for path in lacks}
    if files.keys() <= wanted.keys():
        return {"files": {wanted[name]: data for name, data in files.items()}}
    held = {name: b64decode(data) for name, data in files.items()}
    named = {name for name in held for other, data in held.items() if other != name and name.encode() in data}
    name = min(held, key=lambda name: (not name.lower().endswith(".world"), name in named))
    if (text := _world_in(held[name], name)) is None:
        text = f"# Click the picture to give it a start and a goal.\nmap {quoted(name)}\n"
    else:
        del held[name]
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"{name} has over {MOST_CHARACTERS:,} characters; for so large a world, use `qldsl run`")
    others = {other: b64encode(data).decode() for other, data in held.items()}
    return {"name": f"{PurePosixPath(name).stem}.world", "text": text, "files": others}


def _world_in(data: bytes, name: str) -> str | None:
    """None if it is a map or a table."""
    from qldsl.formats.read import detect

    suffix = PurePosixPath(name).suffix.lower()
    try:
        text = decode(data, name).text
    except WorldError as error:
        if suffix == ".world":
            raise UsageError(f"{name}: {error.diagnostics[0].message}; {error.diagnostics[0].hint}") from None
        return None
    return text if suffix == ".world" or detect.detect(text, suffix, False) is detect.WORLD else None
