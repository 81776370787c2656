"""Steps a second as a Gymnasium environment: one beside Gymnasium's FrozenLake, and many beside envpool's.

python -m benchmarks.gym_steps
"""

import time
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import qldsl
from benchmarks import tasks

ID = "qldsl.gym:World-v0"
LAKE = Path(__file__).parent.parent / "worlds" / "frozen-lake.world"
STEPS, VECTOR_STEPS, ROUNDS = 20_000, 1_000, 5


def one(env: gymnasium.Env) -> float:
    actions = np.random.default_rng(0).integers(4, size=STEPS).tolist()
    env.reset(seed=0)
    began = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return STEPS / (time.process_time() - began)


def many(envs: Any, count: int) -> float:
    """By the wall's clock, since envpool uses every core."""
    actions = np.random.default_rng(0).integers(4, size=(VECTOR_STEPS, count))
    envs.reset()
    seconds, ended = tasks.timed(lambda: sum(np.count_nonzero(envs.step(each)[2]) for each in actions))
    assert 0.02 < ended / actions.size < 0.04  # a random walk on this lake lasts about 32 steps
    return actions.size / seconds


def row(work: str, peer: str, ours: Any, theirs: Any) -> None:
    own, other = map(max, zip(*((ours(), theirs()) for _ in range(ROUNDS))))
    print(f"| {work} | {own / 1e6:.3g} M/s | {peer} {other / 1e6:.3g} M/s | {own / other:.1f}× |", flush=True)


def main() -> None:
    import envpool

    print("| work | qldsl | beside | ratio |\n|---|--:|--:|--:|")
    ours, theirs = gymnasium.make(ID, path=LAKE, max_episode_steps=100), gymnasium.make("FrozenLake-v1")
    row("one FrozenLake", "Gymnasium", partial(one, ours), partial(one, theirs))
    world = qldsl.loads(tasks.LEARNING["FrozenLake 8×8"])
    for count in (64, 1024, 4096):
        envs = gymnasium.make_vec(ID, count, world=world, max_episode_steps=200)
        pool = envpool.make_gymnasium("FrozenLake8x8-v1", num_envs=count)
        row(f"{count:,} of FrozenLake 8×8", "envpool", partial(many, envs, count), partial(many, pool, count))


if __name__ == "__main__":
    main()
