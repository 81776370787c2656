"""The language's meaning, as naively as it can be written: a state at a time, in dictionaries and networkx.

It reads the generator's data, and shares no code with the product.
"""

import itertools
import math

import networkx as nx

from tests.generator import COMPASS

VECTOR = dict(zip(COMPASS, [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]), stay=(0, 0))
MOVE = {vector: move for move, vector in VECTOR.items()}


def label(place):
    return place if isinstance(place, str) else f"({place[0]},{place[1]})"


class Reference:
    """A state is (place, items held, variables' values, goal)."""

    def __init__(self, w):
        self.w = w
        self.items = {}
        for name, where, pay in w.items:
            for number, place in enumerate(sorted(where, key=w.places.index), 1):
                self.items[name if len(where) == 1 else f"{name}{number}"] = place, pay, name
        self.exits = {entrance: exits for entrances, exits in w.portals for entrance in entrances}
        self.traps = {place: pay for where, pay in w.traps for place in where}
        stated = [w.bumping, *(pay for pay, _ in w.entering), *(door[3] for door in w.doors)]
        stated += [goal[1] for goal in w.goals] + [w.any_reward if w.any_goal else None]
        stated += [pay for *_, outcomes in w.actions for _, chance, pay, _ in outcomes if chance != 0]
        self.per = w.per or (0 if any((pay or 0) > 0 for pay in stated) else -1, "step")
        self.table = self.explore([None])
        if w.any_goal:
            standing = {state[0] for state in self.table}
            self.table = self.explore([p for p in w.places if p in standing and p not in self.traps])

    def explore(self, goals):
        w = self.w
        locked = {place for where, _ in w.locks for place in where}
        destinations = {place for exits in self.exits.values() for place in exits}
        seeds = [p for p in w.places if p not in locked and (p not in self.exits or p in destinations)]
        waiting = [
            (place, self.lying_at(place), tuple(zip(w.variables, values)), goal)
            for goal in goals
            for values in itertools.product(*w.start_values.values())
            for place in seeds
        ]
        table = {}
        while waiting:
            state = waiting.pop()
            if state not in table:
                table[state] = self.actions(state)
                if not self.ends(state):
                    waiting += [after for outcomes in table[state].values() for _, after, _ in outcomes]
        return table

    def name(self, state):
        place, held, values, goal = state
        holdings = [item for item in self.items if item in held] + [f"{name}={value}" for name, value in values]
        return (
            label(place)
            + f" with {', '.join(holdings)}" * bool(holdings)
            + ("" if goal is None else f" to {label(goal)}")
        )

    def lying_at(self, place):
        return frozenset(item for item, (where, _, _) in self.items.items() if where == place)

    def holds(self, needs, state):
        def one(name, value):
            if value is not None:
                return dict(state[2])[name] == value
            return all(item in state[1] for item, (_, _, family) in self.items.items() if name in (item, family))

        return all(one(name, value) for name, value in needs)

    def goal_at(self, state):
        """(reward, continuing), or None."""
        if self.w.any_goal:
            return (self.w.any_reward, self.w.any_continuing) if state[0] == state[3] else None
        met = [(pay, on) for where, pay, needs, on in self.w.goals if state[0] in where and self.holds(needs, state)]
        return met[0] if met else None

    def ends(self, state):
        goal = self.goal_at(state)
        return state[0] in self.traps or (goal is not None and not goal[1])

    def is_locked(self, place, state):
        def shut(there):
            return any(there in where and not self.holds(needs, state) for where, needs in self.w.locks)

        return shut(place) or any(shut(there) for there in self.exits.get(place, []))

    def is_open(self, cell, move, state):
        if move == "stay":
            return True
        if any(move in moves and cell in where for moves, where in self.w.blocks):
            return False
        (x, y), (dx, dy) = cell, VECTOR[move]
        if dx and dy:
            across, along = MOVE[dx, 0], MOVE[0, dy]
            routes = [(cell, across), ((x + dx, y), along), (cell, along), ((x, y + dy), across)]
            return all(self.is_open(start, step, state) for start, step in routes)
        there = x + dx, y + dy
        for side, where in self.w.walls:
            if (side == move and cell in where) or (side == MOVE[-dx, -dy] and there in where):
                return False
        return there in self.w.places and not self.is_locked(there, state)

    def slips(self, cell, move):
        chance, way = self.w.slip or (0, "stuck")
        for local_chance, local_way, where in self.w.local_slips:
            if cell in where:
                chance, way = local_chance, local_way
        if move == "stay":
            return [(1, move)]
        others = ["stay"]
        if way == "sideways":
            turn = 1 if any("-" in general for general in self.w.moves) else 2
            others = [COMPASS[(COMPASS.index(move) + sign * turn) % 8] for sign in (-1, 1)]
        elif way == "anywhere":
            others = [general for general in self.w.moves if general not in (move, "stay")] or others
        return [(1 - chance, move)] + [(chance / len(others), other) for other in others]

    def blown(self, cell, move, wind, state):
        dx, dy = VECTOR[move]
        if wind == (0, 0):
            return (cell[0] + dx, cell[1] + dy) if self.is_open(cell, move, state) else cell
        for length, (x, y) in ((dx + wind[0], (1, 0)), (dy + wind[1], (0, 1))):
            step = (x, y) if length > 0 else (-x, -y)
            for _ in range(abs(length)):
                if self.is_open(cell, MOVE[step], state):
                    cell = cell[0] + step[0], cell[1] + step[1]
        return cell

    def move(self, state, move):
        cell = state[0]
        winds = [
            [(VECTOR[side][0] * n, VECTOR[side][1] * n) for n in power]
            for side, power, at in self.w.winds
            if cell in at
        ]
        gusts = [(sum(x for x, _ in gust), sum(y for _, y in gust)) for gust in itertools.product(*winds)]
        outcomes = []
        for (chance, taken), gust in itertools.product(self.slips(cell, move), gusts):
            there = self.blown(cell, taken, gust, state)
            own = self.w.bumping if there == cell and taken != "stay" else None
            outcomes += self.arrive(state, chance / len(gusts), None if there == cell else there, own, [], "-" in move)
        return outcomes

    def arrive(self, state, chance, entered, own, sets, diagonal=False):
        if not chance:
            return []
        landings = [state[0]] if entered is None else self.exits.get(entered, [entered])
        outcomes = []
        for landing in landings:
            picked = self.lying_at(landing) - state[1]
            after = landing, state[1] | picked, tuple((dict(state[2]) | dict(sets)).items()), state[3]
            pays = [own, *(self.items[item][1] for item in picked)]
            if entered is not None:
                for place in {entered, landing}:
                    pays += [pay for pay, where in self.w.entering if place in where] + [self.traps.get(place)]
                pays.append((self.goal_at(after) or [None])[0])
            pays = [pay for pay in pays if pay is not None]
            outcomes.append((chance / len(landings), after, sum(pays) if pays else self.plain(after, diagonal)))
        return outcomes

    def plain(self, after, diagonal):
        amount, unit = self.per
        if unit == "closeness":
            goals = [after[3] or after[0]] if self.w.any_goal else [p for where, *_ in self.w.goals for p in where]
            across = math.hypot(self.w.width - 1, self.w.height - 1)
            return amount * (across - min(math.dist(after[0], goal) for goal in goals)) / across
        return amount * math.sqrt(2) if unit == "distance" and diagonal else amount

    def actions(self, state):
        w, place, found = self.w, state[0], {}

        def barred(destinations):
            return any(there != place and self.is_locked(there, state) for there in destinations)

        if place not in w.rooms:
            for move in [w.moves, *(moves for moves, where in w.local_moves if place in where)][-1]:
                if not w.forbid or self.is_open(place, move, state):
                    found[move] = self.move(state, move)
        for there in w.places:
            for left, both, right, pay, needs, sets in w.doors:
                joins = (place in left and there in right) or (both and place in right and there in left)
                if joins and self.holds(needs, state) and not barred([there]):
                    found[label(there)] = self.arrive(state, 1, there, pay, sets)
        for names, where, needs, outcomes in w.actions:
            offered = dict(state[2])["guest"] == place if where == "guest" else place in where
            could_reach = [there for to, chance, _, _ in outcomes if chance != 0 for there in to or []]
            if offered and self.holds(needs, state) and not barred(could_reach):
                chances = [chance for _, chance, _, _ in outcomes]
                share = (1 - sum(filter(None, chances))) / max(chances.count(None), 1)
                for name in names:
                    found[name] = [
                        result
                        for to, chance, pay, sets in outcomes
                        for there in to or [None]
                        for result in self.arrive(
                            state, (share if chance is None else chance) / len(to or [0]), there, pay, sets
                        )
                    ]
        return found or {"stay": self.arrive(state, 1, None, None, [])}

    def steps(self):
        return [(s, step) for s, row in self.table.items() if not self.ends(s) for all in row.values() for step in all]

    def discount(self):
        if self.w.discount is not None:
            return self.w.discount
        can_end = any(self.ends(after) for _, (_, after, _) in self.steps())
        costs = all(pay < 0 or self.ends(after) or after[1] != state[1] for state, (_, after, pay) in self.steps())
        return 1 if can_end and costs else 0.9

    def sure_actions(self):
        """At discount 1: the actions after which the episode can be ended for certain."""
        alive = set(self.table)
        while True:
            rows = {
                state: {
                    name: steps for name, steps in self.table[state].items() if all(s in alive for _, s, _ in steps)
                }
                for state in alive
                if not self.ends(state)
            }
            graph = nx.DiGraph((state, s) for state, row in rows.items() for steps in row.values() for _, s, _ in steps)
            graph.add_node("end")
            graph.add_edges_from((state, "end") for state in alive if self.ends(state))
            if (finishing := nx.ancestors(graph, "end")) == alive:
                return rows
            alive = finishing

    def q(self, discount):
        """Plain value iteration, from far below. None if it is too slow to settle."""
        rows = self.sure_actions() if discount == 1 else {s: r for s, r in self.table.items() if not self.ends(s)}
        values = dict.fromkeys(self.table, 0.0) | dict.fromkeys(rows, -1e4 if discount == 1 else 0.0)
        for _ in range(1500):
            q, moved = {}, 0
            for state, row in rows.items():
                q[state] = {
                    name: sum(p * (pay + discount * values[s]) for p, s, pay in steps) for name, steps in row.items()
                }
                moved = max(moved, abs(max(q[state].values()) - values[state]))
                values[state] = max(q[state].values())
            if moved < 1e-10:
                return {
                    self.name(state): {name: 0 if self.ends(state) else q.get(state, {}).get(name) for name in row}
                    for state, row in self.table.items()
                }
        return None
