"""A fence as a fragment of HTML. It has no ids and no scripts, so any number of them can share a page."""

from functools import cache
from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter

from qldsl import render
from qldsl.embed.lexer import WorldLexer
from qldsl.embed.running import Ready
from qldsl.render.page.html import paragraph, safe, section_html
from qldsl.render.page.legible import boxed
from qldsl.render.text import sections as text
from qldsl.report import QUESTION
from qldsl.support.errors import UsageError

STYLESHEET = Path(__file__).parent / "static" / "qldsl.css"
_DRAWN = {"policy", "values", "q", "path", QUESTION}
_IN_WORDS = ("path", "verdict")


@cache
def stylesheet() -> str:
    return STYLESHEET.read_text(encoding="utf-8")


def whole(ready: Ready) -> list[str]:
    """The caption, the source and the result, for a tool that has no way of its own to show code."""
    title, source = ready.options.get("title"), ready.source
    caption = f'<p class="qldsl-title"><code>{safe(title)}</code></p>' if title else ""
    return [f'<div class="qldsl-world">{caption}{_highlighted(source, ready) if source else ""}{result(ready)}</div>']


def result(ready: Ready) -> str:
    """By default, the picture with the path and the verdict. A section that is asked for gets its table too."""
    if ready.result is None:
        return ""
    show = ready.options.get("show")
    is_drawn = ready.options.get("picture", show is None or not _DRAWN.isdisjoint(show))
    report = ready.result.report("svg", show)
    if is_drawn:
        try:
            top = boxed(render.render(report, "svg"))
        except UsageError as error:
            raise UsageError(f"{error}; a fence with `picture=false` needs no picture") from None
    else:
        top = "".join(map(paragraph, text.header(report.model, report.method)))
    # A grid's picture is its map of arrows and values already.
    pictured = [QUESTION, *("policy", "values") * bool(report.model.layout.n_cells)] if is_drawn else []
    sections = [
        name for name in report.sections if (show or not is_drawn or name in _IN_WORDS) and name not in pictured
    ]
    return f'<div class="qldsl-result">{top}{"".join(section_html(report, name) for name in sections)}</div>'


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
