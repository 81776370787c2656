"""What each statement looks like and means, for hints and for editors."""

from typing import NamedTuple

from qldsl.methods import METHODS


class Entry(NamedTuple):
    meaning: str
    examples: tuple[str, ...]


STATEMENTS = {
    "world": Entry("The world's title.", ('world "House"',)),
    "include": Entry("Another world's statements, less its `learn` and `expect`.", ('include "office.world"',)),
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
    "obstacle": Entry("Cells that nothing enters, or rooms that are removed.", ("obstacle (1, 1), X",)),
    "door": Entry(
        "An action from each place on the left to each on the right.",
        ("door hall <-> kitchen", "door hall -> garden reward 5"),
    ),
    "moves": Entry("Each cell's actions.", ("moves 8", "moves left, right at (0..3, 1)")),
    "wall": Entry("A thin wall on one side of each cell, closed both ways.", ("wall right of (1, 0..2)",)),
    "block": Entry("Closes moves, doors or actions at these places, one way only.", ("block up at (1, 0)",)),
    "bump": Entry("Whether a closed move stays in place or is not offered.", ("bump stay", "bump forbid")),
    "slip": Entry("The chance that a move goes astray.", ("slip 0.2", "slip 1/3 anywhere in ice")),
    "wind": Entry("Added to every move from these cells.", ("wind up 1 in (3..5, 0..6)",)),
    "portal": Entry("Whoever enters lands on the destination in the same step.", ("portal C -> S",)),
    "action": Entry(
        "Any other action, or a family of them, with its outcomes or a block of lines.",
        ("action jump at ledge -> roof chance 0.8 or here reward -1", "action order(n in 0..5) {"),
    ),
    "item": Entry("Picked up on landing there, once, and kept.", ("item key at k reward 5",)),
    "var": Entry("A variable and its values. It starts at the first.", ("var lamp = off, on", "var charge = 0..10")),
    "lock": Entry("Closes places while a condition fails.", ("lock D needs key",)),
    "each": Entry("Goes with every step that does not set the variable itself.", ("each step sets fuel = fuel - 1",)),
    "horizon": Entry("Ends each episode after so many steps, which the variable `time` counts.", ("horizon 100",)),
    "start": Entry("Where episodes begin, or a variable's starting values.", ("start hall", "start lamp = on")),
    "goal": Entry(
        "Landing here ends the episode in success.", ("goal garden reward 100", "goal when n = 9", "goal any")
    ),
    "trap": Entry("Landing here ends the episode in failure.", ("trap pit reward -100",)),
    "reward": Entry("What a step pays.", ("reward -1 per step", "reward -100 entering C", "reward -5 bumping")),
    "discount": Entry("What a reward one step later is worth now, from 0 to 1.", ("discount 0.9",)),
    "learn": Entry("A learning method and its settings.", ("learn q-learning {", "learn sarsa as careful {")),
    "after": Entry("Changes the world under a learner on a budget.", ("after 1000 steps set gap = 1",)),
    "policy": Entry("A named policy. A later line beats an earlier one.", ("policy cautious {",)),
    "expect": Entry(
        "A claim about the exact optimum, which `qldsl check` tests.",
        ("expect value at hall = 64", "expect steps from hall = 3", "expect path a -> b -> c"),
    ),
}

BLOCK_LINES = {
    "action": ("let sold = min(stock, poisson(2))", "reward 5 * sold", "sets stock = stock - sold", "-> shop"),
    "policy": ("right 0.6, up 0.4", "up at (0, 0..2)", "charge when battery < 3"),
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
    "const": "param",
    "assert": "expect",
    "import": "include",
    **dict.fromkeys(("counter", "variable", "int", "integer", "number"), "var"),
}
"""Words from other notations, for hints."""

KEYWORDS = {
    "and": "Both conditions hold. A comma means the same.",
    "any": "One policy for every destination: the goal is part of the state.",
    "anywhere": "After `slip`: astray evenly to the other directions. After `starts`: train from every state.",
    "as": "Names a learner, for `--learner`.",
    "at": "The places that this is about.",
    "average": "A rate of 1/visits, so that an entry is the mean of its targets.",
    "back": "A move that slips goes the opposite way.",
    "best": "Claims that exactly these actions are optimal.",
    "bumping": "Paid by a grid move that ends where it began.",
    "chance": "This outcome's probability. Outcomes with none share what is left evenly.",
    "closeness": "A plain step pays in proportion to how near it lands to a goal.",
    "continuing": "The episode goes on after this goal.",
    "distance": "A plain step pays this, times √2 if the move is diagonal.",
    "else": "The value if the condition fails.",
    "entering": "Paid on entering these places, in place of the plain reward.",
    "exit": "The one action of a goal or trap that pays `on exit`.",
    "forbid": "A closed move is not offered at all.",
    "from": "The place that the policy sets out from.",
    "here": "The place that the action is taken from.",
    "if": "`if CONDITION then A else B` picks one of two values.",
    "in": "The cells that this applies to.",
    "leaving": "Paid by every step taken from these places, a bump too.",
    "left": "A move that slips turns counter-clockwise on the page.",
    "let": "Names a value for the lines below, so that one draw can be used twice.",
    "mod": "The remainder, with the divisor's sign.",
    "needs": "A condition on items and variables that must hold.",
    "not": "The condition fails.",
    "of": "The places that this is about.",
    "on": "With `on exit` the place is no end: its one action, `exit`, pays the reward and ends the episode.",
    "or": "Another outcome, start or strength of wind; or either of two conditions.",
    "path": "Claims that each step can follow from an optimal action.",
    "per": "The plain reward, paid only by a step for which no other reward is stated.",
    "q": "Claims an action's exact Q.",
    "random": "Each entry of the table starts at a number drawn from this range.",
    "right": "A move that slips turns clockwise on the page.",
    "set": "Gives parameters these values from then on.",
    "sets": "Gives variables these values, with the step.",
    "sideways": "A move goes astray evenly to its two neighbouring directions. This is the default.",
    "softmax": "Picks actions in proportion to exp(Q / temperature).",
    "stay": "A closed move leaves the agent in place. This is the default.",
    "step": "Each plain step pays this.",
    "steps": "Claims the optimal policy's mean number of steps until a goal or the end.",
    "stuck": "A move that slips acts as `stay`.",
    "success": "Claims the optimal policy's chance of reaching a goal.",
    "taking": "The moves, doors or actions that this is about.",
    "then": "The value if the condition holds.",
    "to": "The goal that a claim is about, under `goal any`; or the top of a `random` range.",
    "ucb": "Picks the action with the highest upper confidence bound.",
    "under": "Makes the claim about a named policy, not the optimum.",
    "value": "Claims the optimal value.",
    "when": "Every state in which this condition holds.",
    "with": "The items held and the variables' values in the state that a claim is about.",
    "within": "How far off the claim may be. Without it, a plain decimal allows half its last digit.",
    "x": "Separates a grid's width from its height.",
}
"""The keywords that begin no statement."""

CLAUSES = {
    "a door": ("reward", "needs", "sets"),
    "an action": ("needs", "chance", "reward", "sets"),
    "an action, before its `->`,": ("needs",),
    "an outcome": ("chance", "reward", "sets"),
    "an action's block": ("needs", "reward", "sets"),
    "an item": ("reward",),
    "a goal": ("reward", "needs", "continuing", "on exit"),
    "`goal any`": ("reward", "continuing", "on exit"),
    "`goal when`": ("reward", "continuing", "on exit"),
    "a trap": ("reward", "needs", "on exit"),
    "`trap when`": ("reward", "on exit"),
}
"""The trailing clauses that each takes."""

FUNCTIONS = {
    "min": Entry("The least of its numbers.", ("min(a, b)",)),
    "max": Entry("The greatest of its numbers.", ("max(a, b)",)),
    "abs": Entry("The number without its sign.", ("abs(a)",)),
    "floor": Entry("The number rounded down.", ("floor(a)",)),
    "ceil": Entry("The number rounded up.", ("ceil(a)",)),
    "sqrt": Entry("The square root.", ("sqrt(a)",)),
    "random": Entry("Draws a whole number, evenly.", ("random(1..6)",)),
    "flip": Entry("Draws 1 with this chance, and else 0.", ("flip(0.5)",)),
    "binomial": Entry("Draws the successes in so many tries of this chance.", ("binomial(10, 0.5)",)),
    "poisson": Entry("Draws a count with this mean.", ("poisson(3)",)),
    "normal": Entry("A reward with this mean and standard deviation.", ("normal(0, 1)",)),
    "mean": Entry("The average over this action's draws, in this state.", ("mean(sold)",)),
}
"""An example shows how many numbers each takes."""

OTHER_FUNCTIONS = {
    **dict.fromkeys(("int", "trunc"), "floor(a)"),
    **dict.fromkeys(("randint", "randrange", "uniform", "rand", "choice", "dice"), "random(1..6)"),
    **dict.fromkeys(("bernoulli", "coin"), "flip(0.5)"),
    **dict.fromkeys(("gauss", "gaussian"), "normal(0, 1)"),
    **dict.fromkeys(("clamp", "clip"), "max(low, min(a, high))"),
    **dict.fromkeys(("avg", "average", "expected"), "mean(a)"),
    "round": "floor(a + 0.5)",
    "pow": "a ^ b",
    "exp": "2.718281828459045 ^ a",
    "range": "0..9",
}
"""Functions of other notations, and what does their job, for hints."""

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
