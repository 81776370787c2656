"""Reads goals and traps, and checks that no place has two roles that clash."""

import numpy as np

from qldsl.compiler.formulas import total
from qldsl.compiler.plan import ALWAYS, End, Ends, Needs
from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.options import Given, as_usage_error
from qldsl.compiler.resolve.portals import Portals
from qldsl.model.rows import Mask, marked
from qldsl.syntax import statements as st


def read_ends(declared: Declared, portals: Portals, option: Given | None) -> Ends:
    """With `option` in place of the world's own goals."""
    program, _, places, inventory = declared
    traps = _summed([_end(declared, trap) for trap in program.each(st.Trap)], places.layout.n_places)
    is_trap = np.zeros(places.layout.n_places, bool)
    for trap in traps:
        if trap.places is not None:
            places.refuse_clash(trap.span, trap.places, portals.is_entrance, "a portal, so it cannot be a trap")
            is_trap[trap.places] |= trap.needs.is_always
    any_goal = next((statement for statement in program.all(st.Goal) if statement.any), None)
    goals = _goals(declared, portals, is_trap, any_goal)
    if option:
        with as_usage_error(declared):
            goals = [_redirected(declared, portals, goals, is_trap, option, any_goal)]
    if any_goal and goals and goals[0].places is not None:
        hint = "name fewer goals with `goal any of PLACES`, or one with `--to PLACE`"
        inventory.check_size(any_goal.span, inventory.layers.per_goal * len(goals[0].places), hint)
    return Ends([*goals, *traps], bool(any_goal), bool(any_goal and not any_goal.places and not option))


def _end(declared: Declared, statement: st.Goal | st.Trap) -> End:
    is_goal = isinstance(statement, st.Goal)
    role = "goal" if is_goal else "trap"
    owner = f"`{role} when`" if statement.when else "`goal any`" if getattr(statement, "any", False) else f"a {role}"
    clauses = declared.program.clauses(statement.clauses, owner)
    if "on exit" in clauses and "continuing" in clauses:
        message = "`exit` ends the episode, so this goal cannot be `continuing`"
        declared.program.problems.error(clauses["continuing"].span, message, write="")
    needs = declared.needs(clauses["needs"].value if "needs" in clauses else statement.when)
    where = declared.places.resolve(statement.places, f"a {role}") if statement.places else None
    reward = declared.reward(clauses["reward"].value if "reward" in clauses else None)
    return End(is_goal, where, needs, reward, "continuing" in clauses, "on exit" in clauses, statement.span)


def _summed(traps: list[End], size: int) -> list[End]:
    """A place that several `trap` lines name outright pays the sum of their rewards."""
    owner, found = np.full(size, -1, np.int32), list[End]()
    for trap in traps:
        if trap.places is None or not trap.needs.is_always or trap.on_exit:
            found.append(trap)
            continue
        before = owner[trap.places]
        for other in np.unique(before).tolist():
            own, reward = trap.places[before == other], trap.reward
            if other >= 0:
                found[other] = found[other]._replace(places=np.setdiff1d(found[other].places, own))
                reward = total(found[other].reward, reward)
            owner[own] = len(found)
            found.append(trap._replace(places=own, reward=reward))
    return found


def _goals(declared: Declared, portals: Portals, is_trap: Mask, any_goal: st.Goal | None) -> list[End]:
    program, _, places, _ = declared
    goals = []
    for statement in program.each(st.Goal):
        goal = _end(declared, statement)
        if statement.any and not statement.places:
            goal = goal._replace(places=np.flatnonzero(~places.layout.obstacles & ~is_trap))
        if any_goal and statement is not any_goal:
            message = f"`goal any` on {program.problems.line(any_goal.span, statement.span)} allows no other `goal`"
            program.problems.error(statement.span, message, "keep one; `goal any of PLACES` limits the choice")
        else:
            goals.append(goal)
    if not goals and not program.lacks("goal") and len(drawn := places.drawn("G")):
        goals.append(End(True, drawn, span=places.drawing.where("G")))
    is_goal = np.zeros(len(is_trap), bool)
    for goal in goals if not any_goal or any_goal.places else ():
        if goal.places is not None:
            places.refuse_clash(goal.span, goal.places, is_goal, "already a goal")
            places.refuse_clash(goal.span, goal.places, is_trap, "a trap, so it cannot be a goal")
            places.refuse_clash(goal.span, goal.places, portals.is_entrance, "a portal, so it cannot be a goal")
            is_goal[goal.places] = True
    return goals


def _redirected(
    declared: Declared, portals: Portals, goals: list[End], is_trap: Mask, option: Given, any_goal: st.Goal | None
) -> End:
    """The goal that an option names. It pays and ends as the world's own does."""
    places, where = declared.places, option.places
    if any_goal and option.holdings:
        places.problems.error(option.span, "with `goal any`, a goal is a place alone")
    if where is not None:
        mere_portals = portals.is_entrance.copy()
        for _, destinations in portals.joined if any_goal and not any_goal.places else ():
            mere_portals[destinations] = False
        places.refuse_clash(option.span, where, is_trap, "a trap, so it cannot be a goal")
        places.refuse_clash(option.span, where, mere_portals, "a portal, so it cannot be a goal")
        if any_goal and goals and goals[0].places is not None:
            places.refuse_clash(
                option.span, where, ~marked(len(is_trap), goals[0].places), "not one of this world's goals"
            )
        goals = [goal for goal in goals if goal.places is not None and np.isin(where, goal.places).any()] or goals
    like = goals[0] if goals else End(True, where, span=places.drawing.span)
    needs = ALWAYS if like.places is None else like.needs
    if option.holdings:
        needs = Needs(option.holdings.items, tuple(sorted(option.holdings.values.items())))
    return like._replace(places=None if places.layout.is_placeless else where, needs=needs)
