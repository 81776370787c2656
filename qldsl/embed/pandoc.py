"""`qldsl-pandoc`, a JSON filter for pandoc and Quarto."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from qldsl.embed import documents, figure, links, markdown, printed, results, running
from qldsl.embed.fence import ALIAS, LANGUAGE, Fence, HostPage
from qldsl.embed.ready import Ready
from qldsl.source.diagnostics import Diagnostic, Source, WorldError
from qldsl.source.files import Files, reason
from qldsl.support.words import counted

Node = dict[str, Any]
_HTML = re.compile(r"html|epub|revealjs|slidy|slideous|dzslides|s5|chunkedhtml")
_LATEX, _OFFICE = ("latex", "beamer", "pdf"), ("docx", "odt", "pptx", "typst")
_NAMES = {LANGUAGE, ALIAS, f".{LANGUAGE}", f"{{{LANGUAGE}}}"}
_UNREAD = re.compile(rf"\s*(?:\.?{LANGUAGE}|{ALIAS}|\{{\s*\.{LANGUAGE})\s.*\b(?:rooms?|grid|map|var|include|file)\b.")
_PICTURES = Path("qldsl-pictures")
_PLAIN: list[Any] = ["", [], []]


def main() -> None:
    try:
        document = json.load(sys.stdin.buffer) if not sys.stdin.isatty() else {}
        blocks, meta = document["blocks"], document["meta"]
        budget = float(os.environ.get("QLDSL_BUDGET", 1))
    except (ValueError, KeyError, TypeError):
        sys.exit("qldsl-pandoc is run by `pandoc --filter qldsl-pandoc`; QLDSL_BUDGET, if set, is a number")
    if fault := links.address_fault(playground := _setting(meta, "playground")):
        sys.exit(f"qldsl: `playground` {fault}")
    answers = not re.search(r"(?i)\b(false|no)\b", _setting(meta, "answers"))
    conversion = _Conversion("".join(sys.argv[1:2]), budget, answers, playground)
    try:
        document["blocks"] = conversion.walk(blocks)
    except OSError as error:
        sys.exit(f"qldsl: cannot write a picture in {_PICTURES}: {reason(error)}")
    if conversion.count and not answers and _drops_options():
        sys.exit("qldsl: this reader drops the `answer` mark, so answers would be shown; use `-f commonmark_x`")
    for each in conversion.diagnostics:
        print(each, end="\n\n", file=sys.stderr)
    if errors := sum(each.severity == "error" for each in conversion.diagnostics):
        sys.exit(f"qldsl: {counted(errors, 'error')} in this document's worlds")
    if conversion.count and (header := conversion.header()):
        own = meta.get("header-includes", {"t": "MetaList", "c": []})
        others = own["c"] if own["t"] == "MetaList" else [own]
        meta["header-includes"] = {"t": "MetaList", "c": [*others, {"t": "MetaBlocks", "c": [header]}]}
    json.dump(document, sys.stdout)


def _drops_options() -> bool:
    """Whether the page was read as a kind of Markdown whose fences have only a language, as `gfm` is."""
    extensions = set(json.loads(os.environ.get("PANDOC_READER_OPTIONS", "{}")).get("extensions", ()))
    return "raw_html" in extensions and not extensions & {"attributes", "fenced_code_attributes"}


def _setting(meta: Node, name: str) -> str:
    own = meta.get("qldsl", {}).get("c")
    return _words(meta.get(name) or (own.get(name, "") if isinstance(own, dict) else ""))


def _words(node: Any) -> str:
    match node:
        case {"t": "Link", "c": [_, _, [address, _]]}:
            return address
        case dict():
            return _words(node.get("c", " "))
        case list():
            return " ".join(map(_words, node))
    return str(node)


def _without_results(nodes: list[Any]) -> list[Any]:
    """Less the blocks that `qldsl render` wrote, which would show each result twice, and answers that are withheld."""
    kept: list[Any] = []
    begun = None
    for node in nodes:
        is_text = isinstance(node, dict) and node.get("t") in ("RawBlock", "Para", "Plain")
        words = " ".join(_words(node).split()) if is_text else ""
        if results.BEGIN.strip("<!-> ") in words and kept and _is_fence(kept[-1]):
            begun = len(kept)
        kept.append(node)
        if begun is not None and results.END.strip("<!-> ") in words:
            del kept[begun:]
            begun = None
    return kept


def _is_fence(node: Any) -> bool:
    return isinstance(node, dict) and node.get("t") == "CodeBlock" and bool(_NAMES & {*map(str.lower, node["c"][0][1])})


def _page() -> HostPage:
    """Quarto says which file it is converting, and pandoc does not."""
    path = documents.short(Path(*(os.environ.get(f"QUARTO_DOCUMENT_{part}", "") for part in ("PATH", "FILE"))))
    with suppress(WorldError):
        return documents.as_document(documents.read_bytes(path, Files()), path)
    return HostPage(Source(""), Path())


class _Conversion:
    def __init__(self, format: str, budget: float, answers: bool, playground: str) -> None:
        self.format, self.budget, self.answers, self.playground = format, budget, answers, playground
        self.diagnostics: list[Diagnostic] = []
        self.count = 0
        # Not from the metadata, which the page itself could set.
        roots = [os.environ.get("QUARTO_PROJECT_DIR"), *os.environ.get("QLDSL_ROOTS", "").split(os.pathsep)]
        self._files, self._page = Files([Path(), *map(Path, filter(None, roots))]), _page()
        self._originals = markdown.Originals(self._page)

    def header(self) -> Node | None:
        return _raw("latex", printed.declarations()) if self.format in _LATEX else None

    def walk(self, node: Any) -> Any:
        match node:
            case {"t": "CodeBlock", "c": [[_, classes, pairs], text]} if _is_fence(node):
                options = [f"{name}={_quoted(value)}" for name, value in pairs] + ["answer"] * ("answer" in classes)
                return {"t": "Div", "c": [[node["c"][0][0], [], []], self._blocks(" ".join(options), text)]}
            case {"t": "Para" | "Plain", "c": [{"t": "Code", "c": [_, text]}]} if _UNREAD.match(text):
                hint = "write its options in braces, each with a value: ```{.world show=q solve=true}"
                self.diagnostics.append(
                    self._fence(text.partition(" ")[2][:60], "").error("pandoc did not read this as a fence", hint)
                )
                return node
            case dict():
                return {key: self.walk(value) for key, value in node.items()}
            case list():
                return list(map(self.walk, _without_results(node)))
        return node

    def _fence(self, head: str, text: str) -> Fence:
        self.count += 1
        source = Source(f"```{LANGUAGE} {head}\n{text}", f"<world {self.count}>")
        return self._originals.with_body_of(Fence(HostPage(source, self._page.folder), 1, head, text.split("\n")))

    def _blocks(self, head: str, text: str) -> list[Node]:
        blocks: list[Node] = []

        def present(ready: Ready) -> list[str]:
            blocks.extend(self._presented(ready))
            return []

        outcome = running.run(self._fence(head, text), self._files, self.budget, present, answers=self.answers)
        self.diagnostics += outcome.diagnostics
        return blocks

    def _presented(self, ready: Ready) -> Iterator[Node]:
        if _HTML.match(self.format):
            yield _raw("html", f"<style>{figure.stylesheet()}</style>" + "".join(figure.whole(ready, self.playground)))
            return
        if title := ready.options.get("title"):
            yield {"t": "Para", "c": [{"t": "Code", "c": [_PLAIN, title]}]}
        yield from _verbatim(ready.source)
        is_latex = self.format in _LATEX
        parts = ready.parts() if is_latex or self.format in _OFFICE else None
        if parts and parts.svg:
            path = printed.picture_file(parts.svg, _PICTURES, "pdf" if is_latex else "png")
            yield {"t": "Para", "c": [{"t": "Image", "c": [_PLAIN, [], [path.as_posix(), ""]]}]}
        if parts and is_latex:
            yield _raw("latex", printed.tables(parts))
        yield from _verbatim(parts.text if parts and is_latex else ready.text)


def _quoted(value: str) -> str:
    return f"'{value}'" if '"' in value else f'"{value}"'


def _raw(format: str, text: str) -> Node:
    return {"t": "RawBlock", "c": [format, text]}


def _verbatim(text: str | None) -> list[Node]:
    return [{"t": "CodeBlock", "c": [_PLAIN, text.rstrip("\n")]}] if text else []
