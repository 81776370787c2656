"""A class's marks as text."""

from collections import Counter

from qldsl.render.text.columns import aligned
from qldsl.render.text.sections import header, paragraphs
from qldsl.report import Mark, MarkSheet
from qldsl.support.words import counted, figure

_MOST_MISSES = 5


def marks(sheet: MarkSheet) -> str:
    rows = [("submission", "result", "holds", "right", "loss", "remarks"), *map(_row, sheet.marks)]
    tally = ", ".join(f"{count:,} {result}" for result, count in Counter(mark.result for mark in sheet.marks).items())
    method = f"Marked against the exact optimum; a number is right within {sheet.within}"
    total = counted(len(sheet.marks), "submission") + f": {tally}" * bool(tally)
    return paragraphs([header(sheet.model, [method]), aligned(list(zip(*rows)), left=6), [total]])


def _row(mark: Mark) -> tuple[str, ...]:
    score = f"{mark.right:,}/{mark.total:,}" * bool(mark.holds)
    loss = "" if mark.loss is None else f"{figure(100 * mark.loss, 3)}%"
    remarks = "; ".join(filter(None, [mark.note, mark.misses(_MOST_MISSES)]))
    return mark.name, mark.result, mark.holds, score, loss, remarks
