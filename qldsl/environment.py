"""A world as a Gymnasium environment."""

import math
import operator
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from qldsl.model.model import Model
from qldsl.model.parts import axes_of, indices_of
from qldsl.model.rows import Floats
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import listed

GymOutcome = tuple[float, int, float, bool]
"""Chance, next state, reward and whether the episode terminates, as in Gymnasium's own tables."""

_OBSERVATIONS = ("index", "parts")
_REMEMBERED_BYTES = 200_000_000
_BYTES_A_STATE = 2_000


class HasModel(Protocol):
    """All that an environment needs of a World."""

    @property
    def model(self) -> Model: ...


class _Choices(NamedTuple):
    """A state's actions as Python objects, which are several times faster to step through than arrays."""

    mask: NDArray[np.int8]
    actions: dict[int, tuple[list[float], list[GymOutcome], list[float]]]
    """For each action: the running sums of all chances but the last, the outcomes, and their noise, if any."""


class _Parts:
    """With both cells and rooms, a cell's `room` is one past the last, and a room's `x` and `y` are the lowest."""

    def __init__(self, model: Model) -> None:
        axes = axes_of(model)
        roles = {axis.role for axis in axes}
        self._model, self._axes, spaces = model, [], []
        for axis in axes:
            first = axis.values.start if isinstance(axis.values, range) else 0
            may_lack = {"room": "x", "goal": "goal_x"}.get(axis.role) in roles
            self._axes.append((axis.name, first, axis.size if may_lack else first))
            spaces.append((axis.name, gymnasium.spaces.Discrete(axis.size + may_lack, start=first)))
        self.space: gymnasium.Space[Any] = gymnasium.spaces.Dict(spaces)

    def of(self, state: int) -> dict[str, int]:
        pairs = zip(self._axes, indices_of(self._model, state))
        return {name: absent if index is None else first + index for (name, first, absent), index in pairs}


class WorldEnv(gymnasium.Env):
    """Observations index `world.states`, and actions `world.actions`.

    With `observation="parts"`, an observation is a dictionary with the keys of `world.parts`: coordinates and
    ranges of numbers as they are, 0 or 1 for an item, and an index for a room or any other variable's value.

    An action that `info["action_mask"]` rules out leaves the agent in place, and pays `masked_reward`. By default
    that is the world's lowest reward, or 0 if that is lower, so that it never beats a real action.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: HasModel,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        masked_reward: float | None = None,
        observation: str = "index",
    ) -> None:
        if observation not in _OBSERVATIONS:
            raise UsageError(f"an observation is {listed(_OBSERVATIONS, joint='or')}, not `{observation}`")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UsageError(f"there is no render mode `{render_mode}`, only {listed(self.metadata['render_modes'])}")
        if max_episode_steps is not None and not _number("`max_episode_steps`", max_episode_steps) >= 1:
            raise UsageError(f"`max_episode_steps` must be at least 1, not {max_episode_steps}")
        self.world, self.render_mode = world, render_mode
        self._model = model = world.model
        self._n_actions = len(model.columns)
        self._parts = _Parts(model) if observation == "parts" else None
        self.observation_space = self._parts.space if self._parts else gymnasium.spaces.Discrete(model.n_states)
        self.action_space = gymnasium.spaces.Discrete(self._n_actions)
        lowest = float(model.reward.min(initial=0.0, where=model.for_outcomes(model.live)))
        self.masked_reward = lowest if masked_reward is None else _number("`masked_reward`", masked_reward)
        self.s: int | None = None
        """The state, as Gymnasium's own tabular environments call it."""
        self._steps, self._limit = 0, float(max_episode_steps or np.inf)
        self._known: dict[int, _Choices] = {}
        keywords = {"render_mode": render_mode, "masked_reward": masked_reward, "observation": observation}
        self.spec = EnvSpec("World-v0", _Maker(world), max_episode_steps=max_episode_steps, kwargs=keywords)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Begin at one of the world's starts, or in the state that `options={"start": name}` names."""
        super().reset(seed=seed)
        starts = self._model.starts
        if options and options.get("start") is not None:
            self.s = self._model.find(options["start"])
        elif self._model.start_chances is not None:
            self.s = int(self.np_random.choice(starts, p=self._model.start_chances))
        else:
            self.s = int(starts[self.np_random.integers(len(starts)) if len(starts) > 1 else 0])
        self._steps = 0
        return self._parts.of(self.s) if self._parts else self.s, {"prob": 1.0, "action_mask": self.action_mask(self.s)}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        state, known = self.s, self._known
        if state is None:
            raise gymnasium.error.ResetNeeded("call `reset` before `step`")
        found = (known.get(state) or self._choices(state)).actions.get(
            action if type(action) is int else _index(action)
        )
        if found is None:
            chance, state, reward, terminated = self._idle(state, action)
        else:
            cuts, outcomes, noise = found
            pick = bisect_right(cuts, self.np_random.random()) if cuts else 0
            chance, state, reward, terminated = outcomes[pick]
            if noise:
                reward += noise[pick] * self.np_random.standard_normal()
        self.s = state
        self._steps += 1
        info = {"prob": chance, "action_mask": (known.get(state) or self._choices(state)).mask.copy()}
        # As under Gymnasium's TimeLimit, the last step allowed is truncated even if it also terminates.
        return self._parts.of(state) if self._parts else state, reward, terminated, self._steps >= self._limit, info

    def action_mask(self, state: int) -> NDArray[np.int8]:
        """1 for each action that the state has."""
        return (self._known.get(state) or self._choices(state)).mask.copy()

    def action_masks(self) -> NDArray[np.bool_]:
        """The present state's mask, under the name that maskable agents look for."""
        return self.action_mask(self._state("action_masks")).astype(bool)

    def render(self) -> Any:
        from qldsl.render.picture import frames

        if self.render_mode is None:
            return None
        draw = frames.as_text if self.render_mode == "ansi" else frames.as_pixels
        return draw(self._model, self._state("render"))

    @cached_property
    def P(self) -> dict[int, dict[int, list[GymOutcome]]]:
        """`P[state][action]` lists (chance, next state, reward, terminated), for masked actions too."""
        if (size := self._model.n_states * self._n_actions) > limits.DENSE_ENTRIES:
            message = f"a `P` table would have {size:,} entries, past the limit of {limits.DENSE_ENTRIES:,}"
            raise UsageError(f"{message}; `world.to_sparse()` holds only those that exist")
        table = {}
        for state in range(self._model.n_states):
            own = self._outcomes(state)
            table[state] = {action: own.get(action) or [self._idle(state, action)] for action in range(self._n_actions)}
        return table

    @cached_property
    def initial_state_distrib(self) -> Floats:
        return self._model.start_distribution.copy()

    def _state(self, purpose: str) -> int:
        if self.s is None:
            raise gymnasium.error.ResetNeeded(f"call `reset` before `{purpose}`")
        return self.s

    def _idle(self, state: int, action: Any) -> GymOutcome:
        """What a masked action does, and any action once the episode has ended."""
        if not 0 <= action < self._n_actions:
            raise UsageError(f"there is no action {action}: they are numbered from 0 to {self._n_actions - 1}")
        has_ended = bool(self._model.ends[state])
        return 1.0, state, 0.0 if has_ended else self.masked_reward, has_ended

    def _choices(self, state: int) -> _Choices:
        model = self._model
        if len(self._known) * (_BYTES_A_STATE + self._n_actions) > _REMEMBERED_BYTES:
            self._known.clear()
        mask = np.zeros(self._n_actions, np.int8)
        mask[model.pair_column[model.first_pair[state] : model.first_pair[state + 1]]] = 1
        actions = {
            action: (list(accumulate(outcome[0] for outcome in outcomes[:-1])), outcomes, noise)
            for pair, (action, outcomes) in zip(model.pairs(state), self._outcomes(state).items())
            for noise in [[] if model.noise is None else model.noise[model.outcomes(pair)].tolist()]
        }
        return self._known.setdefault(state, _Choices(mask, actions))

    def _outcomes(self, state: int) -> dict[int, list[GymOutcome]]:
        model = self._model
        if model.ends[state]:
            return {}
        first, stop = model.first_pair[state : state + 2].tolist()
        firsts = model.first_outcome[first : stop + 1].tolist()
        own = slice(firsts[0], firsts[-1])
        landings = model.next_state[own]
        columns = model.chance[own], landings, model.reward[own], model.ends[landings]
        outcomes: list[Any] = list(zip(*(column.tolist() for column in columns)))
        return {
            action: outcomes[begin - firsts[0] : end - firsts[0]]
            for action, begin, end in zip(model.pair_column[first:stop].tolist(), firsts, firsts[1:])
        }


def _number(what: str, given: Any) -> float:
    try:
        if math.isfinite(number := float(given)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise UsageError(f"{what} must be a finite number, not `{given}`")


def _index(action: Any) -> int:
    try:
        return operator.index(action)
    except TypeError:
        raise UsageError(f"an action is a whole number, its index in `world.actions`, not `{action}`") from None


class _Maker:
    """A spec's entry point. Wrappers deep-copy specs, and the world should be shared instead."""

    metadata = WorldEnv.metadata

    def __init__(self, world: HasModel) -> None:
        self.world = world

    def __call__(self, **keywords: Any) -> WorldEnv:
        return WorldEnv(self.world, **keywords)

    def __deepcopy__(self, memo: object) -> "_Maker":
        return self
