"""Lowers the doors and actions on offer into the outcome table."""

from functools import partial

import numpy as np

from qldsl.compiler.formulas import constant
from qldsl.compiler.lower.draws import DRAWS, is_chance
from qldsl.compiler.lower.grouping import Shapes, rows_by_group, shape_and_constants
from qldsl.compiler.lower.offers import Offers
from qldsl.compiler.lower.scripts import Scripts, sample_of
from qldsl.compiler.lower.space import Fault, Space
from qldsl.compiler.lower.table import OutcomeTable
from qldsl.compiler.plan import Branch
from qldsl.compiler.states import States
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Floats, Ints, offsets, runs, sums
from qldsl.support.words import figure

_HERE, _DOOR = np.array([[-1], [-2]], np.int32)
"""The destinations of branches that name none."""


class Rules:
    """The plan's rules as arrays."""

    def __init__(self, space: Space) -> None:
        self.space, rules, numbers = space, space.plan.ways.rules, dict[int, int]()
        self._branches: list[Branch] = []
        targets: list[Ints] = []
        for rule in rules:  # many rules may share their branches
            if numbers.setdefault(id(rule.branches), len(targets)) == len(targets):
                self._branches += rule.branches
                own = _DOOR if rule.action is None else _HERE
                targets += [own if branch.destinations is None else branch.destinations for branch in rule.branches]
        self._firsts = np.array([numbers[id(rule.branches)] for rule in rules], np.int32)
        self._counts = np.array([len(rule.branches) for rule in rules], np.int32)
        self._is_door = np.array([rule.action is None for rule in rules], bool)
        self._widths = np.array(list(map(len, targets)), np.int32)
        self._first_target = offsets(self._widths)
        self._targets = np.concatenate([_HERE[:0], *targets], dtype=np.int32)
        self._scripts = Scripts(space, [each.script for each in self._branches])
        shapes = self._scripts.shapes
        self._draws = np.array([any(line[0] in DRAWS for line in shape) for shape in shapes.shapes], bool)[shapes.group]
        self.has_draws = bool(self._draws.any())
        chances = [each.chance for each in self._branches]
        self._fixed = np.array(list(map(constant, chances)), float)
        """Each branch's chance, or NaN if that depends on the state."""
        self._chances = Shapes(map(shape_and_constants, chances)) if np.isnan(self._fixed).any() else None
        self._shares = np.array([not each for each in chances], bool)

    def estimate(self, offers: Offers, landings: Ints) -> float:
        """About how many outcomes they have, given how many places each place stands for as a destination.

        Each kind of script that draws is tried in a few states.
        """
        by_rule = np.bincount(offers.rule, minlength=len(self._counts)).astype(float)
        uses = sums(runs(self._firsts, self._counts), np.repeat(by_rule, self._counts), len(self._branches))
        of_targets = np.where(self._targets < 0, 1.0, landings[self._targets.clip(0)])
        widths = sums(np.repeat(np.arange(len(uses)), self._widths), of_targets, len(uses))
        doors = offers.action[self._is_door[offers.rule]] - FIRST_DOOR
        count = float(uses[~self._draws] @ widths[~self._draws] + (landings[doors] - 1).sum(dtype=float))
        if not self.has_draws:
            return count
        offer, branch = self._branch_rows(offers)
        offer, branch = offer[self._draws[branch]], branch[self._draws[branch]]
        for rows in rows_by_group(self._scripts.shapes.group[branch]):
            tried = rows[sample_of(len(rows))]
            some = offers.take(offer[tried])
            own, every = self._branch_rows(some)
            exists = (self._chance_and_fault(some, own, every)[0] > 0) & (every == branch[tried][own])
            if exists.any():
                states, weight = some.take(own[exists]).states(self.space), len(rows) * exists.sum() / len(tried)
                count += self._scripts.estimate(every[exists], states, weight) * widths[every[exists]].mean()
        return count

    def lower(self, offers: Offers) -> OutcomeTable:
        space, (offer, branch) = self.space, self._branch_rows(offers)
        chance, fault = self._chance_and_fault(offers, offer, branch)
        if not (exists := chance > 0).all():
            offer, branch, chance, fault = offer[exists], branch[exists], chance[exists], fault[exists]
        row, effects = self._scripts.run(branch, offers.states(space).take(offer))

        width, first = self._widths[branch], self._first_target[branch]
        effects["chance"] *= (chance / width)[row]
        effects["enters"] = (self._targets[first] != _HERE)[row]
        if (fault := np.where(offers.fault[offer], offers.fault[offer], fault)).any():
            effects["fault"] = np.where(fault[row], fault[row], effects["fault"])
        size = sums(offer, np.bincount(row, minlength=len(offer)) * width.astype(float), len(offers.state))
        space.check_outcomes(size.sum(), space.plan.largest)
        landing, effect = self._targets[first], np.arange(len(row), dtype=np.int32)
        landing = np.where(landing == _DOOR, offers.action[offer] - FIRST_DOOR, landing)
        landing = np.where(landing == _HERE, space.place_of(offers.state)[offer], landing)[row]
        if width.max(initial=1) > 1:
            effect, targets = np.repeat(effect, width[row]), self._targets[runs(first[row], width[row])]
            landing = np.where(targets < 0, landing[effect], targets)
        return OutcomeTable(offers.state, offers.action, size.astype(np.int32), landing, effect, effects)

    def _branch_rows(self, offers: Offers) -> tuple[Ints, Ints]:
        """A row for each branch of each offer."""
        counts = self._counts[offers.rule]
        return np.repeat(np.arange(len(counts)), counts), runs(self._firsts[offers.rule], counts)

    def _chance_and_fault(self, offers: Offers, offer: Ints, branch: Ints) -> tuple[Floats, Ints]:
        """Those of each row. An action with a fault keeps all its outcomes, evenly."""
        space, branches, fault = self.space, self._branches, np.zeros(len(offer), np.int32)
        if self._chances is None:
            return self._fixed[branch], fault
        given = np.zeros(len(offer))
        for formula, rows, constants in self._chances.split(branch):
            states = offers.take(offer[rows]).states(space)
            states.given |= constants
            values = given[rows] = states.value(formula or (0.0,))
            explain = partial(_wrong_chance, branches, branch[rows], states, values)
            fault[rows] = space.faults(~is_chance(values), explain)
        shares, given = self._shares[branch], np.where((fault > 0) | (given < 0), 0, given)
        total, sharers = sums(offer, given)[offer], sums(offer, shares)[offer]
        is_wrong = (total > 1 + 1e-9) | ((total < 1 - 1e-9) & (sharers == 0))

        def explain_sum(row: int) -> Fault:
            what = f"the chances sum to {figure(total[row], 12)}, not 1"
            return Fault(branches[branch[row]].chance_span, what, "leave one out for it to take what is left")

        has_fault, is_first = sums(offer, fault.astype(float))[offer] > 0, np.diff(offer, prepend=-1) > 0
        fault += space.faults(is_wrong & ~has_fault & is_first, explain_sum)
        with np.errstate(all="ignore"):
            chance = np.where(total > 1 - 1e-9, given / total, np.where(shares, (1 - total) / sharers, given))
        worst = np.maximum.reduceat(fault, np.flatnonzero(is_first))[offer]
        return np.where(is_wrong | has_fault, 1 / np.bincount(offer)[offer], chance), worst


def _wrong_chance(branches: list[Branch], branch: Ints, states: States, chances: Floats, row: int) -> Fault:
    span = branches[branch[row]].chance_span
    if np.isnan(chances[row]):
        return Fault(span, states.cause(row)[0])
    return Fault(span, f"this chance is {figure(chances[row], 12)}", "keep it from 0 to 1, as with `min(…, 1)`")
