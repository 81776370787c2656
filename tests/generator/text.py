"""Writes the generator's data as a world, with no more brackets than the order of operators needs."""

import random

LEVELS = {"if": 0, "or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "mod": 6, "negative": 7, "^": 8}
LEVELS |= dict.fromkeys(["=", "!=", "<", "<=", ">", ">="], 4)
SPELLINGS = {"=": [" == "], "!=": [" ≠ "], "<=": [" ≤ "], ">=": [" ≥ "], "and": [", "], "or": [], "mod": []}
REPLACED = {
    "param p ": "param p = 0.5",
    "discount": "discount 0.25",
    "horizon": "horizon 7",
    "goal": "goal when cap = 0 reward 9",
}
"""What an included file may say, to no effect, if its includer has a line that begins so."""


def to_text(w, reward_factor=None):
    return "\n".join(Writer(w, reward_factor).statements()) + "\n"


def to_files(w):
    """The same world, with a run of its statements in a file that `main.world` includes twice."""
    lines, rng = to_statements(w), random.Random(w.seed)
    movable = next((at for at, line in enumerate(lines) if line.startswith(("start", "goal", "reward"))), len(lines))
    first, last = sorted(rng.randint(0, movable) for _ in range(2))
    own = [*lines[:first], 'include "parts/part.world"', *lines[last:], 'include "parts/../parts/part.world"']
    idle = [line for start, line in REPLACED.items() if any(each.startswith(start) for each in own)]
    idle += ["reward 9 per step"] * bool(w.per) + ["learn sarsa", "expect value at nowhere = 1"]
    return {"main.world": "\n".join(own), "parts/part.world": "\n".join(lines[first:last] + idle)}


def to_statements(w):
    return Writer(w).statements()


def names(places):
    return ", ".join(map(str, places))


class Writer:
    def __init__(self, w, reward_factor=None):
        self.w, self.rng, self.areas, self.reward_factor = w, random.Random(w.seed), [], reward_factor

    def formula(self, node, least=0):
        if not isinstance(node, tuple):
            return f"({node})" if least > LEVELS["negative"] and str(node).startswith("-") else str(node)
        operator, *parts = node
        if operator in ("has", "value"):
            return parts[0]
        if operator not in LEVELS:
            return f"{operator}({('..' if operator == 'random' else ', ').join(map(self.formula, parts))})"
        level = LEVELS[operator]
        if operator == "if":
            text = f"if {self.formula(parts[0], 1)} then {self.formula(parts[1])} else {self.formula(parts[2])}"
        elif len(parts) == 1:
            text = ("not " if operator == "not" else "-") + self.formula(parts[0], level)
        else:
            left, right = (level + 1, level) if operator == "^" else (level + (level == 4), level + 1)
            joint = self.rng.choice([f" {operator} ", f" {operator} ", *SPELLINGS.get(operator, [operator])])
            text = self.formula(parts[0], left) + joint + self.formula(parts[1], right)
        return f"({text})" if level < least else text

    def clause(self, word, node):
        if node is None:
            return ""
        is_scaled = word == "reward" and self.reward_factor
        return f" {word} {self.formula(('*', self.reward_factor, node) if is_scaled else node)}"

    def sets(self, pairs):
        return f" sets {', '.join(f'{name} = {self.formula(value)}' for name, value in pairs)}" * bool(pairs)

    def values(self, values):
        if isinstance(values[0], str) or values != list(range(values[0], values[0] + len(values))):
            return names(values)
        return f"{values[0]}..{'cap' if values[-1] == self.w.params['cap'] else values[-1]}"

    def destination(self, places):
        if places is None or len(places) == 1:
            return places[0] if places else "here"
        self.areas.append(f"area a{len(self.areas)} = {names(places)}")
        return f"a{len(self.areas) - 1}"

    def action(self, action):
        ranges = [f"{index} in {self.formula(low)}..{self.formula(high)}" for index, low, high in action.indices]
        head = f"action {names(action.names)}" + f"({names(ranges)})" * bool(ranges)
        if action.where:
            head += f" at {action.where if action.where == 'guest' else names(action.where)}"
        head += self.clause("needs", action.needs)
        if action.is_block:
            [only] = action.outcomes
            lines = [f" let {name} = {self.formula(value)}" for name, value in only.lets]
            lines += [self.clause("reward", pay) for pay in only.rewards] + [self.sets([each]) for each in only.sets]
            lines += [f" -> {self.destination(only.to)}"] if only.to else []
            return "\n".join([head + " {", *lines, "}"])
        outcomes = [
            f"{self.destination(each.to)}{self.clause('chance', each.chance)}"
            + "".join(self.clause("reward", pay) for pay in each.rewards)
            + self.sets(each.sets)
            for each in action.outcomes
        ]
        return f"{head} -> {' or '.join(outcomes)}"

    def end(self, end):
        where = names(end.where) + self.clause("needs", end.needs) if end.where else self.clause("when", end.needs)[1:]
        return f"{'goal' if end.is_goal else 'trap'} {where}{self.clause('reward', end.reward)} {end.manner or ''}"

    def choice(self, shares, where, when):
        listed = names(name if chance is None else f"{name} {chance}" for name, chance in shares)
        return f"  {listed}{f' at {names(where)}' if where else ''}{self.clause('when', when)}"

    def movement(self):
        w = self.w

        def slip(ways):
            return "slip " + names(f"{chance} {way}" for chance, way in ways)

        lines = [f"grid {w.width} x {w.height}", f"moves {names(w.moves)}"] * bool(w.width)
        lines += [f"obstacle {place}" for place in w.obstacles + w.removed] + ["bump forbid"] * w.forbid
        lines += [f"moves {names(moves) or 'none'} at {names(where)}" for moves, where in w.local_moves]
        lines += [f"wall {side} of {names(where)}" for side, where in w.walls]
        lines += [f"block {names(moves)} at {names(where)}" for moves, where in w.blocks]
        lines += [f"{slip(ways)} in {names(where)}" for ways, where in w.local_slips] + [slip(w.slip)] * bool(w.slip)
        lines += [f"wind {side} {' or '.join(map(str, power))} in {names(where)}" for side, power, where in w.winds]
        return lines + [f"portal {names(entrances)} -> {self.destination(exits)}" for entrances, exits in w.portals]

    def statements(self):
        w, clause = self.w, self.clause

        def reward(amount):
            return clause("reward", amount).lstrip()

        lines = [f"param {name} = {value}" for name, value in w.params.items()]
        lines += [f"rooms {names(w.rooms[:1] + w.removed + w.rooms[1:])}"] * bool(w.rooms)
        lines += self.movement() + [self.action(action) for action in w.actions]
        for left, both, right, pay, needs, sets in w.doors:
            clauses = clause("reward", pay) + clause("needs", needs) + self.sets(sets)
            lines.append(f"door {names(left)} {'<->' if both else '->'} {names(right)}{clauses}")
        lines += [f"item {name} at {names(where)}{clause('reward', pay)}" for name, where, pay in w.items]
        lines += [f"var {name} = {self.values(values)}" for name, values in w.variables.items()]
        lines += [f"lock {names(where)}{clause('needs', needs)}" for where, needs in w.locks]
        lines += [f"each step{self.sets([each])}" for each in w.each_step]
        for event, payments in (("entering", w.entering), ("leaving", w.leaving), ("taking", w.taking)):
            lines += [f"{reward(pay)} {event} {names(where)}" for pay, where in payments]
        lines += [] if w.bumping is None else [f"{reward(w.bumping)} bumping"]
        lines += ["\n".join(["policy mine {", *(self.choice(*line) for line in w.policy), "}"])] * bool(w.policy)
        lines += [f"start {name} = {self.values(values)}" for name, values in w.start_values.items()]
        starts = [names(where) + clause("chance", chance) for where, chance in w.starts]
        lines += [f"start {' or '.join(starts)}"] * bool(starts) + [self.end(end) for end in w.ends]
        lines += [f"goal any{clause('reward', w.any_reward)}{' continuing' * w.any_continuing}"] * w.any_goal
        lines += [f"horizon {w.horizon}"] * bool(w.horizon)
        lines += [] if w.discount is None else [f"discount {w.discount}"]
        lines += [f"{reward(w.per[0])} per {w.per[1]}"] if w.per else []
        return lines + self.areas
