"""Many environments at once give what Gymnasium's own SyncVectorEnv does."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import qldsl
from qldsl.environment import vector
from tests.support import HOUSE, LIGHT, gallery, world

ID = "qldsl.gym:World-v0"
RESTLESS = "rooms a, b, c, d; start a chance 0.7 or b chance 0.2 or c chance 0.1; goal d reward 3"
RESTLESS += "; door a -> b reward normal(1, 2); door b -> c; action try at a, b, c -> d chance 0.3 or here; horizon 6"


def both(count, mode=AutoresetMode.NEXT_STEP, **keywords):
    ours = gymnasium.make_vec(ID, count, autoreset_mode=mode, **keywords)
    assert isinstance(ours, vector.WorldVectorEnv)
    return ours, gymnasium.make_vec(ID, count, "sync", {"autoreset_mode": mode}, **keywords)


def played(envs, steps, seed=5):
    """All that it returns. Nothing is copied, so an array that a later step overwrites will show."""
    seen, random = [envs.reset(seed=seed)], np.random.default_rng(0)
    for _ in range(steps):
        seen.append(envs.step(random.integers(envs.single_action_space.n, size=envs.num_envs)))
        ended = seen[-1][2] | seen[-1][3]
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and ended.any():
            seen.append(envs.reset(options={"reset_mask": ended}))
    return seen


def assert_same(ours, theirs):
    for step, (own, other) in enumerate(zip(ours, theirs, strict=True)):
        assert data_equivalence(own, other, exact=True), (step, own, other)


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_every_world_steps_as_in_a_sync_vector(path):
    ours, theirs = both(3, world=qldsl.load(path), max_episode_steps=9, observation="parts")
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(played(ours, 40), played(theirs, 40))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("observation", ["index", "parts"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_autoreset_mode_under_noise_weighted_starts_and_masked_actions(monkeypatch, mode, observation, count):
    monkeypatch.setattr(vector, "_DRAWS_AHEAD", 9)
    keywords = {"observation": observation, "masked_reward": -9, "max_episode_steps": 5}
    ours, theirs = both(count, mode, world=world(RESTLESS), **keywords)
    assert ours.metadata == theirs.metadata
    for seed in (5, list(range(count, 0, -1)), None, [None] * (count - 1) + [3]):
        assert_same(played(ours, 60, seed), played(theirs, 60, seed))


def test_starts_and_noise_have_their_stated_chances():
    envs = gymnasium.make_vec(ID, 4000, world=world(RESTLESS))
    states, _ = envs.reset(seed=0)
    assert np.bincount(states) / 4000 == pytest.approx([0.7, 0.2, 0.1], abs=0.025)
    envs.reset(options={"start": "a"})
    rewards = envs.step(np.full(4000, envs.world.actions.index("b")))[1]
    assert (rewards.mean(), rewards.std()) == pytest.approx((1, 2), abs=0.1)


def test_copies_differ_without_a_seed():
    assert len(set(gymnasium.make_vec(ID, 200, world=world(RESTLESS)).reset()[0])) > 1


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_wrappers(mode):
    ours, theirs = map(wrappers.RecordEpisodeStatistics, both(4, mode, world=world(RESTLESS)))
    for envs in (ours, theirs):
        played(wrappers.DictInfoToList(wrappers.ClipReward(envs, -1, 1)), 50)
    assert len(ours.return_queue) > 10
    assert (ours.return_queue, ours.length_queue) == (theirs.return_queue, theirs.length_queue)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array", None])
def test_frames_and_masks(mode):
    ours, theirs = both(3, world=gallery("taxi"), render_mode=mode)
    played(ours, 5), played(theirs, 5)
    assert_same(ours.render(), theirs.render())
    assert np.array_equal(ours.action_masks(), theirs.call("action_masks"))


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([1, 6], "environment 1: there is no action 6"),
        ([-1, 1], "environment 0: there is no action -1"),
        ([1.0, 2.5], "whole number"),
        (["a", "b"], "whole number"),
        (1, r"shape \(\)"),
        ([[1], [2]], r"shape \(2, 1\)"),
        ([[1], 2], "flat list"),
    ],
)
def test_bad_actions_are_refused_and_change_nothing(actions, message):
    envs = gymnasium.make_vec(ID, 2, path=HOUSE, start=3, max_episode_steps=2)
    envs.reset()
    with pytest.raises(qldsl.UsageError, match=message):
        envs.step(actions)
    states, _, _, truncated, _ = envs.step(np.array([4, 0, 2], np.uint8)[::2])
    assert (states.tolist(), truncated.any()) == ([4, 2], False)


def test_other_mistakes_are_named():
    for keywords in ({"num_envs": 0}, {"num_envs": 2.5}, {"num_envs": 10**12}, {"autoreset_mode": "never"}):
        with pytest.raises(qldsl.UsageError, match=next(iter(keywords))):
            gymnasium.make_vec(ID, path=HOUSE, **keywords)
    envs = gymnasium.make_vec(ID, 2, path=HOUSE, start=1, autoreset_mode="Disabled", max_episode_steps=-1)
    for early in (lambda: envs.step([5, 5]), envs.render, lambda: envs.reset(options={"reset_mask": [True, False]})):
        with pytest.raises(gymnasium.error.ResetNeeded):
            early()
    for keywords in ({"seed": -1}, {"seed": [1]}, {"seed": "ab"}, {"options": {"reset_mask": [0, 1]}}):
        with pytest.raises(qldsl.UsageError, match=r"seed|reset_mask"):
            envs.reset(**keywords)
    envs.reset()
    envs.step([3, 5])
    with pytest.raises(gymnasium.error.ResetNeeded, match="environment 1 has ended"):
        envs.step([1, 1])


def test_a_copy_goes_on_as_the_original_does():
    envs = gymnasium.make_vec(ID, 3, world=world(RESTLESS))
    played(envs, 7)
    twins = copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))
    expected = played(envs, 30, None)
    for twin in twins:
        assert_same(played(twin, 30, None), expected)
