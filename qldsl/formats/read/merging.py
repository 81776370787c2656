"""Puts a file's statements into the world whose `map` line names it. The world's own statements win."""

from collections.abc import Iterator, Sequence

from qldsl.source.diagnostics import Span
from qldsl.syntax import statements as st

_ROLES = (st.Floor, st.Obstacle, st.Start, st.Trap, st.Portal, st.Item, st.Lock)
"""A character that the world names in one of these is no longer the format's goal or obstacle."""


def merged(brought: Sequence[st.Statement], own: Sequence[st.Statement], span: Span) -> Iterator[st.Statement]:
    """Those of the statements `brought` that the world's `own` leave standing, placed at `span`."""
    stated = {type(statement) for statement in own if not (isinstance(statement, st.Moves) and statement.places)}
    recast = {name.text for statement in own if isinstance(statement, _ROLES) for name in st.names_in(statement)}
    origin = next((statement for statement in own if isinstance(statement, st.Origin)), None)
    height = next((len(statement.rows) for statement in brought if isinstance(statement, st.Map)), 0)
    for statement in brought:
        if isinstance(statement, st.Moves | st.RewardPer | st.Goal) and type(statement) in stated:
            continue
        if isinstance(statement, st.Goal | st.Obstacle):
            kept: st.Places = [name for name in st.names_in(statement.places) if name.text not in recast]
            if not kept:
                continue
            statement = statement._replace(places=kept)
        if origin and isinstance(statement, st.Wall | st.Block):
            moved: st.Places = [_from(origin, height, p) for p in statement.places if isinstance(p, st.Cells)]
            statement = statement._replace(places=moved)
        yield statement._replace(span=span)


def _from(origin: st.Origin, height: int, cells: st.Cells) -> st.Cells:
    """The same cells, which a reader counts from the top left, counted from the world's origin."""
    first, (x, y) = origin.cell or st.Cells.at(0, 0), cells[:2]
    if origin.corner.text.lower() == "bottom-left":
        y = st.Extent(
            *(st.Expression([height - 1.0, "-", st.Group("", (end,))]) for end in (y.last or y.first, y.first))
        )
    return st.Cells(_shifted(x, first.x.first), _shifted(y, first.y.first), origin.span)


def _shifted(extent: st.Extent, by: st.Expression) -> st.Extent:
    return st.Extent(*(st.Expression([*end.terms, "+", st.Group("", (by,))], by.span) for end in extent if end))
