"""A world as a Gymnasium environment."""

import math
import operator
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from qldsl.environment.parts import Parts
from qldsl.environment.rules import IDLE, Rules, begin, rules_of, take
from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.tiers import viewed
from qldsl.support.words import listed

GymOutcome = tuple[float, int, float, bool]
"""Chance, next state, reward and whether the episode terminates, as in Gymnasium's own tables."""

_OBSERVATIONS = ("index", "parts")
_REMEMBERED_BYTES = 200_000_000
_BYTES_A_STATE, _BYTES_A_PAIR = 500, 100
_MOST_LISTED = 100_000


class HasModel(Protocol):
    """All that an environment needs of a World."""

    @property
    def model(self) -> Model: ...


class _Choices(NamedTuple):
    """A state's actions, kept for its next visit."""

    mask: NDArray[np.int8]
    pairs: dict[int, int]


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
        self.parts = Parts(model) if observation == "parts" else None
        self.observation_space = self.parts.space if self.parts else gymnasium.spaces.Discrete(model.n_states)
        self.action_space = gymnasium.spaces.Discrete(self._n_actions)
        lowest = float(model.reward.min(initial=0.0, where=model.for_outcomes(model.live)))
        self.masked_reward = lowest if masked_reward is None else _number("`masked_reward`", masked_reward)
        self.s: int | None = None
        """The state, as Gymnasium's own tabular environments call it."""
        self._steps, self.limit = 0, float(max_episode_steps or np.inf)
        self.rules = rules_of(model, self.masked_reward)
        self._rules = _for_the_interpreter(self.rules)
        self._has_starts = len(self.rules.starts.prize) > 1
        self._known: dict[int, _Choices] = {}
        self._known_bytes = 0
        keywords = {"render_mode": render_mode, "masked_reward": masked_reward, "observation": observation}
        self.spec = EnvSpec("World-v0", _Maker(world), max_episode_steps=max_episode_steps, kwargs=keywords)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_rules": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _rules=_for_the_interpreter(state["rules"]))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Begin at one of the world's starts, or in the state that `options={"start": name}` names."""
        super().reset(seed=seed)
        if (state := self.named_start(options)) is None:
            state = begin(self._rules, self.np_random.random() if self._has_starts else 0.0)
        self.s, self._steps = state, 0
        return self.parts.of(state) if self.parts else state, {"prob": 1.0, "action_mask": self.action_mask(state)}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        state, known, rules = self.s, self._known, self._rules
        if state is None:
            raise gymnasium.error.ResetNeeded("call `reset` before `step`")
        action = action if type(action) is int else _index(action)
        pair = (known.get(state) or self._choices(state)).pairs.get(action, IDLE)
        if pair == IDLE and not 0 <= action < self._n_actions:
            raise UsageError(self.no_such_action(action))
        drawn = self.np_random.random() if pair != IDLE and rules.is_drawn[pair] else 0.0
        chance, state, reward, terminated = take(rules, state, pair, drawn)
        self.s = state
        self._steps += 1
        info = {"prob": chance, "action_mask": (known.get(state) or self._choices(state)).mask.copy()}
        # As under Gymnasium's TimeLimit, the last step allowed is truncated even if it also terminates.
        return self.parts.of(state) if self.parts else state, reward, terminated, self._steps >= self.limit, info

    def named_start(self, options: dict[str, Any] | None) -> int | None:
        return self._model.find(options["start"]) if options and options.get("start") is not None else None

    def no_such_action(self, action: int) -> str:
        return f"there is no action {action}: they are numbered from 0 to {self._n_actions - 1}"

    def action_mask(self, state: int) -> NDArray[np.int8]:
        """1 for each action that the state has."""
        return (self._known.get(state) or self._choices(state)).mask.copy()

    def action_masks(self) -> NDArray[np.bool_]:
        """The present state's mask, under the name that maskable agents look for."""
        return self.action_mask(self._state("action_masks")).astype(bool)

    def render(self) -> Any:
        return self.render_mode and self.frame(self._state("render"))

    def frame(self, state: int) -> Any:
        from qldsl.render.picture import frames

        if self.render_mode is None:
            return None
        draw = frames.as_text if self.render_mode == "ansi" else frames.as_pixels
        return draw(self._model, state)

    @cached_property
    def P(self) -> dict[int, dict[int, list[GymOutcome]]]:
        """`P[state][action]` lists (chance, next state, reward, terminated), for masked actions too."""
        if (size := self._model.n_states * self._n_actions) > limits.DENSE_ENTRIES:
            message = f"a `P` table would have {size:,} entries, past the limit of {limits.DENSE_ENTRIES:,}"
            raise UsageError(f"{message}; `world.to_sparse()` holds only those that exist")
        table = {}
        for state in range(self._model.n_states):
            own, idle = self._outcomes(state), take(self._rules, state, IDLE, 0.0)
            table[state] = {action: own.get(action) or [idle] for action in range(self._n_actions)}
        return table

    @cached_property
    def initial_state_distrib(self) -> Floats:
        return self._model.start_distribution.copy()

    def _state(self, purpose: str) -> int:
        if self.s is None:
            raise gymnasium.error.ResetNeeded(f"call `reset` before `{purpose}`")
        return self.s

    def _choices(self, state: int) -> _Choices:
        pairs, mask = self._model.pairs(state), np.zeros(self._n_actions, np.int8)
        actions = self._model.pair_column[pairs.start : pairs.stop]
        mask[actions] = 1
        if self._known_bytes > _REMEMBERED_BYTES:
            self._known.clear()
            self._known_bytes = 0
        self._known_bytes += _BYTES_A_STATE + self._n_actions + _BYTES_A_PAIR * len(pairs)
        taken = {} if self._model.ends[state] else dict(zip(actions.tolist(), pairs))
        return self._known.setdefault(state, _Choices(mask, taken))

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


def _for_the_interpreter(rules: Rules) -> Any:
    """Lists are read fastest, and views take no room."""
    return viewed(rules, np.ndarray.tolist if len(rules.reward) <= _MOST_LISTED else memoryview)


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
