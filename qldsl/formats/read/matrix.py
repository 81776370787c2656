"""The tutorials' R matrix: what the door from each row's room to each column's room pays."""

from collections.abc import Callable, Sequence

import numpy as np

from qldsl.formats.read import rooms
from qldsl.formats.read.reading import WHOLE, Misread, Offsets
from qldsl.model.rows import Floats, Mask
from qldsl.support import limits
from qldsl.support.words import figure
from qldsl.syntax import statements as st

Locate = Callable[[int, int], Offsets]


def matrix_statements(
    names: Sequence[str], entries: Floats, missing: float | None, has_goal: bool, locate: Locate = lambda *_: WHOLE
) -> list[st.Statement]:
    """`entries` is square, and NaN where empty. With `has_goal`, an option will say where the goal is."""
    is_empty = np.isnan(entries) | (entries == -np.inf)
    if missing is None:
        _check_minus_one(entries, is_empty, locate)
        _check_zero(entries, is_empty, locate)
    is_door = ~is_empty & (entries != (-1 if missing is None else missing))
    rooms.check_door_count(int(is_door.sum()))
    if not is_door.any():
        raise Misread("this matrix has no door", "write a door's reward, such as 0, in the row of the room it leaves")
    for row, column in np.argwhere(is_door & (np.abs(entries) > limits.REWARD))[:1]:
        rooms.check_reward(entries[row, column], f"the door from {names[row]} to {names[column]}", locate(row, column))

    # Say once what every door into a room pays. If anything pays, a plain step pays 0, so zeros need no saying.
    best, worst = entries.max(0, where=is_door, initial=-np.inf), entries.min(0, where=is_door, initial=np.inf)
    is_shared = (best == worst) & (best != 0) & (is_door.sum(0) > 1)
    is_unsaid = is_shared | ((entries == 0) & (best.max() > 0))
    sources, targets = np.nonzero(is_door)
    stated = [None if unsaid else pay for unsaid, pay in zip(is_unsaid[is_door].tolist(), entries[is_door].tolist())]
    statements = [
        rooms.declared(names),
        *rooms.doors(names, dict(zip(zip(sources.tolist(), targets.tolist()), stated))),
    ]
    entered: dict[float, list[str]] = {}
    for room in np.flatnonzero(is_shared).tolist():
        entered.setdefault(best[room], []).append(names[room])
    statements += [st.RewardEntering(st.Expression.of(reward), rooms.places(own)) for reward, own in entered.items()]
    if goals := _goals(entries, is_door, best) or [0][:has_goal]:
        statements.append(st.Goal(rooms.places(names[goal] for goal in goals), rooms.CONTINUING))
    return statements


def has_marked_diagonal(diagonal: Sequence[float]) -> bool:
    """Whether most rooms have no door to themselves, which sets a matrix apart from a grid."""
    return 2 * sum(entry in (-1, -np.inf) or entry != entry for entry in diagonal) > len(diagonal)


def is_connected(entries: Floats) -> bool:
    """Whether doors, taken either way, join all the rooms. Beside empty cells, -1 may be a door."""
    is_door = np.isfinite(entries)
    is_door = entries != -1 if is_door.all() else is_door
    joins = is_door | is_door.T
    seen = frontier = np.arange(len(entries)) == 0
    while frontier.any():
        frontier = joins[frontier].any(axis=0) & ~seen
        seen = seen | frontier
    return bool(seen.all())


def _check_zero(entries: Floats, is_empty: Mask, locate: Locate) -> None:
    is_zero = entries == 0
    is_adjacency = is_zero.diagonal().all() and is_zero.sum() > len(entries)
    if (2 * is_zero.sum() > entries.size or is_adjacency) and not (is_empty | (entries == -1)).any():
        raise Misread(
            '0 may mean "no door" here, or be a door that pays nothing, since nothing else marks a missing door',
            'give `--missing 0` if it means "no door", or `--missing empty` if it is a reward; in Python, `missing=`',
            locate(*np.unravel_index(is_zero.argmax(), entries.shape)),
        )


def _check_minus_one(entries: Floats, is_empty: Mask, locate: Locate) -> None:
    is_minus_one = entries == -1
    if not is_minus_one.any():
        return
    costs = entries[(entries < 0) & ~is_minus_one & ~is_empty]
    if is_empty.any():
        why = "other cells are empty"
    elif len(costs):
        why = f"other rewards are negative too, such as {figure(costs[0])}"
    elif 2 * is_minus_one.all(axis=1).sum() > len(entries) > 2 and not (entries == 0).any():
        why = "most rooms would have no door at all"
    else:
        return
    raise Misread(
        f'-1 may mean "no door" here, or be a real reward, since {why}',
        'give `--missing -1` if it means "no door", or `--missing empty` if it is a reward; in Python, `missing=`',
        locate(*np.unravel_index(is_minus_one.argmax(), entries.shape)),
    )


def _goals(entries: Floats, is_door: Mask, best_way_in: Floats) -> list[int]:
    """The rooms whose own door pays most. The best door into them breaks a tie, or decides if none has its own."""
    own = np.where(is_door.diagonal(), entries.diagonal(), -np.inf)
    can_be_entered = is_door.sum(0) > is_door.diagonal()
    most = best_way_in.max(where=can_be_entered, initial=-np.inf)
    if most > 2 * own.max(where=can_be_entered, initial=0):  # going in and out there beats staying anywhere
        can_be_entered &= best_way_in == most
    tied = np.flatnonzero(can_be_entered & (own == own.max(where=can_be_entered, initial=-np.inf)))
    if not len(tied):
        return []
    goals = tied[best_way_in[tied] == best_way_in[tied].max()]
    pays = best_way_in[goals[0]] > 0 and len(goals) < len(entries)
    return goals.tolist() if pays or (len(goals) == 1 and own[goals[0]] > -np.inf) else []
