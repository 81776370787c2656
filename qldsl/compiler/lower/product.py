"""The outcome table × items, variables and goals, pruned to the states that can arise."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from qldsl.compiler.lower.outcomes import Outcomes
from qldsl.compiler.lower.steps import Steps
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.inventory import Needs
from qldsl.compiler.resolve.scope import Scope
from qldsl.model.layers import Layers
from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask, Rows, marked, offsets, runs
from qldsl.search.reach import reachable
from qldsl.support import limits
from qldsl.support.budget import spend


def build_model(plan: FloorPlan, scope: Scope) -> Model:
    outcomes = Outcomes(plan)
    layers = plan.layers
    if plan.ends.any_goal:
        goals = np.sort(plan.ends.goals[0].places)
        goals = goals[outcomes.standable[goals]]
        if plan.ends.every_goal and plan.locks:  # a locked place is a goal only if it can be entered
            aimless = replace(
                plan,
                ends=plan.ends._replace(goals=[], any_goal=False),
                pay=plan.pay._replace(plain=plan.pay.plain._replace(unit="step")),
            )
            goals = goals[np.isin(goals, build_model(aimless, scope).state_place)]
        layers = replace(layers, goals=goals)
    if (count := outcomes.count() * layers.count) > limits.OUTCOMES:
        scope.too_large(plan.largest, f"this makes {count:,} outcomes", limits.OUTCOMES)
    spend(50 * count)

    spots = np.flatnonzero(outcomes.standable).astype(np.int32)
    is_locked = marked(plan.layout.n_places, np.concatenate([spots[:0], *plan.layout.locks]))
    if is_locked[spots].all() and plan.ends.starts is None:
        scope.problems.error(plan.largest, "this world has no open place to start from", "add a room or an open cell")
        scope.problems.raise_errors()
    steps = Steps(plan, layers, outcomes.assignments, spots)
    goal = np.broadcast_to(steps.goal_met(spots, np.arange(layers.count)[:, None]), (layers.count, len(spots)))
    goes_on = np.array([*(each.continuing for each in plan.ends.goals), True])
    is_trap = marked(plan.layout.n_places, plan.ends.traps)
    ends = (~goes_on[goal] | is_trap[spots]).ravel()
    is_goal = (goal >= 0).ravel()
    rows, action, picks = _every_layer(outcomes, steps, ends)

    starts = _starts(plan, steps, is_goal, ~(is_locked | outcomes.is_portal | is_trap))
    states = np.arange(rows.n_states, dtype=np.int32)
    if layers.per_goal > 1 or plan.locks:
        seeds = np.concatenate([starts, _fresh(steps, spots[~is_locked[spots]])])
        arises = reachable(rows, seeds, rows.live)
        if not arises.all():
            states = states[arises]
            rows, pairs, kept = _pruned(rows, arises)
            action, picks, starts = action[pairs], picks[kept], states.searchsorted(starts)
    layer, spot = np.divmod(states, np.int32(len(spots)))
    return Model(
        rows.first_pair,
        rows.first_outcome,
        rows.next_state,
        rows.chance,
        rows.reward,
        rows.ends,
        discount=_default_discount(plan, rows, picks, starts) if plan.pay.discount is None else plan.pay.discount,
        title=plan.title,
        layout=plan.layout,
        layers=layers,
        state_place=spots[spot],
        state_layer=layer,
        pair_action=action,
        action_names=plan.action_names,
        general_moves=plan.lattice.general_moves,
        doors_only=not plan.layout.n_cells and all(rule.action is None for rule in plan.rules),
        goals=is_goal[states],
        starts=starts.astype(np.int32),
        plain=plan.pay.plain,
    )


def _every_layer(outcomes: Outcomes, steps: Steps, ends: Mask) -> tuple[Rows, Ints, Mask]:
    """The rows of every place in every layer, each pair's action, and the outcomes that pick up an item."""
    pieces: list[list[Any]] = []
    groups = []
    for holds, layers in _alike_layers(steps.layers, outcomes.conditions):
        spend(200_000 + 100 * len(outcomes.conditions))
        table = outcomes.table(holds)
        pair_counts = np.bincount(steps.spot_of[table.source], minlength=len(steps.spots)).astype(np.int32)
        shared = pair_counts, table.action, table.fan, table.effects["chance"].copy()[table.effect]
        tiled = [column if len(layers) == 1 else np.tile(column, len(layers)) for column in shared]
        pieces.append([*tiled, *steps.take(table, layers)])
        groups.append((layers, len(steps.spots), len(table.source), len(table.landing)))
    if len(pieces) > 1:
        # Layers of one group lie together, and must be dealt back into their own order.
        order = np.argsort(np.concatenate([layers for layers, *_ in groups]))
        sizes = np.repeat([sizes for _, *sizes in groups], [len(layers) for layers, *_ in groups], axis=0).T
        states, pairs, rows = (runs(offsets(size)[order], size[order]) for size in sizes)
        indices = states, pairs, pairs, rows, rows, rows, rows
        pieces = [[np.concatenate([piece.pop(0) for piece in pieces])[index] for index in indices]]
    pair_counts, action, counts, chance, next_state, reward, picks = pieces[0]
    return Rows(offsets(pair_counts), offsets(counts), next_state, chance, reward, ends, 1.0), action, picks


def _alike_layers(layers: Layers, conditions: list[Needs]) -> Iterator[tuple[dict[Needs, bool], Ints]]:
    """Groups of layers in which the same conditions hold, so that one table serves them."""
    every = np.arange(layers.per_goal, dtype=np.int32)
    group = np.zeros(len(every), np.int64)
    for needs in filter(any, conditions):
        spend(5 * len(every))
        group = group * 2 + needs.holds(layers, every)
        group = (np.cumsum(np.bincount(group) > 0) - 1)[group]
    goals = np.arange(0, layers.count, layers.per_goal, dtype=np.int32)
    groups = np.split(every[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])
    holds = [needs.holds(layers, np.array([alike[0] for alike in groups])) for needs in conditions]
    for index, alike in enumerate(groups):
        yield ({needs: bool(met[index]) for needs, met in zip(conditions, holds)}, (goals[:, None] + alike).ravel())


def _fresh(steps: Steps, places: Ints) -> Ints:
    """The states of starting at these places, holding only what lies there."""
    layer = steps.layers.starting()[:, None] | steps.items_at[places]
    return (layer * len(steps.spots) + steps.spot_of[places]).ravel()


def _starts(plan: FloorPlan, steps: Steps, is_goal: Mask, is_free: Mask) -> Ints:
    places = plan.ends.starts
    if places is None:
        ordinary = is_free.copy()
        for goal in [] if plan.ends.any_goal else plan.ends.goals:
            ordinary[goal.places] = False
        options = (ordinary, is_free, ~marked(len(is_free), np.concatenate([steps.spots[:0], *plan.layout.locks])))
        places = next(steps.spots[mask[steps.spots]] for mask in options if mask[steps.spots].any())
    starts = _fresh(steps, places)
    if plan.ends.any_goal and not is_goal[starts].all():
        return starts[~is_goal[starts]]
    return starts


def _pruned(rows: Rows, keep: Mask) -> tuple[Rows, Ints, Mask]:
    """The rows of the kept states, and which pairs and outcomes those are."""
    pairs = np.flatnonzero(rows.for_pairs(keep))
    outcomes = rows.for_outcomes(rows.for_pairs(keep))
    number = np.where(keep, np.cumsum(keep, dtype=np.int32) - 1, -1).astype(np.int32)
    pruned = Rows(
        offsets(np.diff(rows.first_pair)[keep]),
        offsets(np.diff(rows.first_outcome)[pairs]),
        number[rows.next_state[outcomes]],
        rows.chance[outcomes],
        rows.reward[outcomes],
        rows.ends[keep],
        rows.discount,
    )
    # An end's doors are only shown, and may lead to states that never arise.
    lost = np.flatnonzero(pruned.next_state < 0)
    pruned.next_state[lost] = pruned.pair_state[pruned.first_outcome.searchsorted(lost, "right") - 1]
    return pruned, pairs, outcomes


def _default_discount(plan: FloorPlan, rows: Rows, picks: Mask, starts: Ints) -> float:
    live, ending = rows.for_outcomes(rows.live), rows.ends[rows.next_state]
    if not (live & ending).any() or (live & ~ending & ~picks & (rows.reward >= 0)).any():
        return 0.9
    has_ending_goal = any(not goal.continuing for goal in plan.ends.goals)
    return 1.0 if has_ending_goal or (reachable(rows, starts, rows.live) & rows.ends).any() else 0.9
