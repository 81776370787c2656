"""What a state holds, and which locks and ends hold in it."""

from types import SimpleNamespace
from typing import NamedTuple

from tests.reference.formulas import holds

EXITED = {True: "left by a goal", False: "left by a trap"}


class State(NamedTuple):
    place: object
    held: frozenset
    values: tuple
    goal: object


def label(place):
    return place if isinstance(place, str) else f"({place[0]},{place[1]})"


class States:
    def __init__(self, w):
        self.w = w
        self.items = {}
        for name, where, pay in w.items:
            for number, place in enumerate(sorted(where, key=w.places.index), 1):
                self.items[name if len(where) == 1 else f"{name}{number}"] = place, pay, name
        self.portals = {entrance: exits for entrances, exits in w.portals for entrance in entrances}
        self.variables = w.variables | ({"time": list(range(w.horizon + 1))} if w.horizon else {})

    def name(self, state):
        if state in EXITED.values():
            return state
        holdings = [item for item in self.items if item in state.held] + [f"{k}={v}" for k, v in state.values]
        name = " with ".join(filter(None, [label(state.place), ", ".join(holdings)]))
        return name if state.goal is None else f"{name} to {label(state.goal)}"

    def names(self, state):
        """What each name stands for in this state."""
        names = self.w.params | dict(state.values) | {item: item in state.held for item in self.items}
        for family, _, _ in self.w.items:
            names[family] = all(item in state.held for item, (_, _, own) in self.items.items() if own == family)
        return names if isinstance(state.place, str) else names | dict(zip("xy", state.place))

    def lying_at(self, place):
        return frozenset(item for item, (where, _, _) in self.items.items() if where == place)

    def end_at(self, state):
        """The goal or trap that wins here, or None."""
        w = self.w
        if state.goal == state.place:
            manner = "continuing" if w.any_continuing else None
            return SimpleNamespace(is_goal=True, where=[state.goal], reward=w.any_reward, manner=manner)
        for end in sorted(w.ends, key=lambda end: not end.is_goal):
            if (end.where is None or state.place in end.where) and holds(end.needs, self.names(state)):
                return end
        return None

    def ends(self, state):
        if state in EXITED.values():
            return True
        end = self.end_at(state)
        return bool(end and not end.manner) or ("time", self.w.horizon) in state.values

    def is_goal(self, state):
        if state in EXITED.values():
            return state == EXITED[True]
        end = self.end_at(state)
        return bool(end and end.is_goal and end.manner != "on exit")

    def is_locked(self, place, state):
        def shut(there):
            return any(there in where and not holds(needs, self.names(state)) for where, needs in self.w.locks)

        return shut(place) or any(shut(there) for there in self.portals.get(place, []))
