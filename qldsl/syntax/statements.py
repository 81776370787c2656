"""The typed statements of a world. The parser and the readers of other formats both make them."""

from collections.abc import Iterator
from typing import NamedTuple

from qldsl.settings import Kind
from qldsl.source.diagnostics import NOWHERE, Span


class Name(NamedTuple):
    text: str
    span: Span = NOWHERE
    bare: bool = False
    """Written without quotes, so it may hold only letters, marks, digits, `_` and hyphens."""


class Number(NamedTuple):
    """Arithmetic in postfix order, so that no length of sum needs recursion."""

    terms: list[float | Name | str]
    """Literals, parameters, and the operators + - * / % and `negate`."""
    span: Span = NOWHERE
    depth: int = 0
    decimals: int = 0
    """The digits after the point, if this is a plain decimal."""

    @classmethod
    def of(cls, value: float, span: Span = NOWHERE) -> "Number":
        return cls([float(value)], span)


class Range(NamedTuple):
    first: Name
    last: Name
    span: Span = NOWHERE


class Extent(NamedTuple):
    first: Number
    last: Number | None = None


class Cells(NamedTuple):
    x: Extent
    y: Extent
    span: Span = NOWHERE

    @classmethod
    def at(cls, x: int, y: int, span: Span = NOWHERE) -> "Cells":
        return cls(Extent(Number.of(x, span)), Extent(Number.of(y, span)), span)


Label = Name | Range
Place = Name | Range | Cells
Places = list[Place]


class Condition(NamedTuple):
    """An item, or a variable and one of its values."""

    name: Name
    value: Name | None = None


class Clause(NamedTuple):
    keyword: str
    """reward, chance, needs, sets or continuing."""
    number: Number | None = None
    conditions: tuple[Condition, ...] = ()
    span: Span = NOWHERE


Clauses = tuple[Clause, ...]


class Title(NamedTuple):
    name: Name
    span: Span = NOWHERE


class Param(NamedTuple):
    name: Name
    number: Number
    span: Span = NOWHERE


class Rooms(NamedTuple):
    labels: list[Label]
    span: Span = NOWHERE


class Grid(NamedTuple):
    width: Number
    height: Number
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
    labels: list[Label]
    places: Places
    span: Span = NOWHERE


class Bump(NamedTuple):
    forbid: bool
    span: Span = NOWHERE


class Slip(NamedTuple):
    chance: Number
    way: str = "sideways"
    places: Places | None = None
    span: Span = NOWHERE


class Wind(NamedTuple):
    direction: Name
    strengths: list[Number]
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


class Action(NamedTuple):
    labels: list[Label]
    places: Places
    outcomes: list[Outcome]
    clauses: Clauses = ()
    span: Span = NOWHERE


class Item(NamedTuple):
    name: Name
    places: Places
    clauses: Clauses = ()
    span: Span = NOWHERE


class Variable(NamedTuple):
    name: Name
    labels: list[Label]
    span: Span = NOWHERE


class Lock(NamedTuple):
    places: Places
    conditions: tuple[Condition, ...]
    span: Span = NOWHERE


class Start(NamedTuple):
    places: Places
    span: Span = NOWHERE


class StartValues(NamedTuple):
    name: Name
    labels: list[Label]
    span: Span = NOWHERE


class Goal(NamedTuple):
    places: Places | None
    """None only in `goal any`."""
    clauses: Clauses = ()
    any: bool = False
    span: Span = NOWHERE


class Trap(NamedTuple):
    places: Places
    clauses: Clauses = ()
    span: Span = NOWHERE


class RewardPer(NamedTuple):
    number: Number
    unit: str = "step"
    span: Span = NOWHERE


class RewardEntering(NamedTuple):
    number: Number
    places: Places
    span: Span = NOWHERE


class RewardBumping(NamedTuple):
    number: Number
    span: Span = NOWHERE


class Discount(NamedTuple):
    number: Number
    span: Span = NOWHERE


class SettingValue(NamedTuple):
    kind: Kind
    numbers: tuple[Number, ...] = ()
    span: Span = NOWHERE


class Setting(NamedTuple):
    name: Name
    value: SettingValue


class Learn(NamedTuple):
    method: Name
    name: Name | None
    settings: list[Setting]
    span: Span = NOWHERE


class ExpectNumber(NamedTuple):
    measure: str
    """value, steps or success."""
    place: Place
    goal: Place | None
    number: Number
    within: Number | None = None
    span: Span = NOWHERE


class ExpectBest(NamedTuple):
    place: Place
    goal: Place | None
    actions: Places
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


Statement = (
    Title | Param | Rooms | Grid | Map | MapFile | Origin | Area | Floor | Obstacle
    | Door | Moves | Wall | Block | Bump | Slip | Wind | Portal | Action
    | Item | Variable | Lock | Start | StartValues | Goal | Trap
    | RewardPer | RewardEntering | RewardBumping | Discount
    | Learn | ExpectNumber | ExpectBest | ExpectPath | Broken
)  # fmt: skip


def names_in(node: object) -> Iterator[Name]:
    """Every name in a statement, or in any part or list of statements."""
    if isinstance(node, Name):
        yield node
    elif isinstance(node, tuple | list):
        for child in node:
            yield from names_in(child)
