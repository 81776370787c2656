"""Policies as C and Python, compiled and driven; and the parts of a state that they take."""

import re
import shutil
import subprocess
from itertools import permutations, product

import pytest

import qldsl
from qldsl.model.parts import axes_of
from tests.support import GALLERY, WORLDS, cli, gallery, world

AWKWARD = r"""
world "*/ coding: rot13 ??/ \\"
rooms "*/ #error", "\"\"\"); boom(", none, "a b", a-b, A_B, "日本", "%s\\"
door "*/ #error" <-> "\"\"\"); boom(" <-> none <-> "a b" <-> a-b <-> A_B <-> "日本" <-> "%s\\"
item class at none
item gold-coin at "a b"
item room at A_B
item int at "日本"
var "salón" = "+", "-", "?"
var act = 1..3
start "salón" = "+", "-", "?"
start act = 1..3
goal "%s\\" needs class
"""
ODD = {
    "awkward names": lambda: qldsl.loads(AWKWARD),
    "many actions": lambda: world("rooms 1..300; door 1..300 -> 299; door 299 -> 300; goal 300"),
    "far origin": lambda: world("grid 3 x 2; origin bottom-left (-1, 40000); obstacle (0, 40000); goal any"),
    "rooms and cells": lambda: world("grid 2 x 2; rooms shed; door shed <-> (1, 1); goal any"),
    "some goals": lambda: world("rooms a, b, c; door a <-> b <-> c; goal any of a, c"),
}
EVERY = {**{path.stem: lambda path=path: qldsl.load(path) for path in GALLERY}, **ODD}
TRIPS = """
int main(void) {
    static const int across[] = {0, 1, 0, -1}, down[] = {1, 0, -1, 0};
    for (int from = 0; from < 16; from++)
        for (int to = 0; to < 16; to++) {
            int x = from / 4, y = from % 4, steps = 0;
            for (; (x != to / 4 || y != to % 4) && steps < 99; steps++) {
                enum action action = act(x, y, to / 4, to % 4);
                if (action == ACTION_NONE || (action == ACTION_UP && x == 1 && y == 0)) return 1;
                x += across[action], y += down[action];
            }
            if (from != to) printf("%d\\n", steps);
        }
    return act(4, 0, 0, 0) != ACTION_NONE || act(0, 0, 0, -1) != ACTION_NONE;
}
"""


def run_c(folder, main):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    (folder / "main.c").write_text(f'#include "policy.h"\n#include "policy.h"\n#include <stdio.h>\n{main}')
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
    subprocess.run(["gcc", *flags, "main.c", "-o", "main"], cwd=folder, check=True)
    return subprocess.check_output([folder / "main"], encoding="utf-8").splitlines()


def act_of(source):
    module = {"__builtins__": {"str": str, "ValueError": ValueError}}
    exec(source.encode("ascii"), module)
    return module["act"]


def chosen(result):
    return [
        None if action < 0 else result.world.actions[action] for action in result.actions[: result.world.model.n_listed]
    ]


@pytest.mark.parametrize("command", ["solve", "run"])
def test_the_robot_makes_all_240_trips(tmp_path, command):
    for name in ("policy.h", "policy.py"):
        cli(command, WORLDS / "robot.world", "-o", tmp_path / name)
    trips, exact = list(permutations(product(range(4), repeat=2), 2)), gallery("robot").solve()
    shortest = [len(exact.path(start, goal).actions) for start, goal in trips]
    assert len(trips) == 240 and [*map(int, run_c(tmp_path, TRIPS))] == shortest
    act, moves = act_of((tmp_path / "policy.py").read_text()), {"up": 1j, "right": 1, "down": -1j, "left": -1}
    for (start, goal), steps in zip(trips, shortest):
        at = complex(*start)
        for _ in range(steps):
            at += moves[act(x=int(at.real), y=int(at.imag), goal_x=goal[0], goal_y=goal[1])]
        assert at == complex(*goal)


@pytest.mark.parametrize("name", EVERY)
def test_python_acts_as_the_result_in_every_state(name):
    result = EVERY[name]().solve()
    act = act_of(result.render("py"))
    assert [act(**result.world.parts(state)) for state in result.world.states[: result.world.model.n_listed]] == chosen(
        result
    )


@pytest.mark.parametrize("name", EVERY)
def test_c_acts_as_the_result_in_every_state(tmp_path, name):
    result = EVERY[name]().solve()
    (tmp_path / "policy.h").write_text(header := result.render("h"), encoding="ascii")
    assert "#include" not in header
    constants = {
        tag: re.findall(r"(\w+) = \d", body)
        for tag, body in re.findall(r"^enum (\w+) \{(.*?)^\};", header, re.M | re.S)
    }
    kinds = [parameter.split()[-2] for parameter in re.search(r" act\((.*)\)", header)[1].split(",")]
    axes, calls = axes_of(result.world.model), []
    for parts in map(result.world.parts, result.world.states[: result.world.model.n_listed]):
        arguments = [
            ("ROOM_NONE" if axis.name not in parts else constants[kind][list(axis.values).index(parts[axis.name])])
            if kind in constants
            else str(int(parts.get(axis.name, 0)))
            for axis, kind in zip(axes, kinds)
        ]
        calls.append(f"show(act({', '.join(arguments)}));")
    show = 'static void show(enum action a) { puts(a == ACTION_NONE ? "" : action_names[a]); }'
    printed = run_c(tmp_path, "\n".join([show, "int main(void) {", *calls, "return 0; }"]))
    assert printed == [action or "" for action in chosen(result)]


def test_numbered_rooms_are_their_numbers(tmp_path):
    result = world("rooms 1..3; door 1 <-> 2 <-> 3; goal 3").solve()
    (tmp_path / "policy.h").write_text(result.render("h"))
    assert run_c(tmp_path, 'int main(void) { printf("%d %d %d", act(1), act(2), act(3)); return 0; }') == ["2 3 -1"]
    assert [act_of(result.render("py"))(room=room) for room in (1, "2", 3)] == ["2", "3", None]


def test_python_refuses_what_is_no_part():
    act = act_of(gallery("taxi").solve().render("py"))
    for wrong in ({"x": 5}, {"y": None}, {"rider": "Z"}, {"bound": None}, {"room": "shed"}):
        with pytest.raises(ValueError, match=r"cannot be|no cell"):
            act(**{"x": 0, "y": 0, "rider": "R", "bound": "G"} | wrong)


def test_states_with_no_policy_are_counted():
    result = world("rooms a, b, pit; door a -> b, pit; goal b").solve()
    assert "no policy in 1 state" in result.render("py") and act_of(result.render("py"))("pit") is None


def test_starts_ends_parts_and_actions():
    coins, taxi, house = gallery("key-and-coins"), gallery("taxi"), gallery("house")
    assert (coins.starts, coins.ends[-1]) == (["(0,0)"], "(4,2) with key, coin1, coin2")
    assert coins.parts("k") == {"x": 0, "y": 2, "key": True, "coin1": False, "coin2": False}
    assert taxi.parts("done with rider=aboard, bound=Y") == {"room": "done", "rider": "aboard", "bound": "Y"}
    assert gallery("robot").parts("(1,0) to (2,3)") == {"x": 1, "y": 0, "goal_x": 2, "goal_y": 3}
    assert ODD["some goals"]().parts("b to c") == {"room": "b", "goal": "c"}
    assert world("grid 2 x 1; var x = lo, hi").parts((1, 0)) == {"x": 1, "y": 0, "x_": "lo"}
    assert (house.starts, house.ends) == (["0", "1", "2", "3", "4"], ["5"])
    assert house.solve().actions.tolist() == [4, 5, 3, 1, 5, -1]
