"""Worlds from Gymnasium environments, networkx graphs and rows of transitions."""

from types import SimpleNamespace

import gymnasium
import networkx as nx
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv

import qldsl
from tests.formats.samples import TRANSITIONS, load, values
from tests.support import gallery


def make(name, **keywords):
    """The newest version that this Gymnasium has."""
    return gymnasium.make(max(each for each in gymnasium.registry if each.startswith(name + "-v")), **keywords)


def value_iteration(table, discount):
    v = [0.0] * len(table)
    for _ in range(250):
        v = [
            max(
                sum(p * (r + discount * v[to] * (not ends)) for p, to, r, ends in outcomes) for outcomes in row.values()
            )
            for row in table.values()
        ]
    return v


@pytest.mark.parametrize("name", ["FrozenLake", "FrozenLake8x8", "CliffWalking", "Taxi"])
def test_gymnasium_tables_give_the_values_of_value_iteration(name):
    env = make(name)
    world, size = qldsl.from_gymnasium(env, discount=0.9), env.observation_space.n
    assert world.states[:size] == [str(state) for state in range(size)]
    assert world.actions == [str(action) for action in range(env.action_space.n)]
    assert world.solve().V[:size] == pytest.approx(value_iteration(env.unwrapped.P, 0.9), abs=1e-7)
    assert world.model.starts.tolist() == np.flatnonzero(env.unwrapped.initial_state_distrib).tolist()
    assert world.solve().path().reaches_goal


def taxi_name(env, state):
    y, x, rider, bound = env.unwrapped.decode(state)
    return f"({x},{y}) with rider={[*'RGYB', 'aboard'][rider]}, bound={'RGYB'[bound]}"


@pytest.mark.parametrize(
    ("name", "ours", "state_name", "shared"),
    [
        ("FrozenLake", "frozen-lake", lambda env, state: f"({state % 4},{state // 4})", 11),
        ("CliffWalking", "cliff", lambda env, state: f"({state % 12},{state // 12})", 37),
        ("Taxi", "taxi", taxi_name, 500),
    ],
)
def test_the_gallery_agrees_with_gymnasium(name, ours, state_name, shared):
    env, world = make(name), gallery(ours, discount=0.95)
    theirs, own = qldsl.from_gymnasium(env, discount=0.95).solve().V, world.solve().V
    numbers = [world.model.state_numbers.get(state_name(env, state)) for state in range(env.observation_space.n)]
    pairs = [(theirs[state], own[n]) for state, n in enumerate(numbers) if n is not None and not world.model.ends[n]]
    assert len(pairs) == shared and np.allclose(*zip(*pairs), atol=1e-6)


def test_termination_belongs_to_the_step():
    table = {0: {0: [(0.5, 1, 1.0, True), (0.5, 1, 0.0, False)]}, 1: {0: [(1.0, 1, 4.0, True)]}}
    assert values(qldsl.from_gymnasium(SimpleNamespace(P=table), discount=1)) == {"0": 2.5, "1": 4, "end": 0}
    with pytest.raises(qldsl.UsageError, match="no `P` table"):
        qldsl.from_gymnasium(make("CartPole"))


def test_graphs():
    grid = qldsl.from_networkx(nx.grid_2d_graph(3, 3), start=(0, 0), goal=(2, 2))
    assert grid.solve().value((0, 0)) == -4
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from([("a", "b", 2), ("a", "b", 5), ("b", "c", 1), ("a", "c", 4), ("c", "a", 1)])
    assert values(qldsl.from_networkx(graph, cost="weight", goal="c")) == {"a": -3, "b": -1, "c": 0}
    graph.add_edge("b", "c", action="leap", chance=0.5, reward=3)
    graph.add_edge("b", "b", action="leap", reward=-1)
    assert values(qldsl.from_networkx(graph, cost="weight", goal="c", discount=1)) == {"a": 0, "b": 2, "c": 0}
    with pytest.raises(qldsl.WorldError, match="two states would be named `1`"):
        qldsl.from_networkx(nx.Graph([(1, "1")]))


@pytest.mark.parametrize("name", ["house", "house-continuing", "four-by-three", "key-and-coins", "recycling-robot"])
def test_a_worlds_graph_and_rows_give_it_back(tmp_path, name):
    world = gallery(name)
    assert values(qldsl.from_networkx(world.to_networkx())) == pytest.approx(values(world))
    again = load(tmp_path, "rows.csv", world.export("csv"), discount=world.discount)
    assert values(again) == pytest.approx(values(world))


def test_transitions():
    rows = [line.split(",") for line in TRANSITIONS.splitlines()[1:]]
    world = qldsl.from_transitions(iter(rows))
    assert values(world) == {"a": 3, "b": 5, "home": 0, "pit": 0}
    assert world.model.goals.tolist() == [False, False, True, False] and world.model.ends[3]
    assert qldsl.from_transitions(rows, goal="pit").model.ends.tolist() == [False, False, True, True]
    thirds = np.array([(0, 0, 1 / 3, state, 3) for state in (1, 2, 3)], np.float32).tolist()
    assert qldsl.from_transitions(thirds).solve().value(0) == pytest.approx(3)
    for wrong, cause in ((rows[1:], "`go` at `a` sum to 0.5"), ([(1, 2)], "2 columns"), ([], "no transitions")):
        with pytest.raises(qldsl.WorldError, match=cause):
            qldsl.from_transitions(wrong)


class Doubled(gymnasium.Wrapper):
    def step(self, action):
        state, reward, *rest = self.env.step(action)
        return state, 2 * reward, *rest


class Bonus(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward + 1, *rest


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda env: wrappers.TransformReward(env, lambda reward: -reward), "`TransformReward` changes rewards"),
        (lambda env: wrappers.TimeLimit(wrappers.ClipReward(env, 0, 0.5), 9), "`ClipReward` changes rewards"),
        (lambda env: wrappers.TransformAction(env, lambda action: 3 - action, None), "changes actions"),
        (wrappers.FlattenObservation, "changes observations"),
        (wrappers.NormalizeReward, "`NormalizeReward`"),
        (Doubled, "`Doubled` has its own `step`"),
        (lambda env: Bonus(), "`Bonus` has a `step` of its own"),
        (lambda env: make("Taxi", fickle_passenger=True), "fickle_passenger"),
    ],
)
def test_an_environment_that_departs_from_its_table_is_refused(change, cause):
    with pytest.raises(qldsl.UsageError, match=cause):
        qldsl.from_gymnasium(change(make("FrozenLake")))


@pytest.mark.parametrize("schedule", [(1, 0, 0), (0, 0, -1), (0, 1, 0), (1, 1, -1)])
def test_a_lakes_holes_are_no_goals(schedule):
    env = wrappers.RecordEpisodeStatistics(gymnasium.Wrapper(make("FrozenLake", reward_schedule=schedule)))
    world = qldsl.from_gymnasium(env, discount=0.9)
    assert np.flatnonzero(world.model.goals).tolist() == [15] and world.ends == ["5", "7", "11", "12", "15"]
    assert pytest.approx(value_iteration(env.unwrapped.P, 0.9), abs=1e-7) == world.solve().V
