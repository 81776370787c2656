"""A whole world: its states, starts, defaults and policy, or why it must be refused."""

import itertools
from collections import Counter

from tests.reference.formulas import Fault, holds, is_constant, shared, value
from tests.reference.states import EXITED, State, States, label
from tests.reference.steps import Steps
from tests.reference.values import gains_without_end, optimal_q, reaching


class Reference:
    def __init__(self, w):
        self.w, self.states = w, States(w)
        self.locked = {place for where, _ in w.locks for place in where}
        self.traps = {place for end in w.ends if not end.is_goal and not end.needs for place in end.where or ()}
        self.per, self.goals = w.per or (-1, "step"), [None]
        try:
            self.existing = [each for action in w.actions for each in self.possible(action.outcomes)]
            self.explore()
        except Fault:
            self.refusal = "fault"
            return
        self.starts = self.weighted_starts()
        self.discount = self.default_discount() if w.discount is None else w.discount
        self.refusal = self.unsoundness()

    def fresh(self, place, goal):
        starting = [self.w.start_values.get(name, values[:1]) for name, values in self.states.variables.items()]
        return [
            State(place, self.states.lying_at(place), tuple(zip(self.states.variables, values)), goal)
            for values in itertools.product(*starting)
        ]

    def explore(self):
        w = self.w
        if w.any_goal:
            standing = set(self.seeds())
            if w.locks:  # a locked place is a goal only if it can be entered
                self.flood()
                standing = {state.place for state in {*self.rows, *self.ends} - set(EXITED.values())}
            self.goals = [place for place in w.places if place in standing and place not in self.traps]
        self.flood()
        if not w.per and (self.has_constant_gain() or any(each.gains for _, each in self.outcomes())):
            self.per = 0, "step"
            self.flood()

    def seeds(self):
        portals = self.states.portals
        destinations = {place for exits in portals.values() for place in exits}
        return [p for p in self.w.places if p not in self.locked and (p not in portals or p in destinations)]

    def flood(self):
        waiting = [state for goal in self.goals for place in self.seeds() for state in self.fresh(place, goal)]
        self.rows, self.ends = {}, set()
        while waiting:
            state = waiting.pop()
            if state in self.rows or state in self.ends:
                continue
            if self.states.ends(state):
                self.ends.add(state)
                continue
            self.rows[state] = Steps(self.states, state, self.per).row()
            waiting += [each.after for step in self.rows[state].values() for each in step]

    def outcomes(self):
        return [(state, each) for state, row in self.rows.items() for step in row.values() for each in step]

    def possible(self, outcomes):
        """Those that no constant chance rules out. A constant is wrong whether or not it is ever used."""
        params = self.w.params
        fixed = [each.chance is not None and is_constant(each.chance, params) for each in outcomes]
        chances = [value(each.chance, params) if is_fixed else None for each, is_fixed in zip(outcomes, fixed)]
        if all(is_fixed or each.chance is None for each, is_fixed in zip(outcomes, fixed)):
            chances = shared(chances)
        return [each for each, chance in zip(outcomes, chances) if chance != 0]

    def has_constant_gain(self):
        w = self.w
        stated = [w.bumping, w.any_reward if w.any_goal else None, *(end.reward for end in w.ends)]
        stated += [pay for pay, _ in w.entering + w.leaving + w.taking] + [door[3] for door in w.doors]
        stated += [pay for each in self.existing for pay in each.rewards]
        return any(pay is not None and is_constant(pay, w.params) and value(pay, w.params) > 0 for pay in stated)

    def weighted_starts(self):
        w = self.w
        taken = {*self.locked, *self.states.portals, *(place for end in w.ends for place in end.where or ())}
        groups = w.starts or [([place for place in w.places if place not in taken], None)]
        starts = Counter()
        for (where, _), chance in zip(groups, shared([chance for _, chance in groups])):
            for place in where if chance else ():
                bound = [goal for goal in self.goals if goal != place] or self.goals
                states = [state for goal in bound for state in self.fresh(place, goal)]
                starts.update(dict.fromkeys(states, chance / len(where) / len(states)))
        return starts

    def can_end(self):
        return not reaching(self.rows, self.ends).isdisjoint(self.starts)

    def default_discount(self):
        costs = all(
            each.reward < 0 or each.after in self.ends or each.after.held != state.held
            for state, each in self.outcomes()
        )
        has_last_step = any(each.after in self.ends for _, each in self.outcomes())
        return 1 if self.w.horizon or (costs and has_last_step and self.can_end()) else 0.9

    def unsoundness(self):
        """How the refusal begins or ends, if there must be one."""
        goals = filter(self.states.is_goal, [*self.rows, *self.ends])
        has_goal = self.w.any_goal or any(end.is_goal for end in self.w.ends)
        if has_goal and reaching(self.rows, goals).isdisjoint(self.starts):
            return "no start can reach a goal"
        if self.discount == 1 and not self.can_end():
            return "episodes must be able to end"
        return "gains without end" if self.discount == 1 and gains_without_end(self.rows) else None

    def q(self):
        return optimal_q(self.rows, self.ends, self.discount)

    def policy(self, state):
        row, chances = self.rows[state], {}
        for shares, where, when in self.w.policy:
            if (where is None or state.place in where) and holds(when, self.states.names(state)):
                chances = dict(zip([label(name) for name, _ in shares], shared([chance for _, chance in shares])))
        total = sum(chances.get(name, 0) for name in row)
        return {name: chances.get(name, 0) / total if total else 1 / len(row) for name in row}
