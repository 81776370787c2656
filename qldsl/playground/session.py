"""The page's requests. Each has a budget, and one that trains returns within moments, so that Stop is heard."""

import json
import math
import shlex
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from qldsl import render
from qldsl.api.world import World
from qldsl.embed.links import MOST_CHARACTERS
from qldsl.embed.shelf import Shelf
from qldsl.lsp.checking import Checked, check_with
from qldsl.lsp.document import Document
from qldsl.playground import drawing, learners, opening, painting, sliders
from qldsl.playground.editing import Editing, Json
from qldsl.playground.frames import Frames, verdict
from qldsl.playground.learners import Pick
from qldsl.playground.lesson import Lesson
from qldsl.render.picture.placement import LayOut, laid_out_by
from qldsl.source.diagnostics import WorldError
from qldsl.support.budget import OverBudget, budget
from qldsl.support.errors import UsageError
from qldsl.support.words import printable

BUDGET, PATIENCE_SECONDS = 600_000_000, 30
"""The prices are those of compiled loops, and a browser has none, so there is a clock as well."""
_SLICE_SECONDS = 0.12
_REQUESTS: dict[str, Callable[..., Any]] = {}


def _request(method: Callable[..., Any]) -> Callable[..., Any]:
    _REQUESTS[method.__name__] = method
    return method


class Session:
    """A `page` is a world's `name`, its `text`, and the other `files` that it may read."""

    def __init__(self, lay_out: LayOut | None = None, turns: int = BUDGET) -> None:
        self._lay_out, self._turns = lru_cache(32)(lay_out) if lay_out else None, turns
        self._page: Json = {}
        self._editing = Editing(Document("", Path("untitled.world"), Shelf({})))
        self._checked: Checked | None = None
        self._frames: Frames | None = None
        """Of the last world that had no error."""
        self._sliders: list[sliders.Slider] = []
        self._lacks: list[str] = []
        self._looks = {"shows_q": False, "shows_r": False}
        self._pick: Pick | None = None
        self._lesson: Lesson | None = None

    def answer(self, request: str) -> str:
        """JSON in and out. The answer has a `value`, or a `refusal` to show."""
        kind, arguments = json.loads(request)
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            with laid_out_by(self._lay_out), budget(self._turns, lambda: time.monotonic() > deadline):
                return json.dumps({"value": _REQUESTS[kind](self, **arguments)}, allow_nan=False)
        except (OverBudget, MemoryError):
            refusal = f"this is more work than a browser should do; download the world, and run `{self._command()}`"
        except WorldError as error:
            refusal = "; ".join(each.message for each in error.diagnostics[:3])
        except UsageError as error:
            refusal = str(error)
        return json.dumps({"refusal": printable(refusal)})

    @_request
    def colours(self, page: Json) -> list[tuple[int, int, str]]:
        return self._read(page).colours()

    @_request
    def complete(self, page: Json, at: int) -> Json:
        return self._read(page).completions(at)

    @_request
    def hover(self, page: Json, at: int) -> Json | None:
        return self._read(page).hover(at, self._checked)

    @_request
    def slide(self, page: Json, name: str, value: float) -> str:
        return sliders.slid(self._read(page).document, name, value)

    @_request
    def paint(self, page: Json, tool: str, places: list[int]) -> Json:
        """A stroke of `toggle` takes walls away if it begins on one. The answer says which tool it became."""
        document = self._read(page).document
        if tool == "toggle":
            tool = "floor" if painting.is_wall(document, places[0]) else "wall"
        note = ""
        for place in places:
            try:
                document = self._read(page | {"text": painting.painted(document, tool, place)}).document
            except UsageError as error:
                note = printable(str(error))
        return {"text": document.text, "tool": tool, "note": note}

    @_request
    def open(self, files: Mapping[str, str]) -> Json:
        return opening.opened(files, self._lacks)

    @_request
    def check(self, page: Json, is_new: bool = False) -> Json:
        """`is_new`: it is another world, and no edit of the last."""
        if is_new:
            self._frames, self._sliders, self._pick, self._lesson = None, [], None, None
        editing, files = self._read(page), opening.shelf(page["files"])
        self._checked = checked = check_with(editing.document.source, editing.document.path, files)
        self._lacks = files.lacks
        if checked.is_over_budget:
            raise OverBudget
        problems = list(map(editing.problem, checked.diagnostics))
        if not checked.world:
            declared = editing.document.declared
            walls = np.flatnonzero(declared.places.layout.obstacles)[:2500].tolist() if declared else []
            return {"problems": problems, "walls": walls}
        self._frames = Frames(checked.world, **self._looks)
        self._sliders = sliders.sliders(checked.world, self._sliders)
        return {
            "problems": [each | {"severity": "warning"} for each in problems],  # a false claim stops nothing
            "sliders": [each._asdict() for each in self._sliders],
            "learners": learners.offered(checked.world),
        }

    @_request
    def show(self, pick: Json | None, looks: dict[str, bool], keeps_up: bool = False) -> Json:
        """Start a learner afresh, or with none, show the exact solution.

        If it `keeps_up`, `behind` is how many steps would bring it to where the last lesson stood; -1 is its end.
        """
        earlier, self._lesson = self._lesson, None
        self._pick = Pick(**pick) if pick else None
        self._lesson = Lesson(self._world, self._pick.of(self._world)) if self._pick else None
        frame = self.look(looks)
        if keeps_up and earlier and self._lesson and not earlier.run.was_forced:
            frame["behind"] = -1 if earlier.finished else earlier.steps
        return frame

    @_request
    def look(self, looks: dict[str, bool]) -> Json:
        self._looks, self._frames = looks, Frames(self._world, **looks)
        return self._frame()

    @_request
    def step(self) -> Json:
        self._begun().step()
        return self._frame()

    @_request
    def play(self, steps: int | None = None, to_episodes_end: bool = False, with_verdict: bool | None = None) -> Json:
        """One slice, after which it has `arrived`, or so many steps are `left`. With no aim, it goes to the end."""
        lesson = self._begun()
        first = lesson.steps
        arrived = lesson.play(steps or math.inf, _SLICE_SECONDS, to_episodes_end)
        frame = self._frame(arrived if with_verdict is None else with_verdict)
        return frame | {"arrived": arrived, "left": steps and steps + first - lesson.steps}

    @_request
    def walk(self, action: str | None = None) -> Json:
        """With no action, the agent only takes its place."""
        pick = (self._pick or learners.first_pick(self._world)).for_walking(self._world)
        if pick != self._pick:
            self._pick, self._lesson = pick, None
        lesson = self._begun()
        if action is not None:
            lesson.walk(action)
        return self._frame()

    @_request
    def advise(self) -> Json | None:
        """The verdict of a run that has ended, with why it fell short and what to change."""
        if not (self._lesson and self._lesson.finished):
            return None
        with self._lesson.result() as result:
            return verdict(self._lesson, result, advises=True)

    @_request
    def download(self, format: str) -> str:
        """What is on the page, as `svg`, `dot` or `csv`."""
        if not self._lesson:
            return self._rendered(self._world.solve(), format)
        with self._lesson.result() as result:
            return self._rendered(result, format)

    def _rendered(self, result: Any, format: str) -> str:
        if format == "svg":
            return render.render(drawing.final(result, self._looks["shows_q"]), format)
        return result.render(format, "r" if format == "csv" and self._looks["shows_r"] else None)

    @property
    def _world(self) -> World:
        if not self._frames:
            raise UsageError("there is no world yet; mend the errors in the text")
        return self._frames.world

    def _read(self, page: Json) -> Editing:
        if len(page["text"]) > MOST_CHARACTERS:
            self._page = page | {"text": None}
            raise OverBudget
        if page != self._page:
            path = Path(Path(page["name"].replace("\0", "")).name or "untitled.world")
            self._editing = Editing(Document(page["text"], path, opening.shelf(page["files"])))
            self._page, self._checked = page, None
        return self._editing

    def _begun(self) -> Lesson:
        """The lesson in hand, or a new one if there is none or it is over."""
        if not self._lesson or self._lesson.finished:
            self._pick = self._pick or learners.first_pick(self._world)
            self._lesson = Lesson(self._world, self._pick.of(self._world))
        return self._lesson

    def _frame(self, with_verdict: bool = True) -> Json:
        assert self._frames
        if not (self._lesson and self._pick):
            return self._frames.exact() | {"pick": None, "command": self._command()}
        about = {"pick": self._pick._asdict(), "learner": learners.described(self._lesson.run.learner)}
        return self._frames.of(self._lesson, with_verdict) | about | {"command": self._command()}

    def _command(self) -> str:
        name = self._page.get("name", "")
        return printable(self._pick.command(name) if self._pick else shlex.join(["qldsl", "solve", name]))
