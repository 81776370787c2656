"""The MkDocs plug-in: `qldsl` in `plugins`. It adds the extension, watches included files and reports every page."""

import re
from pathlib import Path
from typing import Any

from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File
from mkdocs.structure.files import Files as SiteFiles
from mkdocs.structure.pages import Page

from qldsl.embed import figure, links, markdown
from qldsl.embed.extension import Worlds
from qldsl.embed.ready import without_claims
from qldsl.source.diagnostics import Diagnostic
from qldsl.source.files import Files
from qldsl.support.words import counted

_log = get_plugin_logger("qldsl")
_STYLESHEET = "assets/qldsl.css"
_PICTURE = re.compile(r'<div class="qldsl-picture".*?</div>|<p class="qldsl-play".*?</p>', re.DOTALL)


class WorldsConfig(Config):
    roots = config_options.ListOfItems(config_options.Dir(exists=True), default=[])
    budget = config_options.Type((int, float), default=1)
    answers = config_options.Type(bool, default=True)
    playground = config_options.Type(str, default="")


class WorldsPlugin(BasePlugin[WorldsConfig]):
    _dirty = False
    _server: Any = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """Having this hook keeps one instance, and its server, through all the builds of `mkdocs serve`."""
        self._dirty = dirty

    def on_config(self, config: MkDocsConfig) -> None:
        if not self.config.budget > 0:
            raise PluginError(f"qldsl: `budget` must be above 0, not {self.config.budget}")
        if fault := links.address_fault(self.config.playground):
            raise PluginError(f"qldsl: `playground` {fault}")
        self._errors, self._read = 0, set[Path]()
        config.markdown_extensions.append(Worlds(**self.config, report=self._report))
        config.extra_css.insert(0, _STYLESHEET)

    def on_files(self, files: SiteFiles, *, config: MkDocsConfig) -> None:
        files.append(File.generated(config, _STYLESHEET, content=figure.stylesheet()))
        for file in files.media_files() if not self.config.answers else ():
            if file.src_uri.lower().endswith(".world"):  # MkDocs would publish it as it is
                file.content_string = without_claims(file.content_bytes.decode("utf-8-sig", "replace"))
        if self._dirty:  # which skips unchanged pages, though a file that one includes may have changed
            for file in files.documentation_pages():
                if markdown.may_hold_worlds(file.content_string):
                    file.is_modified = lambda: True  # type: ignore[method-assign]

    def on_env(self, env: Any, *, config: MkDocsConfig, files: SiteFiles) -> None:
        """Every page has been read by now, and none written."""
        self._watch()
        if self._errors:
            raise PluginError(f"qldsl: {counted(self._errors, 'error')} in this site's worlds")

    @event_priority(1)
    def _hide_pictures(self, context: Any, *, page: Page, **others: Any) -> None:
        """MkDocs' own search reads a page at this event, and heeds no mark that excludes a part."""
        self._content, page.content = page.content, _PICTURE.sub("", page.content or "")

    @event_priority(-1)
    def _restore_pictures(self, context: Any, *, page: Page, **others: Any) -> None:
        page.content = self._content

    on_page_context = CombinedEvent(_hide_pictures, _restore_pictures)

    def on_serve(self, server: Any, *, config: MkDocsConfig, builder: Any) -> None:
        self._server, self._watched = server, set[Path]()
        self._watch()

    def _watch(self) -> None:
        if self._server:
            for path in {path for path in self._read if path.exists()} - self._watched:
                self._server.watch(str(path))
                self._watched.add(path)

    def _report(self, diagnostics: list[Diagnostic], files: Files) -> None:
        self._read.update(files.read_paths)
        for each in diagnostics:
            self._errors += each.severity == "error"
            (_log.error if each.severity == "error" else _log.warning)(str(each))
