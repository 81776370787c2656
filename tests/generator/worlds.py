"""A random world, as plain data. A place is a room's name or a cell's (x, y)."""

import math
import random
from types import SimpleNamespace

from tests.generator.formulas import NUMBER_VALUES, Formulas

COMPASS = ["up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"]
SIDES = COMPASS[::2]
NOWHERE = ""
"""The one place of a world that has none."""
ROOMY = 150
"""Past so many states, nothing more multiplies them."""


def generate(seed):
    return Maker(seed).w


class Maker:
    def __init__(self, seed):
        self.rng, self.w = random.Random(seed), SimpleNamespace(seed=seed)
        self.add_places()
        self.add_holdings()
        self.add_ends()
        self.add_movement()
        self.add_ways()
        self.add_rewards()
        self.add_policy()

    def maybe(self, chance):
        return self.rng.random() < chance

    def some(self, pool, most, least=1):
        return self.rng.sample(pool, min(self.rng.randint(least, most), len(pool)))

    def several(self, chance, make):
        return [make() for _ in range(self.rng.randint(1, 3))] if self.maybe(chance) else []

    def take(self, count):
        """Places that have no other role."""
        return [self.spare.pop() for _ in range(count) if len(self.spare) > 1]

    def reward(self, chance=0.5, formulas=None):
        """With `formulas` it is an action's or a door's, and so may hold draws."""
        if not self.maybe(chance):
            return None
        if self.maybe(0.6):
            return self.rng.choice([-7, -2, -1, -1, 0, 0.5, 3])
        if formulas is None:
            return self.formulas.amount()
        amount, noise = formulas.amount(self.maybe(0.4)), ("normal", formulas.whole(0), self.rng.choice([1, 2]))
        return self.rng.choice([amount, amount, amount, noise, (self.rng.choice("+-"), amount, noise)])

    def needs(self, chance, formulas=None):
        return (formulas or self.formulas).condition() if self.maybe(chance) else None

    def sets(self, formulas, chance=0.5):
        return [(name, formulas.value_of(name, self.maybe(0.4))) for name in self.w.variables if self.maybe(chance)]

    def add_places(self):
        w, rng = self.w, self.rng
        kind = rng.choice(["grid"] * 4 + ["both"] * 2 + ["rooms"] * 2 + ["none"] * 2)
        w.width, w.height = (rng.randint(2, 4), rng.randint(1, 3)) if kind in ("grid", "both") else (0, 0)
        count = {"rooms": rng.randint(3, 4), "both": rng.randint(1, 2)}.get(kind, 0)
        w.rooms = ["hall", "start", "7", "café"][:count]
        w.removed = ["attic"] if w.rooms and self.maybe(0.3) else []
        every_cell = [(x, y) for y in range(w.height) for x in range(w.width)]
        w.obstacles = self.some(every_cell, len(every_cell) // 4, 0)
        self.cells = [cell for cell in every_cell if cell not in w.obstacles]
        self.places = w.rooms + self.cells
        w.places = self.places or [NOWHERE]
        self.spare = rng.sample(self.places, len(self.places))
        w.portals = []
        if self.maybe(0.3) and (entrances := self.take(rng.randint(1, 2))):
            if len(entrances) == 2 and self.maybe(0.4):
                w.portals = [([entrances[0]], [entrances[1]]), ([entrances[1]], [entrances[0]])]
            else:
                w.portals = [(entrances, self.some([p for p in w.places if p not in entrances], 2))]

    def add_holdings(self):
        w, rng = self.w, self.rng
        w.params = {"p": rng.choice([0, 0.25, 1]), "cap": rng.randint(1, 3)}
        firm = [p for p in self.places if not any(p in entrances for entrances, _ in w.portals)]
        items = [(name, self.some(firm, 2)) for name in ("key", "coin") if firm and self.maybe(0.25)]
        w.variables = {}

        def fits(factor):
            held = 2 ** sum(len(where) for _, where in items) * math.prod(map(len, w.variables.values()))
            return len(w.places) * held * factor <= ROOMY

        for name, values, chance in [
            ("n", rng.choice([*NUMBER_VALUES, list(range(w.params["cap"] + 1))]), 0.7 if self.places else 1),
            ("lamp", ["off", "on"], 0.3),
            ("m", rng.choice(NUMBER_VALUES), 0.2 if self.places else 0.7),
            ("guest", ["away", *w.rooms[:2]], 0.2 if w.rooms else 0),
        ]:
            if self.maybe(chance) and fits(len(values)):
                w.variables[name] = values
        w.start_values = {name: self.some(values, 2) for name, values in w.variables.items() if self.maybe(0.4)}
        w.any_goal = bool(self.places) and self.maybe(0.2) and fits(len(w.places) / 3)
        w.horizon = rng.randint(1, 3) if self.maybe(0.2) and fits(len(w.places) if w.any_goal else 1) else None
        numbers = [name for name in ("n", "m") if name in w.variables] * 3 + ["time"] * bool(w.horizon) + ["cap"]
        numbers += ["x", "y"] if self.cells and not w.rooms else []
        held = [name for name, _ in items] + [f"{name}2" for name, where in items if len(where) == 2]
        self.formulas = Formulas(rng, w.variables, numbers, held, rng.choice([0, 0, 0.3]))
        w.items = [(name, where, self.reward()) for name, where in items]
        w.each_step = self.sets(self.formulas, 0.2)

    def add_ends(self):
        w, rng = self.w, self.rng

        def end(is_goal, where, needs):
            manner = rng.choice([None] * 4 + ["on exit"] + ["continuing"] * is_goal)
            pay = self.reward(0.5 if is_goal and manner != "on exit" else 1)
            return SimpleNamespace(is_goal=is_goal, where=where, needs=needs, reward=pay, manner=manner)

        goals = [] if w.any_goal else [self.take(self.maybe(0.85)), self.take(self.maybe(0.3))]
        w.ends = [end(True, where, self.needs(0.3)) for where in goals if where]
        w.ends += [end(False, where, self.needs(0.2)) for where in [self.take(self.maybe(0.3))] if where]
        for is_goal in (False, True, False, True):
            if self.maybe(0.12 if self.places else 0.3) and not (is_goal and w.any_goal):
                w.ends.append(end(is_goal, None, self.needs(1)))
        rng.shuffle(w.ends)
        w.any_reward, w.any_continuing = self.reward(), self.maybe(0.3)
        chances = rng.choice([[], [], [None], [None], [0.7, None], [None, 0.2, None], [0.5, 0.5], [0, None]])
        w.starts = [(self.take(rng.randint(1, 2)), chance) for chance in chances]
        if not all(where for where, _ in w.starts):
            w.starts = []
        lockable = [p for p in self.places if not any(p in where for where, _ in w.starts) and p != self.spare[0]]
        w.locks = self.several(0.3 * bool(lockable), lambda: (self.some(lockable, 2), self.formulas.safe().condition()))

    def add_movement(self):
        w, rng, cells, some = self.w, self.rng, self.cells, self.some

        def several(chance, make):
            return self.several(chance * bool(cells), make)

        def slip(chances):
            if self.maybe(0.5):
                return [(rng.choice(chances), rng.choice(["sideways", "anywhere", "stuck"]))]
            return [(rng.choice([0, 0.05, 0.25]), way) for way in some(["left", "right", "back", "stuck"], 4)]

        w.moves = rng.choice([SIDES, SIDES, COMPASS, [*COMPASS, "stay"], ["left", "right"], ["down", "stay", "right"]])
        w.forbid = bool(cells) and self.maybe(0.25)
        w.local_moves = several(0.2, lambda: (some([*COMPASS, "stay"], 3, 0), some(cells, 2)))
        w.walls = several(0.3, lambda: (rng.choice(SIDES), some(cells, 2)))
        w.blocks = several(0.3, lambda: (some(COMPASS, 2), some(cells, 2)))
        w.slip = slip([0.2, 0.5, 1]) if cells and self.maybe(0.35) else []
        w.local_slips = several(0.25, lambda: (slip([0, 0.25, 1]), some(cells, 4)))
        w.winds = several(0.25, lambda: (rng.choice(SIDES), some([-1, 0, 1, 2], 2), some(cells, 5)))

    def add_ways(self):
        w, named = self.w, self.places + self.w.removed

        def door():
            effects = self.reward(0.5, self.formulas), self.needs(0.25), self.sets(self.formulas, 0.3)
            return self.some(named, 2), self.maybe(0.7), self.some(named, 3), *effects

        w.doors = self.several(1 if w.rooms else 0.2 * bool(named), door) + self.several(bool(w.rooms), door)
        w.actions = self.several(0.7 if named else 1, self.action)
        self.action_names = list(w.moves) * bool(self.cells)
        for left, _, right, *_ in w.doors:
            self.action_names += [there for there in right if there in self.places and set(left) - set(w.removed)]
        self.action_names += [name for action in w.actions for name in action.names]
        closable = [name for name in self.action_names + self.members() if name not in [*COMPASS, "stay"] or w.rooms]
        closable = [name for name in closable if name != "stay"]
        w.blocks += self.several(
            0.3 * bool(closable and named), lambda: (self.some(closable, 1), self.some(self.places, 3))
        )

    def members(self):
        """One action of each family whose range is fixed."""
        fixed = [each for each in self.w.actions if each.indices and all(low == 0 for _, low, _ in each.indices)]
        return [f"{each.names[0]}({','.join('0' * len(each.indices))})" for each in fixed]

    def action(self):
        w, rng, formulas = self.w, self.rng, self.formulas
        names = self.some(["jump", "wait", *(SIDES[:2] if self.cells else []), *w.rooms[:1]], 2)
        indices = []
        if self.maybe(0.4):
            names = [rng.choice(["bet", "bet", "push"])]
            for index in ["k", "j"][: 1 + (names == ["push"])]:
                ends = [(0, 1), (-1, "cap"), (1, ("mod", formulas.whole(1), 4)), (("min", formulas.whole(0), 1), 1)]
                low, high = rng.choice(ends)
                indices.append((index, ("max", low, -1) if isinstance(low, tuple) else low, high))
            formulas = formulas.given(*(index for index, _, _ in indices))
        where = self.some(self.places + w.removed, 3) if self.places and self.maybe(0.6) else None
        where = "guest" if "guest" in w.variables and self.maybe(0.5) else where
        action = SimpleNamespace(names=names, indices=indices, where=where, needs=self.needs(0.3, formulas))
        action.is_block = self.maybe(0.35)
        if action.is_block:
            action.outcomes = [self.block(formulas)]
            return action
        varying = formulas.chance()
        chances = [[None], [None], [0.25, None], [None, None], [0.5, 0, 0.5], [0.1, None, None], [varying, None]]
        chances += [[varying, 0.5 if formulas.is_risky() else ("-", 1, varying)]]
        action.outcomes = [
            self.outcome(chance, [], [pay for pay in [self.reward(0.5, formulas)] if pay is not None], formulas)
            for chance in rng.choice(chances)
        ]
        return action

    def outcome(self, chance, lets, rewards, formulas):
        to = self.some(self.places, 2) if self.places and self.maybe(0.6) else None
        to = self.w.removed if self.w.removed and self.maybe(0.15) else to
        return SimpleNamespace(to=to, chance=chance, lets=lets, rewards=rewards, sets=self.sets(formulas))

    def block(self, formulas):
        lets = []
        for name in ["u", "v"][: self.rng.randint(0, 2)]:
            lets.append((name, formulas.safe().whole(self.rng.randint(0, 1), draws=True)))
            formulas = formulas.given(name)
        rewards = [self.reward(1, formulas) for _ in range(self.rng.randint(0, 2))]
        if self.maybe(0.3):
            rewards.append(("-", ("mean", formulas.whole(1, draws=True)), formulas.whole(0)))
        return self.outcome(None, lets, rewards, formulas)

    def add_rewards(self):
        w, rng = self.w, self.rng
        w.entering = self.several(0.3 * bool(self.places), lambda: (self.reward(1), self.some(self.places, 3)))
        w.leaving = self.several(0.25 * bool(self.places), lambda: (self.reward(1), self.some(self.places, 3)))
        w.taking = self.several(0.3, lambda: (self.reward(1), self.some(self.action_names + self.members(), 2)))
        w.bumping = self.reward(0.3 * bool(self.cells))
        goals = [end for end in w.ends if end.is_goal]
        is_near = self.cells and not w.rooms and (w.any_goal or (goals and all(end.where for end in goals)))
        units = ["step", "distance" if self.cells else "step"] + ["closeness"] * bool(is_near)
        w.per = (self.reward(1), rng.choice(units)) if self.maybe(0.4) else None
        w.discount = rng.choice([None, None, None, 0, 0.5, 0.9, 1])

    def add_policy(self):
        names = [name for name in dict.fromkeys(self.action_names + self.members()) if name not in ("bet", "push")]

        def line():
            chances = self.rng.choice([[None], [None, None], [0.6, 0.4], [0.5, None, None], [1, 0]])
            chances = chances if len(chances) <= len(names) else [None]
            where = self.some(self.places, 3) if self.places and self.maybe(0.4) else None
            shares = list(zip(self.rng.sample(names, len(chances)), chances))
            return shares, where, self.needs(0.5, self.formulas.safe())

        self.w.policy = self.several(0.4 * bool(names), line)
