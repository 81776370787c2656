"""Why a learned policy falls short, and what to change."""

import numpy as np

from qldsl.experiment.grading import Grade
from qldsl.experiment.run import Run
from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import Cause
from qldsl.settings import ON_POLICY, Value
from qldsl.solve.chain import Chain, evenly
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import ties
from qldsl.support.words import counted, figure, listed


def of_the_world(optimum: Optimum) -> list[Cause]:
    starts = optimum.starts
    if not (optimum.survey.reaches_goal[starts] & ~optimum.arrives[starts]).any():
        return []
    why = "the optimum itself never finishes: a loop or a trap pays better than the goal"
    return [
        Cause(
            "optimum-never-finishes",
            why,
            "raise the discount or the goal's reward, or make that loop or trap cost more",
        )
    ]


def of_the_run(run: Run, grade: Grade) -> list[Cause]:
    if grade.optimal:
        return []
    model, tally, learner = run.model, run.engine.tally, run.learner
    samples = model.over_outcomes(np.add, tally)
    is_automatic = not learner.budget
    more = f"`--{learner.budget} {10 * learner.whole(learner.budget)}`" if learner.budget else "another `--seed`"
    if is_automatic and not run.gave_up:
        if not run.finished:
            return [Cause("still-moving", "the run was stopped while the values still moved", "let it finish")]
        why = "the run stops once the loss is within 1%, and sampling noise still hides some near ties"
        return [Cause("near-ties", why, "`qldsl solve` gives the exact policy")]
    if run.optimum.arrives[run.optimum.starts].any() and not tally[model.goals[model.next_state]].any():
        mend = f"train for longer, with {more}"
        if learner.budget in ("episodes", "steps"):
            mend += "; add `--starts anywhere`" if "starts" not in learner.settings else ""
            mend += "; raise `--limit`" if learner.whole("limit") < 4 * model.n_states else ""
        return [Cause("goal-never-reached", "training never reached the goal", mend + "; or drop the budget")]

    causes = []
    unseen = grade.mistaken & ~model.over_pairs(np.logical_or, samples > 0)
    if unseen.any():
        why = f"{counted(int(unseen.sum()), 'state')} on the way {'was' if unseen.sum() == 1 else 'were'} never visited"
        mend = f"train with `--starts anywhere`, a higher `--explore`, or {more}"
        causes.append(Cause("states-never-visited", f"{why}: {_some(model, unseen)}", mend))
    if learner.method in ON_POLICY and _suits_its_exploration(run):
        explore = learner.settings["explore"]
        why = f"Sarsa is right for its own exploration: with explore {explore}, the optimal policy would earn less"
        return [
            *causes,
            Cause("on-policy", why, f'let exploration fade, with `--explore "{_fading(explore)}"`, or use q-learning'),
        ]
    seen = grade.mistaken & ~unseen
    rate = learner.settings["rate"]
    if rate.kind in ("number", "schedule") and _is_noisy(run, seen, samples, rate.last):
        why = f"a constant rate of {figure(rate.last)} is too noisy for this much chance, so the values never settle"
        mend = f'use `--rate {figure(rate.last / 10)}`, or one that falls, such as `--rate "{figure(rate.last)} -> 0"`'
        causes.append(Cause("rate-too-noisy", why, mend))
    elif _is_overvalued(run, grade):
        why = "at discount 1, values that are too high keep themselves alive in a loop that pays nothing"
        causes.append(Cause("free-loop", why, "use `--initial 0` and a lower `--rate`, or a discount below 1"))
    elif rate.kind == "number" and rate.first == 0:
        causes.append(Cause("rate-zero", "at rate 0 nothing is learned", "raise `--rate`"))
    elif seen.any() or not causes:
        neglected = model.over_pairs(np.maximum, np.where(run.optimum.table.best, samples, 0))[seen]
        mend = f"train for longer, with {more}"
        if learner.budget in ("episodes", "steps") and len(neglected) and np.median(neglected) < 10:
            mend += ", or raise `--explore`: the best action was seldom tried"
        why = f"the {'budget' if learner.budget else 'run'} ended while the values still moved"
        causes.append(Cause("still-moving", why, mend))
    return causes


def _some(model: Model, states: Mask) -> str:
    found = np.flatnonzero(states)
    return listed(model.names(found[:5]), len(found))


def _fading(explore: Value) -> str:
    first = figure(explore.first)
    return f"softmax {first} -> {figure(explore.first / 100)}" if explore.kind == "softmax" else f"{first} -> 0"


def _suits_its_exploration(run: Run) -> bool:
    """Whether, while both explore as the learner does, its table earns more than the exact one."""
    model, optimum, explore = run.model, run.optimum, run.learner.settings["explore"]
    if not explore.last or not len(optimum.starts):
        return False

    def earnings(q: Floats) -> float:
        values, best = ties(model, q, optimum.tolerance)
        if explore.kind == "softmax":
            weights = np.nan_to_num(np.exp((q - model.for_pairs(values)) / explore.last))
            weights /= model.for_pairs(np.maximum(model.over_pairs(np.add, weights), 1e-300))
        else:
            weights = (1 - explore.last) * evenly(model, best) + explore.last * evenly(model, model.live)
        return float(Chain(model, model.goals, weights, optimum.starts).values().mean())

    own, exact = earnings(run.engine.q), earnings(optimum.table.q)
    return own > exact + 1e-3 * abs(exact)


def _is_noisy(run: Run, states: Mask, samples: Ints, rate: float) -> bool:
    """Whether, in most of these states, entries have had time to settle and chance keeps them moving."""
    model, exact = run.model, run.optimum.table
    if not rate or not model.has_chance:
        return False
    states = states if states.any() else run.optimum.route
    surprise = model.reward + model.discount * exact.values[model.next_state] - model.for_outcomes(exact.q)
    # An average that forgets at rate α keeps α / (2 − α) of its samples' variance.
    jitter = np.sqrt(rate / (2 - rate) * np.nan_to_num(model.average(surprise**2)))
    noise = np.max(jitter, where=samples * rate >= 3, initial=0.0)
    gap = model.over_pairs(np.fmin, np.where(exact.best, np.inf, model.for_pairs(exact.values) - exact.q))
    settled = model.over_pairs(np.maximum, samples) * rate >= 3
    return bool(states.any() and np.mean((settled & (gap < 3 * noise))[states]) >= 0.5)


def _is_overvalued(run: Run, grade: Grade) -> bool:
    model = run.model
    if model.discount < 1 or not grade.stuck.any():
        return False
    looping = grade.taken & model.for_pairs(grade.stuck) & (model.expected_reward == 0)
    return bool(looping.any() and (run.engine.q[looping] > run.optimum.table.q[looping]).all())
