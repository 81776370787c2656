"""The errors and warnings that only a whole model shows."""

from dataclasses import replace

import numpy as np

from qldsl.compiler.compile import Compiled
from qldsl.compiler.plan import Goal
from qldsl.compiler.resolve.inventory import ALWAYS
from qldsl.model.layout import STAY
from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask, marked
from qldsl.search.algorithms import components
from qldsl.search.reach import leads_to
from qldsl.solve.chain import Chain, evenly
from qldsl.solve.linear import solve_linear
from qldsl.solve.optimum import Optimum
from qldsl.solve.paths import find_paths
from qldsl.solve.sweeps import backup
from qldsl.solve.ties import as_mask, choose, ties
from qldsl.source.diagnostics import NOWHERE, Problems, Span
from qldsl.support.words import figure, listed, written
from qldsl.syntax import statements as st


def check_errors(compiled: Compiled, optimum: Optimum, problems: Problems) -> None:
    model, survey, goals = compiled.model, optimum.survey, _goals(compiled)
    if goals and not survey.reaches_goal[model.starts].any():
        hint = "check the direction of each door, and any obstacle, wall, lock or `needs` on the way"
        problems.error(
            goals[0].span, f"no start can reach a goal: there is no way from {_some(model, model.starts)}", hint
        )
    elif model.discount == 1 and not survey.reaches_end[model.starts].any():
        stated = next((s for s in compiled.statements if isinstance(s, st.Discount)), None)
        problems.error(
            stated.span if stated else NOWHERE,
            "with discount 1 episodes must be able to end, and here they cannot",
            "add a goal that is not `continuing`, or lower the discount",
            write="discount 0.9" if stated else None,
        )
    elif model.discount == 1 and len(loop := _gaining_loop(model)):
        paying = int(loop[model.expected_reward[loop].argmax()])
        problems.error(
            _cause_of_pay(compiled, paying),
            f"with discount 1, the loop through {_some(model, model.pair_state[loop])} gains without end",
            "make the loop cost as much as it pays, pay only once with an `item`, or use a discount below 1",
        )


def check_warnings(compiled: Compiled, optimum: Optimum, problems: Problems, own_starts: bool) -> None:
    """Those about what no start reaches hold only for the world's `own_starts`."""
    model, goals = compiled.model, _goals(compiled)
    rooms = model.layout.rooms.count
    if len(lost := model.starts[~optimum.survey.reaches_goal[model.starts]]) and goals:
        lost = lost[~model.ends[lost]]
    if len(lost) and goals:
        start = next((s.span for s in compiled.statements if isinstance(s, st.Start)), goals[0].span)
        problems.warning(
            start, f"no goal can be reached from {_some(model, lost)}", "open a way, or list other starts with `start`"
        )
    if rooms:
        idle = model.pair_state[(model.pair_action == STAY) & model.live]
        idle = idle[(model.state_place[idle] < rooms) & ~model.goals[idle]]
        if "stay" not in {
            name.text for s in compiled.statements if isinstance(s, st.Action) for name in st.names_in(s.labels)
        }:
            hint = "give it a door, or make it a goal or a trap"
            _warn_of_rooms(
                compiled,
                problems,
                np.flatnonzero(marked(rooms, model.state_place[idle])),
                "no way leads out of {}, so the agent can only stay",
                hint,
            )
    if own_starts and (rooms or len(goals) > 1):
        reached = marked(model.layout.n_places, model.state_place[optimum.reached])
        for entrances, _ in model.layout.portals:
            reached[entrances] = True
        _warn_of_rooms(
            compiled, problems, np.flatnonzero(~reached[:rooms]), "no start can reach {}", "add a door that leads there"
        )
        for goal in goals:
            if not reached[goal.places].any() and goal.places.max(initial=0) >= rooms:
                problems.warning(goal.span, "no start can reach this goal", "open a way to it, or remove it")
    starts = optimum.starts
    if goals and len(shy := starts[optimum.survey.reaches_goal[starts] & ~optimum.arrives[starts]]):
        _warn_of_better_pay(optimum, problems, int(shy[0]), goals[0].span)


def _goals(compiled: Compiled) -> list[Goal]:
    if compiled.plan:
        return compiled.plan.ends.goals
    places = compiled.model.state_place[compiled.model.goals]
    return [Goal(places, 0.0, ALWAYS, False, NOWHERE)] if len(places) else []


def _some(model: Model, states: Ints) -> str:
    return listed(model.names(states[:5]), len(states))


def _warn_of_rooms(compiled: Compiled, problems: Problems, rooms: Ints, message: str, hint: str) -> None:
    if not len(rooms):
        return
    names = compiled.model.layout.names(rooms[:5])
    span = NOWHERE
    for label in (label for s in compiled.statements if isinstance(s, st.Rooms) for label in s.labels):
        if isinstance(label, st.Name):
            declares = label.text == names[0]
        else:
            declares = names[0].isdecimal() and int(label.first.text) <= int(names[0][:19]) <= int(label.last.text)
        span = label.span if declares else span
    problems.warning(span, message.format(listed([f"`{written(name)}`" for name in names], len(rooms))), hint)


def _warn_of_better_pay(optimum: Optimum, problems: Problems, start: int, span: Span) -> None:
    model, table, starts = optimum.model, optimum.table, np.array([start])
    path = find_paths(model, table.chosen, optimum.taken, starts)[0]
    if path.loop:
        better = f"the loop {' → '.join([*path.loop[:8], *['…'][: len(path.loop) > 8], path.loop[0]])}"
    else:
        better = f"the trap {path.states[-1]}"
    direct = as_mask(model, choose(model, model.goals, optimum.survey.usable, model.chance)[0])
    value = Chain(model, model.goals, evenly(model, direct), starts).values()[0]
    heading = "may never finish" if np.isnan(value) else f"is worth {figure(value)}"
    problems.warning(
        span,
        f"from {model.name(start)} the optimum never reaches a goal: "
        f"{better} is worth {figure(table.values[start])}, and the shortest way to a goal {heading}",
        "raise the discount or the goal's reward, or make " + ("the loop" if path.loop else "the trap") + " cost more",
    )


def _gaining_loop(model: Model) -> Ints:
    """The pairs of a loop that can be kept up for ever and pays more than 0 on average, if there is one.

    This is policy iteration on the world in which one may stop anywhere. From stopping everywhere, a
    strict improvement can only close a loop if that loop gains.
    """
    inner = model.live & ~model.over_outcomes(np.logical_or, model.ends[model.next_state])
    if model.reward.max() <= 0 or not (inner & (model.expected_reward > 0)).any():
        return np.zeros(0, np.int32)
    inner &= _stays_in_component(model, inner)
    rows = replace(model, ends=np.zeros(model.n_states, bool))
    margin = 1e-12 * np.abs(model.reward).max(where=model.for_outcomes(inner), initial=0.0)
    values, chosen = np.zeros(model.n_states), np.full(model.n_states, -1, np.int32)
    while True:
        best, tied = ties(rows, np.where(inner, backup(rows, values), np.nan), 0)
        improves = best > values + margin + 1e-12 * values
        if not improves.any():
            return np.zeros(0, np.int32)
        chosen[improves] = model.over_pairs(np.maximum, np.where(tied, np.arange(model.n_pairs), -1))[improves]
        taken = as_mask(model, chosen)
        if not (stops := leads_to(model, chosen < 0, taken)).all():
            return _closed_class(model, taken & model.for_pairs(~stops))
        moving = np.flatnonzero(chosen >= 0)
        values[moving] = solve_linear(model, moving, chosen[moving])


def _components(model: Model, pairs: Mask) -> Ints:
    outcomes = model.for_outcomes(pairs)
    return components(model.n_states, model.for_outcomes(model.pair_state)[outcomes], model.next_state[outcomes])


def _stays_in_component(model: Model, pairs: Mask) -> Mask:
    label = _components(model, pairs)
    return model.over_outcomes(np.logical_and, label[model.next_state] == model.for_outcomes(label[model.pair_state]))


def _closed_class(model: Model, pairs: Mask) -> Ints:
    """Among pairs that never lead out of their own states, some that all lead to each other."""
    label = _components(model, pairs)[model.pair_state]
    leaky = label[pairs & ~_stays_in_component(model, pairs)]
    closed = pairs & ~np.isin(label, leaky)
    return np.flatnonzero(pairs & (label == label[closed.argmax()]))


def _cause_of_pay(compiled: Compiled, pair: int) -> Span:
    """The statement that most likely pays this pair."""
    model, plan = compiled.model, compiled.plan
    if plan is None:
        return NOWHERE
    place = int(model.state_place[model.pair_state[pair]])
    landings = model.state_place[model.next_state[model.outcomes(pair)]]
    rules = [rule for landing in landings.tolist() for rule in plan.graph.get_edge_data(place, landing, default=())]
    rules += [bundle.rule for bundle in plan.bundles if place in bundle.sources]
    for rule in (plan.rules[index] for index in sorted(rules, reverse=True)):
        if rule.action in (None, model.pair_action[pair]) and any(branch.reward > 0 for branch in rule.branches):
            return rule.span
    for goal in plan.ends.goals:
        if goal.reward > 0 and goal.continuing and np.isin(landings, goal.places).any():
            return goal.span
    for where, reward, span in plan.pay.sources:
        if reward > 0 and (where is None or np.isin(landings, where).any()):
            return span
    return next((s.span for s in compiled.statements if isinstance(s, st.Discount)), NOWHERE)
