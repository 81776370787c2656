"""Does what a visitor would. That gives the gallery's first views, and shows which modules the page needs at once."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from qldsl.methods import METHODS
from qldsl.playground import opening
from qldsl.playground.session import Session

_OUT = Path("/out/gallery")
_BUDGET = 100_000_000
"""A world that needs more gets no view in advance."""
_LOOKS = {"shows_q": False, "shows_r": False}
_WRONG = 'rooms a, b\ndoor a -> c\ngaol b\nmap "absent.map"\n'


class _Refused(Exception):
    pass


def gallery(lay_out: Callable[[str, str], str]) -> None:
    session = Session(lay_out, _BUDGET)

    def ask(kind: str, **arguments: Any) -> Any:
        answer = json.loads(session.answer(json.dumps([kind, arguments])))
        if "refusal" in answer:
            raise _Refused(f"{kind} {arguments}: {answer['refusal']}")
        return answer["value"]

    _OUT.mkdir()
    cards = []
    for name, data in opening.gallery().items():
        page = {"name": name, "text": data.decode(), "files": {}}
        stem, view = name.removesuffix(".world"), {"page": page, "colours": ask("colours", page=page)}
        with suppress(_Refused):
            view |= {"checked": ask("check", page=page, is_new=True), "frame": ask("show", pick=None, looks=_LOOKS)}
        if svg := view.get("frame", {}).get("picture", {}).get("svg"):
            (_OUT / f"{stem}.svg").write_text(svg, "utf-8")
        (_OUT / f"{stem}.json").write_text(json.dumps(view, separators=(",", ":")))
        about = page["text"].partition("\n")[0].removeprefix("# ")
        cards.append({"name": stem, "about": about, "hasPicture": bool(svg)})
        if stem in ("house", "cliff"):
            _use(ask, page)
    (_OUT / "index.json").write_text(json.dumps(cards))
    ask("check", page={"name": "wrong.world", "text": _WRONG, "files": {}})


def _use(ask: Callable[..., Any], page: dict[str, Any]) -> None:
    ask("complete", page=page, at=len(page["text"]))
    ask("hover", page=page, at=page["text"].index("\nworld") + 2)
    for method in METHODS:
        ask("show", pick={"method": method}, looks=_LOOKS)
        ask("step")
        ask("play", steps=300)
    for format in ("svg", "dot", "csv"):
        ask("download", format=format)
