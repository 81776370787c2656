"""Gaussian elimination for a policy that is nearly a chain or a tree, as a queue's or a machine's is.

SuperLU spends ten times as long on each state of such a policy, and cannot give up when it fills in.
"""

from collections.abc import Callable

import numpy as np

from qldsl.model.rows import Floats
from qldsl.solve.equations import Equations
from qldsl.support.budget import spend
from qldsl.support.tiers import Flat, Kernel, helper, word

_ROOM = 6
_EFFORT = 60
"""The entries stored, and those visited, for each entry of the equations. Past these, SuperLU is as quick."""
_UNPLACED = 2**32 - 1


def thin_inverse(equations: Equations) -> Callable[[Floats], Floats] | None:
    """None if the policy is not that thin."""
    size, work = equations.size, equations.work
    order, place = np.zeros(size, np.uint32), np.full(size, _UNPLACED, np.uint32)
    _arrange(2 * work, equations.first, equations.target, order, place)
    begin, middle = np.zeros((2, size + 1), np.uint32)
    pivot, escape = np.empty((2, size))
    room = _ROOM * work + size
    factors = begin, middle, np.empty(room, np.uint32), np.empty(room), pivot
    system = equations.first, equations.target, equations.weight, equations.leak
    scratch = np.zeros(size), np.empty(size, np.uint32), escape
    is_whole, effort = _factorise(4 * work, system, order, place, factors, scratch)
    spend(effort)

    def inverse(reward: Floats) -> Floats:
        values = np.empty(size)
        _substitute(size + int(begin[-1]), order, factors, reward, escape, values)
        return values

    return inverse if is_whole else None


@Kernel
def _arrange(first: Flat, target: Flat, order: Flat, place: Flat) -> None:
    """Breadth first from the state that most lead to, and then reversed, so that it is eliminated last."""
    hub = 0
    for slot in range(len(target)):
        order[target[slot]] += 1
    for state in range(len(order)):
        if order[state] > order[hub]:
            hub = state
    head = tail = len(order)
    for turn in range(-1, len(order)):
        root = hub if turn < 0 else turn
        if place[root] == _UNPLACED:
            tail -= 1
            order[tail], place[root] = root, tail
        while head > tail:
            head -= 1
            for slot in range(first[order[head]], first[order[head] + 1]):
                if place[target[slot]] == _UNPLACED:
                    tail -= 1
                    order[tail], place[target[slot]] = target[slot], tail


@helper
def _add(row: Flat, listed: Flat, count: int, here: int, column: int, amount: float) -> int:
    if column != here and amount > 0:
        if row[column] == 0:
            listed[word(count)] = column
            count += 1
        row[column] += amount
    return count


@Kernel
def _factorise(system: Flat, order: Flat, place: Flat, factors: Flat, scratch: Flat) -> tuple[bool, int]:
    """Each row keeps the earlier rows that it takes in, and then, from `middle`, its chances of the later ones.

    A pivot is the sum of the ways out of its state, so nothing is subtracted.
    """
    first, target, weight, leak = system
    begin, middle, column, entry, pivot = factors
    row, listed, escape = scratch
    stored, effort, allowed = 0, 0, 4 * len(target)
    for here in range(len(order)):
        state, count = order[here], 0
        lost = leak[state]
        for slot in range(first[state], first[state + 1]):
            count = _add(row, listed, count, here, place[target[slot]], weight[slot])
            allowed += _EFFORT
        while count:
            least = 0
            for index in range(1, count):
                if listed[index] < listed[word(least)]:
                    least = index
            earlier = listed[word(least)]
            if earlier > here:
                break
            count -= 1
            listed[word(least)], share, row[earlier] = listed[word(count)], row[earlier], 0.0
            column[word(stored)], entry[word(stored)] = earlier, share
            stored += 1
            lost += share * escape[earlier]
            for slot in range(middle[earlier], begin[earlier + 1]):
                count = _add(row, listed, count, here, column[slot], share * entry[slot])
            effort += 1 + count
        middle[here], leaving = stored, lost
        for index in range(count):
            leaving += row[listed[index]]
        if leaving == 0 or effort > allowed or stored + count + len(order) > len(column):
            return False, effort
        for index in range(count):
            later = listed[index]
            column[word(stored)], entry[word(stored)], row[later] = later, row[later] / leaving, 0.0
            stored += 1
        begin[here + 1], pivot[here], escape[here] = stored, leaving, lost / leaving
    return True, effort


@Kernel
def _substitute(order: Flat, factors: Flat, reward: Flat, placed: Flat, values: Flat) -> None:
    begin, middle, column, entry, pivot = factors
    for here in range(len(order)):
        total = reward[order[here]]
        for slot in range(begin[here], middle[here]):
            total += entry[slot] * placed[column[slot]]
        placed[here] = total / pivot[here]
    for back in range(len(order)):
        here = len(order) - 1 - back
        total = placed[here]
        for slot in range(middle[here], begin[here + 1]):
            total += entry[slot] * placed[column[slot]]
        placed[here] = values[order[here]] = total
