"""Many copies of one environment, stepped together."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from qldsl.environment import rules as stepping
from qldsl.environment.rules import IDLE, Rules, begin, take
from qldsl.environment.single import WorldEnv
from qldsl.learn import simulator
from qldsl.model.rows import Ints, Mask, unsigned
from qldsl.support import chance, limits
from qldsl.support.errors import UsageError
from qldsl.support.tiers import PATIENCE, Flat, Kernel, helper, renamed_for
from qldsl.support.words import listed

_ANY_START, _DONE, _SHORT_OF_DRAWS = -1, -1, -2
_DRAWS_AHEAD, _DRAWS_IN_ALL = 500, 20_000_000
_WORK_A_STEP = 20
_WORTH_COMPILING = 16
"""So many copies get compiled code from the start, rather than after a slow first second."""
_NO_ACTIONS = np.zeros(0, np.int64)


class _Copies(NamedTuple):
    n_actions: int
    limit: float
    first_pair: Flat
    pair_action: Flat
    state: Flat
    steps: Flat
    draws: Flat
    next_draw: Flat
    """Each copy has an equal stretch of `draws`, which its own generator fills ahead of need."""


class WorldVectorEnv(VectorEnv):
    """It gives what a SyncVectorEnv of `num_envs` such environments would, seed for seed."""

    def __init__(self, env: WorldEnv, num_envs: Any, autoreset_mode: Any = AutoresetMode.NEXT_STEP) -> None:
        n_actions, model = len(env.world.model.columns), env.world.model
        most = limits.DENSE_ENTRIES // n_actions
        if not isinstance(num_envs, Integral) or not 1 <= int(num_envs) <= most:
            raise UsageError(f"`num_envs` is a whole number from 1 to {most:,} for this world, not `{num_envs}`")
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = listed([f"`{mode.value}`" for mode in AutoresetMode], joint="or")
            raise UsageError(f"`autoreset_mode` is {modes}, not `{autoreset_mode}`") from None
        self._env, self.world, self.render_mode, self.num_envs = env, env.world, env.render_mode, int(num_envs)
        self.metadata = {**env.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = env.observation_space, env.action_space
        self.observation_space = batch_space(env.observation_space, self.num_envs)
        self.action_space = batch_space(env.action_space, self.num_envs)

        self._is_drawn = bool(env.rules.is_drawn.any()) or len(env.rules.starts.prize) > 1
        ahead = min(max(_DRAWS_IN_ALL // self.num_envs, 8), _DRAWS_AHEAD) if self._is_drawn else 1
        state, steps, next_draw = np.zeros((3, self.num_envs), np.int64)
        pairs, draws = (unsigned(model.first_pair), unsigned(model.pair_column)), np.zeros(self.num_envs * ahead)
        self._copies = _Copies(n_actions, env.limit, *pairs, state, steps, draws, next_draw)
        self._generators: dict[int, np.random.Generator] = {}
        self._everyone, self._ended = np.ones(self.num_envs, bool), np.zeros(self.num_envs, bool)
        self._has_begun = False
        if self.num_envs >= _WORTH_COMPILING:
            self._run(_NO_ACTIONS, self._ended, work=PATIENCE)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Copy i gets the seed `seed + i`, or its own from a list. The options are `start` and `reset_mask`."""
        chosen = self._chosen((options or {}).get("reset_mask"))
        start, seeds = self._env.named_start(options), self._seeds(seed)
        if isinstance(seed, Integral):
            super().reset(seed=int(seed))
        for copy in np.flatnonzero(chosen).tolist() if self._is_drawn else ():
            if seeds[copy] is not None or copy not in self._generators:
                self._generators[copy] = np.random.default_rng(seeds[copy])
                self._generators[copy].random(out=self._draws[copy])
                self._copies.next_draw[copy] = 0
        states, *_, chances, masks = self._run(_NO_ACTIONS, chosen, _ANY_START if start is None else start)
        self._ended, self._has_begun = self._ended & ~chosen, True
        return self._observed(states), _infos_of(chosen, chances, masks)

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Mask, Mask, dict[str, Any]]:
        self._check_begun("step")
        mode = self.autoreset_mode
        if mode is AutoresetMode.DISABLED and self._ended.any():
            raise gymnasium.error.ResetNeeded(
                f"environment {self._ended.argmax()} has ended, and autoreset is disabled; "
                'call `reset(options={"reset_mask": terminated | truncated})` before `step`'
            )
        states, rewards, terminated, truncated, chances, masks = self._run(self._checked(actions), self._ended)
        ended, infos = terminated | truncated, {}
        if mode is not AutoresetMode.SAME_STEP:
            self._ended = ended
        elif ended.any():
            last, parts = np.full(self.num_envs, None), self._env.parts
            last[ended] = list(map(parts.of, states[ended].tolist())) if parts else states[ended]
            infos = {"final_obs": last, "_final_obs": ended.copy()}
            infos |= {"final_info": _infos_of(ended, chances, masks), "_final_info": ended.copy()}
            states, *_, masks = self._run(_NO_ACTIONS, ended)
            chances[ended] = 1.0
        infos |= _infos(self._everyone, chances, masks)
        return self._observed(states), rewards, terminated, truncated, infos

    def action_masks(self) -> Mask:
        """A row for each copy, under the name that maskable agents look for."""
        self._check_begun("action_masks")
        return self._run(_NO_ACTIONS, ~self._everyone)[-1].view(bool)

    def render(self) -> tuple[Any, ...]:
        self._check_begun("render")
        return tuple(map(self._env.frame, self._copies.state.tolist()))

    @property
    def _draws(self) -> NDArray[np.float64]:
        return self._copies.draws.reshape(self.num_envs, -1)

    def _run(self, actions: Ints, restarts: Mask, start: int = _ANY_START, work: int = 0) -> tuple[Any, ...]:
        """Returns new arrays: the states, rewards, terminations, truncations, chances and masks."""
        count, copies = self.num_envs, self._copies
        out = np.empty(count), np.empty(count, bool), np.empty(count, bool), np.empty(count)
        masks = np.zeros(count * copies.n_actions, np.int8)
        status = _advance(work or _WORK_A_STEP * count, self._env.rules, copies, actions, restarts, start, *out, masks)
        if status == _SHORT_OF_DRAWS:
            self._draw_ahead()
        elif status != _DONE:
            raise UsageError(f"environment {status}: {self._env.no_such_action(actions[status])}")
        return copies.state.copy(), *out, masks.reshape(count, -1)

    def _draw_ahead(self) -> None:
        """For the copies that are near the end of their draws, since a call for each is slow."""
        draws, used = self._draws, self._copies.next_draw
        low = np.flatnonzero(used > 0.75 * draws.shape[1])
        for copy, count in zip(low.tolist(), used[low].tolist()):
            row = draws[copy]
            row[:-count] = row[count:]
            self._generators[copy].random(out=row[-count:])
        used[low] = 0

    def _observed(self, states: Ints) -> Any:
        return self._env.parts.of_each(states) if self._env.parts else states

    def _check_begun(self, purpose: str) -> None:
        if not self._has_begun:
            raise gymnasium.error.ResetNeeded(f"call `reset` before `{purpose}`")

    def _checked(self, given: Any) -> Ints:
        try:
            actions = np.asarray(given)
        except ValueError:
            raise UsageError(
                f"give one action for each of the {self.num_envs:,} environments, in a flat list"
            ) from None
        if actions.shape != (self.num_envs,):
            raise UsageError(f"the actions have the shape {actions.shape}, and must have the shape ({self.num_envs},)")
        if actions.dtype.kind not in "iu":
            raise UsageError(
                f"an action is a whole number, its index in `world.actions`, and these are {actions.dtype}"
            )
        return actions.astype(np.int64)

    def _chosen(self, mask: Any) -> Mask:
        if mask is None:
            return self._everyone
        chosen = np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise UsageError(f"`reset_mask` holds True or False for each of the {self.num_envs:,} environments")
        if not (self._has_begun or chosen.all()):
            raise gymnasium.error.ResetNeeded("reset all the environments once, before giving a `reset_mask`")
        return chosen

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, Integral) and int(seed) >= 0:
            return range(int(seed), int(seed) + self.num_envs)
        is_list = isinstance(seed, Sequence | np.ndarray) and len(seed) == self.num_envs
        if not (is_list and all(each is None or (isinstance(each, Integral) and int(each) >= 0) for each in seed)):
            raise UsageError(f"`seed` is a whole number from 0 up, or a list of {self.num_envs:,} of them")
        return seed


def _infos(present: Mask, chances: Any, masks: Any) -> dict[str, Any]:
    return {"prob": chances, "_prob": present.copy(), "action_mask": masks, "_action_mask": present.copy()}


def _infos_of(some: Mask, chances: Any, masks: Any) -> dict[str, Any]:
    """The other copies' are 0."""
    return _infos(some, np.where(some, chances, 0), masks * some[:, None])


@Kernel
@renamed_for(stepping.__file__, simulator.__file__, chance.__file__)
def _advance(
    rules: Rules, copies: _Copies, actions: Flat, restarts: Flat, start: int,
    rewards: Flat, terminated: Flat, truncated: Flat, chances: Flat, masks: Flat,
) -> int:  # fmt: skip
    """Restart some copies, and step the rest if there are actions. For a bad action, return its copy and do nothing."""
    for copy in range(len(actions)):
        if not (0 <= actions[copy] < copies.n_actions or restarts[copy]):
            return copy
    status, ahead = _DONE, len(copies.draws) // len(restarts)
    for copy in range(len(restarts)):
        state, used = copies.state[copy], copies.next_draw[copy]
        drawn, prob, reward, has_ended = copies.draws[copy * ahead + used], 1.0, 0.0, False
        if restarts[copy]:
            state, copies.steps[copy] = begin(rules, drawn) if start == _ANY_START else start, 0
            used += start == _ANY_START and len(rules.starts.prize) > 1
        elif len(actions):
            pair = IDLE if rules.ends[state] else _pair(copies, state, actions[copy])
            prob, state, reward, has_ended = take(rules, state, pair, drawn)
            used += pair != IDLE and rules.is_drawn[pair]
            copies.steps[copy] += 1
        copies.state[copy], copies.next_draw[copy] = state, used
        rewards[copy], chances[copy] = reward, prob
        terminated[copy], truncated[copy] = has_ended, copies.steps[copy] >= copies.limit
        for offered in range(copies.first_pair[state], copies.first_pair[state + 1]):
            masks[copy * copies.n_actions + copies.pair_action[offered]] = 1
        status = _SHORT_OF_DRAWS if used == ahead else status
    return status


@helper
def _pair(copies: _Copies, state: int, action: int) -> int:
    first, last = copies.first_pair[state] + 0, copies.first_pair[state + 1] + 0
    if first + action < last and copies.pair_action[first + action] == action:  # as on most maps
        return first + action
    for pair in range(first, last):
        if copies.pair_action[pair] == action:
            return pair
    return IDLE
