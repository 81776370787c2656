"""Finds the `world` directives of a reStructuredText document, with docutils' own parser and no Sphinx project."""

import re
from textwrap import dedent
from typing import Any

from qldsl.embed.fence import LANGUAGE, Fence, HostPage
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.support.extras import require

VERBATIM = frozenset({
    "code", "code-block", "code-cell", "csv-table", "digraph", "doctest", "graph", "graphviz", "math", "mermaid",
    "parsed-literal", "productionlist", "raw", "sourcecode", "testcleanup", "testcode", "testoutput", "testsetup",
})  # fmt: skip
"""The directives whose content is not markup. Any other may hold a world."""

_MENTION = re.compile(rf"\.\. +{LANGUAGE} ?::", re.IGNORECASE)
_ODD_BREAKS = re.compile("[\x1c-\x1e\x85\u2028\u2029]")
"""docutils would count these as line ends, and no editor does."""


def find(document: HostPage) -> list[Fence]:
    return find_in(document, document.source.text, 0)


def as_fence(document: HostPage, line: int, directive_text: str) -> Fence:
    head, _, body = directive_text.rstrip().partition("\n")
    return Fence(document, line, head.partition("::")[2], dedent(body).split("\n") if body else [])


def find_in(document: HostPage, text: str, offset: int) -> list[Fence]:
    """Those in a text that begins `offset` lines into the document."""
    if not _MENTION.search(text):
        return []
    try:
        return [as_fence(document, offset + line, block) for line, block in _directives(text)]
    except RecursionError:
        raise WorldError([Diagnostic("error", "this is nested too deeply", document.source.name, offset + 1)]) from None


def _directives(text: str) -> list[tuple[int, str]]:
    """The line and text of each `world` directive. No other directive is run, so nothing is read or included."""
    dispatcher = require("sphinx.util.docutils", "sphinx", "reading reStructuredText").CustomReSTDispatcher
    from docutils import frontend, nodes, utils
    from docutils.parsers.rst import Directive, Parser

    found = []

    class AnyDirective(Directive):
        has_content = True

        def run(self) -> list[nodes.Node]:
            if self.name.lower() == LANGUAGE:
                found.append((self.state_machine.get_source_and_line(self.lineno)[1] or self.lineno, self.block_text))
            elif self.name.lower() not in VERBATIM:
                self.state.nested_parse(self.content, self.content_offset, nodes.Element())
            return []

    class Dispatcher(dispatcher):  # type: ignore[valid-type,misc]
        def directive(self, *asked: Any) -> tuple[type[Directive], list[Any]]:
            return AnyDirective, []

    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # the page's other mistakes are for Sphinx to report
    settings.line_length_limit = len(text) * settings.tab_width
    with Dispatcher():
        Parser().parse(_ODD_BREAKS.sub(" ", text), utils.new_document("", settings))
    return found
