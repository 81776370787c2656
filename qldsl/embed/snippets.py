"""Puts a page's snippets (`--8<--`) in place, as a build with PyMdown's extension does."""

import re
from pathlib import Path

from qldsl.embed.fence import Fence, HostPage
from qldsl.source.diagnostics import WorldError
from qldsl.source.files import Files, Unreadable, decode
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.extras import require

_MARKER = re.compile(r"""^[ \t]*+-++8<-++(?:[ \t]++["'].*)?$""", re.MULTILINE)
_LEAST_BYTES = 10_000
"""What a snippet counts for, however short it is, since finding it takes time too."""


def expanded(page: HostPage, files: Files) -> HostPage | None:
    """None if it has no snippets. They are sought from each root, and from the folders between one and the page."""
    if not (marker := _MARKER.search(page.source.text)):
        return None
    try:
        return page.as_expanded("\n".join(_expand(page, files)))
    except (Unreadable, UsageError) as error:
        first = Fence(page, page.source.position(marker.start())[0], "", [])
        raise WorldError([first.error(f"this page's snippets cannot be read: {error}")]) from None


def _expand(page: HostPage, files: Files) -> list[str]:
    snippets = require("pymdownx.snippets", "markdown", "looking for worlds in them")
    folder, roots, total = page.folder.resolve(), files.roots or [], 0
    between = [each for each in (*reversed(folder.parents), folder) if any(map(each.is_relative_to, roots))]
    builder = require("markdown", "markdown", "looking for worlds in them").Markdown(
        extensions=[snippets.SnippetExtension(base_path=[*roots, *between], encoding="utf-8-sig")]
    )
    expander = builder.preprocessors["snippet"]
    locate = expander.get_snippet_path

    def locate_within_limits(name: str) -> str | None:
        nonlocal total
        if path := locate(name):
            total += max(len(decode(files.read(Path(path)), name).text), _LEAST_BYTES)
        if total > limits.TEXT_BYTES:
            raise Unreadable(f"together they are past the limit of {limits.TEXT_BYTES // 10**6} MB")
        return path

    expander.get_snippet_path = locate_within_limits
    return expander.run(page.lines)
