"""Which page Python-Markdown is converting, as MkDocs and Zensical each let it be known."""

import atexit
import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from markdown import Markdown

from qldsl.embed import documents
from qldsl.embed.fence import HostPage
from qldsl.source.diagnostics import Source, WorldError
from qldsl.source.files import Files

_STALE = "<!-- qldsl: this page is built anew each time -->"


class Site(NamedTuple):
    page: HostPage
    home: Path
    """The folder of its config."""
    docs: Path
    address: str = ""
    """The page's, from the site's root."""
    log: logging.Logger = logging.getLogger("qldsl")
    depend: Callable[[], str] = str
    """Keeps the page from being cached, if what it returns goes into the page."""
    before_failing: Callable[[Exception], None] = lambda error: None


def building(md: Markdown, text: str) -> Site:
    """With neither tool, the text is a page in the current folder."""
    if "rendering_context" in md.preprocessors:
        return _zensical(md.preprocessors["rendering_context"], text)
    if "relpath" in md.treeprocessors:
        return _mkdocs(md.treeprocessors["relpath"])
    return Site(HostPage(Source(text, "<markdown>"), Path()), Path(), Path())


def _mkdocs(links: Any) -> Site:
    file, docs = links.file, Path(links.config.docs_dir)
    path = documents.short(file.abs_src_path or docs / file.src_uri)
    page = HostPage(Source(file.content_string, str(path)), path.parent)
    home = Path(links.config.config_file_path or "").parent
    return Site(page, home, docs, file.url, logging.getLogger("mkdocs.qldsl"))  # which `--strict` listens to


def _zensical(context: Any, text: str) -> Site:
    home = Path(context.config["root_dir"])
    docs = home / context.config["docs_dir"]
    path = documents.short(docs / context.page.path)
    try:
        page = documents.as_document(documents.read_bytes(path, Files()), path)
    except WorldError:  # a page that was generated
        page = HostPage(Source(text, str(path)), path.parent)
    depend = partial(_keep_out_of, home / ".cache")
    # Zensical reads a link as from the page's file, and moves it to the page's address itself.
    return Site(page, home, docs, context.page.path, depend=depend, before_failing=_end_plainly)


def _end_plainly(error: Exception) -> None:
    """Zensical raises an error of its own, with ours and two tracebacks in its text."""
    usual = sys.excepthook
    sys.excepthook = lambda *raised: print(error, file=sys.stderr) if str(error) in str(raised[1]) else usual(*raised)


@cache
def _keep_out_of(folder: Path) -> str:
    """Zensical caches a page until its own text changes, and cannot be told of the files that it includes."""

    @cache
    def is_stale(entry: Path, version: tuple[int, int]) -> bool:
        return entry.is_file() and _STALE.encode() in entry.read_bytes()

    def forget() -> None:
        for entry in folder.glob("*"):
            with suppress(OSError):  # Zensical is replacing it
                if is_stale(entry, ((status := entry.stat()).st_mtime_ns, status.st_size)):
                    entry.unlink()

    def keep_forgetting() -> None:
        while True:  # since `zensical serve` ends without Python's exit handlers
            time.sleep(0.2)
            forget()

    atexit.register(forget)
    threading.Thread(target=keep_forgetting, daemon=True).start()
    return _STALE
