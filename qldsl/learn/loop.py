"""The one loop that drives every method. Only it sees the world's true outcomes."""

import math
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from qldsl.learn.agent import EPSILON, NO_ACTION, RARE, SCHEDULED, UCB, Agent, new_agent, new_step
from qldsl.learn.course import Truth
from qldsl.learn.exploring import choose
from qldsl.learn.simulator import Lottery, Simulator, outcome_of, sample
from qldsl.learn.watching import DUE, HAS_STOPPED, Yardstick, look
from qldsl.support import chance
from qldsl.support.chance import LOW, below, draw, draws, standard_normal
from qldsl.support.tiers import Flat, Kernel, helper, interpret, renamed_for, word

STATE, STEPS, UPDATES, LENGTH, OPENING, POSITION, READINGS = CURSOR = range(7)
"""Where a paused loop keeps its place. LENGTH and OPENING are the episode's, and POSITION the itinerary's."""


class Plan(NamedTuple):
    limit: int
    starts: Flat
    last_rate: float
    last_explore: float
    span: int
    by_episode: bool
    """A schedule runs over `span` episodes, or steps."""
    itinerary: Flat
    """The pairs to take, if the agent has no choice: over and over in sweeps, or once along a route."""
    forced: Flat
    """A route's outcomes."""


class Episodes(NamedTuple):
    reward: Flat
    steps: Flat
    opening: Flat
    """The first pair of each."""


class Extras(NamedTuple):
    """What most runs do without. An empty array turns its part off."""

    noise: Flat
    starts: Lottery
    first_pair: Flat
    """For drawing each episode's first action."""
    pair_offset: int
    log_room: int
    """The most that one step may add to the log."""
    rewards: Flat
    pairs: Flat
    """They get the reward and the pair of each step of this call."""
    truth: Truth
    marks: Flat
    readings: Flat
    """When each of these counts of episodes has ended, it gets the updates, the RMS error, and 1 if within 1%."""


@cache
def method_module(name: str) -> ModuleType:
    return import_module(f"qldsl.learn.methods.{name}")


@cache
def training_loop(name: str, steady: bool, chancy: bool, extended: bool, restless: bool) -> Callable[..., int]:
    """The arguments are constants in it, so dead branches compile away.

    `steady` is the common case: free episodes, a constant rate and ε, and no log. Only an `extended` loop has Extras.
    """
    module = method_module(name)
    act, update = getattr(module, "act", choose), module.update
    end_episode, publish = getattr(module, "end_episode", _nothing), getattr(module, "publish", _nothing)

    @helper
    def take_steps(
        world: Simulator, given: Agent, plan: Plan, extras: Any, tally: Flat, out: Episodes, cursor: Flat,
        done: int, pause: int, ended: int, most: int,
    ) -> int:  # fmt: skip
        """Until `pause` steps in all, or until `out` holds the `most` episodes. Returns how many it holds."""
        next_state, rewards, ends, limit = world.next_state, world.reward, world.ends, plan.limit
        state, steps, updates, length = cursor[STATE] & LOW, cursor[STEPS], cursor[UPDATES], cursor[LENGTH]
        opening, position, earned = cursor[OPENING], cursor[POSITION], out.reward[ended]
        led = not steady and len(plan.itinerary) > 0
        routed = led and len(plan.forced) > 0
        scheduled = not steady and (plan.last_rate != given.rate or plan.last_explore != given.explore)
        agent, key, stride = tuned(given, plan, 0, steady, extended, restless), given.key, 1 + given.planning
        logs, draws_first = extended and agent.logs, extended and len(extras.first_pair) > 0
        is_unusual, swept = scheduled or logs, led and not routed
        may_be_forced = led or draws_first
        for number, luck in draws(key, steps * stride, pause * stride, stride):
            if is_unusual:
                if scheduled:
                    time = done + ended if plan.by_episode else number // stride
                    agent = tuned(given, plan, time, steady, extended, restless)
                if extended and logs and agent.log[0] + extras.log_room > len(agent.log):
                    pause = number // stride
                    break

            if not may_be_forced or (length and not led):
                pair, next_pair = act(agent, state, luck) & LOW, NO_ACTION
            elif extended and not led:
                first = extras.first_pair[state]
                pair, next_pair = first + below(draw(luck, 5), extras.first_pair[state + 1] - first) & LOW, NO_ACTION
            else:
                pair, position = plan.itinerary[position] + 0, (position + 1) % len(plan.itinerary)
                state = world.pair_state[pair] + 0
                next_pair = plan.itinerary[position] + 0 if routed and position else NO_ACTION
            outcome = plan.forced[length] + 0 if routed else outcome_of(world, pair, luck) if chancy else pair
            landing, reward = next_state[outcome], rewards[outcome]
            if extended:
                if len(extras.noise) and extras.noise[outcome]:
                    reward += extras.noise[outcome] * standard_normal(draw(luck, 4))
                if len(extras.rewards):
                    extras.rewards[number // stride - steps] = reward
                    extras.pairs[number // stride - steps] = pair + extras.pair_offset
                if agent.explore_kind == UCB:
                    agent.taken[pair] += 1
                opening = opening if length else pair + extras.pair_offset
            updates += update(agent, new_step(state, pair, reward, landing, outcome, next_pair, number, luck))
            tally[outcome] += 1  # last, since the processor holds later loads back until it knows where this goes
            if swept:
                continue

            opening = opening if length or extended else pair
            state, length, earned = landing, length + 1, earned + reward
            if ends[landing] or length == limit:
                updates += end_episode(agent)
                out.reward[ended], out.steps[ended], out.opening[ended] = earned, length, opening
                length, earned, ended = 0, 0.0, ended + 1
                if extended:
                    state = draw_start(plan.starts, extras.starts, draw(luck, 3))
                    if cursor[READINGS] < len(extras.marks) and extras.marks[cursor[READINGS]] == done + ended:
                        publish(agent)
                        take_reading(agent.table.q, extras, cursor, updates)
                else:
                    state = plan.starts[below(draw(luck, 3), len(plan.starts))] + 0
                if ended == most:
                    pause = number // stride + 1
                    break
        cursor[STATE], cursor[STEPS], cursor[UPDATES], cursor[LENGTH] = state, pause, updates, length
        cursor[OPENING], cursor[POSITION], out.reward[ended] = opening, position, earned
        return ended

    def train(
        world: Simulator, agent: Agent, plan: Plan, extras: Any, tally: Flat, out: Episodes, cursor: Flat,
        done: int, pause: int, truth: Yardstick, looks: Flat,
    ) -> int:  # fmt: skip
        """Until `pause` steps in all, or `out` is full but for the episode in hand. Returns the episodes ended.

        If there is a log of `looks`, it takes those that fall due on the way, and one of them may stop it.
        """
        ended, room, stride = 0, len(out.reward) - 1, 1 + agent.planning
        while True:
            until, most = pause, room
            if len(looks):
                is_due = cursor[STEPS] * stride >= int(looks[DUE])
                if is_due and not (plan.by_episode and cursor[LENGTH]):
                    publish(agent)
                    look(truth, looks, agent.table.q, tally, cursor[STEPS] * stride, cursor[UPDATES])
                    if looks[HAS_STOPPED]:
                        return ended
                    continue
                until, most = (pause, ended + 1) if is_due else (min(pause, -(-int(looks[DUE]) // stride)), room)
            ended = take_steps(world, agent, plan, extras, tally, out, cursor, done, until, ended, most)
            if not len(looks) or cursor[STEPS] == pause or ended == room:
                return ended

    # Each variant gets its own cache index: two processes that share one can overwrite each other's entry.
    variant = f"{name}_{steady:d}{chancy:d}{extended:d}{restless:d}"
    train.__qualname__, take_steps.__qualname__ = f"train_{variant}", f"take_steps_{variant}"
    # The cache's key is a pickle of the closure, which is the same in every process only for what has a global name.
    take_steps = globals().setdefault(take_steps.__qualname__, take_steps)  # two threads may both have come here
    return partial(interpret, train) if name == "own" else Kernel(renamed_for(*_sources())(train))


@helper
def tuned(agent: Agent, plan: Plan, time: int, steady: bool, extended: bool, restless: bool) -> Agent:
    """The agent at a time in its schedules. What the flags rule out is a constant, for the compiler to see."""
    along, kinds = time / plan.span, -1 if extended else RARE - 1
    explore = agent.explore + (plan.last_explore - agent.explore) * along
    return new_agent(
        agent.table, agent.memory, agent.n_states, agent.n_actions, agent.discount,
        agent.rate + (plan.last_rate - agent.rate) * along, SCHEDULED if steady else agent.rate_kind & kinds,
        explore, word(int(min(explore, 1.0) * 2**32)), EPSILON if steady else agent.explore_kind & kinds,
        agent.taken, agent.policy, agent.planning, agent.key, agent.logs and extended and not steady, agent.log,
        restless,
    )  # fmt: skip


@helper
def draw_start(starts: Flat, weighted: Lottery, luck: int) -> int:
    if len(weighted.prize):
        return weighted.prize[sample(weighted, 0, luck)] + 0
    return starts[below(luck, len(starts))] + 0


@helper
def take_reading(table: Flat, extras: Extras, cursor: Flat, updates: int) -> None:
    truth, squares, is_close, at = extras.truth, 0.0, True, 3 * cursor[READINGS]
    for place in range(len(truth.entries)):
        miss = abs(table[truth.entries[place]] - truth.exact[place])
        squares, is_close = squares + miss * miss, is_close and miss <= truth.leeway[place]
    extras.readings[at], extras.readings[at + 2] = updates, is_close
    extras.readings[at + 1] = math.sqrt(squares / len(truth.entries)) if len(truth.entries) else math.nan
    cursor[READINGS] += 1


@helper
def _nothing(agent: Agent) -> int:
    return 0


@cache
def _sources() -> list[Path]:
    return [*sorted(Path(__file__).parent.rglob("*.py")), Path(chance.__file__)]
