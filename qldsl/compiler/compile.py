"""Runs the compiler's stages in order."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from qldsl.compiler.lower.product import build_model
from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.claims import Claim, read_claims
from qldsl.compiler.resolve.drawing import read_drawing
from qldsl.compiler.resolve.ends import read_ends
from qldsl.compiler.resolve.inventory import Inventory
from qldsl.compiler.resolve.learners import read_learners
from qldsl.compiler.resolve.links import Links
from qldsl.compiler.resolve.movement import read_lattice
from qldsl.compiler.resolve.numbers import Numbers
from qldsl.compiler.resolve.places import Places
from qldsl.compiler.resolve.rewards import read_pay
from qldsl.compiler.resolve.scope import Scope
from qldsl.methods import Learner
from qldsl.model.model import Model
from qldsl.source.diagnostics import NOWHERE, Problems, WorldError
from qldsl.syntax import statements as st

ReadMap = Callable[[st.MapFile], Sequence[st.Statement]]
"""Gives the statements that `map "file"` stands for, or reports why not and gives a Broken one."""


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


class Compiled(NamedTuple):
    model: Model
    plan: FloorPlan | None = None
    """None if the Model came from arrays."""
    learners: Sequence[Learner] = ()
    claims: Sequence[Claim] = ()
    params: Mapping[str, float] = {}
    statements: Sequence[st.Statement] = ()

    @property
    def states_discount(self) -> bool:
        return any(isinstance(statement, st.Discount) for statement in self.statements)


def compile_world(
    statements: Sequence[st.Statement], problems: Problems, title: str, overrides: Overrides, read_map: ReadMap
) -> Compiled:
    """Raises WorldError if there can be no model. Mistakes in `learn` and `expect` alone stay in `problems`."""
    statements = [part for s in statements for part in (read_map(s) if isinstance(s, st.MapFile) else [s])]
    scope = Scope(statements, problems)
    syntax_errors = problems.errors
    numbers = Numbers(scope, overrides.params)
    places = Places(scope, numbers, read_drawing(scope, numbers))
    plan = _floor_plan(places, title, overrides)
    is_whole = problems.errors == syntax_errors and all(b.keyword in ("learn", "expect") for b in scope.all(st.Broken))

    learners = read_learners(numbers)
    claims = read_claims(places, plan.ends.any_goal)
    errors = problems.errors
    places.check_characters_are_named()
    if is_whole and not plan.layout.n_places:
        problems.error(NOWHERE, "this world has no places", "declare some", add=["rooms a, b", "grid 4 x 3"])
    if not is_whole or problems.errors > errors:
        raise WorldError(problems.diagnostics)
    params = {name: value for name, value in numbers.params.items() if value is not None}
    return Compiled(build_model(plan, scope), plan, learners, claims, params, statements)


def _floor_plan(places: Places, title: str, overrides: Overrides) -> FloorPlan:
    scope = places.scope
    inventory = Inventory(places)
    lattice = read_lattice(places)
    links = Links(inventory)
    ends, traps = read_ends(links, overrides.start, overrides.goal)
    pay = read_pay(links, ends, traps)
    if overrides.discount is not None:
        pay = pay._replace(discount=overrides.discount)
    stated_title = scope.only(scope.all(st.Title), "`world`")
    multipliers: list[st.Statement] = [
        *scope.all(st.Goal)[: ends.any_goal],
        *scope.all(st.Item),
        *scope.all(st.Variable),
        *scope.all(st.Wind),
    ]
    widest = links.widest[1] if links.widest[0] > places.layout.n_cells else places.drawing.span
    return FloorPlan(
        title=stated_title.name.text if stated_title else title,
        layout=places.layout,
        layers=inventory.layers,
        graph=links.graph,
        rules=links.rules,
        bundles=links.bundles,
        action_names=list(links.action_numbers),
        lattice=lattice,
        locks=links.locks,
        ends=ends,
        pay=pay,
        largest=multipliers[0].span if multipliers else widest,
    )
