"""The floor plan: all that the statements say, checked and resolved to numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx

from qldsl.compiler.resolve.inventory import Assignments, Needs
from qldsl.model.layers import Layers
from qldsl.model.layout import Layout
from qldsl.model.model import PlainReward
from qldsl.model.rows import Floats, Ints
from qldsl.source.diagnostics import Span

Gust = tuple[tuple[int, int], float]
"""A wind in columns and rows, and its chance."""


class Terrain(NamedTuple):
    """How moves behave in a cell."""

    moves: tuple[int, ...]
    slip: float = 0.0
    astray: str = "sideways"
    gusts: tuple[Gust, ...] = (((0, 0), 1.0),)


class Lattice(NamedTuple):
    """A grid's moves. They stay arrays, so that a million cells never become Python objects."""

    terrains: list[Terrain]
    terrain: Ints
    """Each cell's index into `terrains`."""
    general_moves: tuple[int, ...]
    forbid_bumps: bool


class Branch(NamedTuple):
    """One outcome of a door or an action."""

    destinations: Ints | None
    """Picked evenly. None is `here`, or for a door, the place that it is named after."""
    chance: float
    reward: float
    """NaN if none is stated."""
    sets: Assignments


class Rule(NamedTuple):
    """What a door or an action does, wherever it is offered. Later rules replace earlier ones."""

    action: int | None
    """None for a door."""
    needs: Needs
    branches: tuple[Branch, ...]
    span: Span


class Bundle(NamedTuple):
    """A rule offered too widely to be edges: at each source, and for a door, to each target."""

    rule: int
    sources: Ints
    targets: Ints | None


class Lock(NamedTuple):
    places: Ints
    needs: Needs


class Goal(NamedTuple):
    places: Ints
    reward: float
    needs: Needs
    continuing: bool
    span: Span


class Ends(NamedTuple):
    starts: Ints | None
    """None is every place that is no goal, trap, lock or portal."""
    goals: list[Goal]
    any_goal: bool
    """The one Goal's places are alternatives, and which is meant is part of the state."""
    every_goal: bool
    """Those places are only candidates: the ones that turn out to be states count."""
    traps: Ints


class Pay(NamedTuple):
    """The rewards that do not belong to a rule or a goal. NaN is "none stated"."""

    entering: Floats
    bumping: float
    items: list[float]
    plain: PlainReward
    discount: float | None
    sources: list[tuple[Ints | None, float, Span]]
    """For messages: each `reward` statement's places, if it has any, and its amount."""


@dataclass(eq=False, repr=False)
class FloorPlan:
    title: str
    layout: Layout
    layers: Layers
    graph: nx.MultiDiGraph
    """Places are the nodes, and doors and actions the edges, each keyed by the number of its rule."""
    rules: list[Rule]
    bundles: list[Bundle]
    action_names: list[str]
    lattice: Lattice
    locks: list[Lock]
    ends: Ends
    pay: Pay
    largest: Span
    """The statement to blame if there are too many outcomes."""
