"""A Python simulator, explored from its starts."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from qldsl.formats.read.objects import distinct_names, name_of, number
from qldsl.formats.read.process import Process, check_size
from qldsl.formats.read.reading import Misread
from qldsl.support import limits

Actions = Iterable[Hashable] | Callable[[Any], Iterable[Hashable]]
Step = Callable[[Any, Any], Iterable[tuple[float, Hashable, float, bool]]]


def explore(starts: Mapping[Hashable, Any], actions: Actions, step: Step, most_states: int) -> Process:
    """Breadth first. A state that only the last step of an episode reaches is not explored."""
    weights = {state: weight for state, given in starts.items() if (weight := number(given, "a start's chance"))}
    states, waiting, seen = {state: index for index, state in enumerate(weights)}, list(weights), set(weights)
    numbers: dict[Hashable, int] = {}
    fixed = None if callable(actions) else list(actions)
    indices, amounts = array("i"), array("d")
    for state in waiting:
        here = states[state]
        for action in dict.fromkeys(actions(state) if callable(actions) else fixed or ()):
            before, taken = len(amounts), numbers.setdefault(action, len(numbers))
            for outcome in step(state, action) or ():
                try:
                    chance, landing, reward, ended = outcome
                    if not chance:
                        continue
                    indices.extend((here, taken, states.setdefault(landing, len(states)), bool(ended)))
                    amounts.extend((chance, reward))
                except (TypeError, ValueError, OverflowError):
                    message = f"{_call(state, action)} gave `{str(outcome)[:60]}`"
                    raise Misread(message, "yield (chance, next state, reward, ended), with a hashable state") from None
                if not ended and landing not in seen:
                    seen.add(landing)
                    waiting.append(landing)
                if len(states) > most_states:
                    hint = f"the last was `{name_of(landing)[:60]}`; a part that grows for ever needs a bound"
                    raise Misread(f"this simulator has more states than the limit of {most_states:,}", hint)
                if len(amounts) > 2 * limits.OUTCOMES:
                    check_size(0, len(amounts) // 2)
            if len(amounts) == before:
                raise Misread(f"{_call(state, action)} gave no outcome", "leave it out of `actions(state)` instead")
    if not amounts:
        raise Misread("no start has an action" if weights else "there is no start")
    (source, taken_in, target, is_last), (chances, rewards) = (
        np.reshape(indices, (-1, 4)).T,
        np.reshape(amounts, (-1, 2)).T,
    )
    names = distinct_names(states), distinct_names(numbers, "action")
    process = Process(*names, source, taken_in, chances, target, rewards, is_last.astype(bool))
    return process._replace(starts=np.arange(len(weights)), start_weights=np.array([*weights.values()]))


def _call(state: Hashable, action: Hashable) -> str:
    return f"`step({state!r}, {action!r})`"
