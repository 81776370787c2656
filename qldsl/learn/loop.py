"""The one loop that drives every method. Only it sees the world's true outcomes."""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
from zlib import crc32

from qldsl.learn.agent import NO_ACTION, SCHEDULED, Agent, new_agent, new_step
from qldsl.learn.exploring import choose
from qldsl.learn.simulator import Simulator, sample
from qldsl.support import chance
from qldsl.support.chance import LOW, below, draw, draws
from qldsl.support.tiers import Flat, Kernel, helper, word

STATE, STEPS, UPDATES, LENGTH, OPENING, POSITION = CURSOR = range(6)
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


def method_module(method: str) -> ModuleType:
    return import_module(f"qldsl.learn.methods.{method.replace('-', '_')}")


@cache
def training_loop(method: str, steady: bool, chancy: bool) -> Kernel:
    """The arguments are constants in it, so dead branches compile away.

    `steady` is the common case: free episodes, a constant rate and ε, and no log.
    """
    module = method_module(method)
    act, update, end_episode = getattr(module, "act", choose), module.update, getattr(module, "end_episode", _nothing)

    def train(
        world: Simulator, given: Agent, plan: Plan, tally: Flat, out: Episodes, cursor: Flat, done: int, pause: int
    ) -> int:
        """Until `pause` steps in all, or `out` is full but for the episode in hand. Returns the episodes ended."""
        next_state, rewards, ends, limit = world.next_state, world.reward, world.ends, plan.limit
        state, steps, updates, length = cursor[STATE] & LOW, cursor[STEPS], cursor[UPDATES], cursor[LENGTH]
        opening, position, earned, ended = cursor[OPENING], cursor[POSITION], out.reward[0], 0
        led = not steady and len(plan.itinerary) > 0
        routed = led and len(plan.forced) > 0
        scheduled = not steady and (plan.last_rate != given.rate or plan.last_explore != given.explore)
        agent, key, stride = _tuned(given, given.rate, given.explore, steady), given.key, 1 + given.planning
        for number, luck in draws(key, steps * stride, pause * stride, stride):
            if scheduled:
                along = (done + ended if plan.by_episode else number // stride) / plan.span
                rate = given.rate + (plan.last_rate - given.rate) * along
                agent = _tuned(given, rate, given.explore + (plan.last_explore - given.explore) * along, steady)

            if led:
                pair, position = plan.itinerary[position] + 0, (position + 1) % len(plan.itinerary)
                state = world.pair_state[pair] + 0
                next_pair = plan.itinerary[position] + 0 if routed and position else NO_ACTION
            else:
                pair, next_pair = act(agent, state, luck) & LOW, NO_ACTION
            outcome = plan.forced[length] + 0 if routed else sample(world, pair, luck) if chancy else pair
            landing, reward = next_state[outcome], rewards[outcome]
            updates += update(agent, new_step(state, pair, reward, landing, outcome, next_pair, number, luck))
            tally[outcome] += 1  # last, since the processor holds later loads back until it knows where this goes
            if led and not routed:
                continue

            opening = opening if length else pair
            state, length, earned = landing, length + 1, earned + reward
            if ends[landing] or length == limit:
                end_episode(agent)
                out.reward[ended], out.steps[ended], out.opening[ended] = earned, length, opening
                state, length, earned = plan.starts[below(draw(luck, 3), len(plan.starts))] + 0, 0, 0.0
                ended += 1
                if ended == len(out.reward) - 1:
                    pause = number // stride + 1
                    break
        cursor[STATE], cursor[STEPS], cursor[UPDATES], cursor[LENGTH] = state, pause, updates, length
        cursor[OPENING], cursor[POSITION], out.reward[ended] = opening, position, earned
        return ended

    # Each variant gets its own cache index: two processes that share one can overwrite each other's entry.
    train.__qualname__ = f"train_{method.replace('-', '_')}_{steady:d}{chancy:d}_{_sources_hash():x}"
    return Kernel(train)


@helper
def _tuned(agent: Agent, rate: float, explore: float, steady: bool) -> Agent:
    """The agent at a point of its schedules. What `steady` rules out is a constant, for the compiler to see."""
    return new_agent(
        agent.table, agent.memory, agent.n_states, agent.n_actions, agent.discount,
        rate, SCHEDULED if steady else agent.rate_kind,
        explore, word(int(min(explore, 1.0) * 2**32)), agent.softmax and not steady,
        agent.planning, agent.key, agent.logs and not steady, agent.log,
    )  # fmt: skip


@helper
def _nothing(agent: Agent) -> None:
    pass


@cache
def _sources_hash() -> int:
    """Numba's cache would miss an edit to a helper in another file, so its name follows them all."""
    return crc32(b"".join(map(Path.read_bytes, [*sorted(Path(__file__).parent.rglob("*.py")), Path(chance.__file__)])))
