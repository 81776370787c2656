"""Small random worlds that mix every feature, as plain data and as text."""

import random
from types import SimpleNamespace

COMPASS = ["up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"]
SIDES = COMPASS[::2]


def generate(seed):
    rng = random.Random(seed)
    w = SimpleNamespace()

    def maybe(chance):
        return rng.random() < chance

    def some(pool, most, least=1):
        return rng.sample(pool, min(rng.randint(least, most), len(pool)))

    def several(chance, make):
        return [make() for _ in range(rng.randint(1, 3))] if maybe(chance) else []

    def reward(chance=0.5):
        return rng.choice([-7, -2, -1, 0, 0.5, 3]) if maybe(chance) else None

    w.width, w.height = (rng.randint(2, 4), rng.randint(1, 4)) if maybe(0.85) else (0, 0)
    w.rooms = ["hall", "start", "7", "café"][: rng.randint(3, 4) if not w.width else rng.choice([0, 0, 1, 2])]
    every_cell = [(x, y) for y in range(w.height) for x in range(w.width)]
    w.obstacles = some(every_cell, len(every_cell) // 4, 0) if every_cell else []
    cells = [cell for cell in every_cell if cell not in w.obstacles]
    w.places = places = w.rooms + cells
    spare = rng.sample(places, len(places))

    def take(count):
        return [spare.pop() for _ in range(count) if len(spare) > 1]

    w.variables = {"lamp": ["off", "on"]} if maybe(0.35) else {}
    if w.rooms and maybe(0.2):
        w.variables["guest"] = ["away", *w.rooms[:2]]
    w.start_values = {name: some(values, 2) if maybe(0.3) else values[:1] for name, values in w.variables.items()}
    w.portals = []
    if maybe(0.4) and (entrances := take(rng.randint(1, 2))):
        if len(entrances) == 2 and maybe(0.4):
            w.portals = [([entrances[0]], [entrances[1]]), ([entrances[1]], [entrances[0]])]
        else:
            w.portals = [(entrances, some([p for p in places if p not in entrances], 2))]
    firm = [p for p in places if not any(p in entrances for entrances, _ in w.portals)]
    w.items = [(name, some(firm, 2), reward()) for name in ("key", "coin") if maybe(0.3)]

    def needs(chance):
        options = [(name, None) for name, _, _ in w.items]
        options += [(f"{name}2", None) for name, where, _ in w.items if len(where) == 2]
        options += [(name, rng.choice(values)) for name, values in w.variables.items()]
        return some(options, 2) if maybe(chance) else []

    def sets():
        return [(name, rng.choice(values)) for name, values in w.variables.items() if maybe(0.5)]

    w.any_goal = maybe(0.15)
    w.goals = (
        []
        if w.any_goal
        else [(where, reward(), needs(0.3), maybe(0.2)) for where in (take(1), take(maybe(0.3))) if where]
    )
    w.any_reward, w.any_continuing = reward(), maybe(0.3)
    w.traps = [(where, rng.choice([-5, -1, 0])) for where in [take(maybe(0.3))] if where]
    w.starts = take(rng.randint(1, 2)) if maybe(0.6) else []
    lockable = [p for p in places if p not in w.starts and p != spare[0]]
    w.locks = [lock for lock in several(0.6, lambda: (some(lockable, 2), needs(1))) if all(lock)]

    w.moves = rng.choice([SIDES, SIDES, COMPASS, [*COMPASS, "stay"], ["left", "right"], ["down", "stay", "right"]])
    w.forbid = bool(cells) and maybe(0.25)
    on_grid = 1 if cells else 0
    w.local_moves = several(0.25 * on_grid, lambda: (some([*COMPASS, "stay"], 3, 0), some(cells, 2)))
    w.walls = several(0.4 * on_grid, lambda: (rng.choice(SIDES), some(cells, 2)))
    w.blocks = several(0.3 * on_grid, lambda: (some(COMPASS, 2), some(cells, 2)))
    ways = ["sideways", "anywhere", "stuck"]
    w.slip = (rng.choice([0.2, 0.5, 1]), rng.choice(ways)) if maybe(0.35 * on_grid) else None
    w.local_slips = several(0.25 * on_grid, lambda: (rng.choice([0, 0.25, 1]), rng.choice(ways), some(cells, 4)))
    w.winds = several(0.35 * on_grid, lambda: (rng.choice(SIDES), some([-1, 0, 1, 2], 2), some(cells, 5)))

    def door():
        return some(places, 2), maybe(0.6), some(places, 2), reward(), needs(0.3), sets()

    def action():
        chances = rng.choice([[None], [None], [0.25, None], [None, None], [0.5, 0, 0.5], [0.1, None, None]])
        outcomes = [(some(places, 2) if maybe(0.7) else None, chance, reward(), sets()) for chance in chances]
        names = some(["jump", "wait", *(SIDES if cells else []), *w.rooms[:1]], 2)
        return names, "guest" if "guest" in w.variables and maybe(0.5) else some(places, 3), needs(0.3), outcomes

    w.doors = several(1 if w.rooms else 0.2, door) + several(0.9 if w.rooms else 0, door)
    w.actions = several(0.45, action)
    w.entering = several(0.4, lambda: (reward(1), some(places, 3)))
    w.bumping = reward(0.3 * on_grid)
    units = ["step", "distance"] + ["closeness"] * (not w.rooms and bool(w.goals or w.any_goal))
    w.per = (rng.choice([-1, -0.5, 0, 1]), rng.choice(units)) if maybe(0.5) else None
    w.discount = rng.choice([None, None, 0, 0.5, 0.9, 1])
    return w


def to_text(w):
    def names(places):
        return ", ".join(map(str, places))

    def clauses(reward=None, needs=(), sets=()):
        def conditions(pairs):
            return ", ".join(name if value is None else f"{name} = {value}" for name, value in pairs)

        text = "" if reward is None else f" reward {reward}"
        return text + f" needs {conditions(needs)}" * bool(needs) + f" sets {conditions(sets)}" * bool(sets)

    lines, areas = [], []

    def destination(places):
        if len(places) == 1:
            return places[0]
        areas.append(f"area a{len(areas)} = {names(places)}")
        return f"a{len(areas) - 1}"

    lines += [f"rooms {names(w.rooms)}"] * bool(w.rooms)
    if w.width:
        lines += [f"grid {w.width} x {w.height}", f"moves {names(w.moves)}"]
    lines += [f"obstacle {cell}" for cell in w.obstacles] + ["bump forbid"] * w.forbid
    lines += [f"moves {names(moves) or 'none'} at {names(where)}" for moves, where in w.local_moves]
    lines += [f"wall {side} of {names(where)}" for side, where in w.walls]
    lines += [f"block {names(moves)} at {names(where)}" for moves, where in w.blocks]
    lines += [f"slip {chance} {way} in {names(where)}" for chance, way, where in w.local_slips]
    lines += [f"slip {w.slip[0]} {w.slip[1]}"] if w.slip else []
    lines += [f"wind {side} {' or '.join(map(str, power))} in {names(where)}" for side, power, where in w.winds]
    lines += [f"portal {names(entrances)} -> {destination(exits)}" for entrances, exits in w.portals]
    for aliases, where, needs, outcomes in w.actions:
        results = [
            f"{destination(to) if to else 'here'}{f' chance {chance}' * (chance is not None)}{clauses(pay, (), sets)}"
            for to, chance, pay, sets in outcomes
        ]
        at = where if where == "guest" else names(where)
        lines.append(f"action {names(aliases)} at {at}{clauses(needs=needs)} -> {' or '.join(results)}")
    for left, both, right, pay, needs, sets in w.doors:
        lines.append(f"door {names(left)} {'<->' if both else '->'} {names(right)}{clauses(pay, needs, sets)}")
    lines += [f"item {name} at {names(where)}{clauses(pay)}" for name, where, pay in w.items]
    lines += [f"var {name} = {names(values)}" for name, values in w.variables.items()]
    lines += [f"start {name} = {names(values)}" for name, values in w.start_values.items()]
    lines += [f"lock {names(where)}{clauses(needs=needs)}" for where, needs in w.locks]
    lines += [f"start {names(w.starts)}"] * bool(w.starts)
    lines += [f"goal {names(at)}{clauses(pay, needs)}{' continuing' * on}" for at, pay, needs, on in w.goals]
    lines += [f"goal any{clauses(w.any_reward)}{' continuing' * w.any_continuing}"] * w.any_goal
    lines += [f"trap {names(where)} reward {pay}" for where, pay in w.traps]
    lines += [f"reward {pay} entering {names(where)}" for pay, where in w.entering]
    lines += [] if w.bumping is None else [f"reward {w.bumping} bumping"]
    lines += [f"reward {w.per[0]} per {w.per[1]}"] if w.per else []
    lines += [] if w.discount is None else [f"discount {w.discount}"]
    return "\n".join(lines + areas) + "\n"
