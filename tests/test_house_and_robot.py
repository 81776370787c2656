"""The two worlds that the project began with, from the command line to the numbers."""

import json
import subprocess
import sys
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest

from tests.support import HOUSE, WORLDS, cli, gallery

MATRICES = """\
R   0   1   2   3   4    5
0  -1  -1  -1  -1   0   -1
1  -1  -1  -1   0  -1  100
2  -1  -1  -1   0  -1   -1
3  -1   0   0  -1   0   -1
4   0  -1  -1   0  -1  100
5  -1   0  -1  -1   0  100

Q   0   1     2   3   4    5
0   0   0     0   0  80    0
1   0   0     0  64   0  100
2   0   0     0  64   0    0
3   0  80  51.2   0  80    0
4  64   0     0  64   0  100
5   0   0     0   0   0    0
"""


def test_the_house_prints_its_matrices_and_the_way_out_of_every_room():
    printed = cli("run", HOUSE).stdout
    assert MATRICES in printed
    assert "2 → 3 → 1 → 5  (3 steps, reward 100; 4 tied at 3)" in printed
    assert [line[0] for line in printed.splitlines() if "→" in line] == list("01234")
    assert "Verdict: optimal" in printed


def test_its_other_learners_reach_the_same_table():
    house = gallery("house")
    np.testing.assert_allclose(house.learn(learner="blend").Q, house.solve().Q, rtol=1e-3)
    np.testing.assert_allclose(house.learn(learner="scrambled").Q, house.solve().Q)


def test_a_goal_that_keeps_paying():
    assert gallery("house-continuing").learn().Q[3, 2] == pytest.approx(256)


def test_a_six_room_run_loads_nothing_heavy():
    script = "import sys, qldsl.cli\ntry: qldsl.cli.main()\nfinally: print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script, "run", HOUSE], capture_output=True, encoding="utf-8", check=True
    )
    assert "networkx" in done.stderr.split()
    assert not {"numba", "scipy", "matplotlib"} & set(done.stderr.split())


def test_the_robot_takes_a_shortest_route_between_all_240_pairs():
    floor = nx.grid_2d_graph(4, 4).to_directed()
    floor.remove_edge((1, 0), (1, 1))
    learned = gallery("robot").learn()
    pairs = list(permutations(product(range(4), repeat=2), 2))
    assert len(pairs) == 240
    for start, goal in pairs:
        path = learned.path(start, to=goal)
        assert path.reaches_goal
        assert len(path.actions) == nx.shortest_path_length(floor, start, goal)


def test_the_robot_from_the_command_line():
    robot = WORLDS / "robot.world"
    assert "moves: right, up, left" in cli("run", robot, "--from", "(1,0)", "--to", "(1,1)").stdout
    rows = [line.split() for line in cli("solve", robot, "--show", "allowed").stdout.splitlines()]
    assert ["Allowed", "up", "right", "down", "left"] in rows
    assert ["(1,0)", "to", "(3,3)", "0", "1", "0", "1"] in rows
    drawn = {
        json.loads(cli("solve", robot, "--seed", n, "--format", "json").stdout)["path"]["states"][0] for n in range(5)
    }
    assert len(drawn) > 1


@pytest.mark.parametrize("name", ["house", "robot", "four-by-three"])
def test_r_can_be_rebuilt_from_the_graph(name):
    world = gallery(name)
    graph = world.to_networkx()
    assert list(graph) == world.states
    rebuilt = np.full(world.R.shape, np.nan)
    for state, _, edge in graph.edges(data=True):
        entry = world.states.index(state), world.actions.index(edge["action"])
        rebuilt[entry] = np.nan_to_num(rebuilt[entry]) + edge["chance"] * edge["reward"]
    np.testing.assert_allclose(rebuilt, world.R)
