"""The floor plan: all that the statements say, checked and resolved to numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx

from qldsl.compiler.formulas import Formula
from qldsl.model.layers import Layers
from qldsl.model.layout import Layout
from qldsl.model.rows import Floats, Ints
from qldsl.source.diagnostics import NOWHERE, Span

Gust = tuple[tuple[int, int], float]
"""A wind in columns and rows, and its chance."""
REWARD, VARIANCE, FIRST_LOCAL = -1, -2, -3
"""What a step of a script may set, beside the variables, which count from 0 up. Other locals count down."""


@dataclass(frozen=True, eq=False)
class FloorPlan:
    title: str
    layout: Layout
    layers: Layers
    ways: "Ways"
    lattice: "Lattice"
    locks: list["Lock"]
    each_step: list["Branch"]
    """One for each variable that it sets."""
    horizon: int | None
    ends: "Ends"
    starts: "Starts"
    rewards: "Rewards"
    discount: float | None
    largest: Span
    """The statement to blame if there are too many outcomes."""


class Needs(NamedTuple):
    """A condition. What it asks outright is kept apart, so that lowering need not try every state."""

    items: int = 0
    values: tuple[tuple[int, int], ...] = ()
    """Variables and their values, by number."""
    rest: Formula = ()
    span: Span = NOWHERE

    @property
    def is_always(self) -> bool:
        return not (self.items or self.values or self.rest)


ALWAYS = Needs()


class Terrain(NamedTuple):
    """How moves behave in a cell."""

    moves: tuple[int, ...]
    slips: tuple[tuple[float, str], ...] = ()
    gusts: tuple[Gust, ...] = (((0, 0), 1.0),)


class Lattice(NamedTuple):
    """A grid's moves. They stay arrays, so that a million cells never become Python objects."""

    terrains: list[Terrain]
    terrain: Ints
    """Each cell's index into `terrains`."""
    general_moves: tuple[int, ...]
    forbid_bumps: bool


class Step(NamedTuple):
    """A line of a script, or a part of one: each draw and each mean is a step of its own."""

    operation: str
    """`let`, `mean`, or the name of a draw."""
    target: int
    formulas: tuple[Formula, ...]
    span: Span


class Branch(NamedTuple):
    """One outcome of a door or an action."""

    destinations: Ints | None
    """Picked evenly. None is `here`, or for a door, the place that it is named after."""
    chance: Formula = (1.0,)
    """Empty to share what the others leave."""
    script: tuple[Step, ...] = ()
    chance_span: Span = NOWHERE


def count_landings(branches: tuple[Branch, ...]) -> int:
    return sum([1 if branch.destinations is None else len(branch.destinations) for branch in branches])


class Index(NamedTuple):
    local: int
    first: Formula
    last: Formula
    span: Span


class Rule(NamedTuple):
    """What a door or an action does, wherever it is offered. Later rules replace earlier ones."""

    action: int | None
    """None for a door."""
    needs: Needs
    branches: tuple[Branch, ...]
    span: Span
    indices: tuple[Index, ...] = ()
    """Those of a family."""


class Bundle(NamedTuple):
    """A rule offered too widely to be edges: at each source, and for a door, to each target."""

    rule: int
    sources: Ints
    targets: Ints | None


class Ways(NamedTuple):
    graph: nx.MultiDiGraph
    """Places are the nodes, and doors and actions the edges, each keyed by the number of its rule."""
    rules: list[Rule]
    bundles: list[Bundle]
    named: dict[str, int]
    """The numbers of the actions that are no move or door. A family has one too."""
    members: dict[int, tuple[int, tuple[int, ...]]]
    """For each action that is written like `bet(3)`: its family's number, and its indices."""
    closed: list[tuple[Ints, list[int]]]
    """Places, and the actions or whole families that `block` closes there."""


class Lock(NamedTuple):
    places: Ints
    needs: Needs


class End(NamedTuple):
    """A goal or a trap."""

    is_goal: bool
    places: Ints | None
    """None after `when`."""
    needs: Needs = ALWAYS
    reward: Formula = ()
    continuing: bool = False
    on_exit: bool = False
    span: Span = NOWHERE


class Ends(NamedTuple):
    ranked: list[End]
    """Where several hold, the first wins."""
    any_goal: bool
    """The one goal's places are alternatives, and which is meant is part of the state."""
    every_goal: bool
    """Those places are only candidates: the ones that turn out to be states count."""

    @property
    def goals(self) -> list[End]:
        return [end for end in self.ranked if end.is_goal]


class Starts(NamedTuple):
    places: Ints | None
    """None is every place that is no goal, trap, lock or portal."""
    chances: Floats | None
    layers: Ints
    """Less the goal, and what lies at the place."""


class Payment(NamedTuple):
    """A stated reward that belongs to no door or action."""

    event: str
    """`entering`, `leaving`, `taking`, `bumping`, `item` or `end`."""
    where: Ints
    """Its places, actions, items or ends."""
    amount: Formula
    span: Span


class Rewards(NamedTuple):
    payments: list[Payment]
    plain: Formula
    """Empty if it turns on whether some reward that depends on the state is ever positive."""
    unit: str
    plain_span: Span
    free_traps: list[Span]
    """These are errors if plain steps cost."""


class Choice(NamedTuple):
    """A line of a policy."""

    shares: list[tuple[list[int], float]]
    """Actions or whole families, and the chance that they share."""
    places: Ints | None
    needs: Needs
