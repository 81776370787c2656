"""Starts the page's Python. A module that is seldom needed is fetched when it is first imported."""

import gc
import json
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any


class OnDemand:
    def __init__(self, fetch: Callable[[str, str], None]) -> None:
        self._fetch, self._archives = fetch, json.loads(Path("/later.json").read_text())

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        if not (archive := self._archives.get(name)):
            return None
        if not (folder := Path("/", archive)).exists():
            self._fetch(f"{archive}.zip", str(folder))
        return PathFinder.find_spec(name, [str(folder.joinpath(*name.split(".")[:-1]))])


def start(fetch: Callable[[str, str], None], lay_out: Callable[[str, str], str]) -> Callable[[str], str]:
    sys.meta_path.append(OnDemand(fetch))
    gc.disable()
    from qldsl.playground.session import Session

    gc.freeze()  # so that no keystroke pays for scanning the modules
    gc.enable()
    return Session(lay_out).answer
