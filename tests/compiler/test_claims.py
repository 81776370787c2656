"""Each form of `expect`, true and false, and a state's name wherever a state is asked for."""

import json

import pytest

import qldsl
from tests.support import cli, world

ROBOT = """param cap = 3; rooms dock, hall, lab; door dock <-> hall <-> lab; item key at dock; var charge = 0..cap
start charge = cap; start hall; each step sets charge = charge - 1; goal lab needs key; trap when charge = 0 reward -9
action plug(n in 1..cap - charge) at dock -> here sets charge = charge + n
policy idle {; hall; lab at hall; }"""
COIN = """var cash = 0..4; start cash = 2; goal when cash = 4 reward 1; trap when cash = 0; discount 1
action bet(k in 1..min(cash, 4 - cash)) -> here chance 0.25 sets cash = cash + k or here sets cash = cash - k
policy timid {; bet(1); }"""
ANY = "rooms a, b, c; door a <-> b <-> c; var n = 1..2; start n = 1, 2; goal any; reward -n per step"
WORDY = "rooms R, b; door R <-> b; goal b; item key at R".replace("R", '"way to a room with a view"')
EXITS = "rooms a, b, c; door a <-> b <-> c; goal c reward 5 on exit; trap a reward -5 on exit; reward -1 per step"


@pytest.mark.parametrize(
    ("text", "claim", "true", "false"),
    [
        (ROBOT, "value at hall", "-3", "-1"),
        (ROBOT, "value at hall with key, charge=2", "-1", "-3"),
        (ROBOT, "value at dock with key, charge=1", "-3", "-2"),
        (ROBOT, "value at dock with charge = cap - 1", "-2", "-3"),
        (ROBOT, "steps from dock with charge=1", "3", "2"),
        (ROBOT, "success from hall with charge=2", "1", "0"),
        (ROBOT, "best at dock with charge=1", "plug(1), plug(2)", "plug(1)"),
        (ROBOT, "q at hall with key, charge=2 taking dock", "-4", "-1"),
        (ROBOT, "q at dock with charge=1 taking plug(cap - 1)", "-3", "-4"),
        (ROBOT, "value at hall under idle", "-11", "-3"),
        (ROBOT, "success from hall with key, charge=2 under idle", "1", "0"),
        (COIN, "value with cash=2", "0.25", "0.1"),
        (COIN, "best with cash=2", "bet(2)", "bet(1), bet(2)"),
        (COIN, "q with cash=2 taking bet(1)", "10/64", "0.25"),
        (COIN, "value with cash=2 under timid", "1/10", "0.25"),
        (COIN, "q with cash=2 taking bet(2) under timid", "1/4", "1/10"),
        (COIN, "steps with cash=2 under timid", "3.2", "1"),
        (COIN, "steps with cash=2 under random", "24/13", "1"),
        (COIN, "success with cash=2 under random", "5/26", "0.25"),
        (COIN, "success with cash=4", "1", "0"),
        (ANY, "value at a with n=2 to c", "-4", "-2"),
        (ANY, "q at b with n=2 to c taking a", "-6", "-2"),
        (EXITS, "q at c taking exit", "5", "0"),
        (EXITS, "steps from b", "2", "1"),
        (EXITS, "success from b under random", "1/2", "1"),
    ],
)
def test_a_claim_holds_or_fails(text, claim, true, false):
    assert world(f"{text}; expect {claim} = {true}").check() == []
    loaded = world(f"{text}; expect {claim} = {false}")
    [error] = loaded.check()
    assert (error.severity, error.line) == ("error", loaded.source.text.count("\n") + 1)


@pytest.mark.parametrize(
    "claim",
    [
        "value at hall with charge=3 = -3",
        "best at dock with charge=3 = hall",
        "value at lab with key, charge=0 under idle = 5",
        "q at dock with charge=1 taking plug(2) = -3",
        "value at attic = 0",
        "path hall -> attic",
    ],
)
def test_a_claim_about_a_missing_state_fails_only_under_check(claim, tmp_path):
    path = tmp_path / "robot.world"
    path.write_text(f"{ROBOT}; expect {claim}".replace("; ", "\n"), encoding="utf-8")
    for command in ("run", "solve"):
        assert "error" not in cli(command, path, "--set", "cap=2").stderr
    assert "error" in cli("check", path, "--set", "cap=2", status=1).stderr


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        (ROBOT, "dock with key, charge=1", -3),
        (COIN, "cash=2", 0.25),
        (ANY, "a with n=2 to c", -4),
        (WORDY, "way to a room with a view with key", -1),
    ],
)
def test_a_printed_name_is_a_state(text, name, value):
    loaded = world(text)
    assert name in loaded.states
    assert loaded.solve().value(name) == pytest.approx(value)
    assert world(text, start=name).starts == [name]


def test_a_name_may_be_the_goal():
    assert world(COIN, goal="cash=3").solve().value("cash=2") == pytest.approx(4 / 13)
    assert world(ROBOT, goal="dock with key, charge=3").solve().value("hall") == -2


def test_from_takes_a_name_on_the_command_line():
    text = "grid 4 x 1\ngoal (3, 0)\nvar charge = 0..9\nreward -1 - charge per step\n"
    found = json.loads(cli("solve", "-", "--from", "(0,0) with charge=3", "--format", "json", stdin=text).stdout)
    assert found["values"]["(0,0) with charge=3"] == -12


@pytest.mark.parametrize("name", ["cash=9", "cahs=2", "hall with cash=2", "cash="])
def test_a_wrong_name_is_the_callers_mistake(name):
    for ask in (
        lambda: world(COIN).solve().value(name),
        lambda: world(COIN, start=name),
        lambda: world(COIN, goal=name),
    ):
        with pytest.raises(qldsl.UsageError, match=name):
            ask()


@pytest.mark.parametrize(
    ("text", "route", "seen"),
    [
        (COIN, "cash=2,bet(1),cash=3,bet(1),cash=4", ["cash=2", "cash=3", "cash=4"]),
        (
            ROBOT,
            "dock with key, charge=1, plug(2), dock with key, charge=3, hall, lab",
            ["dock with key, charge=3", "lab with key, charge=1"],
        ),
    ],
)
def test_a_route_takes_names(text, route, seen):
    shown = world(text).trace(route).render("json")
    assert [name for name in seen if name in shown] == seen


@pytest.mark.parametrize("text", [ROBOT, COIN, ANY, EXITS])
@pytest.mark.parametrize(("kind", "show"), [("json", "q"), ("json", "policy"), ("csv", "q"), ("csv", "policy")])
def test_a_saved_table_is_read_by_its_names(text, kind, show, tmp_path):
    loaded, path = world(text), tmp_path / f"saved.{kind}"
    path.write_text(loaded.solve().render(kind, show), encoding="utf-8")
    assert loaded.evaluate(path).table.values == pytest.approx(loaded.solve().table.values)
