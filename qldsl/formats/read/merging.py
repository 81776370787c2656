"""Puts a file's statements into the world whose `map` line names it. The world's own statements win."""

from collections.abc import Iterator, Sequence

from qldsl.source.diagnostics import Span
from qldsl.syntax import statements as st

_ROLES = (st.Floor, st.Obstacle, st.Start, st.Trap, st.Portal, st.Item, st.Lock)
"""A character that the world names in one of these is no longer the format's goal or obstacle."""
_REPLACED = (st.Moves, st.RewardPer, st.RewardBumping, st.Discount, st.Goal, st.Start)


def merged(brought: Sequence[st.Statement], own: Sequence[st.Statement], span: Span) -> Iterator[st.Statement]:
    """Those of the statements `brought` that the world's `own` leave standing, placed at `span`."""
    stated = {type(statement) for statement in own if not (isinstance(statement, st.Moves) and statement.places)}
    recast = {name.text for statement in own if isinstance(statement, _ROLES) for name in st.names_in(statement)}
    origin = next((statement for statement in own if isinstance(statement, st.Origin)), None)
    height = next((len(statement.rows) for statement in brought if isinstance(statement, st.Map)), 0)
    for statement in brought:
        if isinstance(statement, _REPLACED) and type(statement) in stated:
            yield from (each._replace(span=span) for each in without_role(statement, is_map=height > 0))
            continue
        if isinstance(statement, st.Goal | st.Start | st.Trap | st.Obstacle):
            kept: st.Places = [name for name in st.names_in(statement.places) if name.text not in recast]
            if not kept:
                continue
            statement = statement._replace(places=kept)
        if origin and isinstance(statement, st.Wall | st.Block | st.RewardEntering):
            moved = [_from(origin, height, p) if isinstance(p, st.Cells) else p for p in statement.places]
            statement = statement._replace(places=moved)
        yield statement._replace(span=span)


def without_role(statement: st.Statement, is_map: bool) -> list[st.Statement]:
    """What is left of a statement that another replaces: a map's characters must still be named."""
    if is_map and isinstance(statement, st.Goal | st.Start) and statement.places:
        return [st.Floor(statement.places)]
    return []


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
