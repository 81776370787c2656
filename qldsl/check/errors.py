"""The errors that only a whole model shows."""

import numpy as np

from qldsl.compiler.compile import Compiled
from qldsl.compiler.formulas import Formula, constant
from qldsl.compiler.plan import REWARD, End
from qldsl.model.model import Model
from qldsl.model.rows import Ints
from qldsl.solve.gains import gaining_loop
from qldsl.solve.optimum import Optimum
from qldsl.source.diagnostics import NOWHERE, Problems, Span
from qldsl.support.progress import stage
from qldsl.support.words import listed
from qldsl.syntax import statements as st


@stage("checking")
def check_errors(compiled: Compiled, optimum: Optimum, problems: Problems, may_be_endless: bool) -> None:
    model, survey, goals = compiled.model, optimum.survey, goals_of(compiled)
    if goals and not survey.reaches_goal[model.starts].any():
        hint = "check the direction of each door, and any obstacle, wall, lock or `needs` on the way"
        problems.error(
            goals[0].span, f"no start can reach a goal: there is no way from {some_names(model, model.starts)}", hint
        )
    elif not may_be_endless:
        check_finite(compiled, optimum, problems)


def check_finite(compiled: Compiled, optimum: Optimum, problems: Problems) -> None:
    model, survey = compiled.model, optimum.survey
    if model.discount == 1 and not survey.reaches_end[model.starts].any():
        stated = next((s for s in compiled.statements if isinstance(s, st.Discount)), None)
        problems.error(
            stated.span if stated else NOWHERE,
            "with discount 1 episodes must be able to end, and here they cannot",
            "add a goal that is not `continuing`, or lower the discount",
            write="discount 0.9" if stated else None,
        )
    elif model.discount == 1 and len(loop := gaining_loop(model)):
        paying = int(loop[model.expected_reward[loop].argmax()])
        problems.error(
            _cause_of_reward(compiled, paying),
            f"with discount 1, the loop through {some_names(model, model.pair_state[loop])} gains without end",
            "make the loop cost as much as it pays, pay only once with an `item`, or use a discount below 1",
        )


def goals_of(compiled: Compiled) -> list[End]:
    if compiled.plan:
        return compiled.plan.ends.goals
    places = compiled.model.state_place[compiled.model.goals]
    return [End(True, places)] if len(places) else []


def some_names(model: Model, states: Ints) -> str:
    return listed(model.names(states[:5]), len(states))


def _cause_of_reward(compiled: Compiled, pair: int) -> Span:
    """The statement that most likely pays this pair."""
    model, plan = compiled.model, compiled.plan
    if plan is None:
        return NOWHERE
    place = int(model.state_place[model.pair_state[pair]])
    landings = model.state_place[model.next_state[model.outcomes(pair)]]
    ways, name = plan.ways, model.pair_name(pair)
    actions = {None, model.pair_action[pair], ways.named.get(name), ways.named.get(name.partition("(")[0])}
    rules = [rule for landing in landings.tolist() for rule in ways.graph.get_edge_data(place, landing, default=())]
    bundles = (bundle for bundle in ways.bundles if place in bundle.sources)
    rules += [bundle.rule for bundle in bundles if bundle.targets is None or np.isin(landings, bundle.targets).any()]
    for rule in (ways.rules[index] for index in sorted(rules, reverse=True)):
        paid = (step.formulas[0] for branch in rule.branches for step in branch.script if step.target == REWARD)
        if rule.action in actions and any(map(_may_pay, paid)):
            return rule.span
    for goal in plan.ends.goals:
        if goal.continuing and _may_pay(goal.reward) and (goal.places is None or np.isin(landings, goal.places).any()):
            return goal.span
    about = {"entering": landings.tolist(), "leaving": [place], "taking": actions, "bumping": [0]}
    for payment in plan.rewards.payments:
        if _may_pay(payment.amount) and not set(about.get(payment.event, ())).isdisjoint(payment.where.tolist()):
            return payment.span
    if _may_pay(plan.rewards.plain):
        return next(s.span for s in compiled.statements if isinstance(s, st.RewardPer))
    return next((s.span for s in compiled.statements if isinstance(s, st.Discount)), NOWHERE)


def _may_pay(amount: Formula) -> bool:
    return bool(amount) and ((value := constant(amount)) is None or value > 0)
