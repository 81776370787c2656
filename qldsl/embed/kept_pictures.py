"""The SVG files that `qldsl render --pictures` keeps beside a page."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from qldsl import __version__
from qldsl.embed.ready import Ready
from qldsl.source.files import Files, Unreadable

_STAMP = b"<!-- qldsl render: "


class Kept(NamedTuple):
    path: Path
    link: str
    data: bytes | None
    """None if the file is up to date."""


def folder_of(page: Path, link: str) -> Path:
    return Path(os.path.normpath(page.parent / unquote(link))).parent


def kept(ready: Ready, page: Path, number: int, folder: Path, files: Files) -> Kept | None:
    """None if the fence has no picture. Raises Unreadable rather than replace a file that is not ours."""
    if not (svg := ready.parts().svg):
        return None
    parts = Path(os.path.relpath(page.with_suffix(""), folder)).parts
    path = folder / f"{'-'.join(part for part in parts if part != '..')}-{number}.svg"
    # Of what it shows and not of its bytes, since Graphviz's layout differs between machines.
    shown = repr((__version__, ready.world.source.text, sorted(ready.options.values.items()), ready.text))
    stamp = _STAMP + hashlib.sha256(shown.encode(errors="replace")).hexdigest()[:16].encode() + b" -->"
    if not files.allows(path):
        raise Unreadable(f"{path} is outside the folders that this page may use")
    present = files.read(path) if os.path.lexists(path) else _STAMP
    if _STAMP not in present:
        raise Unreadable(f"{path} is in the way, and qldsl did not write it")
    link = quote(Path(os.path.relpath(path, page.parent)).as_posix())
    return Kept(path, link, None if stamp in present else b"%b\n%b\n" % (svg.encode(), stamp))
