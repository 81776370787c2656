"""A textbook run on a budget, which can be paused after any step."""

import math
from typing import Any

import numpy as np

from qldsl.learn import loop
from qldsl.learn.agent import LOG_FIELDS, UCB
from qldsl.learn.course import Course, Stage, Truth
from qldsl.learn.eligibility import lasting
from qldsl.learn.equipping import carried_agent, first_agent, is_rare
from qldsl.learn.loop import Episodes, Extras, Plan
from qldsl.learn.policy import learned_table
from qldsl.learn.simulator import simulator
from qldsl.learn.table import is_restless
from qldsl.learn.watching import NO_YARDSTICK, Yardstick
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask, unsigned
from qldsl.report import Table
from qldsl.settings import Value
from qldsl.support import prices
from qldsl.support.chance import draw
from qldsl.support.tiers import interpret, is_worth_compiling

_EPISODES_A_CALL = 1 << 16
_UPDATES_A_CALL = 1 << 22
_LOOKS_A_CALL = 8
_NONE, _NO_FIGURES, _NO_MARKS = np.zeros(0, np.uint32), np.zeros(0), np.zeros(0, np.int64)
_NO_TRUTH = Truth(_NONE, _NO_FIGURES, _NO_FIGURES)
_NO_EPISODES = Episodes(_NO_FIGURES, _NO_MARKS, _NONE)
_ZERO = Value.of(0)


class Training:
    """With `logged`, `log` gains a row of LOG_FIELDS for each update, beside the model that it was made in."""

    def __init__(self, course: Course, seed: int, logged: bool = False) -> None:
        self.course, self.learner, self._seed = course, course.learner, seed
        self.log: list[tuple[Model, Floats]] = []
        self.episodes_done = self.stage_number = 0
        self.most_kept = math.inf
        """Past so many episodes, no more are recorded."""
        self.step_rewards: list[Floats] | None = None
        """If this is made a list, it gains each step's reward, in parts; and `step_pairs` its pair."""
        self.step_pairs: list[Ints] = []
        learner, stage = course.learner, course.stages[0]
        self.stride = 1 + learner.whole("planning")
        self._episodes: list[Episodes] = []
        self._cursor, self._earned = np.zeros(len(loop.CURSOR), np.int64), 0.0
        self._marks: Ints = _NO_MARKS
        self._readings = _NO_FIGURES

        self._episode_budget = learner.whole("episodes")
        self._step_budget = learner.whole("steps") + learner.whole("sweeps") * len(stage.itinerary)
        self._agent, self.predicts = first_agent(course, seed, logged)
        self._earlier_visits = np.zeros(stage.model.n_pairs, np.int64)
        """Those whose outcomes the world no longer has, which `tally` cannot hold."""
        self._warmed = np.zeros(self._n_entries(stage.model), bool) if course.warm is None else ~np.isnan(course.warm)
        self._sweeps = [(0, 0, max(len(stage.itinerary), 1))]
        """For each stage so far: its first step, that step's sweep, and the steps in a sweep."""
        self._enter(stage)
        self._begin_episode(0)

    @property
    def instance(self) -> Any:
        """Of a user's own class, if that is what learns."""
        return self._agent.memory.instance if self.learner.own else None

    @property
    def q(self) -> Floats:
        """The table's entries as they stand: by pair, or for a prediction, by state."""
        return self._agent.table.q[: self._n_entries(self.model)]

    @property
    def visits(self) -> Ints:
        """How often each pair has been taken."""
        return self.model.over_outcomes(np.add, self.tally) + self._earlier_visits

    @property
    def known(self) -> Mask:
        """The entries that were learned, or given."""
        visited = self.visits > 0
        return (self.model.over_pairs(np.logical_or, visited) if self.predicts else visited) | self._warmed

    @property
    def truth(self) -> Truth:
        return self.stage.v_truth if self.predicts else self.stage.q_truth

    @property
    def updates(self) -> int:
        return int(self._cursor[loop.UPDATES])

    @property
    def steps(self) -> int:
        return int(self._cursor[loop.STEPS])

    @property
    def clock(self) -> int:
        """Its steps, and the planning that they had room for. A run pauses by this, since a step may update nothing."""
        return self.steps * self.stride

    @property
    def finished(self) -> bool:
        return self.episodes_done >= self._episode_budget and self.steps >= self._step_budget

    @property
    def is_between_episodes(self) -> bool:
        """Always, unless the budget is in episodes."""
        return not (self._episode_budget and self._cursor[loop.LENGTH])

    @property
    def progress(self) -> tuple[int, int | None, str]:
        if self._episode_budget:
            return self.episodes_done, self._episode_budget, "episodes"
        return self.clock, self.least_clock, "steps" if self.learner.needs_episodes else "updates"

    @property
    def least_clock(self) -> int:
        """How far the clock is sure to go."""
        return (self._step_budget or self._episode_budget) * self.stride

    def table(self) -> Table:
        self._publish()
        model = self.model
        if self.predicts:
            unknown = ~self.known & ~model.ends
            return self.stage.policy_table._replace(values=np.where(unknown, np.nan, self.q), unknown=unknown)
        initial = self.learner.settings["initial"].first if "initial" in self.learner.settings else math.nan
        given = self._warmed | ((self._earlier_visits > 0) & (self.q != initial))
        return learned_table(model, self.stage.optimum.survey.valued, self.q.copy(), self.tally, initial, given)

    def episodes(self) -> Episodes:
        """With the unfinished one, if there is one. `Course.action_names` reads the openings."""
        parts = [*self._episodes, self._in_hand()] if self._cursor[loop.LENGTH] else self._episodes
        return parts[0] if len(parts) == 1 else Episodes(*map(np.concatenate, zip(_NO_EPISODES, *parts)))

    def places(self, steps: Ints) -> tuple[Ints, Ints]:
        """For steps counted from the run's first: the episode or sweep of each, and its place in that, all from 0."""
        if self.learner.budget == "sweeps":
            firsts, sweeps, lengths = np.array(self._sweeps).T
            stage = firsts.searchsorted(steps, "right") - 1
            whole, rest = np.divmod(steps - firsts[stage], lengths[stage])
            return sweeps[stage] + whole, rest
        firsts = np.append(0, self.episodes().steps.cumsum())
        episodes = firsts.searchsorted(steps, "right") - 1
        return episodes, steps - firsts[episodes]

    def measure_at(self, marks: Ints) -> None:
        """Before training: take a reading of the table when each of these rising counts of episodes has ended."""
        self._marks, self._readings = marks, np.empty(3 * len(marks))

    def readings(self) -> tuple[Floats, Floats, Floats]:
        """For each mark that has been passed: the updates, the RMS error, and 1 if the table was within 1%."""
        taken = self._readings[: 3 * self._cursor[loop.READINGS]]
        return taken[0::3], taken[1::3], taken[2::3]

    def advance(self, until: int) -> None:
        """Train until the clock has come to this, or to the end of the budget."""
        while until > self.clock and not self.finished:
            self.take_slice(until - self.clock)

    def take_slice(self, size: int, truth: Yardstick = NO_YARDSTICK, looks: Floats = _NO_FIGURES) -> None:
        """Move the clock on by about this at most; or change the world, if the next step is to be in a new one."""
        steps, stages = -(-size // self.stride), self.course.stages
        steps = min(steps, self._step_budget - self.steps) if self._step_budget else steps
        episodes = self._episode_budget - self.episodes_done if self._episode_budget else steps
        if self.stage_number + 1 < len(stages):
            if (left := stages[self.stage_number + 1].steps - self.steps) <= 0:
                self._change(stages[self.stage_number + 1])
                return
            steps = min(steps, left)
        steps = min(steps, 1 + _UPDATES_A_CALL // self._cost)
        self._run(steps, min(steps, episodes, _EPISODES_A_CALL), self._plan, truth, looks)
        if (
            self.steps == self._step_budget
            and self._cursor[loop.LENGTH]
            and hasattr(loop.method_module(self.course.module), "IS_LATE")
        ):
            self._cut()

    def follow(self, pairs: Ints, outcomes: Ints) -> None:
        """One episode whose actions and outcomes are given. The run must be logged."""
        plan = self._plan._replace(limit=len(pairs), itinerary=unsigned(pairs), forced=unsigned(outcomes))
        last = self.steps + len(pairs)
        while self.steps < last:
            self._run(last - self.steps, 1, plan, NO_YARDSTICK, _NO_FIGURES)

    def _n_entries(self, model: Model) -> int:
        return model.n_states if self.predicts else model.n_pairs

    def _in_hand(self) -> Episodes:
        length, opening = self._cursor[loop.LENGTH], self._cursor[loop.OPENING]
        return Episodes(np.array([self._earned]), np.array([length]), np.array([opening], np.uint32))

    def _enter(self, stage: Stage) -> None:
        learner, agent = self.learner, self._agent
        self.stage, self.model = stage, stage.model
        self.tally = np.zeros(stage.model.n_outcomes, np.int64)
        if not len(stage.starts) and not len(stage.itinerary):  # every episode is over before it begins
            self._episode_budget = self._step_budget = 0
        rate, explore = learner.settings.get("rate", _ZERO), learner.settings.get("explore", _ZERO)
        span = max((self._episode_budget or self._step_budget) - 1, 1)
        self._plan = Plan(
            learner.whole("limit"), stage.starts, rate.last, explore.last, span, bool(self._episode_budget),
            stage.itinerary, _NONE,
        )  # fmt: skip
        self._is_steady = rate.kind == explore.kind == "number" and not agent.logs and not len(stage.itinerary)
        self._draws_first = learner.settings.get("starts", _ZERO).kind == "exploring"
        self._is_plain = not (
            self._draws_first or stage.is_weighted or len(stage.noise) or stage.first_pair or is_rare(agent)
        )
        self._cost: int = self.stride
        """About the most updates that a step makes, on average."""
        if "lambda" in learner.settings:
            traces = lasting(agent.discount * learner.settings["lambda"].first)
            self._cost = max(int(min(traces, self._n_entries(stage.model), self._plan.limit)) // 4, 1)
        elif agent.explore_kind == UCB:
            self._cost += stage.model.n_pairs // stage.model.n_states // 2

    def _begin_episode(self, luck_index: int) -> None:
        stage, luck = self.stage, draw(self._agent.key + 1, luck_index)
        if len(stage.starts):
            self._cursor[loop.STATE] = loop.draw_start(stage.starts, stage.start_lottery, luck)

    def _change(self, stage: Stage) -> None:
        cursor, renaming = self._cursor, stage.renaming
        state = renaming.states[cursor[loop.STATE]]
        goes_on = cursor[loop.LENGTH] and state >= 0 and not stage.model.ends[state]
        if cursor[loop.LENGTH] and not goes_on:
            self._cut()
            self._record(self._in_hand())
            cursor[loop.LENGTH], self._earned = 0, 0.0
            if self.episodes_done in self._marks:
                self._publish()
                loop.take_reading(self.q, self._extras(0), cursor, self.updates)
            if self.finished:
                return
        if len(stage.itinerary):  # the sweep in hand begins again
            left = -(-(self._step_budget - self.steps) // max(len(self.stage.itinerary), 1))
            self._step_budget, cursor[loop.POSITION] = self.steps + left * len(stage.itinerary), 0
            sweep = int(self.places(np.array([self.steps]))[0][0])
            self._sweeps.append((self.steps, sweep, len(stage.itinerary)))
        by_entry = renaming.by_state if self.predicts else renaming.by_action
        self._warmed = by_entry(self._warmed, np.zeros(self._n_entries(stage.model), bool))
        self._earlier_visits = renaming.by_action(self.visits, np.zeros(stage.model.n_pairs, np.int64))
        self._agent = carried_agent(self.course, stage, self._seed, self._agent, self.predicts)
        tally = self.tally
        self.stage_number += 1
        self._enter(stage)
        renaming.by_outcome(tally, self.tally)
        self._earlier_visits -= stage.model.over_outcomes(np.add, self.tally)
        cursor[loop.STATE] = state
        if not goes_on:
            self._begin_episode(self.stage_number)

    def _cut(self) -> None:
        """Tell the method that the episode in hand goes no further."""
        if end_episode := getattr(loop.method_module(self.course.module), "end_episode", None):
            time = self.episodes_done if self._episode_budget else self.steps - 1
            agent = self._agent._replace(log=self._new_log(0))
            self._cursor[loop.UPDATES] += interpret(
                lambda agent: end_episode(loop.tuned(agent, self._plan, time, False, True, False)), 0, agent
            )
            self._keep_log(agent.log)

    def _run(self, steps: int, episodes: int, plan: Plan, truth: Yardstick, looks: Floats) -> None:
        model, agent, first = self.model, self._agent, self.steps
        if agent.logs:
            agent = agent._replace(log=self._new_log(steps))
        out = Episodes(np.empty(episodes + 1), np.empty(episodes, np.int64), np.empty(episodes, np.uint32))
        out.reward[0] = self._earned
        is_plain = self._is_plain and not len(self._marks) and self.step_rewards is None
        extras = None if is_plain else self._extras(steps)
        work, done = prices.UPDATE * steps * self._cost + _LOOKS_A_CALL * len(truth.graded), self.episodes_done
        restless = self.course.module != "own" and is_restless(agent.table) and is_worth_compiling(work)
        chancy = model.n_outcomes > model.n_pairs
        ended = loop.training_loop(self.course.module, self._is_steady, chancy, not is_plain, restless)(
            work,
            simulator(model),
            agent,
            plan,
            extras,
            self.tally,
            out,
            self._cursor,
            done,
            first + steps,
            truth,
            looks,
        )
        self._earned = out.reward[ended]
        if ended:
            self._record(Episodes(out.reward[:ended].copy(), out.steps[:ended].copy(), out.opening[:ended].copy()))
        if extras and self.step_rewards is not None:
            self.step_rewards.append(extras.rewards[: self.steps - first].copy())
            self.step_pairs.append(extras.pairs[: self.steps - first].copy())
        self._keep_log(agent.log)
        self._publish()

    def _extras(self, steps: int) -> Extras:
        stage = self.stage
        return Extras(
            stage.noise,
            stage.start_lottery,
            unsigned(stage.model.first_pair) if self._draws_first else _NONE,
            stage.first_pair,
            self._log_room(steps) if self._agent.logs else 0,
            _NO_FIGURES if self.step_rewards is None else np.empty(steps),
            _NONE if self.step_rewards is None else np.empty(steps, np.uint32),
            self.truth if len(self._marks) else _NO_TRUTH,
            self._marks,
            self._readings,
        )

    def _record(self, ended: Episodes) -> None:
        self.episodes_done += len(ended.reward)
        if self.episodes_done <= self.most_kept:
            self._episodes.append(ended)

    def _publish(self) -> None:
        if self.learner.own:
            self.q[:] = self._agent.memory.table()

    def _log_room(self, steps: int) -> int:
        """A late update waits on a step of the episode in hand."""
        waiting = (int(self._cursor[loop.LENGTH]) + steps) * self.learner.needs_episodes
        return (self.stride + waiting) * len(LOG_FIELDS)

    def _new_log(self, steps: int) -> Floats:
        if not self._agent.logs:
            return _NO_FIGURES
        log = np.full(1 + steps * self.stride * len(LOG_FIELDS) + self._log_room(steps), np.nan)
        log[0] = 1
        return log

    def _keep_log(self, log: Floats) -> None:
        if len(log):
            self.log.append((self.model, log[1 : int(log[0])].reshape(-1, len(LOG_FIELDS)).copy()))
