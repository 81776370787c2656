"""What a picture shows of a report, whatever draws it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import networkx as nx
import numpy as np

from qldsl.model.model import FIRST_DOOR, Model
from qldsl.model.rows import Floats, Ints, Mask, entries_of, marked
from qldsl.render.digits import Writer
from qldsl.render.picture.numerals import cell_writer
from qldsl.render.picture.palette import Scale
from qldsl.render.picture.rewards import Rewards
from qldsl.report import Report, Table

_MOST_ASKED = 40
"""The question of a world without cells has all its layers, if they hold no more states than this."""


class Scene:
    """The states of the layers that the path passes through, or of the first `most_layers` of them."""

    def __init__(self, report: Report, most_layers: int | None = None) -> None:
        self.is_question = report.is_question
        report = _unanswered(report) if self.is_question else report
        self.report, self.model = report, report.model
        self.layers = (_asked_layers(self.model) if self.is_question else report.path_layers)[:most_layers]
        self.states = np.concatenate([self.layer_states(layer) for layer in self.layers])
        # Where the path picks several layers, only the path can say why these.
        is_marked = report.highlight or (self.shows("path") and (report.whole or len(self.layers) > 1))
        self.path = report.paths[0] if is_marked and report.paths else None
        self.rewards = Rewards(self.model)
        self.tables = [report.table, *([report.exact] if report.exact else [])]
        """Those that the scales of colour span."""

    def shows(self, section: str) -> bool:
        return section == "r" if self.is_question else section in self.report.sections

    def layer_states(self, layer: int) -> Ints:
        within = self.model.layer_states(layer)
        return np.arange(within.start, within.stop)

    def pairs_of(self, states: Ints) -> Ints:
        """The pairs that can be taken from these states. A question of doors has an end's too, as R does."""
        model, first_pair = self.model, self.model.first_pair
        has_all_doors = self.is_question and model.doors_only
        states = states if has_all_doors else states[~model.ends[states]]
        pairs = entries_of(first_pair, states)
        return pairs[model.live[pairs] | (model.pair_action[pairs] >= FIRST_DOOR)] if has_all_doors else pairs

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

    def pending_role(self, place: int) -> str | None:
        """In the question, the end that a place becomes once a condition holds."""
        return next((role for role, where in self._pending.items() if where[place]), None)

    @cached_property
    def _pending(self) -> dict[str, Mask]:
        is_wanted = self.is_question and not self.report.parts and len(self.model.layers.goals) <= 1
        return {role: self.rewards.conditional(role) for role in ("goal", "trap") if is_wanted}

    def tags(self, place: int, layer: int, state: int | None) -> dict[str, str]:
        """The rewards to post on a place."""
        role = ("" if state is None else self.model.role(state)) or self.pending_role(place)
        return self.rewards.tags(place, role, place in self.waiting_items(layer))

    def features(self, state: int) -> list[str]:
        """In words, what a place holds, for a drawing that has no marks for it."""
        place, layer = int(self.model.state_place[state]), int(self.model.state_layer[state])
        pending = None if self.model.role(state) else self.pending_role(place)
        found = [self.waiting_items(layer).get(place), self.portals.get(place), "lock" * (place in self.locks)]
        return [each for each in [*found, pending and f"{pending}, on a condition"] if each]

    def left_out(self) -> list[str]:
        """Says so, if some states are not drawn."""
        model, drawn = self.model, len(self.states)
        if drawn == model.n_states:
            return []
        layers = model.layers
        parts = {"items": len(layers.items), "variables": len(layers.variables), "goal": len(layers.goals[1:])}
        held = " and ".join(name for name, count in parts.items() if count)
        which = f": those with the {held} as {'at the start' if self.is_question else 'on the path'}" * bool(held)
        return [f"This shows {drawn:,} of {model.n_states:,} states{which}."]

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
    def portal_at(self) -> Ints:
        """Over places: an index among the layout's portals, or -1."""
        found = np.full(self.model.layout.n_places, -1, np.int32)
        for index, (entrances, _) in enumerate(self.model.layout.portals):
            found[entrances] = index
        return found

    @cached_property
    def is_portal_exit(self) -> Mask:
        layout = self.model.layout
        return marked(layout.n_places, np.concatenate([np.zeros(0, int), *(exits for _, exits in layout.portals)]))

    @cached_property
    def winds(self) -> Floats:
        """Each cell's mean, in columns and rows."""
        winds = np.zeros((self.model.layout.n_cells, 2))
        for cells, wind in self.model.layout.winds:
            winds[cells] += wind
        return winds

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

    def numerals(self, numbers: Floats) -> Writer:
        return cell_writer(numbers, self.report.style.digits)

    def value_numerals(self, table: Table) -> Writer:
        return self.numerals(table.values[self.states[~self.model.ends[self.states]]])

    def steps_to_go(self, edges: Iterable[tuple[int, int]]) -> dict[int, int]:
        """Each state's fewest edges to a goal, if it has any. A graph ranked by this reads towards its goals."""
        if self.is_question:  # the ranks would give the way away
            return {}
        backward = nx.DiGraph((head, tail) for tail, head in edges)
        goals = [state for state in backward if self.model.goals[state]]
        return {state: steps for steps, ring in enumerate(nx.bfs_layers(backward, goals)) for state in ring}


def _unanswered(report: Report) -> Report:
    """With nothing that was solved or learned, so that no drawing can let it slip."""
    states, pairs = report.model.n_states, report.model.n_pairs
    q, values = np.full(pairs, np.nan), np.full(states, np.nan)
    blank = Table(q, values, np.zeros(pairs, bool), np.full(states, -1), np.zeros(states, bool))
    return replace(report, table=blank, method=[], paths=[], verdict=None, exact=None, replay=None, predicts=False)


def _asked_layers(model: Model) -> list[int]:
    first, per_goal = int(model.state_layer[model.starts[0]]), model.layers.per_goal
    layers = model.state_layer[model.state_layer // per_goal == first // per_goal]
    if model.layout.n_cells or len(layers) > _MOST_ASKED:
        return [first]
    return list(dict.fromkeys([first, *layers.tolist()]))


def value_text(table: Table, state: int, written: Writer) -> str:
    return "?" if table.unknown[state] else "×" if np.isnan(table.values[state]) else written(table.values[state])


def q_text(model: Model, table: Table, pair: int, written: Writer) -> str:
    """An action has no Q if it risks a state that cannot finish, or else if it was not learned."""
    if not np.isnan(table.q[pair]):
        return written(table.q[pair])
    landings = model.next_state[model.outcomes(pair)]
    return "×" if (np.isnan(table.values[landings]) & ~table.unknown[landings]).any() else "?"
