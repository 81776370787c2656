"""Files that travel with a world's text, where there is no disk to read."""

import posixpath
from collections.abc import Mapping
from pathlib import Path

from qldsl.source.files import Files, Unreadable


class Shelf(Files):
    """Holds files by their paths from the world's own folder, and reads nothing else."""

    def __init__(self, held: Mapping[str, bytes]) -> None:
        super().__init__()
        self._held = held
        self.lacks: list[str] = []

    def read(self, path: Path) -> bytes:
        name = posixpath.normpath(path.as_posix())
        if name not in self._held:
            self.lacks.append(name)
            raise Unreadable("the playground has only the gallery and the files that you open")
        return self._held[name]
