"""A fence that is right, and what it asks to be shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from pathlib import Path
from typing import NamedTuple

from qldsl import render
from qldsl.api import options as keywords
from qldsl.api.comparing import Comparison, InPlace, compare
from qldsl.api.result import Result, Traced, Watched
from qldsl.api.world import World
from qldsl.embed import costs
from qldsl.embed.options import Options
from qldsl.report import QUESTION, Report
from qldsl.source.diagnostics import Problems, Source
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.syntax import statements as st
from qldsl.syntax.lines import statement_end
from qldsl.syntax.parser import parse

_DRAWN = {"policy", "values", "q", "path", QUESTION}
_IN_WORDS = ("path", "verdict")
_SEEDS = 20


class Parts(NamedTuple):
    """For a tool that sets pictures and tables: a picture, and then a report's sections or some plain text."""

    svg: str = ""
    report: Report | None = None
    text: str = ""


@dataclass
class Ready:
    options: Options
    world: World
    result: Result | Traced | Comparison | None
    """None under `show=none`."""
    folder: Path
    files: Mapping[Path, bytes]
    """Those that the world itself has read."""
    answers: bool

    @classmethod
    def of(cls, given: Options, world: World, folder: Path, files: Mapping[Path, bytes], answers: bool) -> "Ready":
        result = None if given.get("show") == () else _result(world, given, folder)
        return cls(given, world, result, folder, files, answers)

    @property
    def shows_claims(self) -> bool:
        return self.answers and self.options.get("show") != (QUESTION,)

    @property
    def source(self) -> str | None:
        """Another format's text is shown only if the fence asks."""
        is_world = self.options.get("file", ".world").lower().endswith(".world")
        if not self.options.get("source", is_world):
            return None
        text = self.world.source.text
        return (text if self.shows_claims or not self.world.compiled.claims else without_claims(text)).strip("\n")

    @property
    def marked_lines(self) -> list[int]:
        """Of the source, from 1."""
        runs, count = self.options.get("hl_lines", ()), (self.source or "").count("\n") + 1
        return sorted({line for run in runs for line in run[: count + 1] if 0 < line <= count})

    @cached_property
    def text(self) -> str | None:
        """The result as the command line prints it."""
        if isinstance(self.result, Comparison):
            return self.result.render()
        return self.result.render("text", self.options.get("show"), **self.options.style) if self.result else None

    def parts(self) -> Parts:
        """By default, the picture with the path and the verdict. A section that is asked for gets its table too."""
        try:
            if isinstance(self.result, Result):
                return self._of_result(self.result)
            if isinstance(self.result, Comparison) and self.options.get("picture", True):
                return Parts(
                    self.result.render("svg").rstrip(), text="" if self.options.get("plot") else self.text or ""
                )
        except UsageError as error:
            raise UsageError(f"{error}; a fence with `picture=false` needs no picture") from None
        return Parts(text=self.text or "")

    def _of_result(self, result: Result) -> Parts:
        show = self.options.get("show")
        report = result.report("svg", show, keywords.style(**self.options.style))
        if not self.options.get("picture", show is None or not _DRAWN.isdisjoint(show)):
            return Parts(report=report)
        # A grid's picture is its map of arrows and values already.
        pictured = (QUESTION, *(("policy", "values") if report.model.layout.n_cells else ()))
        sections = tuple(name for name in report.sections if (show or name in _IN_WORDS) and name not in pictured)
        rest = replace(report, sections=sections, style=report.style._replace(caption=False))
        return Parts(render.render(report, "svg").rstrip(), rest)


def without_claims(text: str) -> str:
    source, kept, done = Source(text), [], 0
    for claim in (each for each in parse(Problems(source)) if isinstance(each, st.Expect)):
        kept.append(text[done : source.line_span(claim.span.start)[0]])
        done = text.find("\n", statement_end(source, claim.span.start, in_block=False)) + 1 or len(text)
    return "".join([*kept, text[done:]])


def _result(world: World, given: Options, folder: Path) -> Result | Traced | Comparison:
    spend(showing := costs.of_showing(world.model, given.get("show") or ()))
    if given.solves or (given.get("show") == (QUESTION,) and not given.learning):
        seed = int(keywords.number("`seed`", given.get("seed", 0)))
        result = world.solve(seed=seed, **{name: given.get(name) for name in ("method", "policy", "iterations")})
        spend(showing * (len(result.rounds) - 1) if isinstance(result, Watched) else 0)
        return result
    learning = given.learning
    if "initial" in learning and (initial := keywords.setting("initial", learning["initial"])).kind == "file":
        learning["initial"] = folder / initial.text
    if given.traces:
        traced = world.trace(given.get("route", ()), **learning)
        spend(prices.SHOWN_UPDATE * len(traced.steps))
        return traced
    if not given.compares:
        return world.learn(**learning)
    seeds, varied = given.get("seeds", _SEEDS), dict(given.get("vary", ()))
    if len(varied) < len(given.get("vary", ())):
        raise UsageError("`vary` names one thing twice; give all its values at once")
    spend(prices.RUN * seeds * prod(map(len, varied.values())) * max(len(world.learners), 1))
    drawn = {name: given.get(name) for name in ("plot", "against", "smooth")}
    graded = not given.get("plot")  # a fence with no plot shows the table too
    return compare(world, seeds, varied, InPlace(), graded=graded, **drawn, **learning)  # a thread would have no budget
