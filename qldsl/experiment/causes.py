"""A run's verdict: why it falls short, and what to change."""

import math

import numpy as np

from qldsl.experiment.advice import USE_BATCH, Adviser
from qldsl.experiment.grading import Grade, is_within_leeway, mean_over_starts
from qldsl.experiment.run import Run
from qldsl.learn.batch import BatchQ
from qldsl.learn.simulator import is_chancy
from qldsl.learn.training import Training
from qldsl.model.rows import Floats, Ints, Mask
from qldsl.report import Cause, Table, Verdict
from qldsl.settings import RANDOM_POLICY, Value
from qldsl.solve.chain import Chain, normalised
from qldsl.solve.optimum import Optimum
from qldsl.solve.ties import as_mask, ties
from qldsl.support.words import counted, figure, listed

_LONGER = "train for longer"


def verdict_of(run: Run, table: Table) -> Verdict:
    engine, model, optimum = run.engine, run.model, run.optimum
    if isinstance(engine, Training) and engine.predicts:
        return _of_prediction(engine)
    grade = Grade(optimum, as_mask(model, table.chosen))
    is_table_close = is_within_leeway(optimum, table.q, optimum.survey.usable & model.for_pairs(optimum.reached))
    off = "" if grade.close and is_table_close else f"{'Q' if grade.close else 'the policy'} is more than 1% off"
    if isinstance(engine, BatchQ):
        verdict = grade.verdict(table.q, ~np.isnan(table.q), engine.updates, _of_batch(engine, grade))
        verdict = verdict._replace(samples=engine.samples)
    else:
        verdict = grade.verdict(table.q, engine.known, engine.updates, _of_training(run, engine, grade))
        off += f"; to learn the whole table to within 1%, {USE_BATCH}" * (bool(off) and run.course.suits_batch)
    return verdict._replace(causes=verdict.causes + of_the_world(optimum), off=off)


def of_the_world(optimum: Optimum) -> list[Cause]:
    starts = optimum.starts
    if not (optimum.survey.reaches_goal[starts] & ~optimum.arrives[starts]).any():
        return []
    why = "the optimum itself never finishes: a loop or a trap pays better than the goal"
    mend = "raise the discount or the goal's reward, or make that loop or trap cost more"
    return [Cause("optimum-never-finishes", why, mend)]


def _of_prediction(engine: Training) -> Verdict:
    """Against the policy's exact values, in the states that training can reach under it."""
    model, (states, exact, leeway) = engine.model, engine.truth
    errors, known = np.abs(engine.q[states] - exact), engine.known[states]
    close, causes = bool((errors <= leeway).all()), _of_divergence(engine)
    if np.isnan(engine.stage.policy_table.values[engine.stage.starts]).any():
        why = "at discount 1 this policy may never finish, so it has no value at a start"
        close, causes = (
            False,
            [*causes, Cause("policy-never-finishes", why, "lower the discount, or change the policy")],
        )
    errors = errors[known]
    return Verdict(
        None, None, [], model.names(states[~known]), None, engine.updates, close, causes,
        off="" if close or not len(states) else "V is more than 1% off",
        policy=engine.learner.settings["policy"].text if "policy" in engine.learner.settings else RANDOM_POLICY,
        v_error=float(errors.max()) if len(errors) else None,
        rms_error=float(np.sqrt(np.mean(errors**2))) if len(errors) else None,
    )  # fmt: skip


def _of_divergence(engine: Training) -> list[Cause]:
    """Values that are far past all that the rewards could add up to."""
    if engine.learner.variant != "lambda":
        return []
    given = np.nanmax(np.abs(engine.course.warm)) if engine.course.warm is not None else 0.0
    initial = engine.learner.settings["initial"]
    bound = max(
        np.abs(engine.model.reward).max(), engine.stage.noise.max(initial=0), -initial.first, initial.last, given
    )
    why = "the values have diverged: at this rate, accumulating traces overshoot"
    has_diverged = np.abs(engine.q).max() > 10 * bound * (1 + engine.steps)
    return [Cause("diverged", why, "lower `rate` or `lambda`")] * bool(has_diverged)


def _of_batch(engine: BatchQ, grade: Grade) -> list[Cause]:
    if not engine.finished:
        return [Cause("still-moving", "the run was stopped while the values still moved", "let it finish")]
    if engine.gave_up:
        why = f"the table turns on chances too small to measure in {counted(engine.n, 'sample')} of each action"
        return [Cause("too-rare", why, "`qldsl solve` gives the exact table")]
    why = "the run stops once the loss is within 1%, and sampling noise still hides some near ties"
    return [] if grade.optimal else [Cause("near-ties", why, "`qldsl solve` gives the exact policy")]


def _of_training(run: Run, engine: Training, grade: Grade) -> list[Cause]:
    if (diverged := _of_divergence(engine)) or grade.optimal:
        return diverged
    model, learner, optimum, samples = run.model, run.learner, run.optimum, engine.visits
    adviser = Adviser(run)
    advise, longer, wider = adviser.advise, adviser.longer, {**adviser.wider, **adviser.longer}
    if learner.settings.get("rate") == Value.of(0):
        faster = {"rate": Value.of(0.1 if is_chancy(model) else 1)}
        return [Cause("rate-zero", "at rate 0 nothing is learned", advise("raise the rate", faster, faster | wider))]
    if optimum.arrives[optimum.starts].any() and not engine.tally[model.goals[model.next_state]].any():
        why = "training never reached the goal" + " as it now stands" * bool(engine.stage_number)
        return [Cause("goal-never-reached", why, advise(_LONGER, longer, wider))]
    if learner.own:  # nothing is known of how it learns
        return []
    rate, unseen = learner.settings["rate"], grade.mistaken & ~model.over_pairs(np.logical_or, engine.known)
    seen = grade.mistaken & ~unseen
    if learner.entry.on_policy and _suits_its_exploration(run):
        why = f"with explore {learner.settings['explore']}, the optimal policy would earn less"
        other = {"method": "q-learning"}
        mend = advise("use a method that learns the best policy however it explores", other, {**other, **wider})
        name = "Monte Carlo" if learner.method == "monte-carlo" else "Sarsa"
        return [Cause("on-policy", f"{name} is right for its own exploration: {why}", mend)]
    if learner.variant == "bonus" and not unseen.any() and (engine.q > optimum.table.q + optimum.leeway).any():
        why, none = "the bonus for what has gone untried is part of Q, which it keeps too high", {"bonus": Value.of(0)}
        return [Cause("bonus", why, advise("lower the bonus", none, {**none, **longer}))]
    if _is_overvalued(run, grade):
        why = "at discount 1, values that are too high keep themselves alive in a loop that pays nothing"
        low = {"initial": Value.of(_round_away(min(np.nanmin(optimum.table.values), 0)))}
        return [Cause("free-loop", why, advise("start from below", low, low | wider))]
    if learner.budget != "sweeps" and seen.any() and _has_settled_for_less(run, grade, samples):
        why = "it has settled on the first way that it found, and its exploration is too little to find a better one"
        high = {"initial": Value.of(_round_away(max(np.nanmax(optimum.table.q), 0)))}
        mend = advise("explore more, as from an optimistic start", high, {**high, **longer}, high | wider)
        return [Cause("too-little-exploration", why, mend)]

    causes = []
    if count := int(unseen.sum()):
        why = f"{counted(count, 'state')} on the way {'was' if count == 1 else 'were'} never visited"
        names = listed(model.names(np.flatnonzero(unseen)[:5]), count)
        causes.append(Cause("states-never-visited", f"{why}: {names}", advise(f"{_LONGER} and more widely", wider)))
    if rate.kind in ("number", "schedule") and _is_noisy(run, seen, samples, rate.last):
        why = f"a constant rate of {figure(rate.last)} is too noisy for this much chance, so the values never settle"
        falling = {"rate": Value("schedule", min(rate.last, 0.1), 0)}
        causes.append(Cause("rate-too-noisy", why, advise("let the rate fall", falling, {**falling, **longer})))
    elif seen.any() or not causes:
        causes.append(
            Cause("still-moving", "the budget ended while the values still moved", advise(_LONGER, longer, wider))
        )
    return causes


def _round_away(number: float) -> float:
    """To one digit, away from zero."""
    unit = 10.0 ** math.floor(math.log10(abs(number) or 1))
    return math.copysign(math.ceil(abs(number) / unit) * unit, number)


def _has_settled_for_less(run: Run, grade: Grade, samples: Ints) -> bool:
    """Whether, along its own way, the table already says what the policy earns, so that nothing there moves."""
    way = grade.taken & run.model.for_pairs(grade.reached)
    states = run.model.pair_state[way]
    errors = np.abs(run.engine.q[way] - grade.values[states])
    is_well_trodden = len(states) == np.count_nonzero(grade.reached) and samples[way].min(initial=10) >= 10
    return bool(is_well_trodden and (errors <= 0.02 * run.optimum.sizes[states]).all())


def _suits_its_exploration(run: Run) -> bool:
    """Whether, while both explore as the learner does, its table earns more than the exact one."""
    model, optimum, explore = run.model, run.optimum, run.learner.settings["explore"]
    if not explore.last or explore.kind == "ucb" or not len(optimum.starts):
        return False

    def earnings(q: Floats) -> float:
        values, best = ties(model, q)
        if explore.kind == "softmax":
            weights = normalised(model, np.nan_to_num(np.exp((q - model.for_pairs(values)) / explore.last)))
        else:
            weights = (1 - explore.last) * normalised(model, best) + explore.last * normalised(model, model.live)
        return mean_over_starts(optimum, Chain(model, model.goals, weights, optimum.starts).values())

    own, exact = earnings(run.engine.q), earnings(optimum.table.q)
    return own > exact + 1e-3 * abs(exact)


def _is_noisy(run: Run, states: Mask, samples: Ints, rate: float) -> bool:
    """Whether, in most of these states, entries have had time to settle and chance keeps them moving."""
    model, exact = run.model, run.optimum.table
    if not rate or not is_chancy(model):
        return False
    states = states if states.any() else run.optimum.route
    surprise = model.reward + model.discount * exact.values[model.next_state] - model.for_outcomes(exact.q)
    variance = 0.0 if model.noise is None else model.noise**2
    # An average that forgets at rate α keeps α / (2 − α) of its samples' variance.
    jitter = np.sqrt(rate / (2 - rate) * np.nan_to_num(model.average(surprise**2 + variance)))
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
