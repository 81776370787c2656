"""The typed statements of a world. The parser and the readers of other formats both make them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from qldsl.source.diagnostics import NOWHERE, Span

Node = TypeVar("Node")


class Name(NamedTuple):
    text: str
    span: Span = NOWHERE
    bare: bool = False
    """Written without quotes, so it may hold only letters, marks, digits, `_` and hyphens."""


class Expression(NamedTuple):
    """A number or a condition, as written: flat, but for what is in brackets."""

    terms: "list[float | str | Name | Group]"
    """Literals, operators, names and groups."""
    span: Span = NOWHERE
    depth: int = 0

    @classmethod
    def of(cls, value: float, span: Span = NOWHERE) -> "Expression":
        return cls([float(value)], span)

    @property
    def literal(self) -> float | None:
        """The plain, finite number that is all there is to it, as most are."""
        terms = self.terms
        if not terms or type(size := terms[-1]) is not float or size == math.inf:
            return None
        return size + 0.0 if len(terms) == 1 else 0.0 - size if len(terms) == 2 and terms[0] == "-" else None

    @property
    def word(self) -> Name | None:
        """The name that is all there is to it."""
        return self.terms[0] if len(self.terms) == 1 and isinstance(self.terms[0], Name) else None


class Group(NamedTuple):
    """`(a)`, `head(a, b)`, `head(a..b)`, or `if a then b else`, which stands before its last value like a sign."""

    head: str
    parts: tuple[Expression, ...]
    span: Span = NOWHERE
    joint: str = ","
    """`,` or `..`; and `then` after an `if`."""


class Range(NamedTuple):
    first: Name | Expression
    last: Name | Expression
    """An end that is only digits stays a Name, since a float could not hold all of them."""
    span: Span = NOWHERE


class Extent(NamedTuple):
    first: Expression
    last: Expression | None = None


class Cells(NamedTuple):
    x: Extent
    y: Extent
    span: Span = NOWHERE

    @classmethod
    def at(cls, x: int, y: int, span: Span = NOWHERE) -> "Cells":
        return cls(Extent(Expression.of(x, span)), Extent(Expression.of(y, span)), span)


class Member(NamedTuple):
    """One action of a family, such as `bet(3)`."""

    name: Name
    indices: list[Expression]
    span: Span = NOWHERE


class Index(NamedTuple):
    name: Name
    first: Expression
    last: Expression


class Family(NamedTuple):
    name: Name
    indices: list[Index]
    span: Span = NOWHERE


Label = Name | Range
Place = Name | Range | Cells
Places = list[Place]
Actions = list[Place | Member]


class Assignment(NamedTuple):
    """A variable and a value; after `with`, perhaps an item alone."""

    name: Name
    value: Expression | None = None


class Clause(NamedTuple):
    keyword: str
    """reward, chance, needs, sets, continuing or on exit."""
    value: Expression | None = None
    assignments: tuple[Assignment, ...] = ()
    span: Span = NOWHERE


Clauses = tuple[Clause, ...]


class Include(NamedTuple):
    path: Name
    span: Span = NOWHERE


class Title(NamedTuple):
    name: Name
    span: Span = NOWHERE


class Param(NamedTuple):
    name: Name
    number: Expression
    span: Span = NOWHERE


class Rooms(NamedTuple):
    labels: list[Label]
    span: Span = NOWHERE


class Grid(NamedTuple):
    width: Expression
    height: Expression
    span: Span = NOWHERE


class Map(NamedTuple):
    rows: list[str]
    offset: int | None = None
    """Where the first row starts in the source, if the rows stand there as they are."""
    span: Span = NOWHERE


class MapFile(NamedTuple):
    path: Name
    span: Span = NOWHERE


class Origin(NamedTuple):
    corner: Name
    cell: Cells | None = None
    span: Span = NOWHERE


class Area(NamedTuple):
    name: Name
    places: Places
    span: Span = NOWHERE


class Floor(NamedTuple):
    places: Places
    span: Span = NOWHERE


class Obstacle(NamedTuple):
    places: Places
    span: Span = NOWHERE


class Door(NamedTuple):
    sides: list[Places]
    both_ways: list[bool]
    """For each arrow between two sides."""
    clauses: Clauses = ()
    span: Span = NOWHERE


class Moves(NamedTuple):
    labels: list[Label]
    places: Places | None = None
    span: Span = NOWHERE


class Wall(NamedTuple):
    side: Name
    places: Places
    span: Span = NOWHERE


class Block(NamedTuple):
    actions: Actions
    places: Places
    span: Span = NOWHERE


class Doors(NamedTuple):
    """Doors that are already a networkx graph. Its nodes are rooms' names, and an edge may have a `reward`."""

    graph: Any
    span: Span = NOWHERE


class Bump(NamedTuple):
    forbid: bool
    span: Span = NOWHERE


class Slip(NamedTuple):
    ways: list[tuple[Expression, str]]
    """Each with its chance."""
    places: Places | None = None
    span: Span = NOWHERE


class Wind(NamedTuple):
    direction: Name
    strengths: list[Expression]
    places: Places
    span: Span = NOWHERE


class Portal(NamedTuple):
    entrances: Places
    destinations: Places
    both_ways: bool = False
    span: Span = NOWHERE


class Outcome(NamedTuple):
    place: Place | None
    """None is `here`."""
    clauses: Clauses = ()


class Let(NamedTuple):
    name: Name
    value: Expression


class Action(NamedTuple):
    labels: list[Label | Member | Family]
    places: Places | None
    outcomes: list[Outcome]
    clauses: Clauses = ()
    span: Span = NOWHERE
    block: "tuple[Let | Clause | Outcome | Broken, ...] | None" = None
    """Its lines, if it has those in place of outcomes."""


class Item(NamedTuple):
    name: Name
    places: Places
    clauses: Clauses = ()
    span: Span = NOWHERE


class Variable(NamedTuple):
    name: Name
    values: list[Expression | Range]
    span: Span = NOWHERE


class Lock(NamedTuple):
    places: Places
    condition: Expression
    span: Span = NOWHERE


class EachStep(NamedTuple):
    assignments: tuple[Assignment, ...]
    span: Span = NOWHERE


class Horizon(NamedTuple):
    number: Expression
    span: Span = NOWHERE


class Start(NamedTuple):
    places: Places
    span: Span = NOWHERE
    shares: tuple[tuple[int, Expression | None], ...] = ()
    """If the starts are weighted: how many of `places` each alternative has, and its chance."""


class StartValues(NamedTuple):
    name: Name
    values: list[Expression | Range]
    span: Span = NOWHERE


class Goal(NamedTuple):
    places: Places | None
    """None in `goal any` and `goal when`."""
    clauses: Clauses = ()
    any: bool = False
    span: Span = NOWHERE
    when: Expression | None = None


class Trap(NamedTuple):
    places: Places | None
    clauses: Clauses = ()
    span: Span = NOWHERE
    when: Expression | None = None


class RewardPer(NamedTuple):
    number: Expression
    unit: str = "step"
    span: Span = NOWHERE


class RewardEntering(NamedTuple):
    number: Expression
    places: Places
    span: Span = NOWHERE


class RewardLeaving(NamedTuple):
    number: Expression
    places: Places
    span: Span = NOWHERE


class RewardTaking(NamedTuple):
    number: Expression
    actions: Actions
    span: Span = NOWHERE


class RewardBumping(NamedTuple):
    number: Expression
    span: Span = NOWHERE


class Discount(NamedTuple):
    number: Expression
    span: Span = NOWHERE


class SettingValue(NamedTuple):
    kind: str
    """One of `settings.Kind`."""
    numbers: tuple[Expression, ...] = ()
    span: Span = NOWHERE


class Setting(NamedTuple):
    name: Name
    value: SettingValue


class Learn(NamedTuple):
    method: Name
    name: Name | None
    settings: list[Setting]
    span: Span = NOWHERE


class After(NamedTuple):
    steps: Expression
    changes: list[Let]
    span: Span = NOWHERE


class Choice(NamedTuple):
    """A line of a policy."""

    shares: list[tuple[Place | Member, Expression | None]]
    places: Places | None
    when: Expression | None


class Policy(NamedTuple):
    name: Name
    choices: list[Choice]
    span: Span = NOWHERE


class State(NamedTuple):
    place: Place | None
    holdings: tuple[Assignment, ...]
    goal: Place | None


class ExpectNumber(NamedTuple):
    measure: str
    """value, q, steps or success."""
    state: State
    action: Place | Member | None
    policy: Name | None
    number: Expression
    within: Expression | None = None
    span: Span = NOWHERE


class ExpectBest(NamedTuple):
    state: State
    actions: Actions
    span: Span = NOWHERE


class ExpectPath(NamedTuple):
    places: Places
    span: Span = NOWHERE


class Broken(NamedTuple):
    """Text that did not parse. What it may have declared is not reported as unknown elsewhere."""

    keyword: str
    """The statement that was probably meant, or nothing."""
    text: str
    span: Span = NOWHERE


class Replaced(NamedTuple):
    """A statement of an included file that the including one overrides. It still names a map's characters."""

    places: Places
    span: Span = NOWHERE


Expect = ExpectNumber | ExpectBest | ExpectPath
Statement = (
    Title | Include | Param | Rooms | Grid | Map | MapFile | Origin | Area | Floor | Obstacle
    | Door | Doors | Moves | Wall | Block | Bump | Slip | Wind | Portal | Action
    | Item | Variable | Lock | EachStep | Horizon | Start | StartValues | Goal | Trap
    | RewardPer | RewardEntering | RewardLeaving | RewardTaking | RewardBumping | Discount
    | Learn | After | Policy | Expect | Broken | Replaced
)  # fmt: skip


def nodes_in(node: object, kind: type[Node]) -> Iterator[Node]:
    """Every node of this kind in a statement, or in any part or list of statements."""
    waiting = [node]
    while waiting:
        if isinstance(each := waiting.pop(), kind):
            yield each
        elif isinstance(each, (tuple, list)) and not isinstance(each, (Name, Span)):
            waiting += each[::-1]


def names_in(node: object) -> Iterator[Name]:
    return nodes_in(node, Name)
