"""Prioritized sweeping against the book's loop, written with dictionaries."""

from collections import defaultdict

import numpy as np
import pytest

from tests.support import gallery, world

METHOD = "prioritized-sweeping"


@pytest.mark.parametrize(("planning", "threshold"), [(1, 0), (3, 0), (5, 20)])
def test_update_for_update(planning, threshold):
    doors = {"ab": -1.3, "ba": -2.9, "bc": -0.7, "cb": -5.3, "ad": -7.1, "dc": -1.7, "ce": 97.0}
    lines = "; ".join(f"door {here} -> {there} reward {reward}" for (here, there), reward in doors.items())
    w = world(f"rooms a, b, c, d, e; goal e; discount 0.9; {lines}")
    routes = ["abce", "adcbabce", "abadce"]
    q, seen, queue, expected = defaultdict(float), set(), {}, []

    def target(door):
        return doors[door] + 0.9 * max((q[each] for each in doors if each[0] == door[1]), default=0)

    def offer(door):
        if (change := abs(target(door) - q[door])) > threshold:
            queue[door] = max(queue.get(door, 0), change)

    for step in (route[i : i + 2] for route in routes for i in range(len(route) - 1)):
        seen.add(step)
        offer(step)
        for _ in range(planning):
            if queue:
                del queue[door := max(queue, key=queue.get)]
                q[door] = target(door)
                expected.append((door, pytest.approx(q[door])))
                for before in seen:
                    if before[1] == door[0]:
                        offer(before)
    traced = w.trace([",".join(route) for route in routes], METHOD, planning=planning, threshold=threshold)
    assert [(step.state + step.action, step.new) for step in traced.steps] == expected
    assert len(expected) > 3


def test_it_is_right_under_chance():
    w = gallery("four-by-three")
    result = w.learn(METHOD, steps=300_000, explore=1, starts="anywhere")
    np.testing.assert_allclose(result.Q, w.solve().Q, atol=0.03)


def test_it_needs_fewer_updates_than_dyna():
    w = gallery("dyna-maze")
    sweeping, dyna = (w.learn(method, episodes=30, planning=5, rate=1) for method in (METHOD, "dyna-q"))
    assert sweeping.path().reaches_goal
    assert sweeping.updates < dyna.updates / 3
