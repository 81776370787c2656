"""Tests `expect` lines against the exact optimum."""

import re
from itertools import pairwise

import numpy as np

from qldsl.compiler.compile import Compiled
from qldsl.compiler.resolve.claims import Claim
from qldsl.model.model import Model
from qldsl.model.rows import Floats
from qldsl.solve.chain import Chain, normalised
from qldsl.solve.optimum import Optimum
from qldsl.source.diagnostics import Problems
from qldsl.support.words import figure, listed, written
from qldsl.syntax import statements as st

_CELL_OR_MEMBER = re.compile(r"[\w-]*\(-?\d+(,-?\d+)*\)")


def check_claims(compiled: Compiled, optimum: Optimum, problems: Problems) -> None:
    model = optimum.model
    for claim in compiled.claims:
        statement = claim.statement
        for diagnostic in claim.missing:
            problems.add(diagnostic)
        if claim.missing:
            continue
        place = claim.places[0] if claim.places else int(model.state_place[model.starts[0]])
        if (state := model.fresh_state(place, claim.goal, claim.holdings)) is None:
            _refuse_missing(model, problems, claim, place)
        elif isinstance(statement, st.ExpectNumber):
            policy = compiled.policies[statement.policy.text] if statement.policy else None
            _check_number(optimum, policy, problems, claim, statement, state)
        elif isinstance(statement, st.ExpectBest):
            _check_best(optimum, problems, claim, statement, state)
        else:
            _check_path(optimum, problems, claim, statement, state)


def _refuse_missing(model: Model, problems: Problems, claim: Claim, place: int) -> None:
    if any(claim.holdings):
        where = model.layout.name(place) + model.layer_name(int(model.layers.starting(claim.holdings)[0]))
        hint = "it never arises from any place with empty hands and starting values; `with` leaves the rest at those"
    else:
        where = model.layout.name(place) + ("" if claim.goal is None else f" to {model.layout.name(claim.goal)}")
        hint = "claims start with empty hands, so not at a lock or a portal; and a goal must be one of the world's"
    problems.error(claim.statement.span, f"there is no state at {where} to make a claim about", hint)


def _measured(optimum: Optimum, policy: Floats | None, measure: str, state: int, pair: int) -> tuple[float, float]:
    """The figure, and the size that its accuracy is a share of."""
    model = optimum.model
    if policy is None and measure in ("value", "q"):
        true = optimum.table.q[pair] if measure == "q" else optimum.table.values[state]
        return float(true), max(optimum.sizes[state], abs(true))
    weights = normalised(model, optimum.taken) if policy is None else policy * model.live
    if measure == "q" and not model.ends[state]:
        outcomes = model.outcomes(pair)
        landings, which = np.unique(model.next_state[outcomes], return_inverse=True)
        ahead = Chain(model, model.goals, weights, landings).values()[which]
        true = model.chance[outcomes] @ (model.reward[outcomes] + model.discount * ahead)
    else:
        chain = Chain(model, model.goals, weights, np.array([state]))
        true = {"steps": chain.steps, "success": chain.success}.get(measure, chain.values)()[0]
    return float(true), abs(true)


def _check_number(
    optimum: Optimum, policy: Floats | None, problems: Problems, claim: Claim, statement: st.ExpectNumber, state: int
) -> None:
    model, name, measure = optimum.model, optimum.model.name(state), statement.measure
    offered = dict(zip(model.pair_names(np.array(model.pairs(state))), model.pairs(state)))
    action = next((each for names in claim.actions[:1] for each in names if each in offered), None)
    if statement.action and (action is None or len(claim.actions) > 1):
        hint = f"name one of {listed(list(offered), most=10, joint='or')}"
        problems.error(statement.action.span, f"{name} has no action `{statement.action.span.text}`", hint)
        return
    true, size = _measured(optimum, policy, measure, state, offered.get(action or "", 0))
    subject = {
        "value": "the value at", "q": f"the Q of {action} at", "steps": "the mean number of steps from",
        "success": "the chance of success from",
    }[measure] + f" {name}{f' under {statement.policy.text}' if statement.policy else ''} is"  # fmt: skip
    if (np.isnan(true) and measure in ("value", "q")) or (policy is None and np.isnan(optimum.table.values[state])):
        message = f"{name} cannot finish, so it has no value and no policy"
        if action or statement.policy:
            message = f"{subject} undefined, since the episode may never end"
        problems.error(statement.span, message, "with discount 1, only policies that end for certain count")
        return
    if np.isnan(true):
        hint = f'`qldsl solve` with `--from "{name}"` shows where it goes'
        problems.error(statement.span, f"from {name} the policy may go on for ever, so its steps are endless", hint)
    elif abs(true - claim.number) > claim.within * (1 + 1e-9) + optimum.tolerance * size:
        shown = next(
            figure(true, digits) for digits in (6, 10, 17) if figure(true, digits) != figure(claim.number, digits)
        )
        message = f"{subject} {shown}, not {figure(claim.number, 15)}"
        exact = f"{true:.6f}".rstrip("0").rstrip(".") if abs(true) > 0.01 else figure(true)
        problems.error(statement.number.span, message, "if the world is right,", write=exact)


def _best_names(optimum: Optimum, state: int) -> list[str]:
    return [optimum.model.pair_name(pair) for pair in optimum.model.pairs(state) if optimum.table.best[pair]]


def _check_best(optimum: Optimum, problems: Problems, claim: Claim, statement: st.ExpectBest, state: int) -> None:
    model = optimum.model
    offered = set(model.pair_names(np.array(model.pairs(state))))
    claimed = [next((name for name in names if name in offered), names[0]) for names in claim.actions]
    best = _best_names(optimum, state)
    if set(claimed) == set(best):
        return
    span = statement.actions[0].span.to(statement.actions[-1].span)
    if not best:
        why = "ends the episode" if model.ends[state] else "cannot finish"
        problems.error(
            span, f"{model.name(state)} {why}, so it has no best action", "make the claim about another place"
        )
        return
    verb = "is" if len(best) == 1 else "are"
    message = f"the best at {model.name(state)} {verb} {listed(best)}, not {listed(claimed)}"
    is_bare = [_CELL_OR_MEMBER.fullmatch(name) and model.layout.rooms.find(name) is None for name in best]
    write = ", ".join(name if bare else written(name) for name, bare in zip(best, is_bare))
    problems.error(span, message, "if the world is right,", write=write)


def _check_path(optimum: Optimum, problems: Problems, claim: Claim, statement: st.ExpectPath, state: int) -> None:
    model, states = optimum.model, {state}
    for (_, place), form in zip(pairwise(claim.places), statement.places[1:]):
        pairs = [pair for here in states for pair in model.pairs(here) if optimum.table.best[pair]]
        landings = {landing for pair in pairs for landing in model.landings(pair)}
        here, states = (
            model.name(min(states)),
            {s for s in landings if model.state_place[s] == place and s < model.n_listed},
        )
        if not states:
            others = model.layout.names(np.unique(model.state_place[list(landings)]))
            hint = f"the optimum goes on to {listed(others, joint='or')}" if others else "the policy stops there"
            problems.error(form.span, f"no optimal action leads from {here} to {model.layout.name(place)}", hint)
            return
