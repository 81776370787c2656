"""A world as a Gymnasium environment."""

import pickle
import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import qldsl
from tests.support import HOUSE, LIGHT, WORLDS, gallery

ID = "qldsl.gym:World-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_gymnasiums_own_checks(path):
    env = qldsl.load(path).to_gymnasium()
    check_env(env)
    assert env.observation_space.n == len(env.world.states)


def test_make_takes_the_loaders_keywords():
    env = gymnasium.make(ID, path=WORLDS / "house.world", start=2, render_mode="ansi")
    check_env(env.unwrapped)
    assert env.reset()[0] == 2 and env.render() == "at 2; actions: 3\n"
    assert env.reset(options={"start": "3"})[1]["action_mask"].tolist() == [0, 1, 1, 0, 1, 0]


def test_steps_follow_the_seed_and_the_chances():
    env = gallery("frozen-lake").to_gymnasium()

    def landings(seed):
        env.reset(seed=seed)
        return [(env.reset(options={"start": (2, 2)}), env.step(0))[1][0] for _ in range(1500)]

    assert landings(1) == landings(1) != landings(2)
    assert Counter(landings(1)) == pytest.approx({6: 500, 9: 500, 14: 500}, abs=70)


def test_terminated_and_truncated_are_kept_apart():
    env = gallery("house", start=1).to_gymnasium(max_episode_steps=1)
    env.reset()
    assert env.step(3)[:4] == (3, 0, False, True)
    env.reset()
    assert env.step(np.array(5))[:3] == (5, 100, True)
    env = gallery("house-continuing", start=1).to_gymnasium()
    env.reset()
    assert env.step(5)[:4] == (5, 100, False, False)


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_truncated_is_the_same_however_the_environment_was_made(limit):
    world = gallery("house", start=3)
    bare = world.to_gymnasium(max_episode_steps=limit)
    made = [
        gymnasium.make(ID, max_episode_steps=limit, **how) for how in ({"world": world}, {"path": HOUSE, "start": 3})
    ]
    for env in (bare, gymnasium.make(bare.spec), *made):
        env.reset()
        assert [env.step(action)[2:4] for action in (1, 5)] == [(False, limit == 1), (True, limit <= 2)]


def test_a_loaded_world_takes_no_loading_keywords():
    world = gallery("house")
    assert gymnasium.make(ID, world=world).unwrapped.world is world
    for keywords in ({"world": world, "start": 1}, {"world": "house.world"}, {}):
        with pytest.raises(qldsl.UsageError, match="world="):
            gymnasium.make(ID, **keywords)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["house", "robot", "taxi", "key-and-coins", "four-by-three"])
def test_observations_as_parts(name):
    world = gallery(name)
    env = world.to_gymnasium(observation="parts")
    check_env(env)
    seen = [env.reset(options={"start": state})[0] for state in world.states]
    assert all(map(env.observation_space.contains, seen))
    assert len({tuple(each.values()) for each in seen}) == len(world.states)
    for state, observation in zip(world.states, seen):
        assert all(observation[key] == part for key, part in world.parts(state).items() if not isinstance(part, str))


def test_parts_follow_the_steps():
    env = gymnasium.make(ID, world=gallery("taxi"), observation="parts")
    assert env.reset(options={"start": "R"})[0] == {"x": 0, "y": 0, "room": 1, "rider": 0, "bound": 1}
    assert env.step(4)[0] == {"x": 0, "y": 0, "room": 1, "rider": 4, "bound": 1}


@pytest.mark.parametrize(
    "world",
    [gallery("taxi"), gallery("key-and-coins"), qldsl.loads("rooms a\nvar n = 0..299\nstart n = 0..299")],
    ids=["taxi", "items", "many values"],
)
def test_every_state_has_a_frame_of_its_own(world):
    for mode in ("ansi", "rgb_array"):
        env = world.to_gymnasium(render_mode=mode)
        frames = [(env.reset(options={"start": state}), np.asarray(env.render()))[1] for state in world.states]
        assert len({frame.tobytes() for frame in frames}) == len(world.states)
    assert len({frame.shape for frame in frames}) == 1


def test_a_masked_action_stays_and_pays_the_lowest_reward():
    world = qldsl.loads("rooms a, b, c\ndoor a -> b reward -7\ndoor b -> c\nstart a\ngoal c")
    for env, reward in ((world.to_gymnasium(), -7), (world.to_gymnasium(masked_reward=-50), -50)):
        env.reset()
        assert env.step(2)[:3] == (0, reward, False) and env.P[0][2] == [(1, 0, reward, False)]
    for wrong in (3, -1, "b"):
        with pytest.raises(qldsl.UsageError, match="action"):
            env.step(wrong)


@pytest.mark.parametrize("name", ["house", "cliff", "frozen-lake", "recycling-robot"])
def test_the_table_has_the_worlds_values(name):
    world = gallery(name)
    again = qldsl.from_gymnasium(pickle.loads(pickle.dumps(world.to_gymnasium())), discount=world.discount)
    assert pytest.approx(world.solve().V, abs=1e-6) == again.solve().V


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments(mode):
    envs = gymnasium.make_vec(ID, 2, mode, path=WORLDS / "house.world", start=1)
    assert envs.reset(seed=0)[1]["action_mask"].shape == (2, 6)
    states, rewards, terminated, _, _ = envs.step(np.array([3, 5]))
    envs.close()
    assert (states.tolist(), rewards.tolist(), terminated.tolist()) == ([3, 5], [0, 100], [False, True])


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(qldsl.UsageError, match=r'pip install "\.\[gym\]"'):
        gallery("house").to_gymnasium()


def test_frames_show_the_agent():
    world = qldsl.loads("map {\nS.#\n..G\n}")
    text, pixels = world.to_gymnasium(render_mode="ansi"), world.to_gymnasium(render_mode="rgb_array")
    text.reset(), pixels.reset()
    assert text.render().splitlines()[1:3] == ["0 A · #", "1 · · G"]
    before = pixels.render()
    pixels.step(1)
    after = pixels.render()
    assert before.shape == (96, 144, 3) and (before[24, 24] == after[24, 72]).all()
    assert (before[24, 24] != after[24, 24]).any()
