"""What the readers of rooms share: names, rewards, and doors as a person would write them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from qldsl.formats.read.reading import WHOLE, Misread, Offsets
from qldsl.model.layout import PLAIN_INTEGER
from qldsl.model.rows import Floats
from qldsl.support import limits, prices
from qldsl.support.budget import spend
from qldsl.support.words import figure
from qldsl.syntax import statements as st

CONTINUING: st.Clauses = (st.Clause("continuing"),)
_SHORTEST_RANGE = 4


def places(names: Iterable[str]) -> st.Places:
    return [st.Name(name) for name in names]


def declared(names: Sequence[str]) -> st.Rooms:
    """The rooms, with each run of numbers as a range."""
    labels: list[st.Label] = []
    for step, group in groupby(enumerate(names), lambda x: int(x[1]) - x[0] if PLAIN_INTEGER.fullmatch(x[1]) else None):
        run = [st.Name(name) for _, name in group]
        labels += [st.Range(run[0], run[-1])] if step is not None and len(run) >= _SHORTEST_RANGE else run
    return st.Rooms(labels)


def paying(reward: float | None) -> st.Clauses:
    return () if reward is None else (st.Clause("reward", st.Expression.of(reward)),)


def start(where: st.Places, weights: Sequence[float] | Floats | None) -> st.Start:
    if weights is None:
        return st.Start(where)
    if not all(0 < weight < math.inf for weight in weights):
        raise Misread("a start's chance must be a number above 0")
    total = math.fsum(weights)
    return st.Start(where, shares=tuple((1, st.Expression.of(weight / total)) for weight in weights))


def check_reward(reward: float, where: str, span: Offsets = WHOLE) -> None:
    if not abs(reward) <= limits.REWARD:
        raise Misread(f"{where} pays {figure(reward)}, and a reward must be within ±{limits.REWARD:g}", "", span)


def check_door_count(count: int) -> None:
    if count > limits.DOORS:
        raise Misread(f"this makes {count:,} doors, past the limit of {limits.DOORS:,}", "make the world smaller")
    spend(prices.READ_PLACE * count)


def doors(names: Sequence[str], rewards: Mapping[tuple[int, int], float | None]) -> list[st.Statement]:
    """A statement for each room's doors that pay alike, with `<->` where the way back does too."""
    groups: dict[tuple[int, bool, float | None], list[int]] = defaultdict(list)
    for (source, target), reward in rewards.items():
        both_ways = source != target and (target, source) in rewards and rewards[target, source] == reward
        if source < target or not both_ways:
            groups[source, both_ways, reward].append(target)
    rooms = places(names)
    return [
        st.Door([[rooms[source]], [rooms[target] for target in targets]], [both_ways], paying(reward))
        for (source, both_ways, reward), targets in groups.items()
    ]
