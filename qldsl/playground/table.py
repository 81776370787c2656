"""The table beside the picture, shaded by its numbers."""

import math
from collections.abc import Callable

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.render.digits import writer
from qldsl.render.page.html import paragraph, safe
from qldsl.render.picture.palette import Scale
from qldsl.render.tables import numerals

_MOST_ENTRIES, _MOST_COLUMNS = 600, 60
_LONG = ' class="long"'


def by_action(model: Model, letter: str, numbers: Floats, best: Mask | None, focus: int, changed: int | None) -> str:
    """`numbers`, `best` and `changed` are of pairs. A large table is cut to the rows around the state in `focus`."""
    names = model.column_names[:_MOST_COLUMNS]
    states = _window(model, focus, len(names))
    pairs = np.arange(model.first_pair[states.start], model.first_pair[states.stop])
    pairs = pairs[(model.pair_column[pairs] < len(names)) & (model.live[pairs] | (best is None and model.doors_only))]
    rows = [['<td class="none">·</td>'] * len(names) for _ in states]
    for pair, cell in zip(pairs.tolist(), _cells(numbers, pairs, best, changed)):
        rows[model.pair_state[pair] - states.start][model.pair_column[pair]] = cell
    return _table(model, [letter, *names], states, rows, len(model.columns) > len(names))


def by_state(model: Model, values: Floats, focus: int, changed: int | None) -> str:
    states = _window(model, focus, 1)
    rows = [[cell] for cell in _cells(values, np.array(states), None, changed)]
    return _table(model, ["", "V"], states, rows, False)


def _window(model: Model, focus: int, columns: int) -> range:
    size = _MOST_ENTRIES // max(columns, 4)
    first = min(focus, model.n_states - 1) // size * size
    return range(first, min(first + size, model.n_states))


def _cells(numbers: Floats, entries: Ints, best: Mask | None, changed: int | None) -> list[str]:
    shown = numbers[entries]
    texts, shades = numerals(shown, _writer(shown), "none"), Scale.spanning(shown, np.zeros(1)).colours(shown)
    cells = []
    for entry, text, shade in zip(entries.tolist(), texts, shades):
        kinds = "best " * bool(best is not None and best[entry]) + "changed" * (entry == changed)
        cells.append(f'<td class="{kinds}" style="--shade:{shade}">{text}</td>')
    return cells


def _writer(numbers: Floats) -> Callable[[float], str]:
    """Values that are only just spreading must not widen the columns."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    if len(sizes) and max(1e-3, 100 * sizes.min()) < sizes.max() < 1e9:
        write = writer(numbers, 4, max(3 - math.floor(math.log10(sizes.max())), 0))
        return lambda number: write(number) if number else "0"
    return writer(numbers, 4)


def _table(model: Model, heads: list[str], states: range, rows: list[list[str]], is_narrowed: bool) -> str:
    head = "".join(f'<th scope="col">{safe(name)}</th>' for name in heads)
    body = "".join(
        f'<tr data-row="{state}"><th scope="row"{_LONG * (len(name) > 12)}>{safe(name)}</th>{"".join(row)}</tr>'
        for state, name, row in zip(states, model.names(np.array(states)), rows)
    )
    part = f"{len(states):,} of {model.n_states:,} states" + f" and {_MOST_COLUMNS} actions" * is_narrowed
    note = paragraph(f"This shows {part}; the CSV has them all.") if is_narrowed or len(states) < model.n_states else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{note}"
