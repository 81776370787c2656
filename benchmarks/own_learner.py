"""A user's own class under `World.learn`, beside the same class in the usual Gymnasium loop.

python -m benchmarks.own_learner
"""

import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np

import qldsl
from benchmarks import tasks
from qldsl.learn.methods.own import Task

STEPS, LIMIT, ROUNDS = 100_000, 200, 5
PEERS = {"FrozenLake 8×8": "FrozenLake8x8-v1", "Cliff": "CliffWalking-v1"}


class Plain:
    """Q-learning on lists."""

    def __init__(self, task: Task) -> None:
        self.Q, self.discount = [[0.0] * task.n_actions for _ in range(task.n_states)], task.discount
        self.random = random.Random(0)

    def act(self, state: int) -> int:
        row = self.Q[state]
        return self.random.randrange(len(row)) if self.random.random() < 0.1 else row.index(max(row))

    def update(self, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        row = self.Q[state]
        row[action] += 0.1 * (reward + (0 if ended else self.discount * max(self.Q[next_state])) - row[action])


class WithNumPy:
    """The same on an array."""

    def __init__(self, task: Task) -> None:
        self.Q, self.task = np.zeros((task.n_states, task.n_actions)), task

    def act(self, state: int) -> Any:
        rng = self.task.rng
        return rng.integers(self.task.n_actions) if rng.random() < 0.1 else self.Q[state].argmax()

    def update(self, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        target = reward + (0 if ended else self.task.discount * self.Q[next_state].max())
        self.Q[state, action] += 0.1 * (target - self.Q[state, action])


def task_of(env: Any) -> Task:
    shape = int(env.observation_space.n), int(env.action_space.n)
    return Task(*shape, np.ones(shape, bool), 0.99, np.random.default_rng(0))


def usual_loop(make: type, env: Any, steps: list[Any] | None = None) -> None:
    learner, (state, _) = make(task_of(env)), env.reset(seed=0)
    for _ in range(STEPS):
        action = learner.act(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        learner.update(state, action, reward, next_state, terminated)
        if steps is not None:
            steps.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state


def class_alone(make: type, env: Any, steps: list[Any]) -> None:
    """On steps that were recorded, so that the world costs nothing. No loop can beat this."""
    learner = make(task_of(env))
    for state, action, reward, next_state, ended in steps:
        learner.act(state)
        learner.update(state, action, reward, next_state, ended)


def microseconds(work: Callable[[], Any]) -> float:
    began = time.process_time()
    work()
    return (time.process_time() - began) / STEPS * 1e6


def main() -> None:
    print("| µs a step | qldsl | Gymnasium | ratio | the class alone | best possible |\n|---|--:|--:|--:|--:|--:|")
    for name, peer in PEERS.items():
        world, env = qldsl.loads(tasks.LEARNING[name]), gymnasium.make(peer, max_episode_steps=LIMIT)
        for make in (Plain, WithNumPy):
            learn = partial(world.learn, make, steps=STEPS, limit=LIMIT)
            assert learn().updates == STEPS
            usual_loop(make, env, steps := [])
            works = learn, partial(usual_loop, make, env), partial(class_alone, make, env, steps)
            ours, theirs, alone = map(min, zip(*([microseconds(work) for work in works] for _ in range(ROUNDS))))
            figures = f"{ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}× | {alone:.2f} | {theirs / alone:.1f}×"
            print(f"| {make.__name__}, {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
