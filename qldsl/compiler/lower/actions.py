"""The Model's actions, once every family's are known."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from qldsl.compiler.plan import FloorPlan
from qldsl.compiler.resolve.actions import member_name
from qldsl.model.model import FIRST_DOOR
from qldsl.model.rows import Ints


class Actions:
    """The names after the doors, as written, with each family's actions in rising order at its place."""

    def __init__(self, plan: FloorPlan, members: list[tuple[int, tuple[int, ...]]]) -> None:
        self._first = first = FIRST_DOOR + plan.layout.n_places
        named, written = dict(plan.ways.named), list(plan.ways.named)
        rank: dict[int, tuple[int, tuple[int, ...]]] = {number: (number, ()) for number in named.values()}
        rank |= plan.ways.members
        self.numbers = [
            named.setdefault(member_name(written[f - first], own), first + len(named)) for f, own in members
        ]
        """Those of the members given, in the plan's numbering."""
        rank |= zip(self.numbers, members)
        order, names = sorted(rank, key=rank.__getitem__), list(named)
        self.names = [names[number - first] for number in order]
        self._renumbered = np.append(np.argsort(order) + first, 0).astype(np.int32)
        self._of_family: dict[int, list[int]] = defaultdict(list)
        for number in order:
            self._of_family[rank[number][0]].append(number)

    @property
    def count(self) -> int:
        return self._first + len(self.names)

    def renumbered(self, numbers: Ints) -> Ints:
        """From the plan's numbering to the Model's."""
        return np.where(numbers < self._first, numbers, self._renumbered[(numbers - self._first).clip(-1)])

    def meant_by(self, numbers: Iterable[int]) -> Ints:
        """The Model's actions for some of the plan's. A family stands for all of its own."""
        every = {member for number in map(int, numbers) for member in self._of_family.get(number, [number])}
        return self.renumbered(np.array(sorted(every), np.int32))
