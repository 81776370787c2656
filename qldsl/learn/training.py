"""A textbook run on a budget, which can be paused after any step."""

import math

import numpy as np

from qldsl.learn import loop
from qldsl.learn.agent import AVERAGE, FALLING, LOG_FIELDS, SCHEDULED, Agent, Shape
from qldsl.learn.loop import Episodes, Plan
from qldsl.learn.policy import learned_table
from qldsl.learn.simulator import simulator
from qldsl.learn.table import new_table
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask, unsigned
from qldsl.report import Table
from qldsl.settings import Value
from qldsl.support import prices
from qldsl.support.chance import below, draw

_EPISODES_A_CALL = 1 << 16
_NONE = np.zeros(0, np.uint32)


class Training:
    """The learner must be complete. With `logged`, `log` gains a row of LOG_FIELDS for each update."""

    def __init__(self, model: Model, valued: Mask, learner: Learner, logged: bool = False) -> None:
        self.model, self.learner, self._valued = model, learner, valued
        self.tally = np.zeros(model.n_outcomes, np.int64)
        self.log: list[Floats] = []
        self.episodes_done = 0
        self.most_kept = math.inf
        """Past so many episodes, no more are recorded."""
        self.stride = 1 + learner.whole("planning")
        self._episodes = [Episodes(np.zeros(0), np.zeros(0, np.int64), _NONE)]
        self._cursor, self._earned = np.zeros(len(loop.CURSOR), np.int64), 0.0

        starts = np.arange(model.n_states) if "starts" in learner.settings else model.starts
        starts = starts[~model.ends[starts]]
        itinerary = unsigned(np.flatnonzero(model.live)) if learner.budget == "sweeps" else _NONE
        self._episode_budget = learner.whole("episodes")
        self._step_budget = learner.whole("steps") + learner.whole("sweeps") * len(itinerary)
        if not len(starts) and not len(itinerary):  # every episode is over before it begins
            self._episode_budget = self._step_budget = 0
        rate, explore = learner.settings["rate"], learner.settings.get("explore", Value.of(0))
        self._is_steady = rate.kind == explore.kind == "number" and not logged and not len(itinerary)
        span = max((self._episode_budget or self._step_budget) - 1, 1)
        self._plan = Plan(
            learner.whole("limit"), unsigned(starts), rate.last, explore.last, span, bool(self._episode_budget),
            itinerary, _NONE,
        )  # fmt: skip
        self._agent = _new_agent(model, learner, rate, explore, logged)
        if len(starts):
            self._cursor[loop.STATE] = starts[below(draw(self._agent.key + 1, 0), len(starts))]

    @property
    def q(self) -> Floats:
        return self._agent.table.q[: self.model.n_pairs]

    @property
    def updates(self) -> int:
        return int(self._cursor[loop.UPDATES])

    @property
    def clock(self) -> int:
        """The updates that its steps had room for. A run pauses by this, since a step may make none."""
        return int(self._cursor[loop.STEPS]) * self.stride

    @property
    def finished(self) -> bool:
        return self.clock >= self._step_budget * self.stride and self.episodes_done >= self._episode_budget

    @property
    def progress(self) -> tuple[int, int | None, str]:
        if self._episode_budget:
            return self.episodes_done, self._episode_budget, "episodes"
        return self.clock, self.least_clock, "updates"

    @property
    def least_clock(self) -> int:
        """How far the clock is sure to go."""
        return (self._step_budget or self._episode_budget) * self.stride

    def table(self) -> Table:
        return learned_table(
            self.model, self._valued, self.q.copy(), self.tally, self.learner.settings["initial"].first
        )

    def episodes(self) -> Episodes:
        """With the unfinished one, if there is one."""
        length, opening = self._cursor[[loop.LENGTH, loop.OPENING]].tolist()
        in_hand = [Episodes([self._earned], [length], [opening])] * bool(length)
        return Episodes(*map(np.concatenate, zip(*self._episodes, *in_hand)))

    def advance(self, until: int) -> None:
        """Train until the clock has come to this, or to the end of the budget."""
        until = min(until, self.least_clock) if self._step_budget else until
        while self.clock < until and not self.finished:
            steps = -(-(until - self.clock) // self.stride)
            left = self._episode_budget - self.episodes_done if self._episode_budget else steps
            self._run(steps, min(steps, left, _EPISODES_A_CALL), self._plan)

    def end_episode(self) -> None:
        """On a budget of episodes, train on to the end of the one in hand."""
        steps = 50
        while self._episode_budget and self._cursor[loop.LENGTH]:
            self._run(steps, 1, self._plan)
            steps = min(2 * steps, 1 + _EPISODES_A_CALL // self.stride)

    def follow(self, pairs: Ints, outcomes: Ints) -> None:
        """One episode whose actions and outcomes are given. The run must be logged."""
        self._run(
            len(pairs), 1, self._plan._replace(limit=len(pairs), itinerary=unsigned(pairs), forced=unsigned(outcomes))
        )

    def _run(self, steps: int, episodes: int, plan: Plan) -> None:
        model, agent, work = self.model, self._agent, steps * self.stride
        if agent.logs:
            agent = agent._replace(log=np.ones(1 + work * len(LOG_FIELDS)))
        out = Episodes(np.empty(episodes + 1), np.empty(episodes, np.int64), np.empty(episodes, np.uint32))
        out.reward[0] = self._earned
        train = loop.training_loop(self.learner.method, self._is_steady, model.n_outcomes > model.n_pairs)
        pause = int(self._cursor[loop.STEPS]) + steps
        ended = train(
            prices.UPDATE * work,
            simulator(model),
            agent,
            plan,
            self.tally,
            out,
            self._cursor,
            self.episodes_done,
            pause,
        )
        self._earned = out.reward[ended]
        self.episodes_done += ended
        if ended and self.episodes_done <= self.most_kept:
            self._episodes.append(Episodes(*(column[:ended].copy() for column in out)))
        if agent.logs:
            self.log.append(agent.log[1 : int(agent.log[0])].reshape(-1, len(LOG_FIELDS)))


def _new_agent(model: Model, learner: Learner, rate: Value, explore: Value, logs: bool) -> Agent:
    module, initial, seed = loop.method_module(learner.method), learner.settings["initial"], learner.whole("seed")
    values: Floats | float = initial.first
    if initial.kind == "random":
        values = np.random.default_rng(seed).uniform(initial.first, initial.last, model.n_pairs)
    shape = Shape(model.n_states, model.n_pairs, model.n_outcomes)
    return Agent(
        table=new_table(model.first_pair, np.where(model.live, values, 0.0), getattr(module, "TABLES", 1)),
        memory=module.remember(shape, learner) if hasattr(module, "remember") else 0,
        n_states=model.n_states,
        n_actions=model.n_pairs,
        discount=float(model.discount),
        rate=rate.first,
        rate_kind={"average": AVERAGE, "falling": FALLING}.get(rate.kind, SCHEDULED),
        explore=explore.first,
        explore_cut=0,
        softmax=explore.kind == "softmax",
        planning=learner.whole("planning"),
        key=draw(1, seed) >> 1,
        logs=logs,
        log=np.zeros(0),
    )
