"""The floor plan × items, variables and goals, pruned to the states that can arise."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qldsl.compiler.formulas import constant
from qldsl.compiler.lower.actions import Actions
from qldsl.compiler.lower.columns import Columns
from qldsl.compiler.lower.ends import Endings, find_endings
from qldsl.compiler.lower.exits import with_added_ends
from qldsl.compiler.lower.outcomes import Outcomes, count_moves, portal_masks
from qldsl.compiler.lower.space import Space
from qldsl.compiler.lower.steps import Tariff, take_steps
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.rewards import refuse_free_traps
from qldsl.model.layers import Layers
from qldsl.model.model import Model, PlainReward
from qldsl.model.rows import Floats, Ints, Mask, Rows, marked
from qldsl.search.reach import reachable
from qldsl.source.diagnostics import Problems, WorldError
from qldsl.support import limits, progress


def lower(plan: FloorPlan, problems: Problems) -> tuple[Model, Actions]:
    errors, (is_portal, standable) = problems.errors, portal_masks(plan.layout)
    is_locked = marked(plan.layout.n_places, np.concatenate([np.zeros(0, int), *plan.layout.locks]))
    if is_locked[standable].all() and plan.starts.places is None:
        problems.error(plan.largest, "this world has no open place to start from", "add a room or an open cell")
        raise WorldError(problems.diagnostics)
    space = Space(plan, _layers(plan, standable, problems), standable, problems)
    with progress.stage("compiling", space.count, "states") as advance:
        model, actions = _lower(space, is_locked | is_portal, is_locked, advance)
    if problems.errors > errors:
        raise WorldError(problems.diagnostics)
    return model, actions


def _lower(space: Space, is_barred: Mask, is_locked: Mask, advance: Callable[[int], None]) -> tuple[Model, Actions]:
    """`is_barred` are the places that are no start unless they are named as one."""
    plan, problems = space.plan, space.problems
    space.check_outcomes(moves := count_moves(space), plan.largest)
    endings = find_endings(space)
    columns, actions = _filled(space, moves, endings, advance)
    starts, start_chances = _starts(space, endings.goals | (endings.exits > 0), is_barred, is_locked)
    rows = columns.rows()
    if space.layers.per_goal > 1 or plan.locks:
        seeds = _fresh(space, space.places[~is_locked[space.places]], space.layers.starting())
        if not (arises := reachable(rows, np.concatenate([starts, seeds]), rows.live)).all():
            del rows
            columns.prune(arises)
            rows = columns.rows()
    states = columns.states
    plain = _settle_plain(plan, rows, columns.gains.whole, problems)
    layer, index = np.divmod(states, np.int32(len(space.places)))
    model = Model(
        rows.first_pair,
        rows.first_outcome,
        rows.next_state,
        rows.chance,
        rows.reward,
        rows.ends,
        discount=1.0,
        title=plan.title,
        layout=plan.layout,
        layers=space.layers,
        state_place=space.places[index],
        state_layer=layer,
        pair_action=columns.action.whole,
        action_names=actions.names,
        general_moves=plan.lattice.general_moves,
        doors_only=not (plan.layout.n_cells or plan.layout.is_placeless or endings.exits.any())
        and all(rule.action is None for rule in plan.ways.rules),
        goals=endings.goals[states],
        starts=states.searchsorted(starts).astype(np.int32),
        plain=plain,
        start_chances=start_chances,
        noise=None if columns.noise.is_zero else columns.noise.whole,
        out_of_time=endings.out_of_time[states] if plan.horizon else None,
    )
    _report_faults(space, model, states, np.zeros(0, np.int32) if columns.fault.is_zero else columns.fault.whole)
    model = with_added_ends(model, endings.exits[states] * ~model.ends)
    model.discount = _default_discount(plan, model, columns.picks.whole) if plan.discount is None else plan.discount
    return model, actions


def _filled(space: Space, moves: int, endings: Endings, advance: Callable[[int], None]) -> tuple[Columns, Actions]:
    outcomes = Outcomes(space, moves, endings.exits != 0)
    tariff = Tariff(space, outcomes.actions, endings.winner)
    columns = Columns(endings.ends, min(outcomes.expected * 1.25, limits.OUTCOMES))
    for states, table in outcomes.slabs():
        columns.extend(np.bincount(table.source - states[0]), table, take_steps(tariff, table))
        advance(len(states))
    return columns, outcomes.actions


def _layers(plan: FloorPlan, standable: Mask, problems: Problems) -> Layers:
    goals = plan.ends.goals[0].places if plan.ends.any_goal else None
    if goals is None:
        return plan.layers
    goals = np.sort(goals[standable[goals]]).astype(np.int32)
    if plan.ends.every_goal and plan.locks:  # a locked place is a goal only if it can be entered
        ends = plan.ends._replace(ranked=plan.ends.ranked[1:], any_goal=False)
        aimless = replace(plan, ends=ends, rewards=plan.rewards._replace(payments=[], plain=(0.0,), unit="step"))
        with problems.set_aside([]):
            goals = goals[np.isin(goals, lower(aimless, problems)[0].state_place)]
    return replace(plan.layers, goals=goals)


def _fresh(space: Space, places: Ints, layers: Ints) -> Ints:
    """The states of starting at these places in these layers, for each goal, holding also what lies there."""
    layers = (np.arange(0, space.layers.count, space.layers.per_goal)[:, None] + layers).reshape(-1, 1)
    return space.number(places, layers | space.layers.items_at(places)).ravel().astype(np.int32)


def _starts(space: Space, is_goal: Mask, is_barred: Mask, is_locked: Mask) -> tuple[Ints, Floats | None]:
    ends, (places, chances, layers) = space.plan.ends, space.plan.starts
    if places is None:
        is_free, is_ordinary = ~is_barred, ~is_barred
        for end in (end for end in ends.ranked[ends.any_goal :] if end.places is not None):
            is_ordinary[end.places] = False
            is_free[end.places] &= end.is_goal
        places = next(
            own for mask in (is_ordinary, is_free, ~is_locked) if len(own := space.places[mask[space.places]])
        )
    starts = _fresh(space, places, layers)
    is_kept = ~is_goal[starts] if ends.any_goal and not is_goal[starts].all() else np.ones(len(starts), bool)
    if chances is None or (chances := np.resize(chances, len(starts))[is_kept]).min() == chances.max():
        return starts[is_kept], None
    return starts[is_kept], chances / chances.sum()


def _settle_plain(plan: FloorPlan, rows: Rows, gains: Mask, problems: Problems) -> PlainReward:
    rewards = plan.rewards
    if rewards.plain:
        amount = constant(rewards.plain)
        return PlainReward(rewards.plain_span.text if amount is None else amount, rewards.unit)
    amount = 0.0 if (gains & rows.for_outcomes(rows.live)).any() else -1.0
    rows.reward[np.isnan(rows.reward)] = amount
    refuse_free_traps(rewards, amount, problems)
    return PlainReward(amount, rewards.unit)


def _report_faults(space: Space, model: Model, states: Ints, fault: Ints) -> None:
    """One of each kind that can happen, and one for each place in the text."""
    found: list[tuple[int, str]] = []
    if len(outcomes := np.flatnonzero(fault).astype(np.int32)):
        pairs = model.first_outcome.searchsorted(outcomes, "right") - 1
        codes, pairs = fault[outcomes][model.live[pairs]], pairs[model.live[pairs]]
        for row in np.unique(space.kinds(codes), return_index=True)[1].tolist():
            state = model.name(int(model.pair_state[pairs[row]]))
            found.append((int(codes[row]), f"when `{model.pair_name(int(pairs[row]))}` is taken at `{state}`"))
    for faulty, codes in space.state_faults:
        for row in np.flatnonzero(np.isin(faulty, states[~model.ends]))[:1].tolist():
            found.append((int(codes[row]), f"at `{model.name(int(states.searchsorted(faulty[row])))}`"))
    faults = [(space.explain(code), where) for code, where in reversed(found)]
    for span, (each, where) in {each.span: (each, where) for each, where in faults}.items():
        space.problems.error(span, f"{each.what}, {where}", each.hint)


def _default_discount(plan: FloorPlan, model: Model, picks: Mask) -> float:
    if plan.horizon:
        return 1.0
    live, ending = model.for_outcomes(model.live), model.ends[model.next_state]
    is_free = (live & ~ending & (model.reward >= 0))[: len(picks)] & ~picks
    if not (live & ending).any() or is_free.any():
        return 0.9
    has_ending_goal = any(not goal.continuing for goal in plan.ends.goals)
    return 1.0 if has_ending_goal or (reachable(model, model.starts, model.live) & model.ends).any() else 0.9
