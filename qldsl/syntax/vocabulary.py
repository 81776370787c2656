"""What each statement looks like and means, for hints and for editors."""

from typing import NamedTuple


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
