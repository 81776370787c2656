"""Steps a second of the gallery's frozen lake as a Gymnasium environment, and of Gymnasium's own FrozenLake."""

import time
from pathlib import Path

import gymnasium
import numpy as np

LAKE = Path(__file__).parent.parent / "worlds" / "frozen-lake.world"
STEPS, ROUNDS = 20_000, 7


def steps_a_second(env: gymnasium.Env, actions: list[int]) -> float:
    env.reset(seed=0)
    began = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return len(actions) / (time.process_time() - began)


def measure() -> tuple[float, float]:
    """Ours and FrozenLake's. Both come from `gymnasium.make`, with the same wrappers, actions and resets."""
    ours = gymnasium.make("qldsl.gym:World-v0", path=LAKE, max_episode_steps=100)
    theirs = gymnasium.make("FrozenLake-v1")
    actions = np.random.default_rng(0).integers(4, size=STEPS).tolist()
    rounds = [(steps_a_second(ours, actions), steps_a_second(theirs, actions)) for _ in range(ROUNDS)]
    return max(own for own, _ in rounds), max(other for _, other in rounds)


if __name__ == "__main__":
    ours, theirs = measure()
    print(f"qldsl {ours:,.0f} steps/s; FrozenLake {theirs:,.0f} steps/s; {ours / theirs:.1f} times as fast")
