"""The Python-Markdown extension: `qldsl` in `markdown_extensions`."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor

from qldsl.embed import figure, links, markdown, results, running, sites
from qldsl.embed.fence import Fence
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import Files
from qldsl.support.words import listed

_SETTINGS = ("roots", "budget", "answers", "playground")


class BuildFailed(WorldError, SystemExit):
    """As a SystemExit, it ends a build with its diagnostics and no traceback."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.code = str(self)


Report = Callable[[list[Diagnostic], Files], None]
"""Is told of a page's diagnostics, and of the files that it read."""


class Worlds(Extension):
    """With `report`, a host takes over the diagnostics and the stylesheet."""

    def __init__(
        self,
        roots: Sequence[str] = (),
        budget: float = 1,
        answers: bool = True,
        playground: str | None = "",
        *,
        report: Report | None = None,
    ) -> None:
        super().__init__()
        self.roots, self.budget, self.answers, self.report = roots, budget, answers, report
        self.playground = playground or ""

    def extendMarkdown(self, md: Markdown) -> None:
        drawn: dict[str, str] = {}
        # After snippets are included (32), and before any other reader of fences (SuperFences' is at 31.05).
        md.preprocessors.register(_TakeFences(md, self, drawn), "qldsl", 31.5)
        md.postprocessors.register(_PutFigures(drawn), "qldsl", 1)


def makeExtension(**config: Any) -> Worlds:
    unknown, roots, budget = (
        config.keys() - _SETTINGS,
        config.get("roots", []),
        config.get("budget", 1),
    )
    if unknown:
        known = listed([f"`{name}`" for name in _SETTINGS])
        raise SystemExit(f"qldsl: there is no setting `{min(unknown)}`; the settings are {known}")
    if not isinstance(roots, list | tuple) or not all(isinstance(root, str | Path) for root in roots):
        raise SystemExit(f"qldsl: `roots` must be a list of folders, such as [{str(roots)!r}]")
    if not (isinstance(budget, int | float) and budget > 0):
        raise SystemExit(f"qldsl: `budget` must be a number above 0, not {budget!r}")
    if not isinstance(answers := config.get("answers", True), bool):
        raise SystemExit(f"qldsl: `answers` is true or false, not {answers!r}")
    if fault := links.address_fault(config.get("playground")):
        raise SystemExit(f"qldsl: `playground` {fault}")
    return Worlds(roots, budget, answers, config.get("playground"))


class _TakeFences(Preprocessor):
    """Leaves a word in each fence's place. Markdown's own placeholders would not survive its next step."""

    def __init__(self, md: Markdown, settings: Worlds, drawn: dict[str, str]) -> None:
        super().__init__(md)
        self._settings, self._drawn = settings, drawn

    def run(self, lines: list[str]) -> list[str]:
        if not markdown.may_hold_worlds(text := "\n".join(lines)):
            return lines
        site = sites.building(self.md, text)
        if not (slots := results.slots(site.page.as_expanded(text))[0]):
            return lines
        lines, salt = slots[0].fence.document.lines, hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        kept, done = [], 0
        for number, (slot, html) in enumerate(zip(slots, self._draw(site, [slot.fence for slot in slots]))):
            word = f"qldsl{salt}world{number}x"
            self._drawn[word] = html
            kept += [*lines[done : slot.fence.line - 1], *_standing_alone(word, slot)]
            done = slot.end
        return kept + lines[done:]

    def _draw(self, site: sites.Site, fences: list[Fence]) -> list[str]:
        settings, originals = self._settings, markdown.Originals(site.page)
        files = Files([site.home, site.docs, *(site.home / root for root in settings.roots)])
        present = partial(figure.whole, playground=links.from_page(settings.playground, site.address))
        outcomes = [
            running.run(originals.of(fence), files, settings.budget, present, answers=settings.answers)
            for fence in fences
        ]
        diagnostics = [each for outcome in outcomes for each in outcome.diagnostics]
        first, *others = ("".join(outcome.shown) for outcome in outcomes)
        if settings.report:
            settings.report(diagnostics, files)
            return [first, *others]
        if running.has_errors(diagnostics):
            site.before_failing(error := BuildFailed(diagnostics))
            raise error
        for each in diagnostics:
            site.log.warning("%s", each)
        keep = site.depend() if files.read_paths or diagnostics else ""
        return [f"<style>{figure.stylesheet()}</style>{keep}{first}", *others]


def _standing_alone(word: str, slot: results.Slot) -> list[str]:
    before = re.split("[`~]{3}|:{3}", slot.fence.document.line(slot.fence.line), maxsplit=1)[0]
    # In this dialect, a blank line ends a list whose text is not indented by four.
    gap = [slot.margin.rstrip()] if len(slot.margin.replace("> ", "").expandtabs(4)) % 4 == 0 else []
    return [*([] if before.strip("> \t") else gap), before + word, *gap]


class _PutFigures(Postprocessor):
    _WORD = re.compile(r"<p>(qldsl\w{16}world\d+x)</p>|(qldsl\w{16}world\d+x)")

    def __init__(self, drawn: dict[str, str]) -> None:
        super().__init__()
        self._drawn = drawn

    def run(self, text: str) -> str:
        return self._WORD.sub(lambda found: self._drawn.get(found[1] or found[2], found[0]), text)
