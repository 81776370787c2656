"""The warnings that only a whole model shows."""

import numpy as np

from qldsl.check.errors import goals_of, some_names
from qldsl.compiler.compile import Compiled, Overrides
from qldsl.model.layout import STAY
from qldsl.model.rows import Ints, marked
from qldsl.solve.chain import Chain, normalised
from qldsl.solve.optimum import Optimum
from qldsl.solve.paths import find_paths
from qldsl.solve.ties import as_mask, choose
from qldsl.source.diagnostics import NOWHERE, Problems, Span
from qldsl.support.words import figure, listed, written
from qldsl.syntax import statements as st


def check_warnings(compiled: Compiled, optimum: Optimum, problems: Problems, overrides: Overrides) -> None:
    """Those about what no start reaches hold only for the world's own starts."""
    model, goals = compiled.model, goals_of(compiled)
    rooms = model.layout.rooms.count
    if len(lost := model.starts[~optimum.survey.reaches_goal[model.starts]]) and goals:
        lost = lost[~model.ends[lost]]
    if len(lost) and goals:
        start = next((s.span for s in compiled.statements if isinstance(s, st.Start)), goals[0].span)
        problems.warning(
            start,
            f"no goal can be reached from {some_names(model, lost)}",
            "open a way, or list other starts with `start`",
        )
    if rooms:
        idle = model.pair_state[(model.pair_action == STAY) & model.live]
        idle = idle[(model.state_place[idle] < rooms) & ~model.goals[idle]]
        idle = idle[optimum.reached[idle]]
        if "stay" not in {
            name.text for s in compiled.statements if isinstance(s, st.Action) for name in st.names_in(s.labels)
        }:
            _warn_of_idling(compiled, problems, idle)
    if overrides.start is None and (rooms or len(goals) > 1):
        reached = marked(model.layout.n_places, model.state_place[optimum.reached])
        for entrances, _ in model.layout.portals:
            reached[entrances] = True
        _warn_of_rooms(
            compiled,
            problems,
            np.flatnonzero(~(reached | model.layout.obstacles)[:rooms]),
            "no start can reach {}",
            "add a door that leads there",
        )
        for goal in goals:
            if goal.places is not None and not reached[goal.places].any() and goal.places.max(initial=0) >= rooms:
                problems.warning(goal.span, "no start can reach this goal", "open a way to it, or remove it")
    starts = model.starts[:0] if overrides.endless else optimum.starts
    if goals and len(shy := starts[optimum.survey.reaches_goal[starts] & ~optimum.arrives[starts]]):
        _warn_of_better_reward(optimum, problems, int(shy[0]), goals[0].span)


def _warn_of_idling(compiled: Compiled, problems: Problems, idle: Ints) -> None:
    model = compiled.model
    if not model.layout.is_placeless:
        rooms = np.flatnonzero(marked(model.layout.rooms.count, model.state_place[idle]))
        message = "no way leads out of {}, so the agent can only stay"
        _warn_of_rooms(compiled, problems, rooms, message, "give it a door, or make it a goal or a trap")
    elif len(idle):
        span = next((s.span for s in compiled.statements if isinstance(s, st.Action)), NOWHERE)
        message = f"no action is offered at {some_names(model, idle)}, so the agent can only stay"
        problems.warning(span, message, "offer one there, or end the episode with `goal when` or `trap when`")


def _warn_of_rooms(compiled: Compiled, problems: Problems, rooms: Ints, message: str, hint: str) -> None:
    if not len(rooms):
        return
    names = compiled.model.layout.names(rooms[:5])
    span = NOWHERE
    for label in (label for s in compiled.statements if isinstance(s, st.Rooms) for label in s.labels):
        if isinstance(label, st.Name):
            declares = label.text == names[0]
        else:
            low, high = (int(end.text) if isinstance(end, st.Name) else None for end in label[:2])
            declares = names[0].isdecimal() and (low or 0) <= (number := int(names[0][:19])) <= (high or number)
        span = label.span if declares else span
    problems.warning(span, message.format(listed([f"`{written(name)}`" for name in names], len(rooms))), hint)


def _warn_of_better_reward(optimum: Optimum, problems: Problems, start: int, span: Span) -> None:
    model, table, starts = optimum.model, optimum.table, np.array([start])
    path = find_paths(model, table, starts)[0]
    if path.loop:
        better = f"the loop {' → '.join([*path.loop[:8], *['…'][: len(path.loop) > 8], path.loop[0]])}"
    else:
        is_late = model.role(path.state_numbers[-1]) == "out of time"
        better = f"{'running out of time at' if is_late else 'the trap'} {path.states[-1]}"
    direct = as_mask(model, choose(model, model.goals, optimum.survey.usable, model.chance)[0])
    value = Chain(model, model.goals, normalised(model, direct), starts).values()[0]
    heading = "may never finish" if np.isnan(value) else f"is worth {figure(value)}"
    problems.warning(
        span,
        f"from {model.name(start)} the optimum never reaches a goal: "
        f"{better} is worth {figure(table.values[start])}, and the shortest way to a goal {heading}",
        "raise the discount or the goal's reward, or make "
        + ("the loop" if path.loop else "waiting" if is_late else "the trap")
        + " cost more",
    )
