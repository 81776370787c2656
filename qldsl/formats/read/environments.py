"""A Gymnasium environment's `P` table, where that tells the whole truth about it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from qldsl.formats.read.objects import distinct_names, name_of
from qldsl.formats.read.process import Process, check_size
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.steps import indices_in, ordered_actions
from qldsl.support.errors import UsageError

_CHANGES = {"RewardWrapper": "rewards", "ActionWrapper": "actions", "ObservationWrapper": "observations"}
_WATCHERS = {
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "Autoreset", "RecordEpisodeStatistics"),
    *("RenderCollection", "RecordVideo", "HumanRendering", "AddWhiteNoise", "ObstructView", "Wrapper"),
}
"""Gymnasium's own wrappers that leave every step as it is."""


def check_table_is_true(env: Any) -> None:
    inner = getattr(env, "unwrapped", env)
    if not hasattr(inner, "P"):
        raise UsageError("this environment has no `P` table, as FrozenLake, CliffWalking and Taxi have")
    while env is not inner and hasattr(env, "env"):
        if change := _change(type(env)):
            raise UsageError(
                f"the wrapper `{type(env).__name__}` {change}, and the `P` table does not show that; "
                "to read the environment without its wrappers, give `env.unwrapped`"
            )
        env = env.env
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1):
        raise UsageError("with `fickle_passenger`, Taxi changes the destination in a way that its `P` table omits")
    own, *inherited = _owners(type(inner), "step") or [object]
    if not _is_gymnasiums(own) and any(".envs." in base.__module__ and _is_gymnasiums(base) for base in inherited):
        raise UsageError(
            f"`{type(inner).__name__}` has a `step` of its own, which the `P` table that it inherits may not show; "
            "to read the table all the same, give `types.SimpleNamespace(P=env.unwrapped.P)`"
        )


def _change(wrapper: type) -> str | None:
    for base in wrapper.__mro__:
        if base.__name__ in _CHANGES:
            return f"changes {_CHANGES[base.__name__]}"
    for method in ("step", "reset"):
        for owner in _owners(wrapper, method)[:1]:
            if not (_is_gymnasiums(owner) and owner.__name__ in _WATCHERS):
                return f"has its own `{method}`, so it may change rewards, actions or observations"
    return None


def _owners(kind: type, method: str) -> list[type]:
    return [base for base in kind.__mro__ if method in vars(base)]


def _is_gymnasiums(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("gymnasium", "gym")


def from_table(env: Any) -> Process:
    """`env.P[state][action]` lists (chance, next state, reward, terminated)."""
    rows = list(_steps(env.P))
    check_size(0, len(rows))
    state, action, chance, next_state, reward, done = zip(*rows)
    listed = distinct_names(key for key, _ in _entries(env.P, "P"))
    if stray := {name for name, ends in zip(next_state, done) if not ends}.difference(listed):
        raise Misread(f"the table leads to the state `{min(stray)}`, and has no entry for it")
    states = list(dict.fromkeys([*listed, *next_state]))
    actions = ordered_actions(action, states)
    indices = indices_in(states, state), indices_in(actions, action), np.array(chance), indices_in(states, next_state)
    process = Process(states, actions, *indices, np.array(reward), np.array(done))

    chances = getattr(env, "initial_state_distrib", getattr(env, "isd", None))
    if chances is not None and np.shape(chances) == (len(listed),) and np.any(chances):
        starts = np.flatnonzero(chances)
        process = process._replace(starts=starts, start_weights=np.asarray(chances, float)[starts])
    tiles = getattr(env, "desc", None)  # FrozenLake's map tells goals from holes, whatever they pay
    if isinstance(tiles, np.ndarray) and tiles.dtype == "S1" and tiles.size == len(states) and b"G" in tiles:
        process = process._replace(goals=tiles.ravel() == b"G")
    return process


def _entries(table: Any, where: str) -> list[tuple[Any, Any]]:
    """By key, and in order of number if the keys are numbers."""
    if isinstance(table, Mapping):
        is_numbered = all(isinstance(key, int | np.integer) for key in table)
        return [(key, table[key]) for key in (sorted(table) if is_numbered else table)]
    if isinstance(table, list | tuple | np.ndarray):
        return list(enumerate(table))
    raise Misread(f"{where} must be a dictionary or a list")


def _steps(table: Any) -> Iterator[tuple[str, str, float, str, float, bool]]:
    for state, actions in _entries(table, "P"):
        for action, outcomes in _entries(actions, f"P[{state}]"):
            pair = name_of(state), name_of(action)
            try:
                yield from [(*pair, float(p), name_of(to), float(r), bool(ends)) for p, to, r, ends in outcomes if p]
            except (TypeError, ValueError, OverflowError):
                raise Misread(
                    f"P[{state}][{action}] is not a list of (chance, next state, reward, terminated)"
                ) from None
