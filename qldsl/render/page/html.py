"""A report's sections as fragments of HTML, with no ids, scripts or style sheets."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from qldsl.render.layers import shown_states
from qldsl.render.tables import printed_matrix
from qldsl.render.text import rounds
from qldsl.render.text import sections as text
from qldsl.report import CHANGING, QUESTION, Report, Rounds
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.words import printable

MOST_ENTRIES = 20_000
"""A larger table is left out, unless it was asked for by name."""


def section_html(report: Report, name: str) -> str:
    """One of SECTIONS: a table where the text has one, and otherwise the text itself."""
    model = report.model
    if name in ("path", "verdict", QUESTION):
        return preformatted(text.section(report, name), wrap=name != QUESTION)
    if isinstance(report, Rounds) and name in CHANGING:
        return preformatted(rounds.sections(report, [name]))
    is_matrix = name not in ("policy", "values")
    entries = model.n_states * (len(model.columns) if is_matrix else 1)
    if entries > MOST_ENTRIES and not report.whole:
        return paragraph(f"{heading(name)} has {entries:,} entries, too many for a page; `--show {name}` has it whole.")
    spend(prices.TABLE_ENTRY * entries)
    if is_matrix:
        return _matrix(report, name)
    if model.layout.n_cells:
        return preformatted(text.section(report, name))
    return _by_room(report, name)


def heading(name: str) -> str:
    return name.capitalize()


def safe(words: str) -> str:
    """The one way that users' words enter a page."""
    return escape(printable(words))


def paragraph(words: str) -> str:
    return f"<p>{safe(words)}</p>"


def preformatted(lines: Sequence[str], *, wrap: bool = False) -> str:
    style = "white-space:pre-wrap;overflow-wrap:anywhere" if wrap else "overflow-x:auto"
    # Line breaks are entities, since a blank line would end the fragment in Markdown.
    return f'<pre style="{style}">{"&#10;".join(map(safe, lines))}</pre>' if lines else ""


def table(columns: Sequence[Sequence[str]], bold: Iterable[tuple[int, int]] = ()) -> str:
    """The first column and the top of each are headings. `bold` holds (column, row) pairs."""
    cells = [list(map(safe, column)) for column in columns]
    for column, row in bold:
        cells[column][row] = f"<b>{cells[column][row]}</b>"
    top, *rows = zip(*cells)
    head = "".join(f'<th scope="col">{cell}</th>' for cell in top)
    body = "".join(f'<tr><th scope="row">{row[0]}</th><td>{"</td><td>".join(row[1:])}</td></tr>' for row in rows)
    return f'<div style="overflow-x:auto"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _matrix(report: Report, name: str) -> str:
    model = report.model
    best = np.flatnonzero(report.table.best & (name == "q" and report.table.chances is None))
    bold = zip((model.pair_column[best] + 1).tolist(), (model.pair_state[best] + 1).tolist())
    return table(printed_matrix(report, name), bold)


def _by_room(report: Report, name: str) -> str:
    _, rooms, notes = shown_states(report, name)
    return table(text.room_columns(report, name, rooms)[0]) + "".join(map(paragraph, notes))
