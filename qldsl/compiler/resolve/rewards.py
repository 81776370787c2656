"""Reads the `reward` statements, and gathers the rewards of items and ends."""

import numpy as np

from qldsl.compiler.formulas import UNKNOWN, Formula, Read, constant
from qldsl.compiler.plan import REWARD, Ends, Payment, Rewards, Ways
from qldsl.compiler.resolve.actions import ActionNames
from qldsl.compiler.resolve.conditions import Declared
from qldsl.model.rows import marked
from qldsl.source.diagnostics import NOWHERE, Problems
from qldsl.support.words import figure
from qldsl.syntax import statements as st


def read_rewards(declared: Declared, names: ActionNames, ways: Ways, ends: Ends) -> Rewards:
    program, _, places, _ = declared
    payments = _payments(declared, names, ends)
    amounts = [payment.amount for payment in payments if payment.event != "item"]
    for branch in (branch for rule in ways.rules for branch in rule.branches):
        amounts += [_own_line(step.formulas[0]) for step in branch.script if step.target == REWARD]
    if per := program.only(program.all(st.RewardPer), "`reward … per`"):
        plain = declared.reward(per.number)
        if per.unit == "closeness":
            _check_closeness(declared, ends, per)
    elif UNKNOWN in amounts or program.lacks("reward", "goal", "door", "action", "trap"):
        plain = UNKNOWN
    else:
        known = [constant(amount) for amount in amounts]
        plain = (0.0,) if any((each or 0) > 0 for each in known) else () if None in known else (-1.0,)

    entered = [payment.where for payment in payments if payment.event == "entering"]
    is_paid = marked(places.layout.n_places, np.concatenate([np.zeros(0, int), *entered]))
    traps = [end for end in ends.ranked if not end.is_goal and not end.reward and all(map(len, entered))]
    free = [trap.span for trap in traps if trap.places is None or not is_paid[trap.places].all()]
    rewards = Rewards(payments, plain, per.unit if per else "step", per.number.span if per else NOWHERE, free)
    refuse_free_traps(rewards, constant(plain) or 0, program.problems)
    return rewards


def refuse_free_traps(rewards: Rewards, plain: float, problems: Problems) -> None:
    for span in rewards.free_traps if plain < 0 else ():
        is_whole_line = span.text and not span.text.lower().endswith((",", " or"))
        problems.error(
            span,
            f"this trap is free and steps cost {figure(-plain)}, so the agent would jump in to save steps",
            "give it a reward",
            write=f"{span.text} reward {figure(100 * plain)}" if is_whole_line else None,
        )


def _own_line(total: Formula) -> Formula:
    return total[1:-1] if total[0] == Read("local", REWARD) else total


def _payments(declared: Declared, names: ActionNames, ends: Ends) -> list[Payment]:
    program, _, places, inventory = declared
    payments = [
        Payment(event, places.resolve(each.places), declared.reward(each.number), each.span)
        for event, statements in (
            ("entering", program.each(st.RewardEntering)),
            ("leaving", program.each(st.RewardLeaving)),
        )
        for each in statements
    ]
    for taking in program.each(st.RewardTaking):
        numbers = np.array([number for form in taking.actions for number in names.find(form)], int)
        payments.append(Payment("taking", numbers, declared.reward(taking.number), taking.span))
    if bump := program.only(program.all(st.RewardBumping), "`reward … bumping`"):
        payments.append(Payment("bumping", np.zeros(1, int), declared.reward(bump.number), bump.span))
    for item in program.all(st.Item):
        if clause := program.clauses(item.clauses, "an item").get("reward"):
            bits = np.flatnonzero([each is item for each in inventory.item_statements])
            payments.append(Payment("item", bits, declared.reward(clause.value), item.span))
    paying = [(index, end) for index, end in enumerate(ends.ranked) if end.reward]
    return payments + [Payment("end", np.array([index]), end.reward, end.span) for index, end in paying]


def _check_closeness(declared: Declared, ends: Ends, per: st.RewardPer) -> None:
    program, _, places, _ = declared
    if places.rooms.count:
        message = "closeness is measured on a grid, and this world has rooms"
        program.problems.error(per.span, message, "use `per step`, or remove the rooms")
    elif (
        all(goal.places is None for goal in ends.goals) and not program.lacks("goal") and not places.drawing.is_unknown
    ):
        program.problems.error(per.span, "closeness needs a goal to be close to", "name one", add=["goal any"])
