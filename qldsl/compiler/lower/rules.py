"""Lowers the doors and actions on offer into the outcome table."""

import numpy as np

from qldsl.compiler.formulas import Formula, constant, shape_of
from qldsl.compiler.lower.grouping import Shapes
from qldsl.compiler.lower.offers import Offers
from qldsl.compiler.lower.scripts import run_scripts
from qldsl.compiler.lower.space import Fault, Space
from qldsl.compiler.lower.table import OutcomeTable
from qldsl.compiler.plan import Branch
from qldsl.compiler.states import States
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Floats, Ints, offsets, runs, sums
from qldsl.support.words import figure

_HERE, _DOOR = -1, -2


def lower_rules(space: Space, offers: Offers) -> OutcomeTable:
    rules, numbers = space.plan.ways.rules, dict[int, int]()
    branches: list[Branch] = []
    targets: list[list[int] | Ints] = [np.zeros(0, np.int32)]
    for rule in rules:  # many rules may share their branches
        if numbers.setdefault(id(rule.branches), len(branches)) == len(branches):
            branches += rule.branches
            own = [_DOOR if rule.action is None else _HERE]
            targets += [own if branch.destinations is None else branch.destinations for branch in rule.branches]
    firsts = np.array([numbers[id(rule.branches)] for rule in rules], np.int32)
    counts = np.array([len(rule.branches) for rule in rules], np.int32)[offers.rule]
    offer, branch = np.repeat(np.arange(len(counts)), counts), runs(firsts[offers.rule], counts)

    chance, fault = _chances(space, offers, branches, offer, branch)
    exists = chance > 0
    offer, branch, chance, fault = offer[exists], branch[exists], chance[exists], fault[exists]
    row, effects = run_scripts(space, [each.script for each in branches], branch, offers.take(offer).states(space))
    offer, branch, fault = offer[row], branch[row], np.where(offers.fault[offer], offers.fault[offer], fault)[row]

    widths = np.array([len(each) for each in targets[1:]], np.int32)
    width, destinations = widths[branch], np.concatenate(targets).astype(np.int32)
    space.check_outcomes(width.sum(dtype=float), space.plan.largest)
    effects["chance"] *= chance[row] / width
    effects["fault"] = np.where(fault, fault, effects["fault"])
    effects["enters"] = destinations[offsets(widths)[branch]] != _HERE
    landing, offer = destinations[runs(offsets(widths)[branch], width)], np.repeat(offer, width)
    landing = np.where(landing == _DOOR, offers.action[offer] - FIRST_DOOR, landing)
    landing = np.where(landing == _HERE, space.places[offers.state % len(space.places)][offer], landing)
    size, effect = np.bincount(offer, minlength=len(counts)), np.repeat(np.arange(len(row), dtype=np.int32), width)
    return OutcomeTable(offers.state, offers.action, size.astype(np.int32), landing, effect, effects)


def _chances(space: Space, offers: Offers, branches: list[Branch], offer: Ints, branch: Ints) -> tuple[Floats, Ints]:
    """Each row's chance and fault. An action with a fault keeps all its outcomes, evenly."""
    if all(constant(each.chance) is not None for each in branches):
        return np.array([each.chance[0] for each in branches], float)[branch], np.zeros(len(offer), np.int32)
    given, fault = np.zeros(len(offer)), np.zeros(len(offer), np.int32)
    for formula, rows, constants in Shapes(map(_shape, branches)).split(branch):
        states = offers.take(offer[rows]).states(space)
        states.given |= constants
        values = given[rows] = states.value(formula or (0.0,))

        def explain(row: int, states: States = states, values: Floats = values, own: Ints = branch[rows]) -> Fault:
            span = branches[own[row]].chance_span
            if np.isnan(values[row]):
                return Fault(span, states.cause(row)[0])
            return Fault(span, f"this chance is {figure(values[row], 12)}", "keep it from 0 to 1, as with `min(…, 1)`")

        fault[rows] = space.faults(~((values >= -1e-15) & (values <= 1 + 1e-15)), explain)
    shares = np.array([not each.chance for each in branches])[branch]
    given = np.where((fault > 0) | (given < 0), 0, given)
    total, sharers = sums(offer, given)[offer], sums(offer, shares)[offer]
    is_wrong = (total > 1 + 1e-9) | ((total < 1 - 1e-9) & (sharers == 0))

    def explain_sum(row: int) -> Fault:
        what, hint = f"the chances sum to {figure(total[row], 12)}, not 1", "leave one out for it to take what is left"
        return Fault(branches[branch[row]].chance_span, what, hint)

    has_fault = sums(offer, fault.astype(float))[offer] > 0
    fault += space.faults(is_wrong & ~has_fault & (np.diff(offer, prepend=-1) > 0), explain_sum)
    with np.errstate(all="ignore"):
        chance = np.where(total > 1 - 1e-9, given / total, np.where(shares, (1 - total) / sharers, given))
    is_wrong |= has_fault
    worst = np.maximum.reduceat(fault, np.flatnonzero(np.diff(offer, prepend=-1)))[offer] if len(offer) else fault
    return np.where(is_wrong, 1 / np.bincount(offer)[offer], chance), worst


def _shape(branch: Branch) -> tuple[Formula, list[float]]:
    constants: list[float] = []
    return shape_of(branch.chance, constants), constants
