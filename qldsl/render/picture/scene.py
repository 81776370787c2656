"""What a picture shows of a report, whatever draws it."""

from collections.abc import Iterable
from functools import cached_property

import networkx as nx
import numpy as np

from qldsl.model.model import FIRST_DOOR, Model
from qldsl.model.rows import Ints, Mask, marked, runs
from qldsl.render.picture.palette import Scale
from qldsl.report import Report, Table
from qldsl.support.words import figure


class Scene:
    """The states of the layers that the path passes through, or of the first `most_layers` of them."""

    def __init__(self, report: Report, most_layers: int | None = None) -> None:
        self.report, self.model = report, report.model
        self.layers = report.path_layers[:most_layers]
        self.states = np.concatenate([self.layer_states(layer) for layer in self.layers])
        is_marked = report.highlight or (report.whole and self.shows("path"))
        self.path = report.paths[0] if is_marked else None
        self.tables = [report.table, *([report.exact] if report.exact else [])]
        """Those that the scales of colour span."""

    def shows(self, section: str) -> bool:
        return section in self.report.sections

    def layer_states(self, layer: int) -> Ints:
        within = self.model.layer_states(layer)
        return np.arange(within.start, within.stop)

    def pairs_of(self, states: Ints) -> Ints:
        """The pairs that can be taken from these states."""
        first_pair, states = self.model.first_pair, states[~self.model.ends[states]]
        return runs(first_pair[states], first_pair[states + 1] - first_pair[states])

    @cached_property
    def drawn(self) -> Mask:
        return marked(self.model.n_states, self.states)

    @cached_property
    def starts(self) -> Mask:
        """The starts worth a mark: where most places are starts, only the path's own."""
        model = self.model
        starts = marked(model.n_states, model.starts) & self.drawn
        if 2 * np.count_nonzero(starts) > len(model.layer_states(self.layers[0])):
            starts[:] = False
        if self.path:
            starts[self.path.state_numbers[0]] = True
        return starts

    def role(self, state: int) -> str | None:
        own = self.model.role(state)
        return own if own in ("goal", "trap") else "start" if self.starts[state] else None

    def caption(self, layer: int) -> str:
        """What sets a layer apart, such as `with key`."""
        return self.model.layer_name(layer).strip() or ("empty-handed" if len(self.layers) > 1 else "")

    def waiting_items(self, layer: int) -> dict[int, str]:
        """The items that still lie in their places, by place."""
        return {item.place: item.name for bit, item in enumerate(self.model.layers.items) if not layer >> bit & 1}

    @cached_property
    def portals(self) -> dict[int, str]:
        """Where each entrance leads, in words."""
        layout, found = self.model.layout, dict[int, str]()
        for entrances, exits in layout.portals:
            target = layout.name(exits[0]) if len(exits) == 1 else f"1 of {len(exits)}"
            found |= dict.fromkeys(entrances.tolist(), f"→ {target}")
        return found

    @cached_property
    def locks(self) -> set[int]:
        return {place for places in self.model.layout.locks for place in places.tolist()}

    def is_door(self, pair: int) -> bool:
        """Whether an action is named after the place that it surely leads to, so that an edge needs no name."""
        model = self.model
        places = model.state_place[model.next_state[model.outcomes(pair)]]
        return bool((places == model.pair_action[pair] - FIRST_DOOR).all())

    def count_outcomes(self, pairs: Ints) -> int:
        return int((self.model.first_outcome[pairs + 1] - self.model.first_outcome[pairs]).sum())

    @cached_property
    def value_scale(self) -> Scale:
        """Like `q_scale`, it is the same for every snapshot of a run."""
        states = self.states[~self.model.ends[self.states]]
        replay = self.report.replay
        start = np.zeros(1 if replay and len(replay.steps) else 0)  # where a textbook run's values rise or fall from
        return Scale.spanning(start, *(table.values[states] for table in self.tables))

    @cached_property
    def q_scale(self) -> Scale:
        pairs = self.pairs_of(self.states)
        moves = pairs[self.model.pair_action[pairs] < FIRST_DOOR]
        return Scale.spanning(*(table.q[moves] for table in self.tables))

    def steps_to_go(self, edges: Iterable[tuple[int, int]]) -> dict[int, int]:
        """Each state's fewest edges to a goal, if it has any. A graph ranked by this reads towards its goals."""
        backward = nx.DiGraph((head, tail) for tail, head in edges)
        goals = [state for state in backward if self.model.goals[state]]
        return {state: steps for steps, ring in enumerate(nx.bfs_layers(backward, goals)) for state in ring}


def value_text(table: Table, state: int) -> str:
    return "?" if table.unknown[state] else "×" if np.isnan(table.values[state]) else brief(table.values[state])


def q_text(model: Model, table: Table, pair: int, digits: int = 3) -> str:
    """An action has no Q if it risks a state that cannot finish, or else if it was not learned."""
    if not np.isnan(table.q[pair]):
        return brief(table.q[pair], digits)
    landings = model.next_state[model.outcomes(pair)]
    return "×" if (np.isnan(table.values[landings]) & ~table.unknown[landings]).any() else "?"


def brief(number: float, digits: int = 3) -> str:
    """A number short enough for a cell."""
    if abs(number) >= 1e6 or 0 < abs(number) < 1e-3:
        return f"{number:.1e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return figure(number, digits - (abs(number) < 0.1))
