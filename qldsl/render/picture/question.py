"""What a picture of the question alone says in words."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from qldsl.render.picture.scene import Scene
from qldsl.source.diagnostics import LINE_END, Span
from qldsl.support.words import counted, figure, listed

NO_ACTIONS = "Actions are not drawn; the rules give them."
_MOST_RULES, _MOST_LINES = 30, 40
_GOES_ON = re.compile(r"(,|\bor)$", re.IGNORECASE)


def facts(scene: Scene) -> list[str]:
    model = scene.model
    found = [f"Discount {figure(model.discount, 15)}. Reward {model.plain}, where no other is paid."]
    if model.terms.slips:
        found.append("A move that slips goes evenly to either side, unless the rule names a way.")
    if model.doors_only and model.ends[scene.states].any():
        found.append("An episode ends at a goal or trap, so no door is taken from there.")
    if not scene.starts.any() or model.layers.variables or scene.report.parts:
        count = len(model.starts)
        where = listed(model.names(model.starts), joint="or") if count <= 3 else f"one of {count:,} states"
        found.append(f"An episode starts in {where}.")
    if (goals := len(model.layers.goals)) > 1:
        found.append(f"Any of {goals:,} places may be the goal; one such goal is drawn.")
    return found


def rules(scene: Scene, *, with_ways: bool) -> list[str]:
    """The statements that the drawing cannot stand for, as written, after the parameters that they use."""
    terms = scene.model.terms
    spans = list(chain(terms.rules, terms.ways if with_ways else ()))
    shown = list(islice((span for span in spans if span.source), _MOST_RULES))
    lines = [line for span in shown for line in _lines(span)]
    words = set(re.findall(r"\w+", " ".join([*lines, str(scene.model.plain.amount)])))
    params = [f"param {name} = {figure(value, 15)}" for name, value in terms.params.items() if name in words]
    more = len(spans) - len(shown)
    return [*params, *lines, *[f"… and {counted(more, 'statement')} not shown"] * bool(more)]


def _lines(span: Span) -> Iterator[str]:
    """A statement without its comments, which may give the answer away."""
    text, start, in_block = span.source.text if span.source else "", span.start, False
    for count in range(_MOST_LINES):
        line = Span(start, LINE_END, span.source).text.strip()
        if line:
            yield "  " * (count > 0 and line != "}") + line
        in_block = (in_block or line.endswith("{")) and not line.endswith("}")
        start = text.find("\n", start) + 1
        if not start or not (in_block or not line or _GOES_ON.search(line)):
            return
    yield "  …"
