"""A world as a Gymnasium environment."""

import pickle
import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import qldsl
from tests.support import GALLERY, WORLDS, gallery

ID = "qldsl.gym:World-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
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
    assert env.step(np.array(5))[:4] == (5, 100, True, False)
    env = gallery("house-continuing", start=1).to_gymnasium()
    env.reset()
    assert env.step(5)[:4] == (5, 100, False, False)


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
