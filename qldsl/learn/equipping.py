"""An agent for a run: at its start, and again when its world changes."""

from typing import Any

import numpy as np

from qldsl.learn import agent as agents
from qldsl.learn.agent import Agent, Shape
from qldsl.learn.course import Course, Stage
from qldsl.learn.loop import method_module
from qldsl.learn.methods.own import Guest
from qldsl.learn.table import QTable, copy_of, new_table
from qldsl.model.rows import Floats
from qldsl.settings import USUAL_EXPONENT, Value
from qldsl.support.chance import draw

_ZERO = Value.of(0)
_SMALL_TABLE = 100_000
_RATES = {"average": agents.AVERAGE, "falling": agents.POWER}
_EXPLORING = {"softmax": agents.SOFTMAX, "ucb": agents.UCB}


def first_agent(course: Course, seed: int, logs: bool) -> tuple[Agent, bool]:
    """And whether it predicts."""
    learner, stage = course.learner, course.stages[0]
    model, module, predicts = stage.model, method_module(course.module), course.predicts
    memory: Any = 0
    if learner.own:
        memory = Guest(learner, [each.model for each in course.stages], seed)
        predicts = memory.predicts
    elif hasattr(module, "remember"):
        memory = module.remember(_shape(course, stage, predicts), learner)
    rate, explore = learner.settings.get("rate", _ZERO), learner.settings.get("explore", _ZERO)
    is_usual = rate.kind == "falling" and rate.first == USUAL_EXPONENT
    agent = Agent(
        table=_first_table(course, seed, predicts),
        memory=memory,
        n_states=model.n_states,
        n_actions=model.n_pairs,
        discount=float(model.discount),
        rate=rate.first,
        rate_kind=agents.FALLING if is_usual else _RATES.get(rate.kind, agents.SCHEDULED),
        explore=explore.first,
        explore_cut=0,
        explore_kind=_EXPLORING.get(explore.kind, agents.EPSILON),
        taken=np.zeros(model.n_pairs * (explore.kind == "ucb"), np.int64),
        policy=stage.policy_lottery if predicts and not learner.own else 0,
        planning=learner.whole("planning"),
        key=draw(1, seed) >> 1,
        logs=logs,
        log=np.zeros(0),
    )
    return agent, predicts


def carried_agent(course: Course, stage: Stage, seed: int, old: Agent, predicts: bool) -> Agent:
    """Its table and its memory go over by name, and new entries start as usual."""
    model, renaming, memory = stage.model, stage.renaming, old.memory
    by_entry = renaming.by_state if predicts else renaming.by_action
    blank, copies = _initial(course, stage, seed, predicts), _copies(course)
    table = _table(stage, np.concatenate([by_entry(q, blank.copy()) for q in np.split(old.table.q, copies)]), predicts)
    for visits, new in zip(np.split(old.table.visits, copies), np.split(table.visits, copies)):
        by_entry(visits, new)
    if isinstance(memory, Guest):
        memory.enter(model)
    elif memory:
        memory = memory.carried(renaming, _shape(course, stage, predicts))
    return old._replace(
        table=table,
        memory=memory,
        n_states=model.n_states,
        n_actions=model.n_pairs,
        discount=float(model.discount),
        taken=renaming.by_action(old.taken, np.zeros(model.n_pairs, np.int64)) if len(old.taken) else old.taken,
        policy=old.policy and stage.policy_lottery,
    )


def is_rare(agent: Agent) -> bool:
    """Whether it needs what only an extended loop has."""
    return agent.logs or bool((agent.rate_kind | agent.explore_kind) & agents.RARE)


def _shape(course: Course, stage: Stage, predicts: bool) -> Shape:
    model = stage.model
    entries = model.n_states if predicts else model.n_pairs
    return Shape(model.n_states, model.n_pairs, entries, model.first_outcome, float(model.discount), course.is_certain)


def _copies(course: Course) -> int:
    return getattr(method_module(course.module), "TABLES", 1)


def _first_table(course: Course, seed: int, predicts: bool) -> QTable:
    if course.first_table:
        return copy_of(course.first_table)
    values = _initial(course, course.stages[0], seed, predicts)
    if course.warm is not None:
        values = np.where(np.isnan(course.warm), values, course.warm)
    table = _table(course.stages[0], np.tile(values, _copies(course)), predicts)
    is_seeded = course.learner.own or course.learner.settings.get("initial", _ZERO).kind == "random"
    if len(table.q) <= _SMALL_TABLE and not is_seeded:
        course.first_table = copy_of(table)
    return table


def _initial(course: Course, stage: Stage, seed: int, predicts: bool) -> Floats:
    initial, live = course.learner.settings.get("initial", _ZERO), ~stage.model.ends if predicts else stage.model.live
    if initial.kind == "random":
        return np.where(live, np.random.default_rng(seed).uniform(initial.first, initial.last, len(live)), 0.0)
    return np.where(live, initial.first, 0.0)


def _table(stage: Stage, entries: Floats, predicts: bool) -> QTable:
    return new_table(np.arange(len(entries) + 1) if predicts else stage.model.first_pair, entries)
