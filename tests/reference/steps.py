"""The actions of one state, and the outcomes of each."""

import itertools
import math
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

from tests.generator import COMPASS
from tests.reference import grid
from tests.reference.formulas import Fault, holds, is_constant, shared, spread, value, variance
from tests.reference.states import EXITED, State, label


class Outcome(NamedTuple):
    chance: float
    after: object
    reward: float
    variance: float
    gains: bool
    """Whether a reward that is no constant and no item's is positive in it."""


def fail():
    raise Fault


def effects(rewards=(), sets=(), lets=()):
    return SimpleNamespace(rewards=[pay for pay in rewards if pay is not None], sets=sets, lets=lets)


class Steps:
    def __init__(self, states, state, per):
        self.states, self.w, self.state, self.per = states, states.w, state, per
        self.names, self.is_locked = states.names(state), partial(states.is_locked, state=state)

    def row(self):
        """Only the actions that are offered in the end are worked out, so no other's fault counts."""
        end = self.states.end_at(self.state)
        if end and end.manner == "on exit":
            stated = [end.reward, *self.stated_for("exit")]
            return {"exit": [Outcome(1, EXITED[end.is_goal], *self.paid([(e, value(e, self.names)) for e in stated]))]}
        offers = self.moves() | self.doors() | self.actions()
        offers = offers or {"stay": lambda: self.outcomes("stay", 1, None, effects(), self.names)}
        return {name: list(work_out()) for name, work_out in offers.items()}

    def moves(self):
        w, cell = self.w, self.state.place
        if isinstance(cell, str):
            return {}
        moves = [w.moves, *(moves for moves, where in w.local_moves if cell in where)][-1]
        offered = [move for move in moves if not w.forbid or grid.is_open(w, cell, move, self.is_locked)]
        return {move: partial(self.move, move) for move in offered}

    def move(self, move):
        for chance, there, bumps in grid.landings(self.w, self.state.place, move, self.is_locked):
            entered = None if there == self.state.place else there
            yield from self.outcomes(move, chance, entered, effects([self.w.bumping] * bumps), self.names, "-" in move)

    def is_barred(self, there):
        return there in self.w.removed or (there != self.state.place and self.is_locked(there))

    def is_closed(self, name):
        place = self.state.place
        if name in COMPASS and not isinstance(place, str):
            return False
        return any(place in where and is_among(name, listed) for listed, where in self.w.blocks)

    def doors(self):
        place, found = self.state.place, {}
        for there in self.w.places:
            for left, both, right, pay, needs, sets in self.w.doors:
                joins = (place in left and there in right) or (both and place in right and there in left)
                if joins and not self.is_barred(there) and not self.is_closed(name := label(there)):
                    try:
                        if holds(needs, self.names):
                            found[name] = partial(self.outcomes, name, 1, there, effects([pay], sets), self.names)
                    except Fault:
                        found[name] = fail
        return found

    def actions(self):
        place, found = self.state.place, {}
        for action in self.w.actions:
            where = [self.names["guest"]] if action.where == "guest" else action.where or [place]
            for family in action.names if place in where else ():
                for name, names in self.members(family, action.indices) if not self.is_closed(family) else ():
                    try:
                        if not self.is_closed(name) and holds(action.needs, names):
                            found |= self.offer(name, action, names)
                    except Fault:
                        found[name] = fail
        return found

    def members(self, family, indices):
        found = [((), self.names)]
        for index, low, high in indices:
            found = [
                ((*before, number), names | {index: number})
                for before, names in found
                for number in range(int(value(low, names)), int(value(high, names)) + 1)
            ]
        return [(family + f"({','.join(map(str, numbers))})" * bool(indices), names) for numbers, names in found]

    def offer(self, name, action, names):
        try:
            chances = shared([None if each.chance is None else value(each.chance, names) for each in action.outcomes])
        except Fault:
            is_barred = any(self.is_barred(there) for each in action.outcomes for there in each.to or ())
            return {} if is_barred else {name: fail}
        ways = [
            (chance / len(each.to or [None]), there, each)
            for chance, each in zip(chances, action.outcomes)
            for there in each.to or [None]
            if chance
        ]
        if any(there is not None and self.is_barred(there) for _, there, _ in ways):
            return {}
        return {name: lambda: [outcome for way in ways for outcome in self.outcomes(name, *way, names)]}

    def drawn(self, own, names):
        """Each way in which the draws can fall: its chance, the variables' values, and what the `reward`s come to."""
        cases = [(1, names)]
        for name, formula in own.lets:
            cases = [(p * q, case | {name: v}) for p, case in cases for v, q in spread(formula, case, cases).items()]
        sets = dict(self.w.each_step) | dict(own.sets) | ({"time": ("+", "time", 1)} if self.w.horizon else {})
        formulas = [sets.get(name, name) for name in self.states.variables] + own.rewards
        for chance, case in cases:
            for picked in itertools.product(*(spread(formula, case, cases).items() for formula in formulas)):
                results, values = [each for each, _ in picked], []
                for (name, allowed), result in zip(self.states.variables.items(), results):
                    values.append((name, allowed[allowed.index(result)] if result in allowed else fail()))
                yield chance * math.prod(p for _, p in picked), tuple(values), results[len(values) :]

    def outcomes(self, name, chance, entered, own, names, is_diagonal=False):
        w, state, states = self.w, self.state, self.states
        landings = [state.place] if entered is None else states.portals.get(entered, [entered])
        for landing, (share, values, amounts) in itertools.product(landings, self.drawn(own, names)):
            picked = states.lying_at(landing) - state.held
            after = State(landing, state.held | picked, values, state.goal)
            stated = self.stated_for(name)
            for place in {entered, landing} if entered is not None else ():
                stated += [pay for pay, where in w.entering if place in where]
            end = states.end_at(after)
            if end and end.manner != "on exit" and (entered is not None or end.where is None):
                stated.append(end.reward)
            pays = [(("+", *own.rewards), sum(amounts))] if own.rewards else []
            pays += [(pay, value(pay, self.names)) for pay in stated if pay is not None]
            for_items = [value(pay, self.names) for item in picked if (pay := states.items[item][1]) is not None]
            reward, noise, gains = self.paid(pays)
            reward = reward + sum(for_items) if pays or for_items else self.plain(after, is_diagonal)
            yield Outcome(chance * share / len(landings), after, reward, noise, gains)

    def stated_for(self, name):
        leaving = [pay for pay, where in self.w.leaving if self.state.place in where]
        return leaving + [pay for pay, listed in self.w.taking if is_among(name, listed)]

    def paid(self, pays):
        gains = any(amount > 0 and not is_constant(formula, self.w.params) for formula, amount in pays)
        return sum(amount for _, amount in pays), sum(variance(formula) for formula, _ in pays), gains

    def plain(self, after, is_diagonal):
        w, amount, unit = self.w, value(self.per[0], self.names), self.per[1]
        if unit == "closeness":
            goals = [after.goal or after.place] if w.any_goal else [p for e in w.ends if e.is_goal for p in e.where]
            across = math.hypot(w.width - 1, w.height - 1)
            return amount * (across - min(math.dist(after.place, goal) for goal in goals)) / across
        return amount * math.sqrt(2) if unit == "distance" and is_diagonal else amount


def is_among(name, listed):
    return any(label(each) in (name, name.partition("(")[0] or name) for each in listed)
