"""What each of Sphinx's builders makes of a fence's result."""

import re
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform

from qldsl.embed import figure, links, printed
from qldsl.embed.ready import Ready

_PAGE = re.compile(r'(<item id="[^"]*" href="([^"]*)" media-type="application/xhtml\+xml") />')


class WorldResult(nodes.General, nodes.Element):
    """It holds every form, since one reading of a page may serve several builders."""


class WorldLink(nodes.General, nodes.Element):
    """To the playground. A relative address depends on where the builder puts the page."""


def is_latex(env: BuildEnvironment) -> bool:
    return vars(env)["qldsl_builder"][0] == "latex"


def forms(ready: Ready, with_latex: bool) -> list[str]:
    parts = ready.parts()
    return [
        figure.of_parts(parts),
        ready.text or "",
        parts.svg,
        printed.tables(parts) if with_latex else "",
        parts.text,
    ]


class ForEachBuilder(SphinxPostTransform):
    default_priority = 400

    def run(self, **options: Any) -> None:
        for node in list(self.document.findall(WorldResult)):
            node.replace_self(self._nodes(*node["forms"]))
        for link in list(self.document.findall(WorldLink)):
            link.replace_self(self._link(link["address"]))

    def _link(self, address: str) -> list[nodes.Node]:
        """Only pages that are read on a screen get one; and an e-book, which is on no site, needs a whole address."""
        format, _, name = vars(self.env)["qldsl_builder"]
        if format != "html" or (name == "epub" and not links.is_whole(address)):
            return []
        page = self.env.docname
        page = {"singlehtml": "", "dirhtml": re.sub("(^|(?<=/))index/$", "", f"{page}/")}.get(name, page)
        html = figure.link(links.from_page(address, page))
        return [nodes.raw("", html, format="html", classes=["no-search"])]

    def _nodes(self, html: str, whole_text: str, svg: str, tables: str, text: str) -> list[nodes.Node]:
        format, folder, _ = vars(self.env)["qldsl_builder"]
        if format == "html":
            return [nodes.raw("", html, format="html", classes=["no-search"])]
        if format != "latex":
            return _verbatim(whole_text)
        picture = rf"\par\noindent\sphinxincludegraphics{{{printed.picture_file(svg, folder).name}}}" if svg else ""
        return [nodes.raw("", f"\n{picture}\n{tables}", format="latex"), *_verbatim(text)]


def _verbatim(text: str) -> list[nodes.Node]:
    return [nodes.literal_block(text, text.rstrip("\n"), language="text")] if text else []


def prepare(app: Sphinx) -> None:
    builder: Any = app.builder
    vars(app.env)["qldsl_builder"] = builder.format, Path(app.outdir), builder.name
    if builder.format == "latex":
        builder.context["preamble"] = printed.declarations() + builder.context["preamble"]
    if builder.name == "epub":
        write_manifest = builder.build_content

        def write_and_declare() -> None:
            write_manifest()
            _declare_svg(Path(app.outdir))

        builder.build_content = write_and_declare


def _declare_svg(folder: Path) -> None:
    """An EPUB must say which pages hold SVG, and Sphinx has no setting for it."""

    def declared(item: re.Match[str]) -> str:
        has_svg = b"<svg" in (folder / unquote(unescape(item[2]))).read_bytes()
        return item[1] + ' properties="svg"' * has_svg + " />"

    manifest = folder / "content.opf"
    manifest.write_text(_PAGE.sub(declared, manifest.read_text(encoding="utf-8")), encoding="utf-8")
