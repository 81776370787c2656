"""Learning curves as SVG."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle, pairwise, product
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np

from qldsl.model.rows import Floats
from qldsl.render.picture import palette
from qldsl.render.picture.axes import Axes, log_ticks, padded, round_ticks, tick_text
from qldsl.render.picture.flow import flow, paragraph
from qldsl.render.picture.shapes import FONT, Panel, add, card, label, moved, shortened, text_width
from qldsl.report import ComparisonReport, Curve, Line, Plotted, Summary
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.words import counted, figure, listed

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")
_DASHES = ("none", "7 3", "2 2", "8 2 2 2")
# Neighbours differ in both, so that the lines can be told apart in grey.
_LOOKS = [(_COLOURS[i], _DASHES[(i + turn) % 4]) for turn, i in product(range(4), range(6))]
_AXES = {
    "reward": ("Reward in an episode", "episode"),
    "steps": ("Steps in an episode", "episode"),
    "q_error": ("Largest |Q − exact Q|", "updates"),
    "rms_error": ("RMS error of V", "episode"),
}
_WIDTHS, _HEIGHT, _PAD, _GAP = (560, 390, 250), 260, 16, 20
_BAND_POINTS = 125

_Ticks = list[tuple[float, str]]


class Chart(NamedTuple):
    title: str
    x_name: str
    """`updates` gets a logarithmic axis."""
    curves: Sequence[Curve | None]
    """One for each name in the legend."""
    settings: Sequence[float | str] = ()
    """If the x axis is something varied: its values, which a curve's `x` indexes."""
    is_share: bool = False
    is_log: bool = False
    worse: int = 0


def comparison(comparison: ComparisonReport) -> str:
    plots = comparison.plots
    entries: Sequence[Line | Summary] = plots[0].lines if plots else comparison.cells
    if len(entries) > len(_LOOKS):
        raise UsageError(
            f"a chart can tell {len(_LOOKS)} curves apart, and this has {len(entries):,}; "
            "vary less, put one thing on the x axis with `--against`, or use `--format json`, which holds them all"
        )
    charts = list(map(_chart, plots)) or [
        Chart(*axes, [cell.curves.get(name) for cell in comparison.cells]) for name, axes in _AXES.items()
    ]
    title = f"{shortened(comparison.model.title, 60)}: means of {counted(comparison.seeds, 'seed')}"
    fewest = min((runs for plot in plots for line in plot.lines for runs in line.runs), default=comparison.seeds)
    note = f"A point is over the runs that have that figure: at the fewest, {fewest:,}." * (fewest < comparison.seeds)
    title += ", with 95% intervals" * (comparison.seeds > 1)
    return draw(title, charts, list(map(_name, entries)), note, comparison.style.caption) + "\n"


def _chart(plot: Plotted) -> Chart:
    settings = list(dict.fromkeys(x for line in plot.lines for x in line.x)) if plot.is_against else []
    curves = [
        Curve([settings.index(x) if settings else float(x) for x in line.x], line.mean, line.low, line.high)
        for line in plot.lines
    ]
    title = ", ".join(filter(None, (plot.title, plot.how)))
    return Chart(title, plot.x_name, curves, settings, plot.is_share, plot.is_log, plot.worse)


def _name(entry: Line | Summary) -> str:
    varied = [
        f"{name} {_shown(value)}" for name, value in entry.varied.items() if (name, value) != ("method", entry.learner)
    ]
    return shortened(", ".join(filter(None, [entry.learner, *varied])), 80)


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else figure(value)


def draw(title: str, charts: Sequence[Chart], names: Sequence[str] = (), note: str = "", is_headed: bool = True) -> str:
    """The charts that have any points, side by side."""
    charts = [chart for chart in charts if any(curve and curve.x for curve in chart.curves)]
    if not charts:
        raise UsageError("there is no curve to draw, since some run ended no episode, or none has that figure")
    spend(prices.CHART_POINT * sum(len(curve.x) for chart in charts for curve in chart.curves if curve))
    across = 3 if len(charts) == 3 else min(len(charts), 2)
    panels = [_panel(chart, _WIDTHS[across - 1]) for chart in charts]
    body = flow(panels, across * (max(panel.width for panel in panels) + _GAP), _GAP)
    key = flow([_key(name, look) for name, look in zip(names, _LOOKS) if name], body.width, 14, 2)
    heading = paragraph(title * is_headed, 15, body.width, font_weight="bold")
    parts = [heading, body, key, paragraph(note, 11.5, body.width)]
    whole = flow([part for part in parts if part.height], 0, 10)
    description = listed([f"{chart.title} by {chart.x_name}" for chart in charts])
    description += f", for {listed(names, most=len(names))}." if any(names) else "."
    root = card(round(whole.width + 2 * _PAD), round(whole.height + 2 * _PAD), title, description)
    moved(root, _PAD, _PAD, font_family=FONT, fill=palette.INK).append(whole.group)
    return tostring(root, "unicode")


def _key(name: str, look: tuple[str, str]) -> Panel:
    group = Element("g")
    _stroke(group, "M0 9h28", look)
    label(group, name, 33, 9, 12)
    return Panel(group, 33 + text_width(name, 11.5), 18)


def _stroke(parent: Element, shape: str, look: tuple[str, str], width: float = 1.6) -> None:
    style = {"stroke": look[0], "stroke_dasharray": look[1], "stroke_linejoin": "round"}
    add(parent, "path", d=shape, fill="none", stroke_width=width, **style)


def _panel(chart: Chart, width: float) -> Panel:
    place, x_ticks, x_range = _x_axis(chart, width)
    drawn = []
    for curve, look in zip(chart.curves, cycle(_LOOKS)):
        if curve and curve.x:
            table = np.array([place(np.array(curve.x, float)), *curve[1:]])
            drawn.append((table[:, np.argsort(table[0])], look))
    means = np.concatenate([table[1] for table, _ in drawn])
    if is_log := chart.is_log and means.max() > 30 * means.min() > 0:
        for table, _ in drawn:
            table[1:] = np.log10(np.maximum(table[1:], means.min() / 3))
    low, high, cut = _y_range(chart, [table for table, _ in drawn])
    y_range = padded(low, high) if high - low > 1e-9 * abs(high) else (low - abs(low) / 20 - 0.5, high + 0.5)
    y_ticks = [
        (y, f"{figure(100 * y, 8)}%" if chart.is_share else tick_text(y)) for y, _ in round_ticks(*y_range, False, 9)
    ]
    title = shortened(chart.title, int(width / 6))
    frame = Axes(title, shortened(chart.x_name, 30) + f" ({cut} are off the chart)" * bool(cut), width, _HEIGHT)
    frame.rule(x_ticks, log_ticks(*y_range) if is_log else y_ticks, x_range, y_range, is_ruled=True)
    lines = Element("g")
    for table, look in drawn:
        x, (y, bottom, top) = frame.x(table[0]), frame.y(table[1:]).clip(-1e6, 1e6)
        bottom, top = bottom.clip(0, _HEIGHT), top.clip(0, _HEIGHT)
        if chart.settings or len(x) == 1:
            for at in np.flatnonzero((y >= 0) & (y <= _HEIGHT)):
                add(frame.board, "path", d=f"M{x[at]:.1f} {bottom[at]:.1f}V{top[at]:.1f}", stroke=look[0], opacity=0.6)
                add(lines, "circle", cx=x[at], cy=y[at], r=2.4, fill=look[0])
        elif (bottom != top).any():
            add(frame.board, "path", d=_band(x, bottom, top), fill=look[0], fill_opacity=0.18)
        if not any(isinstance(setting, str) for setting in chart.settings):  # nothing lies between two names
            _stroke(lines, _clipped(x, y), look, 1.6 if len(x) < width else 1.1)
    frame.board.append(lines)
    return frame.panel(set())


def _x_axis(chart: Chart, width: float) -> tuple[Callable[[Floats], Floats], _Ticks, tuple[float, float]]:
    """Where a curve's x goes, the ticks, and the range."""
    if any(isinstance(setting, str) for setting in chart.settings):
        count = len(chart.settings)
        stride = math.ceil(40 * count / width)
        names = [shortened(_shown(each), int(stride * width / count / 6)) for each in chart.settings]
        return np.asarray, list(zip(map(float, range(count)), names))[::stride], (-0.5, count - 0.5)
    settings = np.array(chart.settings, float)
    span = settings if len(settings) else np.concatenate([curve.x for curve in chart.curves if curve])
    low, high = float(span.min()), float(span.max())
    is_geometric = np.median(span) < high / 4 if len(settings) else chart.x_name == "updates"
    is_log = is_geometric and high > 30 * low > 0

    def place(x: Floats) -> Floats:
        x = settings[x.astype(int)] if len(settings) else x
        return np.log10(x) if is_log else x

    if is_log:
        return place, log_ticks(*(ends := padded(math.log10(low), math.log10(high)))), ends
    ends = padded(low, high) if len(settings) or low == high else (0, 1.03 * high)
    return place, [(x, tick_text(x)) for x, _ in round_ticks(ends[0], ends[1], not (span % 1).any())], ends


def _y_range(chart: Chart, tables: list[Floats]) -> tuple[float, float, str]:
    """And what it leaves out: first episodes or settings so bad that they would flatten all the rest."""
    _, means, lows, highs = np.concatenate(tables, axis=1)
    if chart.settings and chart.worse and len(means) >= 20:
        badness = chart.worse * means
        best, middle = badness.min(), np.median(badness)
        if 0 < 10 * (middle - best) < badness.max() - best:
            low, high = sorted(chart.worse * np.array([best, badness[badness - best <= 4 * (middle - best)].max()]))
            return low, high, "the worst"
    if not chart.settings and chart.x_name == "episode" and all(len(table[0]) >= 50 for table in tables):
        later = np.concatenate([table[1, len(table[1]) // 20 :] for table in tables])
        if 0 < 4 * (spread := np.ptp(later)) < np.ptp(means) and not chart.is_share:
            low, high = max(later.min() - spread / 4, lows.min()), min(later.max() + spread / 4, highs.max())
            return low, high, "early ones"
    return lows.min(), highs.max(), ""


def _band(x: Floats, bottom: Floats, top: Floats) -> str:
    """Neighbouring points are averaged, since a band's fine detail is lost behind its line."""
    edges = np.unique(np.append(np.linspace(1, len(x) - 1, _BAND_POINTS).astype(int), [0, len(x)]))
    x, bottom, top = np.add.reduceat([x, bottom, top], edges[:-1], axis=1) / np.diff(edges)
    return "M" + " ".join(f"{a:.1f} {b:.1f}" for a, b in [*zip(x, top), *zip(x[::-1], bottom[::-1])]) + "z"


def _clipped(x: Floats, y: Floats) -> str:
    """The parts of a line that are on the chart. A clip path would need an id."""
    shape, pen = [], ""
    for (x0, y0), (x1, y1) in pairwise(zip(x.tolist(), y.tolist())):
        if max(y0, y1) >= 0 and min(y0, y1) <= _HEIGHT:
            start, end = (
                f"{x + (x1 - x0) * (on - y) / (y1 - y0 or 1):.1f} {on:.1f}"
                for x, y in ((x0, y0), (x1, y1))
                for on in [min(max(y, 0), _HEIGHT)]
            )
            shape.append(f"M{start}" * (start != pen) + f" {end}")
            pen = end
    return "".join(shape)
