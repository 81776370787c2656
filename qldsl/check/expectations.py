"""Tests `expect` lines against the exact optimum."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from qldsl.compiler.resolve.claims import Claim
from qldsl.solve.chain import Chain, normalised
from qldsl.solve.optimum import Optimum
from qldsl.source.diagnostics import Problems
from qldsl.support.words import figure, listed, written
from qldsl.syntax import statements as st


def check_claims(claims: Sequence[Claim], optimum: Optimum, problems: Problems) -> None:
    model = optimum.model
    for claim in claims:
        statement, state = claim.statement, model.fresh_state(claim.places[0], claim.goal)
        if state is None:
            where = model.layout.name(claim.places[0]) + (
                "" if claim.goal is None else f" to {model.layout.name(claim.goal)}"
            )
            hint = "claims start with empty hands, so not at a lock or a portal; and a goal must be one of the world's"
            problems.error(statement.span, f"there is no state at {where} to make a claim about", hint)
        elif isinstance(statement, st.ExpectNumber):
            _check_number(optimum, problems, claim, statement, state)
        elif isinstance(statement, st.ExpectBest):
            _check_best(optimum, problems, claim, statement, state)
        else:
            _check_path(optimum, problems, claim, statement, state)


def _check_number(optimum: Optimum, problems: Problems, claim: Claim, statement: st.ExpectNumber, state: int) -> None:
    model, name = optimum.model, optimum.model.name(state)
    true = float(optimum.table.values[state])
    if np.isnan(true):
        hint = "with discount 1, only policies that end for certain count"
        problems.error(statement.span, f"{name} cannot finish, so it has no value and no policy", hint)
        return
    subject, size = f"the value at {name} is", optimum.sizes[state]
    if statement.measure != "value":
        chain = Chain(model, model.goals, normalised(model, optimum.taken), np.array([state]))
        true = float((chain.steps() if statement.measure == "steps" else chain.success())[0])
        measure = "mean number of steps" if statement.measure == "steps" else "chance of success"
        subject, size = f"the {measure} from {name} is", true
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
    span = statement.actions[0].span[0], statement.actions[-1].span[1]
    if not best:
        why = "ends the episode" if model.ends[state] else "cannot finish"
        problems.error(
            span, f"{model.name(state)} {why}, so it has no best action", "make the claim about another place"
        )
        return
    verb = "is" if len(best) == 1 else "are"
    message = f"the best at {model.name(state)} {verb} {listed(best)}, not {listed(claimed)}"
    is_cell = [name.startswith("(") and model.layout.rooms.find(name) is None for name in best]
    write = ", ".join(name if cell else written(name) for name, cell in zip(best, is_cell))
    problems.error(span, message, "if the world is right,", write=write)


def _check_path(optimum: Optimum, problems: Problems, claim: Claim, statement: st.ExpectPath, state: int) -> None:
    model, states = optimum.model, {state}
    for (_, place), form in zip(pairwise(claim.places), statement.places[1:]):
        pairs = [pair for here in states for pair in model.pairs(here) if optimum.table.best[pair]]
        landings = {landing for pair in pairs for landing in model.landings(pair)}
        here, states = model.name(min(states)), {s for s in landings if model.state_place[s] == place}
        if not states:
            others = model.layout.names(np.unique(model.state_place[list(landings)]))
            hint = f"the optimum goes on to {listed(others, joint='or')}" if others else "the policy stops there"
            problems.error(form.span, f"no optimal action leads from {here} to {model.layout.name(place)}", hint)
            return
