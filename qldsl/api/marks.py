"""A class's answers, marked."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from qldsl import render
from qldsl.api import options
from qldsl.experiment.answers import Answer, Illegal
from qldsl.experiment.marking import Marker, Within
from qldsl.report import Mark, MarkSheet
from qldsl.solve.optimum import Optimum
from qldsl.support.errors import UsageError


class Marks(Sequence[Mark]):
    """A mark for each submission, in the order given."""

    def __init__(self, optimum: Optimum, read: Callable[[Any], Answer], submissions: Any, within: Any) -> None:
        marker = Marker(optimum, read_within(within))

        def mark(name: str, given: Any) -> Mark:
            try:
                answer = read(given)
            except UsageError as error:
                return Mark(name, "illegal" if isinstance(error, Illegal) else "unreadable", note=str(error))
            return marker.mark(name, answer)

        self._sheet = MarkSheet(optimum.model, str(marker.within), [mark(*each) for each in _named(submissions)])

    def __getitem__(self, index: Any) -> Any:
        return self._sheet.marks[index]

    def __len__(self) -> int:
        return len(self._sheet.marks)

    def render(self, format: str = "text") -> str:
        return render.render(self._sheet, format)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    __repr__ = __str__


def read_within(given: Any) -> Within:
    if given is None:
        return Within()
    is_share = isinstance(given, str) and given.strip().endswith("%")
    size = options.number("`within`", given.strip()[:-1] if is_share else given)
    if size < 0:
        raise UsageError(f"`within` must be 0 or more, such as 0.05 or 2%, not `{given}`")
    return Within(size / 100 if is_share else size, is_share)


def _named(submissions: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(submissions, Mapping):
        return [(str(name), given) for name, given in submissions.items()]
    paths = (
        list(submissions) if isinstance(submissions, Iterable) and not isinstance(submissions, str) else [submissions]
    )
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise UsageError('`grade` takes files, or a dictionary of answers by name, such as {"ada": table}')
    return [(str(path), path) for path in paths]
