"""Does what a visitor would: to show which modules the page needs at once, and to make the gallery's first views."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from qldsl.methods import METHODS
from qldsl.playground import opening
from qldsl.playground.session import Session
from qldsl.render.picture.placement import LayOut

_OUT = Path("/out/gallery")
_BUDGET = 100_000_000
"""A world that needs more gets no view in advance."""
_LOOKS = {"shows_q": False, "shows_r": False}
_WRONG = 'rooms a, b\ndoor a -> c\ngaol b\nmap "absent.map"\n'


class _Refused(Exception):
    pass


class Rehearsal:
    def __init__(self, lay_out: LayOut) -> None:
        self._session = Session(lay_out, _BUDGET)
        self._pages = {
            name.removesuffix(".world"): {"name": name, "text": data.decode(), "files": {}}
            for name, data in opening.gallery().items()
        }

    def usual_visit(self) -> None:
        self._ask("check", page={"name": "wrong.world", "text": _WRONG, "files": {}})
        for name in ("gambler", "taxi", "house", "cliff"):
            self._view(page := self._pages[name])
            self._ask("complete", page=page, at=len(page["text"]))
            self._ask("hover", page=page, at=page["text"].index("\nexpect") + 2)
        for method in METHODS:
            self._ask("show", pick={"method": method}, looks=_LOOKS)
            self._ask("play", steps=300)
        for format in ("svg", "dot", "csv"):
            self._ask("download", format=format)

    def write_gallery(self) -> None:
        _OUT.mkdir()
        cards = []
        for name, page in self._pages.items():
            view = self._view(page)
            (_OUT / f"{name}.json").write_text(json.dumps(view, separators=(",", ":")))
            if svg := view.get("frame", {}).get("picture", {}).get("svg"):
                (_OUT / f"{name}.svg").write_text(svg, "utf-8")
            about = page["text"].partition("\n")[0].removeprefix("# ")
            cards.append({"name": name, "about": about, "hasPicture": bool(svg)})
        (_OUT / "index.json").write_text(json.dumps(cards))

    def _view(self, page: dict[str, Any]) -> dict[str, Any]:
        view = {"page": page, "colours": self._ask("colours", page=page)}
        with suppress(_Refused):
            checked = self._ask("check", page=page, is_new=True)
            view |= {"checked": checked, "frame": self._ask("show", pick=None, looks=_LOOKS)}
        return view

    def _ask(self, kind: str, **arguments: Any) -> Any:
        answer = json.loads(self._session.answer(json.dumps([kind, arguments])))
        if "refusal" in answer:
            raise _Refused(f"{kind}: {answer['refusal']}")
        return answer["value"]
