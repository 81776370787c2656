"""A policy's values by removing one state at a time (Grassmann, Taksar and Heyman, 1985).

It never subtracts, so it is right however rarely an episode ends, and it needs no SciPy. It is slow.
"""

from decimal import Context, Decimal, localcontext
from heapq import heappop, heappush

import numpy as np

from qldsl.model.rows import Floats, Ints
from qldsl.support import prices
from qldsl.support.budget import spend


def eliminate(source: Ints, target: Ints, weight: Floats, *columns: Floats) -> Floats:
    """`columns` are each state's leak, reward and |reward|. The rows returned are those of an Evaluation."""
    with localcontext(Context(prec=38)):
        own = [list(map(Decimal, row)) for row in np.transpose(columns).tolist()]
        after: list[dict[int, Decimal]] = [{} for _ in own]
        before: list[set[int]] = [set() for _ in own]
        for state, landing, share in zip(source.tolist(), target.tolist(), weight.tolist()):
            after[state][landing] = after[state].get(landing, 0) + Decimal(share)
            before[landing].add(state)

        order, waiting = [], [(0, state) for state in range(len(own))]
        while waiting:
            known, state = heappop(waiting)
            if (fill := len(before[state]) * len(after[state])) > known:  # the state that adds fewest edges goes first
                heappush(waiting, (fill, state))
            else:
                spend(prices.ELIMINATED_EDGE * (1 + fill))
                _bypass(state, own, after, before)
                order.append(state)

        for state in reversed(order):
            for landing, chance in after[state].items():
                own[state] = [mine + chance * theirs for mine, theirs in zip(own[state], own[landing])]
        return np.array([[float(v), float(v - Decimal(float(v))), float(size)] for _, v, size in own]).T


def _bypass(state: int, own: list[list[Decimal]], after: list[dict[int, Decimal]], before: list[set[int]]) -> None:
    """Make each state that leads here lead to where this one does."""
    leaving = own[state][0] + sum(after[state].values())
    own[state] = [figure / leaving for figure in own[state]]
    onward = after[state] = {landing: weight / leaving for landing, weight in after[state].items()}
    for earlier in before[state]:
        edges = after[earlier]
        share = edges.pop(state)
        own[earlier] = [mine + share * theirs for mine, theirs in zip(own[earlier], own[state])]
        for landing, weight in onward.items():
            edges[landing] = edges.get(landing, 0) + share * weight
        edges.pop(earlier, None)
    for landing in onward:
        before[landing] |= before[state]
        before[landing] -= {state, landing}
