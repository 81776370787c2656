import pytest

from qldsl.methods import METHODS, SETTINGS
from qldsl.settings import BUDGETS
from qldsl.syntax.vocabulary import FUNCTIONS, STATEMENTS

DECLARED = 'rooms hall, "back yard"; param p = 1; var lamp = off, on; item key at hall; '
ROOMS = ["hall", '"back yard"']


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("‸", STATEMENTS),
        ("door hall ->; do‸", STATEMENTS),
        ("door ‸", ROOMS),
        ("door hall ‸", ["->", "<->"]),
        ("door hall -> hall,;   ba‸", ROOMS),
        ("door hall -> hall reward 1 ‸", ["needs", "sets"]),
        ("door hall -> hall needs ‸", ["lamp", "key", "p", "not", "if"]),
        ("door hall -> hall sets lamp = ‸", ["off", "on"]),
        ("trap hall ‸", ["needs", "on exit", "reward"]),
        ("action go at ‸", [*ROOMS, "lamp"]),
        ("action go at hall -> ‸", [*ROOMS, "here"]),
        ("discount ‸", ["p"]),
        ("reward 1 ‸", ["bumping", "entering", "leaving", "per", "taking"]),
        ("expect ‸", ["best", "path", "q", "steps", "success", "value"]),
        ("wind ‸", ["up", "right", "down", "left"]),
        ("map {; S.X; }; floor ‸", ["S", "X"]),
        ("learn ‸", METHODS),
        ("learn sarsa {;   ra‸", SETTINGS),
        ("learn sarsa {; steps 9; rate 1; seed 1; ‸; }", SETTINGS.keys() - {*BUDGETS, "rate", "seed"}),
        ("learn sarsa { starts ‸ }", ["anywhere", "exploring"]),
        ("rooms attic cellar; trap ‸", [*ROOMS, "attic", "cellar", "when"]),
        ("action go -> here; policy slow {;  ‸; }", [*ROOMS, "go"]),
        ("policy slow {;  hall; }; expect value at hall under ‸", ["random", "slow"]),
        ("expect value with ‸", ["key", "lamp"]),
        ("action go {;  ‸; }", ["->", "let", "needs", "reward", "sets"]),
        (
            "var n = 0..3; action go(k in 1..2) {;  let m = 1;  reward ‸; }",
            [*FUNCTIONS, "if", "k", "lamp", "m", "n", "p"],
        ),
        ("after 5 steps set ‸", ["p"]),
        ("rooms ‸", []),
        ("goal hall # so ‸", []),
        ("map {; S.‸", []),
    ],
)
def test_only_what_fits_is_offered(opened, typed, expected):
    assert sorted(item["label"] for item in opened(DECLARED + typed).at_cursor("completion")) == sorted(expected)


@pytest.mark.parametrize(
    ("typed", "label", "line"),
    [
        ('goal "ba‸', '"back yard"', 'goal "back yard"'),
        ('goal "ba‸"', '"back yard"', 'goal "back yard"'),
        ("learn expected-‸", "expected-sarsa", "learn expected-sarsa"),
        ("discount 1-p‸", "p", "discount 1-p"),
        ("door hall -‸", "->", "door hall ->"),
        ("rooms any; goal a‸", '"any"', 'goal "any"'),
    ],
)
def test_a_choice_replaces_what_was_begun(opened, typed, label, line):
    file = opened(DECLARED + typed)
    [item] = [item for item in file.at_cursor("completion") if item["label"] == label]
    assert file.after([item["textEdit"]]).splitlines()[-1] == line


@pytest.mark.parametrize("line", ["door hall -> hall", "item coin at hall", "goal hall", "goal any", "trap hall"])
def test_the_clauses_offered_are_those_that_the_compiler_takes(opened, line):
    offered = {item["label"].split()[0] for item in opened(f"{DECLARED}{line} ‸").at_cursor("completion")}
    for clause in ("reward 1", "chance 1", "needs key", "sets lamp = on", "continuing", "on exit"):
        is_refused = any("takes no" in each["message"] for each in opened(f"{DECLARED}{line} {clause}").diagnostics())
        assert (clause.split()[0] in offered) != is_refused
