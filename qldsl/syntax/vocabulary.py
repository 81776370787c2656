"""What each statement looks like and means, for hints and for editors."""

from typing import NamedTuple

from qldsl.methods import METHODS


class Entry(NamedTuple):
    meaning: str
    examples: tuple[str, ...]


STATEMENTS = {
    "world": Entry("The world's title.", ('world "House"',)),
    "param": Entry("A named number, which `--set` overrides.", ("param slip = 0.2",)),
    "rooms": Entry("Declares rooms, in the order that tables show them.", ("rooms hall, kitchen", "rooms 0..5")),
    "grid": Entry("An open grid, width by height.", ("grid 4 x 3",)),
    "map": Entry(
        "A drawn grid: `.` is floor, `#` an obstacle, and any other character names its cells.",
        ("map {", 'map "maze.txt"'),
    ),
    "origin": Entry("The corner that cells are counted from.", ("origin bottom-left (1, 1)",)),
    "area": Entry("Names a set of places.", ("area ice = (0..3, 1)",)),
    "floor": Entry("Says that a map character is plain floor.", ("floor F",)),
    "obstacle": Entry("Cells that nothing enters.", ("obstacle (1, 1), X",)),
    "door": Entry(
        "An action from each place on the left to each on the right.",
        ("door hall <-> kitchen", "door hall -> garden reward 5"),
    ),
    "moves": Entry("Each cell's actions.", ("moves 8", "moves left, right at (0..3, 1)")),
    "wall": Entry("A thin wall on one side of each cell, closed both ways.", ("wall right of (1, 0..2)",)),
    "block": Entry("Closes moves from cells, one way only.", ("block up at (1, 0)",)),
    "bump": Entry("Whether a closed move stays in place or is not offered.", ("bump stay", "bump forbid")),
    "slip": Entry("The chance that a move goes astray.", ("slip 0.2", "slip 1/3 anywhere in ice")),
    "wind": Entry("Added to every move from these cells.", ("wind up 1 in (3..5, 0..6)",)),
    "portal": Entry("Whoever enters lands on the destination in the same step.", ("portal C -> S",)),
    "action": Entry(
        "Any other action, with its outcomes.", ("action jump at ledge -> roof chance 0.8 or here reward -1",)
    ),
    "item": Entry("Picked up on landing there, once, and kept.", ("item key at k reward 5",)),
    "var": Entry("A variable and its values. It starts at the first.", ("var lamp = off, on",)),
    "lock": Entry("Closes places while a condition fails.", ("lock D needs key",)),
    "start": Entry("Where episodes begin, or a variable's starting values.", ("start hall", "start lamp = on")),
    "goal": Entry("Landing here ends the episode in success.", ("goal garden reward 100", "goal any")),
    "trap": Entry("Landing here ends the episode in failure.", ("trap pit reward -100",)),
    "reward": Entry("What a step pays.", ("reward -1 per step", "reward -100 entering C", "reward -5 bumping")),
    "discount": Entry("What a reward one step later is worth now, from 0 to 1.", ("discount 0.9",)),
    "learn": Entry("A learning method and its settings.", ("learn q-learning {", "learn sarsa as careful {")),
    "expect": Entry(
        "A claim about the exact optimum, which `qldsl check` tests.",
        ("expect value at hall = 64", "expect steps from hall = 3", "expect path a -> b -> c"),
    ),
}

SPELLINGS = {"room": "rooms", "doors": "door", "obstacles": "obstacle", "goals": "goal", "traps": "trap"}
"""Other spellings that the grammar accepts."""

OTHER_WORDS = {
    "gamma": "discount",
    "γ": "discount",
    "states": "rooms",
    "state": "rooms",
    "edge": "door",
    "title": "world",
    "terminal": "goal",
    "target": "goal",
    "let": "param",
    "assert": "expect",
}
"""Words from other notations, for hints."""

KEYWORDS = {
    "any": "One policy for every destination: the goal is part of the state.",
    "anywhere": "After `slip`: astray evenly to the other directions. After `starts`: train from every state.",
    "as": "Names a learner, for `--learner`.",
    "at": "The places that this is about.",
    "average": "A rate of 1/visits, so that an entry is the mean of its targets.",
    "best": "Claims that exactly these actions are optimal.",
    "bumping": "Paid by a grid move that ends where it began.",
    "chance": "This outcome's probability. Outcomes with none share what is left evenly.",
    "closeness": "A plain step pays in proportion to how near it lands to a goal.",
    "continuing": "The episode goes on after this goal.",
    "distance": "A plain step pays this, times √2 if the move is diagonal.",
    "entering": "Paid on entering these places, in place of the plain reward.",
    "forbid": "A closed move is not offered at all.",
    "from": "The place that the policy sets out from.",
    "here": "The place that the action is taken from.",
    "in": "The cells that this applies to.",
    "needs": "Items that must be held, and values that variables must have.",
    "of": "The places that this is about.",
    "or": "Another outcome of an action, or another equally likely strength of wind.",
    "path": "Claims that each step can follow from an optimal action.",
    "per": "The plain reward, paid only by a step for which no other reward is stated.",
    "random": "Each entry of the table starts at a number drawn from this range.",
    "sets": "Gives variables these values, with the step.",
    "sideways": "A move goes astray evenly to its two neighbouring directions. This is the default.",
    "softmax": "Picks actions in proportion to exp(Q / temperature).",
    "stay": "A closed move leaves the agent in place. This is the default.",
    "step": "Each plain step pays this.",
    "steps": "Claims the optimal policy's mean number of steps until a goal or the end.",
    "stuck": "A move that slips acts as `stay`.",
    "success": "Claims the optimal policy's chance of reaching a goal.",
    "to": "The goal that a claim is about, under `goal any`; or the top of a `random` range.",
    "value": "Claims the optimal value.",
    "within": "How far off the claim may be. Without it, a plain decimal allows half its last digit.",
    "x": "Separates a grid's width from its height.",
}
"""The keywords that begin no statement."""

CLAUSES = {
    "door": ("reward", "needs", "sets"),
    "action": ("needs", "chance", "reward", "sets"),
    "item": ("reward",),
    "goal": ("reward", "needs", "continuing"),
    "trap": ("reward",),
}
"""The trailing clauses that each statement takes."""

METHOD_MEANINGS = {name: method.meaning for name, method in METHODS.items()}

MOVE_SETS = {
    "4": "The moves up, right, down and left. This is the default.",
    "8": "All eight directions, clockwise from up.",
    "none": "No moves: only a door or an `action` leads away.",
}

CORNERS = {
    "top-left": "x grows to the right, and y down the page. This is the default.",
    "bottom-left": "x grows to the right, and y up the page.",
}
