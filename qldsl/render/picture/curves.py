"""Learning curves as SVG, drawn by Matplotlib."""

import io
import warnings
import zlib
from collections.abc import Sequence
from itertools import cycle, product
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from qldsl.render.picture import palette
from qldsl.render.picture.shapes import FONT, card, shortened, text_width
from qldsl.report import ComparisonReport, Curve, Summary
from qldsl.support import prices
from qldsl.support.budget import spend
from qldsl.support.errors import UsageError
from qldsl.support.extras import require
from qldsl.support.words import counted, figure, listed, printable

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")
_DASHES: tuple[Any, ...] = ("solid", "dashed", "dotted", "dashdot")
# Neighbours differ in both, so that the lines can be told apart in grey.
_LOOKS = [(_COLOURS[i], _DASHES[(i + turn) % 4]) for turn, i in product(range(4), range(6))]
_AXES = {
    "reward": ("Reward in an episode", "episode"),
    "steps": ("Steps in an episode", "episode"),
    "q_error": ("Largest |Q − exact Q|", "updates"),
    "rms_error": ("RMS error of V", "episode"),
}
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 11,
    "axes.titlesize": 12,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": palette.FAINT,
    "axes.grid": True,
    "grid.color": "#e8ebee",
    "legend.frameon": False,
}
_WIDTH, _HEIGHT, _POINTS_AN_INCH = 900, 320, 72


class Chart(NamedTuple):
    title: str
    x_name: str
    """`updates` gets a logarithmic axis."""
    curves: Sequence[Curve | None]
    """One for each name in the legend."""


def comparison(comparison: ComparisonReport) -> str:
    cells = comparison.cells
    if len(cells) > len(_LOOKS):
        raise UsageError(
            f"a chart can tell {len(_LOOKS)} curves apart, and this has {len(cells):,}; "
            "vary less, or use `--format json`, which holds them all"
        )
    charts = [Chart(*axes, [cell.curves.get(name) for cell in cells]) for name, axes in _AXES.items()]
    title = f"{shortened(comparison.model.title, 60)}: means of {counted(comparison.seeds, 'seed')}"
    return draw(title + ", with 95% intervals" * (comparison.seeds > 1), charts, list(map(_name, cells))) + "\n"


def _name(cell: Summary) -> str:
    varied = (f"{name} {value if isinstance(value, str) else figure(value)}" for name, value in cell.varied.items())
    return shortened(", ".join([cell.learner, *varied]), 100)


def draw(title: str, charts: Sequence[Chart], names: Sequence[str] = ()) -> str:
    """The charts that have any points, side by side."""
    styles = require("matplotlib.style", "plot", "a learning curve")
    charts = [chart for chart in charts if any(curve and curve.x for curve in chart.curves)]
    if not charts:
        raise UsageError("there is no curve to draw, since nothing was learned")
    spend(prices.CHART)
    # Matplotlib's ids are hashes; this salt keeps them the same from run to run, and apart from other charts'.
    salt = str(zlib.crc32(repr((title, charts, names)).encode()))
    with styles.context(["default", _STYLE | {"svg.hashsalt": salt}]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs that the reader's fonts will supply
        drawing = _figure(printable(title), charts, list(map(printable, names)))
        drawing.savefig(buffer := io.BytesIO(), format="svg", transparent=True)
    description = listed([f"{chart.title} by {chart.x_name}" for chart in charts])
    description += f", for {listed(names, most=len(names))}." if names else "."
    root = card(_WIDTH, round(drawing.get_figheight() * _POINTS_AN_INCH), title, description)
    root.append(_inline(buffer.getvalue()))
    return ElementTree.tostring(root, "unicode")


def _figure(title: str, charts: Sequence[Chart], names: Sequence[str]) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

    across = max(int(_WIDTH // (70 + max((text_width(name, 12) for name in names), default=0))), 1)
    height = _HEIGHT + 18 * -(-len(names) // across)
    drawing = Figure(figsize=(_WIDTH / _POINTS_AN_INCH, height / _POINTS_AN_INCH), layout="constrained")
    drawing.get_layout_engine().set(w_pad=0.15, h_pad=0.14)  # type: ignore[union-attr, call-arg]
    drawing.suptitle(title, x=0.015, ha="left", weight="bold", size=14)
    for chart, axes in zip(charts, drawing.subplots(1, len(charts), squeeze=False)[0]):
        axes.set(title=chart.title, xlabel=chart.x_name)
        for curve, (colour, dashes) in zip(chart.curves, cycle(_LOOKS)):
            if curve and curve.x:
                axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.18, linewidth=0)
                dot = "o" if len(curve.x) == 1 else ""
                axes.plot(curve.x, curve.mean, color=colour, linestyle=dashes, linewidth=1.4, marker=dot)
        _frame_the_bulk(axes, chart)
        span = np.concatenate([curve.x for curve in chart.curves if curve])
        if chart.x_name == "updates" and span.max() > 30 * span.min() > 0:
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if names:
        lines = [Line2D([], [], color=colour, linestyle=dashes) for colour, dashes in _LOOKS[: len(names)]]
        legend = drawing.legend(lines, ["x" * len(name) for name in names], loc="outside lower left", ncols=across)
        for entry, name in zip(legend.get_texts(), names):  # set late, or a name that opens with `_` is dropped
            entry.set_text(name)
    return drawing


def _frame_the_bulk(axes: Any, chart: Chart) -> None:
    """A run's first episodes can be so bad that they would flatten all the rest."""
    curves = [curve for curve in chart.curves if curve and len(curve.x) >= 50]
    if chart.x_name != "episode" or len(curves) < sum(map(bool, chart.curves)):
        return
    later = np.concatenate([curve.mean[len(curve.x) // 20 :] for curve in curves])
    spread, (bottom, top) = np.ptp(later), axes.get_ylim()
    if 0 < 4 * spread < np.ptp(np.concatenate([curve.mean for curve in curves])):
        axes.set_ylim(max(later.min() - spread / 4, bottom), min(later.max() + spread / 4, top))
        axes.set_xlabel("episode (early ones are off the chart)")


def _inline(document: bytes) -> ElementTree.Element:
    """Matplotlib's drawing, less the style sheet and the plain ids that would spill into a host page."""
    group = ElementTree.Element("g", {"stroke-linejoin": "round", "font-family": FONT})
    group.extend(ElementTree.fromstring(document))
    for element in group.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        element.tail = None
        if element.tag == "text":
            rules = element.get("style", "").split("; ")
            element.set("style", "; ".join(rule for rule in rules if not rule.startswith("font-family")))
        else:
            element.text = None
        if element.tag == "g":
            element.attrib.pop("id", None)
        element[:] = [child for child in element if not child.tag.endswith(("}style", "}metadata"))]
    return group
