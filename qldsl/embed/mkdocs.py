"""The MkDocs plug-in: `qldsl` in `plugins`."""

import hashlib
import re
from pathlib import Path
from typing import Any

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File
from mkdocs.structure.files import Files as SiteFiles
from mkdocs.structure.pages import Page

from qldsl.embed import documents, figure, markdown, results, running
from qldsl.embed.fence import LANGUAGE, Fence, HostPage
from qldsl.source.diagnostics import Diagnostic, Source
from qldsl.source.files import Files
from qldsl.support.words import counted

_log = get_plugin_logger("qldsl")
_STYLESHEET = "assets/qldsl.css"


class WorldsConfig(Config):
    roots = config_options.ListOfItems(config_options.Dir(exists=True), default=[])
    budget = config_options.Type((int, float), default=1)


class WorldsPlugin(BasePlugin[WorldsConfig]):
    _dirty = False
    _server: Any = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Having this hook keeps one instance, and its server, through all the builds of `mkdocs serve`."""
        self._dirty = dirty

    def on_config(self, config: MkDocsConfig) -> None:
        if not self.config.budget > 0:
            raise PluginError(f"qldsl: `budget` must be above 0, not {self.config.budget}")
        home = Path(config.config_file_path or "").parent
        self._files = Files([home, Path(config.docs_dir), *map(Path, self.config.roots)])
        self._page = HostPage(Source("", "<generated text>"), Path(config.docs_dir))
        self._originals = markdown.Originals(self._page)
        self._errors = 0
        config.markdown_extensions.append(_Worlds(self))
        config.extra_css.insert(0, _STYLESHEET)

    def on_files(self, files: SiteFiles, *, config: MkDocsConfig) -> None:
        files.append(File.generated(config, _STYLESHEET, content=figure.stylesheet()))
        if self._dirty:  # which skips unchanged pages, though a file that one includes may have changed
            for file in files.documentation_pages():
                if LANGUAGE in file.content_string.lower():
                    file.is_modified = lambda: True  # type: ignore[method-assign]

    def on_page_markdown(self, text: str, *, page: Page, config: MkDocsConfig, files: SiteFiles) -> None:
        path = documents.short(page.file.abs_src_path or Path(config.docs_dir, page.file.src_uri))
        self._page = HostPage(Source(page.file.content_string, str(path)), path.parent)
        self._originals = markdown.Originals(self._page)

    def on_env(self, env: Any, *, config: MkDocsConfig, files: SiteFiles) -> None:
        """Every page has been read by now, and none written."""
        self._watch()
        if self._errors:
            raise PluginError(f"qldsl: {counted(self._errors, 'error')} in this site's worlds")

    def on_serve(self, server: Any, *, config: MkDocsConfig, builder: Any) -> None:
        self._server, self._watched = server, set[Path]()
        self._watch()

    def _watch(self) -> None:
        if self._server:
            for path in {path for path in self._files.read_paths if path.exists()} - self._watched:
                self._server.watch(str(path))
                self._watched.add(path)

    def slots(self, text: str) -> list[results.Slot]:
        """The fences of the current page, in a text that snippets, macros and the like may have changed."""
        return results.slots(HostPage(Source(text, f"{self._page.source.name} (as expanded)"), self._page.folder))[0]

    def draw(self, fence: Fence) -> str:
        outcome = running.run(self._originals.of(fence), self._files, self.config.budget, figure.whole)
        self._report(outcome.diagnostics)
        return "".join(outcome.shown)

    def _report(self, diagnostics: list[Diagnostic]) -> None:
        for each in diagnostics:
            self._errors += each.severity == "error"
            (_log.error if each.severity == "error" else _log.warning)(str(each))


class _Worlds(Extension):
    def __init__(self, plugin: WorldsPlugin) -> None:
        super().__init__()
        self._plugin = plugin

    def extendMarkdown(self, md: Markdown) -> None:
        drawn: dict[str, str] = {}
        # After snippets are included (32), and before any other reader of fences (SuperFences' is at 31.05).
        md.preprocessors.register(_TakeFences(self._plugin, drawn), "qldsl", 31.5)
        md.postprocessors.register(_PutFigures(drawn), "qldsl", 1)


class _TakeFences(Preprocessor):
    """Leaves a word in each fence's place. Markdown's own placeholders would not survive its next step."""

    def __init__(self, plugin: WorldsPlugin, drawn: dict[str, str]) -> None:
        super().__init__()
        self._plugin, self._drawn = plugin, drawn

    def run(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        slots = self._plugin.slots(text) if LANGUAGE in text.lower() else []
        if not slots:
            return lines
        lines, salt = slots[0].fence.document.lines, hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        kept, done = [], 0
        for number, slot in enumerate(slots):
            word = f"qldsl{salt}world{number}x"
            self._drawn[word] = self._plugin.draw(slot.fence)
            kept += [*lines[done : slot.fence.line - 1], *_standing_alone(word, slot)]
            done = slot.end
        return kept + lines[done:]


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
