"""The one resolver. It goes on past mistakes and returns what it has, so that editors can use it too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from qldsl.compiler.plan import Choice, FloorPlan
from qldsl.compiler.resolve.actions import ActionNames
from qldsl.compiler.resolve.claims import Claim, read_claims
from qldsl.compiler.resolve.conditions import Declared
from qldsl.compiler.resolve.drawing import read_drawing
from qldsl.compiler.resolve.ends import read_ends
from qldsl.compiler.resolve.inventory import Inventory
from qldsl.compiler.resolve.learners import Change, read_changes, read_learners
from qldsl.compiler.resolve.movement import read_movement
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.options import read_option
from qldsl.compiler.resolve.places import Places
from qldsl.compiler.resolve.policies import read_policies
from qldsl.compiler.resolve.portals import read_locks, read_portals
from qldsl.compiler.resolve.program import Program
from qldsl.compiler.resolve.rewards import read_rewards
from qldsl.compiler.resolve.scripts import read_each_step
from qldsl.compiler.resolve.starts import read_starts
from qldsl.compiler.resolve.symbols import Symbols
from qldsl.compiler.resolve.ways import WaysReader
from qldsl.methods import Learner
from qldsl.source.diagnostics import NOWHERE, Problems
from qldsl.support import progress
from qldsl.support.errors import UsageError
from qldsl.syntax import statements as st


class Overrides(NamedTuple):
    """What options and keywords put in place of the file's own."""

    params: Mapping[str, float] = {}
    discount: float | None = None
    start: str | None = None
    goal: str | None = None
    reading: Mapping[str, Any] = {}
    """How to read another format. The compiler only passes it on."""
    endless: bool = False
    """Accept a world whose values at discount 1 are endless, since value iteration can still show its rounds."""


class Resolved(NamedTuple):
    declared: Declared
    plan: FloorPlan
    policies: dict[str, list[Choice]]
    learners: list[Learner]
    changes: list[Change]
    claims: list[Claim]
    is_whole: bool
    """The plan can be lowered: any mistakes are in `learn` and `expect` alone."""


def resolve(
    statements: Sequence[st.Statement], problems: Problems, title: str, overrides: Overrides, symbols: Symbols
) -> Resolved:
    """Raises WorldError only for a world that is past a limit."""
    with progress.stage("resolving", len(statements), "statements") as advance:
        return _resolve(Program(statements, problems, symbols, advance), title, overrides)


def _resolve(program: Program, title: str, overrides: Overrides) -> Resolved:
    problems, syntax_errors = program.problems, program.problems.errors
    numbers = Numbers(program, overrides.params)
    places = Places(program, numbers, read_drawing(program, numbers))
    declared = Declared(program, numbers, places, Inventory(program, numbers, places))
    names = ActionNames(declared)
    plan = _floor_plan(declared, names, title, overrides)
    policies = read_policies(declared, names)
    parsed = all(broken.keyword in ("learn", "expect") for broken in program.all(st.Broken))
    is_whole = parsed and problems.errors == syntax_errors

    learners, changes = read_learners(declared), read_changes(declared)
    claims = read_claims(declared, plan.ends.any_goal)
    errors = problems.errors
    places.check_characters_are_named()
    if is_whole and not plan.layout.n_places:
        problems.error(NOWHERE, "this world has no places", "declare some", add=["rooms a, b", "grid 4 x 3"])
    return Resolved(declared, plan, policies, learners, changes, claims, is_whole and problems.errors == errors)


def _floor_plan(declared: Declared, names: ActionNames, title: str, overrides: Overrides) -> FloorPlan:
    program, numbers, places, inventory = declared
    reader = WaysReader(declared, names)
    ways, each_step = reader.read(), read_each_step(declared)
    lattice, walls, blocks, winds = read_movement(declared, names)
    portals, locks = read_portals(declared), read_locks(declared)
    start = read_option(declared, overrides.start, "a start")
    if start and start.goal and not any(goal.any for goal in program.all(st.Goal)):
        raise UsageError(f"`{overrides.start}` cannot be a start: only under `goal any` has a state a goal")
    ends = read_ends(declared, portals, read_option(declared, overrides.goal or (start and start.goal), "a goal"))
    starts = read_starts(declared, portals, locks, start)
    rewards = read_rewards(declared, names, ways, ends)
    discount = program.only(program.all(st.Discount), "`discount`")
    stated_discount = numbers.share(discount.number, "the discount") if discount else None
    stated_title = program.only(program.all(st.Title), "`world`")
    multipliers: list[st.Statement] = [
        *program.all(st.Goal)[: ends.any_goal],
        *program.all(st.Item),
        *program.all(st.Variable),
        *program.all(st.Horizon),
        *program.all(st.Wind),
    ]
    widest = reader.widest[1] if reader.widest[0] > places.layout.n_cells else places.drawing.span
    locked = [lock.places for lock in locks]
    return FloorPlan(
        title=stated_title.name.text if stated_title else title,
        layout=replace(places.layout, walls=walls, blocks=blocks, winds=winds, portals=portals.joined, locks=locked),
        layers=inventory.layers,
        ways=ways,
        lattice=lattice,
        locks=locks,
        each_step=each_step,
        horizon=inventory.horizon,
        ends=ends,
        starts=starts,
        rewards=rewards,
        discount=stated_discount if overrides.discount is None else overrides.discount,
        largest=multipliers[0].span if multipliers else widest,
    )
