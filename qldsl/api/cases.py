"""What a comparison runs: each learner, under each choice of what is varied, and its seeds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

from qldsl.api import options
from qldsl.api.world import World
from qldsl.learn.course import Course
from qldsl.methods import BATCH_Q, METHODS, SETTINGS, Learner, brief
from qldsl.settings import COMMON, OTHER_NAMES
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, listed

_MOST_RUNS = 10_000_000


class Case(NamedTuple):
    course: Course
    varied: dict[str, float | str]


class _Entrant(NamedTuple):
    label: str | None
    learner: str | None
    method: Any
    settings: dict[str, Any]


def cases_of(
    world: World, vary: Any, learner: Any, method: Any, learners: Any, settings: dict[str, Any], runs_each: int
) -> list[Case]:
    """The arguments are `compare`'s. Too many runs are refused before any world is varied."""
    if not isinstance(vary, Mapping):
        raise UsageError('`vary` maps names to their values, as in `{"rate": [0.1, 0.5]}`')
    for key, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
            raise UsageError(f"give a list of values for `{key}`")
    entrants = _entrants(world, learner, method, learners, "method" in vary)
    if not 0 < (runs := runs_each * len(entrants) * prod(map(len, vary.values()))) <= _MOST_RUNS:
        raise UsageError(f"a comparison has from 1 to {_MOST_RUNS:,} runs, and this has {runs:,}")
    return list(_cases(world, vary, entrants, settings))


class Seeds:
    """Those that are listed, or so many from each learner's own."""

    def __init__(self, given: Any) -> None:
        self._listed = None
        if isinstance(given, Iterable) and not isinstance(given, str):
            self._listed = given if isinstance(given, range) else list(islice(given, _MOST_RUNS + 1))
            self.count = len(self._listed)
        elif (count := options.number("`seeds`", given)) % 1:
            raise UsageError(f"`seeds` is a whole number of runs, or a list of seeds, not {given}")
        else:
            self.count = int(min(count, 1e15))

    def of(self, learner: Learner) -> Sequence[int]:
        if self._listed is None:
            return range(learner.whole("seed"), learner.whole("seed") + self.count)
        return [int(options.setting("seed", seed).first) for seed in self._listed]


def _entrants(
    world: World,
    names: str | Sequence[str] | None,
    method: Any,
    learners: Mapping[str, Any] | None,
    varies_method: bool,
) -> list[_Entrant]:
    if learners is None:
        own_names: Sequence[str | None] = world.learners or [None]
        if names:
            own_names = [names] if isinstance(names, str) else names
        elif method or varies_method:  # the others would differ from the first only by accident
            own_names = own_names[:1]
        return [_Entrant(None, name, method, {}) for name in own_names]
    if not isinstance(learners, Mapping) or not learners:
        raise UsageError('`learners` maps names to methods or classes, as in `{"mine": Mine, "q": "q-learning"}`')
    if names or method or varies_method:
        raise UsageError("`learners` says what to run, so it cannot go with `learner` or `method`")
    entrants = []
    for label, given in learners.items():
        is_the_worlds = isinstance(given, str) and given in world.learners
        own = dict(given) if isinstance(given, Mapping) else {"learner" if is_the_worlds else "method": given}
        entrants.append(_Entrant(str(label), own.pop("learner", None), own.pop("method", None), own))
    return entrants


def _cases(
    world: World, vary: Mapping[str, Sequence[Any]], entrants: list[_Entrant], settings: dict[str, Any]
) -> Iterator[Case]:
    methods = list(vary["method"]) if "method" in vary else [entrant.method for entrant in entrants]
    known = [*world.params, "discount", "method", *(name for name in SETTINGS if name != "seed")]
    for key in vary:
        if options.setting_name(key) not in known and not any(_is_for(m, key) for m in methods if isinstance(m, type)):
            advice = (
                did_you_mean(OTHER_NAMES.get(key, key), known) or f"; it can vary {listed(known, most=30, joint='or')}"
            )
            raise UsageError(f"this world has no `{key}` to vary{advice}")
    variants: dict[Any, World] = {}
    for values in product(*vary.values()):
        varied = dict(zip(vary, values))
        own = {name: value for name, value in varied.items() if name not in world.params}
        params = {name: value for name, value in varied.items() if name in world.params}
        changed = options.overrides(params, own.pop("discount", None), None, None)
        if (which := (*changed.params.values(), changed.discount)) not in variants:
            variants[which] = world.varied(changed.params, changed.discount)
        chosen = own.pop("method", None)
        for label, name, method, its_own in entrants:
            method = chosen or method
            # A learner passes over the settings that are for the others beside it.
            shared = {
                key: value
                for key, value in (settings | own).items()
                if _is_for(method, key) or not any(_is_for(other, key) for other in methods)
            }
            learner = options.learner(variants[which].compiled.learners, name, method, shared | its_own)
            course = variants[which].course(learner._replace(name=label or learner.name))
            yield Case(course, {n: _shown(v) for n, v in varied.items()})


def _is_for(method: Any, keyword: str) -> bool:
    if isinstance(method, type):
        return options.takes(method, keyword)
    if (method := str(method).lower()) == BATCH_Q:
        return keyword == "seed"
    name, entry = options.setting_name(keyword), METHODS.get(method)
    return name in (SETTINGS if entry is None else {**COMMON, **entry.settings})


def _shown(value: Any) -> float | str:
    try:
        return options.number("", value)
    except UsageError:
        return " -> ".join(map(brief, value)) if isinstance(value, tuple | list) and len(value) == 2 else brief(value)
