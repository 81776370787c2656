"""The states of a world without places that can be set out against one or two of its numbers."""

import math
from typing import NamedTuple

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Floats, Ints


class Axis(NamedTuple):
    name: str
    numbers: Floats
    """Those that are shown, ascending."""
    of_state: Floats


class Slice(NamedTuple):
    states: Ints
    axes: list[Axis]
    caption: str
    """The values of the other variables."""
    is_sampled: bool


def has_numbers(parts: Model) -> bool:
    return any(variable.is_number for variable in parts.layers.variables)


def sliced(parts: Model, most_points: int, most_across: int) -> Slice:
    """Its axes are the numbers that vary most among the starts. The others stay as in the first start."""
    layers, first = parts.layers, parts.starts[0]
    held = [layers.value(parts.state_layer, index) for index in range(len(layers.variables))]
    numbers = [index for index, each in enumerate(layers.variables) if each.is_number]
    numbers.sort(key=lambda index: (-len(np.unique(held[index][parts.starts])), -len(layers.variables[index].values)))
    shown = sorted(index for rank, index in enumerate(numbers[:2]) if not rank or np.ptp(held[index]))
    fixed = [index for index in range(len(held)) if index not in shown]
    is_shown, axes, is_sampled = np.ones(parts.n_states, bool), [], False
    for index in fixed:
        is_shown &= held[index] == held[index][first]
    for index in shown:
        of_state = layers.variables[index].codes[held[index]]
        own = np.unique(of_state[is_shown])
        stride = math.ceil(len(own) / (most_points if len(shown) == 1 else most_across))
        is_sampled |= stride > 1
        is_shown &= np.isin(of_state, own[::stride])
        axes.append(Axis(layers.variables[index].name, own[::stride], of_state))
    states, holdings = np.flatnonzero(is_shown), layers.holdings(int(parts.state_layer[first]))
    states = states[np.argsort(axes[0].of_state[states], kind="stable")]
    return Slice(states, axes, ", ".join(holdings[index] for index in fixed), is_sampled)


def ranks_of(model: Model, pairs: Ints) -> tuple[dict[int, float], str]:
    """A number for each of their actions: its index if all are of one family, which is then named; else its order."""
    actions = np.unique(model.pair_action[pairs]).tolist()
    names = [model.action_name(action).removesuffix(")").partition("(") for action in actions]
    if len({family for family, _, _ in names}) == 1 and all(own.removeprefix("-").isdecimal() for *_, own in names):
        return {action: float(own) for action, (*_, own) in zip(actions, names)}, names[0][0]
    return dict(zip(actions, map(float, range(len(actions))))), ""
