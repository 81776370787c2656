"""A fence as a fragment of HTML. It has no ids and no scripts, so any number of them can share a page."""

from functools import cache
from html import escape
from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter

from qldsl.embed import links
from qldsl.embed.lexer import WorldLexer
from qldsl.embed.ready import Parts, Ready
from qldsl.render.page.html import paragraph, preformatted, safe, section_html
from qldsl.render.page.legible import boxed
from qldsl.render.text import sections as text

STYLESHEET = Path(__file__).parent / "static" / "qldsl.css"


@cache
def stylesheet() -> str:
    return STYLESHEET.read_text(encoding="utf-8")


def whole(ready: Ready, playground: str = "") -> list[str]:
    """The caption, the source, a link and the result, for a tool that has no way of its own to show code."""
    title, source = ready.options.get("title"), ready.source
    caption = f'<p class="qldsl-title"><code>{safe(title)}</code></p>' if title else ""
    code = _highlighted(source, ready) if source else ""
    return [
        f'<div class="qldsl-world">{caption}{code}{link(links.to(playground, ready))}{of_parts(ready.parts())}</div>'
    ]


def link(address: str) -> str:
    anchor = f'<a href="{escape(address)}">{links.LABEL}</a>'
    return f'<p class="qldsl-play" data-search-exclude="true">{anchor}</p>' if address else ""


def of_parts(parts: Parts) -> str:
    svg, report, words = parts
    pieces = [svg and boxed(svg), preformatted(words.splitlines())]
    if report:
        pieces += [*map(paragraph, text.caption(report)), *(section_html(report, name) for name in report.sections)]
    return f'<div class="qldsl-result">{"".join(pieces)}</div>' if any(pieces) else ""


def _highlighted(source: str, ready: Ready) -> str:
    lines = highlight(source, WorldLexer(), HtmlFormatter(nowrap=True)).removesuffix("\n").split("\n")
    if (first := ready.options.get("linenums")) is not None:
        width = len(str(first + len(lines) - 1))
        lines = [f'<span class="linenos">{number:{width}}</span>{line}' for number, line in enumerate(lines, first)]
    marked = set(ready.marked_lines)
    spans = "".join(
        f'<span class="hll">{line}\n</span>' if number in marked else f"{line}\n"
        for number, line in enumerate(lines, 1)
    )
    return f'<div class="highlight"><pre><code class="nohighlight">{spans}</code></pre></div>'
