"""Marks one answer, entry by entry, against the exact optimum."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from qldsl.experiment.answers import Answer
from qldsl.experiment.grading import Grade
from qldsl.model.rows import Floats, Mask
from qldsl.report import Mark, Miss
from qldsl.settings import CLOSE
from qldsl.solve.optimum import Optimum, leeway_of
from qldsl.solve.sweeps import backup
from qldsl.support.words import figure


class Within(NamedTuple):
    """How far a number may miss: by a share of the exact one, or by an amount."""

    size: float = CLOSE
    is_share: bool = True

    def __str__(self) -> str:
        return f"{figure(100 * self.size)}%" if self.is_share else figure(self.size)

    def holds(self, given: Floats, exact: Floats) -> Mask:
        leeway = leeway_of(exact) * (self.size / CLOSE) if self.is_share else self.size
        return np.abs(given - exact) <= leeway + 1e-12 * np.abs(exact)  # 51 is within 0.2 of 51.2


class Marker:
    def __init__(self, optimum: Optimum, within: Within) -> None:
        self.optimum, self.model, self.within = optimum, optimum.model, within
        self._at: Callable[[float], Optimum] = cache(lambda discount: Optimum(replace(self.model, discount=discount)))

    def mark(self, name: str, answer: Answer) -> Mark:
        model, exact, survey = self.model, self.optimum.table, self.optimum.survey
        kinds, total, misses, notes = [], 0, list[Miss](), []
        if answer.q is not None:
            kinds, total = ["Q"], int(survey.usable.sum())
            pairs = np.flatnonzero(survey.usable & ~self.within.holds(answer.q, exact.q))
            places = model.names(model.pair_state[pairs]), model.pair_names(pairs)
            misses += map(Miss, *places, _numbers(answer.q[pairs]), exact.q[pairs].tolist())
        if answer.values is not None:
            kinds, total = [*kinds, "values"], total + int(survey.valued.sum())
            states = np.flatnonzero(survey.valued & ~self.within.holds(answer.values, exact.values))
            given, right = _numbers(answer.values[states]), exact.values[states].tolist()
            misses += map(Miss, model.names(states), [None] * len(states), given, right)
        if any(miss.given is not None for miss in misses) and (discount := self._other_discount(answer)) is not None:
            notes.append(f"right for discount {figure(discount)}, not {figure(model.discount, 15)}")
        grade = Grade(self.optimum, answer.weights)
        if answer.lists_actions:
            kinds, total = [*kinds, "actions"], total + int(survey.valued.sum())
            misses += self._wrong_actions(grade.taken)
        wrong = [miss for miss in misses if miss.given is not None]
        blank = [miss for miss in misses if miss.given is None]
        has_loss = answer.has_policy and not blank
        # Where waiting is free, each action can be as good as any, and yet go nowhere.
        is_stuck = has_loss and (answer.lists_actions or bool(wrong)) and bool(grade.stuck.any())
        notes += [f"its policy never finishes from {model.name(int(grade.stuck.argmax()))}"] * is_stuck
        result = "wrong" if wrong or is_stuck else "incomplete" if blank else "right"
        loss = grade.loss if has_loss else None
        return Mark(name, result, ", ".join(kinds), total - len(misses), total, loss, wrong + blank, "; ".join(notes))

    def _wrong_actions(self, taken: Mask) -> list[Miss]:
        model, best = self.model, self.optimum.table.best
        errs = model.over_pairs(np.logical_or, taken & ~best) | ~model.over_pairs(np.logical_or, taken)

        def actions(pairs: Mask, state: int) -> list[str]:
            return [model.pair_name(pair) for pair in model.pairs(state) if pairs[pair]]

        states = np.flatnonzero(errs & self.optimum.survey.valued)
        return [
            Miss(name, None, actions(taken, state) or None, actions(best, state))
            for name, state in zip(model.names(states), states.tolist())
        ]

    def _other_discount(self, answer: Answer) -> float | None:
        """The roundest one at which every number given is right."""
        fitted = self._fitted_discount(answer)
        for discount in dict.fromkeys(round(fitted, digits) for digits in (1, 2, 3, 4)):
            if 0 <= discount <= 1 and discount != self.model.discount and abs(discount - fitted) < 0.011:
                exact = self._at(discount).table
                checks = [(answer.q, exact.q, self.model.live), (answer.values, exact.values, ~self.model.ends)]
                if all(
                    (self.within.holds(given, right) | np.isnan(given))[asked].all()
                    for given, right, asked in checks
                    if given is not None
                ):
                    return discount
        return None

    def _fitted_discount(self, answer: Answer) -> float:
        """By least squares on Q = r + γ V(next). NaN if the answer is far from meeting that at any discount."""
        model, q = self.model, answer.q
        values = answer.values if q is None else model.over_pairs(np.fmax, q)
        assert values is not None
        values = np.where(model.ends, 0.0, np.where(np.abs(values) < 1e100, values, np.nan))
        reward = model.expected_reward
        ahead = backup(replace(model, discount=1.0), values) - reward
        discount, target = 1.0, model.for_pairs(values) if q is None else np.where(np.abs(q) < 1e100, q, np.nan)
        for _ in range(10 if q is None else 1):  # values alone do not say which actions earn them
            used = model.live & ~np.isnan(ahead + target)
            if q is None:
                used &= (own := reward + discount * ahead) == model.for_pairs(model.over_pairs(np.fmax, own))
            if not (weight := ahead[used] @ ahead[used]):
                return np.nan
            discount = float((target - reward)[used] @ ahead[used] / weight)
        slack = 0.05 * np.abs(target[used]).max() + 2 * self.within.size * (not self.within.is_share)
        return discount if np.abs(reward + discount * ahead - target)[used].max() <= slack else np.nan


def _numbers(entries: Floats) -> list[float | None]:
    return [None if entry != entry else entry for entry in entries.tolist()]
