"""Tells whether a file was saved, without reading it."""

from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    modified: int
    size: int
    inode: int
    """This changes when an editor saves by renaming."""


def stamp(path: Path) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return Stamp(status.st_mtime_ns, status.st_size, status.st_ino)
