"""Reads the `reward` statements and the discount."""

import math

import numpy as np

from qldsl.compiler.plan import Ends, Pay
from qldsl.compiler.resolve.links import Links
from qldsl.model.model import PlainReward
from qldsl.model.rows import Ints
from qldsl.source.diagnostics import Span
from qldsl.support.words import figure
from qldsl.syntax import statements as st


def read_pay(links: Links, ends: Ends, traps: list[tuple[st.Trap, Ints]]) -> Pay:
    scope, places, numbers = links.scope, links.places, links.places.numbers
    entering = np.full(links.layout.n_places, math.nan)
    paid = [(places.resolve(s.places), numbers.reward(s.number)) for s in scope.all(st.RewardEntering)]
    sources: list[tuple[Ints | None, float, Span]] = [
        (where, reward, statement.span) for (where, reward), statement in zip(paid, scope.all(st.RewardEntering))
    ]
    paid += [(where, numbers.stated(scope.clauses(trap.clauses, "a trap", "reward"))) for trap, where in traps]
    for where, reward in paid:
        if not math.isnan(reward):
            entering[where] = np.nan_to_num(entering[where]) + reward
    bump = scope.only(scope.all(st.RewardBumping), "`reward … bumping`")
    bumping = numbers.reward(bump.number) if bump else math.nan

    if per := scope.only(scope.all(st.RewardPer), "`reward … per`"):
        plain = PlainReward(numbers.reward(per.number), per.unit)
        if per.unit == "closeness":
            _check_closeness(links, ends, per)
    else:
        stated = [bumping, *(reward for _, reward in paid), *(goal.reward for goal in ends.goals)]
        stated += [branch.reward for rule in links.rules for branch in rule.branches]
        plain = PlainReward(0.0 if any(reward > 0 for reward in stated) else -1.0, "step")

    is_certain = not (numbers.failed or places.failed or scope.is_broken("reward", "goal", "door", "action", "trap"))
    for trap, where in traps:
        if is_certain and plain.amount < 0 and np.isnan(entering[where]).any():
            start, end = scope.problems.source.closed(trap.span)
            code = scope.problems.source.text[start:end]
            whole_line = not code.lower().endswith((",", " or"))
            scope.problems.error(
                trap.span,
                f"this trap is free and steps cost {figure(-plain.amount)}, so the agent would jump in to save steps",
                "give it a reward",
                write=f"{code} reward {figure(100 * plain.amount)}" if whole_line else None,
            )
    discount = scope.only(scope.all(st.Discount), "`discount`")
    stated_discount = numbers.share(discount.number, "the discount") if discount else None
    sources += [(None, reward, s.span) for s, reward in ((bump, bumping), (per, plain.amount)) if s]
    return Pay(entering, bumping, links.inventory.item_rewards, plain, stated_discount, sources)


def _check_closeness(links: Links, ends: Ends, per: st.RewardPer) -> None:
    if links.layout.rooms.count:
        message = "closeness is measured on a grid, and this world has rooms"
        links.problems.error(per.span, message, "use `per step`, or remove the rooms")
    elif not ends.goals and not links.scope.is_broken("goal") and not links.places.drawing.failed:
        links.problems.error(per.span, "closeness needs a goal to be close to", "name one", add=["goal any"])
